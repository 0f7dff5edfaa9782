"""A strip that plays frames which exist already, so that new activities can be drawn after them."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..arrays import Array
from ..hand.joints import Posture
from ..hand.paths import HandPath
from ..hand.skeleton import Side
from ..maths.tracks import Track
from ..scene.performer import BodyMotion
from ..scene.prop import Prop
from .strip import Strip


@dataclass(frozen=True, eq=False)
class RecordedStrip(Strip):
    """Its timeline and its builder have the spans, the steps and the final state, and none of the motion.

    The tracks and the paths take the clip's seconds, and are in the user's space.
    """

    tracks: dict[Prop, tuple[Track, float]] = field(default_factory=dict)  # each with the time from which it moves
    paths: dict[Side, HandPath] = field(default_factory=dict)
    carried_from: dict[Prop | Side, float] = field(default_factory=dict)  # when each begins to go with the body
    body: BodyMotion | None = None

    @cached_property
    def sides(self) -> tuple[Side, ...]:
        return tuple(self.paths)

    @cached_property
    def props(self) -> dict[Prop, tuple[int | None, float]]:
        return {prop: (None, since) for prop, (_, since) in self.tracks.items()}

    def poses(self, prop: Prop, times: Array) -> Array:
        return np.asarray(self._carrying(prop, times) @ self.tracks[prop][0](times))

    def postures(self, side: Side, times: Array) -> Posture:
        return self.paths[side](times).moved(self._carrying(side, times))

    def steady(self, side: Side, times: Array) -> Array:
        return np.zeros(len(times), bool)

    def _carrying(self, thing: Prop | Side, times: Array) -> Array:
        since = self.carried_from.get(thing, np.inf)
        if self.body is None or not (times > since).any():
            return np.eye(4)
        poses = self.body.at(np.r_[since, np.maximum(times, since)])[0]
        return np.asarray(poses[1:] @ np.linalg.inv(poses[0]))
