"""Slabs with a face: phones, game controllers and mice."""

from __future__ import annotations

import numpy as np

from ...arrays import Array, length
from ..parts import Parts
from .axes import box_axes
from .optics import flat_share
from .slices import slice_along
from .stick import compare_ends
from .surface import Surface, end_point, fraction, lowest, signed


def surface_point(points: Array, through: Array, outward: Array) -> Array:
    """Where a line along `outward` leaves the prop."""
    near = points[lowest(length(np.cross(points - through, outward)), 0.02)]
    return np.asarray(through + outward * ((near - through) @ outward).max())


def relief_vote(surface: Surface, axis: Array) -> float:
    """Positive if buttons and sticks stand out on the side of `axis`: their flanks face across it."""
    along = surface.points @ axis
    wide, tall = (fraction(surface.points @ other) for other in box_axes(surface) if abs(other @ axis) < 0.5)
    inner = (np.abs(wide - 0.5) < 0.42) & (np.abs(tall - 0.5) < 0.36)
    flanks = inner & (np.abs(surface.normals @ axis) < 0.6)
    if not inner.any():
        return 0.0
    middle = np.quantile(along[inner], [0.1, 0.9]).mean()
    return float(np.sign(along[flanks] - middle).sum() / (flanks.sum() + 0.02 * inner.sum()))


def read_phone(surface: Surface) -> Parts:
    points = surface.points
    long, wide, thin = axes = box_axes(surface)
    slices = slice_along(points, axes)
    aerial = -compare_ends(slices.girth, 0.1)
    up = signed(long, aerial + 0.3 * long[2] + surface.working_vote(surface.centre, long))
    stout = np.flatnonzero(slices.girth >= 0.6 * np.median(slices.girth))
    case = slices.within(slice(int(stout[0]), int(stout[-1]) + 1))
    case = case if case.any() else ~case
    middles = slices.centres[stout]
    quarter = len(stout) // 4 + 1
    bow = (middles[:quarter].mean(axis=0) + middles[-quarter:].mean(axis=0)) / 2 - middles[len(stout) // 2]
    if abs(bow @ wide) > max(2 * abs(bow @ thin), 0.04 * slices.length):  # a handset curves in its wider plane
        thin = wide
    cupped = 20 * (bow @ thin) / slices.length
    forward = signed(thin, cupped + 0.6 * relief_vote(surface, thin) + 0.7 * thin[2])
    centre = points[case].mean(axis=0)
    earpiece = centre + 0.82 * ((points[case] - centre) @ up).max() * up
    return Parts(None, surface_point(points, earpiece, forward), forward, up, {"body": case})


def read_gamecontroller(surface: Surface) -> Parts:
    points = surface.points
    long, wide, thin = box_axes(surface)
    forward = signed(thin, relief_vote(surface, thin) + 0.6 * thin[2] + surface.working_vote(surface.centre, thin))
    slices = slice_along(points, np.stack([long, wide, thin]), 20)
    middles = slices.centres @ wide
    grips = np.concatenate([middles[1:5], middles[-5:-1]]).mean()  # they sweep back towards the player
    up = signed(wide, 30 * (middles[8:12].mean() - grips) / slices.length + 0.5 * wide[2] - 0.05 * wide[1])
    return Parts(None, surface_point(points, slices.centres[8:12].mean(axis=0), forward), forward, up, {})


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
