"""Tools with a pistol grip: a barrel that ends in a narrow nose, over a grip and perhaps a battery."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...arrays import Array, unit
from ..parts import Parts
from .axes import axes_about, fan, perpendicular, principal_axes
from .slices import Slices, bins, greatest, run_around, slice_along
from .stick import handle_over
from .surface import OVERRULE, TINY, Surface, end_point, fraction, log_ratio, lowest, outermost

BARREL_SHARE = 0.35  # of the height, from the top
TRIGGER_DROP = 0.014  # metres under the barrel: room for a finger


def pistol_score(surface: Surface, forward: Array, up: Array) -> float:
    """How much the prop looks like a pistol that points along `forward`."""
    sketch = surface.sketch
    ahead, height = sketch.points @ forward, fraction(sketch.points @ up)
    level = bins(height, 12)
    widths = np.maximum(greatest(ahead, level, 12) + greatest(-ahead, level, 12), 0.05 * surface.size)
    barrel = height >= 1 - BARREL_SHARE
    overhang = log_ratio(widths[8:].max(), np.sort(widths[2:7])[1])
    front = sketch.points[barrel][fraction(ahead[barrel]) >= 0.88]
    back = sketch.points[barrel][fraction(ahead[barrel]) <= 0.12]
    side = np.cross(forward, up)
    nose, tail = (np.ptp(end @ up) + np.ptp(end @ side) + 0.1 * surface.size for end in (front, back))
    grip = lowest(np.abs(height - 0.4), 0.15)
    set_back = (ahead[barrel].max() + ahead[barrel].min() - 2 * ahead[grip].mean()) / surface.size
    lengthwise = np.mean(np.abs(sketch.normals[barrel] @ forward) < 0.12)  # a barrel's walls run along it
    return float(overhang + 0.5 * log_ratio(tail, nose) + log_ratio(surface.size, nose) + set_back + 3 * lengthwise)


def user_score(surface: Surface, forward: Array, up: Array) -> float:
    """Enough to rule out a pose that puts the user's working end behind or below the middle."""
    votes = surface.working_vote(surface.centre, forward), surface.working_vote(surface.centre, up)
    return min(votes[0], 0.0) + min(votes[1], 0.0) / OVERRULE


def grip_span(slices: Slices) -> slice:
    """The narrow run between battery and barrel."""
    width, middle = slices.extents[:, 0], slices.part(0.2, 0.6)
    narrowest = middle.start + int(np.argmin(width[middle]))
    return run_around(width < 1.35 * np.quantile(width[middle], 0.3), narrowest)


def read_drill(surface: Surface) -> Parts | None:
    flat = principal_axes(surface.points)[2]
    poses = [(forward, sign * np.cross(flat, forward)) for forward in fan(flat, 36, 2 * np.pi) for sign in (1, -1)]
    forward, up = max(poses, key=lambda pose: pistol_score(surface, *pose) + user_score(surface, *pose))
    poses = [(unit(forward + slope * up), unit(up - slope * forward)) for slope in np.linspace(-0.1, 0.1, 7)]
    forward, up = max(poses, key=lambda pose: pistol_score(surface, *pose))
    slices = slice_along(surface.points, axes_about(up, forward), 30)
    span = grip_span(slices)
    if (
        span.stop == len(slices)
        or slices.extents[span.stop :, 0].max() < 1.4 * np.median(slices.extents[span, 0]) + TINY
    ):
        return None
    width = slices.extents[:, 0]
    underside = span.stop + int(np.argmax(width[span.stop :] >= (width[span].mean() + width[span.stop :].max()) / 2))
    trigger = max(underside - 1 - round(TRIGGER_DROP / slices.step), span.start)
    handle = handle_over(slices, span)
    if (extra := trigger + 1 - span.stop) > 0:  # the trigger widens the outline, but the hand still closes there
        rise = extra * slices.step
        handle = replace(handle, centre=handle.centre + handle.axis * rise / 2, length=handle.length + rise)
        span = slice(span.start, trigger + 1)
    barrel = slices.index >= underside
    points = surface.points[barrel]
    tip = end_point(points, forward, 0.03 * surface.size)
    button = end_point(surface.points[lowest(np.abs(slices.index - trigger), 0.01)], forward, 0.02 * surface.size)
    head = barrel & outermost(surface.points, forward, 0.25 * np.ptp(points @ forward))
    regions = {"handle": slices.within(span), "head": head, "body": barrel & ~head}
    return Parts(None, tip, forward, perpendicular(up, forward), regions, handle, button=button)
