"""A clip's parts as keys on the objects of its props."""

from __future__ import annotations

from dataclasses import dataclass, replace

import bpy
import numpy as np

from ...engine.arrays import Array, transform
from ...engine.clip import HandTrack
from ..job import Job, PropIds
from ..scene.parents import ancestors_of, parents_of
from ..scene.units import current_frame, go_to_frame, rescaled, to_scene_frame
from ..takes.record import Hold
from .keyer import Keyer
from .prop_keys import key_path
from .take_record import ClipObjects
from .ties import ties_of


@dataclass(frozen=True, eq=False)
class ObjectPath:
    motion: Array  # (T, 4, 4) as in PartTrack
    prop: PropIds  # that the object belongs to, or hangs under
    carried: bool = True  # False for a loose piece that is keyed only so that it stays put


def key_parts(
    context: bpy.types.Context, keyer: Keyer, named: ClipObjects, tracks: dict[bpy.types.Object, HandTrack]
) -> None:
    """Key every prop and piece. `tracks` are by rig. The scene must be at the take's start, and is left there."""
    job, take, objects, paths = named.job, keyer.take, named.by_uid, _paths(named)
    for uid in sorted(paths, key=lambda uid: len(ancestors_of(objects[uid]))):  # a child's keys depend on its parent's
        obj, path = objects[uid], paths[uid]
        corners = np.concatenate([transform(job.matrices[i], np.array(objects[i].bound_box)) for i in path.prop.pieces])
        whole = named.objects(path.prop.roots)
        holds = [hold for hold in take.holds if path.carried and _carries(hold, obj, whole)]
        ties = ties_of(take, holds, tracks, named.unit) if job.request.tie else []
        # What cancels its parent's motion has to do so at every frame.
        own = keyer if uid in path.prop.roots and paths.keys().isdisjoint(_above(obj)) else replace(keyer, frames=None)
        if key_path(context, own, obj, rescaled(path.motion, 1 / named.unit) @ job.matrices[uid], corners, ties):
            _note_resuming(context.scene, keyer, obj, holds)
    if current_frame(context.scene) != take.start:
        go_to_frame(context.scene, take.start)


def _paths(named: ClipObjects) -> dict[int, ObjectPath]:
    """Return the path of each object that gets keys, by `session_uid`."""
    job, objects = named.job, named.by_uid
    props = {part: prop for part, prop in named.props.items() if not (job.follows and prop is job.subject_ids)}
    still = np.tile(np.eye(4), (named.clip.frame_count, 1, 1))
    paths = {
        uid: ObjectPath(_given_motion(job, uid, still), prop, False)
        for prop in props.values()
        for uid in prop.left_behind
    }
    paths |= {uid: ObjectPath(part.motion, prop) for part, prop in props.items() for uid in prop.roots}
    for part, uid in named.pieces.items():
        prop = named.ids(part.piece_of)
        if uid in prop.roots:  # a cap that is the parent of its bottle must leave it behind
            paths |= {other: paths[uid] for other in prop.pieces if objects[uid] in parents_of(objects[other])}
        paths[uid] = ObjectPath(part.motion, prop)
    return paths


def _given_motion(job: Job, uid: int, still: Array) -> Array:
    """Return the motion with which an object was read, as of a cap in a busy hand, for as long as `still` lasts."""
    names = [name for name, each in job.pieces.items() if each == uid]
    motion = next((piece.motion for piece in job.meshes(names).pieces), None)
    return still if motion is None else motion[np.minimum(np.arange(len(still)), len(motion) - 1)]


def _above(obj: bpy.types.Object) -> list[int]:
    return [ancestor.session_uid for ancestor in ancestors_of(obj)[1:]]


def _carries(hold: Hold, obj: bpy.types.Object, roots: list[bpy.types.Object | None]) -> bool:
    """Return whether a hold is of an object itself, or of the whole prop that has these roots."""
    return hold.piece == obj if hold.piece else not set(roots).isdisjoint(hold.objects)


def _note_resuming(scene: bpy.types.Scene, keyer: Keyer, obj: bpy.types.Object, holds: list[Hold]) -> None:
    """Record that the object that was keyed last goes back to its own animation."""
    frame = keyer.last_frame(keyer.take.bindings[-1].object) + 1
    if not (holds and all(hold.resumes for hold in holds)):
        keyer.take.notes.append(f'"{obj.name}" goes back to its own animation at frame {to_scene_frame(scene, frame)}.')
    for hold in holds:
        hold.resumes = hold.resumes or frame
