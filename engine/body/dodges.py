"""Where no place of the elbow keeps an arm clear, or a lean runs into something, the shoulder and the back give way."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Array, length, transform
from ..scene.world import Spheres
from .choices import anticipated, cheapest_path, near_times, smoothed, telling_frames
from .elbow import AROUND, SWIVELS, ArmChain, ArmPoses, arm_poses, collision_costs, overlap_cost
from .posed_body import PosedBody
from .scenery import Scenery
from .trunk import Spine
from .turns import applied, matrices_of

# For the right arm, in degrees: the back bends forwards, tilts that shoulder up and turns it forwards; then the
# clavicle rises and comes forward.
DODGES = np.radians(
    [
        (0, 0, 0, 0, 0),
        (0, 0, 0, 0, 18),
        (0, 0, 0, 18, 8),
        (0, 0, 14, 6, 18),
        (0, 0, 28, 6, 22),
        (10, 0, 8, 12, 10),
        (4, 9, 0, 18, 5),
        (0, 0, -14, 6, -10),
        (0, -9, 0, 8, 0),
        (-7, 0, 0, 0, -8),
        (-10, 0, 22, 0, 15),
        (8, -3, 0, -6, 0),
        (15, -6, 0, -8, 0),
    ]
)
LEVERS = np.array([2.0, 2.0, 1.0, 0.7, 0.7])  # how much each of those angles shows
EFFORT, STEADINESS = 12.0, 3.0  # as in ElbowCosts: for a squared radian of those, and of that in a second
TROUBLE = 5.0  # the cost of collisions from which dodges are tried: about that of touching with two stations
SMOOTHING = 0.12  # seconds
STRAINED = 1.25  # the share of its range that a wrist uses before they are tried for its sake
KINKED = np.radians(33)  # likewise for its whole bend
EASY_SPAN = 0.98  # share of its length that an arm may span, since the smoothing of a dodge takes up the rest
SHORT_WEIGHT = 8.0  # a wrist that falls short counts as so many times that overlap: the hand leaves its prop
LEAN_WEIGHT = 3.0  # likewise for the trunk, which meets things at one place where an arm does at several
LEAST_LEAN = 1e-3  # in any entry of a lean's matrix, under which the back counts as upright
COARSE_SWIVELS = SWIVELS[::2]


@dataclass(frozen=True, eq=False)
class Shoulder:
    """An arm on its clavicle, over T frames."""

    arm: ArmChain  # with the shoulder where the character's own animation has it
    scenery: Scenery
    pivot: Array | None  # (T, 3) the clavicle's head; None if it has none
    turns: Array  # (T, 3) the clavicle's rotation vectors
    hand: Array  # (T, N, 3) centres of the hand's largest spheres
    hand_radii: Array

    def chain(self, frames: Array, more: Array | float = 0.0) -> ArmChain:
        """Return the arm at some frames, with the clavicle turned, and further by (F, 3) rotation vectors."""
        arm = self.arm.at(frames)
        if self.pivot is None:
            return arm
        lever = applied(matrices_of(self.turns[frames] + more), arm.shoulder - self.pivot[frames])
        return replace(arm, shoulder=self.pivot[frames] + lever)


@dataclass(frozen=True, eq=False)
class UpperBody:
    """All that can give way, over T frames."""

    body: PosedBody  # upright
    spine: Spine
    turns: Array  # (T, 3) the back's rotation vectors
    shoulders: tuple[Shoulder, ...]
    idle: Spheres | None  # an arm that keeps its own animation, and goes with the back

    def leaning(self, frames: Array, more: Array | float = 0.0) -> PosedBody:
        """Return the body at some frames, with the back turned, and further by (F, 3) rotation vectors."""
        return self.body.at(frames).leaning(self.spine.at(frames).motion(self.turns[frames] + more))

    def lean_depths(self, frames: Array, body: PosedBody) -> tuple[Array, Array, Array]:
        """Return how much deeper a `body` is in the scenery than upright, with its (F, N, 3) spheres and radii."""
        depths, centres, radii = self._depths(frames, body)
        if (rows := depths.any(axis=1)).any():
            depths[rows] -= self._depths(frames[rows], self.body.at(frames[rows]))[0]
        return depths, centres, radii

    def _depths(self, frames: Array, body: PosedBody) -> tuple[Array, Array, Array]:
        scenery, (centres, radii, _) = self.shoulders[0].scenery, body.probes()
        if self.idle:
            centres = np.concatenate([centres, transform(body.lean, self.idle.at(frames).centres)], axis=1)
            radii = np.r_[radii, self.idle.radii]
        gaps = scenery.furniture.at(frames).closest(centres, float(radii.max()))[0]
        return (
            np.maximum(radii - np.minimum(gaps, scenery.thing_gaps(frames, centres, float(radii.max()))), 0),
            centres,
            radii,
        )


def dodged(upper: UpperBody, fps: float) -> UpperBody:
    """Return the upper body with each arm's dodges added, one arm after the other."""
    for number in range(len(upper.shoulders)):
        upper = _dodged_for(upper, number, fps)
    return upper


def _dodged_for(upper: UpperBody, number: int, fps: float) -> UpperBody:
    shoulder = upper.shoulders[number]
    arm, count = shoulder.arm, len(upper.turns)
    frames = telling_frames(np.stack([arm.wrist, arm.shoulder], axis=1), arm.weight > 0, fps)
    if len(frames) == 0:
        return upper
    body = upper.leaning(frames)
    # An arm that is clear with its easiest elbow needs no look at the others.
    chain = shoulder.chain(frames)
    easiest = arm_poses(chain, body, COARSE_SWIVELS[arm_poses(chain, body, COARSE_SWIVELS).discomfort.argmin(1), None])
    trouble = _trouble(chain, easiest, collision_costs(chain, body, shoulder.scenery, frames, easiest))[:, 0]
    if (rows := trouble > TROUBLE).any():
        trouble[rows] = _arm_costs(shoulder, frames[rows], body.at(rows), 0.0)[1]
    troubled = frames[trouble + _lean_costs(upper, frames, body) > TROUBLE]
    if len(troubled) == 0:
        return upper

    tried = near_times(frames, troubled, AROUND * fps)
    some, effort = frames[tried], EFFORT * ((DODGES * LEVERS) ** 2).sum(axis=1)
    costs = np.tile(effort, (len(frames), 1))
    totals = _costs(upper, number, np.repeat(some, len(DODGES)), np.tile(DODGES, (len(some), 1)))
    costs[tried] += anticipated(totals.reshape(len(some), -1), some / fps)
    moves = STEADINESS * (((DODGES[:, None] - DODGES) * LEVERS) ** 2).sum(axis=2)
    angles = smoothed(DODGES[cheapest_path(costs, frames / fps, moves)], frames, count, SMOOTHING * fps)
    back, clavicle = _turns(upper.body, arm, np.arange(count), angles)
    shoulders = [*upper.shoulders]
    shoulders[number] = replace(shoulder, turns=shoulder.turns + clavicle)
    return replace(upper, turns=upper.turns + back, shoulders=tuple(shoulders))


def _turns(body: PosedBody, arm: ArmChain, frames: Array, angles: Array) -> tuple[Array, Array]:
    """Return the (F, 3) rotation vectors of the back and of the clavicle for (F, 5) angles as in DODGES."""
    mirror = np.array([1, 1, 1] if arm.side == "right" else [1, -1, -1]) * arm.weight[frames, None]
    vectors = angles[:, :3], np.c_[np.zeros(len(angles)), angles[:, 3:]]
    back, clavicle = (applied(body.axes[frames], mirror * each) for each in vectors)
    return back, clavicle


def _costs(upper: UpperBody, number: int, frames: Array, angles: Array) -> Array:
    """Return the (F,) costs to the whole upper body of one arm's dodge."""
    back, clavicle = _turns(upper.body, upper.shoulders[number].arm, frames, angles)
    body = upper.leaning(frames, back)
    costs = _arm_costs(upper.shoulders[number], frames, body, clavicle)[0] + _lean_costs(upper, frames, body)
    for other in upper.shoulders[:number] + upper.shoulders[number + 1 :]:  # its own elbow will see to the rest
        costs += _reach_costs(other, frames, body, other.chain(frames))
    return costs


def _arm_costs(shoulder: Shoulder, frames: Array, body: PosedBody, clavicle: Array | float) -> tuple[Array, Array]:
    """Return the (F,) costs of an arm with its best elbow, and its `_trouble`."""
    arm = shoulder.chain(frames, clavicle)
    poses = arm_poses(arm, body, COARSE_SWIVELS)
    collisions = collision_costs(arm, body, shoulder.scenery, frames, poses)
    best, reach = (poses.discomfort + collisions).argmin(axis=1), _reach_costs(shoulder, frames, body, arm)
    rows = np.arange(len(frames))
    return (poses.discomfort + collisions)[rows, best] + reach, _trouble(arm, poses, collisions)[rows, best]


def _trouble(arm: ArmChain, poses: ArmPoses, collisions: Array) -> Array:
    """Return the (F, K) costs of collisions, and more than TROUBLE where the wrist is strained."""
    return collisions + 2 * TROUBLE * ((poses.strain > STRAINED) | (poses.bend > KINKED)) * (arm.weight == 1)[:, None]


def _reach_costs(shoulder: Shoulder, frames: Array, body: PosedBody, arm: ArmChain) -> Array:
    """Return the (F,) costs of a wrist that falls short, and of a trunk that is in the hand."""
    way = arm.wrist - transform(body.lean, arm.shoulder[:, None])[:, 0]
    short = (length(way) - EASY_SPAN * (arm.upper + arm.forearm)) * (arm.weight == 1)
    sunk = (shoulder.hand_radii - body.distance(shoulder.hand[frames])).max(axis=1) * (arm.weight > 0)
    return overlap_cost(SHORT_WEIGHT * short) + overlap_cost(sunk)


def _lean_costs(upper: UpperBody, frames: Array, body: PosedBody) -> Array:
    costs, rows = np.zeros(len(frames)), np.flatnonzero(np.abs(body.lean - np.eye(4)).max(axis=(1, 2)) > LEAST_LEAN)
    if len(rows):
        depths = upper.lean_depths(frames[rows], body.at(rows))[0]
        costs[rows] = overlap_cost(LEAN_WEIGHT * depths.max(axis=1))
    return costs
