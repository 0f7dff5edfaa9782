"""What sticks out of a vessel's body: handles and spouts."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from ...arrays import Array, length, unit
from ..parts import Handle
from .axes import axes_about, principal_axes
from .holes import LEAST_HOLE, find_holes
from .revolve import Turned
from .slices import slice_along
from .surface import TINY, fraction, lowest

CORNER_ALLOWANCE = 0.12  # of the body's radius: a six-sided wall's corners stand out 7%, and scans wobble
LEAST_REACH = 0.22  # of the body's radius: anything shorter is a rib or a lip
LEAST_POINTS = 12  # fewer are strays, and too few to measure
HALF_ANGLE = np.radians(30)  # one attachment lies within this of its middle


@dataclass(frozen=True, eq=False)
class Attachment:
    outward: Array  # (3,) square to the vessel's axis
    mask: Array  # (N,) bool
    reach: float  # how far it stands off the wall
    hole: Array | None  # (H, 3) points that fill its loop, if it has one


def side_hole(turned: Turned, outward: Array) -> Array | None:
    """(H, 3) points that fill a loop on the given side of the body."""
    plane = np.stack([outward, turned.up])
    side = turned.surface.points[turned.radial @ outward >= 0] - turned.origin
    holes = find_holes(side, plane, turned.surface.size)
    if not holes:
        return None
    hole = holes[0]
    level = np.clip(hole[:, 1] / turned.step, 0, len(turned.wall) - 1).astype(np.intp)
    outside = np.mean(hole[:, 0] > 0.8 * turned.wall[level]) > 0.5  # otherwise it is a thinly sampled wall
    return np.asarray(turned.origin + hole @ plane) if outside else None


def find_attachments(turned: Turned) -> list[Attachment]:
    """At most two, the bulkier first."""
    excess = turned.radius - ndimage.maximum_filter1d(turned.wall, 2)[turned.level]
    free = excess > CORNER_ALLOWANCE * turned.widest
    directions = turned.radial / np.maximum(turned.radius, TINY)[:, None]
    found: list[Attachment] = []
    while len(found) < 2 and free.sum() >= LEAST_POINTS:
        some = np.flatnonzero(free)
        some = some[:: len(some) // 300 + 1]
        support = (directions[some] @ directions[some].T > np.cos(HALF_ANGLE / 2)) @ excess[some]
        near = free & (directions @ directions[some[np.argmax(support)]] > np.cos(HALF_ANGLE))
        free &= ~near
        if near.sum() < LEAST_POINTS or excess[near].max() < LEAST_REACH * turned.widest:
            break
        outward = unit(excess[near] @ turned.radial[near])
        sideways = np.abs(turned.radial @ np.cross(turned.up, outward))
        in_line = (sideways <= 1.1 * np.quantile(sideways[near], 0.95)) & (turned.radial @ outward > 0)
        mask = near | (in_line & (turned.radius > turned.wall[turned.level] + 0.04 * turned.widest))
        free &= ~mask
        found.append(Attachment(outward, mask, float(excess[near].max()), side_hole(turned, outward)))
    return found


def loop_handle(points: Array, hole: Array | None, outward: Array, along: Array) -> Handle:
    """The outer bar of a loop whose (N, 3) points and hole are given. Without a hole it is a hook or a tab."""
    outline = points if hole is None else hole
    start, span = (outline @ along).min(), max(float(np.ptp(outline @ along)), TINY)
    bar = points[np.abs(points @ along - start - span / 2) <= 0.35 * span]
    if len(bar) < LEAST_POINTS:
        bar = points
    if hole is None:
        bar = bar[lowest(-bar @ outward, 0.6)]
    else:
        bar = bar[bar @ outward >= min(float(np.median(hole @ outward)), float(np.median(bar @ outward)))]
    slices = slice_along(bar, axes_about(along, outward), 5)
    axis = unit(slices.centres[-1] - slices.centres[0])
    gap = 0.0 if hole is None else float(np.ptp(hole @ outward))
    return Handle("loop", slices.centres[1:4].mean(axis=0), axis, span, float(np.median(slices.girth)) / 2, gap)


def find_bail(turned: Turned) -> tuple[Handle, Array] | None:
    """A handle that arches over the top, as on a kettle, and its (N,) region."""
    shoulder = (np.flatnonzero(turned.wall >= 0.3 * turned.widest)[-1] + 1) * turned.step
    above = turned.height > shoulder
    points = turned.surface.points
    if turned.height.max() - shoulder < 0.4 * turned.widest or above.sum() < LEAST_POINTS:
        return None
    along = axes_about(turned.up, principal_axes(turned.radial[above])[0])[1]
    plane = np.stack([along, turned.up])
    flat = next(iter(find_holes(points - turned.origin, plane, turned.surface.size)), None)
    if flat is None or flat[:, 1].mean() < shoulder or np.ptp(flat[:, 0]) < 0.6 * turned.widest:
        return None
    hole = turned.origin + flat @ plane
    on_lid = (turned.radius < 0.3 * turned.widest) & (turned.height < flat[:, 1].mean())
    region = above & ~on_lid & (length(turned.radial) < np.abs(flat[:, 0]).max() + 0.25 * turned.widest)
    return (loop_handle(points[region], hole, turned.up, along), region) if region.any() else None


def loop_likeness(turned: Turned, attachment: Attachment) -> float:
    """Higher for a handle than for a spout, which has no hole and reaches furthest at its top."""
    height = fraction(turned.height[attachment.mask])
    furthest = lowest(-turned.radius[attachment.mask], 0.1)
    hole = 0.0 if attachment.hole is None else min(len(attachment.hole) / (4 * LEAST_HOLE), 2.0)
    return hole + 1 - float(height[furthest].mean())
