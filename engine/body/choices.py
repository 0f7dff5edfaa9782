"""Choosing one of several options at each moment of a shot, so that the choice changes seldom and smoothly."""

from __future__ import annotations

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ..arrays import Array, length

STRIDE = 0.03  # metres that a wrist moves between two frames that are looked at: less than an arm's radius
LONGEST_GAP = 0.2  # seconds between two such frames
FORESIGHT = 0.1  # seconds before and after a collision in which an option already costs half as much


def telling_frames(paths: Array, wanted: Array, fps: float) -> Array:
    """Return some of the frames of a (T,) mask, close together where any of (T, N, 3) points moves fast."""
    steps = length(np.diff(paths, axis=0, prepend=paths[:1])).max(axis=1) / STRIDE
    counts = np.floor(np.cumsum(np.maximum(steps, 1 / (LONGEST_GAP * fps))))
    starts = np.diff(wanted.astype(int), prepend=0) > 0
    return np.flatnonzero(wanted & (starts | (np.diff(counts, prepend=-1) > 0)))


def near_times(times: Array, marked: Array, span: float) -> Array:
    """Return which of (S,) times are within a span of any of some `marked` ones, which are in order."""
    return np.searchsorted(marked, times + span) > np.searchsorted(marked, times - span)


def anticipated(costs: Array, times: Array) -> Array:
    """Return (S, K) costs at (S,) times, each raised towards the worst near it, since smoothing cuts corners."""
    worst = costs.copy()
    for shift in range(1, len(times)):
        near = (times[shift:] - times[:-shift] <= FORESIGHT + 1e-9)[:, None]
        if not near.any():
            break
        worst[shift:] = np.maximum(worst[shift:], costs[:-shift] * near)
        worst[:-shift] = np.maximum(worst[:-shift], costs[shift:] * near)
    return (costs + worst) / 2


def cheapest_path(costs: Array, times: Array, moves: Array) -> Array:
    """Return the (S,) options that cost least in all, by Viterbi's algorithm.

    `costs` are (S, K) for a second at the (S,) `times`, and `moves` (K, K) for a change that takes a second.
    """
    steps = np.diff(times, prepend=times[0] - LONGEST_GAP)
    costs = costs * np.minimum(steps, LONGEST_GAP)[:, None]
    totals, earlier = costs[0], np.zeros(costs.shape, int)
    for row in range(1, len(costs)):
        options = totals + moves / steps[row]
        earlier[row], totals = options.argmin(axis=1), options.min(axis=1) + costs[row]
    path = [int(totals.argmin())]
    for choices in earlier[:0:-1]:
        path.append(choices[path[-1]])
    return np.array(path[::-1])


def smoothed(values: Array, frames: Array, count: int, width: float) -> Array:
    """Return (count, N) values through (S, N) ones at some frames, under a Gaussian of `width` frames."""
    every = np.stack([np.interp(np.arange(count), frames, column) for column in values.T], axis=1)
    return gaussian_filter1d(every, width, axis=0, mode="nearest")
