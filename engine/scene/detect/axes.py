"""Directions that a shape singles out. Sets of axes are the rows of a (3, 3) array."""

from __future__ import annotations

import numpy as np

from ...arrays import UP, Array, length, unit
from .samples import SurfaceSamples

LEVEL_BOX_DISCOUNT = 0.93  # props mostly rest square to the table, so a level box wins a near tie
PARALLEL_COSINE = 0.995  # normals within six degrees belong to one flat face
FACE_CANDIDATES = 200  # normals among which the commonest is sought
MIRRORED_POINTS = 800  # that are tested against each mirror plane


def principal_axes(points: Array) -> Array:
    """Return the principal axes of (N, 3) points, in falling order of spread."""
    offsets = points - points.mean(axis=0)
    return np.asarray(np.linalg.eigh(offsets.T @ offsets)[1].T[::-1])


def normal_axes(normals: Array) -> Array:
    """Return the principal axes of (N, 3) normals, the most faced first. The last runs along a tube."""
    return np.asarray(np.linalg.eigh(normals.T @ normals)[1].T[::-1])


def perpendicular(direction: Array, axis: Array) -> Array:
    """Return the unit vector square to `axis` that is nearest to `direction`, or any if they are parallel."""
    rest: Array = direction - (direction @ axis) * axis
    if length(rest) < 1e-6:  # what is left is rounding error, with no direction of its own
        rest = np.cross(axis, np.eye(3)[np.argmin(np.abs(axis))])
    return unit(rest)


def axes_about(axis: Array, second: Array = UP) -> Array:
    """Return right-handed axes whose first is `axis`, and whose second is nearest to `second`."""
    second = perpendicular(second, axis)
    return np.stack([axis, second, np.cross(axis, second)])


def fan(axis: Array, count: int, sweep: float, start: Array = UP) -> Array:
    """Return (count, 3) directions square to `axis`, spread evenly over `sweep` radians from `start`."""
    _, first, second = axes_about(axis, start)
    angles = np.arange(count) * sweep / count
    return np.asarray(np.outer(np.cos(angles), first) + np.outer(np.sin(angles), second))


def tightest_about(points: Array, pivot: Array) -> Array:
    """Return, to two degrees, the axes of the smallest bounding box that has `pivot` as its first axis."""
    directions = fan(pivot, 90, np.pi)
    widths = np.ptp(directions @ points.T, axis=1)
    best = int(np.argmin(widths[:45] * widths[45:]))
    return np.stack([pivot, directions[best], directions[best + 45]])


def box_axes(surface: SurfaceSamples) -> Array:
    """Return the axes of a tight bounding box, the longest first."""
    points, normals = surface.subsample.points, surface.subsample.normals
    some = normals[:FACE_CANDIDATES]
    commonest = some[np.argmax((np.abs(some @ normals.T) > PARALLEL_COSINE).sum(axis=1))]
    boxes = [tightest_about(points, pivot) for pivot in (UP, commonest, *principal_axes(points))]
    extents = np.array([np.ptp(axes @ points.T, axis=1) for axes in boxes])
    volumes = extents.prod(axis=1)
    volumes[0] *= LEVEL_BOX_DISCOUNT
    best = int(np.argmin(volumes))
    return np.asarray(boxes[best][np.argsort(-extents[best])])


def mirror_scores(surface: SurfaceSamples, directions: Array) -> Array:
    """Return, for each of (D, 3) directions, the share of the surface that lands on itself when mirrored along it."""
    cells = 28  # coarse enough to forgive a plane that is three degrees off
    scale = (cells - 1) / surface.size

    def cell_of(offsets: Array) -> Array:
        index = np.clip(offsets * scale + cells / 2, 0, cells - 1).astype(np.intp)
        return np.asarray((index[..., 0] * cells + index[..., 1]) * cells + index[..., 2])

    filled = np.zeros(cells**3, bool)
    filled[cell_of(surface.points - surface.centre)] = True
    offsets = surface.subsample.points[:MIRRORED_POINTS] - surface.centre
    mirrored = offsets - 2 * (directions @ offsets.T)[..., None] * directions[:, None]
    return np.asarray(filled[cell_of(mirrored)].mean(axis=1))
