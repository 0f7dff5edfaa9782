"""The person whose hands these are."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.spatial.transform import Rotation, RotationSpline

from ..arrays import Array, length, rigid, transform
from ..hand.skeleton import Side
from .mesh import Mesh

# An adult at a table, in the performer's own space: X to their left, Y behind them, Z above the table.
LANDMARKS = {
    "chest": (0.0, -0.08, 0.18),
    "mouth": (0.0, -0.11, 0.40),
    "eyes": (0.0, -0.10, 0.47),
    "head": (0.0, -0.01, 0.46),
    "right_ear": (-0.075, -0.01, 0.45),
    "left_ear": (0.075, -0.01, 0.45),
    "right_shoulder": (-0.18, 0.0, 0.28),
    "left_shoulder": (0.18, 0.0, 0.28),
}
ALONG_FOREARM = np.array([0.05, 0.1, 0.15, 0.2])  # from the wrist, of the spheres that stand for a forearm
EASY_REACH = 0.44  # from the middle of the body to a prop on the table
SWAYS = 0.15  # metres that a body can stray without walking
FURTHEST = 0.95  # from the chest to anything that a hand can get to, leaning


@dataclass(frozen=True, eq=False)
class BodyMotion:
    """How a performer moves away from the pose for which the clip is drawn. After the last time it keeps still."""

    times: Array  # (T,) seconds from the clip's start
    body: Array  # (T, 4, 4) rigid, in world space, and always upright
    head: Array  # (T, 4, 4) likewise, but free to tilt
    middle: Array  # (3,) between the shoulders, before any of it
    shot_seconds: float = 0.0  # a prop that is still in the hand is carried on until then, if the body goes anywhere

    @cached_property
    def _splines(self) -> list[tuple[RotationSpline, CubicSpline]]:
        times, paths = self.times, (self.body, self.head)
        return [
            (RotationSpline(times, Rotation.from_matrix(p[:, :3, :3])), CubicSpline(times, p[:, :3, 3])) for p in paths
        ]

    def at(self, times: Array) -> tuple[Array, Array]:
        """Return the (T, 4, 4) motions of the body and of the head."""
        times = times.clip(self.times[0], self.times[-1])
        body, head = (rigid(turns(times).as_matrix(), places(times)) for turns, places in self._splines)
        return body, head

    def walks(self, start: float, end: float, scale: float) -> bool:
        """Return whether the body goes anywhere between two times, and does not only sway."""
        path = transform(
            self.at(np.r_[start, self.times[(self.times > start) & (self.times < end)], end])[0], self.middle[None]
        )
        return bool(end > start and length(path - path[0]).max() > SWAYS * scale)


@dataclass(frozen=True, eq=False)
class Performer:
    """The person whose hands these are."""

    position: Array  # (3,): the middle of the body, at the height of a table that it would work at
    heading: float = 0.0  # radians about Z; at zero it faces -Y, as Blender characters do
    size: float = 1.0  # 1 for an adult; it follows the hands when they are scaled to the prop
    landmarks: dict[str, Array] | None = None  # in place of LANDMARKS, and like them at a size of 1
    motion: BodyMotion | None = None
    name: str = ""  # by which a prompt can call it; a character's is its armature's
    hand_scale: float | None = None  # the final scale of its hands; None leaves that to the request
    # Closed meshes that are wound outwards, named "head" and "trunk", in the space of LANDMARKS. None is an adult's.
    colliders: tuple[Mesh, ...] | None = None
    is_seen: bool = False  # it is a character, whose arms and trunk show
    forearm_radii: tuple[float, ...] = (0.026, 0.03, 0.035, 0.038)  # at a size of 1, at each of ALONG_FOREARM
    hand_padding: float = 0.0  # metres by which its hand, at a real one's size, is bulkier than the floating hand
    arm_lengths: tuple[float, float] = (0.31, 0.26)  # metres of the upper arm and the forearm, at a size of 1

    @property
    def rotation(self) -> Array:
        """(3, 3) from the performer's own space to the world."""
        cosine, sine = np.cos(self.heading), np.sin(self.heading)
        return np.array([[cosine, -sine, 0], [sine, cosine, 0], [0, 0, 1]])

    @property
    def forward(self) -> Array:
        return -self.rotation[:, 1]

    @property
    def moves_until(self) -> float:
        return float(self.motion.times[-1]) if self.motion else 0.0

    @cached_property
    def walks(self) -> bool:
        return bool(self.motion and self.motion.walks(0.0, self.moves_until, self.size))

    def outward(self, side: Side) -> Array:
        """Return the horizontal direction from the body's middle towards one shoulder."""
        return self.rotation[:, 0] * (1 if side == "left" else -1)

    def moved(self, matrix: Array) -> Performer:
        """Carried by a (4, 4) transform that keeps it upright and has a uniform scale."""
        position, size = transform(matrix, self.position[None])[0], self.size * float(length(matrix[:3, 0]))
        heading = self.heading + float(np.arctan2(matrix[1, 0], matrix[0, 0]))
        return replace(self, position=position, heading=heading, size=size, motion=None)

    def landmark(self, name: str) -> Array:
        """Return one of LANDMARKS, in world space."""
        return self.position + self.size * (self.rotation @ (self.landmarks or LANDMARKS)[name])
