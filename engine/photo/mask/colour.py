"""Telling whether pixels have the colour of a sample."""

from __future__ import annotations

import numpy as np
from scipy.spatial import KDTree

from ...arrays import Array, length

DARK = 12  # added to each channel, since the hue of nearly black pixels is noise
LEAST_SPREAD = np.array([0.16, 0.035, 0.035])  # of brightness and two hues, as logarithms
AXES = np.array([[1, 1, 1], [3, -3, 0], [1.5, 1.5, -3]], np.float32).T / 3
EDGE = 3.0  # in standard deviations
INLIERS = 0.8  # the share of a sample that is taken to be its main material
EDGE_SHARPNESS = 6  # the power by which likeness fades beyond EDGE
COMMON = 0.04  # a colour that is near to this share of a sample is common in it
SHARED_SAMPLES = 200  # the most colours of each set that `shared_share` compares, for speed
KNOWN_SAMPLES = 400  # the most colours of a sample that `colour_distances` searches
SAMPLES_PER_RANK = 30  # for each so many, it measures to one neighbour further, so that strays do not count


def likeness(colours: Array, sample: Array) -> Array:
    """Return (...) similarities from 0 to 1 of (..., 3) uint8 colours to an (N, 3) sample of mostly one material."""
    if len(sample) < 4:
        return np.zeros(colours.shape[:-1])
    known = _shades(sample)
    middle = np.median(known, axis=0)
    distances = _distances(known - middle, known - middle)
    typical = known[distances <= np.quantile(distances, INLIERS)]
    middle = typical.mean(axis=0)
    return 1 / (1 + (_distances(_shades(colours) - middle, typical - middle) / EDGE) ** EDGE_SHARPNESS)


def shared_share(colours: Array, others: Array) -> float:
    """Return the share of (N, 3) colours that are also common among (M, 3) others, which may be of many materials."""
    shades, known = (_shades(each[:: 1 + len(each) // SHARED_SAMPLES]) / LEAST_SPREAD for each in (colours, others))
    return float(np.mean((length(shades[:, None] - known) < EDGE).mean(axis=1) > COMMON))


def colour_distances(colours: Array, sample: Array) -> Array:
    """Return the (N,) distances, in LEAST_SPREADs, of (N, 3) colours from the nearest few of an (M, 3) sample."""
    known = _shades(sample[:: 1 + len(sample) // KNOWN_SAMPLES]) / LEAST_SPREAD
    return KDTree(known).query(_shades(colours) / LEAST_SPREAD, [1 + len(known) // SAMPLES_PER_RANK])[0][:, 0]


def _shades(colours: Array) -> Array:
    """Return (..., 3) log brightness and two log hues, so that shading changes only the first."""
    return np.log(colours.astype(np.float32) + DARK) @ AXES


def _distances(offsets: Array, sample: Array) -> Array:
    covariance = sample.T @ sample / len(sample) + np.diag(LEAST_SPREAD**2)
    return np.sqrt((offsets @ np.linalg.inv(covariance) * offsets).sum(axis=-1))
