"""From how an action wants a prop held to objectives for this prop's parts."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..arrays import Array, dot, length, unit
from ..errors import HandfulError
from ..hand.skeleton import FINGERS
from ..scene.parts import Handle, Parts
from ..scene.prop_shape import DENSITY, PropShape
from .objective import FINGERWARD, FIST_AXIS, FORBIDDEN, PALMWARD, THUMBWARD, Aim, GraspObjective
from .specs import ON_EAR, ON_LOOP, ON_STEM, ORDINARY, PRECISION, SIDE_BY_SIDE, GraspSpec, prop_direction
from .surroundings import distance_to_column

LOWEST_LOOP = 0.046  # the little finger has no room under a lower one, so the hand slants down to it
WIDEST_CUP = 0.058  # the radius of a vessel that one hand can go round, leaving its mouth free
SMALLEST_LOOP = 0.016

# What no one takes hold of by choice. A lid would come off in the hand.
SHUNNED = {"blade": 3.0, "spout": 2.5, "lens": 1.5, "inside": 1.0, "cap": 0.8, "head": 0.8, "rim": 0.7}
BALANCE_SLACK = 0.08


def _aversion(prop: PropShape, parts: Parts, spec: GraspSpec, wanted: Array | None) -> Array:
    aversion = np.zeros(len(prop.points))
    for name, cost in (SHUNNED | dict.fromkeys(spec.clear, 3.5)).items():
        if name == "front":
            region = prop.normals @ parts.forward > 0.75
        elif (region := parts.regions.get(name)) is None:
            continue
        aversion[region] = np.maximum(aversion[region], 0.1 if parts.traits.held_by_rim and cost <= 1 else cost)
    if wanted is not None:
        aversion = np.where(wanted, 0, np.maximum(aversion, 1.8))
    keep_clear = prop.marked("keep_clear")
    return aversion if keep_clear is None else np.where(keep_clear, FORBIDDEN, aversion)


def _plain(prop: PropShape, parts: Parts, spec: GraspSpec, wanted: Array | None = None) -> GraspObjective:
    aims = tuple(Aim(of_hand, prop_direction(parts, name), weight) for of_hand, name, weight in spec.aims)
    objective = GraspObjective(
        spec.grips,
        _aversion(prop, parts, spec, wanted),
        prop.centroid,
        max(BALANCE_SLACK, 0.5 * np.sort(prop.extents)[1]),
        aims,
    )
    if "inside" in spec.clear and (opening := parts.opening):
        objective = replace(
            objective,
            keep_out=distance_to_column(opening.centre - 0.004 * opening.normal, opening.normal, opening.radius),
        )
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
        back = prop.centroid + parts.up * prop.reach(prop.centroid, parts.up) - 0.02 * parts.forward
        objective = replace(objective, touch=("palm", prop.points[length(prop.points - back).argmin()]))
    return objective


def _by_body(prop: PropShape, parts: Parts, spec: GraspSpec) -> GraspObjective:
    objective = _plain(prop, parts, spec)
    if parts.opening and not parts.traits.held_by_rim and (spec.purposeful or parts.up[2] > 0.5):
        aims = (*objective.aims, Aim(THUMBWARD, parts.up, 2.5 if spec.purposeful else 1.2))
        objective = replace(
            objective, aims=aims, anchor=objective.anchor - 0.01 * parts.up
        )  # the thumb rides higher than the fingers
    if (
        objective.keep_out and (opening := parts.opening) and opening.radius > WIDEST_CUP
    ):  # one hand has to hook its rim
        objective = replace(
            objective,
            keep_out=distance_to_column(opening.centre, opening.normal, opening.radius - 0.03),
            aversion=np.where(objective.aversion < FORBIDDEN, 0, FORBIDDEN),
        )
    sides = np.sort(prop.extents)
    rounded = sides[1] > 0.7 * sides[2] and prop.bulk < 0.85 * DENSITY * sides.prod()
    # Fingers spread around a round thing, but not over what someone is to eat or drink from.
    spread = 1.5 if "inside" in parts.regions else 0.0 if rounded else 0.7
    objective = replace(
        objective, grips={name: cost + spread * (name in ("disc", "sphere")) for name, cost in objective.grips.items()}
    )
    if parts.handle and parts.handle.shape == "loop":  # fingers that are not using it go round the other side
        objective.aversion[parts.regions["handle"]] += 1.5
    return objective


def _by_loop(prop: PropShape, parts: Parts, handle: Handle, objective: GraspObjective) -> GraspObjective:
    if abs(handle.axis @ parts.up) < 0.5:  # a bail over the top has no right way round
        return replace(objective, grips=ON_LOOP, aims=(), keep_out=None)
    objective = replace(objective, aims=(Aim(THUMBWARD, handle.axis, 2.0), Aim(THUMBWARD, parts.up, 1.5)))
    if prop.reach(handle.centre, -parts.up) < LOWEST_LOOP:
        objective = replace(objective, aims=(Aim(unit(THUMBWARD - 0.6 * FINGERWARD - 0.4 * PALMWARD), parts.up, 3.0),))
    if handle.gap < SMALLEST_LOOP:
        return replace(objective, grips=ON_LOOP | ON_EAR)
    # The index finger goes through, and its middle bone bears on the inside of the bar, near the top.
    inward = prop.centroid - handle.centre
    inward = unit(inward - handle.axis * (inward @ handle.axis))
    inner = prop.points[parts.regions["handle"] & (prop.normals @ inward > 0.3)]
    spot = handle.centre + handle.axis * np.clip(handle.length / 2 - 0.01, 0, 0.03) + inward * handle.radius
    touch = ("index2", inner[length(inner - spot).argmin()]) if len(inner) else None
    return replace(objective, grips=ON_LOOP, touch=touch)


def _by_handle(prop: PropShape, parts: Parts, spec: GraspSpec, handle: Handle) -> GraspObjective:
    objective = _plain(prop, parts, spec, parts.region_of("handle"))
    if handle.shape == "stem":
        return replace(
            objective, grips=ON_STEM, anchor=handle.centre, slack=0.04, aims=(Aim(THUMBWARD, handle.axis, 1.5),)
        )
    if handle.shape == "loop":
        return _by_loop(prop, parts, handle, replace(objective, anchor=handle.centre, slack=0.035))
    room = max(handle.length / 2 - 0.04, 0)  # for the hand to slide in, and still be all on the handle
    along = (prop.centroid - handle.centre) @ handle.axis if spec.along is None else 2 * room * spec.along
    way_round = Aim(FIST_AXIS, handle.axis, 1.3 if parts.traits.held_either_way and not spec.purposeful else 2.6)
    aims = objective.aims if "writing" in spec.stick_grips else (*objective.aims, way_round)
    anchor = handle.centre + handle.axis * np.clip(along, -room, room)
    return replace(
        objective,
        grips=spec.stick_grips,
        anchor=objective.anchor if spec.towards and "writing" in spec.stick_grips else anchor,
        slack=0.05,
        aims=aims,
    )


def _by_region(prop: PropShape, parts: Parts, spec: GraspSpec, region: Array) -> GraspObjective:
    points = prop.points[region]
    spread = np.sqrt(points.var(axis=0).sum())
    objective = replace(_plain(prop, parts, spec, region), keep_out=None)
    aversion = np.where(region | (objective.aversion >= FORBIDDEN), objective.aversion, 2.0)
    grips = ORDINARY | {"hook": 0.3, "finger hook": 0.5}
    return replace(objective, grips=grips, aversion=aversion, anchor=points.mean(axis=0), slack=0.025 + 1.5 * spread)


def _chosen_region(prop: PropShape, parts: Parts, part: str | None) -> Array | None:
    """The points that the user wants held, by marking them or by naming a part."""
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
    """The ways to hold the prop with one hand, each with the cost of settling for it."""
    handle, marked = parts.handle, prop.marked("hold_here")
    if marked is not None:
        as_handle = [(0.0, _by_handle(prop, parts, spec, handle))] if handle and handle.radius < 0.025 else []
        return [*as_handle, (0.5, _by_region(prop, parts, spec, marked))]
    if part in ("handle", "stem") and handle:
        return [(0.0, _by_handle(prop, parts, spec, handle))]
    if part == "body":
        return [(0.0, _by_body(prop, parts, spec))]
    if (region := _chosen_region(prop, parts, part)) is not None:
        return [(0.0, _by_region(prop, parts, spec, region))]
    if handle is None:
        return [(0.0, _by_body(prop, parts, spec))]
    insist = spec.insist + 3.0 * (spec.insist > 0 and (handle.shape == "stick" or parts.traits.needs_handle))
    if handle.shape == "stem":
        insist = min(insist, 1.2)
    return [(max(-insist, 0), _by_handle(prop, parts, spec, handle)), (max(insist, 0), _by_body(prop, parts, spec))]


def side_objective(
    prop: PropShape, parts: Parts, spec: GraspSpec, outward: Array, part: str | None = None
) -> GraspObjective:
    """One of two hands, on the side of the prop that faces `outward`."""
    region = _chosen_region(prop, parts, part)
    objective = _plain(prop, parts, spec, region)
    points = prop.points if region is None else prop.points[region]
    middle = points.mean(axis=0)
    offsets, reach = dot(prop.points - middle, outward), dot(points - middle, outward)
    edge = points[reach >= 0.7 * reach.max()].mean(axis=0)
    aims = (*objective.aims, Aim(PALMWARD, -outward, 1.0))
    if not spec.pair:
        objective = replace(
            objective,
            grips=SIDE_BY_SIDE | {"palm": -0.6, "edge": 0.0},
            aversion=np.where(objective.aversion < FORBIDDEN, np.minimum(objective.aversion, 2), FORBIDDEN),
        )
    if spec.presses == "thumb":  # on the face, a thumb's length in from this side
        screen = prop_direction(parts, "screen")
        face = prop.points[prop.exposed & (prop.normals @ screen > 0.6)]
        spot = edge + screen * prop.reach(edge, screen) - min(0.015, 0.4 * offsets.max()) * outward
        objective = replace(objective, touch=("thumb3", face[length(face - spot).argmin()]) if len(face) else None)
    elif objective.touch and dot(objective.touch[1] - prop.centroid, outward) < 0:
        objective = replace(objective, touch=None)
    return replace(
        objective,
        aversion=objective.aversion + 2.0 * (offsets < 0),
        anchor=edge,
        outward=outward,
        slack=0.05,
        aims=aims,
        downs=np.zeros((0, 3)),
    )


def cap_objective(prop: PropShape, parts: Parts) -> GraspObjective:
    """Fingertips around the cap, or around the top of a prop that has none."""
    heights = dot(prop.points - prop.centroid, parts.up)
    region = parts.regions.get("cap", heights > heights.max() - 0.02)
    objective = _by_region(prop, parts, GraspSpec(PRECISION, PRECISION), region)
    grips = {"tripod": 0.0, "fingertips": 0.2, "disc": 0.0, "pinch": 0.5}
    aims = (Aim(unit(PALMWARD + 0.6 * FINGERWARD - 0.4 * THUMBWARD), -parts.up, 1.5),)
    return replace(objective, grips=grips, slack=0.025, aims=aims, downs=np.zeros((0, 3)))
