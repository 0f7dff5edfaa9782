"""Which of several sampled clouds is likeliest, and where they agree."""

from __future__ import annotations

import numpy as np
from scipy.spatial import cKDTree

from ...arrays import Array
from ..observation import SeenHand
from .cloud import GAP, spacing_of
from .depth import HandSpheres
from .silhouette import Silhouette

GRIP_WEIGHT = 0.0003  # metres of disagreement that one unit of the grip's cost is worth
AGREEMENT_REACH = 0.025  # metres beyond which a cloud is not searched, for speed
AGREEMENT_WIDTH = 0.012  # metres at which its agreement falls to 1 / e


def ranked(clouds: Array, hand: SeenHand, silhouette: Silhouette) -> Array:
    """Return indices of (C, N, 3) clouds, ordered by how well each agrees with the others, the outline and the hand."""
    spheres, trees = HandSpheres(hand), [cKDTree(cloud) for cloud in clouds]
    apart = np.array([tree.query(clouds[:, ::4])[0].mean(axis=1) for tree in trees])
    dissent = (apart + apart.T).sum(axis=1) / (2 * max(len(clouds) - 1, 1))
    misfit = np.array([silhouette.misfit(cloud, GAP * spacing_of(cloud)) for cloud in clouds])
    looseness = spheres.cost(np.array([tree.query(spheres.centres)[0] for tree in trees]) - spheres.radii)
    return np.argsort(dissent + misfit + GRIP_WEIGHT * looseness, kind="stable")


def agreement(points: Array, clouds: Array) -> Array:
    """Return (N,) roughly the share of (C, M, 3) clouds that have a surface near each of (N, 3) points."""
    distances = np.array([cKDTree(cloud).query(points, distance_upper_bound=AGREEMENT_REACH)[0] for cloud in clouds])
    return np.exp(-((distances / AGREEMENT_WIDTH) ** 2)).mean(axis=0)
