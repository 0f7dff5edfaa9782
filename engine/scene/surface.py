"""A soup of triangles that can be sampled and measured exactly."""

from __future__ import annotations

from functools import cached_property

import igl
import numpy as np

from ..arrays import Array, dot, length, unit

SQUARELY = 0.4  # the least cosine between the inward normal of a face and the way to a point behind it
MOST_FACES = 60_000  # beyond this, vertices are merged until the mesh is about this light
WELD_LIMIT = 0.0015  # but never across more than this, which would show as a gap under the fingers


def simplified(vertices: Array, faces: Array) -> tuple[Array, Array, Array]:
    """Vertices and faces with detail finer than a finger can feel merged away, and each face's old number."""
    if len(faces) <= MOST_FACES:
        return vertices, faces, np.arange(len(faces))
    cell = min(np.sqrt(igl.doublearea(vertices, faces).sum() / MOST_FACES), WELD_LIMIT)
    cells = ((vertices - vertices.min(axis=0)) / cell).astype(np.int64)
    cluster = np.unique(np.ravel_multi_index(cells.T, cells.max(axis=0) + 1), return_inverse=True)[1]
    merged = np.stack([np.bincount(cluster, column) for column in vertices.T], axis=1) / np.bincount(cluster)[:, None]
    faces = cluster[faces]
    kept = np.flatnonzero((faces[:, 0] != faces[:, 1]) & (faces[:, 1] != faces[:, 2]) & (faces[:, 2] != faces[:, 0]))
    return merged, faces[kept], kept


class Surface:
    """No question asked of it depends on which way its faces wind, or on whether it is closed."""

    def __init__(self, vertices: Array, faces: Array) -> None:
        vertices, faces, source = simplified(np.ascontiguousarray(vertices, float), np.asarray(faces, np.int64))
        corners = vertices[faces]
        crosses = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        real = length(crosses) > 1e-14
        self.vertices, self.faces, self.source_faces = vertices, np.ascontiguousarray(faces[real]), source[real]
        self.areas, self.normals = length(crosses[real]) / 2, unit(crosses[real])
        self._tree = igl.AABB()
        self._tree.init(self.vertices, self.faces)

    def closest(self, points: Array) -> tuple[Array, Array, Array]:
        """Return the distances of (N, 3) points, the nearest points on the surface and their faces."""
        if len(points) == 0:
            return np.zeros(0), np.zeros((0, 3)), np.zeros(0, int)
        squared, face, nearest = self._tree.squared_distance(self.vertices, self.faces, np.ascontiguousarray(points))
        return np.sqrt(squared), nearest, face

    def is_behind(self, offsets: Array, faces: Array) -> Array:
        """Return whether points, at (N, 3) offsets from their nearest places on some faces, are inside a closed mesh.

        This alone needs faces that are wound outwards. Beside a sharp edge, one face's normal would not be enough.
        """
        squarely = dot(offsets, self.normals[faces]) < -SQUARELY * length(offsets)
        return squarely & (dot(offsets, self._smooth_normals[faces]) < 0)

    @cached_property
    def _smooth_normals(self) -> Array:
        """(F, 3) the sum of the normals at each face's corners."""
        at_vertices = np.zeros_like(self.vertices)
        np.add.at(at_vertices, self.faces, self.normals[:, None])
        return unit(at_vertices)[self.faces].sum(axis=1)

    def ray(self, origins: Array, directions: Array) -> Array:
        """Return how far (..., 3) points go along unit directions before they meet the surface; infinite if they never
        do.
        """
        flat = np.ascontiguousarray(origins.reshape(-1, 3))
        face, distance, _ = self._tree.intersect_ray_first(
            self.vertices, self.faces, flat, np.broadcast_to(directions, origins.shape).reshape(-1, 3).copy()
        )
        return np.where(face < 0, np.inf, distance).reshape(origins.shape[:-1])

    def sample(self, count: int) -> tuple[Array, Array]:
        """Return (count, 3) points spread evenly by area, the same ones every time, and their faces."""
        order = np.arange(count)
        face = np.searchsorted(np.cumsum(self.areas), (order + 0.5) * (self.areas.sum() / count))
        # The plastic number's low-discrepancy sequence leaves no holes, where random points would.
        weights = (order[:, None] * [0.7548776662466927, 0.5698402909980532]) % 1
        weights = np.where(weights.sum(axis=1, keepdims=True) > 1, 1 - weights, weights)
        origin, first, second = (self.vertices[self.faces[face, corner]] for corner in range(3))
        return origin + weights[:, :1] * (first - origin) + weights[:, 1:] * (second - origin), face
