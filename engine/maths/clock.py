"""Time warps that bring some moments to given times, and change the pace as little and as locally as they can."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from ..arrays import Array
from .easing import ease

STEP = 1 / 240  # seconds between a clock's samples
RAMP = 0.2  # seconds in which the pace changes
SAME = 1e-7  # seconds
MOVES_GIVE, STILLS_GIVE = 0.35, 1.4  # shares by which moves and stills grow, before a still takes all the rest
MOVES_SHRINK = 0.7  # how much moves shrink, against 1 for stills
SHORTEST_STILL = 0.03  # seconds that can be drawn out into a wait
SLOWER = 1.25  # how many times further a move may be slowed than it may be hurried
NEAR = 2.0  # seconds from a pin
FASTEST, SLOWEST = 3.0, 8.0  # times its own pace, at any moment of a move


@dataclass(frozen=True, eq=False)
class Clock:
    """A rising map from old times to new ones, in seconds. Outside its samples the pace is unchanged."""

    old: Array = field(default_factory=lambda: np.zeros(1))
    new: Array = field(default_factory=lambda: np.zeros(1))

    def __call__(self, times: Array | float) -> Array:
        return np.asarray(times + np.interp(times, self.old, self.new - self.old))

    def inverse(self, times: Array) -> Array:
        return np.asarray(times + np.interp(times, self.new, self.old - self.new))

    def __bool__(self) -> bool:
        return bool(np.abs(self.new - self.old).max() > SAME)

    def then(self, later: Clock) -> Clock:
        old = np.union1d(self.old, self.inverse(later.old))
        return Clock(old, later(self(old)))


@dataclass(frozen=True, eq=False)
class Pliancy:
    """How a motion takes a change of pace, at (K,) rising times."""

    times: Array
    free: Array  # 0 where the pace must stay, as in a flight, and otherwise 1
    still: Array  # from 0, where something moves, to 1


class OutOfTimeError(Exception):
    """Two pins leave the motion between them too little time, or far too much."""

    def __init__(self, earlier: int | None, later: int, hurried: bool) -> None:
        self.earlier, self.later, self.hurried = earlier, later, hurried  # pins' numbers; None is the start


@dataclass(frozen=True, eq=False)
class _Stretch:
    old: Array
    new: Array
    hurry: float  # how many times its own pace the most hurried moment has
    drag: float  # and how many times as long the most drawn out move takes

    def is_within(self, limit: float) -> bool:
        return self.hurry <= limit and self.drag <= SLOWER * limit

    def is_far_enough(self, limit: float) -> bool:
        return bool(self.hurry <= limit and self.drag <= SLOWEST and np.ptp(self.old) > NEAR)


def fitted_clock(
    pins: Sequence[tuple[float, float]],
    pliancy: Pliancy,
    stops: Sequence[float] = (),
    limit: float = 1.0,
    since: float = 0.0,
    grain: float = 0.0,
) -> Clock:
    """Return a clock that takes each pin's old time to its new one, at the old pace there.

    Args:
        pins: in the order of their old times.
        pliancy: of the motion.
        stops: old times at which the change may begin and end. The nearest are taken that keep the pace within `limit`
            times the old one. Without any, it spreads from pin to pin, and all after the last is shifted.
        limit: see `stops`.
        since: the time up to which nothing changes.
        grain: all after the last pin is shifted by a multiple of so many seconds, if at all.
    """
    knots, stretches = [(since, since), *pins], []
    for number, (first, last) in enumerate(pairwise(knots)):
        found = _between(first, last, pliancy, [stop for stop in stops if first[0] < stop < last[0]], limit)
        if (hurried := any(each.hurry > FASTEST for each in found)) or any(each.drag > SLOWEST for each in found):
            raise OutOfTimeError(number - 1 if number else None, number, hurried)
        stretches += found
    stretches += _after(knots[-1], pliancy, [stop for stop in stops if stop > knots[-1][0]], limit, grain)
    if not stretches:
        return Clock()
    old, new = (np.concatenate([getattr(each, name) for each in stretches]) for name in ("old", "new"))
    distinct = np.r_[True, np.diff(old) > SAME]
    return Clock(old[distinct], new[distinct])


def _settling(pin: tuple[float, float], pliancy: Pliancy, stops: Sequence[float], limit: float) -> _Stretch | None:
    """Return the stretch between a pin and the first of some stops that is far enough for it to keep its time.

    Rather than reach far for a still to wait in, it draws out the moves that are near.
    """
    ends = ((stop, stop) for stop in stops if abs(stop - pin[0]) > RAMP)
    stretches = (_stretch(min(pin, end), max(pin, end), pliancy) for end in ends)
    return next((each for each in stretches if each.is_within(limit) or each.is_far_enough(limit)), None)


def _between(
    first: tuple[float, float], last: tuple[float, float], pliancy: Pliancy, stops: Sequence[float], limit: float
) -> list[_Stretch]:
    ends = [(pin, some) for pin, some in ((first, stops), (last, stops[::-1])) if abs(pin[1] - pin[0]) > SAME]
    local = [stretch for pin, some in ends if (stretch := _settling(pin, pliancy, some, limit))]
    if len(local) == len(ends) and all(one.old[-1] <= two.old[0] for one, two in pairwise(local)):
        return local
    return [_stretch(first, last, pliancy)]


def _after(
    pin: tuple[float, float], pliancy: Pliancy, stops: Sequence[float], limit: float, grain: float
) -> list[_Stretch]:
    old, new = pin
    if abs(new - old) <= SAME:
        return []
    if stretch := _settling(pin, pliancy, stops, limit):
        return [stretch]
    shift = round((new - old) / grain) * grain if grain else new - old
    ends = (old + seconds for seconds in (2 * RAMP, 10 * RAMP, pliancy.times[-1] + 2 * RAMP))
    stretches = (_stretch(pin, (end, end + shift), pliancy) for end in ends)
    return [next(each for each in stretches if each.hurry < FASTEST)]


def _stretch(first: tuple[float, float], last: tuple[float, float], pliancy: Pliancy) -> _Stretch:
    (start, begins), (end, ends) = first, last
    old = np.linspace(start, end, max(round((end - start) / STEP), 2) + 1)
    extra, middles, step = ends - begins - (end - start), (old[1:] + old[:-1]) / 2, old[1] - old[0]
    if abs(extra) <= SAME:
        return _Stretch(old, old + begins - start, 1.0, 1.0)
    ramp = max(min(RAMP, (end - start) / 3), SAME)
    free = np.interp(middles, pliancy.times, pliancy.free, right=1) * ease(end - middles, 0, ramp)
    free *= ease(middles - start, 0, ramp) if start else 1  # a clip starts at rest
    still = np.interp(middles, pliancy.times, pliancy.still)
    if ends <= begins or step * free.sum() < SAME:
        return _Stretch(old, old, np.inf if extra < 0 else 1.0, np.inf)
    shares = free * (np.interp(still, (0, 1), (MOVES_GIVE, STILLS_GIVE) if extra > 0 else (MOVES_SHRINK, 1)))
    waits = free * still**2
    spread = min(extra, step * shares.sum()) if step * waits.sum() > SHORTEST_STILL else extra
    rates = 1 + (spread * shares / shares.sum() + (extra - spread) * waits / max(waits.sum(), SAME)) / step
    hurry = 1 / rates.min() if rates.min() > 0 else np.inf
    return _Stretch(old, begins + np.r_[0, np.cumsum(step * rates)], hurry, rates[still < 1 / 4].max(initial=1))
