"""Tools that work along their own length: screwdrivers, pens, spoons, scissors, flashlights and bulbs."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ...arrays import UP, Array, length
from ..parts import Parts
from .axes import axes_about, perpendicular, principal_axes
from .holes import find_holes
from .revolve import find_axis
from .slices import Slices, bins, greatest, slice_along
from .stick import EndVote, compare_ends, first_after, handle_over, held_end_first, sharpest_change, slice_lengthwise
from .surface import Surface, end_point, fraction, lowest, signed

WIDEST_GRIP = 0.048  # metres: fingers do not close around more
THINNEST_GRIP = 0.014  # metres: a thinner end, opposite a round one, is a shank or a blade


@dataclass(frozen=True)
class Straight:
    """Calling it reads a surface."""

    working_end: EndVote
    grip: Callable[[Slices], tuple[slice, int]]  # the slices of the handle, and the first of the head
    head: str = "head"

    def __call__(self, surface: Surface) -> Parts | None:
        slices = held_end_first(surface, self.working_end)
        if slices is None:
            return None
        span, neck = self.grip(slices)
        forward, head = slices.axes[0], slices.index >= neck
        regions = {"handle": slices.within(span), self.head: head}
        tip = end_point(surface.points, forward, slices.step)
        return Parts(None, tip, forward, hollow_side(surface.points[head], forward), regions, handle_over(slices, span))


def hollow_side(head: Array, forward: Array) -> Array:
    """Out of a dished head, off the upper face of a flat one, and upwards for a round one."""
    offsets = head - head.mean(axis=0)
    flat = offsets - np.outer(offsets @ forward, forward)
    wide = perpendicular(principal_axes(flat)[0], forward)
    normal = np.cross(forward, wide)
    across, out = offsets @ wide, offsets @ normal
    if out.std() >= 0.85 * across.std():
        return perpendicular(UP, forward)
    dish = np.mean((across**2 - across.var()) * out) / (across.var() * out.std() + 1e-18)  # a correlation
    return signed(normal, dish + 0.1 * normal[2])


def thinner_end(slices: Slices) -> float:
    return -compare_ends(slices.girth, 0.3)


def wider_end(slices: Slices) -> float:
    return compare_ends(slices.breadth, 0.3, np.max)


def pointed_end(slices: Slices) -> float:
    return -compare_ends(slices.girth, 0.025) - compare_ends(slices.girth, 0.1, np.mean)


def unholdable_end(slices: Slices) -> float:
    """The wider end, unless that is a plump grip on a thin shank or blade. The flatter end, if neither is wider."""
    ends = [slices.part(0.05, 0.3), slices.part(0.7, 0.95)]
    thickness = [float(np.median(slices.thickness[end])) for end in ends]
    plump = [
        thick > max(THINNEST_GRIP, 0.5 * slices.breadth[end].max()) and slices.breadth[end].max() < WIDEST_GRIP
        for thick, end in zip(thickness, ends, strict=True)
    ]
    if plump[0] != plump[1]:
        return 1.0 if plump[0] else -1.0
    return wider_end(slices) + 0.5 * compare_ends(slices.breadth / slices.thickness, 0.3)


def grip_before_shank(slices: Slices) -> tuple[slice, int]:
    neck = sharpest_change(slices, 0.2, 0.8)
    return slice(0, neck), neck


def grip_of_barrel(slices: Slices) -> tuple[slice, int]:
    neck = slices.part(0, 0.88).stop  # fingers stay about 2 cm above a nib
    return slice(0, neck), neck


def grip_before_head(slices: Slices) -> tuple[slice, int]:
    """Up to where the stick widens into a head, or before that shrinks from a plump grip to a shank."""
    grip = slices.part(0.05, 0.3)
    breadth, thickness = np.quantile(slices.breadth[grip], 0.75), np.median(slices.thickness[grip])
    swell = slices.breadth[grip.stop :].max() - breadth
    wide = slices.breadth > breadth + np.clip(0.3 * swell, 0.2 * breadth, 0.7 * breadth)
    neck = first_after(slices, 0.25, wide, 0.7)
    shank = first_after(slices, 0.25, (slices.thickness < 0.5 * thickness) & (thickness > THINNEST_GRIP / 2), 1.0)
    return slice(0, min(neck, shank)), neck if wide[grip.stop :].any() else min(neck, shank)


def grip_of_bows(slices: Slices) -> tuple[slice, int]:
    """A pair of scissors' finger rings, which end where the outline has lost half its width."""
    narrow = slices.breadth < 0.5 * slices.breadth[slices.part(0, 0.4)].max()
    neck = min(first_after(slices, 0.25, narrow, 0.45), slices.part(0, 0.6).stop)
    return slice(0, neck), neck


def read_scissors(surface: Surface) -> Parts | None:
    """One bow is often the longer, which must not turn the handle's axis."""
    parts = Straight(thinner_end, grip_of_bows, "blade")(surface)
    if parts is None or parts.handle is None:
        return parts
    return replace(parts, handle=replace(parts.handle, axis=parts.forward))


def has_legs(surface: Surface) -> bool:
    """Whether one end is split, as on pliers, by a gap that a finger would fit in."""
    slices = slice_lengthwise(surface)
    off_middle = np.abs((surface.points - slices.centres[slices.index]) @ slices.axes[1])
    split = -greatest(-off_middle, slices.index, len(slices)) > THINNEST_GRIP / 2
    return bool(split[slices.part(0.03, 0.3)].all() or split[slices.part(0.7, 0.97)].all())


def has_bows(surface: Surface) -> bool:
    """Whether the prop is flat, with two finger rings side by side towards one end."""
    spread = principal_axes(surface.points)
    long, _, thick = np.ptp(surface.sketch.points @ spread.T, axis=0)
    rings = find_holes(surface.points - surface.centre, spread[:2], surface.size)[:2] if thick < 0.15 * long else []
    if len(rings) < 2 or min(np.ptp(ring, axis=0).min() for ring in rings) < 0.8 * THINNEST_GRIP:
        return False
    along, across = np.abs(rings[0].mean(axis=0) - rings[1].mean(axis=0))
    return bool(across > along and len(rings[1]) > 0.3 * len(rings[0]) and np.ptp(rings[0][:, 0]) < 0.4 * long)


def read_tool(surface: Surface) -> Parts | None:
    if has_legs(surface) or has_bows(surface):
        return read_scissors(surface)
    return Straight(unholdable_end, grip_before_head)(surface)


def read_flashlight(surface: Surface) -> Parts | None:
    """The switch is whatever stands proudest of the barrel, or else where a thumb would rest."""
    parts = Straight(wider_end, grip_before_head)(surface)
    if parts is None or parts.handle is None:
        return parts
    forward, handle = parts.forward, parts.handle
    offsets = surface.points - surface.centre
    along = fraction(offsets @ forward)
    radial = offsets - np.outer(offsets @ forward, forward)
    level = bins(along, 40)
    radius = length(radial)
    on_wall = np.abs(surface.normals @ forward) < 0.5  # shoulders and hidden end caps span many radii
    usual = np.bincount(level, radius * on_wall, 40) / np.maximum(np.bincount(level, on_wall, 40), 1)
    proud = (radius - usual[level]) * (on_wall & parts.regions["handle"] & (along > 0.3))
    bump = lowest(-proud, 0.003)
    one_sided = length(radial[bump].mean(axis=0)) > 0.8 * radius[bump].mean()  # unlike a ridge that runs all round
    if one_sided and proud[bump].mean() > 0.08 * handle.radius:
        up, button = perpendicular(radial[bump].mean(axis=0), forward), surface.points[bump].mean(axis=0)
    else:
        up = perpendicular(UP, forward)
        button = handle.centre + 0.35 * handle.length * handle.axis + handle.radius * up
    return replace(parts, up=up, button=button)


def read_lightbulb(surface: Surface) -> Parts:
    """Held by the glass, which is no stick: it is the body, and the screw base is the head."""
    axis = find_axis(surface, tallness=0.3).up
    vote = thinner_end(slice_along(surface.points, axes_about(axis))) + surface.end_vote(axis)
    forward = signed(axis, vote)
    slices = slice_along(surface.points, axes_about(forward))
    base, glass = np.median(slices.girth[slices.part(0.8, 0.95)]), slices.girth.max()
    neck = first_after(slices, 0.55, slices.girth < base + 0.15 * (glass - base), 0.75)
    tip = end_point(surface.points, forward, slices.step)
    return Parts(None, tip, forward, perpendicular(UP, forward), {"head": slices.index >= neck})
