"""The moment at which a performer catches a prop that passes by."""

from __future__ import annotations

import numpy as np

from ...arrays import Array, length
from ...plan.flight_staging import catch_place
from ...scene.performer import Performer

# Adult metres.
FURTHEST = 0.5  # from the easiest place to a catch
LOWEST = 0.09  # of a prop's middle over the table, which leaves a hand room
NEAREST = 0.18  # ahead of the chest
SLOWEST = 0.3  # m/s under which, for long, a prop is not in flight
PAUSE = 0.12  # seconds for which it may be slower, as at the top of a bounce


def interception(performer: Performer, times: Array, middles: Array, table: float | None) -> float | None:
    """Return the best of (T,) even times at which to catch a prop with (T, 3) middles, or None if there is none.

    It is caught the first time that it passes.
    """
    if len(times) < 2:
        return None
    size, step = performer.size, times[1] - times[0]
    apart = length(middles - catch_place(performer)) / size
    is_quick = length(np.gradient(middles, step, axis=0)) > SLOWEST * size
    flying = np.convolve(is_quick, np.ones(min(int(PAUSE / step) + 1, len(times))), "same") > 0
    possible = flying & (apart < FURTHEST)
    possible &= (middles - performer.landmark("chest")) @ performer.forward > NEAREST * size
    if table is not None:
        possible &= middles[:, 2] > table + LOWEST * size
    if not possible.any():
        return None
    first = int(possible.argmax())
    passing = slice(first, first + int(np.append(possible[first:], False).argmin()))
    return float(times[passing][apart[passing].argmin()])
