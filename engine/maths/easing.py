"""Easing curves. Each maps shares of the time to shares of the way, and is flat outside its interval."""

from __future__ import annotations

import numpy as np
from scipy.special import betainc

from ..arrays import Array

PEAK_AT = 0.42  # the share of a reach's time at which the wrist is fastest, in the recordings of UE_ADL
SLOWING = 3.35  # the second parameter of the beta distribution whose density is the speed of those reaches
RUN_OUT = 4  # the power of time by which a move that ends in motion takes on its final speed
OVERSHOOT_START = 0.55  # the share of the time at which an overshoot begins


def ease(time: Array, start: Array | float = 0.0, end: Array | float = 1.0) -> Array:
    """Return the minimum-jerk curve from 0 at `start` to 1 at `end`, which has the speed of a practised reach."""
    share = np.clip((time - start) / (end - start), 0, 1)
    return share**3 * (10 - 15 * share + 6 * share**2)


def bump(time: Array, start: float = 0.0, end: float = 1.0) -> Array:
    """Return a curve that rises smoothly from 0 at `start` to 1, and falls back to 0 at `end`."""
    return np.sin(np.pi * np.clip((time - start) / (end - start), 0, 1)) ** 2


def arrive(time: Array, overshoot: float = 0.0, peak_at: float = PEAK_AT, final_speed: float = 0.0) -> Array:
    """Return the progress of a person's arm, which slows down for longer than it speeds up.

    It passes its end by about `overshoot`, or else gets there with `final_speed`, as a share of its mean speed.
    """
    time, run_out = np.clip(time, 0, 1), final_speed / RUN_OUT
    bell = betainc(1 + (SLOWING - 1) * peak_at / (1 - peak_at), SLOWING, time)
    return (1 - run_out) * bell + run_out * time**RUN_OUT + overshoot * bump(time, OVERSHOOT_START)
