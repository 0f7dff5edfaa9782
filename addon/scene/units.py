"""Blender's units of length and time, against the engine's metres and frames a second."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

import bpy
import numpy as np

from ...engine.arrays import Array
from .unkeyed import keeping_unkeyed


def metres_per_unit(scene: bpy.types.Scene) -> float:
    return 1.0 if scene.unit_settings.system == "NONE" else scene.unit_settings.scale_length


def rescaled(motion: Array, factor: float) -> Array:
    """(..., 4, 4) transforms in a unit that is `factor` times smaller."""
    motion = np.array(motion, float)
    motion[..., :3, 3] *= factor
    return motion


def frame_rate(scene: bpy.types.Scene) -> float:
    return scene.render.fps / scene.render.fps_base


@contextmanager
def at_frame(context: bpy.types.Context, frame: int) -> Iterator[None]:
    """Evaluate the scene at a frame, and put the playhead and any unkeyed poses back afterwards."""
    scene = context.scene
    playhead = scene.frame_current, scene.frame_subframe
    with keeping_unkeyed(context):
        if playhead != (frame, 0):
            scene.frame_set(frame)
        context.view_layer.update()
        try:
            yield
        finally:
            if playhead != (scene.frame_current, scene.frame_subframe):
                scene.frame_set(playhead[0], subframe=playhead[1])


def world_matrices(context: bpy.types.Context, objects: list[bpy.types.Object], start: int, count: int) -> Array:
    """(N, T, 4, 4). The scene is left at the last of the frames."""
    rows = []
    for frame in range(start, start + count):
        context.scene.frame_set(frame)
        rows.append([np.array(obj.matrix_world) for obj in objects])
    return np.swapaxes(rows, 0, 1)
