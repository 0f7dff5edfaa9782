"""One activity's motion as segments between beats, which can be sampled at any frame rate.

All of it is in the activity's workspace.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Generic, Literal, TypeVar

import numpy as np

from ..arrays import Array
from ..clip import Beat
from ..hand.joints import Posture
from ..hand.paths import HandPath
from ..hand.skeleton import Side
from ..language.plan import Step

# A hand is "free" in the world, or else goes where a link goes: "held" keeps its grip, and "touching" moves over it.
# A link is "held" by a hand, turns on its "joint", follows a path that is "given", or is in "flight".
SegmentKind = Literal["free", "held", "touching", "joint", "given", "flight"]
# From (T,) shares of the time and the (T, 4, 4) poses that earlier segments give, to poses.
LinkPath = Callable[[Array, Array], Array]
Path = TypeVar("Path", HandPath, LinkPath)


@dataclass(frozen=True)
class Segment(Generic[Path]):
    """The motion of a hand or a link between two beats. Times are in seconds.

    A hand's segment lasts until its next begins. A link's segments compose, so one can begin early and round a corner.
    """

    kind: SegmentKind
    start: float
    seconds: float
    path: Path
    link: int | None = None  # the number of the link that is moved or held; None for the whole prop

    def shares(self, times: Array) -> Array:
        """Return the (T,) share of the segment that has passed at each time, from 0 to 1."""
        return np.clip((times - self.start) / self.seconds, 0, 1)


@dataclass
class Span:
    """The interval, in seconds, in which a hand has one grip."""

    side: Side
    grip: str
    start: float
    end: float = np.inf
    link: int | None = None


@dataclass(frozen=True)
class Flight:
    """The interval, in seconds, in which a prop moves by itself."""

    start: float
    lands: float  # when it first meets anything, or a hand
    end: float  # when it is at rest, or caught


@dataclass(frozen=True, eq=False)
class Frames:
    """A timeline, sampled at some times."""

    times: Array  # (T,)
    prop: Array  # (T, 4, 4)
    hands: dict[Side, Posture]


@dataclass
class Timeline:
    """The segments of one prop and its hands, with the beats and grips that they make."""

    start: Array = field(default_factory=lambda: np.eye(4))  # the prop's first pose
    link_segments: list[Segment[LinkPath]] = field(default_factory=list)
    hand_segments: dict[Side, list[Segment[HandPath]]] = field(default_factory=dict)
    spans: list[Span] = field(default_factory=list)
    beats: list[Beat] = field(default_factory=list)
    steps: list[tuple[Step, float, float]] = field(default_factory=list)  # each with its start and its end
    rests: list[Array] = field(default_factory=list)  # the (4, 4) poses in which something else supports the prop
    flights: list[Flight] = field(default_factory=list)
    since: float = 0.0  # the prop goes on as it was until then, as one that is caught does
    seconds: float = 0.0

    @property
    def parted(self) -> dict[int, float]:
        """The number of each link that moves by itself, and the time from which it does."""
        return {segment.link: segment.start for segment in self.link_segments[::-1] if segment.link is not None}

    def poses(self, times: Array, link: int | None = None) -> Array:
        """Return the (T, 4, 4) poses of the whole prop, or of one link, at (T,) seconds."""
        poses = np.tile(self.start, (len(times), 1, 1)) if link is None else self.poses(times)
        for segment in self.link_segments:
            if segment.link == link and len(begun := np.flatnonzero(times >= segment.start)):
                poses[begun] = segment.path(segment.shares(times[begun]), poses[begun])
        return poses

    def segment_numbers(self, side: Side, times: Array) -> Array:
        """Return the (T,) index of the hand's segment that is in force at each time."""
        return np.maximum(
            np.searchsorted([segment.start for segment in self.hand_segments[side]], times, "right") - 1, 0
        )

    def postures(self, side: Side, times: Array, prop_poses: Array) -> Posture:
        """Return a hand's postures at (T,) rising times, at which the whole prop has (T, 4, 4) `prop_poses`."""
        numbers, stretches = self.segment_numbers(side, times), []
        for number in np.unique(numbers):
            segment, now = self.hand_segments[side][number], numbers == number
            posture = segment.path(segment.shares(times[now]))
            if segment.kind != "free":
                posture = posture.moved(
                    prop_poses[now] if segment.link is None else self.poses(times[now], segment.link)
                )
            stretches.append(posture)
        return Posture.join(stretches)

    def sample(self, times: Array) -> Frames:
        poses = self.poses(times)
        return Frames(times, poses, {side: self.postures(side, times, poses) for side in self.hand_segments})
