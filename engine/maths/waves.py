"""Slow, smooth signals for secondary motion."""

from __future__ import annotations

import numpy as np
from scipy.ndimage import gaussian_filter1d, minimum_filter1d

from ..arrays import Array

SINES = 3  # in each signal; with unrelated periods, so few never repeat
DIES_AWAY = 6.0  # time constants after which a spring has forgotten a push
REACH_OF_BLUR = 2.0  # widths of a blur beyond which it carries next to nothing


def wander(rng: np.random.Generator, times: Array, count: int, periods: tuple[float, float]) -> Array:
    """Return (T, count) signals of mean 0 and standard deviation 1, with periods in a range of seconds."""
    bands = (np.arange(SINES) + rng.random((count, SINES))) / SINES
    lengths = periods[0] * (periods[1] / periods[0]) ** bands
    weights = np.sqrt(2 * lengths / lengths.sum(axis=1, keepdims=True))  # a longer wave goes further
    return (weights * np.sin(2 * np.pi * (times[:, None, None] / lengths + rng.random((count, SINES))))).sum(axis=2)


def sprung(values: Array, rate: float, hertz: float, damping: float) -> Array:
    """Return the path of a mass on a spring that follows (T,) values from rest, at `rate` a second.

    `damping` is the ratio to critical damping, and under 1.
    """
    decay = 2 * np.pi * hertz * damping
    times = np.arange(np.ceil(rate * DIES_AWAY / decay)) / rate
    impulse = np.exp(-decay * times) * np.sin(2 * np.pi * hertz * np.sqrt(1 - damping**2) * times)
    return np.convolve(values, impulse / impulse.sum())[: len(values)]


def smoothed_below(shares: Array, width: float) -> Array:
    """Return (T, ...) shares blurred over `width` frames, but nowhere greater than they were."""
    reach = round(REACH_OF_BLUR * width)
    least = minimum_filter1d(1.0 * shares, 2 * reach + 1, axis=0, mode="nearest")
    return gaussian_filter1d(least, width, axis=0, mode="nearest", radius=reach)
