"""What a posed template costs, and the step that lowers that."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...arrays import Array, dot
from .evidence import Evidence
from .library import POINTS, library
from .poses import FREEDOMS, Poses


class Term(NamedTuple):
    """The mean of Cauchy's loss over one sort of miss."""

    scale: float  # the metres beyond which a miss loses its pull
    weight: float
    bounded: bool = False  # Geman and McClure's loss instead, for what need not be met at all

    def losses(self, sizes: Array) -> Array:
        squares = (sizes / self.scale) ** 2
        return (squares / (1 + squares) if self.bounded else np.log1p(squares)).mean(axis=1)

    def pulls(self, sizes: Array) -> Array:
        """The weight of each miss in least squares."""
        softening = (1 + (sizes / self.scale) ** 2) ** (1 + self.bounded)
        return (sizes != 0) / softening * (self.weight / self.scale**2 / sizes.shape[1])


TERMS = {
    "short": Term(0.003, 25.0),
    "bare": Term(0.003, 15.0),
    "over the background": Term(0.003, 90.0),
    "over the hand": Term(0.008, 35.0),
    "off the cloud": Term(0.012, 4.0),
    "cloud left out": Term(0.012, 4.0),
    "in the hand": Term(0.003, 20.0),
    "off the pads": Term(0.005, 10.0, True),
    "off the fingertips": Term(0.004, 8.0, True),
}
HIDDEN, LARGE = 14.0, 4.0  # the costs of being all out of sight, and of each e-fold of size
SIZE_DOUBT, STRETCH_DOUBT, OVAL_DOUBT = 0.3, 0.24, 0.035  # logarithms that cost 1
UPSIDE_DOWN = 4.0  # the cost of a vessel that is not about upright in the picture
UP_IN_PICTURE = np.array([0, -0.95, -0.3])
DAMPING = np.r_[[12.0] * 3, [4e3] * 3, [12.0] * 3]  # per square radian, metre and logarithm
LONGEST_STEPS = np.r_[[0.35] * 3, [0.03] * 3, [0.2] * 3]
AT_ONCE = 10_000  # points of templates, so that the arrays stay in the processor's cache


def _stiffness(poses: Poses) -> Array:
    """(B, 3, 3) the quadratic form that gives the cost of the stretches."""
    tied, together = library().tied[poses.templates], np.full((3, 3), 1 / 3)
    general = together / (3 * SIZE_DOUBT**2) + (np.eye(3) - together) / STRETCH_DOUBT**2
    return general + tied[:, None] * tied[..., None] / OVAL_DOUBT**2


def strangeness(poses: Poses) -> Array:
    """(B,) the cost before any evidence."""
    stretched = dot(poses.stretches, (_stiffness(poses) @ poses.stretches[..., None])[..., 0])
    leaning = 1 - np.exp(2.5 * (poses.rotations[..., 2] @ UP_IN_PICTURE - 1))
    return (
        stretched
        + LARGE * np.log(poses.spacings(1)[:, 0])
        + UPSIDE_DOWN * library().upright[poses.templates] * (leaning - 0.6)
    )


def _batches(poses: Poses, count: int) -> list[Poses]:
    size = AT_ONCE // count
    return [poses[first : first + size] for first in range(0, len(poses), size)]


def losses(poses: Poses, evidence: Evidence, count: int) -> dict[str, Array]:
    """(B,) for each of TERMS, without its weight."""
    parts = [evidence.misses(batch, count) for batch in _batches(poses, count)]
    return {name: np.concatenate([term.losses(part[name].sizes) for part in parts]) for name, term in TERMS.items()}


def costs(poses: Poses, evidence: Evidence, count: int) -> Array:
    missed = sum(TERMS[name].weight * loss for name, loss in losses(poses, evidence, count).items())
    return strangeness(poses) + missed + HIDDEN * evidence.hidden(poses, count)


def outline_costs(poses: Poses, evidence: Evidence) -> Array:
    """(B,) the part of the cost that is for disagreeing with the mask."""
    missed = losses(poses, evidence, POINTS)
    return np.sum([TERMS[name].weight * missed[name] for name in ("short", "bare", "over the background")], axis=0)


def improved(poses: Poses, evidence: Evidence, count: int, damping: float) -> Poses:
    """After one step of Gauss-Newton."""
    return Poses.joined([_step(batch, evidence, count, damping) for batch in _batches(poses, count)])


def _step(poses: Poses, evidence: Evidence, count: int, damping: float) -> Poses:
    curvature = np.tile(damping * np.diag(DAMPING), (len(poses), 1, 1))
    curvature[:, 6:, 6:] += (stiffness := _stiffness(poses))
    gradient = np.zeros((len(poses), FREEDOMS, 1))
    gradient[:, 6:] = stiffness @ poses.stretches[..., None]
    for name, (sizes, points, directions) in evidence.misses(poses, count).items():
        slopes = poses.slopes(points, directions)
        weighted = slopes * TERMS[name].pulls(sizes)[:, None]
        curvature += weighted @ slopes.swapaxes(1, 2)
        gradient += weighted @ sizes[..., None]
    steps = -1.4 * np.linalg.solve(curvature, gradient)[..., 0]
    return poses.stepped(steps / np.maximum(np.abs(steps / LONGEST_STEPS).max(axis=1, keepdims=True), 1))
