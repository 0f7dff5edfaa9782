"""A measure of jerkiness."""

from __future__ import annotations

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..arrays import Array, length

SPEED_ALLOWANCE = 0.35  # of the sustained step between frames, which a fast stroke may stray by


def roughness(path: Array) -> Array:
    """Return the (T,) furthest that (T, N, 3) points stray from a smooth path, beyond what a fast stroke explains."""
    if len(path) < 5:
        return np.zeros(len(path))
    steps = np.pad(length(np.diff(path, axis=0)), ((2, 2), (0, 0)))
    sustained = np.partition(sliding_window_view(steps, 8, axis=0), -3, axis=-1)[..., -3]
    # 3/35 of the fourth difference is what a cubic through five frames leaves unexplained.
    return np.pad((3 / 35 * length(np.diff(path, 4, axis=0)) - SPEED_ALLOWANCE * sustained).max(axis=1, initial=0), 2)


def jitter(path: Array) -> float:
    """Return the greatest `roughness` of (T, N, 3) points."""
    return float(roughness(path).max(initial=0))
