"""The optimiser's tasks for a hand fit. Their costs are in squared standard deviations."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.linalg import block_diag

from ...hand.crossing import FINGER_GAP
from ...hand.joints import MODELS_KEPT, Posture
from ...hand.model import HandModel
from ...hand.probes import bone_points
from ...solve.collision_tasks import CollisionSettings, SelfCollisionTask
from ...solve.configuration import HandConfiguration
from ...solve.optimiser import Task
from ...solve.target_tasks import DepthTask, LandmarkTask, PostureTask
from .landmarks import BEFORE, landmark_points
from .prior import pose_prior
from .targets import LandmarkTargets


@dataclass(frozen=True)
class HandFitSettings:
    outlier: float = 2.0  # standard deviations beyond which a landmark loses its pull
    depth_error: float = 0.024  # metres: the standard deviation of a landmark's depth from the landmarks' mean
    bone_depth_error: float = 0.011  # metres: that of its depth from the landmark before it
    finger_distance: float = FINGER_GAP + 0.003  # metres wanted between two digits' axes, with some to give way
    crossing_error: float = 0.0021  # metres short of that which cost 1, for each of the two points
    crossing_rows: int = 24  # points that may be crowded at once, which is enough for a fist


HAND_FIT = HandFitSettings()
# Points along each digit, as (bone, share of its length), that keep digits out of each other.
_KNOTS = ((0, 0.7), (1, 0.0), (1, 0.33), (1, 0.67), (2, 0.0), (2, 0.35), (2, 0.7))


def fit_tasks(model: HandModel, targets: LandmarkTargets) -> list[Task[HandConfiguration]]:
    """Return the tasks for the landmarks in the image, their depths, fingers that do not cross, and a likely pose."""
    points, each = landmark_points(model), np.eye(len(targets.depths))
    depth_whitening = np.r_[
        (each - 1 / len(each)) / HAND_FIT.depth_error, (each[1:] - each[BEFORE]) / HAND_FIT.bone_depth_error
    ]
    return [
        LandmarkTask(points, targets.rays[:, :2], targets.distance / targets.errors, HAND_FIT.outlier),
        DepthTask(points, targets.sight, targets.depths, depth_whitening),
        _crossing_task(model),
        _prior_task(model),
    ]


@lru_cache(maxsize=MODELS_KEPT)
def _crossing_task(model: HandModel) -> SelfCollisionTask:
    bones = np.array([first + bone for first in range(1, 16, 3) for bone, _ in _KNOTS])
    shares, digits = np.array([share for _, share in _KNOTS] * 5)[:, None], (bones - 1) // 3
    knots = bone_points(model, model.joints[bones] * (1 - shares) + model.tails[bones] * shares, bones)
    least = np.where(digits[:, None] == digits, -1.0, HAND_FIT.finger_distance)
    return SelfCollisionTask(knots, least, HAND_FIT.crossing_rows, CollisionSettings(1 / HAND_FIT.crossing_error))


def _prior_task(model: HandModel) -> PostureTask:
    """Return the prior on the hinges, which leaves the wrist free."""
    mean, whitening = pose_prior()
    target = HandConfiguration(model, Posture(np.eye(3)[None], np.zeros((1, 3)), mean[None]))
    return PostureTask(target, block_diag(np.zeros((6, 6)), whitening.T @ whitening))
