"""Timing curves. Each takes the share of time gone, and is flat outside 0 to 1."""

from __future__ import annotations

import numpy as np

from ..arrays import Array


def ease(time: Array, start: Array | float = 0.0, end: Array | float = 1.0) -> Array:
    """Minimum jerk between two moments: the bell-shaped speed of a practised reach."""
    share = np.clip((time - start) / (end - start), 0, 1)
    return share**3 * (10 - 15 * share + 6 * share**2)


def bump(time: Array, start: float = 0.0, end: float = 1.0) -> Array:
    """Smoothly up to 1 and back."""
    return np.sin(np.pi * np.clip((time - start) / (end - start), 0, 1)) ** 2


def arrive(time: Array, overshoot: float = 0.0) -> Array:
    """As `ease`, but slowing down takes longer than setting off, and it may go a little past and settle."""
    return ease(np.clip(time, 0, 1) ** 0.88) + overshoot * bump(time, 0.55)
