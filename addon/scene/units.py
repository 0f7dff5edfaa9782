"""Blender's units of length and time, against the engine's metres and frames a second.

Time Stretching gives a scene two clocks. Keys, strips, markers and takes count frames of keys, which is what `frame`
means in this package. The playhead, the scene's range and rendered pictures count scene frames.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from fractions import Fraction

import bpy
import numpy as np

from ...engine.arrays import Array
from .unkeyed import keeping_unkeyed

ROUNDING = 0.01  # frames: Blender computes the stretched time in single precision


def metres_per_unit(scene: bpy.types.Scene) -> float:
    return 1.0 if scene.unit_settings.system == "NONE" else scene.unit_settings.scale_length


def rescaled(motion: Array, factor: float) -> Array:
    """Return (..., 4, 4) transforms in a unit that is `factor` times smaller."""
    motion = np.array(motion, float)
    motion[..., :3, 3] *= factor
    return motion


def frame_rate(scene: bpy.types.Scene) -> float:
    return scene.render.fps / scene.render.fps_base


def time_stretch(scene: bpy.types.Scene) -> Fraction:
    """Return the number of scene frames that one frame of keys lasts."""
    return Fraction(scene.render.frame_map_new, scene.render.frame_map_old)


def to_scene_frame(scene: bpy.types.Scene, frame: int) -> int:
    """Return the first scene frame at which the keys have reached `frame`."""
    return math.ceil(frame * time_stretch(scene))


def to_key_frame(scene: bpy.types.Scene, scene_frame: int) -> int:
    """Return the first whole frame of keys that plays at or after `scene_frame`."""
    return math.ceil(scene_frame / time_stretch(scene))


def current_frame(scene: bpy.types.Scene) -> int:
    """Return the frame of keys at the playhead, or the next whole one."""
    if time_stretch(scene) == 1:
        return scene.frame_current
    return math.ceil(scene.frame_current_final - ROUNDING)


def go_to_frame(scene: bpy.types.Scene, frame: int) -> None:
    """Evaluate the scene at a frame of keys."""
    whole, part = divmod(int(frame) * time_stretch(scene), 1)
    scene.frame_set(whole, subframe=float(part))


def at_frame(context: bpy.types.Context, frame: int) -> AbstractContextManager[None]:
    """Evaluate the scene at a frame of keys, and put the playhead and any unkeyed poses back afterwards."""
    return at_scene_frame(context, int(frame) * time_stretch(context.scene))


@contextmanager
def at_scene_frame(context: bpy.types.Context, scene_frame: int | Fraction) -> Iterator[None]:
    """Go to a scene frame for the while."""
    scene, (whole, part) = context.scene, divmod(scene_frame, 1)
    playhead = scene.frame_current, scene.frame_subframe
    with keeping_unkeyed(context):
        if playhead != (whole, part):
            scene.frame_set(whole, subframe=float(part))
        context.view_layer.update()
        try:
            yield
        finally:
            if playhead != (scene.frame_current, scene.frame_subframe):
                scene.frame_set(playhead[0], subframe=playhead[1])


def world_matrices(context: bpy.types.Context, objects: list[bpy.types.Object], start: int, count: int) -> Array:
    """Return the objects' (N, T, 4, 4) world matrices. The scene is left at the last of the frames."""
    rows = []
    for frame in range(start, start + count):
        go_to_frame(context.scene, frame)
        rows.append([np.array(obj.matrix_world) for obj in objects])
    return np.swapaxes(rows, 0, 1)
