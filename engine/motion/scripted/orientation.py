"""The pose in which a prop is easiest for a hand to take."""

from __future__ import annotations

import numpy as np
from scipy.spatial.transform import Rotation

from ...arrays import UP, Array, length, rigid, transform
from ...hand.skeleton import Side
from ...plan.spots import free_places
from ..builder import MotionBuilder
from ..waypoints import performer_vector

ROUND = 0.88  # the share of its greatest width that a round prop has from every side
WORTH_MOVING = 0.06  # metres
_COMPASS = np.array([np.cos(np.arange(8) * np.pi / 8), np.sin(np.arange(8) * np.pi / 8)])

STEEP = 0.7  # the cosine from the vertical over which a vessel is upright, or a handle stands on end
# Where a prop's front, its loop handle or its stick handle should point: the performer's (outwards, forwards, up).
FRONT, LOOP, STICK = (-0.35, 1.0, 0.0), (0.8, -0.6, 0.0), (-0.8, 0.6, 0.0)


def is_round(builder: MotionBuilder) -> bool:
    """Return whether the prop stands upright and is the same from every side."""
    parts, hull = builder.workspace.parts, transform(builder.pose, builder.workspace.prop.outline)
    if (parts.handle and parts.handle.shape != "stem") or "spout" in parts.regions or not parts.opening:
        return False
    widths = np.ptp(hull[:, :2] @ _COMPASS, axis=0)
    return bool(builder.pose[2, :3] @ parts.up > STEEP and widths.min() > ROUND * widths.max())


def in_the_open(builder: MotionBuilder, pose: Array, leftward: float) -> Array | None:
    """Return a resting pose moved to a free place in front of the performer, or None if it is about there already."""
    if not builder.workspace.has_neighbours:
        return None
    places = free_places(builder.workspace, pose, leftward, builder.present)
    place = next(iter(places[builder.setbacks :]), pose)
    return place if length(place[:3, 3] - pose[:3, 3]) > WORTH_MOVING else None


def presented(builder: MotionBuilder, side: Side) -> Array:
    """Return the prop's (4, 4) pose where it is, but upright if it is a vessel, and turned for this hand to take it."""
    workspace, rotation = builder.workspace, builder.pose[:3, :3]
    prop, parts = workspace.prop, workspace.parts
    if parts.opening and (rotation @ parts.up)[2] < STEEP:
        rotation = Rotation.align_vectors(UP, rotation @ parts.up)[0].as_matrix() @ rotation
    pointer, wanted = parts.forward, FRONT
    if parts.handle and parts.handle.shape == "loop":
        pointer, wanted = parts.handle.centre - prop.centroid, LOOP
    elif parts.handle and abs((rotation @ parts.handle.axis)[2]) < STEEP:
        pointer, wanted = parts.handle.axis, STICK
    now, then = rotation @ pointer, performer_vector(workspace, side, wanted)
    yaw = np.arctan2(np.cross(now, then)[2], now[:2] @ then[:2])
    rotation = Rotation.from_rotvec(yaw * UP).as_matrix() @ rotation
    pose = rigid(rotation, transform(builder.pose, prop.centroid[None])[0] - rotation @ prop.centroid)
    pose[2, 3] += transform(builder.pose, prop.hull)[:, 2].min() - transform(pose, prop.hull)[:, 2].min()
    return pose
