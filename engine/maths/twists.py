"""Rigid motions as twists: a rotation vector and a linear velocity, which give the motion when kept up for one unit.

A share of a twist is the same motion wherever the origin lies, and a share of a hinge's turn stays on the hinge.
"""

from __future__ import annotations

import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import Array, length, rigid

LEAST_ANGLE = 1e-4  # radians under which the formulas would divide by nothing, and their limits are as good


def _sweep(turns: Array) -> Array:
    """Return the (..., 3, 3) matrices that take a twist's linear part to its motion's shift, for (..., 3) turns."""
    angle, cross = np.maximum(length(turns), LEAST_ANGLE)[..., None, None], np.cross(np.eye(3), turns[..., None, :])
    return np.eye(3) + (1 - np.cos(angle)) / angle**2 * cross + (angle - np.sin(angle)) / angle**3 * cross @ cross


def motions_of(twists: Array) -> Array:
    """Return the (..., 4, 4) motions of (..., 6) twists."""
    turns, linear = twists[..., :3], twists[..., 3:, None]
    rotations = Rotation.from_rotvec(turns.reshape(-1, 3)).as_matrix().reshape(*turns.shape, 3)
    return rigid(rotations, (_sweep(turns) @ linear)[..., 0])


def twists_between(starts: Array, ends: Array) -> Array:
    """Return the (..., 6) twists, in the world, that take (..., 4, 4) poses to others."""
    motions = ends @ np.linalg.inv(starts)
    turns = Rotation.from_matrix(motions[..., :3, :3].reshape(-1, 3, 3)).as_rotvec().reshape(*motions.shape[:-2], 3)
    return np.concatenate([turns, np.linalg.solve(_sweep(turns), motions[..., :3, 3:])[..., 0]], axis=-1)
