"""A motion that the prop has already: when it moves, and so when hands must hold it."""

from __future__ import annotations

import numpy as np

from ...arrays import Array, length, transform
from ...errors import HandfulError

QUICKEST_REACH = 0.3  # seconds. With less time than this, the hand is on the prop from the first frame
RELEASE_SECONDS = 1.0  # that a path is given after the hands let go
STIRS = 2e-4  # of the prop's size, in a frame: less is no motion
LANDED = 0.02  # metres above its first height, within which a prop that has stopped is taken to be put down
FIRMING = 0.07  # seconds between the fingers' closing and the prop's moving, and between its stopping and their opening


def moves(motion: Array, points: Array) -> Array:
    """(T - 1,) whether the prop goes anywhere from each frame to the next. `points` span it."""
    steps = length(np.diff(transform(motion, points), axis=0)).max(axis=1)
    return steps > STIRS * np.ptp(points, axis=0).max()


def moving_hold(motion: Array, points: Array, fps: float) -> tuple[int, int | None]:
    """Hands have a prop from just before it first moves. They let go when it has stopped, unless that is in the air."""
    frames, firming = np.flatnonzero(moves(motion, points)), round(FIRMING * fps)
    if len(frames) == 0:
        raise HandfulError("The prop never moves, so key it first, or say at which frame the hand takes it.")
    first, last = transform(motion[[frames[0], -1]], points)[..., 2].min(axis=1)
    landed = last < first + LANDED and frames[-1] < len(motion) - 2
    return max(int(frames[0]) - firming, 0), int(frames[-1]) + 1 + firming if landed else None
