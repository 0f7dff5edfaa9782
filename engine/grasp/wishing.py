"""From how an action wants a prop held to wishes for this prop's parts."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..arrays import Array, dot, length, unit
from ..errors import HandfulError
from ..hand.skeleton import FINGERS
from ..prop.parts import Handle, Parts
from ..prop.prop import DENSITY, Prop
from .holds import ON_EAR, ON_LOOP, ON_STEM, ORDINARY, PRECISION, SIDE_BY_SIDE, Hold, prop_direction
from .surroundings import distance_to_column
from .wish import FINGERWARD, FIST_AXIS, FORBIDDEN, PALMWARD, THUMBWARD, Aim, Wish

LOWEST_LOOP = 0.046  # the little finger has no room under a lower one, so the hand slants down to it
WIDEST_CUP = 0.058  # the radius of a vessel that one hand can go round, leaving its mouth free
SMALLEST_LOOP = 0.016

# What no one takes hold of by choice. A lid would come off in the hand.
SHUNNED = {"blade": 3.0, "spout": 2.5, "lens": 1.5, "inside": 1.0, "cap": 0.8, "head": 0.8, "rim": 0.7}
HOT_OR_HEAVY = ("teapot", "pitcher")  # which, unlike a mug, no one takes by the body
BALANCE_SLACK = 0.08


def _aversion(prop: Prop, parts: Parts, hold: Hold, wanted: Array | None) -> Array:
    aversion = np.zeros(len(prop.points))
    for name, cost in (SHUNNED | dict.fromkeys(hold.clear, 3.5)).items():
        if name == "front":
            region = prop.normals @ parts.forward > 0.75
        elif (region := parts.regions.get(name)) is None:
            continue
        aversion[region] = np.maximum(aversion[region], 0.1 if parts.kind == "bowl" and cost <= 1 else cost)
    if wanted is not None:
        aversion = np.where(wanted, 0, np.maximum(aversion, 1.8))
    keep_clear = prop.marked("keep_clear")
    return aversion if keep_clear is None else np.where(keep_clear, FORBIDDEN, aversion)


def _plain(prop: Prop, parts: Parts, hold: Hold, wanted: Array | None = None) -> Wish:
    aims = tuple(Aim(of_hand, prop_direction(parts, name), weight) for of_hand, name, weight in hold.aims)
    wish = Wish(
        hold.grips,
        _aversion(prop, parts, hold, wanted),
        prop.centroid,
        max(BALANCE_SLACK, 0.5 * np.sort(prop.extents)[1]),
        aims,
    )
    if "inside" in hold.clear and (opening := parts.opening):
        wish = replace(
            wish, keep_out=distance_to_column(opening.centre - 0.004 * opening.normal, opening.normal, opening.radius)
        )
    if hold.across:
        wish = replace(wish, across=prop_direction(parts, hold.across))
    if hold.towards:
        direction = prop_direction(parts, hold.towards[0])
        wish = replace(wish, anchor=prop.centroid + direction * hold.towards[1] * prop.reach(prop.centroid, direction))
    if hold.presses:
        touch = None if parts.button is None else (f"{hold.presses}3", parts.button)
        wish = replace(wish, spare=FINGERS.index(hold.presses), touch=touch)
    if hold.palm_on_top:
        back = prop.centroid + parts.up * prop.reach(prop.centroid, parts.up) - 0.02 * parts.forward
        wish = replace(wish, touch=("palm", prop.points[length(prop.points - back).argmin()]))
    return wish


def _by_body(prop: Prop, parts: Parts, hold: Hold) -> Wish:
    wish = _plain(prop, parts, hold)
    if parts.opening and parts.kind != "bowl" and (hold.purposeful or parts.up[2] > 0.5):
        aims = (*wish.aims, Aim(THUMBWARD, parts.up, 2.5 if hold.purposeful else 1.2))
        wish = replace(wish, aims=aims, anchor=wish.anchor - 0.01 * parts.up)  # the thumb rides higher than the fingers
    if wish.keep_out and (opening := parts.opening) and opening.radius > WIDEST_CUP:  # one hand has to hook its rim
        wish = replace(
            wish,
            keep_out=distance_to_column(opening.centre, opening.normal, opening.radius - 0.03),
            aversion=np.where(wish.aversion < FORBIDDEN, 0, FORBIDDEN),
        )
    sides = np.sort(prop.extents)
    rounded = sides[1] > 0.7 * sides[2] and prop.bulk < 0.85 * DENSITY * sides.prod()
    # Fingers spread around a round thing, but not over what someone is to eat or drink from.
    spread = 1.5 if "inside" in parts.regions else 0.0 if rounded else 0.7
    wish = replace(
        wish, grips={name: cost + spread * (name in ("disc", "sphere")) for name, cost in wish.grips.items()}
    )
    if parts.handle and parts.handle.shape == "loop":  # fingers that are not using it go round the other side
        wish.aversion[parts.regions["handle"]] += 1.5
    return wish


def _by_loop(prop: Prop, parts: Parts, handle: Handle, wish: Wish) -> Wish:
    if abs(handle.axis @ parts.up) < 0.5:  # a bail over the top has no right way round
        return replace(wish, grips=ON_LOOP, aims=(), keep_out=None)
    wish = replace(wish, aims=(Aim(THUMBWARD, handle.axis, 2.0), Aim(THUMBWARD, parts.up, 1.5)))
    if prop.reach(handle.centre, -parts.up) < LOWEST_LOOP:
        wish = replace(wish, aims=(Aim(unit(THUMBWARD - 0.6 * FINGERWARD - 0.4 * PALMWARD), parts.up, 3.0),))
    if handle.gap < SMALLEST_LOOP:
        return replace(wish, grips=ON_LOOP | ON_EAR)
    # The index finger goes through, and its middle bone bears on the inside of the bar, near the top.
    inward = prop.centroid - handle.centre
    inward = unit(inward - handle.axis * (inward @ handle.axis))
    inner = prop.points[parts.regions["handle"] & (prop.normals @ inward > 0.3)]
    spot = handle.centre + handle.axis * np.clip(handle.length / 2 - 0.01, 0, 0.03) + inward * handle.radius
    touch = ("index2", inner[length(inner - spot).argmin()]) if len(inner) else None
    return replace(wish, grips=ON_LOOP, touch=touch)


def _by_handle(prop: Prop, parts: Parts, hold: Hold, handle: Handle) -> Wish:
    wish = _plain(prop, parts, hold, parts.region_of("handle"))
    if handle.shape == "stem":
        return replace(wish, grips=ON_STEM, anchor=handle.centre, slack=0.04, aims=(Aim(THUMBWARD, handle.axis, 1.5),))
    if handle.shape == "loop":
        return _by_loop(prop, parts, handle, replace(wish, anchor=handle.centre, slack=0.035))
    room = max(handle.length / 2 - 0.04, 0)  # for the hand to slide in, and still be all on the handle
    along = (prop.centroid - handle.centre) @ handle.axis if hold.along is None else 2 * room * hold.along
    way_round = Aim(FIST_AXIS, handle.axis, 1.3 if parts.kind == "tool" and not hold.purposeful else 2.6)
    aims = wish.aims if "writing" in hold.stick_grips else (*wish.aims, way_round)
    anchor = handle.centre + handle.axis * np.clip(along, -room, room)
    return replace(
        wish,
        grips=hold.stick_grips,
        anchor=wish.anchor if hold.towards and "writing" in hold.stick_grips else anchor,
        slack=0.05,
        aims=aims,
    )


def _by_region(prop: Prop, parts: Parts, hold: Hold, region: Array) -> Wish:
    points = prop.points[region]
    spread = np.sqrt(points.var(axis=0).sum())
    wish = replace(_plain(prop, parts, hold, region), keep_out=None)
    aversion = np.where(region | (wish.aversion >= FORBIDDEN), wish.aversion, 2.0)
    grips = ORDINARY | {"hook": 0.3, "finger hook": 0.5}
    return replace(wish, grips=grips, aversion=aversion, anchor=points.mean(axis=0), slack=0.025 + 1.5 * spread)


def _chosen_region(prop: Prop, parts: Parts, part: str | None) -> Array | None:
    """The points that the user wants held, by marking them or by naming a part."""
    marked = prop.marked("hold_here")
    if marked is not None or part is None:
        return marked
    region = parts.region_of(part)
    if region is None:
        raise HandfulError(f"No {part} was found on the prop: mark it as the place to hold, or leave it out.")
    return region


def wishes(prop: Prop, parts: Parts, hold: Hold, part: str | None = None) -> list[tuple[float, Wish]]:
    """The ways to hold the prop with one hand, each with the cost of settling for it."""
    handle, marked = parts.handle, prop.marked("hold_here")
    if marked is not None:
        as_handle = [(0.0, _by_handle(prop, parts, hold, handle))] if handle and handle.radius < 0.025 else []
        return [*as_handle, (0.5, _by_region(prop, parts, hold, marked))]
    if part in ("handle", "stem") and handle:
        return [(0.0, _by_handle(prop, parts, hold, handle))]
    if part == "body":
        return [(0.0, _by_body(prop, parts, hold))]
    if (region := _chosen_region(prop, parts, part)) is not None:
        return [(0.0, _by_region(prop, parts, hold, region))]
    if handle is None:
        return [(0.0, _by_body(prop, parts, hold))]
    insist = hold.insist + 3.0 * (hold.insist > 0 and (handle.shape == "stick" or parts.kind in HOT_OR_HEAVY))
    if handle.shape == "stem":
        insist = min(insist, 1.2)
    return [(max(-insist, 0), _by_handle(prop, parts, hold, handle)), (max(insist, 0), _by_body(prop, parts, hold))]


def side_wish(prop: Prop, parts: Parts, hold: Hold, outward: Array, part: str | None = None) -> Wish:
    """One of two hands, on the side of the prop that faces `outward`."""
    region = _chosen_region(prop, parts, part)
    wish = _plain(prop, parts, hold, region)
    points = prop.points if region is None else prop.points[region]
    middle = points.mean(axis=0)
    offsets, reach = dot(prop.points - middle, outward), dot(points - middle, outward)
    edge = points[reach >= 0.7 * reach.max()].mean(axis=0)
    aims = (*wish.aims, Aim(PALMWARD, -outward, 1.0))
    if not hold.pair:
        wish = replace(
            wish,
            grips=SIDE_BY_SIDE | {"palm": -0.6, "edge": 0.0},
            aversion=np.where(wish.aversion < FORBIDDEN, np.minimum(wish.aversion, 2), FORBIDDEN),
        )
    if hold.presses == "thumb":  # on the face, a thumb's length in from this side
        screen = prop_direction(parts, "screen")
        face = prop.points[prop.exposed & (prop.normals @ screen > 0.6)]
        spot = edge + screen * prop.reach(edge, screen) - min(0.015, 0.4 * offsets.max()) * outward
        wish = replace(wish, touch=("thumb3", face[length(face - spot).argmin()]) if len(face) else None)
    elif wish.touch and dot(wish.touch[1] - prop.centroid, outward) < 0:
        wish = replace(wish, touch=None)
    return replace(
        wish,
        aversion=wish.aversion + 2.0 * (offsets < 0),
        anchor=edge,
        outward=outward,
        slack=0.05,
        aims=aims,
        downs=np.zeros((0, 3)),
    )


def cap_wish(prop: Prop, parts: Parts) -> Wish:
    """Fingertips around the cap, or around the top of a prop that has none."""
    heights = dot(prop.points - prop.centroid, parts.up)
    region = parts.regions.get("cap", heights > heights.max() - 0.02)
    wish = _by_region(prop, parts, Hold(PRECISION, PRECISION), region)
    grips = {"tripod": 0.0, "fingertips": 0.2, "disc": 0.0, "pinch": 0.5}
    aims = (Aim(unit(PALMWARD + 0.6 * FINGERWARD - 0.4 * THUMBWARD), -parts.up, 1.5),)
    return replace(wish, grips=grips, slack=0.025, aims=aims, downs=np.zeros((0, 3)))
