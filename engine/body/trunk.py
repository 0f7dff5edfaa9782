"""What the shoulders and the back add to an arm's reach."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import distance_transform_edt, gaussian_filter1d, maximum_filter1d

from ..arrays import Array, dot, length, unit
from ..maths.easing import ease
from .turns import about, applied, matrices_of

MOST_LEAN, MOST_SHRUG = np.radians(65), np.radians(16)
RAISED = np.radians(12)  # the clavicle, with the wrist well above the shoulder
SHRUGS_FROM, LEANS_FROM = 0.72, 0.94  # shares of the arm's length
SMOOTHING = 0.1  # seconds
STRAIGHTENING = 0.5  # seconds in which the back gives up a lean


@dataclass(frozen=True, eq=False)
class Reach:
    """One arm over T frames."""

    shoulder: Array  # (T, 3)
    wrist: Array  # (T, 3) where it is wanted
    length: Array  # (T,)
    weight: Array  # (T,) from 0, where the arm is left to its own animation, to 1


def shrug(pivot: Array, reach: Reach, up: Array) -> Array:
    """(T, 4, 4): the clavicle's turn about its (T, 3) head."""
    lever, way = reach.shoulder - pivot, reach.wrist - reach.shoulder
    far = ease(length(way) / reach.length, SHRUGS_FROM, 1.1)
    high = ease(dot(way, up) / reach.length, -0.35, 0.7)
    level = unit(way) - 0.7 * up * np.minimum(dot(unit(way), up), 0)[:, None]  # a shoulder hardly drops
    turn = np.cross(unit(lever), MOST_SHRUG * far[:, None] * level + RAISED * high[:, None] * up)
    return about(pivot, matrices_of(turn * reach.weight[:, None]))


def lean(pivot: Array, reaches: list[Reach], fps: float, fixed: Array | None = None) -> Array:
    """(T, 4, 4): the least turn of the back about a (T, 3) joint that brings each wrist within an easy reach.

    It does not turn in the (T,) `fixed` frames.
    """
    turn = np.zeros_like(pivot)
    for _ in range(12):
        for reach in reaches:
            lever = applied(matrices_of(turn), reach.shoulder - pivot)
            way = reach.wrist - pivot - lever
            short = np.maximum(length(way) - LEANS_FROM * reach.length, 0)
            axis = np.cross(lever, unit(way))
            turn += axis * (short * (reach.weight > 0.5) / (dot(axis, axis) + 0.1 * dot(lever, lever)))[:, None]
            turn *= MOST_LEAN / np.maximum(length(turn), MOST_LEAN)[:, None]
    # The back sets off before it is needed, and smoothing must not take from its peaks.
    width = SMOOTHING * fps
    amount = gaussian_filter1d(maximum_filter1d(length(turn), 2 * round(1.5 * width) + 1), width, mode="nearest")
    if fixed is not None and fixed.any():
        amount *= ease(distance_transform_edt(~fixed) / fps, 0, STRAIGHTENING)
    axes = unit(gaussian_filter1d(turn, 2 * width, axis=0, mode="nearest"))
    return about(pivot, matrices_of(axes * (amount * np.max([reach.weight for reach in reaches], axis=0))[:, None]))
