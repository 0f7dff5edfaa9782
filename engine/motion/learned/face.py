"""The last few millimetres to the mouth, the eye or the ear, which a sample misses as its fingers miss the prop."""

from __future__ import annotations

import numpy as np

from ...arrays import Array, length, transform
from ...maths.easing import ease
from ..waypoints import WaypointPoses

FACE = ("mouth", "eyes", "ear", "worn")
FURTHEST = 0.04  # a sample that is further off than this is not brought in
FADING = (0.05, 0.22)  # the distances from the face between which the correction fades away


def at_the_face(options: WaypointPoses) -> bool:
    return options.waypoint.landmark in FACE and options.waypoint.point != "centre"


def places_of(options: WaypointPoses, poses: Array) -> Array:
    """(T, 3) where the waypoint's point of the prop is in the world."""
    return transform(poses, options.points_in(poses)[:, None])[:, 0]


def brought_to_face(options: WaypointPoses, poses: Array) -> Array:
    """(T, 4, 4) poses, shifted so that the time spent at the face is spent touching it."""
    offsets = places_of(options, options.plainest().poses) - places_of(options, poses)
    gaps = length(offsets)
    if gaps.min() > FURTHEST:
        return poses
    shift = np.median(offsets[gaps < gaps.min() + 0.015], axis=0)
    shifted = poses.copy()
    weights = (1 - ease(length(offsets - shift), *FADING)) * ease(np.linspace(0, 1, len(poses)), 0, 0.15)
    shifted[:, :3, 3] += weights[:, None] * shift
    return shifted
