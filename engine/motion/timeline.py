"""Motion as overlapping moves, which can be sampled at any frame rate."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from ..arrays import Array
from ..hand.joints import Posture
from ..hand.paths import HandPath
from ..hand.skeleton import Side


@dataclass(frozen=True)
class PropMove:
    """Added to all earlier moves, so that one can begin before another ends and round the corner."""

    start: float
    seconds: float
    apply: Callable[[Array, Array], Array]  # shares of the time, and the (T, 4, 4) poses so far, to poses


@dataclass(frozen=True)
class HandMove:
    """In force until the hand's next move starts."""

    start: float
    seconds: float
    path: HandPath
    on_prop: bool  # the path is in the prop's space, and goes where the prop goes


@dataclass
class Span:
    """A hand holds the prop."""

    side: Side
    grip: str
    start: float
    end: float = np.inf


@dataclass(frozen=True, eq=False)
class Frames:
    """In the working space."""

    times: Array  # (T,)
    prop: Array  # (T, 4, 4)
    hands: dict[Side, Posture]
    piece: Array | None  # (T, 4, 4) of a cap that comes off


def _shares(times: Array, start: float, seconds: float) -> Array:
    return np.clip((times - start) / seconds, 0, 1)


@dataclass
class Timeline:
    prop_moves: list[PropMove] = field(default_factory=list)
    hand_moves: dict[Side, list[HandMove]] = field(default_factory=dict)
    piece_moves: list[PropMove] = field(default_factory=list)  # applied to the prop's poses
    spans: list[Span] = field(default_factory=list)
    rests: list[Array] = field(default_factory=list)  # the (4, 4) poses in which something else supports the prop
    markers: list[tuple[str, float]] = field(default_factory=list)
    seconds: float = 0.0

    def prop_poses(self, times: Array) -> Array:
        return _applied(self.prop_moves, times, np.tile(np.eye(4), (len(times), 1, 1)))

    def hand_postures(self, side: Side, times: Array, prop_poses: Array) -> Posture:
        """`times` are in order."""
        moves = self.hand_moves[side]
        active = np.maximum(np.searchsorted([move.start for move in moves], times, "right") - 1, 0)
        pieces = []
        for number in np.unique(active):
            move, now = moves[number], active == number
            posture = move.path(_shares(times[now], move.start, move.seconds))
            pieces.append(posture.moved(prop_poses[now]) if move.on_prop else posture)
        return Posture.join(pieces)

    def sample(self, times: Array) -> Frames:
        poses = self.prop_poses(times)
        hands = {side: self.hand_postures(side, times, poses) for side in self.hand_moves}
        return Frames(times, poses, hands, _applied(self.piece_moves, times, poses) if self.piece_moves else None)


def _applied(moves: list[PropMove], times: Array, poses: Array) -> Array:
    for move in moves:
        poses = move.apply(_shares(times, move.start, move.seconds), poses)
    return poses
