"""The takes that are being compared. Each is keyed on the real objects, copied, and taken off them again."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NoReturn

import bpy
import numpy as np

from ...engine.arrays import Array
from ...engine.clip import Clip
from ...engine.errors import HandfulError
from .. import names
from ..attempts import Attempts
from ..bake import shelf
from ..bake.take import bake
from ..job import Job
from ..reader import LARGEST_SEED
from ..scene.units import frame_rate, time_stretch, to_scene_frame
from ..takes import history, store
from ..takes.record import Take
from ..worker.deferral import Answers
from ..worker.watch import Watch
from .cleanup import NUMBER, borrow_range, remove_copies
from .copies import Cast

SPACING = 1.1  # times the width of a take, from one to the next
PAUSE = 0.4  # seconds for which the longest take's end is held before playback goes round


class Tried(Exception):
    """Reverses the transaction in which a take was keyed to be copied."""


@dataclass(frozen=True, eq=False)
class Candidate:
    seed: int
    words: str  # such as "Seed 4, 3.2 s"
    faults: tuple[str, ...]
    end: int
    source: Clip | int  # or its place among the kept takes
    collection: int  # the `session_uid` of its copies'


class Comparison:
    """It holds no Blender data, so it outlives an undo, and the removal of its copies."""

    def __init__(self, context: bpy.types.Context, job: Job | None = None, count: int = 0) -> None:
        """Prepare to draw `count` takes of a job from its seed on, or without one to show the kept takes."""
        scene, takes = context.scene, store.load(context.scene)
        take = _latest(takes)
        self.candidates: list[Candidate] = []
        self.refusals: list[HandfulError] = []  # of the seeds that gave no take
        self.answers = Answers()  # so that a character is keyed with the very poses that were shown
        self.present = _candidate(scene, take, 0, 0)
        self.count = count if job else len(history.alternatives(takes, take))
        if not self.count:
            raise HandfulError("No other take is kept, so press Keep on a take before you draw another.")
        self.outline = Cast(context, history.in_shot(takes)).outline(scene)
        self.offsets = np.zeros((1, 3))  # of each take as it is shown, the present one first
        self._job, self._start, self._identity = job, take.start, _identity(scene)
        self._due: list[Clip | int] = [] if job else list(range(self.count))  # known, and still to be copied
        self._seeds = [(job.request.seed + number) % (LARGEST_SEED + 1) for number in range(count)] if job else []
        self._attempts: Attempts | None = None
        self._watch = None
        if job:
            roots = [uid for prop in job.props.values() for uid in prop.roots]
            self._watch = Watch(context, job.meshes(job.props), job.start * time_stretch(scene), roots)

    def fits(self, scene: bpy.types.Scene) -> bool:
        """Return whether a scene still has the takes that these are alternatives to."""
        return self._identity == _identity(scene)

    def verify(self, context: bpy.types.Context) -> None:
        if not self.fits(context.scene):
            raise HandfulError("The scene's takes have changed since these were drawn, so compare again.")
        if self._watch:
            self._watch.verify(context)

    @property
    def is_complete(self) -> bool:
        return not (self._seeds or self._due)

    @property
    def next_job(self) -> Job | None:
        """What the engine must draw next, for `offer`; or None if no drawing is left."""
        if not (self._job and self._seeds):
            return None
        job = replace(self._job, request=replace(self._job.request, seed=self._seeds[0]))
        self._attempts = self._attempts or Attempts(job, self._copy)
        return replace(job, request=self._attempts.request)

    def offer(self, context: bpy.types.Context, drawn: Clip | HandfulError) -> None:
        """Take the engine's answer to `next_job`."""
        assert self._attempts
        try:
            if isinstance(drawn, HandfulError):
                self._attempts.refused(context, drawn)
            else:
                self._attempts.offer(context, drawn)
            return
        except HandfulError as refusal:
            self.refusals.append(refusal)
        except Tried:
            pass
        self._seeds, self._attempts = self._seeds[1:], None

    def copy_next(self, context: bpy.types.Context) -> None:
        """Copy a take that needs no drawing."""
        with suppress(Tried):
            self._key(context, self._due[0], is_trial=True)
        del self._due[0]

    def restart(self) -> None:
        """Have the takes copied again, once their copies are gone."""
        self._due, self.candidates = [*(candidate.source for candidate in self.candidates), *self._due], []

    def show(self, context: bpy.types.Context, along: Array) -> None:
        """Stand the takes in a row that leads from the shot in a (3,) level direction."""
        if not self.candidates:
            raise self.refusals[0]
        scene, collections = context.scene, {found.session_uid: found for found in bpy.data.collections}
        if any(candidate.collection not in collections for candidate in self.candidates):
            raise HandfulError("The takes' copies were removed before all were ready, so compare again.")
        width = np.ptp(self.outline @ along)
        self.offsets = np.outer(range(len(self.candidates) + 1), SPACING * width * along)
        for number, candidate in enumerate(self.candidates, 1):
            stand = bpy.data.objects.new(f"Take {number}", None)
            stand[names.ROLE], stand[NUMBER] = "comparison", number
            stand.instance_type, stand.instance_collection = "COLLECTION", collections[candidate.collection]
            stand.location, stand.empty_display_size, stand.hide_render = self.offsets[number], 0, True
            scene.collection.objects.link(stand)
        end = max(each.end for each in (self.present, *self.candidates)) + round(PAUSE * frame_rate(scene))
        borrow_range(scene, to_scene_frame(scene, self._start), to_scene_frame(scene, end))
        context.view_layer.update()

    def pick(self, context: bpy.types.Context, number: int) -> None:
        """Make one the take, counted from 1, and remove the copies. If this raises, the scene is unchanged."""
        if not 1 <= number <= len(self.candidates):
            raise HandfulError(f"There is no take {number} to pick; they are numbered 1 to {len(self.candidates)}.")
        self.verify(context)
        self._key(context, self.candidates[number - 1].source, is_trial=False)
        remove_copies()

    def _key(self, context: bpy.types.Context, source: Clip | int, is_trial: bool) -> None:
        trial = (lambda shot: self._copy(source, shot)) if is_trial else None
        if isinstance(source, Clip):
            assert self._job
            bake(context, self._job, source, trial=trial)
        else:
            takes = store.load(context.scene)
            take = _latest(takes)
            shelf.swap(context.scene, takes, take, history.alternatives(takes, take)[source], trial)

    def _copy(self, source: Clip | int, shot: list[Take]) -> NoReturn:
        context = bpy.context
        collection = Cast(context, shot).copied(f"Take {len(self.candidates) + 1}")
        self.candidates.append(_candidate(context.scene, shot[-1], source, collection.session_uid))
        raise Tried


def _latest(takes: list[Take]) -> Take:
    if (take := history.latest(takes)) is None:
        raise HandfulError("There is no take yet, so generate one first.")
    return take


def _candidate(scene: bpy.types.Scene, take: Take, source: Clip | int, collection: int) -> Candidate:
    words = f"Seed {take.seed}, {(take.end - take.start) / frame_rate(scene):.1f} s"
    return Candidate(take.seed, words, tuple(take.faults), take.end, source, collection)


def _identity(scene: bpy.types.Scene) -> tuple[int, int]:
    return scene.session_uid, store.stamp(scene)
