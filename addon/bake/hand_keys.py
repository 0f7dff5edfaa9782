"""A hand's track as keys on its rig."""

from __future__ import annotations

from collections.abc import Iterator

import bpy
import numpy as np
from scipy.spatial.transform import Rotation

from ...engine.arrays import Array, length, transform
from ...engine.clip import HandTrack
from ...engine.hand.skeleton import BONES
from ...engine.hand.skinning import bone_ends
from ..curves import bone_in, curves_of, playing_curves
from ..scene.bones import pose_bones
from ..scene.hands import MOVED_JOINT
from ..scene.units import go_to_frame, metres_per_unit
from .keyer import Keyer, values_at
from .rotations import rotation_channels, rotation_path
from .thinning import BODY_TOLERANCE, FINGER_TOLERANCE, HAND_LENGTH, Channels, Group

CHECKED_FRAMES = 5  # of a hand on which the user has put constraints or the like


def key_hand(context: bpy.types.Context, keyer: Keyer, rig: bpy.types.Object, track: HandTrack) -> None:
    """Key a rig with a hand's track. The scene must be at the take's start, and is left there."""
    model, start, unit = track.model, keyer.take.start, metres_per_unit(context.scene)
    spaces = _moving_spaces(context.scene, rig, start, len(track.pose))
    channels = hand_channels(rig, track, unit, start, spaces)
    location, turn, *fingers = channels
    wrist = {location: unit * rig.matrix_world.median_scale, turn: HAND_LENGTH * model.scale}
    to_tips = length(model.tips[:, None] - model.joints[1:].reshape(5, 3, 3))
    groups = [
        Group(dict(zip(paths, levers)), FINGER_TOLERANCE * keyer.scale)
        for paths, levers in zip(np.reshape(fingers, (5, 3)).tolist(), to_tips)
    ]
    keyer.key(rig, channels, [Group(wrist, BODY_TOLERANCE * keyer.scale, keyer.frames), *groups])


def hand_channels(
    rig: bpy.types.Object, track: HandTrack, unit: float, start: int, spaces: Array | None = None
) -> Channels:
    """Return the channels of a hand's track.

    They go on smoothly from the rig's pose at the frame `start`. `unit` is the metres in a Blender unit. `spaces` are
    (T, 4, 4) values of `_wrist_space`, for a rig that does not stay where it is.
    """
    bones = list(pose_bones(rig).values())
    paths = [bone.path_from_id(rotation_path(bone.rotation_mode)) for bone in bones]
    previous = values_at(rig, paths, start)
    turns = Rotation.from_rotvec(track.pose.reshape(-1, 3)).as_matrix().reshape(-1, len(BONES), 3, 3)

    # The user may have moved the rig since an earlier take.
    to_rig, wrist = np.linalg.inv(_wrist_space(rig)[None] if spaces is None else spaces), bones[0].bone
    turns[:, 0] = (
        Rotation.from_matrix(to_rig[:, :3, :3] / length(to_rig[:, :3, :3])[..., None]).as_matrix() @ turns[:, 0]
    )
    offsets = transform(to_rig, track.wrist_position[:, None] / unit)[:, 0] - np.array(wrist.head_local)
    if axes := wrist if wrist.use_local_location else wrist.parent:
        offsets = offsets @ np.array(axes.matrix_local.to_3x3())

    channels: Channels = {bones[0].path_from_id("location"): offsets}
    for index, (bone, path) in enumerate(zip(bones, paths)):
        rest = np.array(bone.bone.matrix_local.to_3x3())
        channels[path] = rotation_channels(rest.T @ turns[:, index] @ rest, bone.rotation_mode, previous[path])
    return channels


def overridden(scene: bpy.types.Scene, rig: bpy.types.Object, track: HandTrack, start: int) -> str:
    """Return a sentence on what of the user's keeps a keyed hand off its track, or an empty string.

    It moves the playhead.
    """
    causes = list(_overrides(rig))
    if not causes:
        return ""
    wanted, misses = bone_ends(track.model, track.transforms())[:, :, 0], []
    for row in np.linspace(0, len(wanted) - 1, CHECKED_FRAMES).astype(int):
        go_to_frame(scene, start + row)
        heads = np.array([rig.matrix_world @ bone.head for bone in pose_bones(rig).values()])
        misses.append(length(heads * metres_per_unit(scene) - wanted[row]).max())
    if max(misses) <= MOVED_JOINT * track.model.scale:
        return ""
    return f'"{rig.name}" is {1000 * max(misses):.0f} mm off the clip, so turn off or clear {causes[0]}'


def _overrides(rig: bpy.types.Object) -> Iterator[str]:
    for bone in pose_bones(rig).values():
        yield from (f'the constraint "{each.name}" on "{bone.name}"' for each in bone.constraints if each.enabled)
        if not np.allclose(bone.scale, 1):
            yield f'the scale of "{bone.name}"'
    drivers = [curve for curve in rig.animation_data.drivers if curve.data_path.startswith("pose.")]
    yield from (f'the driver on "{bone_in(curve.data_path)}"' for curve in drivers if not curve.mute)
    muted = [curve for curve in curves_of(rig) if curve.mute or (curve.group and curve.group.mute)]
    yield from (f'the muting of "{bone_in(curve.data_path)}"' for curve in muted)


def _wrist_space(rig: bpy.types.Object) -> Array:
    """Return the (4, 4) transform from the rig's rest pose to the world, for the wrist.

    The user may have put a bone above that.
    """
    parent = pose_bones(rig)["wrist"].parent
    return np.array(
        rig.matrix_world @ parent.matrix @ parent.bone.matrix_local.inverted() if parent else rig.matrix_world
    )


def _moving_spaces(scene: bpy.types.Scene, rig: bpy.types.Object, start: int, count: int) -> Array | None:
    """Return (T, 4, 4) values of `_wrist_space`, or None if nothing can move it."""
    keyed = any(not curve.data_path.startswith("pose.") for curve in playing_curves(rig))
    if not (keyed or rig.parent or rig.constraints or pose_bones(rig)["wrist"].parent):
        return None
    spaces = []
    for frame in reversed(range(start, start + count)):
        go_to_frame(scene, frame)
        spaces.append(_wrist_space(rig))
    return np.array(spaces[::-1])
