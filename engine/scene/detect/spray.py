"""A spray bottle with a trigger: the neck that a hand closes round, and the side that the nozzle is on."""

from __future__ import annotations

import numpy as np

from ..parts import Handle, Parts
from .axes import perpendicular, principal_axes
from .samples import SurfaceSamples, end_point, signed
from .stick import compare_ends, held_end_first

END_SHARE = 0.3  # of the height, at each end, over which the head is told from the base
HEAD_HEIGHT = 0.025  # metres from the top, in which the nozzle lies
NECK_DEPTHS = (0.06, 0.09)  # metres from the top, between which the neck is below most of the trigger
TRIGGER_DEPTHS = (0.03, 0.045)  # and between which a finger lies on the trigger
HAND_DEPTH, HAND_SPAN = 0.075, 0.085  # metres from the top to the middle of the hand, and along the neck that it covers
FINGER_RADIUS, TIP_DEPTH = 0.008, 0.004  # metres


def detect_spray(surface: SurfaceSamples) -> Parts | None:
    """Return a spray's parts: `tip` is the nozzle, and `button` is on the trigger. None if it is stout."""
    if (slices := held_end_first(surface, lambda each: -compare_ends(each.girth, END_SHARE))) is None:
        return None
    points, up = surface.points, slices.axes[0]
    depths = (points @ up).max() - points @ up
    neck, trigger = (points[(low < depths) & (depths < high)] for low, high in (NECK_DEPTHS, TRIGGER_DEPTHS))
    if not (len(neck) and len(trigger)):
        return None
    head, middle = points[depths < HEAD_HEIGHT], np.median(neck, axis=0)
    forward = perpendicular(principal_axes(head - np.outer(head @ up, up))[0], up)
    ahead = (trigger - middle) @ forward
    forward = signed(forward, float(ahead.max() + ahead.min()) + surface.working_vote(middle, forward))
    centre = middle + ((points @ up).max() - HAND_DEPTH - middle @ up) * up
    radius = float(np.ptp(neck @ np.cross(forward, up))) / 2
    regions = {"handle": np.abs(depths - HAND_DEPTH) < HAND_SPAN / 2, "head": depths < HEAD_HEIGHT}
    button = end_point(trigger, forward, TIP_DEPTH) + FINGER_RADIUS * forward
    handle = Handle("stick", centre, up, HAND_SPAN, radius)
    return Parts(None, end_point(head, forward, TIP_DEPTH), forward, up, regions, handle, button=button)
