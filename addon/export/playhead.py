"""Reading other frames without a trace."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

import bpy

from ..bake.keyer import set_values
from ..curves import action_of, curves_of
from ..scene.units import at_frame

CHANNELS = ("location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle", "scale")


@contextmanager
def visiting(context: bpy.types.Context, frame: int) -> Iterator[None]:
    """As `at_frame`, and it also puts back poses that the user has not keyed yet, which a change of frame drops."""
    poses = {obj: _keyed_transforms(obj) for obj in context.scene.objects if action_of(obj)}
    try:
        with at_frame(context, frame):
            yield
    finally:
        for obj, pose in poses.items():
            set_values(obj, {path: row for path, row in pose.items() if row != list(obj.path_resolve(path))})
        context.view_layer.update()


def _keyed_transforms(obj: bpy.types.Object) -> dict[str, list[float]]:
    owners = (obj, *(obj.pose.bones if obj.pose else ()))
    paths = {owner.path_from_id(channel) for owner in owners for channel in CHANNELS}
    return {path: list(obj.path_resolve(path)) for path in paths & {curve.data_path for curve in curves_of(obj)}}
