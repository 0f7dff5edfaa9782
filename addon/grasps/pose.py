"""Setting and keying a hand's pose on its rig."""

from __future__ import annotations

import bpy

from ...engine.reference.grasp_set import PosedHand
from ..bake.hand_keys import hand_channels
from ..bake.keyer import set_values
from ..bake.rotations import rotation_path
from ..curves import bone_in
from ..scene.bones import pose_bones
from ..scene.units import current_frame, metres_per_unit


def set_pose(scene: bpy.types.Scene, rig: bpy.types.Object, hand: PosedHand) -> list[str]:
    """Pose the bones, with no keys. Returns the data paths that were set."""
    channels = hand_channels(rig, hand.track, metres_per_unit(scene), current_frame(scene))
    set_values(rig, {path: values[0] for path, values in channels.items()})
    return list(channels)


def set_fingers(scene: bpy.types.Scene, rig: bpy.types.Object, hand: PosedHand) -> list[str]:
    """Pose all the bones but the wrist, as `set_pose` does."""
    channels, paths = hand_channels(rig, hand.track, metres_per_unit(scene), current_frame(scene)), finger_paths(rig)
    set_values(rig, {path: channels[path][0] for path in paths})
    return paths


def finger_paths(rig: bpy.types.Object) -> list[str]:
    _, *fingers = pose_bones(rig).values()
    return [bone.path_from_id(rotation_path(bone.rotation_mode)) for bone in fingers]


def auto_key(context: bpy.types.Context, rig: bpy.types.Object, paths: list[str]) -> bool:
    """Key the current frame as moving the bones would, if Auto Keying is on. Returns whether anything was keyed."""
    tools, preferences = context.scene.tool_settings, context.preferences.edit
    if not tools.use_keyframe_insert_auto:
        return False
    switches = {
        "INSERTKEY_REPLACE": tools.auto_keying_mode == "REPLACE_KEYS",
        "INSERTKEY_AVAILABLE": preferences.use_keyframe_insert_available,
        "INSERTKEY_CYCLE_AWARE": tools.use_keyframe_cycle_aware,
    }
    options, kind = {name for name, is_on in switches.items() if is_on}, tools.keyframe_type
    frame = context.scene.frame_current_final
    keyed = [
        rig.keyframe_insert(path, frame=frame, group=bone_in(path), options=options, keytype=kind) for path in paths
    ]
    return any(keyed)
