"""A measure of fingers that pass through each other."""

from __future__ import annotations

from itertools import combinations

import numpy as np

from ..arrays import Array, length

FINGER_GAP = 0.0122  # metres between the axes of two fingers that are pressed together
TESTED_SHARE = 0.7  # of each bone, since fingertips taper and may come nearer


def finger_gap(bones: Array) -> float:
    """Return the least distance in metres between two digits' outer bones, from (T, 16, 2, 3) heads and tails."""
    along = np.linspace(0, TESTED_SHARE, 5)[:, None]
    axes = bones[:, :, None, 0] * (1 - along) + bones[:, :, None, 1] * along
    digits = [axes[:, first : first + 2].reshape(len(bones), -1, 3) for first in range(2, 16, 3)]
    return min(float(length(one[:, :, None] - two[:, None]).min()) for one, two in combinations(digits, 2))
