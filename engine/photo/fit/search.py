"""From every template at hundreds of turns down to the few that fit, with more care for each as they get fewer."""

from __future__ import annotations

from functools import cache

import numpy as np
from scipy.spatial.transform import Rotation

from ...arrays import Array, frame, unit
from .costs import SIZE_DOUBT, costs, improved
from .evidence import Evidence
from .library import POINTS, library
from .poses import Poses

RANDOM_TURNS = 200
TURNS_KEPT, STARTS = 48, 8000  # of each template, and of all
ROUNDS = ((1400, 64, 3), (320, 160, 6), (40, POINTS, 7))  # poses, points of each, and steps
PARENTS, BROOD, FINALISTS = 30, 1500, 56
ROUNDS_AGAIN = ((600, 96, 3), (160, 200, 5), (40, POINTS, 7))
FIRST_POINTS = 48
CROWDING = 1.5  # the cost of each e-fold of better poses in the same family
# The cloud's spread is compared in these directions: along its length in the picture, across that, and in depth.
_ROOT = np.sqrt(0.5)
DIRECTIONS = np.r_[np.eye(3), _ROOT * np.array([[1, 1, 0], [1, -1, 0], [1, 0, 1], [1, 0, -1], [0, 1, 1], [0, 1, -1]])]
SPREAD_DOUBTS = np.where(DIRECTIONS[:, 2] == 0, 0.12, 0.3) * np.where(DIRECTIONS[:, 2] == 1, 1.6, 1)


def search(evidence: Evidence, surprises: Array, rng: np.random.Generator) -> tuple[Poses, Array]:
    """Poses and their costs. `surprises` is what each template costs by its kind."""
    first = _narrowed(_starts(evidence, surprises, rng), evidence, surprises, ROUNDS)
    second = _narrowed(_offspring(first[np.arange(BROOD) % PARENTS], rng), evidence, surprises, ROUNDS_AGAIN)
    poses = Poses.joined([first, second])
    totals = costs(poses, evidence, POINTS) + surprises[poses.templates]
    kept = _varied(poses, totals)[:FINALISTS]
    return poses[kept], totals[kept]


def _narrowed(poses: Poses, evidence: Evidence, surprises: Array, rounds: tuple[tuple[int, int, int], ...]) -> Poses:
    """About the best first."""
    totals = costs(poses, evidence, FIRST_POINTS) + surprises[poses.templates]
    for kept, count, steps in rounds:
        poses = poses[_varied(poses, totals)[:kept]]
        for damping in np.geomspace(1, 6, steps):
            poses = improved(poses, evidence, count, damping)
        totals = costs(poses, evidence, count) + surprises[poses.templates]
    return poses[_varied(poses, totals)]


def _offspring(parents: Poses, rng: np.random.Generator) -> Poses:
    """For each, a template of its family in the same box, and a little turned. Some are also turned end for end or
    mirrored in depth, which an outline hardly shows.
    """
    count, families, sides = len(parents), library().families, np.ptp(library().points, axis=2).T
    templates = (rng.random((count, len(families))) * (families[parents.templates, None] == families)).argmax(axis=1)
    stretches = np.clip(parents.stretches + np.log(sides[parents.templates] / sides[templates]), -0.5, 0.5)
    sight = unit(parents.positions)
    mirrors = np.eye(3) - 2 * (rng.random((count, 1, 1)) < 0.3) * sight[:, None] * sight[..., None]
    rotations = mirrors @ parents.rotations * np.where(rng.random((count, 1, 3)) < [0.25, 0, 0.15], -1, 1)
    rotations[..., 1] *= np.linalg.det(rotations)[:, None]  # most templates are their own mirror image along Y
    nudges = Rotation.from_rotvec(rng.normal(0, 0.3, (count, 3)) * rng.random((count, 1))).as_matrix()
    return Poses(templates, nudges @ rotations, parents.positions + sight * rng.normal(0, 0.008, (count, 1)), stretches)


def _varied(poses: Poses, totals: Array) -> Array:
    """An order in which no family takes all of the first places."""
    families = library().families[poses.templates]
    order = np.lexsort((totals, families))
    places = np.arange(len(order)) - np.searchsorted(families[order], families[order])
    return order[np.argsort(totals[order] + CROWDING * np.log1p(places))]


def _principal(points: Array) -> tuple[Array, Array]:
    """Variances, and axes as the columns of rotations, of (..., 3, N) points."""
    centred = points - points.mean(axis=-1, keepdims=True)
    variances, axes = np.linalg.eigh(centred.astype(float) @ centred.swapaxes(-1, -2) / points.shape[-1])
    return np.maximum(variances, 1e-10), axes * np.linalg.det(axes)[..., None, None]


@cache
def _moments() -> tuple[Array, Array, Array]:
    points = library().points.swapaxes(0, 1)
    return points.mean(axis=2), *_principal(points)


def _turns(rng: np.random.Generator) -> Array:
    """(K, 3, 3): every way to match up two sets of axes, those with a third of a right angle more, and some others."""
    nudges = Rotation.from_rotvec(np.r_[np.zeros((1, 3)), np.eye(3), -np.eye(3)] * np.pi / 6).as_matrix()
    matched = (nudges[:, None] @ Rotation.create_group("O").as_matrix()).reshape(-1, 3, 3)
    return np.r_[matched, Rotation.from_quat(rng.standard_normal((RANDOM_TURNS, 4))).as_matrix()]


def _starts(evidence: Evidence, surprises: Array, rng: np.random.Generator) -> Poses:
    """The templates and turns that are spread most as the clouds are, at the clouds' place and size."""
    means, variances, axes = _moments()
    cloud_variances, cloud_axes = _principal(evidence.cloud)
    turns = cloud_axes @ _turns(rng)
    directions = DIRECTIONS @ frame(evidence.middle, cloud_axes[:, 2] + 1e-6)[:, [1, 2, 0]].T
    floor = 0.01 * cloud_variances[2]  # so that a thin thing's thickness counts for little
    wanted = np.log((directions @ cloud_axes) ** 2 @ cloud_variances + floor) / 2
    spreads = np.einsum("kdi,ti->tkd", (directions @ turns) ** 2, variances, optimize=True)
    ratios = wanted - np.log(spreads + 0.01 * variances[:, 2, None, None]) / 2
    weights = SPREAD_DOUBTS**-2
    sizes = ratios @ weights / weights.sum()
    totals = (ratios - sizes[..., None]) ** 2 @ weights + (sizes / SIZE_DOUBT) ** 2 + surprises[:, None]
    best = np.argsort(totals, axis=1)[:, :TURNS_KEPT]
    templates, ranks = np.divmod(np.argsort(np.take_along_axis(totals, best, 1), axis=None)[:STARTS], TURNS_KEPT)
    chosen = best[templates, ranks]
    rotations, sizes = turns[chosen] @ axes[templates].swapaxes(1, 2), sizes[templates, chosen, None]
    positions = evidence.middle - np.exp(sizes) * (rotations @ means[templates, :, None])[..., 0]
    return Poses(templates, rotations, positions, sizes.repeat(3, axis=1))
