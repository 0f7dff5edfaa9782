"""The point-matching problem: one hand's points go where another's are, from a posture that is already near."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..hand.joints import Posture
from ..hand.model import HandModel
from .configuration import FREEDOMS, HandConfiguration, per_freedom
from .limits import HUMAN_LIMITS
from .optimiser import OptimiserSettings, minimise
from .target_tasks import PointTask, PostureTask

MATCHING_STEPS = OptimiserSettings(
    step_scale=per_freedom(shift=1.0, turn=0.06, hinge=0.035),  # metres that the skin moves
    initial_damping=0.0,  # the problem is nearly linear, so steps are damped only once one has failed
    damping_boost=0.1,
)


@dataclass(frozen=True, eq=False)
class MatchingStiffness:
    """Metres of weighted miss that cost as much as a radian from the start. The wrist's position is free."""

    rotation: float  # of the wrist
    hinges: Array | float  # for the whole batch, or (B,)


def match_points(
    model: HandModel, start: Posture, tasks: Sequence[PointTask], stiffness: MatchingStiffness, steps: int
) -> Posture:
    """Return the (B,) postures near `start`, and within the joint limits, that best meet the point targets."""
    hand = HandConfiguration(model, start)
    weights = per_freedom(0, stiffness.rotation, 0) + np.multiply.outer(stiffness.hinges, per_freedom(0, 0, 1))
    prior = PostureTask(hand, weights[..., None] ** 2 * np.eye(FREEDOMS))
    for limit in HUMAN_LIMITS:  # else a start beyond the limits could cost less than any step, and be returned
        hand = limit.project(hand)
    return minimise(hand, [*tasks, prior], HUMAN_LIMITS, MATCHING_STEPS, steps).configuration.posture
