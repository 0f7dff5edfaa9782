"""An F-curve's keys as one array, which is cut and joined far quicker than the keys themselves."""

from __future__ import annotations

import bpy
import numpy as np

from ...engine.arrays import Array
from ...engine.maths.key_curves import Keys
from ..curves import key_modes, key_points
from .splice import code_of, divided, handles_of

POINTS = ("co", "handle_left", "handle_right")
MODES = ("interpolation", "handle_left_type", "handle_right_type", "type", "easing")
SHAPES = {"back": 1.70158, "amplitude": 0.8, "period": 4.1}  # of easings, each with Blender's default
# A row's columns.
FRAME, VALUE, KEY, LEFT, RIGHT, INTERPOLATION, HANDLES = 0, 1, slice(0, 2), slice(2, 4), slice(4, 6), 6, slice(7, 9)
FRAMES, VALUES = slice(0, 6, 2), slice(1, 6, 2)
CONSTANT, BEZIER = (code_of("interpolation", name) for name in ("CONSTANT", "BEZIER"))
FREE, ALIGNED, CLAMPED = (code_of("handle_left_type", name) for name in ("FREE", "ALIGNED", "AUTO_CLAMPED"))
NEW_KEY = np.array([BEZIER, CLAMPED, CLAMPED, 0, 0, *SHAPES.values()], float)


def read_table(curve: bpy.types.FCurve) -> Array:
    """Return a curve's (K, 14) keys."""
    table = np.empty((len(keys := curve.keyframe_points), 14))
    for number, name in enumerate(POINTS):
        table[:, 2 * number : 2 * number + 2] = key_points(curve, name)
    for number, name in enumerate(MODES, INTERPOLATION):
        table[:, number] = key_modes(curve, name)
    table[:, -len(SHAPES) :] = NEW_KEY[-len(SHAPES) :]
    for number, name in enumerate(SHAPES if table[:, INTERPOLATION].max(initial=0) > BEZIER else (), -len(SHAPES)):
        table[:, number] = [getattr(key, name) for key in keys]
    return table


def write_table(curve: bpy.types.FCurve, table: Array) -> None:
    restore_table(curve, table)
    curve.update()


def restore_table(curve: bpy.types.FCurve, table: Array) -> None:
    """Give a curve keys that it had, to the last digit: Blender's own update would align their handles anew."""
    keys = curve.keyframe_points
    keys.clear()
    keys.add(len(table))
    for number, name in enumerate(POINTS):
        keys.foreach_set(name, table[:, 2 * number : 2 * number + 2].astype(np.float32).ravel())
    for number, name in enumerate(MODES, INTERPOLATION):
        if number < HANDLES.stop or table[:, number].any():
            keys.foreach_set(name, table[:, number].astype(np.int32))
    for number, name in enumerate(SHAPES if table[:, INTERPOLATION].max(initial=0) > BEZIER else (), -len(SHAPES)):
        keys.foreach_set(name, table[:, number].astype(np.float32))
    curve.id_data.update_tag()


def table_of(keys: Keys, first: int) -> Array:
    """Return the rows of new keys whose frames count from `first`."""
    table = np.empty((len(keys.frames), 14))
    table[:, :6], table[:, 6:] = np.concatenate(handles_of(keys, first), axis=1), NEW_KEY
    if keys.slopes is not None:
        table[:, HANDLES] = (
            ALIGNED if keys.arrivals is None else np.where(keys.arrivals == keys.slopes, ALIGNED, FREE)[:, None]
        )
    table[list(keys.held), INTERPOLATION] = CONSTANT
    return table


def with_fixed_handles(table: Array) -> Array:
    """Return keys whose handles no longer move when a neighbour does. Between keys a frame apart, that never shows."""
    if (loose := (table[:, HANDLES] != FREE) & (table[:, HANDLES] != ALIGNED)).any():
        wide, table = np.diff(table[:, FRAME]) > 1, table.copy()
        table[(np.r_[False, wide] | np.r_[wide, False]) & loose.any(axis=1), HANDLES] = FREE
    return table


def with_key_at(table: Array, frame: float) -> Array:
    """Return keys with one at a frame, which leaves the shape of a curve without easings as it is."""
    index = int(np.searchsorted(table[:, FRAME], frame))
    if index < len(table) and table[index, FRAME] == frame:
        return table
    table = np.concatenate([table[:index], table[max(index - 1, 0), None], table[index:]])
    key, is_inside = table[index], 0 < index < len(table) - 1
    key[HANDLES], key[HANDLES.stop] = FREE, 0
    if is_inside and key[INTERPOLATION] == BEZIER:
        left, right = table[index - 1], table[index + 1]
        left[RIGHT], key[LEFT], key[KEY], key[RIGHT], right[LEFT] = divided(
            [left[KEY].tolist(), left[RIGHT].tolist(), right[LEFT].tolist(), right[KEY].tolist()], frame
        )
        key[FRAME] = frame
        return table
    if is_inside and key[INTERPOLATION] != CONSTANT:
        key[VALUE] = np.interp(frame, *table[[index - 1, index + 1], KEY].T)
    elif not is_inside:
        table[max(index - 1, 0), INTERPOLATION] = key[INTERPOLATION] = CONSTANT
    key[FRAMES], key[VALUES] = frame + np.array([0, -1, 1]) / 3, key[VALUE]
    return table


def joined_tables(early: Array, late: Array, keeps_late: bool) -> Array:
    """Return two runs of keys that share a frame, with the value of one of the two there."""
    shared = (late[0] if keeps_late else early[-1]).copy()
    if keeps_late:
        shared[LEFT] = early[-1, LEFT] + shared[KEY] - early[-1, KEY]
    else:
        shared[RIGHT], shared[INTERPOLATION] = late[0, RIGHT] + shared[KEY] - late[0, KEY], late[0, INTERPOLATION]
    shared[HANDLES] = FREE
    return np.concatenate([early[:-1], shared[None], late[1:]])
