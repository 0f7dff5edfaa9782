"""The cost of a posed template, and the Gauss-Newton step that lowers it."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...arrays import Array, dot
from .library import POINTS, library
from .poses import FREEDOMS, TemplatePoses
from .targets import FitTargets

LEAN_SHARPNESS = 2.5  # how quickly that cost grows as the cosine of the lean falls
NEUTRAL_LEAN = 0.6  # the share of that cost that is given back, so that an upright vessel is favoured
OVER_RELAXATION = 1.4  # steps are lengthened by this factor, since nearest-point steps fall short


class RobustLoss(NamedTuple):
    """The mean Cauchy loss over one kind of residual."""

    scale: float  # the metres beyond which a residual loses its pull
    weight: float
    bounded: bool = False  # Geman and McClure's loss instead, for what need not be met at all

    def losses(self, sizes: Array) -> Array:
        squares = (sizes / self.scale) ** 2
        return (squares / (1 + squares) if self.bounded else np.log1p(squares)).mean(axis=1)

    def irls_weights(self, sizes: Array) -> Array:
        """Return the (B, N) weights of (B, N) residuals in iteratively reweighted least squares."""
        softening = (1 + (sizes / self.scale) ** 2) ** (1 + self.bounded)
        return (sizes != 0) / softening * (self.weight / self.scale**2 / sizes.shape[1])


TERMS = {
    "short": RobustLoss(0.003, 25.0),
    "bare": RobustLoss(0.003, 15.0),
    "over the background": RobustLoss(0.003, 90.0),
    "over the hand": RobustLoss(0.008, 35.0),
    "off the cloud": RobustLoss(0.012, 4.0),
    "cloud left out": RobustLoss(0.012, 4.0),
    "in the hand": RobustLoss(0.003, 20.0),
    "off the pads": RobustLoss(0.005, 10.0, True),
    "off the fingertips": RobustLoss(0.004, 8.0, True),
}
HIDDEN, LARGE = 14.0, 4.0  # the costs of being all out of sight, and of each e-fold of size
SIZE_SIGMA, STRETCH_SIGMA, OVAL_SIGMA = 0.3, 0.24, 0.035  # logarithms that cost 1
UPSIDE_DOWN = 4.0  # the cost of a vessel that is not about upright in the picture
UP_IN_PICTURE = np.array([0, -0.95, -0.3])
DAMPING = np.r_[[12.0] * 3, [4e3] * 3, [12.0] * 3]  # per square radian, metre and logarithm
LONGEST_STEPS = np.r_[[0.35] * 3, [0.03] * 3, [0.2] * 3]  # radians, metres and logarithms
AT_ONCE = 10_000  # points of templates, so that the arrays stay in the processor's cache


def _stiffness(poses: TemplatePoses) -> Array:
    """Return the (B, 3, 3) quadratic form that gives the cost of the stretches."""
    tied, together = library().tied[poses.templates], np.full((3, 3), 1 / 3)
    general = together / (3 * SIZE_SIGMA**2) + (np.eye(3) - together) / STRETCH_SIGMA**2
    return general + tied[:, None] * tied[..., None] / OVAL_SIGMA**2


def prior_costs(poses: TemplatePoses) -> Array:
    """Return the (B,) prior cost of each pose: for stretch, for size, and for a vessel that is not upright."""
    stretched = dot(poses.stretches, (_stiffness(poses) @ poses.stretches[..., None])[..., 0])
    leaning = 1 - np.exp(LEAN_SHARPNESS * (poses.rotations[..., 2] @ UP_IN_PICTURE - 1))
    return (
        stretched
        + LARGE * np.log(poses.spacings(1)[:, 0])
        + UPSIDE_DOWN * library().upright[poses.templates] * (leaning - NEUTRAL_LEAN)
    )


def _batches(poses: TemplatePoses, count: int) -> list[TemplatePoses]:
    size = AT_ONCE // count
    return [poses[first : first + size] for first in range(0, len(poses), size)]


def losses(poses: TemplatePoses, targets: FitTargets, count: int) -> dict[str, Array]:
    """Return the (B,) unweighted loss of each of TERMS, on `count` points of each template."""
    parts = [targets.residuals(batch, count) for batch in _batches(poses, count)]
    return {name: np.concatenate([term.losses(part[name].sizes) for part in parts]) for name, term in TERMS.items()}


def costs(poses: TemplatePoses, targets: FitTargets, count: int) -> Array:
    missed = sum(TERMS[name].weight * loss for name, loss in losses(poses, targets, count).items())
    return prior_costs(poses) + missed + HIDDEN * targets.hidden(poses, count)


def outline_costs(poses: TemplatePoses, targets: FitTargets) -> Array:
    """Return the (B,) part of the cost that is for disagreeing with the mask."""
    missed = losses(poses, targets, POINTS)
    return np.sum([TERMS[name].weight * missed[name] for name in ("short", "bare", "over the background")], axis=0)


def gauss_newton_step(poses: TemplatePoses, targets: FitTargets, count: int, damping: float) -> TemplatePoses:
    """Return the poses after one damped Gauss-Newton step on `count` points of each template."""
    return TemplatePoses.joined([_step(batch, targets, count, damping) for batch in _batches(poses, count)])


def _step(poses: TemplatePoses, targets: FitTargets, count: int, damping: float) -> TemplatePoses:
    curvature = np.tile(damping * np.diag(DAMPING), (len(poses), 1, 1))
    curvature[:, 6:, 6:] += (stiffness := _stiffness(poses))
    gradient = np.zeros((len(poses), FREEDOMS, 1))
    gradient[:, 6:] = stiffness @ poses.stretches[..., None]
    for name, (sizes, points, directions) in targets.residuals(poses, count).items():
        jacobian = poses.jacobian(points, directions)
        weighted = jacobian * TERMS[name].irls_weights(sizes)[:, None]
        curvature += weighted @ jacobian.swapaxes(1, 2)
        gradient += weighted @ sizes[..., None]
    steps = -OVER_RELAXATION * np.linalg.solve(curvature, gradient)[..., 0]
    return poses.stepped(steps / np.maximum(np.abs(steps / LONGEST_STEPS).max(axis=1, keepdims=True), 1))
