"""Easing curves. Each maps shares of the time to shares of the way, and is flat outside its interval."""

from __future__ import annotations

import numpy as np

from ..arrays import Array

ARRIVAL_WARP = 0.88  # the power of time, which brings the peak of speed forward as in a real reach
OVERSHOOT_START = 0.55  # the share of the time at which an overshoot begins


def ease(time: Array, start: Array | float = 0.0, end: Array | float = 1.0) -> Array:
    """Return the minimum-jerk curve from 0 at `start` to 1 at `end`, which has the speed of a practised reach."""
    share = np.clip((time - start) / (end - start), 0, 1)
    return share**3 * (10 - 15 * share + 6 * share**2)


def bump(time: Array, start: float = 0.0, end: float = 1.0) -> Array:
    """Return a curve that rises smoothly from 0 at `start` to 1, and falls back to 0 at `end`."""
    return np.sin(np.pi * np.clip((time - start) / (end - start), 0, 1)) ** 2


def arrive(time: Array, overshoot: float = 0.0) -> Array:
    """Return an ease that slows down for longer than it speeds up, and passes its end by about `overshoot`."""
    return ease(np.clip(time, 0, 1) ** ARRIVAL_WARP) + overshoot * bump(time, OVERSHOOT_START)
