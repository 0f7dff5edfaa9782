"""The stretches of a keyed path in which a prop flies, and the holds that they leave to the hands.

Animators seldom key a true parabola, so an eased or a straight arc counts too, if no arm would carry a thing so.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial.transform import Rotation

from ...arrays import Array, length, transform
from ...body.turns import runs
from ...errors import HandfulError
from .prop_path import Hold, moves, moving_hold

# Shares of gravity: the least by which a flying prop speeds up downwards, and the most that a true fall is off.
FALLING, TRUE_FALL = 0.25, 0.2
SHORTEST, SHORTEST_ARC = 0.13, 0.25  # seconds of a true fall, and of any other arc
ARC_SPEED, ARC_HEIGHT = 2.0, 0.35  # m/s by which such an arc turns downwards, and metres that it rises or falls
QUICK = 1.8  # m/s that a prop keeps up on an arc of straight lines
STEADY_SPIN, WOBBLE = 0.5, 1.5  # the share of its spin, and the radians a second, by which that may vary in flight
BOUNCE, AT_REST = 0.12, 0.2  # seconds: the longest between two arcs of one flight, and the shortest rest after it
STROKE, UP_TO_SPEED = 0.3, 0.4  # metres that a hand goes along with an eased arc, and the least share of its speed
SETS_OFF = 0.15  # of that speed, under which a stroke has not begun or is over
WITHIN_REACH = 0.9  # level metres from a throw to a catch by the same performer
ALOFT = 0.05  # metres over where it stood, under which a prop that comes down has landed


@dataclass(frozen=True)
class KeyedFlight:
    first: int  # the last frame in the hand
    last: int  # the frame of the catch or the landing
    bounces: bool


@dataclass(frozen=True, eq=False)
class KeyedPath:
    motion: Array  # (T, 4, 4), in metres
    points: Array  # (N, 3) outermost ones of the prop
    fps: float
    gravity: float  # m/s²

    @cached_property
    def middles(self) -> Array:
        return transform(self.motion, (self.points.min(axis=0) + self.points.max(axis=0))[None] / 2)[:, 0]

    @cached_property
    def _velocities(self) -> Array:
        """(T - 1, 3) from each frame to the next."""
        return np.diff(self.middles, axis=0) * self.fps

    def _spins_steadily(self, frames: slice) -> bool:
        turns = Rotation.from_matrix(self.motion[frames, :3, :3])
        spins = (turns[1:] * turns[:-1].inv()).as_rotvec() * self.fps
        return bool(length(spins.std(axis=0)) < STEADY_SPIN * length(spins.mean(axis=0)) + WOBBLE)

    def _arcs(self) -> Iterator[tuple[int, int]]:
        """Yield the first and the last frame of each stretch of free flight."""
        velocities, fps = self._velocities, self.fps
        pulls = np.diff(velocities, axis=0) * fps / max(self.gravity, 1e-9)
        for run in runs(pulls[:, 2] < -FALLING):
            first, last, seconds = run.start, run.stop + 1, (run.stop - run.start) / fps
            if seconds >= SHORTEST and np.median(length(pulls[run] - [0, 0, -1])) < TRUE_FALL:
                yield first, last
            elif seconds >= SHORTEST_ARC and velocities[first, 2] - velocities[last - 1, 2] > ARC_SPEED:
                (first, begins), (last, ends) = self._stroke(first, -1), self._stroke(last, 1)
                comes_down = velocities[last - 1, 2] < -ARC_SPEED / 2
                is_high = np.ptp(self.middles[begins : ends + 1, 2]) > ARC_HEIGHT
                if comes_down and is_high and self._spins_steadily(slice(first, last + 1)):
                    yield first, last
        is_quick = length(velocities) > QUICK
        is_quick[1:-1] |= is_quick[:-2] & is_quick[2:]
        for run in runs(is_quick):
            heights = self.middles[run.start : run.stop + 1, 2]
            if heights.max() - max(heights[0], heights[-1]) > ARC_HEIGHT and np.median(length(pulls[run])) < FALLING:
                yield run.start, run.stop

    def _stroke(self, frame: int, way: int) -> tuple[int, int]:
        """Return the frame to which an eased arc's end moves out, `way` 1 later or -1 earlier, and where it stops."""
        speeds = length(self._velocities)
        steps = np.arange(frame, len(speeds)) if way > 0 else np.arange(frame - 1, -1, -1)
        shares = np.append(speeds[steps] / max(speeds[frame - (way > 0)], 1e-9), 0)
        stops = frame + way * int((shares < SETS_OFF).argmax())
        for share in shares:
            if share < UP_TO_SPEED or length(self.middles[frame] - self.middles[stops]) < STROKE:
                break
            frame += way
        return frame, stops

    @cached_property
    def flights(self) -> list[KeyedFlight]:
        """In order. Arcs with only a bounce between them are one."""
        found: list[KeyedFlight] = []
        for first, last in sorted(self._arcs()) if len(self.motion) > 2 else ():
            if found and first - found[-1].last <= BOUNCE * self.fps:
                found[-1] = KeyedFlight(found[-1].first, max(last, found[-1].last), True)
            else:
                found.append(KeyedFlight(first, last, False))
        return found

    def flies_at(self, frame: int) -> bool:
        """Return whether a frame is in a flight, or as near to one as fingers take to open."""
        return any(each.first - BOUNCE * self.fps <= frame <= each.last + BOUNCE * self.fps for each in self.flights)

    def _arrives(self, flight: KeyedFlight, performer: Array | None, catches: bool) -> bool:
        """Return whether the prop's first flight comes from elsewhere, and is not thrown by the hands."""
        start, end = self.middles[[flight.first, flight.last]]
        if performer is not None and length((start - end)[:2]) > WITHIN_REACH:
            return bool(length(end - performer) < length(start - performer))
        is_launched = length(self._velocities[flight.first]) > QUICK / 2
        is_wound_up = moves(self.motion[: flight.first + 1], self.points).sum() > BOUNCE * self.fps
        comes_far = length((start - end)[:2]) > WITHIN_REACH and not flight.bounces
        return bool(catches or (is_launched and not is_wound_up and (comes_far or flight.first == 0)))

    def _next_hold(self, frame: int) -> Hold | None:
        """Return the hold of a prop that has landed at a frame, if it comes to rest and then moves again."""
        moving = moves(self.motion[frame:], self.points)
        rests = (run for run in runs(~moving) if run.stop - run.start >= AT_REST * self.fps)
        if (rest := next(rests, None)) is None or rest.stop == len(moving):
            return None
        take, release = moving_hold(self.motion[frame + rest.start :], self.points, self.fps)
        return frame + rest.start + take, None if release is None else frame + rest.start + release

    def holds(self, whole: Hold, performer: Array | None, catches: bool) -> tuple[Hold, ...]:
        """Return what is left of one hold without the flights in it.

        `performer` is the (3,) place of the chest, if the user has placed one. `catches`: the prompt begins so.
        """
        lowest, found = transform(self.motion, self.points)[..., 2].min(axis=1), []
        hold: Hold | None = whole
        for number, flight in enumerate(self.flights):
            if hold is None or flight.last <= hold[0] or (hold[1] is not None and flight.first >= hold[1]):
                continue
            if number == 0 and self._arrives(flight, performer, catches):
                is_caught = not flight.bounces or lowest[flight.last] > lowest.min() + ALOFT
            else:
                found.append((min(hold[0], max(flight.first - 2, 0)), max(flight.first, 1)))
                is_near = length((self.middles[flight.last] - self.middles[flight.first])[:2]) < WITHIN_REACH
                is_caught = is_near and lowest[flight.last : flight.last + 2].min() > lowest[whole[0]] + ALOFT
            if is_caught:
                is_put_down = hold[1] is not None and hold[1] > flight.last + 2 * AT_REST * self.fps
                hold = min(flight.last, len(lowest) - 1), hold[1] if is_put_down else None
            else:
                hold = self._next_hold(flight.last)
        if not (found or hold):
            raise HandfulError("The prop only flies and lands, so say at which frame a hand takes it.")
        return (*found, *filter(None, [hold]))
