"""Hand paths, and the differences between postures by which they are bent."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from ..arrays import Array, length
from .joints import LOWER, UPPER, Posture

HandPath = Callable[[Array], Posture]  # from (T,) shares of the time, 0 to 1, to postures
EARLY_DETOUR = 0.5  # people's whole reaches are up to twice as far over the straight line as their second halves


def still(posture: Posture) -> HandPath:
    """Return the path that stays in a batch of one posture."""
    return lambda time: posture[np.zeros(len(time), int)]


def backwards(path: HandPath) -> HandPath:
    """Return the path reversed in time."""
    return lambda time: path(1 - time)


def placed(path: HandPath, prop_pose: Array) -> HandPath:
    """Return a path in the prop's space as one in the world, with the prop at a (4, 4) pose."""
    return lambda time: path(time).moved(prop_pose)


def distance_along(path: HandPath) -> float:
    """Return the length of the wrist's path, in metres."""
    return float(length(np.diff(path(np.linspace(0, 1, 16)).position, axis=0)).sum())


def detour(path: HandPath) -> float:
    """Return the length of a reaching wrist's path over the straight line's, from about its peak speed on.

    A bow before that shows less, and counts for EARLY_DETOUR as much.
    """
    points = path(np.linspace(0, 1, 18)).position
    whole, late = (
        length(np.diff(some, axis=0)).sum() / (length(some[-1] - some[0]) + 1e-9) for some in (points, points[6:])
    )
    return float(max(late, 1 + EARLY_DETOUR * (whole - 1)))


def evenly(points: Array) -> tuple[Array, Array]:
    """Return the (K,) share of a polyline's length at each of its (K, 3) points, and K even shares from 0 to 1.

    Interpolating from the first to the second gives the parameter at which a curve has come a share of its way.
    """
    gone = np.r_[0, np.cumsum(length(np.diff(points, axis=0)) + 1e-9)]
    return gone / gone[-1], np.linspace(0, 1, len(points))


def turned(start: Array, end: Array, shares: Array) -> Array:
    """Return (T, 3, 3) rotations at (T,) shares of the shortest way between two."""
    vector = Rotation.from_matrix(end @ start.T).as_rotvec()
    return Rotation.from_rotvec(shares[:, None] * vector).as_matrix() @ start


def difference(posture: Posture, base: Posture) -> Array:
    """Return the (B, 27) change from `base` to `posture`: position, rotation vector and hinge angles."""
    turn = Rotation.from_matrix(posture.rotation @ np.swapaxes(base.rotation, 1, 2)).as_rotvec()
    return np.c_[posture.position - base.position, turn, posture.angles - base.angles]


def offset(base: Posture, change: Array) -> Posture:
    """Return `base` moved by a (B, 27) change as `difference` gives it, within the joint limits."""
    rotation = Rotation.from_rotvec(change[:, 3:6]).as_matrix() @ base.rotation
    return Posture(rotation, base.position + change[:, :3], np.clip(base.angles + change[:, 6:], LOWER, UPPER))


def smoothed(solved: Posture, base: Posture, width: float) -> Posture:
    """Return `solved` with its departure from `base` blurred over `width` frames, and zero at both ends."""
    change = difference(solved, base)
    change[[0, -1]] = 0
    change = gaussian_filter1d(change, width, axis=0, mode="nearest")
    change[[0, -1]] = 0
    return offset(base, change)


def through(path: HandPath, times: Array, postures: Posture) -> HandPath:
    """Return the path bent to pass through postures at (K,) times from 0 to 1. Its ends stay as they are."""
    change = difference(postures, path(times))
    change[[0, -1]] = 0
    spline = CubicSpline(times, change, bc_type="clamped")
    return lambda time: offset(path(time), spline(time))
