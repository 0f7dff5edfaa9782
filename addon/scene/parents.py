"""What an object goes with: its parent, and the targets of constraints that act as a parent does."""

from __future__ import annotations

import bpy
import numpy as np

from ...engine.arrays import Array
from ..curves import playing_curves

CHILD_OF_AXES = [f"use_{kind}_{axis}" for kind in ("location", "rotation") for axis in "xyz"]


def parents_of(obj: bpy.types.Object) -> list[bpy.types.Object]:
    targets = [constraint.target for constraint in obj.constraints if _is_rigid(obj, constraint)]
    return [parent for parent in (obj.parent, *targets) if parent]


def ancestors_of(obj: bpy.types.Object) -> list[bpy.types.Object]:
    """Return the object and all that it goes with, the nearest first. Constraints may form a loop."""
    found = [obj]
    for each in found:
        found += [parent for parent in parents_of(each) if parent not in found]
    return found


def fixed_parent_space(obj: bpy.types.Object) -> Array | None:
    """Return the (4, 4) matrix from an object's own transform to the world, or None if that may change from frame to
    frame.
    """
    if obj.parent is None:
        return np.eye(4)
    if obj.parent_type != "OBJECT" or obj.parent.type == "CURVE" or _may_move(obj.parent):
        return None
    return np.array(obj.parent.matrix_world) @ np.array(obj.matrix_parent_inverse)


def _may_move(obj: bpy.types.Object | None) -> bool:
    if obj is None:
        return False
    on_curve = obj.parent is not None and obj.parent.type == "CURVE"
    driven = obj.animation_data or obj.constraints or obj.rigid_body or obj.parent_type != "OBJECT" or on_curve
    return bool(driven) or _may_move(obj.parent)


def _is_rigid(obj: bpy.types.Object, constraint: bpy.types.Constraint) -> bool:
    """Return whether a constraint carries the object along in full, at every frame."""
    if constraint.type not in {"CHILD_OF", "COPY_TRANSFORMS"} or not constraint.enabled or constraint.influence < 1:
        return False
    if constraint.type == "CHILD_OF" and not all(getattr(constraint, axis) for axis in CHILD_OF_AXES):
        return False
    if (constraint.owner_space, constraint.target_space) != ("WORLD", "WORLD"):
        return False
    return not any(curve.data_path.startswith(constraint.path_from_id()) for curve in playing_curves(obj))
