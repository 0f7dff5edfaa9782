"""A person's timing for sampled motion. The networks start and end each segment at rest, and dawdle there."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...arrays import Array, length, transform
from ...hand.paths import HandPath
from ...maths.easing import arrive
from ..builder import MotionBuilder
from ..durations import TIMING
from .prop_path import SmoothedPath

RATE = 60.0  # samples a second of a path's speed
CLOCK_POINTS = 96  # at which the first move's timing is tabulated
MOVING, RESTING = 0.08, 0.02  # m/s over which the prop is surely on its way, and under which it has stopped
VALLEY = 0.3  # of a move's peak speed: a dip below this parts it from the next
OUTLINE_POINTS = 24  # about so many points of the prop measure its speed


@dataclass(frozen=True, eq=False)
class Clock:
    """When each part of a sample is played."""

    times: Array  # (K,) rising seconds, from 0
    shares: Array  # (K,) of the sample at those times, from 0 to 1
    tail: float = 0.0  # seconds for which the prop keeps still at the end

    @property
    def seconds(self) -> float:
        return float(self.times[-1])

    def __call__(self, time: Array) -> Array:
        """Return the shares of the sample at (T,) shares of the time that it is played in."""
        return np.interp(time * self.seconds, self.times, self.shares)

    def played(self, path: HandPath) -> HandPath:
        """Return a hand's path from the same sample, with this timing."""
        return lambda time: path(self(time))

    def time_of(self, share: float) -> float:
        return float(np.interp(share, self.shares, self.times))


def _first_move_ends(speeds: Array) -> int:
    """Return the number of the step at which the first move has stopped, or has slowed down before another."""
    peaks = np.maximum.accumulate(speeds)
    rises_again = np.r_[np.diff(speeds) > 0, True]
    over = (peaks > MOVING) & ((speeds < RESTING) | ((speeds < VALLEY * peaks) & rises_again))
    return int(over.argmax()) if over.any() else len(speeds) - 1


def clock_of(builder: MotionBuilder, path: SmoothedPath, seconds: float, usual: float, lands: bool) -> Clock:
    """Return the timing of a sampled path of `seconds`, whose first move is made as `MotionBuilder.carry` would.

    `usual` is that move's seconds, as a waypoint gives them. The rest of the path keeps its own timing.
    """
    shares, outline = np.linspace(0, 1, int(RATE * seconds) + 2), builder.workspace.prop.outline
    points = transform(path.at(shares), outline[:: len(outline) // OUTLINE_POINTS + 1])
    steps = length(np.diff(points, axis=0)).mean(axis=1)
    speeds, gone = steps / (seconds * shares[1]), np.r_[0, np.cumsum(steps)]
    if speeds.max() <= MOVING:
        return Clock(np.array([0, seconds]), np.array([0.0, 1.0]))
    last = len(steps) if lands else _first_move_ends(speeds) + 1  # a prop is set down in one move
    stops = int(np.flatnonzero(speeds >= RESTING)[-1]) + 1
    lasts = builder.carry_seconds(usual, float(gone[last]), lands)
    final_speed = TIMING.landing_speed if lands else min(speeds[last - 1] * lasts / gone[last], 1.0)
    time = np.linspace(0, 1, CLOCK_POINTS)
    progress = gone[last] * arrive(time, peak_at=builder.peak_at(lands), final_speed=final_speed)
    played = np.r_[0, np.interp(progress[1:-1], gone, shares), shares[last], 1]
    times = np.r_[lasts * time, lasts + seconds * (1 - shares[last]) + 1e-6]
    return Clock(times, played, float(seconds * (1 - shares[max(last, stops)])))
