"""Tools with a pistol grip: a barrel that ends in a narrow nose, over a grip and perhaps a battery."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...arrays import Array, unit
from ..parts import Parts
from .axes import axes_about, fan, perpendicular, principal_axes
from .samples import TINY, USER_VOTE, SurfaceSamples, end_point, fraction, log_ratio, lowest, outermost
from .slices import Slices, bin_maxima, bins, run_around, slice_along
from .stick import handle_over

BARREL_SHARE = 0.35  # of the height, from the top
TRIGGER_DROP = 0.014  # metres under the barrel: room for a finger
TAPER_VOTE = 0.5  # per e-fold by which the tail is stouter than the nose
BARREL_VOTE = 3  # if all of the barrel's walls run along it
LENGTHWISE_COSINE = 0.12  # between such a wall's normal and the barrel
GRIP_SWELL = 1.35  # the most that a grip widens, as a factor
LEAST_OVERHANG = 1.4  # a barrel is this many times as long as its grip is wide


def pistol_score(surface: SurfaceSamples, forward: Array, up: Array) -> float:
    """Return a score of how much the prop looks like a pistol that points along `forward`."""
    subsample = surface.subsample
    ahead, height = subsample.points @ forward, fraction(subsample.points @ up)
    level = bins(height, 12)
    widths = np.maximum(bin_maxima(ahead, level, 12) + bin_maxima(-ahead, level, 12), 0.05 * surface.size)
    barrel = height >= 1 - BARREL_SHARE
    overhang = log_ratio(widths[8:].max(), np.sort(widths[2:7])[1])
    front = subsample.points[barrel][fraction(ahead[barrel]) >= 0.88]
    back = subsample.points[barrel][fraction(ahead[barrel]) <= 0.12]
    side = np.cross(forward, up)
    nose, tail = (np.ptp(end @ up) + np.ptp(end @ side) + 0.1 * surface.size for end in (front, back))
    grip = lowest(np.abs(height - 0.4), 0.15)
    set_back = (ahead[barrel].max() + ahead[barrel].min() - 2 * ahead[grip].mean()) / surface.size
    lengthwise = np.mean(np.abs(subsample.normals[barrel] @ forward) < LENGTHWISE_COSINE)
    return float(
        overhang
        + TAPER_VOTE * log_ratio(tail, nose)
        + log_ratio(surface.size, nose)
        + set_back
        + BARREL_VOTE * lengthwise
    )


def user_score(surface: SurfaceSamples, forward: Array, up: Array) -> float:
    """Return a penalty for a pose that puts the user's working end behind or below the middle, and else 0."""
    votes = surface.working_vote(surface.centre, forward), surface.working_vote(surface.centre, up)
    return min(votes[0], 0.0) + min(votes[1], 0.0) / USER_VOTE


def grip_span(slices: Slices) -> slice:
    """Return the narrow run of slices between the battery and the barrel."""
    width, middle = slices.extents[:, 0], slices.part(0.2, 0.6)
    narrowest = middle.start + int(np.argmin(width[middle]))
    return run_around(width < GRIP_SWELL * np.quantile(width[middle], 0.3), narrowest)


def detect_drill(surface: SurfaceSamples) -> Parts | None:
    """Return a drill's parts, or None if no barrel overhangs a grip."""
    flat = principal_axes(surface.points)[2]
    poses = [(forward, sign * np.cross(flat, forward)) for forward in fan(flat, 36, 2 * np.pi) for sign in (1, -1)]
    forward, up = max(poses, key=lambda pose: pistol_score(surface, *pose) + user_score(surface, *pose))
    poses = [(unit(forward + slope * up), unit(up - slope * forward)) for slope in np.linspace(-0.1, 0.1, 7)]
    forward, up = max(poses, key=lambda pose: pistol_score(surface, *pose))
    slices = slice_along(surface.points, axes_about(up, forward), 30)
    span = grip_span(slices)
    if (
        span.stop == len(slices)
        or slices.extents[span.stop :, 0].max() < LEAST_OVERHANG * np.median(slices.extents[span, 0]) + TINY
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
