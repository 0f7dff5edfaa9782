"""A coarse signed distance to a surface, in which all that a finger cannot reach is solid."""

from __future__ import annotations

import numpy as np
from scipy import ndimage
from scipy.spatial import cKDTree

from ..arrays import Array, dot, length, unit
from .surface import Surface

VOXELS = 220_000
FINEST_CELL = 0.0018
COARSE_CELL, WORTH_TURNING = 0.004, 0.6  # over the first, a grid is turned if it shrinks to the second share
MARGIN = 0.024  # the largest of the hand's spheres, and some room
NARROWEST = 0.004  # the radius of a gap that no finger can pass
MOST_SAMPLES = 300_000
SAMPLES_PER_CELL = 4  # for each square cell of surface, so that few of its voxels are left empty
SHELL_REACH = 1.5  # cells from the surface that the thickened shell blocks
THIN_WALL = 0.7  # of NARROWEST: a voxel that is nearer to the surface may be inside a thin wall


def _grid_axes(vertices: Array) -> Array | None:
    """Return the (3, 3) axes, as columns, of a grid that fits a long prop which lies aslant; or None for X, Y and Z."""
    upright = np.prod(np.ptp(vertices, axis=0) + 2 * MARGIN)
    if upright < VOXELS * COARSE_CELL**3:
        return None
    axes = np.linalg.eigh(np.cov(vertices[:: len(vertices) // MOST_SAMPLES + 1].T))[1].astype(np.float32)
    return axes if np.prod(np.ptp(vertices @ axes, axis=0) + 2 * MARGIN) < WORTH_TURNING * upright else None


class Field:
    """Each voxel holds the plane that best stands for the surface from there, so a look-up is one read."""

    def __init__(self, surface: Surface) -> None:
        self._axes = _grid_axes(surface.vertices)
        vertices = self._on_grid(surface.vertices)
        low, high = vertices.min(axis=0) - MARGIN, vertices.max(axis=0) + MARGIN
        self.cell = cell = max(float(np.prod(high - low) / VOXELS) ** (1 / 3), FINEST_CELL)
        self._shape = np.ceil((high - low) / cell).astype(int) + 5
        self._low = low - 2 * cell
        self._strides = np.array([self._shape[1] * self._shape[2], self._shape[2], 1])
        axes = [
            (start + cell * np.arange(count)).astype(np.float32)
            for start, count in zip(self._low, self._shape, strict=True)
        ]
        centres = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, 3)
        centres = self._off_grid(centres)

        count = min(int(SAMPLES_PER_CELL * surface.areas.sum() / cell**2), MOST_SAMPLES)
        # Vertices keep sharp points and thin wires that samples by area would miss.
        points = np.r_[surface.sample(count)[0], surface.vertices].astype(np.float32)
        voxels = self._voxels(points)
        owner = np.full(len(centres), -1, np.int32)
        order = np.argsort(-length(points - centres[voxels]))
        owner[voxels[order]] = order
        indices = ndimage.distance_transform_edt(
            (owner < 0).reshape(self._shape), return_distances=False, return_indices=True
        )
        shell = (indices[0] * self._strides[0] + indices[1] * self._strides[1] + indices[2]).ravel()
        offsets = centres - points[owner[shell]]
        distance = length(offsets)
        distance[self._solid(distance, centres, offsets, owner >= 0)] *= -1

        smooth = ndimage.uniform_filter(distance.reshape(self._shape), 3, mode="nearest")
        slope = self._off_grid(unit(np.stack(np.gradient(smooth), axis=-1).reshape(-1, 3)))
        self._planes = np.c_[slope, distance - dot(slope, centres)]
        self._shell, self._shell_points = shell, (np.flatnonzero(owner >= 0), points[owner[owner >= 0]])

    def _on_grid(self, points: Array) -> Array:
        return points if self._axes is None else points @ self._axes

    def _off_grid(self, points: Array) -> Array:
        return points if self._axes is None else points @ self._axes.T

    def _voxels(self, points: Array) -> Array:
        """Return the (...) index of the voxel nearest to each of (..., 3) points."""
        # One coordinate at a time, since numpy is slow along a short last axis.
        columns = self._on_grid(points.reshape(-1, 3)).T
        voxels = np.zeros(columns.shape[1], np.intp)
        for column, low, count in zip(columns, self._low[:, None], self._shape):
            cells = ((column - low) * (1 / self.cell) + 0.5).astype(np.intp)
            voxels *= count
            voxels += np.minimum(np.maximum(cells, 0, out=cells), count - 1, out=cells)
        return voxels.reshape(points.shape[:-1])

    def _solid(self, distance: Array, centres: Array, offsets: Array, shell: Array) -> Array:
        """Roll a small ball in from outside. A voxel too near the surface for it belongs to the side that it faces."""
        # The shell is thickened too, since a voxel that no sample happened to land in would be a leak.
        blocked = (distance <= NARROWEST) | ndimage.binary_dilation(shell.reshape(self._shape)).ravel()
        rooms = ndimage.label(~blocked.reshape(self._shape))[0].ravel()
        outside, band = rooms == rooms[0], np.flatnonzero(blocked)
        step = (max(NARROWEST, SHELL_REACH * self.cell) + self.cell - distance[band])[:, None]
        # Beside a slanting face the first voxel looked at may still be blocked, so the next one has a say too;
        # but not from inside a thin wall, where that one is the air on the other side.
        further = self.cell * (distance[band, None] > THIN_WALL * NARROWEST)
        ahead = (self._voxels(centres[band] + unit(offsets[band]) * (step + more)) for more in (0, further))
        faces_out = np.logical_or(*(outside[voxels] for voxels in ahead))
        if self.cell > COARSE_CELL:  # the way off the surface is then too rough to go by alone
            faces_out |= (ndimage.maximum_filter(outside.reshape(self._shape), 3).ravel() & ~shell)[band]
        outside[band] = faces_out
        return ~outside

    def __call__(self, points: Array) -> tuple[Array, Array]:
        """Return the signed distance of (..., 3) points, and the direction in which it grows.

        Far off, it is too small.
        """
        planes = self._planes.take(self._voxels(points), axis=0)
        return dot(planes[..., :3], points) + planes[..., 3], planes[..., :3]

    def paint(self, points: Array, values: Array) -> Array:
        """Spread (N,) values at (N, 3) points of the surface to the voxels that are nearest to them, for `read`."""
        voxels, places = self._shell_points
        painted = np.zeros(len(self._shell), np.float32)
        painted[voxels] = values[cKDTree(points, balanced_tree=False).query(places)[1]]
        return painted[self._shell]

    def read(self, painted: Array, points: Array) -> Array:
        return painted.take(self._voxels(points))
