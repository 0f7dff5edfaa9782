"""A prop with no parts to speak of."""

from __future__ import annotations

import numpy as np

from ...arrays import UP, Array
from ..parts import Parts
from .axes import tightest_about
from .samples import SurfaceSamples, end_point, signed

TIP_DEPTH = 0.03  # of the prop's size: the end that is averaged for the tip


def longest_level_axis(surface: SurfaceSamples) -> Array:
    """Return the (3,) horizontal direction in which the prop's bounding box is longest."""
    points = surface.subsample.points
    level = tightest_about(points, UP)[1:]
    return np.asarray(level[np.argmax(np.ptp(level @ points.T, axis=1))])


def detect_plain(surface: SurfaceSamples) -> Parts:
    """Return parts with no handle, which face along the longest horizontal axis."""
    axis = longest_level_axis(surface)
    forward = signed(axis, surface.end_vote(axis))
    return Parts(None, end_point(surface.points, forward, TIP_DEPTH * surface.size), forward, UP.copy(), {})
