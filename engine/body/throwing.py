"""What the trunk adds to a throw: it winds back before the arm's swing, and turns and bows after it."""

from __future__ import annotations

import numpy as np
from scipy.signal import find_peaks

from ..arrays import Array
from ..maths.easing import ease

DRIVES = (1.8, 5.0)  # adult m/s of a wrist, forwards, between which the trunk joins in
WOUND, FOLLOWED = np.radians([-24, -4]), np.radians([20, 11])  # the twist after the wrist, and the bow
# Seconds from the wrist's peak speed in which the trunk winds back, swings through, and comes upright again.
WINDS, SWINGS, RECOVERS = (-0.95, -0.3), (-0.3, 0.16), (0.35, 1.1)
APART = 0.6  # seconds between two throws, at least


def trunk_drive(forward: Array, fps: float) -> Array:
    """Return the (T, 2) radians of twist and bow for a wrist that is (T,) adult metres ahead of the chest."""
    speeds, drive = np.gradient(forward) * fps, np.zeros((len(forward), 2))
    for peak in find_peaks(speeds, DRIVES[0], distance=max(APART * fps, 1))[0]:
        winds, swings, recovers = (
            ease((np.arange(len(forward)) - peak) / fps, *span)[:, None] for span in (WINDS, SWINGS, RECOVERS)
        )
        drive += ease(speeds[peak], *DRIVES) * (WOUND * (winds - swings) + FOLLOWED * (swings - recovers))
    return drive
