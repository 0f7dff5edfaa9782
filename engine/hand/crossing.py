"""Whether fingers pass through each other."""

from __future__ import annotations

from itertools import combinations

import numpy as np

from ..arrays import Array, length

FINGER_GAP = 0.0122  # between the axes of two fingers that are pressed together


def finger_gap(bones: Array) -> float:
    """The least distance between the axes of two digits' outer bones, over (T, 16, 2, 3) heads and tails."""
    along = np.linspace(0, 0.7, 5)[:, None]
    axes = bones[:, :, None, 0] * (1 - along) + bones[:, :, None, 1] * along
    digits = [axes[:, first : first + 2].reshape(len(bones), -1, 3) for first in range(2, 16, 3)]
    return min(float(length(one[:, :, None] - two[:, None]).min()) for one, two in combinations(digits, 2))
