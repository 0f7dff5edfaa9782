"""Tools that work along their own length: screwdrivers, pens, spoons, scissors, flashlights and bulbs."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ...arrays import UP, Array, length
from ..parts import Opening, Parts
from .axes import axes_about, perpendicular, principal_axes
from .holes import find_holes
from .profile import find_axis
from .samples import SurfaceSamples, end_point, fraction, lowest, signed
from .slices import Slices, bin_maxima, bins, slice_along
from .stick import EndVote, compare_ends, first_after, handle_over, held_end_first, sharpest_change, slice_lengthwise

WIDEST_GRIP = 0.048  # metres: fingers do not close around more
THINNEST_GRIP = 0.014  # metres: a thinner end, opposite a round one, is a shank or a blade
ROUND_HEAD = 0.85  # depth over width, from which a head has no flat side
FACE_UP_VOTE = 0.1  # for the upper side of a flat head being its hollow one
FLAT_END_VOTE = 0.5  # per e-fold by which the working end is flatter
SHORTEST_HANDLE, LONGEST_HANDLE = 0.2, 0.8  # of a screwdriver's length
PEN_BARREL = 0.88  # of a pen's length: fingers stay about 2 cm above a nib
HEAD_SWELL = 0.3  # of the way from the grip's breadth to the greatest, at which a head starts
LEAST_SWELL = 0.2  # of the grip's breadth, at least
MOST_SWELL = 0.7  # and at most
FLAT_SCISSORS = 0.15  # thickness over length, at most
NARROWEST_BOW = 0.8  # of THINNEST_GRIP: a finger must fit through
SMALLER_BOW = 0.3  # of the larger one's area, at least
LONGEST_BOW = 0.4  # of the whole length
LEGS, JAWS_FROM = 0.55, 0.7  # of the length of pliers
SWITCH_OFFSET = 0.8  # of the radius, from the axis to a bump's middle; a ridge that runs all round has none
SWITCH_HEIGHT = 0.08  # of the barrel's radius, at least
THUMB_REST = 0.35  # of the handle's length ahead of its middle, where a switch is assumed
BULB_TALLNESS = 0.3  # as in `find_axis`, since a bulb's glass is round about any axis
BULB_NECK = 0.15  # of the way from the screw's girth to the glass's
END_SHARE = 0.3  # of the length, at each end, over which the ends are compared
NIB_SHARE = 0.025  # of the length, over which the very points are compared
TAPER_SHARE = 0.1  # of the length, over which the tapers behind them are compared


@dataclass(frozen=True)
class GripSettings:
    """Where a slender tool's grip is measured, and where it ends. Places are shares of the length."""

    start: float = 0.05  # of the stretch that is surely grip, clear of a rounded butt
    stop: float = 0.3  # of that stretch
    far_start: float = 0.7  # of the same stretch at the other end
    far_stop: float = 0.95  # of that stretch
    plumpness: float = 0.5  # thickness over breadth, above which an end is plump
    breadth_quantile: float = 0.75  # of the grip's slices; high, so that a waist is not taken for its breadth
    earliest_end: float = 0.25  # the first place at which a head or a shank may start
    usual_neck: float = 0.7  # where the head starts if nothing widens
    shank_thickness: float = 0.5  # of the grip's, under which a slice is shank


GRIP = GripSettings()


@dataclass(frozen=True)
class ScissorsSettings:
    """Where the bows of scissors and the legs of pliers lie. Places are shares of the length."""

    bows_stop: float = 0.4  # the bows are widest before this place
    blade_breadth: float = 0.5  # of the bows', under which a slice is blade
    earliest_neck: float = 0.25  # the first place at which the blades may start
    usual_neck: float = 0.45  # where they start if nothing narrows
    latest_neck: float = 0.6  # the last place at which they may start
    legs_start: float = 0.03  # of the stretch that must be split all along
    legs_stop: float = 0.3  # of that stretch
    far_legs_start: float = 0.7  # of the same stretch at the other end
    far_legs_stop: float = 0.97  # of that stretch


SCISSORS = ScissorsSettings()


@dataclass(frozen=True)
class SwitchSettings:
    """How the bump of a switch is found on a flashlight's barrel."""

    levels: int = 40  # along the length, each with its own mean radius
    wall_cosine: float = 0.5  # the most between a normal of the wall and the axis
    earliest: float = 0.3  # of the length from the tail; a bump further back is no switch
    bump_share: float = 0.003  # of all points, those that stand out most, which make the bump


SWITCH = SwitchSettings()


@dataclass(frozen=True)
class BulbSettings:
    """Where a bulb's screw base lies. Places are shares of the length from the top of the glass."""

    screw_start: float = 0.8  # of the stretch over which the screw's girth is measured
    screw_stop: float = 0.95  # of that stretch, short of the contact at the end
    earliest_neck: float = 0.55  # the first place at which the screw may start
    usual_neck: float = 0.75  # where it starts if nothing narrows


BULB = BulbSettings()


@dataclass(frozen=True)
class AxialTool:
    """A detector for a slender tool, given how to tell its working end and where its handle stops."""

    working_end: EndVote
    grip: Callable[[Slices], tuple[slice, int]]  # the slices of the handle, and the first of the head
    head: str = "head"

    def __call__(self, surface: SurfaceSamples) -> Parts | None:
        slices = held_end_first(surface, self.working_end)
        if slices is None:
            return None
        span, neck = self.grip(slices)
        forward, head = slices.axes[0], slices.index >= neck
        regions = {"handle": slices.within(span), self.head: head}
        tip = end_point(surface.points, forward, slices.step)
        return Parts(None, tip, forward, hollow_side(surface.points[head], forward), regions, handle_over(slices, span))


def hollow_side(head: Array, forward: Array) -> Array:
    """Return the (3,) direction out of a dished head, off the upper face of a flat one, or up for a round one."""
    offsets = head - head.mean(axis=0)
    flat = offsets - np.outer(offsets @ forward, forward)
    wide = perpendicular(principal_axes(flat)[0], forward)
    normal = np.cross(forward, wide)
    across, out = offsets @ wide, offsets @ normal
    if out.std() >= ROUND_HEAD * across.std():
        return perpendicular(UP, forward)
    dish = np.mean((across**2 - across.var()) * out) / (across.var() * out.std() + 1e-18)  # a correlation
    return signed(normal, dish + FACE_UP_VOTE * normal[2])


def thinner_end(slices: Slices) -> float:
    """Return a vote for the last slices being the thinner end."""
    return -compare_ends(slices.girth, END_SHARE)


def wider_end(slices: Slices) -> float:
    """Return a vote for the last slices being the wider end."""
    return compare_ends(slices.breadth, END_SHARE, np.max)


def pointed_end(slices: Slices) -> float:
    """Return a vote for the last slices being the more pointed end."""
    return -compare_ends(slices.girth, NIB_SHARE) - compare_ends(slices.girth, TAPER_SHARE, np.mean)


def unholdable_end(slices: Slices) -> float:
    """Return a vote for the last slices being the end that is not held.

    That is the end opposite a plump grip. If both ends or neither are plump, it is the wider and flatter one.
    """
    ends = [slices.part(GRIP.start, GRIP.stop), slices.part(GRIP.far_start, GRIP.far_stop)]
    thickness = [float(np.median(slices.thickness[end])) for end in ends]
    plump = [
        thick > max(THINNEST_GRIP, GRIP.plumpness * slices.breadth[end].max())
        and slices.breadth[end].max() < WIDEST_GRIP
        for thick, end in zip(thickness, ends, strict=True)
    ]
    if plump[0] != plump[1]:
        return 1.0 if plump[0] else -1.0
    return wider_end(slices) + FLAT_END_VOTE * compare_ends(slices.breadth / slices.thickness, END_SHARE)


def grip_before_shank(slices: Slices) -> tuple[slice, int]:
    """Return the handle's slices and the shank's first, split where the section changes most."""
    neck = sharpest_change(slices, SHORTEST_HANDLE, LONGEST_HANDLE)
    return slice(0, neck), neck


def grip_of_barrel(slices: Slices) -> tuple[slice, int]:
    """Return the slices of a pen's barrel, and the first of its nib."""
    neck = slices.part(0, PEN_BARREL).stop
    return slice(0, neck), neck


def grip_before_head(slices: Slices) -> tuple[slice, int]:
    """Return the handle's slices and the head's first. A handle ends where it widens, or shrinks to a shank."""
    grip = slices.part(GRIP.start, GRIP.stop)
    breadth, thickness = np.quantile(slices.breadth[grip], GRIP.breadth_quantile), np.median(slices.thickness[grip])
    swell = slices.breadth[grip.stop :].max() - breadth
    wide = slices.breadth > breadth + np.clip(HEAD_SWELL * swell, LEAST_SWELL * breadth, MOST_SWELL * breadth)
    neck = first_after(slices, GRIP.earliest_end, wide, GRIP.usual_neck)
    shank = first_after(
        slices,
        GRIP.earliest_end,
        (slices.thickness < GRIP.shank_thickness * thickness) & (thickness > THINNEST_GRIP / 2),
        1.0,
    )
    return slice(0, min(neck, shank)), neck if wide[grip.stop :].any() else min(neck, shank)


def grip_of_bows(slices: Slices) -> tuple[slice, int]:
    """Return the slices of scissors' finger rings, and the blades' first, where the outline has halved in width."""
    narrow = slices.breadth < SCISSORS.blade_breadth * slices.breadth[slices.part(0, SCISSORS.bows_stop)].max()
    neck = min(
        first_after(slices, SCISSORS.earliest_neck, narrow, SCISSORS.usual_neck),
        slices.part(0, SCISSORS.latest_neck).stop,
    )
    return slice(0, neck), neck


def detect_scissors(surface: SurfaceSamples) -> Parts | None:
    """Return the parts of scissors. The handle's axis is the blades', since one bow is often the longer."""
    parts = AxialTool(thinner_end, grip_of_bows, "blade")(surface)
    if parts is None or parts.handle is None:
        return parts
    flat = perpendicular(principal_axes(surface.points)[2], parts.forward)
    handle = replace(parts.handle, axis=parts.forward)
    return replace(
        parts, up=signed(flat, float(flat @ parts.up)), handle=handle, loops=find_loops(surface, parts, flat)
    )


def find_loops(surface: SurfaceSamples, parts: Parts, flat: Array) -> tuple[Opening, ...]:
    """Return the two finger rings of scissors whose plane has the normal `flat`, the smaller first; or none."""
    plane, held = np.stack([parts.forward, np.cross(flat, parts.forward)]), surface.points[parts.regions["handle"]]
    holes = find_holes(surface.points, plane, surface.size)
    rings = [hole for hole in holes if hole[:, 0].mean() < (held @ parts.forward).max()]
    rings = [ring for ring in rings if np.ptp(ring, axis=0).min() > NARROWEST_BOW * THINNEST_GRIP][:2]
    level = (held @ flat).mean() * flat
    loops = (Opening(ring.mean(axis=0) @ plane + level, flat, float(np.ptp(ring, axis=0).min()) / 2) for ring in rings)
    return tuple(loops)[::-1] if len(rings) == 2 else ()


def split_end(slices: Slices) -> float:
    """Return a vote for the last slices being the jaws of pliers, which are nearer together than the legs."""
    return -compare_ends(slices.extents[:, 0], END_SHARE, np.mean)


def detect_pliers(surface: SurfaceSamples) -> Parts | None:
    """Return the parts of pliers, tongs or shears: the handle is both legs together, and `up` is off their plane."""
    parts = AxialTool(split_end, lambda slices: (slices.part(0, LEGS), slices.part(0, JAWS_FROM).stop))(surface)
    if parts is None or parts.handle is None:
        return parts
    flat = perpendicular(principal_axes(surface.points)[2], parts.forward)
    spread = float(np.ptp(surface.points[parts.regions["handle"]] @ np.cross(flat, parts.forward)))
    handle = replace(parts.handle, axis=parts.forward, radius=spread / 2)
    return replace(parts, up=signed(flat, flat[2]), handle=handle)


def has_legs(surface: SurfaceSamples) -> bool:
    """Return whether one end is split, as on pliers, by a gap that a finger would fit in."""
    slices = slice_lengthwise(surface)
    off_middle = np.abs((surface.points - slices.centres[slices.index]) @ slices.axes[1])
    split = -bin_maxima(-off_middle, slices.index, len(slices)) > THINNEST_GRIP / 2
    return bool(
        split[slices.part(SCISSORS.legs_start, SCISSORS.legs_stop)].all()
        or split[slices.part(SCISSORS.far_legs_start, SCISSORS.far_legs_stop)].all()
    )


def has_bows(surface: SurfaceSamples) -> bool:
    """Return whether the prop is flat, with two finger rings side by side towards one end."""
    spread = principal_axes(surface.points)
    long, _, thick = np.ptp(surface.subsample.points @ spread.T, axis=0)
    if thick >= FLAT_SCISSORS * long:
        return False
    rings = find_holes(surface.points - surface.centre, spread[:2], surface.size)[:2]
    if len(rings) < 2 or min(np.ptp(ring, axis=0).min() for ring in rings) < NARROWEST_BOW * THINNEST_GRIP:
        return False
    along, across = np.abs(rings[0].mean(axis=0) - rings[1].mean(axis=0))
    return bool(
        across > along and len(rings[1]) > SMALLER_BOW * len(rings[0]) and np.ptp(rings[0][:, 0]) < LONGEST_BOW * long
    )


def detect_tool(surface: SurfaceSamples) -> Parts | None:
    """Return the parts of any slender tool, or None if the prop is not slender."""
    if has_legs(surface) or has_bows(surface):
        return detect_scissors(surface)
    return AxialTool(unholdable_end, grip_before_head)(surface)


def detect_flashlight(surface: SurfaceSamples) -> Parts | None:
    """Return a flashlight's parts. The switch is the highest bump on the barrel, or else where a thumb would rest."""
    parts = AxialTool(wider_end, grip_before_head)(surface)
    if parts is None or parts.handle is None:
        return parts
    forward, handle = parts.forward, parts.handle
    offsets = surface.points - surface.centre
    along = fraction(offsets @ forward)
    radial = offsets - np.outer(offsets @ forward, forward)
    level = bins(along, SWITCH.levels)
    radius = length(radial)
    # Shoulders and hidden end caps span many radii.
    on_wall = np.abs(surface.normals @ forward) < SWITCH.wall_cosine
    usual = np.bincount(level, radius * on_wall, SWITCH.levels) / np.maximum(
        np.bincount(level, on_wall, SWITCH.levels), 1
    )
    proud = (radius - usual[level]) * (on_wall & parts.regions["handle"] & (along > SWITCH.earliest))
    bump = lowest(-proud, SWITCH.bump_share)
    one_sided = length(radial[bump].mean(axis=0)) > SWITCH_OFFSET * radius[bump].mean()
    if one_sided and proud[bump].mean() > SWITCH_HEIGHT * handle.radius:
        up, button = perpendicular(radial[bump].mean(axis=0), forward), surface.points[bump].mean(axis=0)
    else:
        up = perpendicular(UP, forward)
        button = handle.centre + THUMB_REST * handle.length * handle.axis + handle.radius * up
    return replace(parts, up=up, button=button)


def detect_lightbulb(surface: SurfaceSamples) -> Parts:
    """Return a bulb's parts. It has no handle: the glass is its body, and the screw base is its head."""
    axis = find_axis(surface, tallness=BULB_TALLNESS).up
    vote = thinner_end(slice_along(surface.points, axes_about(axis))) + surface.end_vote(axis)
    forward = signed(axis, vote)
    slices = slice_along(surface.points, axes_about(forward))
    base, glass = np.median(slices.girth[slices.part(BULB.screw_start, BULB.screw_stop)]), slices.girth.max()
    neck = first_after(slices, BULB.earliest_neck, slices.girth < base + BULB_NECK * (glass - base), BULB.usual_neck)
    tip = end_point(surface.points, forward, slices.step)
    return Parts(None, tip, forward, perpendicular(UP, forward), {"head": slices.index >= neck})
