"""Strokes, pauses and presses in signals that have a value for each frame."""

from __future__ import annotations

import warnings

import numpy as np
from scipy.signal import find_peaks

from handful.engine.arrays import Array, length

from .motion import Hand, Motion
from .verdict import Verdict

PAUSE = 0.3  # seconds: the shortest stillness that reads as one
PRESS = 0.003  # metres that a fingertip must go and come back
SETTLED = 0.005  # a wrist that stays this near to one place on the prop is not changing its grip


def longest_run(chosen: Array) -> Array:
    """The frames of the longest unbroken stretch that is true."""
    frames = np.flatnonzero(chosen)
    return max(np.split(frames, np.flatnonzero(np.diff(frames) > 1) + 1), key=len)


def middle(frames: Array) -> int:
    return int(frames[len(frames) // 2])


def main_component(path: Array) -> Array:
    """(T,) how far a (T, 3) path is along the line in which it accelerates most."""
    jolts = np.diff(path, 2, axis=0)
    return path @ np.linalg.eigh(jolts.T @ jolts)[1][:, -1]


def _peaks(signal: Array, least: float, within: float) -> Array:
    """The peaks from which the signal falls by `least` on both sides, `within` so many frames."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "some peaks have a prominence of 0")  # the middle of a long pause
        return find_peaks(signal, prominence=least, wlen=2 * within + 1)[0]


def strokes(signal: Array, least: float, longest: float, fps: float) -> Array:
    """The far ends of the longest series of strokes there and back, each of `least` size and `longest` seconds."""
    series = []
    for sign in (1, -1):
        peaks = _peaks(sign * signal, least, longest * fps)
        series += np.split(peaks, np.flatnonzero(np.diff(peaks) > longest * fps) + 1)
    return max(series, key=len)


def expect_rate(verdict: Verdict, frames: Array, fps: float, least: float, most: float) -> None:
    """The events at these frames come at a rate within a range, to the one frame that they can be timed to."""
    beats, span = (len(frames) - 1) * fps, frames[-1] - frames[0]
    within = beats / (span + 1) <= most and beats / max(span - 1, 1) >= least
    verdict.expect(within, f"strokes come {beats / span:.1f} a second, not {least:g} to {most:g}")


def presses(motion: Motion, hand: Hand, finger: str) -> Array:
    """The frames at which a finger is furthest out on a trip from the prop and back, in the hand's last grip."""
    wrist, tip = motion.local(hand.head("wrist")), motion.local(hand.tip(finger))
    settled = np.flatnonzero(~motion.touching(hand) | (length(wrist - wrist[-1]) > SETTLED)).max(initial=-1) + 1
    if settled == len(tip) or not motion.touches[hand][settled:, hand.is_of(finger)].any():
        return np.zeros(0, int)
    return settled + _peaks(length(tip[settled:] - tip[-1]), PRESS, motion.fps / 2)
