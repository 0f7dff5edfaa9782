"""Poses that the user has set and not keyed yet, which Blender drops at any change of frame."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

import bpy

from ..curves import action_of, curves_of

TRANSFORMS = ("location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle", "scale")


@contextmanager
def keeping_unkeyed(context: bpy.types.Context) -> Iterator[None]:
    """Put them back afterwards, on every object that still plays the same Action."""
    changes = [
        (obj, action, list(_changes(obj, context.scene))) for obj in context.scene.objects if (action := action_of(obj))
    ]
    try:
        yield
    finally:
        for obj, action, values in changes:
            for path, index, value in values if values and action_of(obj) == action else ():
                if (channel := obj.path_resolve(path, False))[index] != value:
                    channel[index] = value
        if any(values for *_, values in changes):
            context.view_layer.update()


def _changes(obj: bpy.types.Object, scene: bpy.types.Scene) -> Iterator[tuple[str, int, float]]:
    for curve in curves_of(obj):
        if curve.data_path.rpartition(".")[2] in TRANSFORMS:
            try:
                value = obj.path_resolve(curve.data_path)[curve.array_index]
            except (ValueError, IndexError):  # of a bone that is gone
                continue
            if abs(value - curve.evaluate(scene.frame_current_final)) > 1e-6 * (1 + abs(value)):
                yield curve.data_path, curve.array_index, value
