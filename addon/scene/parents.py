"""What an object goes with: its parent, and the targets of constraints that act as a parent does."""

from __future__ import annotations

import bpy

from ..curves import playing_curves

CHILD_OF_AXES = [f"use_{kind}_{axis}" for kind in ("location", "rotation") for axis in "xyz"]


def parents_of(obj: bpy.types.Object) -> list[bpy.types.Object]:
    targets = [constraint.target for constraint in obj.constraints if _is_rigid(obj, constraint)]
    return [parent for parent in (obj.parent, *targets) if parent]


def ancestors_of(obj: bpy.types.Object) -> list[bpy.types.Object]:
    """The object and all that it goes with, the nearest first. Constraints may form a loop."""
    found = [obj]
    for each in found:
        found += [parent for parent in parents_of(each) if parent not in found]
    return found


def _is_rigid(obj: bpy.types.Object, constraint: bpy.types.Constraint) -> bool:
    """Whether a constraint carries the object along in full, at every frame."""
    if constraint.type not in {"CHILD_OF", "COPY_TRANSFORMS"} or not constraint.enabled or constraint.influence < 1:
        return False
    if constraint.type == "CHILD_OF" and not all(getattr(constraint, axis) for axis in CHILD_OF_AXES):
        return False
    if (constraint.owner_space, constraint.target_space) != ("WORLD", "WORLD"):
        return False
    return not any(curve.data_path.startswith(constraint.path_from_id()) for curve in playing_curves(obj))
