"""Smoothing a correction over time without weakening it where it is needed most."""

from __future__ import annotations

from scipy.ndimage import gaussian_filter1d, maximum_filter1d

from ..arrays import Array, length, unit

PEAK_HOLD = 1.5  # widths of the smoothing, for which a peak is held on each side


def smoothed_keeping_peaks(vectors: Array, width: float) -> tuple[Array, Array]:
    """Return the (T, 3) directions and (T,) lengths of (T, 3) vectors, smoothed over `width` frames."""
    held = maximum_filter1d(length(vectors), 2 * round(PEAK_HOLD * width) + 1)
    directions = unit(gaussian_filter1d(vectors, 2 * width, axis=0, mode="nearest"))
    return directions, gaussian_filter1d(held, width, mode="nearest")
