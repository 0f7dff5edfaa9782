"""The kind of a prop that the prompt does not name, where its shape leaves little doubt."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..parts import Parts
from .attachments import find_attachments, find_bail
from .axes import mirror_scores, principal_axes
from .kinds import KINDS, VESSELS
from .revolve import LEVELS, Turned, find_axis, lopsidedness, skew
from .sideways import find_shaft, head_start
from .slices import Slices
from .stick import held_end_first
from .straight import THINNEST_GRIP, WIDEST_GRIP, grip_before_head, has_bows, unholdable_end
from .surface import Surface
from .vessel import Vessel, find_stem, pan_parts

MOST_LOPSIDED = 0.36  # a six-sided mug with a thick handle is under this
SHALLOWEST_VESSEL = 0.015  # metres: a mirror's frame is shallower
NARROWEST_VESSEL = 0.02  # metres of radius: anything narrower is a tool's grip
SHORTEST_GRIP = 0.06  # metres: three fingers


def guess_parts(surface: Surface) -> Parts | None:
    turned = Vessel(neck=0.3).upright(find_axis(surface))
    kind = vessel_kind(turned)
    if kind == "fryingpan":
        return replace(pan_parts(turned), kind=kind)
    if kind:
        return replace(VESSELS[kind].read(VESSELS[kind].upright(turned)), kind=kind)
    if drill := as_drill(surface):
        return replace(drill, kind="drill")
    kind = tool_kind(surface)
    parts = KINDS[kind](surface) if kind else None
    return parts and replace(parts, kind=kind)


def handled_kind(turned: Turned) -> str:
    return "pitcher" if turned.top > 0.16 else "mug"  # metres: nobody drinks from a taller one


def is_bottle_shaped(turned: Turned) -> bool:
    """Tall, full for much of its height, and ending in a neck that is wider than an aerial."""
    wall = turned.wall / turned.widest
    necked = wall[-3:].max() > 0.15 and wall[-1] < 0.62 and wall[:2].max() > 0.7
    return bool(necked and turned.top > 3.4 * turned.widest and np.mean(wall > 0.8) > 0.42 and turned.widest > 0.025)


def vessel_kind(turned: Turned) -> str | None:
    sketch = turned.surface.sketch
    miss = float(np.median(skew(sketch, turned.origin, turned.up)))
    if turned.widest < NARROWEST_VESSEL:
        return None
    if lopsidedness(sketch, turned.origin, turned.up) > MOST_LOPSIDED:
        return "bottle" if turned.up[2] > 0.99 and is_bottle_shaped(turned) else None  # a flat one, standing
    attachments = find_attachments(turned)
    looped = any(each.hole is not None for each in attachments)
    slenderness = turned.top / (2 * turned.widest)
    walls = turned.reach[int((turned.top - turned.depth) / turned.step) : turned.top_level + 1]
    walled = turned.is_open and turned.depth > SHALLOWEST_VESSEL and np.mean(walls > 0) > 0.85
    if walled and turned.mouth_radius > max(0.45 * turned.widest, NARROWEST_VESSEL):
        if any(each.reach > max(0.7 * turned.widest, SHORTEST_GRIP) for each in attachments) and slenderness < 0.7:
            return "fryingpan" if turned.widest > 0.06 else None  # a smaller bowl on a stick is a ladle
        if looped:
            return handled_kind(turned)
        if find_stem(turned):
            return "wineglass"
        if slenderness < 2.6:
            return "bowl" if slenderness < 0.6 else "cup"
    spouts = [each for each in attachments if each.hole is None and each.reach > 0.35 * turned.widest]
    if spouts and slenderness < 1.6 and (looped or find_bail(turned)):
        return "teapot"
    if attachments:
        filled = looped and turned.mouth_radius > 0.7 * turned.widest and 0.4 < slenderness < 2.6
        return handled_kind(turned) if filled else None
    wall = turned.wall / turned.widest
    if is_bottle_shaped(turned) or (walled and wall[-1] < 0.62):
        return "bottle"
    straight_sided = np.mean(wall > 0.9) > 0.75 and wall[[0, LEVELS - 1]].min() > 0.65
    return "can" if straight_sided and miss < 0.2 and 0.8 < slenderness < 2.6 and not turned.is_open else None


def as_drill(surface: Surface) -> Parts | None:
    """A pistol's parts, if a hand-sized grip stands under the back half of a barrel that is stouter than it."""
    spread = principal_axes(surface.sketch.points)
    long, tall, thick = np.ptp(surface.sketch.points @ spread.T, axis=0)
    if not (tall > 0.5 * long and 0.15 * long < thick < 0.45 * long):
        return None
    if mirror_scores(surface, spread[:2]).max() > 0.85:  # seen from the side, a pistol has no symmetry
        return None
    parts = KINDS["drill"](surface)
    if parts is None or parts.handle is None:
        return None
    handle, barrel = parts.handle, surface.points[parts.regions["body"] | parts.regions["head"]]
    fits_hand = THINNEST_GRIP < handle.radius < WIDEST_GRIP * 0.6 and SHORTEST_GRIP < handle.length < 2 * SHORTEST_GRIP
    reach = (barrel - handle.centre - handle.axis * handle.length / 2) @ parts.forward
    set_back = reach.max() > max(-1.5 * reach.min(), SHORTEST_GRIP)  # a mallet's head reaches equally both ways
    stout = np.ptp(barrel @ np.cross(parts.forward, parts.up)) > 2 * handle.radius
    return parts if fits_hand and set_back and stout else None


def far_is_bulk(slices: Slices, span: slice) -> bool:
    """Whether a would-be handle is only an aerial or a stalk on something longer and far stouter."""
    stouter = np.median(slices.thickness[span.stop :]) > 3 * np.median(slices.thickness[span])
    return bool(stouter and span.stop < 0.45 * len(slices))


def tool_kind(surface: Surface) -> str | None:
    if has_bows(surface):
        return "scissors"
    shaft = find_shaft(surface)
    neck = head_start(shaft)
    grip = float(np.median(shaft.breadth[:neck]))
    width, depth = shaft.extents[neck:].max(axis=0)
    head_length = shaft.length - neck * shaft.step
    crosswise = width > max(3 * grip, 0.9 * head_length, 1.5 * depth) and depth > 0.5 * grip
    sturdy = np.median(shaft.thickness[:neck]) > max(0.7 * THINNEST_GRIP, 0.4 * grip)
    if crosswise and sturdy and grip < WIDEST_GRIP and neck * shaft.step > max(2 * SHORTEST_GRIP, 4 * grip):
        return "axe" if head_length > 2.6 * depth else "hammer"

    slices = held_end_first(surface, unholdable_end)
    if slices is None:
        return None
    span, _ = grip_before_head(slices)
    breadth, thickness = np.median(slices.breadth[span]), np.median(slices.thickness[span])
    if breadth > WIDEST_GRIP or span.stop * slices.step < max(SHORTEST_GRIP, 2.2 * breadth):
        return None
    if far_is_bulk(slices, span):
        return None
    tapering = np.ptp(np.quantile(slices.breadth[span], [0.15, 0.85])) > 0.65 * breadth  # as a carrot does
    far = slices.part(0.62, 0.92)
    far_breadth, far_thickness = np.median(slices.breadth[far]), np.median(slices.thickness[far])
    if far_breadth < 0.45 * breadth and thickness > max(THINNEST_GRIP, 0.7 * breadth) and far_breadth < 0.012:
        return "screwdriver" if slices.breadth[far.start :].max() < breadth else "tool"
    bladed = far_thickness < min(0.6 * thickness, 0.35 * far_breadth)
    even = np.median(slices.breadth[slices.part(0.5, 0.62)]) > 0.85 * far_breadth  # unlike a spatula's neck
    if bladed and even and slices.breadth[-1] < 0.65 * far_breadth:
        return "knife"
    widens = np.sum(slices.breadth[span.stop :] > 1.5 * np.quantile(slices.breadth[span], 0.75)) > 0.1 * len(slices)
    return "tool" if (bladed or widens) and not tapering else None
