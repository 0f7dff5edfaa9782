"""A coarse-to-fine search over templates and rotations: each round keeps fewer poses, and uses more points."""

from __future__ import annotations

from functools import cache

import numpy as np
from scipy.spatial.transform import Rotation

from ...arrays import Array, frame, unit
from .costs import SIZE_SIGMA, costs, gauss_newton_step
from .library import POINTS, library
from .poses import TemplatePoses
from .targets import FitTargets

RANDOM_TURNS = 200
TURNS_KEPT, STARTS = 48, 8000  # starting poses of each template, and in all
ROUNDS = ((1400, 64, 3), (320, 160, 6), (40, POINTS, 7))  # poses, points of each, and steps
PARENTS, MUTATIONS, FINALISTS = 30, 1500, 56  # poses that are mutated, their mutations, and the poses that are returned
ROUNDS_AGAIN = ((600, 96, 3), (160, 200, 5), (40, POINTS, 7))
FIRST_POINTS = 48  # of each template, by which the starts are first ranked
CROWDING = 1.5  # the cost of each e-fold of better poses in the same family
# The cloud's spread is compared in these directions: along its length in the picture, across that, and in depth.
_ROOT = np.sqrt(0.5)
DIRECTIONS = np.r_[np.eye(3), _ROOT * np.array([[1, 1, 0], [1, -1, 0], [1, 0, 1], [1, 0, -1], [0, 1, 1], [0, 1, -1]])]
# The logarithm of spread that costs 1 in each direction. Depth is the least certain.
SPREAD_SIGMAS = np.where(DIRECTIONS[:, 2] == 0, 0.12, 0.3) * np.where(DIRECTIONS[:, 2] == 1, 1.6, 1)
LAST_DAMPING = 6  # damping rises to this factor within a round, so that poses come to rest
MOST_STRETCH = 0.5  # a logarithm: how far a mutation is stretched to fill its parent's box
MIRROR_CHANCE = 0.3  # that a mutation is mirrored in depth
FLIP_CHANCES = [0.25, 0, 0.15]  # that it is turned end for end along each axis
TURN_NOISE = 0.3  # radians: the largest standard deviation of its turn
DEPTH_NOISE = 0.008  # metres: that of its shift along the line of sight
VARIANCE_FLOOR = 0.01  # of the largest variance, so that a thin thing's thickness counts for little


def search(targets: FitTargets, class_costs: Array, rng: np.random.Generator) -> tuple[TemplatePoses, Array]:
    """Return the FINALISTS best poses and their costs. `class_costs` is the (T,) cost of each template's family."""
    first = _narrowed(_starts(targets, class_costs, rng), targets, class_costs, ROUNDS)
    second = _narrowed(_mutated(first[np.arange(MUTATIONS) % PARENTS], rng), targets, class_costs, ROUNDS_AGAIN)
    poses = TemplatePoses.joined([first, second])
    totals = costs(poses, targets, POINTS) + class_costs[poses.templates]
    kept = _diverse_order(poses, totals)[:FINALISTS]
    return poses[kept], totals[kept]


def _narrowed(
    poses: TemplatePoses, targets: FitTargets, class_costs: Array, rounds: tuple[tuple[int, int, int], ...]
) -> TemplatePoses:
    """Return the poses that survive the rounds, optimised and roughly best first."""
    totals = costs(poses, targets, FIRST_POINTS) + class_costs[poses.templates]
    for kept, count, steps in rounds:
        poses = poses[_diverse_order(poses, totals)[:kept]]
        for damping in np.geomspace(1, LAST_DAMPING, steps):
            poses = gauss_newton_step(poses, targets, count, damping)
        totals = costs(poses, targets, count) + class_costs[poses.templates]
    return poses[_diverse_order(poses, totals)]


def _mutated(parents: TemplatePoses, rng: np.random.Generator) -> TemplatePoses:
    """Return a mutation of each pose: another template of its family in the same box, slightly turned.

    Some are also turned end for end or mirrored in depth, which an outline hardly shows.
    """
    count, families, sides = len(parents), library().families, np.ptp(library().points, axis=2).T
    templates = (rng.random((count, len(families))) * (families[parents.templates, None] == families)).argmax(axis=1)
    stretches = np.clip(
        parents.stretches + np.log(sides[parents.templates] / sides[templates]), -MOST_STRETCH, MOST_STRETCH
    )
    sight = unit(parents.positions)
    mirrors = np.eye(3) - 2 * (rng.random((count, 1, 1)) < MIRROR_CHANCE) * sight[:, None] * sight[..., None]
    rotations = mirrors @ parents.rotations * np.where(rng.random((count, 1, 3)) < FLIP_CHANCES, -1, 1)
    rotations[..., 1] *= np.linalg.det(rotations)[:, None]  # most templates are their own mirror image along Y
    nudges = Rotation.from_rotvec(rng.normal(0, TURN_NOISE, (count, 3)) * rng.random((count, 1))).as_matrix()
    return TemplatePoses(
        templates, nudges @ rotations, parents.positions + sight * rng.normal(0, DEPTH_NOISE, (count, 1)), stretches
    )


def _diverse_order(poses: TemplatePoses, totals: Array) -> Array:
    """Return indices that order poses by cost, with a penalty that keeps one family from taking all first places."""
    families = library().families[poses.templates]
    order = np.lexsort((totals, families))
    places = np.arange(len(order)) - np.searchsorted(families[order], families[order])
    return order[np.argsort(totals[order] + CROWDING * np.log1p(places))]


def _principal(points: Array) -> tuple[Array, Array]:
    """Return the (..., 3) variances and (..., 3, 3) principal axes, as columns, of (..., 3, N) points."""
    centred = points - points.mean(axis=-1, keepdims=True)
    variances, axes = np.linalg.eigh(centred.astype(float) @ centred.swapaxes(-1, -2) / points.shape[-1])
    return np.maximum(variances, 1e-10), axes * np.linalg.det(axes)[..., None, None]


@cache
def _moments() -> tuple[Array, Array, Array]:
    points = library().points.swapaxes(0, 1)
    return points.mean(axis=2), *_principal(points)


def _start_rotations(rng: np.random.Generator) -> Array:
    """Return (K, 3, 3) rotations: the 24 that swap axes, each also turned by 30 degrees, and some random ones."""
    nudges = Rotation.from_rotvec(np.r_[np.zeros((1, 3)), np.eye(3), -np.eye(3)] * np.pi / 6).as_matrix()
    matched = (nudges[:, None] @ Rotation.create_group("O").as_matrix()).reshape(-1, 3, 3)
    return np.r_[matched, Rotation.from_quat(rng.standard_normal((RANDOM_TURNS, 4))).as_matrix()]


def _starts(targets: FitTargets, class_costs: Array, rng: np.random.Generator) -> TemplatePoses:
    """Return the templates and rotations whose spread is most like the clouds', at the clouds' place and size."""
    means, variances, axes = _moments()
    cloud_variances, cloud_axes = _principal(targets.cloud)
    turns = cloud_axes @ _start_rotations(rng)
    directions = DIRECTIONS @ frame(targets.middle, cloud_axes[:, 2] + 1e-6)[:, [1, 2, 0]].T
    floor = VARIANCE_FLOOR * cloud_variances[2]
    wanted = np.log((directions @ cloud_axes) ** 2 @ cloud_variances + floor) / 2
    spreads = np.einsum("kdi,ti->tkd", (directions @ turns) ** 2, variances, optimize=True)
    ratios = wanted - np.log(spreads + VARIANCE_FLOOR * variances[:, 2, None, None]) / 2
    weights = SPREAD_SIGMAS**-2
    sizes = ratios @ weights / weights.sum()
    totals = (ratios - sizes[..., None]) ** 2 @ weights + (sizes / SIZE_SIGMA) ** 2 + class_costs[:, None]
    best = np.argsort(totals, axis=1)[:, :TURNS_KEPT]
    templates, ranks = np.divmod(np.argsort(np.take_along_axis(totals, best, 1), axis=None)[:STARTS], TURNS_KEPT)
    chosen = best[templates, ranks]
    rotations, sizes = turns[chosen] @ axes[templates].swapaxes(1, 2), sizes[templates, chosen, None]
    positions = targets.middle - np.exp(sizes) * (rotations @ means[templates, :, None])[..., 0]
    return TemplatePoses(templates, rotations, positions, sizes.repeat(3, axis=1))
