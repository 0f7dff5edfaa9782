"""Keyframe reduction: cubic Hermite curves through a few of a channel's frames, which stay near all the others."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.linalg import solve_banded

from ..arrays import Array, length

LONGEST_SPAN = 40  # frames between two keys of a channel that moves
SLACK = 1.5  # keys are chosen with the channel's own slopes, and fitted ones then err about this many times less
STILL = 1e-7  # a change that single precision hardly holds
SLOPE_DAMPING = 0.02  # keeps a slope near the channel's own where no frame between keys decides it
GIVE_UP = 4  # a span that errs by this many times the limit is not tried any longer
SHARP, LEAST_CORNER = 4.0, 12.0  # a corner bends so many times more than the curve two frames off, and the tolerance


@dataclass(frozen=True, eq=False)
class Keys:
    """The keyframes of one channel."""

    frames: Array  # (K,) counted from 0
    values: Array  # (K,)
    slopes: Array | None  # (K,) change per frame; None leaves the handles to Blender
    held: tuple[int, ...] = ()  # the numbers of keys whose value lasts until the next key
    arrivals: Array | None = None  # (K,) the slopes before each key, if some differ from those after it


def _basis(share: Array) -> Array:
    """Return the (4, ...) Hermite weights of the first value, its slope, the second value and its slope."""
    rest = 1 - share
    return np.array([rest**2 * (1 + 2 * share), share * rest**2, share**2 * (1 + 2 * rest), -(share**2) * rest])


def _moves(values: Array) -> Array:
    """Return (T - 1, C) flags: whether each of (T, C) channels changes from a frame to the next."""
    return np.abs(np.diff(values, axis=0)) > STILL


def _at_rest(values: Array) -> Array:
    """Return (T, C) flags: whether a channel is still on either side of a frame, so that a key there must be flat."""
    still = np.pad(~_moves(values), ((1, 1), (0, 0)))
    return still[1:] | still[:-1]


def _spline_slopes(values: Array) -> Array:
    """Return the (T, C) slopes of a spline through every frame, and 0 where a channel is at rest."""
    frames = np.arange(len(values))
    return CubicSpline(frames, values)(frames, 1) * ~_at_rest(values)


def _spans(frames: Array) -> tuple[Array, Array]:
    """Return, for every frame, the (T,) index of the key before it and its (4, T) Hermite weights."""
    every = np.arange(frames[-1] + 1)
    before = np.minimum(np.searchsorted(frames, every, "right"), len(frames) - 1) - 1
    width = np.diff(frames)[before]
    weights = _basis((every - frames[before]) / width)
    weights[1::2] *= width
    return before, weights


def evaluated(frames: Array, values: Array, slopes: Array) -> Array:
    """Return the (T, C) curves at every frame, from two or more keys with (K, C) values and slopes."""
    before, weights = _spans(frames)
    return np.einsum("wt,wtc->tc", weights, [values[before], slopes[before], values[before + 1], slopes[before + 1]])


def _fitted_slopes(values: Array, frames: Array) -> Array:
    """Return the (K, C) slopes that fit best. Keys keep their frames' values, so each is a pose that was checked."""
    before, weights = _spans(frames)
    own, free, count = _spline_slopes(values)[frames], ~_at_rest(values)[frames], len(frames)
    missed = values - evaluated(frames, values[frames], own)
    pull = np.zeros_like(own)
    np.add.at(pull, before, weights[1, :, None] * missed)
    np.add.at(pull, before + 1, weights[3, :, None] * missed)
    diagonal = (
        SLOPE_DAMPING + np.bincount(before, weights[1] ** 2, count) + np.bincount(before + 1, weights[3] ** 2, count)
    )
    beside = np.bincount(before, weights[1] * weights[3], count)[:-1, None] * (free[1:] & free[:-1])
    for channel, column in enumerate(beside.T):
        bands = np.array([np.r_[0, column], diagonal, np.r_[column, 0]])
        own[:, channel] += solve_banded((1, 1), bands, (pull * free)[:, channel], check_finite=False)
    return own


def key_frames(values: Array, tolerance: float) -> Array:
    """Return about the fewest (K,) frames at which to key (T, C) channels, for an error of length `tolerance`."""
    count, slopes = len(values), _spline_slopes(values)
    fits = np.zeros((count, LONGEST_SPAN + 1), bool)  # by the frame that a span ends at, and its width
    moving = _moves(values).any(axis=1)
    starts = np.flatnonzero(moving)  # no span starts within a pause
    for width in range(1, min(LONGEST_SPAN + 1, count)):
        starts, steps = starts[starts + width < count], np.arange(1, width)
        ends = np.stack(
            [values[starts], width * slopes[starts], values[starts + width], width * slopes[starts + width]], 1
        )
        errors = length(_basis(steps / width).T @ ends - values[starts[:, None] + steps]).max(axis=1, initial=0)
        fits[starts + width, width] = errors <= SLACK * tolerance
        starts = starts[errors <= GIVE_UP * SLACK * tolerance]
    keys, earlier = np.zeros(count, int), np.zeros(count, int)  # the fewest up to a frame, and the last but one of them
    pause = np.zeros(2, int)  # the first and last frame of the latest, which no span may cross
    for frame, moves in enumerate(moving, 1):
        if moves:
            choices = frame - np.flatnonzero(fits[frame, : frame - pause[1] + 1])
        else:
            pause[:] = pause[0] if pause[1] == frame - 1 else frame - 1, frame
            choices = pause[:1]
        earlier[frame] = choices[keys[choices].argmin()]
        keys[frame] = keys[earlier[frame]] + 1
    frames = [count - 1]
    while frames[-1]:
        frames.append(earlier[frames[-1]])
    return np.array(frames[::-1])


def corners(values: Array, tolerance: float) -> Array:
    """Return the (K,) frames at which (T, C) channels change their direction at once, as a bouncing ball does.

    An impact between two frames makes corners of both. A step, which bends there and back, is none.
    """
    turns = np.diff(values, 2, axis=0)
    bends = np.pad(length(turns), 4, mode="edge")
    before, own, after = (bends[first : len(bends) - 6 + first] for first in (1, 3, 5))
    sharp = (own > SHARP * np.maximum(before, after)) & (own > LEAST_CORNER * tolerance)
    undone = length(turns[1:] + turns[:-1]) < np.maximum(own[1:-2], own[2:-1]) / 2
    return np.flatnonzero(sharp[1:-1] & ~np.r_[undone, False] & ~np.r_[False, undone]) + 1


def sparse_keys(
    values: Array, levers: Array, tolerance: float, frames: Array | None = None, exact: Sequence[int] = ()
) -> list[Keys]:
    """Return keys for (T, C) channels that are keyed together: at any given `frames`, and wherever else needed.

    A channel's lever is the most that a change of one in it moves anything. At no frame is the length of the errors,
    each times its lever, over the tolerance. Each of the `corners` gets a key with two slopes, and each of
    the `exact` frames gets a key.
    """
    if len(values) < 3:
        return dense_keys(values)
    if len(exact):
        frames = np.union1d(
            key_frames(values * levers, tolerance) if frames is None else frames, np.clip(exact, 0, len(values) - 1)
        )
    ends = [0, *corners(values * levers, tolerance), len(values) - 1]
    runs = [
        _smooth_keys(values[first : last + 1], levers, tolerance, _within(frames, first, last))
        for first, last in pairwise(ends)
    ]
    return runs[0] if len(runs) == 1 else [_cornered(pieces, ends) for pieces in zip(*runs)]


def _within(frames: Array | None, first: int, last: int) -> Array | None:
    return None if frames is None else np.unique(np.clip(frames, first, last)) - first


def _cornered(runs: Sequence[Keys], starts: Sequence[int]) -> Keys:
    """Return the keys of runs of which each ends on the first frame of the next."""
    frames = np.concatenate([start + run.frames for start, run in zip(starts, runs)])
    values, slopes = (np.concatenate([getattr(run, name) for run in runs]) for name in ("values", "slopes"))
    is_repeated = np.diff(frames) == 0
    kept = ~np.r_[is_repeated, False]
    return Keys(frames[kept], values[kept], slopes[kept], arrivals=slopes[~np.r_[False, is_repeated]])


def _smooth_keys(values: Array, levers: Array, tolerance: float, frames: Array | None) -> list[Keys]:
    frames = key_frames(values * levers, tolerance) if frames is None else frames
    while True:
        slopes = _fitted_slopes(values, frames)
        errors = length((evaluated(frames, values[frames], slopes) - values) * levers)
        astray = np.flatnonzero(np.maximum.reduceat(errors, frames[:-1]) > tolerance)
        if len(astray) == 0:
            break
        frames = np.union1d(frames, (frames[astray] + frames[astray + 1]) // 2)
    needed = _needed_keys(_moves(values[frames]) | (slopes[1:] != 0) | (slopes[:-1] != 0))
    return [
        Keys(frames[kept], column[frames[kept]], slope[kept])
        for kept, column, slope in zip(needed.T, values.T, slopes.T)
    ]


def dense_keys(values: Array) -> list[Keys]:
    """Return a key on every frame of (T, C) channels, except within a pause."""
    return [
        Keys(np.flatnonzero(kept), column[kept], None) for kept, column in zip(_needed_keys(_moves(values)).T, values.T)
    ]


def _needed_keys(moves: Array) -> Array:
    """Return (K, C) flags for the keys that are not within a pause, from whether each of K - 1 segments moves."""
    moves = np.pad(moves, ((1, 1), (0, 0)), constant_values=True)
    return moves[1:] | moves[:-1]


def joined(runs: Sequence[Keys]) -> Keys:
    """Return the keys of runs of frames that follow one another, with a step between each two."""
    if len(runs) == 1:
        return runs[0]
    starts = np.cumsum([0, *(run.frames[-1] + 1 for run in runs)])
    slopes = [np.zeros(len(run.frames)) if run.slopes is None else run.slopes for run in runs]
    arrivals = [own if run.arrivals is None else run.arrivals for own, run in zip(slopes, runs)]
    return Keys(
        np.concatenate([start + run.frames for start, run in zip(starts, runs)]),
        np.concatenate([run.values for run in runs]),
        None if all(run.slopes is None for run in runs) else np.concatenate(slopes),
        tuple(np.cumsum([len(run.frames) for run in runs[:-1]]) - 1),
        None if all(run.arrivals is None for run in runs) else np.concatenate(arrivals),
    )
