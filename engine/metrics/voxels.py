"""The voxels of a prop's surface, and which of them are in a hand."""

from __future__ import annotations

import igl
import numpy as np
from scipy.spatial import cKDTree

from ..arrays import Array, dot, length
from ..scene.surface import Surface

VOXEL = 0.005  # metres: the side of a voxel of the intersection volume
SAMPLE_SPACING = 0.001  # metres between samples of the surface, so that few voxels are missed
MOST_SAMPLES = 500_000
MOST_PROBES = 3000
NUDGE = np.array([1.3e-7, 0.7e-7, 0.0])  # in voxels: keeps the lattice's columns off a mesh's edges


class SurfaceVoxels:
    """The cubes that the surface passes through, on a lattice that has a cube's centre at the origin."""

    def __init__(self, surface: Surface) -> None:
        self._samples = surface.sample(min(int(surface.areas.sum() / SAMPLE_SPACING**2) + 100, MOST_SAMPLES))[0]
        self._samples = self._samples[np.argsort(length(self._samples / VOXEL - np.rint(self._samples / VOXEL)))]
        cells = np.rint(self._samples / VOXEL).astype(np.int64)
        keys = np.ravel_multi_index(tuple((cells - cells.min(axis=0)).T), np.ptp(cells, axis=0) + 1)
        _, first, self._voxel_of = np.unique(keys, return_index=True, return_inverse=True)
        self._cells, self._marks = cells[first], self._samples[first]  # a mark is the sample nearest to the centre

    def inside(self, skin: Array, faces: Array) -> Array:
        """Return the indices of the voxels whose centres are in a closed skin, which may pass through itself."""
        corners = skin / VOXEL + NUDGE
        axes = np.ascontiguousarray(corners.T)
        near = np.flatnonzero(in_box(self._cells, axes.min(axis=1), axes.max(axis=1)))
        return near[winding_numbers(self._cells[near], corners, faces) > 0] if len(near) else near

    def rough_intrusion(self, voxels: Array, skin: Array, faces: Array) -> float:
        """Return `intrusion` to within a few millimetres, which is enough to find the worst of many poses."""
        if len(voxels) == 0:
            return -np.inf
        marks = self._marks[voxels]
        nearest = cKDTree(skin, balanced_tree=False, compact_nodes=False).query(marks)[1]
        return float(dot(skin[nearest] - marks, igl.per_vertex_normals(skin, faces)[nearest]).max())

    def intrusion(self, voxels: Array, skin: Array, faces: Array) -> float:
        """Return how many metres the surface in these voxels reaches into a closed skin."""
        points = self._samples[np.isin(self._voxel_of, voxels)]
        if len(points):
            points = points[:: len(points) // MOST_PROBES + 1].copy()
            points = points[igl.fast_winding_number(skin, faces, points) > 0.5]
        return float(np.sqrt(igl.point_mesh_squared_distance(points, skin, faces)[0].max())) if len(points) else 0.0


def in_box(points: Array, low: Array, high: Array) -> Array:
    """Return which of (..., 3) points lie between two corners."""
    between = (points >= low) & (points <= high)
    return between[..., 0] & between[..., 1] & between[..., 2]


def winding_numbers(cells: Array, vertices: Array, faces: Array) -> Array:
    """Return how many times a closed mesh wraps each of (N, 3) points with whole coordinates.

    It counts the faces that each point's column has passed through from below: in by those that face down.
    """
    low, high = cells.min(axis=0), cells.max(axis=0)
    face, columns = _columns_under(vertices, faces, low[:2], high[:2])
    corners = vertices[faces[face]]
    across, along = corners[..., 0] - columns[:, :1], corners[..., 1] - columns[:, 1:]
    areas = across[:, [1, 2, 0]] * along[:, [2, 0, 1]] - across[:, [2, 0, 1]] * along[:, [1, 2, 0]]
    signs = np.sign(areas).sum(axis=1)
    hit = np.abs(signs) == 3
    heights = np.clip(dot(areas[hit], corners[hit, :, 2]) / areas[hit].sum(axis=1), low[2] - 0.5, high[2] + 0.5)

    # The columns are laid end to end. Each leaves the mesh as often as it enters, so one running total serves all.
    sizes = high - low + 2
    strides = np.array([sizes[1] * sizes[2], sizes[2], 1])
    crossings = np.c_[columns[hit], heights] @ strides
    order = np.argsort(crossings)
    totals = np.r_[0, np.cumsum(-signs[hit][order] / 3)]
    return totals[np.searchsorted(crossings[order], cells @ strides)]


def _columns_under(vertices: Array, faces: Array, low: Array, high: Array) -> tuple[Array, Array]:
    """Return (K,) face indices and (K, 2) whole (x, y), from `low` to `high`, under each face's bounding box."""
    one, two, three = (vertices[:, :2].T.take(corner, axis=1) for corner in faces.T)
    first = np.maximum(np.ceil(np.minimum(np.minimum(one, two), three)), low[:, None])
    last = np.minimum(np.floor(np.maximum(np.maximum(one, two), three)), high[:, None])
    widths, depths = np.maximum(last - first + 1, 0).astype(np.int64)
    counts = widths * depths
    face = np.repeat(np.arange(len(faces)), counts)
    place = np.arange(len(face)) - (np.cumsum(counts) - counts)[face]
    return face, (first[:, face] + np.divmod(place, depths[face])).T
