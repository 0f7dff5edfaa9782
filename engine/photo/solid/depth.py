"""Moving the object along the lines of sight until it lies in the hand. Its outline stays as it is."""

from __future__ import annotations

from dataclasses import replace

import igl
import numpy as np
from scipy.spatial import cKDTree

from ...arrays import Array, Distance, dot, length, unit
from ...hand.joints import linkage_of
from ...hand.model import bundled_hand
from ...hand.probes import body_of
from ...scene.mesh import Mesh
from ..observation import SeenHand
from .silhouette import Silhouette

SLIDE_SIGMA = 0.005  # metres: a slide this long costs 1
ORDER_COST = 12.0  # of having the hand and the object the wrong way round in all of their overlap
TOUCHING_PADS = 6  # so many of the nearest pads are pulled onto the object
SOFTNESS = 0.006  # metres: a sphere with a much larger error loses its pull
# What costs 1, as the object is slid (in metres), leant each way, and thickened (as shares).
LEAN_SIGMAS = np.array([0.005, 0.08, 0.08, 0.05])
LEAN_STEPS = 3
# Metres that skin yields, and the weights of a pad's gap and a sunk sphere.
GIVE, PAD_WEIGHT, SUNK_WEIGHT = 0.001, 0.5, 0.25
NEAR = 0.006  # metres within which a vertex's plane stands for the surface
INSIDE = 0.3  # from afar, a point is inside if this share of its distance lies behind that plane
SLIDES = np.linspace(-2.5, 2.5, 21)  # that are tried, in units of the slide that costs 1
LEAST_DISTANCE = 0.1  # metres from the camera, which bounds the scale factors
MOST_LEAN = 3  # in LEAN_SIGMAS, so that a wrong hand cannot distort the object far
WRONG_DEPTH = 0.01  # metres on the wrong side at which a cell counts in full
LEAST_OVERLAP = 200  # cells, so that a small overlap counts for little
NEAREST_SLACK = 0.05  # the share by which the vertex found may be further off than the nearest, for speed


class HandSpheres:
    """The posed hand as about a hundred spheres, with a cost on their gaps from an object."""

    def __init__(self, hand: SeenHand) -> None:
        body = body_of(bundled_hand(hand.side))
        self.centres = body.bulk.centres(linkage_of(body.model).transforms(hand.posture))[0]
        self.radii, self.pads = body.bulk.radii, body.bulk.patches[:, 0]

    def errors(self, gaps: Array) -> tuple[Array, Array]:
        """Return each sphere's error in metres, and its weight, both (..., N), for (..., N) gaps from the object."""
        pad_gaps = gaps[..., self.pads]
        pulled = np.zeros(gaps.shape, bool)
        pulled[..., self.pads] = (pad_gaps.argsort().argsort() < TOUCHING_PADS) & (pad_gaps > 0)
        weights = np.where(pulled, PAD_WEIGHT, SUNK_WEIGHT * (gaps < 0))
        return np.where(pulled, gaps, np.minimum(gaps + GIVE, 0)), weights

    def cost(self, gaps: Array) -> Array:
        errors, weights = self.errors(gaps)
        return dot(weights, np.log1p((errors / SOFTNESS) ** 2))


def vertex_normals(mesh: Mesh) -> Array:
    """Return (V, 3) unit normals, and zero for a vertex that has none."""
    return np.nan_to_num(igl.per_vertex_normals(mesh.vertices, mesh.faces))


def signed_distance(mesh: Mesh, among: Array | slice = slice(None)) -> Distance:
    """Return the distance function of a closed mesh with small, even faces.

    It measures to the nearest vertex's plane or, from afar, to that vertex. Only the vertices `among` count.
    """
    vertices, normals = mesh.vertices[among], vertex_normals(mesh)[among]
    tree = cKDTree(vertices, 32, balanced_tree=False, compact_nodes=False)

    def measure(points: Array) -> tuple[Array, Array]:
        reach, nearest = tree.query(points, eps=NEAREST_SLACK)
        offsets, normal = points - vertices[nearest], normals[nearest]
        height, near = dot(offsets, normal), reach < NEAR
        side = np.where(height < -INSIDE * reach, -1.0, 1.0)
        return np.where(near, height, side * reach), np.where(near[..., None], normal, side[..., None] * unit(offsets))

    return measure


def fit_depth(mesh: Mesh, spheres: HandSpheres, silhouette: Silhouette, sigma: float = SLIDE_SIGMA) -> Mesh:
    """Return the mesh scaled about the camera's centre, to the depth that best fits the grip and the occlusions."""
    slides = SLIDES
    factors = np.exp(slides * sigma / max(float(length(mesh.vertices.mean(axis=0))), LEAST_DISTANCE))
    gaps = signed_distance(mesh)(spheres.centres / factors[:, None, None])[0] * factors[:, None] - spheres.radii
    costs = spheres.cost(gaps) + ORDER_COST * _occlusion_errors(mesh, factors, silhouette) + slides**2
    return replace(mesh, vertices=mesh.vertices * factors[costs.argmin()])


def fit_tilt(mesh: Mesh, spheres: HandSpheres, sigmas: Array = LEAN_SIGMAS) -> Mesh:
    """Return the mesh with its depth changed to fit the grip, by a linear function, which keeps flat sides flat."""
    middle, start, change = mesh.vertices.mean(axis=0), mesh.vertices, np.zeros(4)
    for _ in range(LEAN_STEPS):
        distance, outward = signed_distance(mesh)(spheres.centres)
        errors, weights = spheres.errors(distance - spheres.radii)
        touched = spheres.centres - distance[:, None] * outward
        jacobian = -dot(outward, unit(touched))[:, None] * np.c_[np.ones(len(touched)), touched - middle]
        weighted = jacobian.T * weights / (SOFTNESS**2 + errors**2)
        curvature = weighted @ jacobian + np.diag(sigmas**-2)
        change -= np.linalg.solve(curvature, weighted @ errors + change / sigmas**2)
        change = np.clip(change, -MOST_LEAN * sigmas, MOST_LEAN * sigmas)
        mesh = replace(mesh, vertices=start + unit(start) * (change[0] + (start - middle) @ change[1:])[:, None])
    return mesh


def _occlusion_errors(mesh: Mesh, factors: Array, silhouette: Silhouette) -> Array:
    """Return, for each scale factor, the share of the overlap in which the wrong one of hand and object is in front."""
    front = silhouette.front(mesh.vertices)
    overlap = np.isfinite(front) & np.isfinite(silhouette.hand_depth)
    behind = factors[:, None] * front[overlap] - silhouette.hand_depth[overlap]
    wrong = np.clip(np.where(silhouette.mask[overlap], behind, -behind) / WRONG_DEPTH, 0, 1)
    return wrong.sum(axis=1) / max(overlap.sum(), LEAST_OVERLAP)
