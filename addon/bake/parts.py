"""A clip's parts as keys on the objects of its props."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, replace

import bpy
import numpy as np

from ...engine.arrays import Array, transform
from ...engine.clip import HandTrack
from ..curves import curves_of
from ..job import Job, PropIds
from ..scene.parents import ancestors_of, parents_of
from ..scene.prop import check_keyable
from ..scene.units import current_frame, go_to_frame, rescaled, to_scene_frame
from ..takes.record import Hold
from .joint_keys import add_own_keys, link_moves
from .keyer import Keyer, OwnKeys, keyed_after, present_paths, values_at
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
    own_keys: dict[bpy.types.Object, OwnKeys] = defaultdict(OwnKeys)
    for move in list(link_moves(named, {uid: path.motion for uid, path in paths.items()})):
        check_keyable(obj := move.node.object, may_be_simulated=True)
        if not add_own_keys(own_keys[obj], move, named, keyer.frames, keyer.scale):
            paths[obj.session_uid] = ObjectPath(move.motion, move.prop, carried=False)
    for obj, keys in own_keys.items():
        if obj.session_uid not in paths:
            _key_own_channels(context.scene, keyer, obj, keys)
    moving = {*paths, *(obj.session_uid for obj in own_keys)}
    for uid in sorted(paths, key=lambda uid: len(ancestors_of(objects[uid]))):  # a child's keys depend on its parent's
        obj, path = objects[uid], paths[uid]
        corners = np.concatenate([transform(job.matrices[i], np.array(objects[i].bound_box)) for i in path.prop.pieces])
        whole = named.objects(path.prop.roots)
        holds = [hold for hold in take.holds if path.carried and _carries(hold, obj, whole)]
        ties = ties_of(take, holds, tracks, named.unit) if job.request.tie else []
        # What cancels its parent's motion has to do so at every frame.
        own = keyer if uid in path.prop.roots and moving.isdisjoint(_above(obj)) else replace(keyer, frames=None)
        world = rescaled(path.motion, 1 / named.unit) @ job.matrices[uid]
        if key_path(context, own, obj, world, corners, ties, own_keys.get(obj, OwnKeys())):
            _note_resuming(context.scene, keyer, obj, holds)
    if current_frame(context.scene) != take.start:
        go_to_frame(context.scene, take.start)


def _key_own_channels(scene: bpy.types.Scene, keyer: Keyer, obj: bpy.types.Object, keys: OwnKeys) -> None:
    """Key a moving part. Channels that an earlier take would go on moving are held still."""
    take, curves = keyer.take, curves_of(obj)
    stale = values_at(obj, list(present_paths(obj, keyer.stale.get(obj, ()))), take.start)
    channels = {path: np.array([row]) for path, row in stale.items()} | keys.channels
    only: dict[str, list[int]] = {path: keys.only.get(path, [0]) for path in keys.channels} | {
        path: [] for path in stale.keys() - keys.channels.keys()
    }
    for curve in (curve for curve in curves if curve.data_path in stale):
        only[curve.data_path] = [*only[curve.data_path], curve.array_index]
    resumes = keyed_after([c for c in curves if c.array_index in only.get(c.data_path, ())], keyer.last_frame(obj))
    keyer.key(obj, channels, keys.groups, resumes, only=only)
    if resumes:
        _note_resuming(scene, keyer, obj, [])
    if "rigid_body.kinematic" in channels:
        take.notes.append(f'"{obj.name}" is Animated while this take is in the shot, so physics no longer moves it.')


def _paths(named: ClipObjects) -> dict[int, ObjectPath]:
    """Return the path of each object that gets keys, by `session_uid`."""
    job, objects = named.job, named.by_uid
    props = {part: prop for part, prop in named.props.items() if not (job.follows and prop is job.subject_ids)}
    still = np.tile(np.eye(4), (named.clip.frame_count, 1, 1))
    paths = {
        uid: ObjectPath(_given_motion(job, uid, still), prop, False)
        for prop in named.handled
        if not (job.follows and prop is job.subject_ids)
        for uid in prop.left_behind
    }
    paths |= {
        uid: ObjectPath(part.motion, prop)
        for part, prop in props.items()
        for uid in prop.roots
        if named.needs_keys(part)
    }
    for part, uid in named.pieces.items():
        prop = named.ids(part.piece_of or part.name)
        if (link := job.links.get(part.name)) and link.bone:
            continue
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
    return hold.piece == obj if hold.piece else not hold.part and not set(roots).isdisjoint(hold.objects)


def _note_resuming(scene: bpy.types.Scene, keyer: Keyer, obj: bpy.types.Object, holds: list[Hold]) -> None:
    """Record that the object that was keyed last goes back to its own animation."""
    frame = keyer.last_frame(keyer.take.bindings[-1].object) + 1
    if not (holds and all(hold.resumes for hold in holds)):
        keyer.take.notes.append(f'"{obj.name}" goes back to its own animation at frame {to_scene_frame(scene, frame)}.')
    for hold in holds:
        hold.resumes = hold.resumes or frame
