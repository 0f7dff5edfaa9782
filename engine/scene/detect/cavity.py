"""The inner surface of an open vessel."""

from __future__ import annotations

import numpy as np

from ...arrays import Array, dot
from .revolve import Turned
from .slices import bins, greatest
from .surface import TINY

RINGS, SECTORS = 18, 36  # about 25 samples to a cell, so that each sees both faces of the wall
THINNEST_WALL = 0.0007  # metres: a single curved sheet looks this thick within one cell
THICKEST_LINING = 0.004  # metres behind the nearest point of a cell; beyond that is the outside, or a handle


def inside_region(turned: Turned) -> Array:
    """(N,) bool: the nearer face of the wall, seen from the axis, and of the floor, seen from just above it.

    Empty if the wall is a single sheet, whose inside is also the outside that a hand must touch.
    """
    clearance = min(0.7 * turned.depth, turned.widest)
    rise = turned.height - (turned.top - turned.depth + clearance)
    below = np.minimum(rise, 0)
    distance = np.hypot(turned.radius, below)
    up_the_wall = np.maximum(rise, 0) + turned.widest * below / (distance + TINY)
    cell = bins(up_the_wall, RINGS) * SECTORS + bins(turned.azimuth, SECTORS)
    is_nearest = distance <= -greatest(-distance, cell, RINGS * SECTORS)[cell]
    nearest = np.zeros(RINGS * SECTORS, np.intp)
    nearest[cell[is_nearest]] = np.flatnonzero(is_nearest)
    points, normals = turned.surface.points, turned.surface.normals
    behind = np.abs(dot(points - points[nearest[cell]], normals[nearest[cell]]))
    wall = greatest(behind, cell, RINGS * SECTORS)[cell]
    if np.median(wall) < THINNEST_WALL:
        return np.zeros(len(points), bool)
    lining = (wall > THINNEST_WALL) & (behind < np.minimum(wall / 2, THICKEST_LINING))
    return np.asarray(lining & (turned.height < turned.top - turned.step))
