"""Where to stand to work a door or a drawer, and the step that gives way to it or follows it.

Lengths are adult metres on the floor. A standpoint is a place and a heading, and a stride is a change of both.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.spatial import cKDTree

from ..arrays import Array, dot, length, transform, unit
from ..scene.joint import Joint
from .joint_actions import JointStep
from .joint_values import is_door

Room = Callable[[Array], Array]  # from (N, 2) places to their distances from the nearest obstacle
MOMENTS, OUTLINE_STRIDE = 6, 5  # of a part's way that are judged, and every how many of its points
BEARINGS, DISTANCES = np.radians(np.arange(0, 360, 12)), np.arange(0.38, 0.85, 0.07)  # from the handle to the body
STRIDE_WAYS, STRIDE_LENGTHS = np.radians(np.arange(0, 360, 30)), np.array([0.15, 0.28, 0.42, 0.56, 0.7])
TURNS_AFTER = 0.6  # the share of the handle's change of bearing that a body which steps turns by
FOLLOWS_A_DOOR = 0.35  # the share of its swing by which the easiest side turns; a person stays before the opening
SHORTLIST = 300  # of the pairs of a standpoint and a stride, whose room is measured
DIFFERENT = 0.2  # between two standpoints that are both worth trying


@dataclass(frozen=True)
class StanceCosts:
    """A scale is the amount whose square costs 1."""

    easy_reach: tuple[float, float] = (0.38, 0.5)  # from the middle of the body to the hand
    hangs_to: float = 0.48  # below the shoulders. A hand that is lower needs a bow, and room for that
    bow_room: float = 0.42  # for each metre lower
    near_scale: float = 0.05
    far_scale: float = 0.14
    bearing_scale: float = np.radians(45)  # of the hand, from straight ahead
    slant_scale: float = np.radians(62)  # between the handle's normal and the way to the body
    clearance: float = 0.25  # from the middle of the body to the part
    crouched_clearance: float = 0.4  # the same where the knees stick out
    clearance_scale: float = 0.03
    room: float = 0.26  # from the middle of the body to anything else
    room_scale: float = 0.04
    in_front: float = 0.25  # of the shut part, which the body should be
    front_scale: float = 0.08
    stepping: float = 0.35  # for any step
    crouched_stepping: float = 3.0
    stride_scale: float = 0.6
    errand_reach: float = 0.55  # to the places that other steps go to
    errand_scale: float = 0.15


COSTS = StanceCosts()


@dataclass(frozen=True, eq=False)
class Course:
    """A part on its way, at K moments."""

    places: Array  # (K, 3) of the hand
    normals: Array  # (K, 3) the level directions from which it is easiest to hold
    outlines: Array  # (K, N, 3) points of the part
    front: Array  # (2, 3) the hand's place when the part is shut, and the level direction that the thing faces

    @staticmethod
    def of(step: JointStep, joint: Joint, start: float, goal: float) -> Course:
        """Return a step's course in the user's space, for the first hold of its part."""
        part = step.mechanism
        hold, motions = part.holds[0], joint.motion(np.r_[np.linspace(start, goal, MOMENTS), joint.shut])
        places = transform(motions, step.scale * hold.centre[None])[:, 0]
        ajar = np.linspace(start, goal, MOMENTS) - joint.shut
        turning = joint.motion(FOLLOWS_A_DOOR * ajar)[:, :3, :3] @ part.facing
        normals = turning if is_door(part) else np.tile(part.facing, (MOMENTS, 1))
        outlines = transform(motions[:-1], step.scale * part.points[::OUTLINE_STRIDE])
        return Course(places[:-1], normals, outlines, np.array([places[-1], part.facing]))

    def moved(self, matrix: Array) -> Course:
        """Return it under a (4, 4) transform with a uniform scale."""
        turn = matrix[:3, :3] / length(matrix[:3, 0])
        front = np.array([transform(matrix, self.front[:1])[0], turn @ self.front[1]])
        places, outlines = transform(matrix, self.places), transform(matrix, self.outlines)
        return replace(self, places=places, normals=self.normals @ turn.T, outlines=outlines, front=front)

    @cached_property
    def _trees(self) -> list[cKDTree]:
        return [cKDTree(outline[:, :2]) for outline in self.outlines]

    def gaps(self, places: Array) -> Array:
        """Return the (..., K) level distances from (..., K, 2) places to the part at each moment."""
        ample = 2 * COSTS.crouched_clearance
        gaps = [tree.query(places[..., n, :], distance_upper_bound=ample)[0] for n, tree in enumerate(self._trees)]
        return np.minimum(np.stack(gaps, axis=-1), ample)


@dataclass(frozen=True, eq=False)
class Stances:
    """The standpoints and strides with which one course can be worked."""

    course: Course
    room: Room
    shoulders: float  # their height
    crouched: bool = False
    ahead: float = 0.0  # of the feet, that a crouch takes the shoulders
    errands: Array | None = None  # (N, 2) other places that should be within reach

    def best(self) -> tuple[list[Array], float]:
        """Return some different (3,) standpoints, the best first, and the cost of that one."""
        bearings, distances = (each.ravel() for each in np.meshgrid(BEARINGS, DISTANCES + self.ahead))
        places = self.course.places[0, :2] - distances[:, None] * _forward(bearings)
        ahead = self.course.places[: MOMENTS // 2, :2].mean(axis=0) - places
        starts = np.c_[places, _heading(ahead)]
        starts = starts[np.argsort(self._lacking(starts[:, :2]), kind="stable")[: len(starts) // 2]]
        costs = self._costs(starts)[0].min(axis=1)
        found: list[Array] = []
        for row in np.argsort(costs, kind="stable")[: np.isfinite(costs).sum()]:
            if all(length(starts[row, :2] - other[:2]) > DIFFERENT for other in found):
                found.append(starts[row])
        return found, float(costs.min())

    def stride_from(self, standpoint: Array) -> tuple[Array, float]:
        """Return the best (3,) stride from a (3,) standpoint, which may be none, and its cost."""
        (costs,), (strides,) = self._costs(standpoint[None])
        return strides[costs.argmin()], float(costs.min())

    def _lacking(self, places: Array) -> Array:
        """Return the (N,) costs of (N, 2) places for too little room, and for not being in front of the thing."""
        shut, facing = self.course.front[:, :2]
        cramped = np.maximum(COSTS.room - self.room(places), 0) / COSTS.room_scale
        return cramped**2 + (np.maximum(COSTS.in_front - (places - shut) @ facing, 0) / COSTS.front_scale) ** 2

    def _costs(self, starts: Array) -> tuple[Array, Array]:
        """Return the (N, S) costs of each stride from each of (N, 3) standpoints, and those (N, S, 3) strides."""
        hands, normals = self.course.places[:, :2], self.course.normals[:, :2]
        shifts = np.r_[np.zeros((1, 2)), (STRIDE_LENGTHS[:, None, None] * _forward(STRIDE_WAYS)).reshape(-1, 2)]
        shares, steps = np.linspace(0, 1, MOMENTS), length(shifts) > 0
        places = starts[:, None, None, :2] + shifts[:, None] * shares[:, None]
        ways = hands - places
        bearings = _wrapped(_heading(ways) - starts[:, None, None, 2])
        turns = TURNS_AFTER * bearings[..., -1] * steps
        bow = COSTS.bow_room * np.maximum(self.shoulders - self.course.places[:, 2] - COSTS.hangs_to, 0)
        reach, (near, far) = length(ways) - bow - self.ahead, COSTS.easy_reach
        slant = np.arccos(dot(-unit(ways), unit(normals)).clip(-1, 1)) * length(normals)
        arm = (
            (np.maximum(near - reach, 0) / COSTS.near_scale) ** 2
            + (np.maximum(reach - far, 0) / COSTS.far_scale) ** 2
            + ((bearings - turns[..., None] * shares) / COSTS.bearing_scale) ** 2
            + (slant / COSTS.slant_scale) ** 2
        )
        clearance = max(COSTS.crouched_clearance * self.crouched, COSTS.clearance + self.ahead)
        costs = arm.mean(axis=-1) + (length(shifts) / COSTS.stride_scale) ** 2
        costs += (
            np.maximum(clearance + bow / 2 - self.course.gaps(places), 0).max(axis=-1) / COSTS.clearance_scale
        ) ** 2
        costs += steps * (COSTS.crouched_stepping if self.crouched else COSTS.stepping)
        for errand in () if self.errands is None else self.errands:
            costs += (np.maximum(length(places[..., -1, :] - errand) - COSTS.errand_reach, 0) / COSTS.errand_scale) ** 2
        costs += self._lacking(starts[:, :2])[:, None] / 2
        some = np.unravel_index(np.argsort(costs, axis=None, kind="stable")[:SHORTLIST], costs.shape)
        measured = np.full(costs.shape, np.inf)
        measured[some] = costs[some] + self._lacking(places[..., -1, :][some]) / 2
        return measured, np.concatenate([np.broadcast_to(shifts, (*turns.shape, 2)), turns[..., None]], axis=-1)


def _forward(headings: Array) -> Array:
    return np.stack([np.sin(headings), -np.cos(headings)], axis=-1)


def _heading(ways: Array) -> Array:
    return np.arctan2(ways[..., 0], -ways[..., 1])


def _wrapped(angles: Array) -> Array:
    return (angles + np.pi) % (2 * np.pi) - np.pi
