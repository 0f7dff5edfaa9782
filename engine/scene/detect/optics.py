"""Things that one looks through: cameras and binoculars."""

from __future__ import annotations

import numpy as np

from ...arrays import Array, dot, length, unit
from ..parts import Parts
from .axes import box_axes
from .slices import slice_along
from .stick import compare_ends
from .surface import Surface, end_point, fraction, log_ratio, lowest, outermost, signed


def flat_share(surface: Surface, direction: Array) -> float:
    """The share of the surface that would touch a table on the side that `direction` points to."""
    end = outermost(surface.points, direction, 0.04 * np.ptp(surface.points @ direction))
    return float(np.mean(end & (np.abs(surface.normals @ direction) > 0.95)))


def lens_score(surface: Surface, direction: Array) -> float:
    """How much one side of the prop ends in a wide, round barrel, rather than a box, a knob or a hump."""
    sketch = surface.sketch
    along = fraction(sketch.points @ direction)
    best = 0.0
    for depth in (0.1, 0.2, 0.35):
        wall = (along >= 1 - depth) & (np.abs(sketch.normals @ direction) < 0.7)
        if wall.sum() < 12:  # too few to show a shape
            continue
        points, normals = sketch.points[wall], sketch.normals[wall]
        radial = points - points.mean(axis=0)
        radial -= np.outer(radial @ direction, direction)
        radius = length(radial)
        aimed = np.mean(np.abs(dot(normals, unit(np.cross(direction, radial)))) < 0.3)
        even = np.mean(np.abs(radius - np.median(radius)) < 0.2 * np.median(radius))
        best = max(best, float(aimed * (1 + even) / 2 * min(np.median(radius) / (0.12 * surface.size), 1)))
    return best


def read_camera(surface: Surface) -> Parts:
    axes, points = box_axes(surface), surface.points
    sides = [*axes, *-axes]

    def front_score(side: Array) -> float:
        behind = min(-surface.working_vote(surface.centre, side), 0.0)  # the user's point is where the eye goes
        return (
            lens_score(surface, side)
            - flat_share(surface, side)
            + 0.15 * (side[2] > -0.5)
            - 0.1 * side[2] ** 2
            + behind
        )

    forward = max(sides, key=front_score)

    landscape = abs(forward @ axes[0]) < 0.5  # a still camera is wider than tall; one that is long need not be

    def top_score(side: Array) -> float:
        base = log_ratio(flat_share(surface, -side) + 0.005, flat_share(surface, side) + 0.005)  # knobs are on top
        return float(0.45 * side[2] + 0.4 * base - landscape * np.ptp(points @ side) / surface.size)

    up = max((side for side in sides if abs(side @ forward) < 0.5), key=top_score)
    right = np.cross(forward, up)
    ahead = fraction(points @ forward)
    storeys = slice_along(points, np.stack([up, right, forward]), 20)
    broad = storeys.extents[:, 0] >= 0.6 * storeys.extents[:, 0].max()  # unlike a flash, a prism or film reels
    case = points[storeys.index <= np.flatnonzero(broad)[-1]]
    front = end_point(points, forward, 0.05 * surface.size)
    off_axis = length(np.cross(points - front, forward))
    wide = off_axis > 1.1 * off_axis[ahead >= 0.9 * ahead.max()].max()
    lens = ~wide & (ahead > (np.quantile(ahead[wide], 0.97) if wide.any() else 0.6))
    behind_lens = np.hypot((case - front) @ right, (fraction(case @ up) - 0.8) * np.ptp(case @ up))
    tip = end_point(case[lowest(behind_lens, 0.03)], -forward, 0.01 * surface.size)
    button = end_point(case[lowest(np.abs(fraction(case @ right) - 0.82), 0.15)], up, 0.015 * surface.size)
    return Parts(None, tip, forward, up, {"lens": lens}, button=button)


def read_binoculars(surface: Surface) -> Parts:
    axes, points = box_axes(surface), surface.points
    facing = np.mean(np.abs(surface.sketch.normals @ axes.T) > 0.35, axis=0)  # least along the barrels
    view = int(np.argmin(facing))
    across, up = np.delete(axes, view, axis=0)
    slices = slice_along(points, np.stack([axes[view], across, up]), 20)
    wider = compare_ends(slices.extents[:, 1], 0.15)
    on_hinge = lowest(np.abs(fraction(points @ across) - 0.5), 0.05)
    along_hinge = fraction(points @ axes[view])[on_hinge]
    nose_room = along_hinge.min() - (1 - along_hinge.max())  # the hinge stops short of the face
    forward = signed(axes[view], 2 * wider + nose_room - surface.working_vote(surface.centre, axes[view]))
    hinge = points[on_hinge].mean(axis=0) - surface.centre
    up = signed(up, up[2] + 25 * (hinge @ up) / surface.size)
    ahead = fraction(points @ forward)
    eyepieces = slice_along(points[ahead <= 0.1], np.stack([forward, across, up]), 1).centres[0]
    tip = eyepieces + forward * ((points @ forward).min() - eyepieces @ forward)
    return Parts(None, tip, forward, up, {"lens": (ahead < 0.08) | (ahead > 0.92)})
