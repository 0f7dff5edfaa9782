"""Keeping takes' places in step with their props, whose parents the user may have moved."""

from __future__ import annotations

import bpy
import numpy as np

from ...engine.arrays import UP, Array, transform
from ..scene.parents import fixed_parent_space
from ..scene.units import metres_per_unit, rescaled
from .record import Matrix, Take

SAME = 1e-5  # of a matrix's entries, which Blender keeps in single precision


def keyed_space(root: bpy.types.Object | None) -> Matrix | None:
    """Return the space in which a prop's keys play. None if constraints or a moving parent have a say."""
    space = None if root is None or root.constraints else fixed_parent_space(root)
    return space.tolist() if space is not None and np.linalg.det(space) else None


def follow_parents(scene: bpy.types.Scene, takes: list[Take]) -> None:
    """Move each take's table, performer and resting place as its prop's parent has slid, risen or turned about Z."""
    for take in takes:
        if not (take.space and (now := keyed_space(take.roots[0]))) or np.allclose(now, take.space, atol=SAME):
            continue
        motion = now @ np.linalg.inv(take.space)
        turn = motion[:3, :3]
        if np.allclose(turn @ turn.T, np.eye(3), atol=SAME) and np.allclose(np.cross(*turn[:2]), UP, atol=SAME):
            take.space = now
            _move(take, motion, metres_per_unit(scene))


def _move(take: Take, motion: Array, unit: float) -> None:
    in_metres = rescaled(motion, unit)
    for hold in take.holds:
        root = next(iter(hold.objects), None)
        if hold.home and (hold.piece or root == take.roots[0] or _has_space(root, take.space)):
            hold.home = (motion @ hold.home).tolist()
    if take.table_height is not None:
        take.table_height += float(in_metres[2, 3])
    for place in filter(None, (actor.place for actor in take.actors)):
        place[:3] = transform(in_metres, np.array([place[:3]]))[0].tolist()
        place[3] += float(np.arctan2(motion[1, 0], motion[0, 0]))


def _has_space(root: bpy.types.Object | None, space: Matrix | None) -> bool:
    own = keyed_space(root)
    return bool(own and space and np.allclose(own, space, atol=SAME))
