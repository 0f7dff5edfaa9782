"""A light, closed mesh that stands for a character's head, whose own meshes may be open, layered and hairy."""

from __future__ import annotations

from functools import cache

import numpy as np
from scipy.spatial import ConvexHull, cKDTree

from ..arrays import Array, length, spread_directions, unit
from ..scene.surface import Surface

RAYS_AT_FACE, RAYS_ELSEWHERE = 30_000, 2_500  # over a whole sphere: about 2 mm and 7 mm apart on an adult
FACE_DIRECTION, FACE_COSINE = unit([0, -1, -0.45]), np.cos(np.radians(42))  # the cone that holds brow to chin
FIRST_VERTICES, ROUNDS, ADDED = 150, 10, 60  # which makes at most 1,496 faces
FACE_WEIGHT = 6.0  # an error at the face counts as so many times one at the skull
MOST_PROUD = 0.0012  # adult metres by which a triangle of the face may stand off the skin
SHRINKS = 3  # passes that draw such triangles in
CENTRE_SAMPLES = 2000  # points of the skin from which its middle is found
CENTRE_QUANTILES = [0.1, 0.9]  # of those along each axis, half way between which it lies
MOST_MISSED = 0.5  # the share of the rays that may miss a skin that encloses something
RAY_START = 1.01  # times the distance of the furthest vertex, so that rays start outside the skin


def head_collider(skin: Surface) -> tuple[Array, Array] | None:
    """Return (V, 3) vertices and (F, 3) faces, wound outwards, or None if the skin does not enclose anything.

    `skin` is the head alone, in adult metres along a performer's axes. Rays come in towards its middle from all
    round, and the hits that the mesh so far fits worst are added to it.
    """
    # Long hair or a hat would draw the middle of the whole box away from the skull.
    centre = np.quantile(skin.sample(CENTRE_SAMPLES)[0], CENTRE_QUANTILES, axis=0).mean(axis=0)
    directions, at_face = _directions()
    radii = _outermost(skin, centre, directions)
    if np.isnan(radii).mean() > MOST_MISSED:
        return None
    missed = np.isnan(radii)  # at the neck, and through any other hole
    radii[missed] = radii[~missed][cKDTree(directions[~missed]).query(directions[missed])[1]]
    points, weights = directions * radii[:, None], np.where(at_face, FACE_WEIGHT, 1.0) * ~missed

    chosen = np.unique((spread_directions(FIRST_VERTICES) @ directions.T).argmax(axis=1))
    for _ in range(ROUNDS):
        errors, _, owners = Surface(points[chosen], _triangles(directions[chosen])).closest(points)
        order = np.argsort(-errors * weights, kind="stable")
        worst_of_each = np.sort(np.unique(owners[order], return_index=True)[1])
        chosen = np.union1d(chosen, order[worst_of_each[:ADDED]])
    faces = _triangles(directions[chosen])
    return _drawn_in(skin, centre, points[chosen], faces, at_face[chosen][faces].all(axis=1)) + centre, faces


@cache
def _directions() -> tuple[Array, Array]:
    """Return the (N, 3) directions of the rays, and the (N,) mask of those at the face."""
    fine, coarse = spread_directions(RAYS_AT_FACE), spread_directions(RAYS_ELSEWHERE)
    directions = np.r_[fine[fine @ FACE_DIRECTION > FACE_COSINE], coarse[coarse @ FACE_DIRECTION <= FACE_COSINE]]
    return directions, directions @ FACE_DIRECTION > FACE_COSINE


def _outermost(skin: Surface, centre: Array, directions: Array) -> Array:
    """Return the (N,) distances from the centre to the last of the skin in each direction, or NaN."""
    far = RAY_START * length(skin.vertices - centre).max()
    radii = far - skin.ray(centre + far * directions, -directions)
    return np.where(radii > 0, radii, np.nan)


def _triangles(directions: Array) -> Array:
    """Return the Delaunay triangles of points on a sphere, wound outwards."""
    faces = ConvexHull(directions).simplices.astype(np.int64)
    return np.where(np.linalg.det(directions[faces])[:, None] > 0, faces, faces[:, ::-1])


def _drawn_in(skin: Surface, centre: Array, vertices: Array, faces: Array, at_face: Array) -> Array:
    """Return the vertices, moved towards the centre where a triangle of the face bridges a hollow."""
    faces, shares = faces[at_face], np.r_[(1 - np.eye(3)) / 2, np.full((1, 3), 1 / 3)]
    for _ in range(SHRINKS):
        probes = (shares @ vertices[faces]).reshape(-1, 3)
        outside = length(probes) > _outermost(skin, centre, unit(probes))
        proud = (skin.closest(centre + probes)[0] * outside).reshape(len(faces), -1).max(axis=1, initial=0)
        excess = np.zeros(len(vertices))
        np.maximum.at(excess, faces, (proud - MOST_PROUD)[:, None])
        vertices = vertices * (1 - excess / length(vertices))[:, None]
    return vertices
