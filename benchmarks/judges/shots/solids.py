"""How deep points are in a mesh."""

from __future__ import annotations

import igl
import numpy as np

from handful.engine.arrays import Array, length, unit

CLOSED_WINDING = 0.97  # near 1, so that the air in an open cup is outside it
OPEN_WINDING = 0.75  # for a piece of skin, which is open where it was cut from the body
RAY_DEPTH = 0.002  # metres; shallower points break no limit, so rays need not confirm them
RAYS = unit(np.random.default_rng(0).normal(size=(24, 3)))


class Solid:
    """A rigid mesh, with search trees that are built once."""

    def __init__(self, vertices: Array, faces: Array) -> None:
        self.vertices, self.faces = np.ascontiguousarray(vertices, float), np.ascontiguousarray(faces, np.int64)
        self.low, self.high = self.vertices.min(axis=0), self.vertices.max(axis=0)
        self._tree, self._winding = igl.AABB(), igl.FastWindingNumberBVH()
        self._tree.init(self.vertices, self.faces)
        self._winding.init(self.vertices, self.faces)

    def box_distance(self, points: Array) -> Array:
        """Return (N,) distances to the bounding box, which are never more than those to the surface."""
        return length(points - np.clip(points, self.low, self.high))

    def signed_distance(self, points: Array, outside: Array) -> Array:
        """Return (N,) distances to the surface, negative inside. `outside` marks points known not to be inside."""
        distances = np.sqrt(self._tree.squared_distance(self.vertices, self.faces, points)[0])
        sunk = np.flatnonzero(~outside)
        if len(sunk):
            sunk = sunk[np.abs(self._winding.winding_number(points[sunk])) > CLOSED_WINDING]
            distances[sunk] *= -1
        deep = np.flatnonzero(distances < -RAY_DEPTH)
        if len(deep):  # doubled or flipped faces also wind round open air, from which rays escape
            hits = self.cast(np.repeat(points[deep], len(RAYS), axis=0), np.tile(RAYS, (len(deep), 1)))
            distances[deep[np.isinf(hits).reshape(len(deep), -1).sum(axis=1) > 1]] *= -1
        return distances

    def cast(self, origins: Array, directions: Array) -> Array:
        """Return (N,) distances along unit rays to the surface, infinite for a miss."""
        faces, distances = self._tree.intersect_ray_first(self.vertices, self.faces, origins, directions)[:2]
        return np.where(faces < 0, np.inf, distances)


def depth_in_skin(points: Array, vertices: Array, faces: Array, least: float = 0.0) -> float:
    """Return the depth of the deepest of (N, 3) points in a piece of skin. Depths under `least` may come as zero."""
    points = points[((vertices.min(axis=0) + least < points) & (points < vertices.max(axis=0) - least)).all(axis=1)]
    if not len(points):
        return 0.0
    points, vertices = points.astype(float), vertices.astype(float)
    sunk = points[np.abs(igl.fast_winding_number(vertices, faces, points)) > OPEN_WINDING]
    return float(np.sqrt(igl.point_mesh_squared_distance(sunk, vertices, faces)[0].max())) if len(sunk) else 0.0
