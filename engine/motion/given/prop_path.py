"""Timing for a prop that the user has animated: when it moves, and so when hands must hold it."""

from __future__ import annotations

import numpy as np

from ...arrays import Array, length, transform
from ...errors import HandfulError

Hold = tuple[int, int | None]  # as in `PropPath.holds`

QUICKEST_REACH = 0.3  # seconds. With less time than this, the hand is on the prop from the first frame
RELEASE_SECONDS = 1.0  # that a path is given after the hands let go
LEAST_MOTION = 2e-4  # of the prop's size, in a frame: less is no motion
LANDED = 0.02  # metres above its first height, within which a prop that has stopped is taken to be put down
GRIP_LEAD = 0.07  # seconds that the fingers are closed before the prop moves, and after it stops


def moves(motion: Array, points: Array) -> Array:
    """Return (T - 1,) flags: whether (T, 4, 4) poses move the prop's (N, 3) points from each frame to the next."""
    steps = length(np.diff(transform(motion, points), axis=0)).max(axis=1)
    return steps > LEAST_MOTION * np.ptp(points, axis=0).max()


def moving_hold(motion: Array, points: Array, fps: float) -> Hold:
    """Return the frames at which hands take a prop and let it go, or None for that if it ends moving or in the air."""
    frames, lead = np.flatnonzero(moves(motion, points)), round(GRIP_LEAD * fps)
    if len(frames) == 0:
        raise HandfulError("The prop never moves, so key it first, or say at which frame the hand takes it.")
    first, last = transform(motion[[frames[0], -1]], points)[..., 2].min(axis=1)
    landed = last < first + LANDED and frames[-1] < len(motion) - 2
    return max(int(frames[0]) - lead, 0), int(frames[-1]) + 1 + lead if landed else None
