"""Slabs with a face: phones, game controllers and mice."""

from __future__ import annotations

import numpy as np

from ...arrays import Array, length
from ..parts import Parts
from .axes import box_axes
from .optics import flat_share
from .slices import bins, greatest, slice_along
from .stick import compare_ends
from .surface import TINY, Surface, end_point, fraction, log_ratio, lowest, signed


def surface_point(points: Array, through: Array, outward: Array) -> Array:
    """Where a line along `outward` leaves the prop."""
    near = points[lowest(length(np.cross(points - through, outward)), 0.006)]
    return np.asarray(through + outward * ((near - through) @ outward).max())


def relief_vote(surface: Surface, axis: Array) -> float:
    """Positive if buttons and sticks stand out on the side of `axis`: their flanks face across it."""
    along = surface.points @ axis
    wide, tall = (fraction(surface.points @ other) for other in box_axes(surface) if abs(other @ axis) < 0.5)
    inner = (np.abs(wide - 0.5) < 0.42) & (np.abs(tall - 0.5) < 0.36)
    flanks = inner & (np.abs(surface.normals @ axis) < 0.6)
    if not inner.any():
        return 0.0
    back, front = np.quantile(along[inner], [0.15, 0.85])
    margin = 0.1 * (front - back)  # recessed keys count too, but not the parts hidden inside the case
    on_front, on_back = np.sum(along[flanks] > front - margin), np.sum(along[flanks] < back + margin)
    return float((on_front - on_back) / (on_front + on_back + 0.02 * inner.sum()))


def hollowness(points: Array, up: Array, side: Array) -> float:
    """How far one side dips between its ends, as a handset does around the cheek, as a share of its length."""
    outline = greatest(points @ side, bins(points @ up, 9), 9, float((points @ side).min()))
    return max(float(min(outline[:3].max(), outline[-3:].max()) - outline[4]), 0.0) / float(np.ptp(points @ up) + TINY)


def read_phone(surface: Surface) -> Parts:
    points = surface.points
    long, wide, thin = axes = box_axes(surface)
    slices = slice_along(points, axes)
    aerial = -compare_ends(slices.girth, 0.1)
    up = signed(long, aerial + 0.3 * long[2] + surface.working_vote(surface.centre, long))
    stout = np.flatnonzero(slices.girth >= 0.6 * np.median(slices.girth))
    case = slices.within(slice(int(stout[0]), int(stout[-1]) + 1))
    case = case if case.any() else ~case
    cupping = [hollowness(points[case], up, side) - hollowness(points[case], up, -side) for side in (thin, wide)]
    cupped = 20 * cupping[0]
    if abs(cupping[1]) > max(2 * abs(cupping[0]), 0.025):  # a handset may be deeper than it is wide
        thin, cupped = wide, 20 * cupping[1]
    forward = signed(thin, cupped + 0.6 * relief_vote(surface, thin) + 0.7 * thin[2])
    centre = points[case].mean(axis=0)
    earpiece = centre + 0.82 * ((points[case] - centre) @ up).max() * up
    return Parts(None, surface_point(points, earpiece, forward), forward, up, {"body": case})


def read_gamecontroller(surface: Surface) -> Parts:
    points = surface.points
    long, wide, thin = box_axes(surface)
    slices = slice_along(points, np.stack([long, wide, thin]), 20)
    middle = slices.centres[6:14].mean(axis=0)
    grips = np.concatenate([slices.centres[1:4], slices.centres[-4:-1]]).mean(axis=0)
    sweep = (middle - grips) / slices.length  # grips reach towards the player and droop away from the face
    face = relief_vote(surface, thin) + 15 * (sweep @ thin) + 0.4 * thin[2]
    forward = signed(thin, face + surface.working_vote(surface.centre, thin))
    across, out = fraction(points @ wide), fraction(points @ forward)
    rough = (out < 0.6) & (np.abs(surface.normals @ forward) < 0.9) & (np.abs(fraction(points @ long) - 0.5) > 0.25)
    triggers = log_ratio(np.sum(rough & (across > 0.6)) + 1, np.sum(rough & (across < 0.4)) + 1)
    up = signed(wide, 30 * (sweep @ wide) + 0.5 * triggers + 0.5 * wide[2])
    return Parts(None, surface_point(points, middle, forward), forward, up, {})


def read_mouse(surface: Surface) -> Parts:
    points = surface.points
    long, *others = box_axes(surface)
    sides = [sign * axis for axis in others for sign in (1, -1)]
    up = max(sides, key=lambda side: 4 * flat_share(surface, -side) + 0.4 * side[2])
    slices = slice_along(points, np.stack([long, up, np.cross(long, up)]), 20)
    back = slices.centres @ up + slices.extents[:, 0] / 2 - (points @ up).min()
    lower = -compare_ends(back[1:-1], 0.35, np.mean)  # the hump fills the palm, and the buttons slope away from it
    forward = signed(long, lower + surface.working_vote(surface.centre, long))
    left = np.cross(up, forward)
    over_button = surface.centre + 0.3 * slices.length * forward + 0.22 * np.ptp(points @ left) * left
    tip = end_point(points, forward, slices.step)
    return Parts(None, tip, forward, up, {}, button=surface_point(points, over_button, up))
