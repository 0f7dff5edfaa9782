"""Array types and the few vector helpers that every module needs."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]  # docstrings give the shapes
# From (..., 3) points to their (...) distances from a surface, and the (..., 3) directions in which those grow.
Distance = Callable[[Array], tuple[Array, Array]]

UP = np.array([0.0, 0.0, 1.0])


def length(vectors: Array) -> Array:
    """Lengths along the last axis."""
    return np.sqrt(np.einsum("...i,...i->...", vectors, vectors))


def dot(first: Array, second: Array) -> Array:
    """Dot products along the last axis, with broadcasting."""
    return np.einsum("...i,...i->...", first, second)


def unit(vectors: ArrayLike) -> Array:
    """Unit vectors along the last axis. A zero vector stays zero."""
    vectors = np.asarray(vectors)
    return vectors / np.maximum(length(vectors), 1e-12)[..., None]


def frame(first: ArrayLike, second: ArrayLike) -> Array:
    """Return (..., 3, 3) rotations whose first column is along `first` and whose second is nearest to `second`."""
    x_axis = unit(first)
    z_axis = unit(np.cross(x_axis, np.asarray(second)))
    return np.stack(np.broadcast_arrays(x_axis, np.cross(z_axis, x_axis), z_axis), axis=-1)


def rigid(rotation: Array, position: ArrayLike) -> Array:
    """Return (..., 4, 4) transforms from (..., 3, 3) rotations and (..., 3) positions."""
    matrix = np.zeros((*np.broadcast_shapes(rotation.shape[:-2], np.shape(position)[:-1]), 4, 4))
    matrix[..., :3, :3], matrix[..., :3, 3], matrix[..., 3, 3] = rotation, position, 1
    return matrix


def transform(matrix: Array, points: Array) -> Array:
    """Return (..., N, 3) points moved by (..., 4, 4) transforms."""
    return points @ np.swapaxes(matrix[..., :3, :3], -1, -2) + matrix[..., None, :3, 3]


def distinct(points: Array, gap: float) -> Array:
    """Return (N, 3) points, less those that are within a gap of any earlier one."""
    return points[~np.tril(length(points[:, None] - points) < gap, -1).any(axis=1)]


def unflipped(quaternions: Array) -> Array:
    """Return the same (T, 4) rotations, each with the sign that is nearer to the one before."""
    flips = np.where(dot(quaternions[1:], quaternions[:-1]) < 0, -1, 1)
    return quaternions * np.cumprod(np.r_[1, flips])[:, None]


def spread_directions(count: int) -> Array:
    """Return (count, 3) unit vectors that cover the sphere evenly."""
    order = np.arange(count)
    height = (2 * order + 1) / count - 1
    turn, ring = order * np.pi * (3 - np.sqrt(5)), np.sqrt(1 - height**2)
    return np.c_[ring * np.cos(turn), ring * np.sin(turn), height]
