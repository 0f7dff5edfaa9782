"""A baked clip as plain arrays, and what can be measured of it. Metres, in the world, with Z up."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.spatial import ConvexHull, cKDTree

from handful.engine.arrays import UP, Array, length, transform, unit
from handful.engine.hand.skeleton import BONES
from handful.engine.scene.performer import Performer

TOUCH = 0.003  # skin this near to a point of the surface touches the prop
AIRBORNE = 0.005
STILL = 0.03  # metres a second


@dataclass(frozen=True, eq=False)
class Hand:
    side: str
    skin: Array  # (T, V, 3)
    bone_of: Array  # (V,) the bone that moves each point of skin most, in the order of BONES
    bones: Array  # (T, 16, 2, 3) heads and tails

    def head(self, bone: str) -> Array:
        return self.bones[:, BONES.index(bone), 0]

    def tip(self, finger: str) -> Array:
        return self.bones[:, BONES.index(f"{finger}3"), 1]

    def is_of(self, finger: str) -> Array:
        """(V,) the skin of one finger."""
        return np.isin(self.bone_of, [BONES.index(f"{finger}{number}") for number in (1, 2, 3)])

    @property
    def fingerward(self) -> Array:
        """(T, 3) from the wrist to the knuckles."""
        return unit(self.head("middle1") - self.head("wrist"))

    @property
    def palmward(self) -> Array:
        """(T, 3) the way that the palm faces."""
        across = self.head("index1") - self.head("pinky1")
        return unit(np.cross(across, self.fingerward)) * (1 if self.side == "right" else -1)


@dataclass(frozen=True, eq=False)
class Motion:
    """The prop's own space is the world at the first frame, where it rests on the table."""

    fps: float
    surface: Array  # (N, 3) points of the prop, a millimetre or two apart
    poses: Array  # (T, 4, 4) rigid, the identity at first
    hands: tuple[Hand, ...]
    performer: Performer
    label: dict[str, Any]  # the prop's parts, in its own space: any of tip, forward, up, handle and opening

    def path(self, point: Array) -> Array:
        """(T, 3) where a point of the prop goes."""
        return self.poses[:, :3, :3] @ point + self.poses[:, :3, 3]

    def direction(self, name: str) -> Array:
        """(T, 3) where the labelled "forward" or "up" points."""
        return self.poses[:, :3, :3] @ unit(self.label[name])

    def local(self, points: Array) -> Array:
        """(T, ..., 3) points of the world, in the prop's space."""
        return transform(np.linalg.inv(self.poses), points.reshape(len(points), -1, 3)).reshape(points.shape)

    def speed(self, path: Array) -> Array:
        """(T,) of a (T, 3) path."""
        return length(np.gradient(path, axis=0)) * self.fps

    def distance(self, path: Array, landmark: str) -> Array:
        return length(path - self.performer.landmark(landmark))

    @cached_property
    def hull(self) -> ConvexHull:
        return ConvexHull(self.surface, qhull_options="QJ")

    @cached_property
    def outline(self) -> Array:
        """(T, N, 3) the corners of the hull."""
        return transform(self.poses, self.surface[self.hull.vertices])

    @cached_property
    def centre(self) -> Array:
        return self.path(self.surface.mean(axis=0))

    @cached_property
    def tip(self) -> Array:
        return self.path(self.label["tip"])

    @cached_property
    def table(self) -> float:
        return float(self.surface[:, 2].min())

    @cached_property
    def clearance(self) -> Array:
        """(T,) of the prop's lowest point, above the table."""
        return self.outline[..., 2].min(axis=1) - self.table

    @property
    def airborne(self) -> Array:
        return self.clearance > AIRBORNE

    @cached_property
    def still(self) -> Array:
        return length(np.gradient(self.outline, axis=0)).max(axis=1) * self.fps < STILL

    @cached_property
    def tilt(self) -> Array:
        """(T,) degrees from upright."""
        return angle(self.direction("up"), UP)

    @cached_property
    def tree(self) -> cKDTree:
        return cKDTree(self.surface)

    @cached_property
    def touches(self) -> dict[Hand, Array]:
        """(T, V) for each hand: the skin that touches the prop."""
        gaps = (self.tree.query(self.local(hand.skin), distance_upper_bound=TOUCH)[0] for hand in self.hands)
        return {hand: np.isfinite(gap) for hand, gap in zip(self.hands, gaps)}

    def touching(self, hand: Hand) -> Array:
        return self.touches[hand].any(axis=1)

    @cached_property
    def hands_on(self) -> Array:
        """(T,) how many hands touch the prop."""
        return np.sum([self.touching(hand) for hand in self.hands], axis=0)

    def holder(self, frame: int) -> Hand:
        """The hand with the most skin on the prop."""
        return max(self.hands, key=lambda hand: self.touches[hand][frame].sum())

    def skin_at(self, frame: int, hand: Hand) -> Array:
        """(V, 3) in the prop's space."""
        return transform(np.linalg.inv(self.poses[frame]), hand.skin[frame])

    def contacts(self, frame: int, hand: Hand) -> tuple[Array, Array]:
        """The (N, 3) skin that touches, in the prop's space, and its (N,) bones."""
        touches = self.touches[hand][frame]
        return self.skin_at(frame, hand)[touches], hand.bone_of[touches]


def angle(first: Array, second: Array) -> Array:
    """Degrees between (..., 3) directions."""
    return np.degrees(np.arccos(np.clip((unit(first) * unit(second)).sum(axis=-1), -1, 1)))
