"""Spheres that fill what a character's hand leaves hollow between its probes.

A hand that is modelled in pieces, like a mannequin's, gets only small probes. A thin wall could lie among them.
"""

from __future__ import annotations

from dataclasses import replace

import igl
import numpy as np
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist

from ..arrays import Array, dot, transform, unit
from ..grasp.grips import GRIPS
from ..hand.joints import Posture, linkage_of
from ..hand.probes import HandBody, Probes, skinned_points
from ..hand.skinning import skin, skinning_basis

SPACING = 0.0035  # metres between the places that are tried
INSIDE = 0.75  # the least winding number, since the skin is open at the wrist
DEEP = 0.0035  # metres under the skin from which a point must be in a probe
UNNOTICED, NOTICED = 0.0017, 0.003  # metres: it must be in one by its depth less the first, or else by the second
LEAST_GAIN = 2  # such points that another sphere must take in
UNDERSIZE = 0.0006  # metres by which a sphere stays under the skin, which bends
POSES, MOST_SPHERES = ("large wrap", "hook"), 48  # grips in which hollows are looked for, and spheres added in each
POSE_OPENING = 0.5  # of each of those grips' range from narrow to wide
COARSE = 500  # faces, under which the middle of the nearest one says too little
SHALLOW, THICKEST = 0.0024, 0.016  # metres under the nearest face between which a point is looked at closely


def filled(body: HandBody) -> HandBody:
    """Return the body with more spheres at the start of its bulk and skin probes, wherever its flesh has none."""
    for grip in POSES:
        posture = Posture(np.eye(3)[None], np.zeros((1, 3)), GRIPS[grip].pose(np.array([POSE_OPENING])))
        body = _filled_in(body, linkage_of(body.model).transforms(posture)[0])
    return body


def _filled_in(body: HandBody, transforms: Array) -> HandBody:
    """Return the body without the hollows that it has under (16, 4, 4) bone transforms."""
    model, probes = body.model, body.skin.centres(transforms)
    points, depths, faces = _flesh(np.ascontiguousarray(skin(model, transforms)), model.faces.astype(np.int64))
    bulk, (gaps, nearest) = slice(len(body.bulk.radii)), cKDTree(probes).query(points)
    in_bulk = (body.skin.radii[bulk] - cdist(points, probes[bulk])).max(axis=1, initial=0)
    needed, radii, chosen = np.minimum(depths - UNNOTICED, NOTICED), depths - UNDERSIZE, list[int]()
    hollow = np.maximum(in_bulk, body.skin.radii[nearest] - gaps) < needed
    covers = (radii[:, None] - cdist(points, points[hollow]) > needed[hollow]).astype(np.float32)
    bare = np.ones(hollow.sum(), np.float32)
    while len(chosen) < MOST_SPHERES and (gains := covers @ bare).max(initial=0) >= LEAST_GAIN:
        chosen.append(int(gains.argmax()))
        bare *= 1 - covers[chosen[-1]]
    if not chosen:
        return body
    weights = model.weights[model.faces[faces[chosen]]].mean(axis=1)
    unposing = np.linalg.inv(np.einsum("nb,bij->nij", weights, transforms))
    basis = skinning_basis(transform(unposing, points[chosen, None])[:, 0], weights)

    def with_core(probes: Probes) -> Probes:
        joined = np.c_[basis, probes.basis]
        sizes = np.r_[radii[chosen], probes.radii]
        return Probes(joined, skinned_points(model, joined).moved_by, sizes, probes.patches + len(chosen))

    return replace(body, bulk=with_core(body.bulk), skin=with_core(body.skin))


def buried_depth(points: Array, vertices: Array, faces: Array) -> float:
    """Return how far the deepest of (N, 3) points is under a posed skin. Less than SHALLOW may come as zero."""
    points = points[((vertices.min(axis=0) < points) & (points < vertices.max(axis=0))).all(axis=1)]
    if len(faces) < COARSE:
        return float(_under_skin(points, np.ascontiguousarray(vertices), faces.astype(np.int64))[1].max(initial=0))
    corners = vertices[faces]
    middles = corners.mean(axis=1)
    gaps, nearest = cKDTree(middles, balanced_tree=False).query(points, distance_upper_bound=THICKEST)
    points, nearest = points[np.isfinite(gaps)], nearest[np.isfinite(gaps)]
    first, second, third = corners[nearest].swapaxes(0, 1)
    behind = dot(middles[nearest] - points, unit(np.cross(second - first, third - first))) > SHALLOW
    return float(_under_skin(points[behind], np.ascontiguousarray(vertices), faces.astype(np.int64))[1].max(initial=0))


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
