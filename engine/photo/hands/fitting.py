"""Posing our hand, at its real size, to the evidence."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from ...arrays import Array, dot
from ...grasp.grips import GRIPS
from ...hand.joints import LOWER, UPPER, Posture
from ...hand.model import HandModel, bundled_hand
from ...hand.skeleton import SIDES, Side
from ..camera import Camera
from .evidence import Evidence, rough_distance, weigh
from .landmarks import hand_landmarks
from .misfit import FREEDOMS, Misfit
from .prior import OPEN, pose_prior
from .search import Sighting

STEPS = 16
SIDE_WEIGHT = 6.0  # cost for each unit of the votes' log odds against a side
_DAMPING = np.r_[[30.0] * 3, [1e3] * 3, [30.0] * (FREEDOMS - 6)]  # per square radian, and per square metre


@dataclass(frozen=True, eq=False)
class Fit:
    side: Side
    posture: Posture  # a batch of one
    cost: float  # the sum of squared standard deviations


def _starts(model: HandModel, evidence: Evidence) -> Posture:
    """A few unlike poses, each laid rigidly on the first guess at the landmarks."""
    grips = [GRIPS[name].narrow for name in ("small wrap", "fingertips")]
    angles = np.array([pose_prior()[0], OPEN, *grips])
    shapes = hand_landmarks(model, Posture(np.eye(3)[None], np.zeros((len(angles), 3)), angles))
    centres, target = shapes.mean(axis=1), evidence.points
    wanted = target - target.mean(axis=0)
    turns = Rotation.concatenate([Rotation.align_vectors(wanted, shape)[0] for shape in shapes - centres[:, None]])
    return Posture(turns.as_matrix(), target.mean(axis=0) - turns.apply(centres), angles)


def _step(posture: Posture, residuals: Array, jacobian: Array, damping: Array) -> Posture:
    """One step of Levenberg-Marquardt, with the hinges that press on a limit held still."""
    gradient = (residuals[:, None] @ jacobian)[:, 0]
    free = np.ones_like(gradient)
    free[:, 6:] = np.where(gradient[:, 6:] > 0, posture.angles > LOWER, posture.angles < UPPER)
    jacobian = jacobian * free[:, None]
    curvature = np.swapaxes(jacobian, 1, 2) @ jacobian + damping[:, None, None] * np.diag(_DAMPING)
    step = -np.linalg.solve(curvature, (gradient * free)[..., None])[..., 0]
    rotation = Rotation.from_rotvec(step[:, :3]).as_matrix() @ posture.rotation
    return Posture(rotation, posture.position + step[:, 3:6], np.clip(posture.angles + step[:, 6:], LOWER, UPPER))


def _solve(misfit: Misfit, posture: Posture) -> tuple[Posture, float]:
    """The best posture that any of these leads to, and its cost."""
    residuals, jacobian = misfit(posture)
    damping = np.full(len(posture), 3.0)
    for _ in range(STEPS):
        trial, costs = _step(posture, residuals, jacobian, damping), dot(residuals, residuals)
        residuals, jacobian = misfit(trial)
        better = dot(residuals, residuals) < costs
        posture, damping = trial.where(better, posture), damping * np.where(better, 0.5, 6)
        if not better.all():
            residuals, jacobian = misfit(posture)
    costs = dot(residuals, residuals)
    return posture[[costs.argmin()]], float(costs.min())


def fit_side(sighting: Sighting, camera: Camera, side: Side) -> Fit:
    """Solved twice, since the evidence can only be put in metres once the distance is known."""
    model = bundled_hand(side)
    evidence = weigh(sighting, camera, rough_distance(sighting, camera))
    posture, _ = _solve(Misfit(model, evidence), _starts(model, evidence))
    evidence = weigh(sighting, camera, float(hand_landmarks(model, posture)[..., 2].mean()))
    return Fit(side, *_solve(Misfit(model, evidence), posture))


def fit_hand(sighting: Sighting, camera: Camera) -> Fit:
    """The right hand or the left, by the votes and by which fits better."""
    rightness = np.clip(sighting.consensus.rightness, 0.01, 0.99)
    odds = {"right": rightness, "left": 1 - rightness}
    fits = [fit_side(sighting, camera, side) for side in SIDES]
    return min(fits, key=lambda fit: fit.cost - SIDE_WEIGHT * np.log(odds[fit.side]))
