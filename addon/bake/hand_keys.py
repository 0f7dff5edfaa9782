"""A hand's track as keys on its rig."""

from __future__ import annotations

import bpy
import numpy as np
from scipy.spatial.transform import Rotation

from ...engine.arrays import length, transform
from ...engine.clip import HandTrack
from ...engine.hand.skeleton import BONES
from ..scene.bones import pose_bones
from .keyer import Keyer, values_at
from .rotations import rotation_channels, rotation_path
from .thinning import BODY_TOLERANCE, FINGER_TOLERANCE, HAND_LENGTH, Channels, Group


def key_hand(keyer: Keyer, rig: bpy.types.Object, track: HandTrack, unit: float) -> None:
    model, channels = track.model, hand_channels(rig, track, unit, keyer.take.start)
    location, turn, *fingers = channels
    wrist = {location: unit * rig.matrix_world.median_scale, turn: HAND_LENGTH * model.scale}
    to_tips = length(model.tips[:, None] - model.joints[1:].reshape(5, 3, 3))
    groups = [
        Group(dict(zip(paths, levers)), FINGER_TOLERANCE * keyer.scale)
        for paths, levers in zip(np.reshape(fingers, (5, 3)).tolist(), to_tips)
    ]
    keyer.key(rig, channels, [Group(wrist, BODY_TOLERANCE * keyer.scale, keyer.frames), *groups])


def hand_channels(rig: bpy.types.Object, track: HandTrack, unit: float, start: int) -> Channels:
    """They go on smoothly from the rig's pose at the frame `start`. `unit` is the metres in a Blender unit."""
    bones = list(pose_bones(rig).values())
    paths = [bone.path_from_id(rotation_path(bone.rotation_mode)) for bone in bones]
    previous = values_at(rig, paths, start)
    turns = Rotation.from_rotvec(track.pose.reshape(-1, 3)).as_matrix().reshape(-1, len(BONES), 3, 3)

    # The user may have moved the rig since an earlier take.
    to_rig = rig.matrix_world.inverted()
    turns[:, 0] = np.array(to_rig.to_quaternion().to_matrix()) @ turns[:, 0]
    offsets = transform(np.array(to_rig), track.wrist_position / unit) - np.array(bones[0].bone.head_local)

    channels: Channels = {bones[0].path_from_id("location"): offsets}
    for index, (bone, path) in enumerate(zip(bones, paths)):
        rest = np.array(bone.bone.matrix_local.to_3x3())
        channels[path] = rotation_channels(rest.T @ turns[:, index] @ rest, bone.rotation_mode, previous[path])
    return channels
