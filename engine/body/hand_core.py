"""Spheres that fill what a character's hand leaves hollow between its probes.

A hand that is modelled in pieces, like a mannequin's, gets only small probes. A thin wall could lie among them.
"""

from __future__ import annotations

from dataclasses import replace

import igl
import numpy as np
from scipy.spatial.distance import cdist

from ..arrays import Array, length
from ..hand.probes import HandBody, Probes, skinned_points
from ..hand.skinning import blend, skinning_basis

SPACING = 0.0035  # metres between the places that are tried
INSIDE = 0.75  # the least winding number, since the skin is open at the wrist
DEEP, NOTICED = 0.0038, 0.0028  # metres: a point this far under the skin must be at least this far in some probe
UNDERSIZE = 0.0006  # metres by which a sphere stays under the skin, which bends
MOST_SPHERES = 48


def filled(body: HandBody) -> HandBody:
    """Return the body with more spheres at the start of its bulk and skin probes, wherever its flesh has none."""
    model = body.model
    points, depths, faces = _flesh(model.vertices, model.faces.astype(np.int64))
    probes = blend(np.tile(np.eye(4), (16, 1, 1)), body.skin.basis)
    hollow = (body.skin.radii - cdist(points, probes)).max(axis=1, initial=0) < NOTICED
    radii, chosen = depths - UNDERSIZE, list[int]()
    while hollow.any() and len(chosen) < MOST_SPHERES:
        chosen.append(deepest := int(np.where(hollow, depths, 0).argmax()))
        hollow &= radii[deepest] - length(points - points[deepest]) < NOTICED
    if not chosen:
        return body
    basis = skinning_basis(points[chosen], model.weights[model.faces[faces[chosen]]].mean(axis=1))

    def with_core(probes: Probes) -> Probes:
        joined = np.c_[basis, probes.basis]
        sizes = np.r_[radii[chosen], probes.radii]
        return Probes(joined, skinned_points(model, joined).moved_by, sizes, probes.patches + len(chosen))

    return replace(body, bulk=with_core(body.bulk), skin=with_core(body.skin))


def buried_depth(points: Array, vertices: Array, faces: Array) -> float:
    """Return how far the deepest of (N, 3) points is under a posed skin."""
    points = points[((vertices.min(axis=0) < points) & (points < vertices.max(axis=0))).all(axis=1)]
    return float(_under_skin(points, np.ascontiguousarray(vertices), faces.astype(np.int64))[1].max(initial=0))


def _flesh(vertices: Array, faces: Array) -> tuple[Array, Array, Array]:
    """Return the (N, 3) points of a grid that are DEEP in a skin, their (N,) depths and their (N,) nearest faces."""
    axes = (np.arange(low + DEEP, high - DEEP, SPACING) for low, high in zip(vertices.min(0), vertices.max(0)))
    points, depths, nearest = _under_skin(np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 3), vertices, faces)
    return points[depths > DEEP], depths[depths > DEEP], nearest[depths > DEEP]


def _under_skin(points: Array, vertices: Array, faces: Array) -> tuple[Array, Array, Array]:
    """Return those of some points that are inside a skin, with their depths and their nearest faces."""
    if len(points):
        points = points[np.abs(igl.fast_winding_number(vertices, faces, points)) > INSIDE]
    if not len(points):
        return points, np.zeros(0), np.zeros(0, int)
    squares, nearest, _ = igl.point_mesh_squared_distance(points, vertices, faces)
    return points, np.sqrt(squares), nearest
