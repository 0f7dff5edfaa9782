"""The swing of an arm through a release: its wind-up, the prop's launch, and the follow-through."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.interpolate import BPoly
from scipy.spatial.transform import Rotation

from ...arrays import Array, length, rigid, transform, unit
from .curves import coming_to_rest
from .physics import Launch

FOLLOWS_FOR = 1.25  # metres that the release's speed would cover in the time of the follow-through, at most
QUICKEST = 0.06  # seconds of a swing


def about(pivot: Array, changes: Array) -> Array:
    """Return the (B, 4, 4) motions of (B, 6) shifts and rotation vectors, which turn about a (3,) point."""
    rotations = Rotation.from_rotvec(changes[:, 3:]).as_matrix()
    return rigid(rotations, pivot + changes[:, :3] - rotations @ pivot)


@dataclass(frozen=True, eq=False)
class Swing:
    """Changes are (6,) shifts and rotation vectors from the release, about the wrist. Times count from the release."""

    launch: Launch
    wrist: Array  # (3,) at the release; for two hands, the point between theirs
    cocked: Array  # the change at the end of the wind-up
    finish: Array  # and at the end of the follow-through
    longest_follow: float  # seconds

    @cached_property
    def _rate(self) -> Array:
        """(6,) the change per second at the release, which gives the prop its velocity and spin."""
        launch = self.launch
        return np.r_[launch.velocity + np.cross(launch.spin, self.wrist - launch.place), launch.spin]

    @cached_property
    def seconds(self) -> float:
        """From the end of the wind-up to the release. It is 0 without a wind-up."""
        return swing_seconds(self.cocked, self.launch.velocity) if self.cocked.any() else 0.0

    @cached_property
    def follow_seconds(self) -> float:
        return follow_seconds(self.longest_follow, float(length(self.launch.velocity)))

    @cached_property
    def _curves(self) -> tuple[BPoly, BPoly]:
        pull = np.r_[self.launch.gravity, np.zeros(3)] * (self.seconds > 0)
        return (
            coming_to_rest(-self._rate, pull, self.cocked, max(self.seconds, QUICKEST)),
            coming_to_rest(self._rate, pull, self.finish, self.follow_seconds),
        )

    def changes(self, seconds: Array) -> Array:
        """Return the (T, 6) changes at (T,) seconds."""
        before, after = self._curves
        return before((-seconds).clip(0, self.seconds)) + after(seconds.clip(0, self.follow_seconds))

    def poses(self, changes: Array) -> Array:
        """Return the (T, 4, 4) poses that the prop has for (T, 6) changes, or would have if it stayed in the hand."""
        return about(self.wrist, changes) @ self.launch.pose

    def change_to(self, pose: Array) -> Array:
        """Return the (6,) change that gives the prop a (4, 4) pose."""
        motion = pose @ np.linalg.inv(self.launch.pose)
        shift = transform(motion, self.wrist[None])[0] - self.wrist
        return np.r_[shift, Rotation.from_matrix(motion[:3, :3]).as_rotvec()]

    def prop(self, seconds: Array) -> Array:
        """Return the prop's (T, 4, 4) poses: in the hand, and then in free flight."""
        return np.where(seconds[:, None, None] < 0, self.poses(self.changes(seconds)), self.launch(seconds))


def swing_seconds(cocked: Array, velocity: Array) -> float:
    """Return the time in which a hand that speeds up evenly comes from a (6,) wind-up, and has a (3,) velocity."""
    speed = float(length(velocity))
    return max(-2 * float(cocked[:3] @ unit(velocity)) / speed, QUICKEST) if speed else 0.0


def follow_seconds(longest: float, speed: float) -> float:
    return min(longest, FOLLOWS_FOR / max(speed, FOLLOWS_FOR))
