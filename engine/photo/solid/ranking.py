"""Which of several sampled clouds is likeliest, and where they agree."""

from __future__ import annotations

import numpy as np
from scipy.spatial import cKDTree

from ...arrays import Array
from ..observation import SeenHand
from .cloud import spacing_of
from .depth import Grip
from .silhouette import Silhouette

GRIP_WEIGHT = 0.0003  # metres of disagreement that one unit of the grip's cost is worth


def ranked(clouds: Array, hand: SeenHand, silhouette: Silhouette) -> Array:
    """The numbers of (C, N, 3) clouds, first the one that best agrees with the others, the outline and the hand."""
    grip, trees = Grip(hand), [cKDTree(cloud) for cloud in clouds]
    apart = np.array([tree.query(clouds[:, ::4])[0].mean(axis=1) for tree in trees])
    dissent = (apart + apart.T).sum(axis=1) / (2 * max(len(clouds) - 1, 1))
    misfit = np.array([silhouette.misfit(cloud, 1.5 * spacing_of(cloud)) for cloud in clouds])
    looseness = grip.cost(np.array([tree.query(grip.centres)[0] for tree in trees]) - grip.radii)
    return np.argsort(dissent + misfit + GRIP_WEIGHT * looseness, kind="stable")


def agreement(points: Array, clouds: Array) -> Array:
    """(N,) from 0 to 1: about the share of (C, M, 3) clouds that have a surface within a centimetre."""
    distances = np.array([cKDTree(cloud).query(points, distance_upper_bound=0.025)[0] for cloud in clouds])
    return np.exp(-((distances / 0.012) ** 2)).mean(axis=0)
