"""The curve of least jerk between two states of motion."""

from __future__ import annotations

import numpy as np
from scipy.interpolate import BPoly

from ...arrays import Array

DEGREE = 5


def coming_to_rest(velocity: Array, acceleration: Array, end: Array, seconds: float) -> BPoly:
    """Return the quintic that leaves zero with an (N,) velocity and acceleration, and stops at `end` in some seconds.

    Played backwards, it sets off from rest.
    """
    step, bend = velocity * seconds / DEGREE, acceleration * seconds**2 / (DEGREE * (DEGREE - 1))
    return BPoly(np.array([0 * end, step, 2 * step + bend, end, end, end])[:, None], [0, seconds])
