"""Grasp objectives for a prop's parts, from the way that an action wants it held. Lengths are in metres."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ..arrays import Array, dot, length, unit
from ..errors import HandfulError
from ..hand.skeleton import FINGERS
from ..maths.easing import ease
from ..scene.parts import Handle, Opening, Parts
from ..scene.prop_shape import DENSITY, PropShape
from ..scene.scale import snug_sides
from .objective import FINGERWARD, FIST_AXIS, FORBIDDEN, PALMWARD, THUMBWARD, Aim, GraspObjective
from .specs import (
    BETWEEN_PALMS,
    ON_CAP,
    ON_EAR,
    ON_LOOP,
    ON_OPTICS,
    ON_REGION,
    ON_STEM,
    PRECISION,
    GraspSpec,
    favours_palm,
    prop_direction,
)
from .surroundings import distance_to_column

LOWEST_LOOP = 0.036  # above the prop's base; under a lower loop the little finger has no room
WIDEST_CUP = 0.058  # the greatest radius of a vessel that one hand can go round, leaving its mouth free
LOW_CUPS = (0.085, 0.115)  # heights of a vessel, over which a level hand gains the room to keep below its rim
SMALLEST_LOOP = 0.016  # the least gap that takes two fingers

# The cost of touching each part that nobody holds by choice. A lid would come off in the hand.
PART_AVERSIONS = {"blade": 3.0, "spout": 2.5, "lens": 1.5, "inside": 1.0, "cap": 0.8, "head": 0.8, "rim": 0.7}
BALANCE_SLACK = 0.06  # the least slack about the centroid
SLACK_PER_WIDTH = 0.5  # that slack on a wide prop, as a share of its middle extent
STEM_SLACK = 0.04  # as GraspObjective.slack
LOOP_SLACK = 0.035  # the same on a loop
STICK_SLACK = 0.05  # on a stick
SIDE_SLACK = 0.05  # for one of two hands
SPOT_SLACK = 0.025  # on a cap, or on a region of no size
SLACK_PER_SPREAD = 1.5  # added for each metre of a region's standard deviation
FRONT_COSINE = 0.75  # a face whose normal is this near to forward is on the front
MOUTH_MARGIN = 0.004  # below the rim, where the air over a mouth starts to be kept free
HOLLOW_BANDS, HOLLOW_SHARE = 6, 10  # slices of a hollow, and the per cent of a slice's wall that is within its radius
HOLLOW_MARGIN = 0.001  # from that radius to the air that is kept free
RIM_HOOK = 0.03  # how far a thumb may reach in over the rim of a wide vessel
PALM_SETBACK = 0.02  # from the middle of the top, for a palm that lies there
BODY_DROP = 0.01  # of the anchor on a vessel, since the thumb rides higher than the fingers
ROUND_ASPECT, ROUND_FILL = 0.7, 0.85  # a round prop is at least this wide for its length, and fills less of its box
LOOP_TOP_MARGIN, LOOP_MOST_RISE = 0.01, 0.03  # the index finger's place: under a loop's top, and above its middle
HALF_FIST = 0.04  # half the width of a closed hand
THICKEST_MARKED_HANDLE = 0.025  # radius; a thicker marked stretch is no handle
SIDE_SHARE = 0.7  # of the reach from the middle, beyond which points make up a side
SCREEN_COSINE = 0.6  # a face whose normal is this near to the screen's is part of it
THUMB_INSET = 0.015  # from the edge of a screen to the thumb
CAP_HEIGHT = 0.02  # of the top that stands for a cap where none was found
CAP_AXIS = unit(PALMWARD + 0.6 * FINGERWARD - 0.4 * THUMBWARD)  # points down on a hand whose fingertips circle a cap
INWARD_COSINE = 0.3  # a loop's face whose normal is this near to the body is on its inside
UPRIGHT_COSINE = 0.5  # a vessel whose axis is this near to vertical stands upright
ACROSS_COSINE = 0.5  # a direction that is less near than this to a stick's axis lies across it
BAIL_COSINE = 0.5  # a loop whose bar is less near than this to the prop's axis is a bail
PALM_WIDTHS = (
    0.04,
    0.06,
)  # of a prop's middle side, over which it goes from one for the fingertips to one for the palm
PALM_THICKNESSES = (0.02, 0.035)  # the same of its least side
PALM_RADII = (0.003, 0.007)  # the same of a stick's radius
THUMB_INSET_SHARE = 0.4  # of half the width, on a prop too narrow for THUMB_INSET


@dataclass(frozen=True)
class AffordanceCosts:
    """Costs in the unit of `grasp_cost`. An aim's cost is that of being at right angles to it."""

    hollow_palm: float = 1.8  # holding in the fingertips what would fill the palm
    kept_clear: float = 3.5  # touching a part that the action needs free
    rim_of_dish: float = 0.1  # what a mild aversion falls to on a prop that is held by its rim
    rim_of_low_cup: float = 0.2  # the same on a cup that is no higher than a level hand, whose index lies by the rim
    mild: float = 1.0  # the greatest aversion that counts as mild
    off_part: float = 1.8  # touching anything but the part that is to be held
    off_region: float = 2.0  # the same, for a region that the user chose
    unused_loop: float = 1.5  # touching a loop handle while holding the body
    thumb_up_in_use: float = 3.5  # aim: the thumb is uppermost on a vessel that is to be used
    thumb_up: float = 2.0  # aim: the same, where it is only carried
    spread_over_mouth: float = 1.5  # a disc or sphere grip on an open vessel
    spread_on_flat: float = 0.7  # such a grip on a prop that is not round
    thumb_along_loop: float = 2.0  # aim: the fingers are stacked along a loop's bar
    thumb_up_on_loop: float = 2.5  # aim: the thumb is uppermost there
    thumb_along_stem: float = 1.5  # aim: the thumb is towards the glass's bowl
    fist_either_way: float = 1.3  # aim: a stick leaves the fist by the thumb, where its working end is a guess
    fist_along_stick: float = 3.6  # aim: the same, where it is known
    roll_in_fist: float = 1.5  # a factor on an action's aim round a stick, or the arm would turn every tool palm down
    marked_not_as_handle: float = 0.5  # holding a thin marked stretch as a plain region
    ignoring_needed_handle: float = 6.0  # added for holding a tool or a teapot by its body
    ignoring_loop: float = 3.0  # added for using a mug by its body, since a hook always fits less well than a wrap
    ignoring_stem: float = 1.2  # the most that holding a glass by its bowl costs
    palm_inwards: float = 1.0  # aim: each of two hands faces the prop
    most_for_two_hands: float = 2.0  # the cap on aversions when two hands only carry
    far_side: float = 2.0  # touching the other hand's half of the prop
    down_on_cap: float = 1.5  # aim: CAP_AXIS points down


COSTS = AffordanceCosts()


def _aversion(prop: PropShape, parts: Parts, spec: GraspSpec, wanted: Array | None) -> Array:
    """Return the (N,) cost of touching each of the prop's points. `wanted` marks those to be held, if any."""
    aversion = np.zeros(len(prop.points))
    for name, cost in (PART_AVERSIONS | dict.fromkeys(spec.clear, COSTS.kept_clear)).items():
        if name == "front":
            region = prop.normals @ parts.forward > FRONT_COSINE
        elif (region := parts.regions.get(name)) is None:
            continue
        is_eased = parts.traits.held_by_rim and cost <= COSTS.mild
        if name == "rim" and parts.opening and not parts.traits.held_by_rim:
            height = prop.reach(parts.opening.centre, -parts.up)
            cost = float(np.interp(height, LOW_CUPS, (COSTS.rim_of_low_cup, cost)))
        aversion[region] = np.maximum(aversion[region], COSTS.rim_of_dish if is_eased else cost)
    if wanted is not None:
        aversion = np.where(wanted, 0, np.maximum(aversion, COSTS.off_part))
    keep_clear = prop.marked("keep_clear")
    return aversion if keep_clear is None else np.where(keep_clear, FORBIDDEN, aversion)


def _hollow(points: Array, opening: Opening) -> Array | None:
    """Return the (2, K) depths and radii of a vessel's hollow, from (N, 3) points of its inside, relative to its mouth.

    Without it, a finger that is placed through a thin wall is pushed further in, and most placements are lost.
    """
    depths = -points @ opening.normal
    radii, edges = (
        length(points + depths[:, None] * opening.normal),
        np.linspace(0, depths.max(initial=0), HOLLOW_BANDS + 1),
    )
    bands = [radii[(low < depths) & (depths <= high)] for low, high in pairwise(edges[:-1])]
    if not all(len(band) for band in bands):
        return None
    return np.array([edges[1:-1], [np.percentile(band, HOLLOW_SHARE) - HOLLOW_MARGIN for band in bands]])


def _base_objective(prop: PropShape, parts: Parts, spec: GraspSpec, wanted: Array | None = None) -> GraspObjective:
    """Return the objective that a spec gives on any prop, before it is fitted to a handle, a body or a region."""
    aims = tuple(Aim(of_hand, prop_direction(parts, name), weight) for of_hand, name, weight in spec.aims)
    objective = GraspObjective(
        spec.grips,
        _aversion(prop, parts, spec, wanted),
        prop.centroid,
        max(BALANCE_SLACK, SLACK_PER_WIDTH * np.sort(prop.extents)[1]),
        aims,
    )
    if "inside" in spec.clear and (opening := parts.opening):
        base = opening.centre - MOUTH_MARGIN * opening.normal
        hollow = _hollow(prop.points[parts.regions["inside"]] - base, opening) if "inside" in parts.regions else None
        objective = replace(objective, keep_out=distance_to_column(base, opening.normal, opening.radius, hollow))
    if spec.across:
        objective = replace(objective, across=prop_direction(parts, spec.across))
    if spec.towards:
        direction = prop_direction(parts, spec.towards[0])
        objective = replace(
            objective, anchor=prop.centroid + direction * spec.towards[1] * prop.reach(prop.centroid, direction)
        )
    if spec.presses:
        touch = None if parts.button is None else (f"{spec.presses}3", parts.button)
        objective = replace(objective, spare=FINGERS.index(spec.presses), touch=touch)
    if spec.palm_on_top:
        back = prop.centroid + parts.up * prop.reach(prop.centroid, parts.up) - PALM_SETBACK * parts.forward
        objective = replace(objective, touch=("palm", prop.points[length(prop.points - back).argmin()]))
    return objective


def _by_body(prop: PropShape, parts: Parts, spec: GraspSpec) -> GraspObjective:
    """Return the objective of holding the prop by its body."""
    objective = _base_objective(prop, parts, spec)
    if parts.opening and not parts.traits.held_by_rim and (spec.purposeful or parts.up[2] > UPRIGHT_COSINE):
        aims = (*objective.aims, Aim(THUMBWARD, parts.up, COSTS.thumb_up_in_use if spec.purposeful else COSTS.thumb_up))
        objective = replace(objective, aims=aims, anchor=objective.anchor - BODY_DROP * parts.up)
    if objective.keep_out and (opening := parts.opening) and opening.radius > WIDEST_CUP:  # a hand must hook its rim
        objective = replace(
            objective,
            keep_out=distance_to_column(opening.centre, opening.normal, opening.radius - RIM_HOOK),
            aversion=np.where(objective.aversion < FORBIDDEN, 0, FORBIDDEN),
        )
    sides = np.sort(prop.extents)
    rounded = sides[1] > ROUND_ASPECT * sides[2] and prop.bulk < ROUND_FILL * DENSITY * sides.prod()
    # Fingers spread around a round thing, but not over what someone is to eat or drink from.
    spread = COSTS.spread_over_mouth if "inside" in parts.regions else 0.0 if rounded else COSTS.spread_on_flat
    objective = replace(
        objective, grips={name: cost + spread * (name in ("disc", "sphere")) for name, cost in objective.grips.items()}
    )
    if not parts.traits.held_by_rim:
        _, width, thickness = snug_sides(prop.outline)
        fill = float(ease(width, *PALM_WIDTHS) * ease(thickness, *PALM_THICKNESSES))
        objective = replace(objective, hollow_palm=COSTS.hollow_palm * fill * favours_palm(spec.grips))
    if parts.handle and parts.handle.shape == "loop":  # fingers that are not using it go round the other side
        objective.aversion[parts.regions["handle"]] += COSTS.unused_loop
    return objective


def has_low_loop(prop: PropShape, parts: Parts) -> bool:
    """Return whether the prop's handle is a loop so near its base that a table leaves an upright hand no room."""
    handle = parts.handle
    is_upright_loop = handle and handle.shape == "loop" and abs(handle.axis @ parts.up) >= BAIL_COSINE
    return bool(handle and is_upright_loop and prop.reach(handle.centre, -parts.up) < LOWEST_LOOP)


def _by_loop(prop: PropShape, parts: Parts, handle: Handle, objective: GraspObjective) -> GraspObjective:
    """Return `objective` with the grips, aims and index finger's place that suit a loop handle."""
    if abs(handle.axis @ parts.up) < BAIL_COSINE:  # a bail over the top has no right way round
        return replace(objective, grips=ON_LOOP, aims=(), keep_out=None)
    objective = replace(
        objective,
        aims=(Aim(THUMBWARD, handle.axis, COSTS.thumb_along_loop), Aim(THUMBWARD, parts.up, COSTS.thumb_up_on_loop)),
    )
    if handle.gap < SMALLEST_LOOP:
        return replace(objective, grips=ON_LOOP | ON_EAR)
    # The index finger goes through, and its middle bone bears on the inside of the bar, near the top.
    inward = prop.centroid - handle.centre
    inward = unit(inward - handle.axis * (inward @ handle.axis))
    inner = prop.points[parts.regions["handle"] & (prop.normals @ inward > INWARD_COSINE)]
    rise = np.clip(handle.length / 2 - LOOP_TOP_MARGIN, 0, LOOP_MOST_RISE)
    spot = handle.centre + handle.axis * rise + inward * handle.radius
    touch = ("index2", inner[length(inner - spot).argmin()]) if len(inner) else None
    return replace(objective, grips=ON_LOOP, touch=touch)


def _round_the_fist(aim: Aim, axis: Array) -> Aim:
    """Return an aim across a stick's (3,) axis as one that only rolls the fist, and leaves its slant free."""
    if abs(aim.of_prop @ axis) > ACROSS_COSINE:
        return aim
    of_hand = unit(aim.of_hand - FIST_AXIS * (aim.of_hand @ FIST_AXIS))
    return Aim(of_hand, aim.of_prop, COSTS.roll_in_fist * aim.weight)


def _by_handle(prop: PropShape, parts: Parts, spec: GraspSpec, handle: Handle) -> GraspObjective:
    """Return the objective of holding the prop by its stem, loop or stick."""
    objective = _base_objective(prop, parts, spec, parts.region_of("handle"))
    if handle.shape == "stem":
        return replace(
            objective,
            grips=ON_STEM,
            anchor=handle.centre,
            slack=STEM_SLACK,
            aims=(Aim(THUMBWARD, handle.axis, COSTS.thumb_along_stem),),
        )
    if handle.shape == "loop":
        return _by_loop(prop, parts, handle, replace(objective, anchor=handle.centre, slack=LOOP_SLACK))
    room = max(handle.length / 2 - HALF_FIST, 0)  # for the hand to slide in, and still be all on the handle
    along = (prop.centroid - handle.centre) @ handle.axis if spec.along is None else 2 * room * spec.along
    either_way = parts.traits.held_either_way and not spec.purposeful
    way_round = Aim(FIST_AXIS, handle.axis, COSTS.fist_either_way if either_way else COSTS.fist_along_stick)
    aims = objective.aims
    if "writing" not in spec.stick_grips:
        aims = (*(_round_the_fist(aim, handle.axis) for aim in aims), way_round)
    anchor = handle.centre + handle.axis * np.clip(along, -room, room)
    return replace(
        objective,
        grips=spec.stick_grips,
        anchor=objective.anchor if spec.towards and "writing" in spec.stick_grips else anchor,
        slack=STICK_SLACK,
        hollow_palm=COSTS.hollow_palm
        * float(ease(np.array(handle.radius), *PALM_RADII))
        * favours_palm(spec.stick_grips),
        aims=aims,
    )


def _by_region(prop: PropShape, parts: Parts, spec: GraspSpec, region: Array) -> GraspObjective:
    """Return the objective of holding the prop by the points of an (N,) mask."""
    points = prop.points[region]
    spread = np.sqrt(points.var(axis=0).sum())
    objective = replace(_base_objective(prop, parts, spec, region), keep_out=None)
    aversion = np.where(region | (objective.aversion >= FORBIDDEN), objective.aversion, COSTS.off_region)
    return replace(
        objective,
        grips=ON_REGION,
        aversion=aversion,
        anchor=points.mean(axis=0),
        slack=SPOT_SLACK + SLACK_PER_SPREAD * spread,
    )


def _chosen_region(prop: PropShape, parts: Parts, part: str | None) -> Array | None:
    """Return the (N,) mask of the points that the user marked or named as the place to hold, or None."""
    marked = prop.marked("hold_here")
    if marked is not None or part is None:
        return marked
    region = parts.region_of(part)
    if region is None:
        raise HandfulError(f"No {part} was found on the prop: mark it as the place to hold, or leave it out.")
    return region


def objectives(
    prop: PropShape, parts: Parts, spec: GraspSpec, part: str | None = None
) -> list[tuple[float, GraspObjective]]:
    """Return the objectives for holding the prop in one hand, each after the cost of choosing it."""
    handle, marked = parts.handle, prop.marked("hold_here")
    if marked is not None:
        as_handle = (
            [(0.0, _by_handle(prop, parts, spec, handle))] if handle and handle.radius < THICKEST_MARKED_HANDLE else []
        )
        return [*as_handle, (COSTS.marked_not_as_handle, _by_region(prop, parts, spec, marked))]
    if part in ("handle", "stem") and handle:
        return [(0.0, _by_handle(prop, parts, spec, handle))]
    if part == "body":
        return [(0.0, _by_body(prop, parts, spec))]
    if (region := _chosen_region(prop, parts, part)) is not None:
        return [(0.0, _by_region(prop, parts, spec, region))]
    if handle is None:
        return [(0.0, _by_body(prop, parts, spec))]
    is_needed = spec.insist > 0 and (handle.shape == "stick" or parts.traits.needs_handle)
    insist = spec.insist + COSTS.ignoring_needed_handle * is_needed
    if handle.shape == "loop" and spec.purposeful and not is_needed and spec.insist > 0:
        insist += COSTS.ignoring_loop
    if handle.shape == "stem":
        insist = min(insist, COSTS.ignoring_stem)
    return [(max(-insist, 0), _by_handle(prop, parts, spec, handle)), (max(insist, 0), _by_body(prop, parts, spec))]


def side_objective(
    prop: PropShape, parts: Parts, spec: GraspSpec, outward: Array, part: str | None = None
) -> GraspObjective:
    """Return the objective for one of two hands, on the side of the prop that faces (3,) `outward`."""
    region = _chosen_region(prop, parts, part)
    objective = _base_objective(prop, parts, spec, region)
    points = prop.points if region is None else prop.points[region]
    middle = points.mean(axis=0)
    offsets, reach = dot(prop.points - middle, outward), dot(points - middle, outward)
    edge = points[reach >= SIDE_SHARE * reach.max()].mean(axis=0)
    aims = (*objective.aims, Aim(PALMWARD, -outward, COSTS.palm_inwards))
    if not spec.pair:
        objective = replace(
            objective,
            grips=BETWEEN_PALMS,
            aversion=np.where(
                objective.aversion < FORBIDDEN, np.minimum(objective.aversion, COSTS.most_for_two_hands), FORBIDDEN
            ),
        )
    elif parts.traits.viewed_from_behind and favours_palm(spec.grips):  # optics are steadied against the palms
        objective = replace(objective, hollow_palm=COSTS.hollow_palm, grips=ON_OPTICS)
    if spec.presses == "thumb":  # on the face, a thumb's length in from this side
        screen = prop_direction(parts, "screen")
        face = prop.points[prop.exposed & (prop.normals @ screen > SCREEN_COSINE)]
        spot = edge + screen * prop.reach(edge, screen) - min(THUMB_INSET, THUMB_INSET_SHARE * offsets.max()) * outward
        objective = replace(objective, touch=("thumb3", face[length(face - spot).argmin()]) if len(face) else None)
    elif objective.touch and dot(objective.touch[1] - prop.centroid, outward) < 0:
        objective = replace(objective, touch=None)
    return replace(
        objective,
        aversion=objective.aversion + COSTS.far_side * (offsets < 0),
        anchor=edge,
        outward=outward,
        slack=SIDE_SLACK,
        aims=aims,
        downs=np.zeros((0, 3)),
    )


def cap_objective(prop: PropShape, parts: Parts, free_below: bool = False) -> GraspObjective:
    """Return the objective of fingertips around the cap, or around the top of a prop that has none.

    With `free_below`, no finger reaches lower than the cap.
    """
    heights = dot(prop.points - prop.centroid, parts.up)
    region = parts.regions.get("cap", heights > heights.max() - CAP_HEIGHT)
    objective = _by_region(prop, parts, GraspSpec(PRECISION, PRECISION), region)
    aims = (Aim(CAP_AXIS, -parts.up, COSTS.down_on_cap),)
    if free_below:
        base = prop.centroid + heights[region].min() * parts.up
        objective = replace(objective, keep_out=distance_to_column(base, -parts.up, prop.extents.max()))
    return replace(objective, grips=ON_CAP, slack=SPOT_SLACK, aims=aims, downs=np.zeros((0, 3)))
