"""A closed mesh around a dense cloud that has no normals.

Whatever a ball cannot reach from outside is solid, and a sheet that it reaches from both sides becomes a thin wall.
"""

from __future__ import annotations

from collections.abc import Callable

import igl
import numpy as np
from scipy import ndimage

from ...arrays import Array, dot, length
from ..grids import nearest_set

VOXELS = 90_000  # roughly, in the grid; more cost time
FINEST_CELL = 0.0019  # metres
HALF_WALL = 0.85  # in cells: any thinner and a slanting wall has holes
BALL, PLUG = 1.5, 2.4  # in spacings: the ball's radius, and that of the holes in a closed surface that are mended
PLUGS = (0.009, 0.018)  # the least and the most that the second may be, in metres
CRUMB = 0.04  # of the largest piece's volume
LEAST_BALL = 1.8  # in cells: a smaller ball would slip between voxels
GRID_MARGIN = 1.5  # cells beyond the ball, so that it can pass all round the cloud
# In cells: the depth at which a part starts to be thick, its spread and blur.
THICK_DEPTH, THICK_REACH, THICK_BLUR = 0.8, 5, 0.8
# Cells of smoothing, and the HALF_WALLs that make up for what it takes from a thin wall.
FIELD_BLUR, THIN_WALL = 0.7, 1.35
# Cells that a thin wall may overhang the outline, and how much less a thick part may.
THIN_LEEWAY, THICK_RELIEF = 1.5, 0.7
LEAST_FIELD = 0.02  # in cells: a value nearer to zero would give faces with no area


class Volume:
    """A grid along `axes`, with a field that is negative inside. `beyond` says how far points are in empty space."""

    def __init__(self, points: Array, spacing: float, axes: Array, beyond: Callable[[Array], Array]) -> None:
        local, plug = points @ axes, float(np.clip(PLUG * spacing, *PLUGS))
        sides = np.ptp(local, axis=0) + 2 * plug
        self.cell = cell = max(float(sides.prod() / VOXELS) ** (1 / 3), FINEST_CELL)
        ball = max(plug * BALL / PLUG / cell, LEAST_BALL)
        margin = ball + GRID_MARGIN
        self._axes, self._low = axes, local.min(axis=0) - margin * cell
        places = (local - self._low) / cell
        shape = tuple(np.ceil(places.max(axis=0) + margin + 1).astype(int))
        self._grid = np.moveaxis(np.indices(shape, np.float32), 0, -1)

        distance = self._distance(places)
        outside = _outermost((distance > ball) & ~_plugs(distance, plug / cell))
        steps, nearest = ndimage.distance_transform_edt(~outside, return_indices=True)
        depth = np.where(outside, -distance, steps - distance[tuple(nearest)])  # under the cloud's outer side
        depth = np.maximum(depth, -distance)
        # A thick part needs no wall, which would only swell it.
        self._thick = ndimage.gaussian_filter(
            ndimage.maximum_filter(np.clip(depth - THICK_DEPTH, 0, 1), THICK_REACH), THICK_BLUR
        )
        field = ndimage.gaussian_filter(-depth, FIELD_BLUR) - HALF_WALL * (THIN_WALL - self._thick)
        inside = field < 1
        leeway = THIN_LEEWAY - THICK_RELIEF * self._thick[inside]  # a thin wall is left whole, to be bent into place
        field[inside] = np.maximum(field[inside], beyond(self._points(self._grid[inside])) / cell - leeway)
        self._field = _one_body(field)

    def mesh(self) -> tuple[Array, Array]:
        """Return (V, 3) vertices, and (F, 3) faces that are wound outwards."""
        field = np.where(np.abs(self._field) < LEAST_FIELD, LEAST_FIELD, self._field).astype(float)
        places, faces, _ = igl.marching_cubes(
            field.ravel(), self._grid.reshape(-1, 3).astype(float), *field.shape[::-1]
        )
        vertices = self._points(places)
        return vertices, wound_outwards(vertices, faces)

    def thickness(self, points: Array) -> Array:
        """Return (N,) values for (N, 3) points, from 0 on a thin wall to 1 on a thick part."""
        return ndimage.map_coordinates(self._thick, ((points @ self._axes - self._low) / self.cell).T, order=1)

    def _points(self, places: Array) -> Array:
        return (self._low + self.cell * places) @ self._axes.T

    def _distance(self, places: Array) -> Array:
        """Return each voxel's distance, in cells, to the mean of the points in the nearest voxel that has any."""
        shape = self._grid.shape[:3]
        voxels = np.ravel_multi_index(tuple(np.rint(places).astype(int).T), shape)
        counts = np.bincount(voxels, minlength=np.prod(shape))
        sums = np.stack([np.bincount(voxels, column, len(counts)) for column in places.T], axis=1)
        means = (sums / np.maximum(counts, 1)[:, None]).astype(np.float32)
        nearest = nearest_set(counts.reshape(shape) > 0)
        return length(self._grid - means[np.ravel_multi_index(tuple(nearest), shape)])


def wound_outwards(vertices: Array, faces: Array) -> Array:
    """Return the faces of a closed, consistently wound mesh, reversed if they face inwards."""
    corners = vertices[faces]
    outwards = dot(corners[:, 0], np.cross(corners[:, 1], corners[:, 2])).sum() > 0
    return np.ascontiguousarray(faces if outwards else faces[:, ::-1])


def _outermost(free: Array) -> Array:
    """Return the free voxels that are connected to the grid's sides."""
    rooms = ndimage.label(np.pad(free, 1, constant_values=True))[0]
    return rooms[1:-1, 1:-1, 1:-1] == rooms[0, 0, 0]


def _plugs(distance: Array, radius: float) -> Array:
    """Return the voxels of the cavities that a ball of `radius` cells cannot leave, grown to their walls."""
    free = distance > radius
    trapped = free & ~_outermost(free)
    if not (distance[trapped] > radius + 1).any():  # a cup that is just as wide as the ball is not a room
        return np.zeros_like(free)
    return ndimage.distance_transform_edt(~trapped) <= radius


def _one_body(field: Array) -> Array:
    """Return the field without small loose pieces and enclosed bubbles."""
    pieces = ndimage.label(field < 0)[0]
    sizes = np.bincount(pieces.ravel(), minlength=2)
    sizes[0] = 0
    kept = ~_outermost((sizes < CRUMB * sizes.max())[pieces])
    return np.where(kept == (field < 0), field, np.where(kept, -0.5, 0.5))
