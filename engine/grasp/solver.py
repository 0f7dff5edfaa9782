"""The contact solver: batched Levenberg-Marquardt over the wrist's six freedoms and the 21 hinges.

Every residual is a distance along one line of action, so its row of the Jacobian is that line's wrench
times each freedom's twist. Residuals are in millimetres.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import Array, dot, length, unit
from ..hand.joints import HINGES, KNUCKLE, LAST, LOWER, MIDDLE, SPREAD, THUMB, UPPER, Posture, linkage_of
from ..hand.probes import Body, Probes
from .surroundings import Distance, Surroundings

SQUEEZE = 0.0008  # a pad is drawn this far into the prop, as flesh would flatten
PULL = 0.45  # of a pad towards the prop, against 1 for each probe that is pushed out
PULL_RANGE = 9.0  # mm; a pad much further off than this gives up
BRINK = 0.0015  # a probe this near to touching already stiffens the step, which stops it overshooting
FREEDOMS = 6 + HINGES


def _posture_stiffness() -> Array:
    """(21, 21): the cost of leaving a pose. Hinges that move together in a real hand are cheap to move together."""
    hinge = np.eye(HINGES)
    curl = hinge[KNUCKLE] + hinge[MIDDLE]
    rows = [
        5.0 * hinge[SPREAD],
        1.3 * hinge[KNUCKLE],
        1.5 * hinge[MIDDLE],
        1.2 * hinge[LAST],
        np.array([2.2, 2.5, 4.0, 3.2, 2.6])[:, None] * hinge[THUMB],
        5.5 * (hinge[LAST] - 0.65 * hinge[MIDDLE]),
    ]
    for first, second, tie in ((0, 1, 0.7), (1, 3, 1.0), (3, 2, 1.0)):  # neighbours; the index is the freest
        for group, strength in ((hinge[KNUCKLE], 3.2), (hinge[MIDDLE], 2.2), (hinge[SPREAD], 3.0), (curl, 1.0)):
            rows.append(tie * strength * (group[first] - group[second])[None])
    stacked = np.concatenate(rows)
    return stacked.T @ stacked


_STIFFNESS = _posture_stiffness()


@dataclass(frozen=True, eq=False)
class Problem:
    """A batch of hands, each to stay near a posture, out of everything, and touching with some pads."""

    body: Body
    probes: Probes
    prop: Distance
    surroundings: Surroundings
    posture: Posture  # (B,)
    pads: Array  # (B, len(PADS)): how strongly each is drawn to the prop, from 0 to 1
    margin: Array | float = 0.0  # (B, 1) clearance wanted around the hand
    wrist_stiffness: tuple[float, float] = (25.0, 3.0)  # mm of residual for a metre, and for a radian
    finger_stiffness: float = 1.0
    touch: tuple[int, Array] | None = None  # a pad that is drawn to one point, not to the nearest surface
    rows: int = 40  # only this many of the nearest probes count in a step


@dataclass(frozen=True, eq=False)
class Fit:
    posture: Posture
    cost: Array  # (B,)
    depth: Array  # (B,) of the deepest probe in anything, the hand included
    gaps: Array  # (B, len(PADS)) between each pad and the prop

    def where(self, chosen: Array, other: Fit) -> Fit:
        return Fit(
            self.posture.where(chosen, other.posture),
            np.where(chosen, self.cost, other.cost),
            np.where(chosen, self.depth, other.depth),
            np.where(chosen[:, None], self.gaps, other.gaps),
        )


def _cross(first: Array, second: Array) -> Array:
    """np.cross, without the overhead that would be most of a step."""
    return first[..., [1, 2, 0]] * second[..., [2, 0, 1]] - first[..., [2, 0, 1]] * second[..., [1, 2, 0]]


def _pivot(problem: Problem, posture: Posture) -> Array:
    """The wrist turns about a point in front of the palm, where the prop is."""
    return posture.position + posture.rotation @ (problem.body.model.joints[4] + [0, -0.04, 0])


def _closest_knots(body: Body, knots: Array) -> tuple[Array, Array, Array]:
    """For (B, N, 3) knots: those with the least room, the neighbour of each, and the room between them."""
    squares = dot(knots, knots)
    apart = np.sqrt(np.abs(squares[:, :, None] + squares[:, None] - 2 * knots @ np.swapaxes(knots, 1, 2)))
    apart -= body.knot_gaps
    neighbour = apart.argmin(axis=2)
    between = np.take_along_axis(apart, neighbour[..., None], axis=2)[..., 0]
    knot = np.argpartition(between, 12, axis=1)[:, :12]
    return knot, np.take_along_axis(neighbour, knot, axis=1), np.take_along_axis(between, knot, axis=1)


def _stiffness(problem: Problem) -> Array:
    stiffness = np.zeros((FREEDOMS, FREEDOMS))
    stiffness[:6, :6] = np.diag(np.repeat(problem.wrist_stiffness, 3) ** 2)
    stiffness[6:, 6:] = problem.finger_stiffness**2 * _STIFFNESS
    return stiffness


def linearise(problem: Problem, posture: Posture) -> tuple[Fit, Array, Array]:
    """The fit of a batch, with half its cost's (B, 27) gradient and (B, 27, 27) Gauss-Newton curvature."""
    body, probes = problem.body, problem.probes
    batch = np.arange(len(posture))[:, None]
    transforms, axes, origins = linkage_of(body.model).transforms_and_hinges(posture)
    centres = np.ascontiguousarray(probes.centres(transforms))
    to_prop, from_prop = problem.prop(centres)
    to_rest, from_rest = problem.surroundings(centres)
    to_prop = to_prop - probes.radii

    clearance = np.concatenate([to_prop, to_rest - probes.radii], axis=1) - problem.margin
    worst = np.argpartition(clearance, problem.rows, axis=1)[:, : problem.rows]
    pushed, by_prop = worst % len(probes.radii), worst < len(probes.radii)
    push = np.where(by_prop[..., None], from_prop[batch, pushed], from_rest[batch, pushed])

    knots = np.ascontiguousarray(body.knots.centres(transforms) - posture.position[:, None], np.float32)
    knot, neighbour, between = _closest_knots(body, knots)

    pulled = probes.patches[np.arange(len(probes.patches)), to_prop[:, probes.patches].argmin(axis=2)]
    gaps, pull = to_prop[batch, pulled], from_prop[batch, pulled]
    if problem.touch:
        pad, point = problem.touch
        away = centres[batch[:, 0], pulled[:, pad]] - point
        gaps[:, pad], pull[:, pad] = length(away) - probes.radii[pulled[:, pad]], unit(away)
    overlap = np.concatenate([clearance[batch, worst], between], axis=1)
    sunk, slack = 1e3 * np.minimum(overlap, 0), 1e3 * (gaps + SQUEEZE)
    strength, fading = (PULL * problem.pads) ** 2, 1 + (slack / PULL_RANGE) ** 2
    cost = dot(sunk, sunk) + dot(strength, PULL_RANGE**2 * np.log(fading))
    forces = np.concatenate([sunk, strength / fading * slack], axis=1)
    weights = np.concatenate([np.clip(1 - overlap / BRINK, 0, 1) ** 3, strength / fading], axis=1)

    pivot = _pivot(problem, posture)[:, None]
    points = [centres[batch, pushed], knots[batch, knot] + posture.position[:, None], centres[batch, pulled]]
    lines = np.concatenate([push, unit(knots[batch, knot] - knots[batch, neighbour]), pull], axis=1)
    wrenches = np.concatenate([lines, _cross(np.concatenate(points, axis=1) - pivot, lines)], axis=2)
    twists = np.concatenate([_cross(origins - pivot, axes), axes], axis=2)
    jacobian = 1e3 * np.concatenate([wrenches, wrenches @ np.swapaxes(twists, 1, 2)], axis=2)
    among = body.knots.moved_by[knot] - body.knots.moved_by[neighbour]
    jacobian *= np.concatenate([probes.moved_by[pushed], among, probes.moved_by[pulled]], axis=1)

    stiffness = _stiffness(problem)
    turn = Rotation.from_matrix(posture.rotation @ np.swapaxes(problem.posture.rotation, 1, 2)).as_rotvec()
    drift = np.c_[pivot[:, 0] - _pivot(problem, problem.posture), turn, posture.angles - problem.posture.angles]
    restoring = drift @ stiffness
    fit = Fit(posture, cost + dot(drift, restoring), -overlap.min(axis=1), gaps)
    gradient = (forces[:, None] @ jacobian)[:, 0] + restoring
    return fit, gradient, np.swapaxes(jacobian * weights[..., None], 1, 2) @ jacobian + stiffness


def stepped(problem: Problem, posture: Posture, step: Array) -> Posture:
    """A batch moved by (B, 27) steps, and kept within the joints' limits."""
    turn = Rotation.from_rotvec(step[:, 3:6]).as_matrix()
    pivot = _pivot(problem, posture)
    position = pivot + step[:, :3] + (turn @ (posture.position - pivot)[..., None])[..., 0]
    return Posture(turn @ posture.rotation, position, np.clip(posture.angles + step[:, 6:], LOWER, UPPER))


# A step of one unit moves the skin about a millimetre.
_STEP_UNITS = np.r_[[1e3] * 3, [60.0] * 3, [35.0] * HINGES]
_LONGEST_STEP = 12.0  # so that a finger cannot jump a wall


def solve(problem: Problem, start: Posture, steps: int) -> Fit:
    fit, gradient, curvature = linearise(problem, start)
    damping = np.full(len(start), 0.02)
    for _ in range(steps):
        angles, downhill = fit.posture.angles, -gradient[:, 6:]
        diagonal = damping[:, None] * _STEP_UNITS**2
        diagonal[:, 6:] += 1e9 * (((angles <= LOWER) & (downhill < 0)) | ((angles >= UPPER) & (downhill > 0)))
        step = -np.linalg.solve(curvature + diagonal[..., None] * np.eye(FREEDOMS), gradient[..., None])[..., 0]
        step /= np.maximum(np.abs(step * _STEP_UNITS).max(axis=1, keepdims=True) / _LONGEST_STEP, 1)
        trial, new_gradient, new_curvature = linearise(problem, stepped(problem, fit.posture, step))
        better = trial.cost < fit.cost
        fit = trial.where(better, fit)
        gradient = np.where(better[:, None], new_gradient, gradient)
        curvature = np.where(better[:, None, None], new_curvature, curvature)
        damping = np.where(better, damping * 0.5, damping * 6 + 0.02)
    return fit
