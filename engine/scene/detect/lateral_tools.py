"""Tools that work across their length: hammers, axes, knives and toothbrushes."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...arrays import Array, length, unit
from ..parts import Parts
from .axes import axes_about, perpendicular, principal_axes
from .samples import TINY, SurfaceSamples, end_point, fraction, log_ratio, lowest, outermost, signed
from .slices import Slices, slice_along
from .stick import (
    SHEET_THICKNESS,
    centre_line,
    compare_ends,
    first_after,
    handle_over,
    held_end_first,
    is_slender,
    sharpest_change,
    slice_lengthwise,
)

SideScore = Callable[[Array, Array, Array, Array], float]  # of a head's points and normals, a side, and up
SHAFT_LENGTH_VOTE = 2  # per e-fold of length, or a long pick would pass for the shaft
HEAD_SWELL = 0.3  # of the shaft's width, and of the way to the greatest, at which a head starts
FACE_COSINE = 0.9  # a normal this near to the head's axis is on a striking face
THIN_EDGE_VOTE = 1.5  # per e-fold by which one side of a blade is thinner
HEEL_VOTE = 3  # per blade's width that it stands out from the grip on that side
POINT_VOTE = 2  # per blade's width that the point lies towards the other side
SHORTEST_HILT, LONGEST_HILT = 0.22, 0.65  # of a knife's length
GUARD_WIDTH = 1.4  # times the handle's, at least
BRUSH_HANDLE = 0.6  # of a toothbrush's length


@dataclass(frozen=True)
class ShaftSettings:
    """How the shaft and the head of a hammer or an axe are found. Places are shares of the length from the butt."""

    slices: int = 20  # along the length, while the axis is fitted
    start: float = 0.05  # the place from which the shaft is measured, clear of the butt
    axis_stop: float = 0.55  # the place up to which its axis is fitted
    width_stop: float = 0.5  # the place up to which its width is measured
    head_side: float = 0.6  # the widths before and after this place tell which end is the head
    earliest_neck: float = 0.4  # the first place at which the head may start
    usual_neck: float = 0.8  # where it starts if nothing widens
    face_depth: float = 0.06  # of the head's width: the end in which a striking face is sought
    edge_depth: float = 0.2  # of the head's width: the end that is measured for an edge
    tip_depth: float = 0.06  # of the head's width: the end that is averaged for the tip


SHAFT = ShaftSettings()


@dataclass(frozen=True)
class KnifeSettings:
    """How a knife's blade and its edge are found."""

    end_share: float = 0.35  # of the length, at each end, over which the ends are compared
    earliest_guard: float = 0.7  # of the hilt's length: the first place at which a guard may start
    flat_share: float = 0.8  # of the blade's points, the furthest from the hilt, to which its plane is fitted
    handle_cosine: float = 0.5  # between the handle and that plane's normal, from which neither is trusted for `up`
    middle_share: float = 0.1  # of the blade's points, the nearest to halfway along, among which the tip lies
    tip_depth: float = 0.1  # of the blade's width there: the strip that is averaged for the tip
    slices: int = 12  # along the blade
    point_start: int = 9  # the slice from which the blade tapers, and its sides are not compared
    heel_stop: int = 5  # the slice after the heel's last
    belly_start: int = 3  # the first of the slices against which the point's offset is measured
    belly_stop: int = 8  # the slice after their last
    least_thickness: float = 0.005  # of the blade's width, added to its half thickness since a sheet has none
    side_share: float = 0.25  # of the points, on each side, whose thicknesses are compared
    grip_share: float = 0.6  # of the grip's points, the nearest to the blade, from which the heel stands out


KNIFE = KnifeSettings()


@dataclass(frozen=True)
class ToothbrushSettings:
    """How a toothbrush's neck and bristles are found. Places are shares of the length from the held end."""

    tuft_parts: int = 7  # the bristles are measured over the last of so many equal parts
    tuft_quantile: float = 0.7  # of the end slices' breadths; high, since the very end is rounded
    throat_start: float = 0.6  # the place from which the thinnest slice is sought
    throat_stop: float = 0.9  # and up to which
    usual_neck: float = 0.85  # where the head starts if nothing swells
    lead_slices: int = 6  # before the head, from which the neck's direction is measured
    tip_depth: float = 0.25  # of the head's depth: the ends of the bristles that are averaged for the tip


TOOTHBRUSH = ToothbrushSettings()


def find_shaft(surface: SurfaceSamples) -> Slices:
    """Return slices from the butt to the head, along a shaft whose head pulls the principal axis askew."""
    subsample = surface.subsample
    points = subsample.points
    one = points[np.argmax(length(points - subsample.centre))]
    other = points[np.argmax(length(points - one))]
    fits = []
    for butt in (one, other):
        axis = unit(subsample.centre - butt) if length(subsample.centre - butt) > TINY else np.eye(3)[0]
        for _ in range(3):
            slices = slice_along(points, axes_about(axis), SHAFT.slices)
            axis = centre_line(slices, slices.part(SHAFT.start, SHAFT.axis_stop))
        grip = slices.extents[slices.part(0, SHAFT.head_side)].max()
        headed = log_ratio(slices.extents[slices.part(SHAFT.head_side, 1)].max(), grip)
        longer_than_head = SHAFT_LENGTH_VOTE * log_ratio(slices.length, surface.size)
        fits.append((headed + longer_than_head + surface.end_vote(axis), axis))
    return slice_lengthwise(surface, max(fits, key=lambda fit: fit[0])[1])


def head_start(shaft: Slices) -> int:
    """Return the index of the head's first slice."""
    width = shaft.extents.max(axis=1)
    grip = np.median(width[shaft.part(SHAFT.start, SHAFT.width_stop)])
    return first_after(
        shaft,
        SHAFT.earliest_neck,
        width > grip + max(HEAD_SWELL * (width.max() - grip), HEAD_SWELL * grip),
        SHAFT.usual_neck,
    )


def face_score(points: Array, normals: Array, side: Array, up: Array) -> float:
    """Return the log of the area that faces squarely out of one end of a head. A claw or a peen has next to none."""
    end = outermost(points, side, SHAFT.face_depth * np.ptp(points @ side))
    return float(np.log(1 + np.sum(np.abs(normals[end] @ side) > FACE_COSINE)))


def edge_score(points: Array, normals: Array, side: Array, up: Array) -> float:
    """Return the log of how much longer than thick one end of a head is."""
    end = points[outermost(points, side, SHAFT.edge_depth * np.ptp(points @ side))]
    return log_ratio(np.ptp(end @ up), np.std(end @ np.cross(side, up)) + SHEET_THICKNESS * np.ptp(points @ side))


def detect_headed(surface: SurfaceSamples, score: SideScore) -> Parts | None:
    """Return the parts of a shaft with a head, which works on the side that scores higher; or None if it is stout."""
    shaft = find_shaft(surface)
    if not is_slender(shaft):
        return None
    neck, up = head_start(shaft), shaft.axes[0]
    head = shaft.index >= neck
    points, normals = surface.points[head], surface.normals[head]
    side = perpendicular(principal_axes(points - np.outer(points @ up, up))[0], up)
    handle = handle_over(shaft, slice(0, neck))
    vote = score(points, normals, side, up) - score(points, normals, -side, up)
    forward = signed(side, vote + surface.working_vote(handle.centre, side))
    tip = end_point(points, forward, SHAFT.tip_depth * np.ptp(points @ side))
    return Parts(None, tip, forward, up, {"handle": ~head, "head": head}, handle)


def detect_hammer(surface: SurfaceSamples) -> Parts | None:
    return detect_headed(surface, face_score)


def detect_axe(surface: SurfaceSamples) -> Parts | None:
    return detect_headed(surface, edge_score)


def blade_end(slices: Slices) -> float:
    """Return a vote for the last slices being the blade, which is the thinner and flatter end."""
    thickness = slices.thickness + SHEET_THICKNESS * slices.length  # a blade may be a sheet with no thickness at all
    return compare_ends(slices.breadth / thickness, KNIFE.end_share) - compare_ends(thickness, KNIFE.end_share)


def edge_vote(blade: Array, grip: Array, side: Array, up: Array) -> float:
    """Return a vote for a blade's edge being on `side`: it is thinner, stands out, and curves up to the point."""
    slices = slice_along(blade, axes_about(up, side), KNIFE.slices)
    width = float(np.median(slices.extents[:, 0])) + TINY
    middles = slices.centres @ side
    across = (blade @ side - middles[slices.index]) / (slices.extents[slices.index, 0] + TINY)
    out = np.abs((blade - slices.centres[slices.index]) @ slices.axes[2]) + KNIFE.least_thickness * width
    main = slices.index < KNIFE.point_start
    thinner = log_ratio(
        out[main][lowest(across[main], KNIFE.side_share)].mean(),
        out[main][lowest(-across[main], KNIFE.side_share)].mean(),
    )
    heel = (
        middles[1 : KNIFE.heel_stop].mean() - grip[lowest(-grip @ up, KNIFE.grip_share)].mean(axis=0) @ side
    ) / width
    point = (middles[KNIFE.belly_start : KNIFE.belly_stop].mean() - middles[-1]) / width
    return float(THIN_EDGE_VOTE * thinner + HEEL_VOTE * heel + POINT_VOTE * point)


def detect_knife(surface: SurfaceSamples) -> Parts | None:
    """Return a knife's parts: `tip` is the middle of the edge, and `up` is towards the point. None if it is stout."""
    slices = held_end_first(surface, blade_end)
    if slices is None:
        return None
    neck = sharpest_change(slices, SHORTEST_HILT, LONGEST_HILT)
    in_blade = slices.index >= neck
    blade = surface.points[in_blade]
    guarded = slices.extents[:, 0] > GUARD_WIDTH * np.median(slices.extents[:neck, 0])
    span = slice(0, min(neck, first_after(slices, KNIFE.earliest_guard * neck / len(slices), guarded, 1.0)))
    handle = handle_over(slices, span)
    flat = principal_axes(blade[lowest(-blade @ slices.axes[0], KNIFE.flat_share)])[2]  # clear of any guard
    up = (
        perpendicular(unit(slices.axes[0] + handle.axis), flat)
        if abs(flat @ handle.axis) < KNIFE.handle_cosine
        else slices.axes[0]
    )
    side = axes_about(up, flat)[2]
    vote = edge_vote(blade, surface.points[slices.within(span)], side, up)
    forward = signed(side, vote + surface.working_vote(blade.mean(axis=0), side))
    middle = blade[lowest(np.abs(fraction(blade @ up) - 0.5), KNIFE.middle_share)]
    tip = end_point(middle, forward, KNIFE.tip_depth * np.ptp(middle @ forward))
    return Parts(None, tip, forward, up, {"handle": slices.within(span), "blade": in_blade}, handle)


def tufted_end(slices: Slices) -> float:
    """Return a vote for the last slices being the bristles, which swell again beyond a thin neck."""

    def swell(breadth: Array) -> float:
        return log_ratio(
            np.quantile(breadth[-len(breadth) // TOOTHBRUSH.tuft_parts :], TOOTHBRUSH.tuft_quantile),
            breadth[-2 * len(breadth) // 5 : -3].min(),
        )

    return swell(slices.breadth) - swell(slices.breadth[::-1])


def detect_toothbrush(surface: SurfaceSamples) -> Parts | None:
    """Return a toothbrush's parts, with `forward` along the bristles; or None if it is stout."""
    slices = held_end_first(surface, tufted_end)
    if slices is None:
        return None
    up, throat = slices.axes[0], slices.part(TOOTHBRUSH.throat_start, TOOTHBRUSH.throat_stop)
    thinnest = throat.start + int(np.argmin(slices.breadth[throat]))
    swollen = slices.breadth > (slices.breadth[thinnest] + slices.breadth[thinnest:].max()) / 2
    neck = first_after(slices, thinnest / len(slices), swollen, TOOTHBRUSH.usual_neck)
    head = slices.index >= neck
    lead = slice(neck - TOOTHBRUSH.lead_slices, neck - 1)
    offset = slices.centres[neck:].mean(axis=0) - slices.centres[lead].mean(axis=0)
    carried = centre_line(slices, lead)  # an angled neck carries the head aside, bristles or not
    forward = perpendicular(offset - carried * (offset @ up) / (carried @ up), up)
    forward = signed(forward, surface.working_vote(surface.points[head].mean(axis=0), forward))
    span = slices.part(0, BRUSH_HANDLE)
    tip = end_point(surface.points[head], forward, TOOTHBRUSH.tip_depth * np.ptp(surface.points[head] @ forward))
    return Parts(None, tip, forward, up, {"handle": slices.within(span), "head": head}, handle_over(slices, span))
