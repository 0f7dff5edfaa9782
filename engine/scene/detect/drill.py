"""Tools with a pistol grip: a barrel that ends in a narrow nose, over a grip and perhaps a battery."""

from __future__ import annotations

from dataclasses import dataclass, replace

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


@dataclass(frozen=True)
class PistolScoreSettings:
    """How `pistol_score` measures a pose. A size is the diameter of the sphere that holds the prop."""

    levels: int = 12  # of the height, at each of which the width is measured
    barrel_level: int = 8  # the first of the barrel's
    grip_start: int = 2  # the first level of the grip, above any battery
    grip_stop: int = 7  # the level after its last
    least_width: float = 0.05  # in sizes, so that an empty level is no narrow grip
    nose_start: float = 0.88  # of the barrel's length from the back
    tail_stop: float = 0.12  # of the barrel's length from the back
    end_padding: float = 0.1  # in sizes, added to the nose and the tail so that a thin bit does not decide alone
    grip_height: float = 0.4  # of the height, at which the grip's place along the barrel is read
    grip_share: float = 0.15  # of the points, the nearest to that height, from which it is read


PISTOL = PistolScoreSettings()


@dataclass(frozen=True)
class DrillSettings:
    """How a drill's pose is searched for, and where its parts lie."""

    directions: int = 36  # of the barrel that are tried, round a full turn
    most_slope: float = 0.1  # rise over run, either way, by which the best of them is then tilted
    slopes: int = 7  # that are tried in that range
    slices: int = 30  # from the bottom to the top
    waist_start: float = 0.2  # of the height, from which the grip's narrowest slice is sought
    waist_stop: float = 0.6  # of the height, up to which it is sought
    width_quantile: float = 0.3  # of the slices there; low, since some may be battery or trigger
    tip_depth: float = 0.03  # of the prop's size: the end of the nose that is averaged for the tip
    trigger_share: float = 0.01  # of the points, the nearest to the trigger's slice, among which it is sought
    trigger_depth: float = 0.02  # of the prop's size: the front of those that is averaged for the trigger
    head_share: float = 0.25  # of the barrel's length, at the front, that is the head


DRILL = DrillSettings()


def pistol_score(surface: SurfaceSamples, forward: Array, up: Array) -> float:
    """Return a score of how much the prop looks like a pistol that points along `forward`."""
    subsample = surface.subsample
    ahead, height = subsample.points @ forward, fraction(subsample.points @ up)
    level = bins(height, PISTOL.levels)
    widths = np.maximum(
        bin_maxima(ahead, level, PISTOL.levels) + bin_maxima(-ahead, level, PISTOL.levels),
        PISTOL.least_width * surface.size,
    )
    barrel = height >= 1 - BARREL_SHARE
    overhang = log_ratio(widths[PISTOL.barrel_level :].max(), np.sort(widths[PISTOL.grip_start : PISTOL.grip_stop])[1])
    front = subsample.points[barrel][fraction(ahead[barrel]) >= PISTOL.nose_start]
    back = subsample.points[barrel][fraction(ahead[barrel]) <= PISTOL.tail_stop]
    side = np.cross(forward, up)
    nose, tail = (np.ptp(end @ up) + np.ptp(end @ side) + PISTOL.end_padding * surface.size for end in (front, back))
    grip = lowest(np.abs(height - PISTOL.grip_height), PISTOL.grip_share)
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
    width, middle = slices.extents[:, 0], slices.part(DRILL.waist_start, DRILL.waist_stop)
    narrowest = middle.start + int(np.argmin(width[middle]))
    return run_around(width < GRIP_SWELL * np.quantile(width[middle], DRILL.width_quantile), narrowest)


def detect_drill(surface: SurfaceSamples) -> Parts | None:
    """Return a drill's parts, or None if no barrel overhangs a grip."""
    flat = principal_axes(surface.points)[2]
    poses = [
        (forward, sign * np.cross(flat, forward))
        for forward in fan(flat, DRILL.directions, 2 * np.pi)
        for sign in (1, -1)
    ]
    forward, up = max(poses, key=lambda pose: pistol_score(surface, *pose) + user_score(surface, *pose))
    poses = [
        (unit(forward + slope * up), unit(up - slope * forward))
        for slope in np.linspace(-DRILL.most_slope, DRILL.most_slope, DRILL.slopes)
    ]
    forward, up = max(poses, key=lambda pose: pistol_score(surface, *pose))
    slices = slice_along(surface.points, axes_about(up, forward), DRILL.slices)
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
    tip = end_point(points, forward, DRILL.tip_depth * surface.size)
    button = end_point(
        surface.points[lowest(np.abs(slices.index - trigger), DRILL.trigger_share)],
        forward,
        DRILL.trigger_depth * surface.size,
    )
    head = barrel & outermost(surface.points, forward, DRILL.head_share * np.ptp(points @ forward))
    regions = {"handle": slices.within(span), "head": head, "body": barrel & ~head}
    return Parts(None, tip, forward, perpendicular(up, forward), regions, handle, button=button)
