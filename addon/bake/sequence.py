"""Sequences of MANO's parameters into the scene, as hands that belong to no take."""

from __future__ import annotations

import math

import bpy
import numpy as np

from ...engine.arrays import Array
from ...engine.errors import HandfulError
from ...engine.io.hand_sequence import HandSequence
from ..curves import action_of, play_copy
from ..scene.linked import check_editable
from ..scene.units import current_frame, frame_rate, metres_per_unit, to_scene_frame
from .hand_keys import hand_channels
from .rig import add_rig
from .temp_scene import leave_edit_mode
from .transaction import Transaction

LAST_FRAME = 1_048_574  # that Blender has


def bake_sequence(context: bpy.types.Context, name: str, sequence: HandSequence) -> list[bpy.types.Object]:
    """Bake a MANO sequence, and return its objects.

    From the current frame. At another rate than the scene's, keys lie between frames, so that none is lost.
    """
    scene, rigs = context.scene, []
    check_editable(scene)
    step = frame_rate(scene) / sequence.fps if sequence.fps else 1.0
    frames = [current_frame(scene) + step * hand.frames for hand in sequence.hands]
    if (end := math.ceil(max(each[-1] for each in frames) - 1e-6)) > LAST_FRAME:
        raise HandfulError(f"The sequence would end after frame {LAST_FRAME:,}, which is Blender's last.")
    with Transaction() as transaction:
        leave_edit_mode(context, transaction)
        for hand, times in zip(sequence.hands, frames):
            rig = add_rig(context, transaction, hand.track.model)
            channels = hand_channels(rig, hand.track, metres_per_unit(scene), current_frame(scene))
            holder = play_copy(rig, f"{rig.name}: {name}")
            transaction.created(action_of(rig))
            for path, values in channels.items():
                _key(holder, path, times, values)
            rigs.append(rig)
    scene.frame_end = max(scene.frame_end, to_scene_frame(scene, end))
    context.view_layer.update()
    return rigs


def _key(holder: bpy.types.Action, path: str, frames: Array, values: Array) -> None:
    bone = path.split('"')[1]
    group = holder.groups.get(bone) or holder.groups.new(bone)
    linear = bpy.types.Keyframe.bl_rna.properties["interpolation"].enum_items["LINEAR"].value
    for index, column in enumerate(values.T):
        curve = holder.fcurves.new(path, index=index)
        curve.group = group
        curve.keyframe_points.add(len(frames))
        curve.keyframe_points.foreach_set("co", np.c_[frames, column].astype(np.float32).ravel())
        curve.keyframe_points.foreach_set("interpolation", np.full(len(frames), linear, np.int32))
        curve.update()
