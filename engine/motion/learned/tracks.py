"""Smooth paths through a sample's frames."""

from __future__ import annotations

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.linalg import solveh_banded
from scipy.ndimage import gaussian_filter1d, maximum_filter1d

from ...arrays import Array, frame, length
from ...hand.joints import LOWER, UPPER, Posture
from ...hand.paths import HandPath, difference, offset
from ...maths.easing import ease

LEVER = 0.06  # metres; puts turns on the scale of shifts
SMOOTHEST = 0.07  # seconds over which slow motion is evened out
BRISK = 0.8  # m/s²; motion that accelerates more than this is a stroke, and is smoothed less
CALM, STILLNESS = 0.015, 0.3  # motion slower than so many m/s is noise on a pause, and is evened out over seconds
SPEED_BLUR = 0.7  # frames over which values are blurred before their speed is measured
KNOWN_WEIGHT = 1e4  # on the first frame, which is exact, against 1 on the others
START_FADE, END_FADE = (0.1, 0.7), (0.2, 0.8)  # shares of the time over which the correction of each end fades


def _penalty(stencil: tuple[float, ...], weights: Array) -> Array:
    """Return the three upper bands of the matrix that sums weighted squares of a finite difference."""
    bands = np.zeros((3, len(weights) + len(stencil) - 1))
    for first, one in enumerate(stencil):
        for second, other in enumerate(stencil[first:], first):
            bands[2 - second + first, second : second + len(weights)] += one * other * weights
    return bands


def steadied(values: Array, seconds: float) -> Array:
    """Return (T, N) values in metres without their noise: pauses become still, and strokes keep their size."""
    step = seconds / (len(values) - 1)
    even = gaussian_filter1d(values, SPEED_BLUR, axis=0, mode="nearest")
    speed, acceleration = (maximum_filter1d(length(np.diff(even, order, axis=0)), 3) / step**order for order in (1, 2))
    system = _penalty((-1, 1), (STILLNESS / step) ** 2 / (1 + (speed / CALM) ** 4))
    system += _penalty((1, -2, 1), (SMOOTHEST / step) ** 4 / (1 + (acceleration / BRISK) ** 4))
    weights = np.r_[KNOWN_WEIGHT, np.ones(len(values) - 1)]
    system[2] += weights
    return solveh_banded(system, weights[:, None] * values)


def spline(values: Array) -> CubicSpline:
    """Return the spline through evenly spaced values from time 0 to 1, which starts and ends at rest."""
    return CubicSpline(np.linspace(0, 1, len(values)), values, bc_type="clamped")


def _rows(postures: Posture) -> Array:
    """Return postures as (T, 30) values in metres: position, two axes and hinge angles."""
    axes = LEVER * postures.rotation
    return np.c_[postures.position, axes[..., 0], axes[..., 1], LEVER / 2 * postures.angles]


def _through(rows: Array) -> HandPath:
    curve = spline(rows)

    def path(time: Array) -> Posture:
        now = curve(time)
        return Posture(frame(now[:, 3:6], now[:, 6:9]), now[:, :3], np.clip(now[:, 9:] * 2 / LEVER, LOWER, UPPER))

    return path


def hand_spline(postures: Posture) -> HandPath:
    """Return the path through evenly spaced postures."""
    return _through(_rows(postures))


def hand_path(postures: Posture, seconds: float) -> HandPath:
    """Return the path through evenly spaced postures that last `seconds`, with their noise smoothed away."""
    return _through(steadied(_rows(postures), seconds))


def pinned(path: HandPath, first: Posture | None, last: Posture | None) -> HandPath:
    """Return the path bent to start and end in given postures. Near an end it keeps its shape."""
    ends = path(np.array([0.0, 1.0]))
    changes = difference(Posture.join([first or ends[:1], last or ends[1:]]), ends)
    return lambda time: offset(path(time), np.c_[1 - ease(time, *START_FADE), ease(time, *END_FADE)] @ changes)
