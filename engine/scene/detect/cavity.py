"""The inner surface of an open vessel."""

from __future__ import annotations

import numpy as np

from ...arrays import Array, dot
from .profile import Profile
from .samples import TINY
from .slices import bin_maxima, bins

RINGS, SECTORS = 18, 36  # about 25 samples to a cell, so that each sees both faces of the wall
THINNEST_WALL = 0.0007  # metres: a single curved sheet looks this thick within one cell
THICKEST_LINING = 0.004  # metres behind the nearest point of a cell; beyond that is the outside, or a handle
EYE_HEIGHT = 0.7  # of the depth: the floor is seen from this far above it


def inside_region(profile: Profile) -> Array:
    """Return an (N,) mask of the wall's inner face and the floor's upper face.

    It is empty if the wall is a single sheet, whose inside is also the outside that a hand must touch.
    """
    clearance = min(EYE_HEIGHT * profile.depth, profile.widest)
    rise = profile.height - (profile.top - profile.depth + clearance)
    below = np.minimum(rise, 0)
    distance = np.hypot(profile.radius, below)
    up_the_wall = np.maximum(rise, 0) + profile.widest * below / (distance + TINY)
    cell = bins(up_the_wall, RINGS) * SECTORS + bins(profile.azimuth, SECTORS)
    is_nearest = distance <= -bin_maxima(-distance, cell, RINGS * SECTORS)[cell]
    nearest = np.zeros(RINGS * SECTORS, np.intp)
    nearest[cell[is_nearest]] = np.flatnonzero(is_nearest)
    points, normals = profile.surface.points, profile.surface.normals
    behind = np.abs(dot(points - points[nearest[cell]], normals[nearest[cell]]))
    wall = bin_maxima(behind, cell, RINGS * SECTORS)[cell]
    if np.median(wall) < THINNEST_WALL:
        return np.zeros(len(points), bool)
    lining = (wall > THINNEST_WALL) & (behind < np.minimum(wall / 2, THICKEST_LINING))
    return np.asarray(lining & (profile.height < profile.top - profile.step))
