"""Sampled values as a key on every frame."""

from __future__ import annotations

import bpy
import numpy as np

from ...engine.arrays import Array
from ..bake.rotations import rotation_channels
from ..curves import action_of, curves_of
from .scratch import Scratch
from .transforms import split

STILL = 1e-6

Values = dict[tuple[bpy.types.bpy_struct, str], Array]  # by owner and property: (T,) or (T, N)


def transform_values(owner: bpy.types.Object | bpy.types.PoseBone, matrices: Array) -> Values:
    """Return the channels' values for (T, 4, 4) values of `matrix_basis`."""
    locations, rotations, scales = split(matrices)
    owner.rotation_mode = "QUATERNION"
    turns = rotation_channels(rotations, "QUATERNION", [1, 0, 0, 0])
    return {(owner, "location"): locations, (owner, "rotation_quaternion"): turns, (owner, "scale"): scales}


def key(scratch: Scratch, data: bpy.types.ID, values: Values, even_if_still: bool = False) -> None:
    """Set properties of one data-block, and key them all if any of them changes."""
    for (owner, name), rows in values.items():
        setattr(owner, name, rows[0].tolist())
    if not values or not (even_if_still or any(np.ptp(rows, axis=0).max() > STILL for rows in values.values())):
        return
    for owner, name in values:
        owner.keyframe_insert(name, frame=scratch.frames[0])
    scratch.own(action_of(data))
    columns = {owner.path_from_id(name): rows.reshape(len(rows), -1).T for (owner, name), rows in values.items()}
    for curve in (curve for curve in curves_of(data) if curve.data_path in columns):
        points = np.c_[scratch.frames, columns[curve.data_path][curve.array_index]]
        curve.keyframe_points.add(len(points) - 1)
        curve.keyframe_points.foreach_set("co", points.astype(np.float32).ravel())
        curve.update()
