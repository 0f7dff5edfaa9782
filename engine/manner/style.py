"""One step's manners, mixed: the clocks and the forces of its moves."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np
from scipy.interpolate import PchipInterpolator

from ..arrays import Array
from .table import MANNERS
from .traits import Clock, Force

Move = Literal["reach", "carry", "landing", "stroke", "leaving"]

BOLD_ATTEMPTS, TAMING = 2, 0.75  # after so many failed attempts, each leaves this share of what needs room
# A hesitation, in shares of the plain move: where a reach stalls and where a carry does, and how far they draw back.
REACH_STALLS, CARRY_STALLS, DRAWS_BACK = 0.62, 0.32, 0.17
STALL_SECONDS, DOUBT_SECONDS, RETREAT_SECONDS = 0.2, 0.3, 0.35  # before it draws back, after that, and for that
CREEP = 0.01  # of the plain move, that goes by in a stall, so that it is no freeze


@dataclass(frozen=True, eq=False)
class Retiming:
    """A move's new timing."""

    seconds: float
    clock: Callable[[Array], Array]  # from (T,) shares of those seconds to shares of the plain move


def _curve(keys: Sequence[tuple[float, float]]) -> Callable[[Array], Array]:
    """Return the curve from (0, 0) to (1, 1) through some keys. It turns back only at a key."""
    spline = PchipInterpolator(*np.transpose([(0, 0), *keys, (1, 1)]))
    return lambda time: np.where(time < 1, spline(np.clip(time, 0, 1)).clip(0, 1), 1.0)


def hesitating(timing: Retiming, amount: float, stalls_at: float) -> Retiming:
    """Return a timing that stalls at a share of the move, draws back and waits before it commits."""
    back = stalls_at - min(DRAWS_BACK * amount, stalls_at - 2 * CREEP)
    shares = np.array([stalls_at, stalls_at + CREEP, back, back + CREEP])
    waits = np.array([STALL_SECONDS, RETREAT_SECONDS, DOUBT_SECONDS * amount]) * np.sqrt(amount)
    times = np.cumsum([stalls_at * timing.seconds, *waits, (1 - back) * timing.seconds])
    doubt = _curve(list(zip(times[:-1] / times[-1], shares)))
    return Retiming(float(times[-1]), lambda time: timing.clock(doubt(time)))


@dataclass(frozen=True, eq=False)
class Style:
    """It is false if it is plain."""

    amounts: dict[str, float] = field(default_factory=dict)  # by the rows of MANNERS
    setbacks: int = 0  # failed attempts so far

    def __bool__(self) -> bool:
        return bool(self.amounts)

    @cached_property
    def force(self) -> Force:
        rows = (amount * np.array(astuple(MANNERS[name].force)) for name, amount in self.amounts.items())
        return Force(*np.sum([astuple(Force()), *rows], axis=0).tolist())

    @property
    def boldness(self) -> float:
        """The share that is kept of whatever needs room, so that a cramped step still finds a way."""
        return float(TAMING ** max(self.setbacks + 1 - BOLD_ATTEMPTS, 0))

    def retiming(self, move: Move, seconds: float) -> Retiming:
        """Return the timing of a move that would plainly take so many seconds."""
        clocks: list[tuple[Clock, float]] = [
            (clock, amount)
            for name, amount in self.amounts.items()
            if (clock := getattr(MANNERS[name].spacing, move)) != Clock()
        ]
        whole = max(sum(amount for _, amount in clocks), 1)  # a spacing can be shown in full, and no more
        curves = [(_curve(clock.keys), amount / whole) for clock, amount in clocks]
        lasts = np.prod([clock.lasts ** (amount / whole) for clock, amount in clocks])
        return Retiming(
            float(seconds * lasts), lambda time: time + sum(share * (curve(time) - time) for curve, share in curves)
        )

    def stroke_sizes(self, count: int, rng: np.random.Generator) -> Array:
        """Return (count,) factors on the sizes of a run of strokes."""
        if not self:
            return np.ones(count)
        force, along = self.force, np.linspace(0, 1, count)
        sizes = np.exp(force.stroke + force.unevenness * rng.uniform(-1, 1, count) * np.sqrt(3))
        return 1 + self.boldness * (sizes * (1 - force.flagging * along) - 1)


PLAIN = Style()
