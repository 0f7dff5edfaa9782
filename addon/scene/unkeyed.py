"""Values that the user has set and not keyed yet, which Blender drops at any change of frame."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import bpy

from ..curves import action_of, curves_of, playing_strips, set_property, strip_curves

Values = dict[str, Any]  # by data path


@contextmanager
def keeping_unkeyed(context: bpy.types.Context) -> Iterator[None]:
    """Put them back afterwards."""
    put_back = remember_unkeyed(context)
    try:
        yield
    finally:
        put_back()


def remember_unkeyed(context: bpy.types.Context) -> Callable[[], None]:
    """Return what puts the present values back, on all that still plays the same Actions."""
    objects = context.scene.objects
    blocks = {data for obj in objects for data in (obj, obj.data) if data and data.animation_data}
    blocks |= {keys for keys in bpy.data.shape_keys if keys.animation_data}
    before = [(data, _actions(data), _values(data)) for data in blocks]

    def put_back() -> None:
        if [data for data, actions, values in before if _actions(data) == actions and _put_back(data, values)]:
            context.view_layer.update()

    return put_back


def _actions(data: bpy.types.ID) -> list[bpy.types.Action | None]:
    return [action_of(data), *(strip.action for strip in playing_strips(data))]


def _values(data: bpy.types.ID) -> Values:
    curves = [*curves_of(data), *(curve for strip in playing_strips(data) for curve in strip_curves(strip))]
    values = {}
    for path in {curve.data_path for curve in curves}:
        with suppress(ValueError):  # of a bone that is gone
            values[path] = _value(data, path)
    return values


def _value(data: bpy.types.ID, path: str) -> Any:
    value = data.path_resolve(path)
    return value if isinstance(value, int | float | str) else tuple(value)


def _put_back(data: bpy.types.ID, values: Values) -> bool:
    """Returns whether any value had been dropped."""
    dropped = {path: value for path, value in values.items() if _value(data, path) != value}
    for path, value in dropped.items():
        set_property(data, path, value)
    return bool(dropped)
