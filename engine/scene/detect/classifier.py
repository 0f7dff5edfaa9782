"""Classifying a prop that the prompt does not name, where its shape leaves little doubt.

Slenderness is a vessel's height over its greatest diameter. Radii without a unit are shares of the greatest.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..parts import Parts
from .attachments import find_attachments, find_bail
from .axes import mirror_scores, principal_axes
from .axial_tools import THINNEST_GRIP, WIDEST_GRIP, grip_before_head, has_bows, unholdable_end
from .kinds import DETECTORS, VESSELS
from .lateral_tools import find_shaft, head_start
from .profile import LEVELS, Profile, asymmetry, find_axis, skew
from .samples import SurfaceSamples
from .slices import Slices
from .stick import held_end_first
from .vessel import VesselDetector, find_stem, pan_parts

MOST_ASYMMETRY = 0.36  # a six-sided mug with a thick handle is under this
SHALLOWEST_VESSEL = 0.015  # metres: a mirror's frame is shallower
NARROWEST_VESSEL = 0.02  # metres of radius: anything narrower is a tool's grip
SHORTEST_GRIP = 0.06  # metres: three fingers

# Vessels.
NECK_VOTE = 0.3  # as VesselDetector.neck, while the kind is unknown
TALLEST_MUG = 0.16  # metres: nobody drinks from a taller one
THINNEST_NECK, WIDEST_NECK, NARROWEST_BASE = 0.15, 0.62, 0.7  # radii of a bottle
SHORTEST_BOTTLE = 3.4  # its height over its radius
FULL_RADIUS = 0.8  # a bottle's wall is beyond this radius
FULL_SHARE = 0.42  # over this share of its height
NARROWEST_BOTTLE = 0.025  # metres of radius
STANDING_COSINE = 0.99  # between the vertical and the axis of a bottle that stands
WALLED_SHARE = 0.85  # of the cells round a cavity that hold some wall
NARROWEST_MOUTH = 0.45  # radius, of something to drink from
PAN_HANDLE = 0.7  # radii that it sticks out by, at least
TALLEST_PAN = 0.7  # slenderness
NARROWEST_PAN = 0.06  # metres of radius: a smaller bowl on a stick is a ladle
TALLEST_CUP = 2.6  # slenderness, of a cup, mug or can
TALLEST_BOWL = 0.6  # slenderness
SHORTEST_SPOUT = 0.35  # radii that it sticks out by
TALLEST_TEAPOT = 1.6  # slenderness
FILLED_MOUTH, SQUATTEST_MUG = 0.7, 0.4  # radius and slenderness, of a mug that is modelled full
CAN_RADIUS = 0.9  # a can's wall is beyond this radius
CAN_SHARE = 0.75  # over this share of its height
CAN_END = 0.65  # the least radius of its ends
CAN_SKEW = 0.2  # the most median `skew`, which rules out a box
SQUATTEST_CAN = 0.8  # slenderness

# Drills and screwdrivers.
LOWEST_DRILL, THINNEST_DRILL, THICKEST_DRILL = 0.5, 0.15, 0.45  # of its length
MOST_SYMMETRY = 0.85  # as `mirror_scores` gives it; seen from the side, a pistol has none
PISTOL_RADIUS = 0.6  # of WIDEST_GRIP, at most
BARREL_LEAD = 1.5  # times as far ahead of the grip as behind it; a mallet's head reaches equally both ways
WIDEST_SHANK = 0.012  # metres, of a screwdriver
LONGEST_PISTOL_GRIP = 2  # in SHORTEST_GRIPs

# Other tools. Places are shares of the length from the held end.
SHORTEST_SHAFT = 2  # in SHORTEST_GRIPs, of a hammer or an axe
TAPER_QUANTILES = [0.15, 0.85]  # of a handle's breadths, between which its taper is measured
HANDLE_QUANTILE = 0.75  # of those breadths, against which a wide end is measured
HEEL_START = 0.5  # the place from which a blade's heel is measured, up to FAR_START
FAR_START = 0.62  # the place from which a shank or a blade is measured
FAR_STOP = 0.92  # and up to which, short of its point


@dataclass(frozen=True)
class ToolLimits:
    """Ratios that tell tools apart. Each limits the first of two sizes, as a factor on the second."""

    bulk_to_stalk: float = 3.0  # thickness, above which the thin end is an aerial or a stalk
    stalk_to_whole: float = 0.45  # length, at most
    head_to_grip: float = 3.0  # a hammer's head is at least this wide
    head_to_its_length: float = 0.9  # it lies across the shaft
    head_to_its_depth: float = 1.5  # it is not round, as a ball on a stick is
    depth_to_grip: float = 0.5  # nor is it a sheet
    shaft_to_thinnest: float = 0.7  # a shaft is at least this thick
    shaft_to_its_breadth: float = 0.4  # it is not flat
    shaft_length_to_grip: float = 4.0  # at least
    axe_length_to_depth: float = 2.6  # of the head; a stouter one is a hammer's
    handle_length_to_breadth: float = 2.2  # at least
    taper_to_breadth: float = 0.65  # a handle varies less; a carrot varies more
    shank_to_handle: float = 0.45  # breadth, at most, on a screwdriver
    round_handle: float = 0.7  # its handle's thickness to its breadth, at least
    blade_to_handle: float = 0.6  # thickness, at most
    blade_to_its_breadth: float = 0.35  # thickness, at most
    heel_to_blade: float = 0.85  # breadth, at least; a spatula has a neck there
    point_to_blade: float = 0.65  # breadth, at most
    wide_end_to_handle: float = 1.5  # breadth, at least
    wide_end_to_whole: float = 0.1  # length, at least


TOOL = ToolLimits()


def guess_parts(surface: SurfaceSamples) -> Parts | None:
    """Return the parts of a prop with the kind that its shape suggests, or None if it suggests none."""
    profile = VesselDetector(neck=NECK_VOTE).upright(find_axis(surface))
    kind = vessel_kind(profile)
    if kind == "fryingpan":
        return replace(pan_parts(profile), kind=kind)
    if kind:
        return replace(VESSELS[kind].parts(VESSELS[kind].upright(profile)), kind=kind)
    if drill := as_drill(surface):
        return replace(drill, kind="drill")
    kind = tool_kind(surface)
    parts = DETECTORS[kind](surface) if kind else None
    return parts and replace(parts, kind=kind)


def handled_kind(profile: Profile) -> str:
    """Return the kind of an open vessel that has a loop handle."""
    return "pitcher" if profile.top > TALLEST_MUG else "mug"


def is_bottle_shaped(profile: Profile) -> bool:
    """Return whether the profile is tall, full for much of its height, and ends in a neck wider than an aerial."""
    wall = profile.wall / profile.widest
    necked = wall[-3:].max() > THINNEST_NECK and wall[-1] < WIDEST_NECK and wall[:2].max() > NARROWEST_BASE
    return bool(
        necked
        and profile.top > SHORTEST_BOTTLE * profile.widest
        and np.mean(wall > FULL_RADIUS) > FULL_SHARE
        and profile.widest > NARROWEST_BOTTLE
    )


def vessel_kind(profile: Profile) -> str | None:
    """Return the kind of vessel that a profile is, or None."""
    subsample = profile.surface.subsample
    miss = float(np.median(skew(subsample, profile.origin, profile.up)))
    if profile.widest < NARROWEST_VESSEL:
        return None
    if asymmetry(subsample, profile.origin, profile.up) > MOST_ASYMMETRY:
        is_flask = profile.up[2] > STANDING_COSINE and is_bottle_shaped(profile)
        return "bottle" if is_flask else None
    attachments = find_attachments(profile)
    looped = any(each.hole is not None for each in attachments)
    slenderness = profile.top / (2 * profile.widest)
    walls = profile.reach[int((profile.top - profile.depth) / profile.step) : profile.top_level + 1]
    walled = profile.is_open and profile.depth > SHALLOWEST_VESSEL and np.mean(walls > 0) > WALLED_SHARE
    if walled and profile.mouth_radius > max(NARROWEST_MOUTH * profile.widest, NARROWEST_VESSEL):
        long_handled = any(each.reach > max(PAN_HANDLE * profile.widest, SHORTEST_GRIP) for each in attachments)
        if long_handled and slenderness < TALLEST_PAN:
            return "fryingpan" if profile.widest > NARROWEST_PAN else None
        if looped:
            return handled_kind(profile)
        if find_stem(profile):
            return "wineglass"
        if slenderness < TALLEST_CUP:
            return "bowl" if slenderness < TALLEST_BOWL else "cup"
    spouts = [each for each in attachments if each.hole is None and each.reach > SHORTEST_SPOUT * profile.widest]
    if spouts and slenderness < TALLEST_TEAPOT and (looped or find_bail(profile)):
        return "teapot"
    if attachments:
        filled = looped and profile.mouth_radius > FILLED_MOUTH * profile.widest
        return handled_kind(profile) if filled and SQUATTEST_MUG < slenderness < TALLEST_CUP else None
    wall = profile.wall / profile.widest
    if is_bottle_shaped(profile) or (walled and wall[-1] < WIDEST_NECK):
        return "bottle"
    straight_sided = np.mean(wall > CAN_RADIUS) > CAN_SHARE and wall[[0, LEVELS - 1]].min() > CAN_END
    cylindrical = straight_sided and miss < CAN_SKEW and SQUATTEST_CAN < slenderness < TALLEST_CUP
    return "can" if cylindrical and not profile.is_open else None


def as_drill(surface: SurfaceSamples) -> Parts | None:
    """Return a drill's parts if a hand-sized grip stands under the back half of a stouter barrel, or else None."""
    spread = principal_axes(surface.subsample.points)
    long, tall, thick = np.ptp(surface.subsample.points @ spread.T, axis=0)
    if not (tall > LOWEST_DRILL * long and THINNEST_DRILL * long < thick < THICKEST_DRILL * long):
        return None
    if mirror_scores(surface, spread[:2]).max() > MOST_SYMMETRY:
        return None
    parts = DETECTORS["drill"](surface)
    if parts is None or parts.handle is None:
        return None
    handle, barrel = parts.handle, surface.points[parts.regions["body"] | parts.regions["head"]]
    fits_hand = (
        THINNEST_GRIP < handle.radius < WIDEST_GRIP * PISTOL_RADIUS
        and SHORTEST_GRIP < handle.length < LONGEST_PISTOL_GRIP * SHORTEST_GRIP
    )
    reach = (barrel - handle.centre - handle.axis * handle.length / 2) @ parts.forward
    set_back = reach.max() > max(-BARREL_LEAD * reach.min(), SHORTEST_GRIP)
    stout = np.ptp(barrel @ np.cross(parts.forward, parts.up)) > 2 * handle.radius
    return parts if fits_hand and set_back and stout else None


def is_stalk(slices: Slices, span: slice) -> bool:
    """Return whether a would-be handle is only an aerial or a stalk on something longer and far stouter."""
    stouter = np.median(slices.thickness[span.stop :]) > TOOL.bulk_to_stalk * np.median(slices.thickness[span])
    return bool(stouter and span.stop < TOOL.stalk_to_whole * len(slices))


def tool_kind(surface: SurfaceSamples) -> str | None:
    """Return the kind of hand tool that a shape is, or None."""
    if has_bows(surface):
        return "scissors"
    shaft = find_shaft(surface)
    neck = head_start(shaft)
    grip = float(np.median(shaft.breadth[:neck]))
    width, depth = shaft.extents[neck:].max(axis=0)
    head_length = shaft.length - neck * shaft.step
    crosswise = (
        width > max(TOOL.head_to_grip * grip, TOOL.head_to_its_length * head_length, TOOL.head_to_its_depth * depth)
        and depth > TOOL.depth_to_grip * grip
    )
    thinnest = max(TOOL.shaft_to_thinnest * THINNEST_GRIP, TOOL.shaft_to_its_breadth * grip)
    long = neck * shaft.step > max(SHORTEST_SHAFT * SHORTEST_GRIP, TOOL.shaft_length_to_grip * grip)
    if crosswise and long and grip < WIDEST_GRIP and np.median(shaft.thickness[:neck]) > thinnest:
        return "axe" if head_length > TOOL.axe_length_to_depth * depth else "hammer"

    slices = held_end_first(surface, unholdable_end)
    if slices is None:
        return None
    span, _ = grip_before_head(slices)
    breadth, thickness = np.median(slices.breadth[span]), np.median(slices.thickness[span])
    if breadth > WIDEST_GRIP or span.stop * slices.step < max(SHORTEST_GRIP, TOOL.handle_length_to_breadth * breadth):
        return None
    if is_stalk(slices, span):
        return None
    tapering = np.ptp(np.quantile(slices.breadth[span], TAPER_QUANTILES)) > TOOL.taper_to_breadth * breadth
    far = slices.part(FAR_START, FAR_STOP)
    far_breadth, far_thickness = np.median(slices.breadth[far]), np.median(slices.thickness[far])
    has_shank = far_breadth < min(TOOL.shank_to_handle * breadth, WIDEST_SHANK)
    if has_shank and thickness > max(THINNEST_GRIP, TOOL.round_handle * breadth):
        return "screwdriver" if slices.breadth[far.start :].max() < breadth else "tool"
    bladed = far_thickness < min(TOOL.blade_to_handle * thickness, TOOL.blade_to_its_breadth * far_breadth)
    even = np.median(slices.breadth[slices.part(HEEL_START, FAR_START)]) > TOOL.heel_to_blade * far_breadth
    if bladed and even and slices.breadth[-1] < TOOL.point_to_blade * far_breadth:
        return "knife"
    wide = slices.breadth[span.stop :] > TOOL.wide_end_to_handle * np.quantile(slices.breadth[span], HANDLE_QUANTILE)
    widens = wide.sum() > TOOL.wide_end_to_whole * len(slices)
    return "tool" if (bladed or widens) and not tapering else None
