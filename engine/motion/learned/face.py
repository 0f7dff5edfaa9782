"""Correcting the last few millimetres by which a sample misses the mouth, the eye or the ear."""

from __future__ import annotations

import numpy as np

from ...arrays import Array, length, transform
from ...maths.easing import ease
from ..waypoints import WaypointPoses

FACE = ("mouth", "eyes", "ear", "worn")
FURTHEST = 0.04  # metres; a sample that is further off is not corrected
FADING = (0.05, 0.22)  # metres from the face, between which the correction fades away
DWELL_RANGE = 0.015  # metres beyond the nearest approach, within which the prop counts as at the face
FADE_IN = 0.15  # the share of the segment over which the correction starts


def at_the_face(options: WaypointPoses) -> bool:
    """Return whether a waypoint has the prop touch the performer's face."""
    return options.waypoint.landmark in FACE and options.waypoint.point != "centre"


def places_of(options: WaypointPoses, poses: Array) -> Array:
    """Return the (T, 3) world positions of the waypoint's point of the prop, in (T, 4, 4) poses."""
    return transform(poses, options.points_in(poses)[:, None])[:, 0]


def brought_to_face(options: WaypointPoses, poses: Array) -> Array:
    """Return (T, 4, 4) poses, shifted so that the prop touches the face while it is there."""
    offsets = places_of(options, options.plainest().poses) - places_of(options, poses)
    gaps = length(offsets)
    if gaps.min() > FURTHEST:
        return poses
    shift = np.median(offsets[gaps < gaps.min() + DWELL_RANGE], axis=0)
    shifted = poses.copy()
    weights = (1 - ease(length(offsets - shift), *FADING)) * ease(np.linspace(0, 1, len(poses)), 0, FADE_IN)
    shifted[:, :3, 3] += weights[:, None] * shift
    return shifted
