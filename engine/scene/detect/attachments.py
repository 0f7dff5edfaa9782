"""What sticks out of a vessel's body: handles and spouts."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from ...arrays import Array, length, unit
from ..parts import Handle
from .axes import axes_about, principal_axes
from .holes import LEAST_HOLE, find_holes
from .profile import Profile
from .samples import TINY, fraction, lowest
from .slices import slice_along

CORNER_ALLOWANCE = 0.12  # of the body's radius: a six-sided wall's corners stand out 7%, and scans wobble
LEAST_REACH = 0.22  # of the body's radius: anything shorter is a rib or a lip
LEAST_POINTS = 12  # fewer are strays, and too few to measure
HALF_ANGLE = np.radians(30)  # one attachment lies within this of its middle
HOLE_BEYOND = 0.8  # of the wall's radius: a hole that is nearer the axis is a thinly sampled wall
MOST_SEEDS = 300  # points that are tried as an attachment's middle
ROOT_WIDTH = 1.1  # of an attachment's width: its roots, near the wall, lie within this
ROOT_RISE = 0.04  # of the body's radius: how far they stand off the wall
SHOULDER_RADIUS = 0.3  # of the body's radius: above its shoulder a pot is narrower, as its lid's knob is
LOWEST_BAIL = 0.4  # of the body's radius, above the shoulder
NARROWEST_BAIL = 0.6  # of the body's radius, across the hole under it
BAIL_THICKNESS = 0.25  # of the body's radius, beyond that hole
HOLE_VOTE = 2.0  # the most that a hole counts for a handle, against 1 for the outline
SIDE_QUANTILE = 0.95  # of its points' sideways offsets, taken for an attachment's half width without strays
BAR_REACH = 0.35  # of a loop's span, either side of its middle: the bar, without the bends at its ends
HOOK_SHARE = 0.6  # of those points, the outermost, that are the bar if there is no hole
OUTERMOST_SHARE = 0.1  # of an attachment's points, whose height tells where it reaches furthest
HOLE_SCALE = 4  # in LEAST_HOLEs: the area of a hole that counts for 1


@dataclass(frozen=True, eq=False)
class Attachment:
    outward: Array  # (3,) square to the vessel's axis
    mask: Array  # (N,) bool
    reach: float  # how far it stands off the wall
    hole: Array | None  # (H, 3) points that fill its loop, if it has one


def side_hole(profile: Profile, outward: Array) -> Array | None:
    """Return (H, 3) points that fill a loop on the `outward` side of the body, or None if there is none."""
    plane = np.stack([outward, profile.up])
    side = profile.surface.points[profile.radial @ outward >= 0] - profile.origin
    holes = find_holes(side, plane, profile.surface.size)
    if not holes:
        return None
    hole = holes[0]
    level = np.clip(hole[:, 1] / profile.step, 0, len(profile.wall) - 1).astype(np.intp)
    outside = np.mean(hole[:, 0] > HOLE_BEYOND * profile.wall[level]) > 0.5
    return np.asarray(profile.origin + hole @ plane) if outside else None


def find_attachments(profile: Profile) -> list[Attachment]:
    """Return at most two things that stick out of the body, the bulkier first."""
    excess = profile.radius - ndimage.maximum_filter1d(profile.wall, 2)[profile.level]
    free = excess > CORNER_ALLOWANCE * profile.widest
    directions = profile.radial / np.maximum(profile.radius, TINY)[:, None]
    found: list[Attachment] = []
    while len(found) < 2 and free.sum() >= LEAST_POINTS:
        some = np.flatnonzero(free)
        some = some[:: len(some) // MOST_SEEDS + 1]
        support = (directions[some] @ directions[some].T > np.cos(HALF_ANGLE / 2)) @ excess[some]
        near = free & (directions @ directions[some[np.argmax(support)]] > np.cos(HALF_ANGLE))
        free &= ~near
        if near.sum() < LEAST_POINTS or excess[near].max() < LEAST_REACH * profile.widest:
            break
        outward = unit(excess[near] @ profile.radial[near])
        sideways = np.abs(profile.radial @ np.cross(profile.up, outward))
        in_line = (sideways <= ROOT_WIDTH * np.quantile(sideways[near], SIDE_QUANTILE)) & (profile.radial @ outward > 0)
        mask = near | (in_line & (profile.radius > profile.wall[profile.level] + ROOT_RISE * profile.widest))
        free &= ~mask
        found.append(Attachment(outward, mask, float(excess[near].max()), side_hole(profile, outward)))
    return found


def loop_handle(points: Array, hole: Array | None, outward: Array, along: Array) -> Handle:
    """Return the outer bar of a loop, given its (N, 3) points and its hole. Without a hole it is a hook or a tab."""
    outline = points if hole is None else hole
    start, span = (outline @ along).min(), max(float(np.ptp(outline @ along)), TINY)
    bar = points[np.abs(points @ along - start - span / 2) <= BAR_REACH * span]
    if len(bar) < LEAST_POINTS:
        bar = points
    if hole is None:
        bar = bar[lowest(-bar @ outward, HOOK_SHARE)]
    else:
        bar = bar[bar @ outward >= min(float(np.median(hole @ outward)), float(np.median(bar @ outward)))]
    slices = slice_along(bar, axes_about(along, outward), 5)
    axis = unit(slices.centres[-1] - slices.centres[0])
    gap = 0.0 if hole is None else float(np.ptp(hole @ outward))
    return Handle("loop", slices.centres[1:4].mean(axis=0), axis, span, float(np.median(slices.girth)) / 2, gap)


def find_bail(profile: Profile) -> tuple[Handle, Array] | None:
    """Return a handle that arches over the top, as on a kettle, and its (N,) mask; or None."""
    shoulder = (np.flatnonzero(profile.wall >= SHOULDER_RADIUS * profile.widest)[-1] + 1) * profile.step
    above = profile.height > shoulder
    points = profile.surface.points
    if profile.height.max() - shoulder < LOWEST_BAIL * profile.widest or above.sum() < LEAST_POINTS:
        return None
    along = axes_about(profile.up, principal_axes(profile.radial[above])[0])[1]
    plane = np.stack([along, profile.up])
    flat = next(iter(find_holes(points - profile.origin, plane, profile.surface.size)), None)
    if flat is None or flat[:, 1].mean() < shoulder or np.ptp(flat[:, 0]) < NARROWEST_BAIL * profile.widest:
        return None
    hole = profile.origin + flat @ plane
    on_lid = (profile.radius < SHOULDER_RADIUS * profile.widest) & (profile.height < flat[:, 1].mean())
    region = above & ~on_lid & (length(profile.radial) < np.abs(flat[:, 0]).max() + BAIL_THICKNESS * profile.widest)
    return (loop_handle(points[region], hole, profile.up, along), region) if region.any() else None


def loop_likeness(profile: Profile, attachment: Attachment) -> float:
    """Return a score that is higher for a handle than for a spout, which has no hole and reaches furthest on top."""
    height = fraction(profile.height[attachment.mask])
    furthest = lowest(-profile.radius[attachment.mask], OUTERMOST_SHARE)
    hole = 0.0 if attachment.hole is None else min(len(attachment.hole) / (HOLE_SCALE * LEAST_HOLE), HOLE_VOTE)
    return hole + 1 - float(height[furthest].mean())
