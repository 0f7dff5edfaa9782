"""Baking a job's clip, and drawing again the steps in which the characters that perform it have faults."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NoReturn

import bpy

from ..engine.clip import Clip
from ..engine.direct.revision import Revision
from ..engine.errors import HandfulError
from ..engine.hand.skeleton import Side
from ..engine.request import Request
from ..engine.runtime.threads import single_threaded_blas
from ..engine.update import update
from .bake.revising import patch_for
from .bake.take import CharacterFaults, bake
from .job import Job
from .scene.movers import checked_among_movers
from .takes.record import Take

MOST_REDRAWS, MOST_REVISIONS, STUBBORN = 5, 3, 2
SETTING_OFF = 0.5  # seconds before its reach from which a character's hand may be on its way


def _to_blame(clip: Clip, character: str, side: Side | None, frame: int) -> set[int]:
    """Return the steps that shape a hand at a frame: the one that it is in, and the one in which it took hold."""
    who = character if any(beat.performer == character for beat in clip.beats) else ""
    beats, time = [b for b in clip.beats if b.performer == who and side in (None, b.side)], frame / clip.fps
    reaches = [beat for beat in beats if beat.kind == "reach"]
    taken = [beat for beat in reaches if beat.time < time + SETTING_OFF][-1:] or reaches[:1]
    ahead = [beat for beat in beats if beat.time > time][:1]
    return {beat.step for beat in taken + ahead if beat.kind != "reach" or beat in taken}


class Attempts:
    """The caller draws `request` and hands over the result, until a clip is `baked`. It holds no Blender data."""

    def __init__(self, job: Job, trial: Callable[[Clip, list[Take]], NoReturn] | None = None) -> None:
        """With a `trial`, the clip that would be baked is only shown to that, as to a `shelf.Trial`."""
        self.job, self._trial = job, trial
        self.baked: Clip | None = None  # with the take's notes and faults
        self._drawn = 0
        self._redraws: tuple[int, ...] = ()
        self._blamed: tuple[int, ...] = ()  # the steps of the last draw's faults
        self._faulty: list[tuple[int, Revision]] = []  # each with the number of its characters' faults

    @property
    def request(self) -> Request:
        return replace(self.job.request, redraws=self._redraws)

    @property
    def call(self) -> tuple[Callable[..., Any], dict[str, Any]]:
        """The engine's function that makes the next draw, and its arguments."""
        from ..engine.animate import animate

        arguments = {"subject": self.job.subject, "request": self.request}
        if (earlier := self.job.earlier) is None:
            return animate, arguments
        return update, arguments | {"clip": earlier.clip, "moves": earlier.moves, "steady": earlier.steady}

    @property
    def _most(self) -> int:
        return MOST_REVISIONS if self.job.earlier else MOST_REDRAWS

    @property
    def is_redrawing(self) -> bool:
        return bool(self._faulty)

    @single_threaded_blas()
    def offer(self, context: bpy.types.Context, result: Clip | Revision) -> None:
        """Bake a clip, unless its characters have faults and there is a draw left or was a better one."""
        is_last, fewest = self._drawn == self._most, min((count for count, _ in self._faulty), default=0)
        drawn = result if isinstance(result, Revision) else Revision.of(result)
        clip, is_final = drawn.clip, self.job.earlier and not (drawn.is_redrawn or self.job.earlier.moves)
        try:
            drawn = replace(drawn, clip=checked_among_movers(context, self.job, clip))
            self._bake(context, drawn, None if is_final else fewest if is_last else 0)
        except CharacterFaults as faults:
            self._faulty.append((faults.count, drawn))
            steps = {step for who, side, frame in faults.moments for step in _to_blame(clip, who, side, frame)}
            # A fault that outlasts two draws of its step comes from how the step before left things.
            steps |= {step - 1 for step in steps if step and self._redraws.count(step) >= STUBBORN}
            self._blamed = tuple(sorted(steps or {beat.step for beat in clip.beats}))
            self._go_on(context)
        except HandfulError as refusal:
            self.refused(context, refusal)

    def refused(self, context: bpy.types.Context, refusal: HandfulError) -> None:
        """Raise a refusal of the first draw. After a later one, go on without that draw."""
        if not self.is_redrawing:
            raise refusal
        self._go_on(context)

    def _go_on(self, context: bpy.types.Context) -> None:
        self._drawn, self._redraws = self._drawn + 1, self._redraws + self._blamed
        if self._drawn > self._most:
            self._bake(context, min(self._faulty, key=lambda attempt: attempt[0])[1], None)

    def _bake(self, context: bpy.types.Context, drawn: Revision, most_faults: int | None) -> None:
        clip, patch = drawn.clip, patch_for(self.job, drawn)
        take = bake(context, self.job, clip, most_faults, partial(self._trial, clip) if self._trial else None, patch)
        self.baked = replace(clip, notes=tuple(take.notes), check=replace(clip.check, faults=tuple(take.faults)))
