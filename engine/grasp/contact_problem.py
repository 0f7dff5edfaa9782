"""The contact problem: a hand stays near a posture, out of everything, and touches the prop with some pads.

Its costs are in square millimetres, so every weight compares with a probe that has sunk in by one.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ..arrays import Array, Distance
from ..hand.joints import HINGES, KNUCKLE, LAST, MIDDLE, SPREAD, THUMB, Posture
from ..hand.probes import HandBody, Probes
from ..solve.collision_tasks import ClearanceTask, ContactTask, SelfCollisionTask
from ..solve.configuration import FREEDOMS, HandConfiguration, per_freedom
from ..solve.limits import HUMAN_LIMITS
from ..solve.optimiser import OptimiserSettings, Task, minimise
from ..solve.target_tasks import PostureTask

BULK_ROWS, SKIN_ROWS = 40, 72  # how many of the nearest probes count in a step, of the bulk's and of the skin's
PIVOT_OFFSET = np.array([0, -0.04, 0])  # metres from the middle knuckle: the wrist turns about where the prop is
CONTACT_STEPS = OptimiserSettings(
    step_scale=per_freedom(shift=1e3, turn=60.0, hinge=35.0),  # a unit of step moves the skin about a millimetre
    initial_damping=0.02,
    damping_boost=0.02,
    longest_step=12.0,  # so that a finger cannot jump a wall
)


@dataclass(frozen=True)
class PostureStiffness:
    """How firmly a hand keeps to its posture. The defaults let a first guess at a grasp move as far as it needs to."""

    position: float = 25.0  # millimetres of residual for a metre that the hand shifts
    rotation: float = 3.0  # millimetres for a radian that it turns
    fingers: float = 1.0  # a factor on FingerPrior


FIXED_WRIST = PostureStiffness(position=1e4, rotation=1e3)  # so stiff that only the fingers move


@dataclass(frozen=True)
class FingerPrior:
    """Millimetres of residual for a radian. Hinges that move together in a real hand are cheap to move together."""

    spread: float = 5.0  # fingers bend far more readily than they spread
    knuckle: float = 1.3
    middle: float = 1.5
    last: float = 1.2
    thumb: tuple[float, ...] = (2.2, 2.5, 4.0, 3.2, 2.6)  # in the order of its hinges; it twists the least
    tendon: float = 5.5  # on a last joint's departure from its share of the middle one's bend
    tendon_share: float = 0.65  # no unit
    # On the difference between two neighbouring fingers, so that idle fingers follow the working ones.
    neighbour_knuckle: float = 3.2
    neighbour_middle: float = 2.2
    neighbour_spread: float = 3.0
    neighbour_curl: float = 1.0  # the knuckle and the middle joint together
    index_coupling: float = 0.7  # a factor on those four for the index, which is the freest finger

    def matrix(self) -> Array:
        """Return the (21, 21) stiffness of the hinges, in square millimetres per square radian."""
        hinge = np.eye(HINGES)
        rows = [
            self.spread * hinge[SPREAD],
            self.knuckle * hinge[KNUCKLE],
            self.middle * hinge[MIDDLE],
            self.last * hinge[LAST],
            np.array(self.thumb)[:, None] * hinge[THUMB],
            self.tendon * (hinge[LAST] - self.tendon_share * hinge[MIDDLE]),
        ]
        coupled = (
            (hinge[KNUCKLE], self.neighbour_knuckle),
            (hinge[MIDDLE], self.neighbour_middle),
            (hinge[SPREAD], self.neighbour_spread),
            (hinge[KNUCKLE] + hinge[MIDDLE], self.neighbour_curl),
        )
        for first, second, coupling in ((0, 1, self.index_coupling), (1, 3, 1.0), (3, 2, 1.0)):
            rows += [coupling * weight * (group[first] - group[second])[None] for group, weight in coupled]
        stacked = np.concatenate(rows)
        return stacked.T @ stacked


@dataclass(frozen=True, eq=False)
class ContactProblem:
    """A batch of B hands, each with its own posture to stay near and its own pads to touch with."""

    body: HandBody
    probes: Probes
    prop: Distance
    surroundings: Distance
    posture: Posture  # (B,)
    pads: Array  # (B, len(PADS)) how strongly each is drawn to the prop: 0 is not at all, and 1 is usual
    stiffness: PostureStiffness = PostureStiffness()
    margin: Array | float = 0.0  # metres of clearance, as in ClearanceTask: from the prop, then from the surroundings
    touch: tuple[int, Array] | None = None  # a pad that is drawn to one point, not to the nearest surface
    rows: int = BULK_ROWS


@dataclass(frozen=True, eq=False)
class ContactSolution:
    """The solved postures of a batch, and how well each one fits."""

    posture: Posture  # (B,)
    cost: Array  # (B,) square millimetres
    depth: Array  # (B,) metres, of the deepest probe in anything, the hand included
    gaps: Array  # (B, len(PADS)) metres between each pad and the prop


def solve_contacts(
    problem: ContactProblem,
    start: Posture,
    steps: int,
    extra_tasks: Sequence[Task[HandConfiguration]] = (),
    settings: OptimiserSettings = CONTACT_STEPS,
) -> ContactSolution:
    """Return the batch after `steps` steps from `start`. With no steps, it measures `start` as it is."""
    body = problem.body
    hand = HandConfiguration(body.model, start, body.model.joints[4] + PIVOT_OFFSET)
    tasks: list[Task[HandConfiguration]] = [
        ClearanceTask(problem.probes, (problem.prop, problem.surroundings), problem.rows, problem.margin),
        SelfCollisionTask(body.knots, body.knot_gaps),
        ContactTask(problem.probes, problem.prop, problem.pads, problem.touch),
        PostureTask(hand.with_posture(problem.posture), _stiffness_matrix(problem.stiffness)),
        *extra_tasks,
    ]
    solution = minimise(hand, tasks, HUMAN_LIMITS, settings, steps)
    clearances, between_fingers, gaps, *_ = solution.errors
    depth = -np.minimum(clearances.min(axis=1), between_fingers.min(axis=1))
    return ContactSolution(solution.configuration.posture, solution.cost, depth, gaps)


@lru_cache
def _stiffness_matrix(stiffness: PostureStiffness) -> Array:
    """Return the (27, 27) stiffness, in square millimetres per square metre or radian."""
    matrix = np.zeros((FREEDOMS, FREEDOMS))
    matrix[:6, :6] = np.diag(np.repeat([stiffness.position, stiffness.rotation], 3) ** 2)
    matrix[6:, 6:] = stiffness.fingers**2 * FingerPrior().matrix()
    return matrix
