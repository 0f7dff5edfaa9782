"""Choosing which fitted templates to offer: the most typical first, then those that differ from it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.spatial import cKDTree
from scipy.special import softmax

from ...arrays import Array
from ...scene.mesh import Mesh
from ..observation import SeenHand
from ..solid.silhouette import Silhouette
from .costs import outline_costs
from .kinds import class_costs
from .library import POINTS
from .search import search
from .targets import FitTargets

TEMPERATURE = 2.5  # the cost that makes a pose e times less likely
CLOUDS_WEIGHT = 0.3  # of all the clouds together, against 1 for all the poses
SAME = 0.9  # a likeness over which a shape is no alternative, unless there is no other
PROBES, ALIKE = 64, 0.009  # points of each shape, and the metres within which another shape agrees with one
SPACING_SLACK = 0.4  # in point spacings: the distance that sparse sampling alone explains
ALIKE_REACH = 3  # in ALIKEs: a point that is further off adds next to nothing, and is not sought


@dataclass(frozen=True, eq=False)
class TemplateFit:
    template: Mesh  # in the camera's space
    axes: Array  # (3, 3) the template's, as columns
    outline_cost: float


def fit_templates(
    clouds: Array, hand: SeenHand, silhouette: Silhouette, classes: Array | None, count: int, seed: int
) -> list[TemplateFit]:
    """Return `count` fits to (C, N, 3) clouds, best first. `classes` is (1000,) ImageNet probabilities, if known."""
    rng = np.random.default_rng(seed)
    targets = FitTargets(clouds, hand, silhouette, rng)
    poses, totals = search(targets, class_costs(classes), rng)
    shapes = [*np.moveaxis(poses.points(POINTS), 0, -1), *rng.permutation(clouds, axis=1)]
    likeness = _likeness(shapes, np.r_[poses.spacings(POINTS)[:, 0], np.zeros(len(clouds))])[: len(poses)]
    weights = np.r_[softmax(-totals / TEMPERATURE), np.full(len(clouds), CLOUDS_WEIGHT / len(clouds))]
    chosen = poses[np.array(_greedy_cover(likeness, weights, count))]
    misfits = outline_costs(chosen, targets)
    return [TemplateFit(chosen.mesh(row), chosen.rotations[row], float(misfits[row])) for row in range(count)]


def _likeness(shapes: list[Array], spacings: Array) -> Array:
    """Return the (S, S) soft F-scores between clouds whose points are (S,) `spacings` metres apart."""
    probes = np.array([shape[:PROBES] for shape in shapes])
    distances = np.array(
        [cKDTree(shape).query(probes, distance_upper_bound=ALIKE_REACH * ALIKE)[0] for shape in shapes]
    )
    near = np.exp(-np.maximum(distances**2 - (SPACING_SLACK * spacings[:, None, None]) ** 2, 0) / ALIKE**2).mean(axis=2)
    return 2 * near * near.T / (near + near.T + 1e-9)


def _greedy_cover(likeness: Array, weights: Array, count: int) -> list[int]:
    """Return `count` rows, each chosen greedily to raise the expected likeness of the truth to the nearest one."""
    chosen: list[int] = []
    covered = np.zeros(len(weights))
    for number in range(count):
        gains = np.maximum(likeness, covered) @ (weights if number == 0 else np.sqrt(weights))
        gains -= (likeness[:, chosen] > SAME).any(axis=1) * len(weights)
        gains[chosen] = -np.inf
        chosen.append(int(gains.argmax()))
        covered = np.maximum(covered, likeness[chosen[-1]])
    return chosen
