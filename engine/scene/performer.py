"""The person whose hands these are."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.spatial.transform import Rotation, RotationSpline

from ..arrays import Array, length, rigid, transform
from ..hand.skeleton import Side
from .blocking import Blocking, Legs, Mobility, carriage_of, in_world, nodding_of
from .mesh import Mesh
from .view import View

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
FACE = ("mouth", "eyes", "right_ear", "left_ear")
ALONG_FOREARM = np.array([0.05, 0.1, 0.15, 0.2])  # from the wrist, of the spheres that stand for a forearm
EASY_REACH = 0.44  # from the middle of the body to a prop on the table
SHELF = 0.14  # metres below the shoulders, from which on a surface is too high to work at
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
    blocking: Blocking = field(default_factory=Blocking)  # on top of all that, as the performer's own
    mobility: Mobility | None = None
    floor: Array | None = None  # (4, 4) from the space of stances to the world, for a performer without legs

    @cached_property
    def _splines(self) -> list[tuple[RotationSpline, CubicSpline]]:
        times, paths = self.times, (self.body, self.head)
        return [
            (RotationSpline(times, Rotation.from_matrix(p[:, :3, :3])), CubicSpline(times, p[:, :3, 3])) for p in paths
        ]

    def at(self, times: Array) -> tuple[Array, Array]:
        """Return the (T, 4, 4) motions of the body and of the head."""
        (body, head), mobility = self._own(times), self.mobility
        if mobility and mobility.head is not None and len(self.blocking.nods):
            head = head @ in_world(mobility.head, nodding_of(self.blocking.nod_at(times)))
        floor = mobility.legs.feet if mobility and mobility.legs else self.floor
        if floor is not None and len(self.blocking.stances):
            carriage = in_world(floor, carriage_of(self.blocking.stance_at(times)))
            return carriage @ body, carriage @ head
        return body, head

    def _own(self, times: Array) -> tuple[Array, Array]:
        if len(self.times) == 1:
            return np.tile(np.eye(4), (len(times), 1, 1)), np.tile(np.eye(4), (len(times), 1, 1))
        times = times.clip(self.times[0], self.times[-1])
        body, head = (rigid(turns(times).as_matrix(), places(times)) for turns, places in self._splines)
        return body, head

    def walks(self, start: float, end: float, scale: float) -> bool:
        """Return whether its own animation takes the body anywhere between two times, and does not only sway it."""
        times = np.r_[start, self.times[(self.times > start) & (self.times < end)], end]
        path = transform(self._own(times)[0], self.middle[None])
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
    mobility: Mobility | None = None  # a character's, in the user's space
    blocking: Blocking = field(default_factory=Blocking)  # set it with `blocked`
    view: View | None = None  # of a first-person camera, in the space of LANDMARKS. The work stays in its picture

    @property
    def rotation(self) -> Array:
        """(3, 3) from the performer's own space to the world."""
        cosine, sine = np.cos(self.heading), np.sin(self.heading)
        return np.array([[cosine, -sine, 0], [sine, cosine, 0], [0, 0, 1]])

    @property
    def placement(self) -> Array:
        """(4, 4) from the space of its landmarks to the world."""
        return rigid(self.size * self.rotation, self.position)

    @property
    def forward(self) -> Array:
        return -self.rotation[:, 1]

    @property
    def moves_until(self) -> float:
        return max(float(self.motion.times[-1]), self.blocking.end) if self.motion else 0.0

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

    def blocked(self, blocking: Blocking) -> Performer:
        """Return the performer with another blocking on top of its own animation."""
        if not (blocking or self.motion):
            return self
        own = self.motion or BodyMotion(np.zeros(1), np.eye(4)[None], np.eye(4)[None], self.landmark("chest"))
        motion = replace(own, blocking=blocking, mobility=self.mobility, floor=self.floor)
        return replace(self, blocking=blocking, motion=motion)

    @property
    def floor(self) -> Array | None:
        """(4, 4) from the space of its stances to the world; None if it cannot step. An unseen one needs no legs."""
        if self.legs:
            return self.legs.feet
        is_animated = self.motion is not None and len(self.motion.times) > 1
        return None if self.is_seen or self.mobility or is_animated else self.placement

    @property
    def legs(self) -> Legs | None:
        """Its legs, if they may crouch and step."""
        return self.mobility.legs if self.mobility else None

    def landmark(self, name: str) -> Array:
        """Return one of LANDMARKS, in world space."""
        return self.position + self.size * (self.rotation @ (self.landmarks or LANDMARKS)[name])
