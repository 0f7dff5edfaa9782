"""The whole-body solve: the hips, the back, the neck and the head, for all that the hands, feet and eyes ask.

Its space goes with the hips as the user and the blocking have them, and stays upright: X is to the left, Y behind, and
lengths are adult metres. A configuration is the hips' shift, and a rotation vector each for the hips, the back,
the neck and the head.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..arrays import Array, dot, length, rigid
from ..solve.trajectory import Residuals, solve_trajectory
from .turns import applied, matrices_of

SHIFT, HIPS, BACK, NECK, HEAD = (slice(first, first + 3) for first in range(0, 15, 3))
# How far each is from its preferred value for a cost of 1, in metres or in radians of pitch, roll and yaw.
SPREADS = np.array(
    [(0.05, 0.14, 0.025), (0.2, 0.05, 0.15), (0.16, 0.09, 0.18), (0.4, 0.15, 0.45), (0.45, 0.2, 0.6)]
).ravel()
SMOOTHING = np.repeat([0.11, 0.2, 0.17, 0.09, 0.09], 3)  # seconds over which each is smoothed
RANGES = np.radians([(85, 20, 35), (55, 30, 45), (32, 20, 35), (35, 25, 50)]).ravel()  # of the rotations, either way
MOST_ARCH = np.radians(8)  # backwards, of the hips and the back together. Nobody gets a hand low that way
CHEST, SKULL = -3, -1  # among the segments: the hips, each bone of the back, the neck and the head
STEPS = 10
KNEE_MASS = 0.06  # the share of the weight that goes forward with each knee
KNEE_SLACK = 0.1  # metres that keep a straight knee from snapping forward, in that estimate


@dataclass(frozen=True)
class PostureCosts:
    """A scale is the error that costs 1, in adult metres or in radians."""

    easy_span: float = 0.8  # the share of an arm's length from which the trunk goes after its wrist
    easy_scale: float = 0.1
    longest_span: float = 0.97  # that share at the most, since the clavicle adds a little
    longest_scale: float = 0.004
    kink_from: float = np.radians(20)  # between a hand and its forearm, from which the trunk goes after the elbow
    touch_kink_from: float = np.radians(42)
    kink_scale: float = np.radians(7)  # any less, and the body stoops to a cup
    balance_scale: float = 0.05  # of the centre of mass from where it is wanted
    footprint_scale: float = 0.005
    leg_scale: float = 0.001  # of a leg that would have to stretch
    shortest_leg: float = 0.31  # the share of a leg's length from the hip to the ankle, with the knee fully bent
    gaze_scale: float = 0.15
    pinned_turn_scale: float = 0.002  # of the head, while a prop is at the face
    pinned_scale: float = 0.0003
    range_scale: float = 0.03
    arch_scale: float = 0.005
    depth_scale: float = 0.004  # of the body in something
    softness: float = 0.004  # metres over which each limit sets in


COSTS = PostureCosts()


@dataclass(frozen=True, eq=False)
class Marks:
    """P points of the body."""

    places: Array  # (T, P, 3) before it is posed
    segments: Array  # (P,) the number of the segment that carries each

    def posed(self, rotations: Array, shifts: Array) -> Array:
        """Return their (..., T, P, 3) places, for segments with (..., T, S, 3, 3) and (..., T, S, 3) motions."""
        return applied(rotations[..., self.segments, :, :], self.places) + shifts[..., self.segments, :]


@dataclass(frozen=True, eq=False)
class Reach:
    shoulder: Marks
    wrist: Array  # (T, 3)
    soon: Array  # (T, 3) where the wrist is a moment later, which the trunk anticipates
    fingers: Array  # (T, 3) the direction of the hand
    lengths: Array  # (2, T) of the upper arm and the forearm
    weight: Array  # (T,)
    grips: bool = True  # it holds something. Nobody stoops to straighten a wrist that only touches


@dataclass(frozen=True, eq=False)
class Support:
    """Two legs, and the weight that they carry."""

    hips: Marks
    ankles: Array  # (T, 2, 3)
    lengths: Array  # (2,)
    longest: Array  # (T, 2) from each hip to its ankle
    masses: Marks
    shares: Array  # (P,) of the whole weight, at each of those
    load: Array  # (T, 2) what the hands, the feet and any prop add to the centre of mass
    centre: Array  # (T, 2) where that is wanted
    footprint: Array  # (T, 2) and how far from there it may be


@dataclass(frozen=True, eq=False)
class PostureProblem:
    step: float  # seconds between its T moments
    joints: Array  # (T, S, 3) about which each segment turns
    preferred: Array  # (T, 15)
    freedom: Array  # (T, 15) from 0, where a value keeps its preferred one, to 1
    reaches: tuple[Reach, ...]
    support: Support | None
    facing: Array  # (T, 3, 3) the turn that is wanted of the head
    looks: float  # how much that counts
    pinned: Array  # (T,) whether the head must have just that turn, and its mouth be at `mouth_goal`
    mouth: Marks
    mouth_goal: Array  # (T, 3)
    probes: Marks  # of balls under the skin
    clearance: Callable[[Array], tuple[Array, Array]]  # of those, at (T, P, 3) places, and its gradient

    def segments(self, departures: Array) -> tuple[Array, Array]:
        """Return the segments' (..., T, S, 3, 3) rotations and (..., T, S, 3) shifts, for (..., T, 15) departures."""
        return posed_segments(self.joints, self.preferred + self.freedom * departures)

    def solve(self, start: Array) -> Array:
        """Return the (T, 15) departures from the preferred configuration."""
        return solve_trajectory(self._residuals_near, start, (SMOOTHING / self.step) ** 2 / SPREADS, STEPS)

    def _residuals_near(self, near: Array) -> Residuals:
        centres = self.probes.posed(*self.segments(near))
        gaps, normals = self.clearance(centres)
        close = gaps.min(axis=0) < 20 * COSTS.depth_scale
        probes = Marks(self.probes.places[:, close], self.probes.segments[close])

        def residuals(departures: Array) -> Array:
            motions = self.segments(departures)
            sunk = -gaps[:, close] - dot(probes.posed(*motions) - centres[:, close], normals[:, close])
            turns = (self.preferred + self.freedom * departures)[..., HIPS.start :]
            arch = -turns[..., :1] - turns[..., BACK.start - HIPS.start, None]
            parts = [
                departures / SPREADS,
                _beyond(sunk) / COSTS.depth_scale,
                _beyond(np.abs(turns) - RANGES) / COSTS.range_scale,
                _beyond(arch - MOST_ARCH) / COSTS.arch_scale,
            ]
            parts += [*self._head(*motions), *(_reach(each, *motions) for each in self.reaches)]
            return np.concatenate([*parts, *(_support(self.support, *motions) if self.support else ())], axis=-1)

        return residuals

    def _head(self, rotations: Array, shifts: Array) -> list[Array]:
        error = rotations[..., SKULL, :, :] @ self.facing.swapaxes(1, 2)
        turn = (error - error.swapaxes(-1, -2))[..., [2, 0, 1], [1, 2, 0]] / 2
        weights = np.where(self.pinned, 1 / COSTS.pinned_turn_scale, self.looks / COSTS.gaze_scale)
        astray = self.mouth.posed(rotations, shifts)[..., 0, :] - self.mouth_goal
        return [weights[:, None] * turn, self.pinned[:, None] * astray / COSTS.pinned_scale]


def posed_segments(joints: Array, configuration: Array) -> tuple[Array, Array]:
    """Return the motions of segments with (T, S, 3) joints, in (..., T, 15) configurations. The back bends evenly."""
    bones = joints.shape[1] - 3
    vectors = configuration[..., HIPS.start :].reshape(*configuration.shape[:-1], 4, 3) / [[1], [bones], [1], [1]]
    turns = matrices_of(vectors.reshape(-1, 3)).reshape(*vectors.shape, 3)
    rotation, shift, rotations, shifts = np.eye(3), configuration[..., SHIFT], [], []
    for segment, kind in enumerate((0, *[1] * bones, 2, 3)):
        joint = applied(rotation, joints[:, segment]) + shift
        rotation = rotation @ turns[..., kind, :, :]
        shift = joint - applied(rotation, joints[:, segment])
        rotations.append(rotation)
        shifts.append(shift)
    return np.stack(rotations, axis=-3), np.stack(shifts, axis=-2)


def segment_motions(joints: Array, configuration: Array) -> Array:
    """Return `posed_segments` as (T, S, 4, 4) transforms."""
    return rigid(*posed_segments(joints, configuration))


def _beyond(excess: Array, softness: float = COSTS.softness) -> Array:
    """Return the excess where it is well above zero, and nothing where it is well below."""
    return np.where(excess > softness, excess, np.maximum(excess + softness, 0) ** 2 / (4 * softness))


def _reach(reach: Reach, rotations: Array, shifts: Array) -> Array:
    shoulder = reach.shoulder.posed(rotations, shifts)[..., 0, :]
    (upper, forearm), span = reach.lengths, reach.lengths.sum(axis=0)
    easy = _beyond(length(reach.soon - shoulder) - COSTS.easy_span * span, COSTS.easy_scale / 3)
    longest = _beyond(length(reach.wrist - shoulder) - COSTS.longest_span * span)
    # The wrist is straight only if the upper arm reaches the place behind the hand where the elbow then is.
    kink = (length(reach.wrist - forearm[:, None] * reach.fingers - shoulder) - upper) / forearm
    kink = (
        _beyond(kink - (COSTS.kink_from if reach.grips else COSTS.touch_kink_from), COSTS.kink_scale) / COSTS.kink_scale
    )
    firm = reach.weight**4
    return np.stack(
        [reach.weight * easy / COSTS.easy_scale, firm * longest / COSTS.longest_scale, firm * kink], axis=-1
    )


def _support(support: Support, rotations: Array, shifts: Array) -> list[Array]:
    spans = length(support.hips.posed(rotations, shifts) - support.ankles)
    off = (support.shares @ support.masses.posed(rotations, shifts))[..., :2] + support.load - support.centre
    off[..., 1] -= (
        KNEE_MASS * np.sqrt(np.maximum(support.lengths**2 - spans**2, 0) + KNEE_SLACK**2).sum(axis=-1) / 2
        - KNEE_MASS * KNEE_SLACK
    )
    return [
        _beyond(spans - support.longest, COSTS.leg_scale) / COSTS.leg_scale,
        _beyond(COSTS.shortest_leg * support.lengths - spans) / COSTS.longest_scale,
        off / COSTS.balance_scale,
        _beyond(np.abs(off) - support.footprint) / COSTS.footprint_scale,
    ]
