"""Keeping the work of a first-person performer in its camera's picture."""

from __future__ import annotations

from ..arrays import Array, length
from ..plan.primitives import Waypoint
from ..plan.workspace import Workspace

HAND_ROOM = 0.04  # metres round a prop, for the hand and for its strokes
LONGEST_SHOWN = 0.12  # metres of a prop, from the point that goes to a waypoint, that must be in the picture too


def is_at_the_face(waypoint: Waypoint) -> bool:
    return waypoint.landmark in ("mouth", "ear", "worn") or (waypoint.landmark == "eyes" and waypoint.point != "centre")


def in_view(workspace: Workspace, waypoint: Waypoint, spot: Array) -> Array:
    """Return a waypoint's (3,) place, moved into the picture unless the table or the face decides it."""
    performer = workspace.performer
    if performer.view is None or waypoint.rests or is_at_the_face(waypoint):
        return spot
    room = HAND_ROOM + min(float(length(workspace.prop.extents)) / 2, LONGEST_SHOWN)
    return performer.view.moved(performer.placement).framed(spot, room)
