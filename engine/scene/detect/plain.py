"""A prop with no parts to speak of."""

from __future__ import annotations

import numpy as np

from ...arrays import UP, Array
from ..parts import Parts
from .axes import tightest_about
from .surface import Surface, end_point, signed


def longest_level_axis(surface: Surface) -> Array:
    points = surface.sketch.points
    level = tightest_about(points, UP)[1:]
    return np.asarray(level[np.argmax(np.ptp(level @ points.T, axis=1))])


def read_plain(surface: Surface) -> Parts:
    axis = longest_level_axis(surface)
    forward = signed(axis, surface.end_vote(axis))
    return Parts(None, end_point(surface.points, forward, 0.03 * surface.size), forward, UP.copy(), {})
