"""Closing the seam of a path, so that its last frame equals its first and arrives at the speed at which that leaves.

A path is (T, 4, 4) rigid poses or (T, N) numbers. Only its end is changed. Poses are changed by motions of the world,
so two that move as one go on doing so.
"""

from __future__ import annotations

import numpy as np

from ..arrays import Array
from .easing import ease
from .twists import motions_of, twists_between

SPEED_SECONDS = 0.35  # before the seam, in which a path takes on the speed of its start
FEWEST_FRAMES = 4  # from which a path has a speed at each end
END_SLOPE = np.array([1.5, -0.5])  # weights on a path's last two steps, for its speed at the very end


def seam_frames(first: int, last: int) -> tuple[int, ...]:
    """Return the frames that give a loop its position and its speed at the seam, and so must be keyed."""
    return (*range(first, first + len(END_SLOPE) + 1), *range(last - len(END_SLOPE), last + 1))


def _changes(starts: Array, ends: Array) -> Array:
    return twists_between(starts, ends) if starts.ndim == 3 else ends - starts


def _changed(path: Array, changes: Array) -> Array:
    """Return a path with (T, N) changes. Frames that have none stay bit for bit as they are."""
    result, some = np.array(path, float), changes.any(axis=1)
    if some.any():
        result[some] = motions_of(changes[some]) @ path[some] if path.ndim == 3 else path[some] + changes[some]
    return result


def mixed_paths(first: Array, second: Array, shares: Array) -> Array:
    """Return the path that lies (T,) shares of the way from one path to another."""
    return _changed(first, shares[:, None] * _changes(first, second))


def correction(path: Array, first: int, last: int) -> Array:
    """Return the (T, N) changes that bring a path's last frame onto its first, growing between two frames."""
    return ease(np.arange(len(path)), min(first, last - 1), last)[:, None] * _changes(path[-1:], path[:1])


def brought_back(path: Array, first: int, last: int) -> Array:
    """Return the path with its `correction`."""
    return _changed(path, correction(path, first, last))


def closed(path: Array, seconds: float, fps: float) -> Array:
    """Return the path with no jump in position or speed. Any gap is made up in its last `seconds`."""
    end = len(path) - 1
    path = brought_back(path, max(end - round(seconds * fps), 0), end)
    if len(path) >= FEWEST_FRAMES:
        frames = min(max(round(SPEED_SECONDS * fps), FEWEST_FRAMES), end - 2)  # the start's own speed must stay
        shape = (np.arange(end + 1) - end) * ease(np.arange(end + 1), end - frames, end)
        steps = _changes(path[[0, 1, -2, -3]], path[[1, 2, -1, -2]])
        jump = END_SLOPE @ steps[:2] - END_SLOPE @ steps[2:]
        if slope := END_SLOPE @ np.diff(shape)[[-1, -2]]:
            path = _changed(path, shape[:, None] * jump / slope)
    path[-1] = path[0]
    return path


def closed_within(path: Array, loop: slice, seconds: float, fps: float) -> Array:
    """Return a longer path of which some frames are `closed`. After those, it goes back to what it was."""
    result, end = np.array(path, float), loop.stop - 1
    result[loop] = closed(path[loop], seconds, fps)
    fading = 1 - ease(np.arange(1, len(path) - end), 0, max(min(seconds * fps, len(path) - end - 1), 1))
    result[end + 1 :] = _changed(path[end + 1 :], fading[:, None] * _changes(path[[end]], result[[end]]))
    return result
