"""Splitting polygons into triangles that cover exactly the same surface."""

from __future__ import annotations

import numpy as np
from mapbox_earcut import triangulate_float64

from ..arrays import Array, dot, frame


def triangulate(vertices: Array, polygons: Array) -> Array:
    """Return (F, 3) triangles for (P, K) polygons of K corners each, wound as their polygons are.

    Points and edges give no triangles. Raises IndexError if a corner is not among the vertices.
    """
    polygons, corners = np.asarray(polygons, np.int64), polygons.shape[1]
    if polygons.size and not 0 <= polygons.min() <= polygons.max() < len(vertices):
        raise IndexError("a face names a vertex that the mesh lacks")
    if corners <= 3:
        return polygons if corners == 3 else np.zeros((0, 3), np.int64)
    spokes = vertices[polygons[:, 1:]] - vertices[polygons[:, :1]]
    fan_normals = np.cross(spokes[:, :-1], spokes[:, 1:])
    normals = fan_normals.sum(axis=1)
    # A fan from the first corner is right unless one of its triangles faces backwards.
    folded = (dot(fan_normals, normals[:, None]) < 0).any(axis=1)
    fan = [(0, corner, corner + 1) for corner in range(1, corners - 1)]
    clipped = (_clip_ears(vertices, polygon, normal) for polygon, normal in zip(polygons[folded], normals[folded]))
    return np.concatenate([polygons[~folded][:, fan].reshape(-1, 3), *clipped])


def _clip_ears(vertices: Array, polygon: Array, normal: Array) -> Array:
    """Return (F, 3) triangles of a concave polygon, wound anticlockwise about its normal as the polygon is."""
    normal = normal / np.abs(normal).max()
    plane = frame(normal, np.eye(3)[np.abs(normal).argmin()])[:, 1:]
    outline = (vertices[polygon] - vertices[polygon[0]]) @ plane
    return polygon[triangulate_float64(outline, np.array([len(polygon)], np.uint32)).reshape(-1, 3)]
