"""Rotations over the frames of a clip."""

from __future__ import annotations

import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import Array, dot, frame, length, rigid, unflipped, unit
from .bones import inverse


def matrices_of(vectors: Array) -> Array:
    return Rotation.from_rotvec(vectors).as_matrix()


def swing(start: Array, end: Array) -> Array:
    """Return the least rotation that takes one direction to another."""
    axis = np.cross(start, end)
    return matrices_of(unit(axis) * np.arctan2(length(axis), dot(start, end))[..., None])


def across(vectors: Array, axes: Array) -> Array:
    """Return what is left of vectors without their parts along unit axes."""
    return vectors - axes * dot(vectors, axes)[..., None]


def applied(rotations: Array, vectors: Array) -> Array:
    return (rotations @ vectors[..., None])[..., 0]


def about(pivots: Array, rotations: Array) -> Array:
    """Return (..., 4, 4) transforms that turn about points."""
    return rigid(rotations, pivots - applied(rotations, pivots))


def aiming(head: Array, tail: Array, new_head: Array, new_tail: Array, hinge: Array, new_hinge: Array) -> Array:
    """Return the (..., 4, 4) motions that give bones a new head, a new direction and a new axis to bend about."""
    rotations = frame(new_tail - new_head, new_hinge) @ inverse(frame(tail - head, hinge))
    return rigid(rotations, new_head - applied(rotations, head))


def mixed(start: Array, end: Array, shares: Array) -> Array:
    """Return (T, 3, 3) rotations part of the way between two moving ones. The way round does not flip as they part."""
    rotations = np.where(shares[:, None, None] > 0, end, start)
    for run in runs((shares > 0) & (shares < 1)):
        quaternions = unflipped(Rotation.from_matrix(end[run] @ inverse(start[run])).as_quat())
        quaternions *= np.copysign(1, quaternions[:, 3].mean())
        angles = 2 * np.arctan2(length(quaternions[:, :3]), quaternions[:, 3])
        rotations[run] = matrices_of(unit(quaternions[:, :3]) * (shares[run] * angles)[:, None]) @ start[run]
    return rotations


def mixed_motion(start: Array, end: Array, shares: Array, points: Array) -> Array:
    """Return (T, 4, 4) motions part of the way between two, which keep (T, 3) points on a straight line."""
    rotations = mixed(start[:, :3, :3], end[:, :3, :3], shares)
    first, last = (applied(motion[:, :3, :3], points) + motion[:, :3, 3] for motion in (start, end))
    return rigid(rotations, first + shares[:, None] * (last - first) - applied(rotations, points))


def runs(chosen: Array) -> list[slice]:
    """Return the stretches in which (T,) flags are set."""
    edges = np.flatnonzero(np.diff(np.r_[0, chosen.astype(int), 0])).tolist()
    return [slice(first, end) for first, end in zip(edges[::2], edges[1::2])]
