"""Putting a solid down on a table."""

from __future__ import annotations

import numpy as np
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from .shapes import ClosedMesh

ON_THE_HULL = 1e-6  # centimetres: rounding between coplanar facets
NUDGE = np.radians(20)  # wider than the facets of a curved surface, so that an egg does not stand on its tip


def settled(solid: ClosedMesh) -> ClosedMesh:
    """Return the solid tilted as little as it takes to balance on a facet of its convex hull."""
    centre = np.average(solid.vertices[solid.faces].sum(axis=1) / 4, axis=0, weights=solid.cone_volumes())
    planes = ConvexHull(solid.vertices - centre).equations
    normals, depths = planes[:, :3], -planes[:, 3]

    def steady(facet: int) -> bool:
        cosines = normals @ normals[facet]
        beneath_centre = (cosines * depths[facet] - depths).max() < ON_THE_HULL
        return beneath_centre and depths[facet] < depths[cosines > np.cos(NUDGE)].min() + ON_THE_HULL

    base = next(filter(steady, np.argsort(normals[:, 2], kind="stable")))
    tilt, _ = Rotation.align_vectors([(0, 0, -1)], [normals[base]])
    return ClosedMesh(tilt.apply(solid.vertices), solid.faces)


def grounded(solid: ClosedMesh) -> ClosedMesh:
    """Return the solid centred in XY, with its lowest point at z = 0."""
    low, high = solid.vertices.min(axis=0), solid.vertices.max(axis=0)
    middle = (low + high) / 2
    return solid.at(-middle[0], -middle[1], -low[2])
