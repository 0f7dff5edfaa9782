"""Drawers and racks: deep pieces that lie in their host, and have one way out."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ...arrays import UP, Array
from ..joint import Joint
from .mount import SWEPT_POINTS, Guess, Mount, ranged
from .panels import LEAST_HANDLE, is_panel
from .shape import BUILT, is_level, is_parallel

LEAST_INSIDE = 0.15  # the share of a drawer's surface that is still in its host when it is pulled out
SNUG = 0.72  # of the room between the sides: the least that a drawer fills
SHALLOWEST = 0.04  # metres
DEEP = 0.25  # metres: a drawer that is not half as deep as its host is at least this deep
FLUSH = 0.035  # metres by which a shut drawer's front may stand proud of its host
ALIKE = 0.6  # the most by which the ratios of two drawers' sides differ
TRAVEL = 0.75  # of its depth
# In the units of `Guess`.
DRAWER_COST, LOOSE_FIT_COST, HANDLE_COST, NAMED_COST, SUNK_COST, OPEN_BACK_COST = -1.0, 2.5, -2.0, -4.0, 2.0, 0.5


def guess_drawer(mount: Mount) -> Iterator[Guess]:
    shape, host, named = mount.shape, mount.host.box, mount.meaning == "drawer"
    inside = shape.points[host.outside(shape.points) < 0]
    if mount.host is shape or len(inside) < LEAST_INSIDE * len(shape.points):
        return
    if not (named or shape.mesh.statement or max(shape.squareness, mount.host.squareness) > BUILT):
        return
    if shape.bounds[1, 2] > mount.host.bounds[1, 2] + min(FLUSH, shape.box.width(UP) / 4):
        return
    is_tray = named or shape.core.extents.min() > SHALLOWEST
    if is_panel(mount) and not (is_tray and is_parallel(shape.core.axes[shape.core.extents.argmin()], UP)):
        return
    inside = inside[:: len(inside) // SWEPT_POINTS + 1]
    carried = np.concatenate([each.outline for each in (shape, *mount.riders)])
    for out in (way for way in (*shape.box.axes, *-shape.box.axes) if is_level(way)):
        if not is_parallel(out, host.nearest_axis(out)) or shape.box.width(out) < SHALLOWEST:
            continue
        front = shape.points[shape.points @ out >= np.quantile(shape.points @ out, 0.95)]
        if np.isfinite(mount.room(front + LEAST_HANDLE * out, out, [mount.host])).mean() > 0.5:
            continue
        proud = shape.core.span(out)[1] - mount.host.core.span(out)[1]
        has_handle = (carried @ out).max() > shape.core.span(out)[1] + LEAST_HANDLE
        cost = DRAWER_COST + LOOSE_FIT_COST * (not _is_snug(mount, inside, out)) + HANDLE_COST * has_handle
        cost += NAMED_COST * named + SUNK_COST * (proud < -FLUSH) + LOOSE_FIT_COST * _is_in_the_open(mount, inside)
        cost += OPEN_BACK_COST * np.isinf(mount.room(inside, -out, [mount.host])).mean()
        slide = Joint("slide", shape.box.middle, out, role="drawer")
        shut = _shut(mount, slide, proud) if proud > FLUSH else 0.0
        depth = shape.core.span(out)[1] - shape.box.span(out)[0]
        cost += LOOSE_FIT_COST * (depth < min(DEEP, host.width(out) / 2))  # a door with shelves in it
        yield Guess(float(cost), ranged(slide, shut, shut + TRAVEL * depth))


def _is_snug(mount: Mount, inside: Array, out: Array) -> bool:
    side, middle = np.cross(out, UP), mount.shape.box.middle
    spine = inside - np.outer((inside - middle) @ side, side)
    room = mount.room(spine, side) + mount.room(spine, -side)
    return bool(mount.shape.box.width(side) > SNUG * np.median(room))


def _is_in_the_open(mount: Mount, inside: Array) -> bool:
    return bool(np.isinf(mount.room(inside, UP)).mean() > 0.5)


def _shut(mount: Mount, slide: Joint, proud: float) -> float:
    """Return the value at which a drawer that stands `proud` is level with others like it, or else meets its host."""
    shape, front = mount.shape, mount.host.core.span(slide.axis)[1]
    sizes = [np.ptp(np.sort(each.core.extents) / np.sort(shape.core.extents)) for each in mount.rest[1:]]
    rows = [each.core.span(slide.axis)[1] - front for each, size in zip(mount.rest[1:], sizes) if size < ALIKE]
    if shut := [level for level in rows if abs(level) < FLUSH]:
        return float(np.median(shut) - proud)
    room = mount.room(shape.points, -slide.axis, [mount.host])
    stop = np.quantile(np.minimum(room, proud), 0.01)
    return -float(stop if stop > proud - FLUSH else proud - FLUSH / 2)
