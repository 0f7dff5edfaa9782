"""Things that one looks through: cameras and binoculars."""

from __future__ import annotations

import numpy as np

from ...arrays import Array, dot, length, unit
from ..parts import Parts
from .axes import box_axes
from .slices import slice_along
from .stick import compare_ends
from .surface import Surface, end_point, fraction, lowest, outermost, signed


def flat_share(surface: Surface, direction: Array) -> float:
    """The share of the surface that would touch a table on the side that `direction` points to."""
    end = outermost(surface.points, direction, 0.06 * np.ptp(surface.points @ direction))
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

    def top_score(side: Array) -> float:
        base = flat_share(surface, -side) - flat_share(surface, side)
        return float(0.5 * side[2] + 2 * base - np.ptp(points @ side) / surface.size)

    up = max((side for side in sides if abs(side @ forward) < 0.5), key=top_score)
    right = np.cross(forward, up)
    ahead, height, across = (fraction(points @ axis) for axis in (forward, up, right))
    front = end_point(points, forward, 0.05 * surface.size)
    lens_radius = length(points[ahead >= 0.9] - front).max(initial=0.0)
    off_axis = length(np.cross(points - front, forward))
    wide = off_axis > 1.25 * lens_radius
    lens = ~wide & (ahead > (np.quantile(ahead[wide], 0.9) if wide.any() else 0.6))
    behind_lens = np.hypot((points - front) @ right / surface.size, height - 0.8)
    tip = end_point(points[lowest(behind_lens, 0.06)], -forward, 0.03 * surface.size)
    button = end_point(points[lowest(np.abs(across - 0.82), 0.15)], up, 0.015 * surface.size)
    return Parts(None, tip, forward, up, {"lens": lens}, button=button)


def read_binoculars(surface: Surface) -> Parts:
    axes, points = box_axes(surface), surface.points
    facing = np.mean(np.abs(surface.sketch.normals @ axes.T) > 0.35, axis=0)  # least along the barrels
    view = int(np.argmin(facing))
    across, up = np.delete(axes, view, axis=0)
    slices = slice_along(points, np.stack([axes[view], across, up]), 20)
    wider = compare_ends(slices.extents[:, 1], 0.15) + compare_ends(slices.extents[:, 0], 0.15)
    forward = signed(axes[view], wider - surface.working_vote(surface.centre, axes[view]))
    hinge = points[lowest(np.abs(fraction(points @ across) - 0.5), 0.08)].mean(axis=0) - surface.centre
    up = signed(up, up[2] + 10 * (hinge @ up) / surface.size)
    ahead = fraction(points @ forward)
    eyepieces = slice_along(points[ahead <= 0.1], np.stack([forward, across, up]), 1).centres[0]
    tip = eyepieces + forward * ((points @ forward).min() - eyepieces @ forward)
    return Parts(None, tip, forward, up, {"lens": (ahead < 0.08) | (ahead > 0.92)})
