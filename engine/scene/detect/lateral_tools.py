"""Tools that work across their length: hammers, axes, knives and toothbrushes."""

from __future__ import annotations

from collections.abc import Callable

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
            slices = slice_along(points, axes_about(axis), 20)
            axis = centre_line(slices, slices.part(0.05, 0.55))
        grip = slices.extents[slices.part(0, 0.6)].max()
        headed = log_ratio(slices.extents[slices.part(0.6, 1)].max(), grip)
        longer_than_head = SHAFT_LENGTH_VOTE * log_ratio(slices.length, surface.size)
        fits.append((headed + longer_than_head + surface.end_vote(axis), axis))
    return slice_lengthwise(surface, max(fits, key=lambda fit: fit[0])[1])


def head_start(shaft: Slices) -> int:
    """Return the index of the head's first slice."""
    width = shaft.extents.max(axis=1)
    grip = np.median(width[shaft.part(0.05, 0.5)])
    return first_after(shaft, 0.4, width > grip + max(HEAD_SWELL * (width.max() - grip), HEAD_SWELL * grip), 0.8)


def face_score(points: Array, normals: Array, side: Array, up: Array) -> float:
    """Return the log of the area that faces squarely out of one end of a head. A claw or a peen has next to none."""
    end = outermost(points, side, 0.06 * np.ptp(points @ side))
    return float(np.log(1 + np.sum(np.abs(normals[end] @ side) > FACE_COSINE)))


def edge_score(points: Array, normals: Array, side: Array, up: Array) -> float:
    """Return the log of how much longer than thick one end of a head is."""
    end = points[outermost(points, side, 0.2 * np.ptp(points @ side))]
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
    tip = end_point(points, forward, 0.06 * np.ptp(points @ side))
    return Parts(None, tip, forward, up, {"handle": ~head, "head": head}, handle)


def detect_hammer(surface: SurfaceSamples) -> Parts | None:
    return detect_headed(surface, face_score)


def detect_axe(surface: SurfaceSamples) -> Parts | None:
    return detect_headed(surface, edge_score)


def blade_end(slices: Slices) -> float:
    """Return a vote for the last slices being the blade, which is the thinner and flatter end."""
    thickness = slices.thickness + SHEET_THICKNESS * slices.length  # a blade may be a sheet with no thickness at all
    return compare_ends(slices.breadth / thickness, 0.35) - compare_ends(thickness, 0.35)


def edge_vote(blade: Array, grip: Array, side: Array, up: Array) -> float:
    """Return a vote for a blade's edge being on `side`: it is thinner, stands out, and curves up to the point."""
    slices = slice_along(blade, axes_about(up, side), 12)
    width = float(np.median(slices.extents[:, 0])) + TINY
    middles = slices.centres @ side
    across = (blade @ side - middles[slices.index]) / (slices.extents[slices.index, 0] + TINY)
    out = np.abs((blade - slices.centres[slices.index]) @ slices.axes[2]) + 0.005 * width
    main = slices.index < 9
    thinner = log_ratio(out[main][lowest(across[main], 0.25)].mean(), out[main][lowest(-across[main], 0.25)].mean())
    heel = (middles[1:5].mean() - grip[lowest(-grip @ up, 0.6)].mean(axis=0) @ side) / width
    point = (middles[3:8].mean() - middles[-1]) / width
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
    span = slice(0, min(neck, first_after(slices, 0.7 * neck / len(slices), guarded, 1.0)))
    handle = handle_over(slices, span)
    flat = principal_axes(blade[lowest(-blade @ slices.axes[0], 0.8)])[2]  # clear of any guard
    up = perpendicular(unit(slices.axes[0] + handle.axis), flat) if abs(flat @ handle.axis) < 0.5 else slices.axes[0]
    side = axes_about(up, flat)[2]
    vote = edge_vote(blade, surface.points[slices.within(span)], side, up)
    forward = signed(side, vote + surface.working_vote(blade.mean(axis=0), side))
    middle = blade[lowest(np.abs(fraction(blade @ up) - 0.5), 0.1)]
    tip = end_point(middle, forward, 0.1 * np.ptp(middle @ forward))
    return Parts(None, tip, forward, up, {"handle": slices.within(span), "blade": in_blade}, handle)


def tufted_end(slices: Slices) -> float:
    """Return a vote for the last slices being the bristles, which swell again beyond a thin neck."""

    def swell(breadth: Array) -> float:
        return log_ratio(np.quantile(breadth[-len(breadth) // 7 :], 0.7), breadth[-2 * len(breadth) // 5 : -3].min())

    return swell(slices.breadth) - swell(slices.breadth[::-1])


def detect_toothbrush(surface: SurfaceSamples) -> Parts | None:
    """Return a toothbrush's parts, with `forward` along the bristles; or None if it is stout."""
    slices = held_end_first(surface, tufted_end)
    if slices is None:
        return None
    up, throat = slices.axes[0], slices.part(0.6, 0.9)
    thinnest = throat.start + int(np.argmin(slices.breadth[throat]))
    swollen = slices.breadth > (slices.breadth[thinnest] + slices.breadth[thinnest:].max()) / 2
    neck = first_after(slices, thinnest / len(slices), swollen, 0.85)
    head = slices.index >= neck
    lead = slice(neck - 6, neck - 1)
    offset = slices.centres[neck:].mean(axis=0) - slices.centres[lead].mean(axis=0)
    carried = centre_line(slices, lead)  # an angled neck carries the head aside, bristles or not
    forward = perpendicular(offset - carried * (offset @ up) / (carried @ up), up)
    forward = signed(forward, surface.working_vote(surface.points[head].mean(axis=0), forward))
    span = slices.part(0, BRUSH_HANDLE)
    tip = end_point(surface.points[head], forward, 0.25 * np.ptp(surface.points[head] @ forward))
    return Parts(None, tip, forward, up, {"handle": slices.within(span), "head": head}, handle_over(slices, span))
