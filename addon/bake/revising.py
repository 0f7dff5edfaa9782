"""What a bake does besides, when its clip revises the last take."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

import bpy
import numpy as np

from ...engine.direct.channels import key_of
from ...engine.direct.revision import Revision
from ...engine.errors import HandfulError
from ..character.layer import transferred
from ..curves import action_of, curves_in, curves_of, holder_in, slot_of, strip_curves, strip_slot
from ..job import Job
from ..takes.markers import follow_markers
from ..takes.record import Take
from .baked_keys import BakedKeys
from .patch import Patch
from .transaction import Transaction

AT_FRAME = re.compile(r"(?<=at frame )-?\d+")

Keyed = tuple[bpy.types.Object, bpy.types.Action, str]  # an object, an Action that it plays, and the slot


def patch_for(job: Job, revision: Revision) -> Patch | None:
    """Return the frames that a revision keys again; None for a job that revises nothing."""
    if job.earlier is None:
        return None
    touched, old_last = revision.touched | job.earlier.is_displaced, job.start + job.earlier.clip.frame_count - 1
    hands = {key_of(hand): revision.touched_of(hand, job.earlier.clip) for hand in revision.clip.hands}
    return Patch(job.start, job.start + revision.origins, touched, old_last, bool(revision.changed.any()), hands)


def actions_of(take: Take) -> Iterator[Keyed]:
    """Yield the Actions that play a take: of its hands, its props and its characters."""
    yield from ((each.object, each.action, each.slot) for each in take.bindings if each.object and each.action)
    for armature in filter(None, dict.fromkeys(actor.character for actor in take.actors)):
        strips = (s for s in transferred(armature) if s.frame_start <= take.end and s.frame_end >= take.start)
        yield from ((armature, strip.action, strip_slot(strip)) for strip in strips)


def check_revisable(take: Take, rivals: list[Take]) -> None:
    if other := next((rival for rival in rivals if rival is not take), None):
        raise HandfulError(f'The take would then run into "{other.prompt}", so move that take later first.')
    for binding in (binding for binding in take.bindings if binding.object and binding.object.users_collection):
        obj = binding.object
        assert obj
        if not binding.layered and (binding.action is None or action_of(obj) != binding.action):
            raise HandfulError(
                f'"{obj.name}" no longer plays the take as its active Action, so assign that again, or generate anew.'
            )


def absorb_edits(
    transaction: Transaction, scene: bpy.types.Scene, take: Take, absorbed: Iterable[tuple[int, int]]
) -> None:
    """Undo the user's keys of some objects on some frames, which a pin or a move now stands for."""
    for uid, frame in absorbed:
        for obj, action, slot in (each for each in actions_of(take) if each[0].session_uid == uid):
            baked = BakedKeys(action)
            for curve in curves_in(action, slot):
                baked.restore(transaction, curve, frame)
            for curve in _over_the_transfer(obj, frame):
                transaction.set(curve, "mute", True)


def _over_the_transfer(obj: bpy.types.Object, frame: int) -> list[bpy.types.FCurve]:
    """Return the curves of a character's active Action that auto-keying has made of a pose on one frame."""
    paths = {curve.data_path for strip in transferred(obj) for curve in strip_curves(strip)}
    return [c for c in curves_of(obj) if c.data_path in paths and [key.co.x for key in c.keyframe_points] == [frame]]


def succeed(scene: bpy.types.Scene, old: Take, new: Take, patch: Patch, job: Job | None = None) -> None:
    """Hand on to a take what the one that it revises had, once nothing can fail any more."""
    follow_markers(scene, old)
    new.kept, new.faults = old.kept, list(dict.fromkeys([*_lasting(old.faults, patch), *new.faults]))
    rows = np.flatnonzero(patch.touched)
    new.updated = (patch.first + rows[[0, -1]]).tolist() if len(rows) else []
    new.notes = [note for note in dict.fromkeys(new.notes) if not note.startswith("Your keys")]
    for name, frames in patch.kept_edits.items():
        listed = ", ".join(map(str, sorted(frames)))
        new.notes.append(f'Your keys of "{name}" on frame{"s" * (len(frames) > 1)} {listed} are kept.')
    played = {binding.action for binding in new.bindings}
    old.bindings = [binding for binding in old.bindings if binding.action not in played]
    for binding in old.bindings:
        binding.users_own = binding.users_own or binding.edited
    for uid, frame in job.earlier.absorbed if job and job.earlier else ():
        obj = next(obj for obj in scene.objects if obj.session_uid == uid)
        for curve in _over_the_transfer(obj, frame):
            holder_in(action_of(obj), slot_of(obj)).fcurves.remove(curve)


def untimed(faults: list[str]) -> tuple[str, ...]:
    """Return the faults that name no frame. `succeed` decides which of the others last."""
    return tuple(fault for fault in faults if not AT_FRAME.search(fault))


def _lasting(faults: list[str], patch: Patch) -> Iterator[str]:
    """Yield the faults that name a frame whose motion stays, with the frame that it now is."""
    for fault in faults:
        if found := AT_FRAME.search(fault):
            row = int(np.abs(patch.origins - int(found[0])).argmin())
            yield from [AT_FRAME.sub(str(patch.first + row), fault)] * (not (patch.touched[row] and patch.is_new))


def play_afresh(take: Take) -> None:
    """Have Blender pose a take's objects by their keys again, which drops the unkeyed poses that it has taken in."""
    for obj, action, _ in actions_of(take):
        action.update_tag()
        obj.update_tag(refresh={"TIME"})
