"""Fitting the bundled hand, at its real size, to detected landmarks."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from ...grasp.grips import GRIPS
from ...hand.joints import Posture
from ...hand.model import HandModel, bundled_hand
from ...hand.skeleton import SIDES, Side
from ...solve.configuration import HandConfiguration, per_freedom
from ...solve.limits import HUMAN_LIMITS
from ...solve.optimiser import OptimiserSettings, minimise
from ..camera import Camera
from .landmarks import hand_landmarks
from .prior import OPEN, pose_prior
from .search import HandDetection
from .targets import LandmarkTargets, landmark_targets, rough_distance
from .tasks import fit_tasks

STEPS = 16
SIDE_WEIGHT = 6.0  # cost for each unit of the votes' log odds against a side
FITTING_STEPS = OptimiserSettings(
    step_scale=np.sqrt(per_freedom(shift=1e3, turn=30.0, hinge=30.0)),  # a unit is about 3 cm, or 10 degrees
    initial_damping=3.0,  # the starts are far off, so the first steps are cautious
)
SIDE_PROBABILITIES = 0.01, 0.99  # the votes are clipped to this range, so that the fit can overrule them


@dataclass(frozen=True, eq=False)
class HandFit:
    side: Side
    posture: Posture  # a batch of one
    cost: float  # the sum of squared standard deviations


def _starts(model: HandModel, targets: LandmarkTargets) -> Posture:
    """Return a few different postures, each aligned rigidly with the first guess at the landmarks."""
    grips = [GRIPS[name].narrow for name in ("small wrap", "fingertips")]
    angles = np.array([pose_prior()[0], OPEN, *grips])
    shapes = hand_landmarks(model, Posture(np.eye(3)[None], np.zeros((len(angles), 3)), angles))
    centres, target = shapes.mean(axis=1), targets.points
    wanted = target - target.mean(axis=0)
    turns = Rotation.concatenate([Rotation.align_vectors(wanted, shape)[0] for shape in shapes - centres[:, None]])
    return Posture(turns.as_matrix(), target.mean(axis=0) - turns.apply(centres), angles)


def _solve(model: HandModel, targets: LandmarkTargets, starts: Posture) -> tuple[Posture, float]:
    """Return the best posture that any of the starts leads to, and its cost in squared standard deviations."""
    tasks = fit_tasks(model, targets)
    solution = minimise(HandConfiguration(model, starts), tasks, HUMAN_LIMITS, FITTING_STEPS, STEPS)
    return solution.configuration.posture[[solution.cost.argmin()]], float(solution.cost.min())


def fit_side(detection: HandDetection, camera: Camera, side: Side) -> HandFit:
    """Fit a hand of one side. It is solved twice, since the targets' metres depend on the fitted distance."""
    model = bundled_hand(side)
    targets = landmark_targets(detection, camera, rough_distance(detection, camera))
    posture, _ = _solve(model, targets, _starts(model, targets))
    targets = landmark_targets(detection, camera, float(hand_landmarks(model, posture)[..., 2].mean()))
    return HandFit(side, *_solve(model, targets, posture))


def fit_hand(detection: HandDetection, camera: Camera) -> HandFit:
    """Fit both a right and a left hand, and return the likelier by the votes and the fits' costs."""
    rightness = np.clip(detection.consensus.rightness, *SIDE_PROBABILITIES)
    odds = {"right": rightness, "left": 1 - rightness}
    fits = [fit_side(detection, camera, side) for side in SIDES]
    return min(fits, key=lambda fit: fit.cost - SIDE_WEIGHT * np.log(odds[fit.side]))
