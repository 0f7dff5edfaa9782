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

SLIDE_DOUBT = 0.005  # a slide this long costs 1
ORDER_COST = 12.0  # of having the hand and the object the wrong way round in all of their overlap
TOUCHING_PADS = 6
SOFTNESS = 0.006  # a sphere that is much further than this from where it should be gives up
# What costs 1, as the object is slid (in metres), leant each way, and thickened (as shares).
LEAN_DOUBTS = np.array([0.005, 0.08, 0.08, 0.05])
LEAN_STEPS = 3


class Grip:
    """The hand as a hundred spheres, and what it costs to leave given gaps between them and an object."""

    def __init__(self, hand: SeenHand) -> None:
        body = body_of(bundled_hand(hand.side))
        self.centres = body.bulk.centres(linkage_of(body.model).transforms(hand.posture))[0]
        self.radii, self.pads = body.bulk.radii, body.bulk.patches[:, 0]

    def errors(self, gaps: Array) -> tuple[Array, Array]:
        """For (..., N) gaps: how far each sphere is from where it should be, and how much that counts."""
        pad_gaps = gaps[..., self.pads]
        pulled = np.zeros(gaps.shape, bool)
        pulled[..., self.pads] = (pad_gaps.argsort().argsort() < TOUCHING_PADS) & (pad_gaps > 0)
        return np.where(pulled, gaps, np.minimum(gaps + 0.001, 0)), np.where(pulled, 0.5, 0.25 * (gaps < 0))

    def cost(self, gaps: Array) -> Array:
        errors, weights = self.errors(gaps)
        return dot(weights, np.log1p((errors / SOFTNESS) ** 2))


def signed_distance(mesh: Mesh, among: Array | slice = slice(None)) -> Distance:
    """To a closed mesh with small, even faces: by the plane of the nearest vertex, or from afar by that vertex.

    Only the vertices `among` count.
    """
    vertices, normals = mesh.vertices[among], np.nan_to_num(igl.per_vertex_normals(mesh.vertices, mesh.faces))[among]
    tree = cKDTree(vertices, 32, balanced_tree=False, compact_nodes=False)

    def measure(points: Array) -> tuple[Array, Array]:
        reach, nearest = tree.query(points, eps=0.05)
        offsets, normal = points - vertices[nearest], normals[nearest]
        height, near = dot(offsets, normal), reach < 0.006
        side = np.where(height < -0.3 * reach, -1.0, 1.0)
        return np.where(near, height, side * reach), np.where(near[..., None], normal, side[..., None] * unit(offsets))

    return measure


def slid(mesh: Mesh, grip: Grip, silhouette: Silhouette, doubt: float = SLIDE_DOUBT) -> Mesh:
    """Scaled about the camera's centre, to the depth at which the grip and what hides what are most nearly right."""
    slides = np.linspace(-2.5, 2.5, 21)
    factors = np.exp(slides * doubt / max(float(length(mesh.vertices.mean(axis=0))), 0.1))
    gaps = signed_distance(mesh)(grip.centres / factors[:, None, None])[0] * factors[:, None] - grip.radii
    costs = grip.cost(gaps) + ORDER_COST * _disorder(mesh, factors, silhouette) + slides**2
    return replace(mesh, vertices=mesh.vertices * factors[costs.argmin()])


def leant(mesh: Mesh, grip: Grip, doubts: Array = LEAN_DOUBTS) -> Mesh:
    """With the depth of each vertex changed by a linear function of its place, which keeps flat sides flat."""
    middle, start, change = mesh.vertices.mean(axis=0), mesh.vertices, np.zeros(4)
    for _ in range(LEAN_STEPS):
        distance, outward = signed_distance(mesh)(grip.centres)
        errors, weights = grip.errors(distance - grip.radii)
        touched = grip.centres - distance[:, None] * outward
        jacobian = -dot(outward, unit(touched))[:, None] * np.c_[np.ones(len(touched)), touched - middle]
        weighted = jacobian.T * weights / (SOFTNESS**2 + errors**2)
        curvature = weighted @ jacobian + np.diag(doubts**-2)
        change -= np.linalg.solve(curvature, weighted @ errors + change / doubts**2)
        change = np.clip(change, -3 * doubts, 3 * doubts)
        mesh = replace(mesh, vertices=start + unit(start) * (change[0] + (start - middle) @ change[1:])[:, None])
    return mesh


def _disorder(mesh: Mesh, factors: Array, silhouette: Silhouette) -> Array:
    """For each scale, the share of the overlap in which the photo shows one in front and the other is."""
    front = silhouette.front(mesh.vertices)
    overlap = np.isfinite(front) & np.isfinite(silhouette.hand_depth)
    behind = factors[:, None] * front[overlap] - silhouette.hand_depth[overlap]
    wrong = np.clip(np.where(silhouette.mask[overlap], behind, -behind) / 0.01, 0, 1)
    return wrong.sum(axis=1) / max(overlap.sum(), 200)
