"""Choosing the pose in which the prop visits a waypoint."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import UP, Array, length, rigid, transform, unit
from ..hand.skeleton import Side
from ..plan.primitives import Direction, Waypoint
from ..plan.workspace import Workspace
from .builder import MotionBuilder
from .places import above, target_surface
from .turns import turns_to
from .waypoints import WaypointPoses, landmark, performer_vector, waypoint_options

WANDER = 0.014  # how far a waypoint's place differs between takes
HELD_OUT = 0.72  # from the chest, for a prop that is offered to something further off

# Shifts of a waypoint that is in an obstacle, as (outwards, forwards, up), in the order in which they are tried.
NUDGES = (
    (0, 0, 0),
    (0, 0, 0.03),
    (0, 0, 0.07),
    (0, -0.08, 0),
    (0.1, 0, 0.03),
    (-0.1, 0, 0.03),
    (0, 0, -0.06),
    (0, 0, -0.1),
    (0, 0, 0.15),
    (0, -0.17, -0.02),
    (0.2, -0.1, 0),
    (0, -0.08, -0.11),
)
OUT_OF_A_SHELF = ((0, -0.17, -0.11), (0, -0.24, -0.11), (0, -0.24, -0.15), (0, -0.3, -0.13))  # tried after those
FREE_LANDMARKS = ("home", "table", "chest")  # the others are on the face
CORE = 0.9  # the share of a prop that must have a straight way, which leaves out what it only brushes
AT_THE_FACE = 0.03  # metres: the longest shift of a waypoint at the mouth, the eyes or an ear


def _aimed(workspace: Workspace, waypoint: Waypoint, side: Side, target: str, rest: Array) -> tuple[Waypoint, Array]:
    """The spot that a waypoint has at a target, and the waypoint turned as the arm turns to get there."""
    chest, mesh = workspace.performer.landmark("chest"), workspace.targets[target]
    if waypoint.at_target == "towards":
        offset = (mesh.vertices.min(axis=0) + mesh.vertices.max(axis=0)) / 2 - chest
        distance = np.clip(length(offset) - workspace.prop.extents.max() / 2 - 0.1, 0.3, HELD_OUT)
        return waypoint, chest + distance * unit(unit(offset) * [1, 1, 0.3])
    spot = above(target_surface(workspace, target))
    if waypoint.at_target == "in":
        spot[2] -= min(0.04, 0.5 * np.ptp(mesh.vertices[:, 2]))
    elif waypoint.at_target == "over":
        spot[2] += 0.05 + (waypoint.point != "spout") * (workspace.prop.extents[2] / 2 + 0.02)
    else:
        spot[2] += waypoint.offset[2] + 0.001
    shoulder = workspace.performer.landmark(f"{side}_shoulder")
    usual, now = landmark(workspace, "table", side, rest) - shoulder, spot - shoulder
    swing = np.arctan2(np.cross(usual, now)[2], usual[:2] @ now[:2]) * (1 if side == "right" else -1)

    def swung(direction: Direction) -> Direction:
        return direction if isinstance(direction, str) else tuple(Rotation.from_rotvec(swing * UP).apply(direction))

    return replace(waypoint, toward=swung(waypoint.toward), along=tuple(map(swung, waypoint.along))), spot


def options_for(
    builder: MotionBuilder, waypoint: Waypoint, side: Side, pair: bool = False, target: str | None = None
) -> WaypointPoses:
    """Two hands work on the body's middle line."""
    workspace, spot = builder.workspace, None
    if target and waypoint.at_target:
        waypoint, spot = _aimed(workspace, waypoint, side, target, builder.rest)
    if pair:
        waypoint = replace(waypoint, offset=(0.0, *waypoint.offset[1:]))
    return waypoint_options(workspace, waypoint, side, builder.pose, builder.rest, spot)


def varied(waypoint: Waypoint, rng: np.random.Generator) -> Waypoint:
    """A little off its place, unless that is a mouth, an eye or an ear, or where the prop already rests."""
    exact = waypoint.landmark not in ("table", "chest") and (waypoint.point != "centre" or waypoint.rests)
    wander = rng.normal(0, WANDER, 3).clip(-1.6 * WANDER, 1.6 * WANDER) * [1, 1, not waypoint.rests]
    return waypoint if exact else replace(waypoint, offset=tuple(waypoint.offset + wander))


def _nudges(builder: MotionBuilder, waypoint: Waypoint, aimed: bool) -> list[Array]:
    """The shifts to try. To dodge an obstacle, a prop may not leave the face, nor the upright over its target."""
    others = builder.rng.permutation(NUDGES[1:]) if builder.setbacks else np.array(NUDGES[1:])
    nudges = [np.zeros(3), *others]
    if not builder.workspace.to_obstacles:
        return nudges
    if aimed:
        return [nudge for nudge in nudges if not nudge[:2].any()]
    if waypoint.landmark not in FREE_LANDMARKS:
        return [nudge for nudge in nudges if length(nudge) <= AT_THE_FACE]
    return [*nudges, *np.array(OUT_OF_A_SHELF)]


def _is_cut_off(builder: MotionBuilder, pose: Array) -> bool:
    """Whether an obstacle lies on the straight way from where the prop is to a pose."""
    points = builder.workspace.prop.outline[::4]
    middle = builder.workspace.prop.centroid
    starts, ends = (transform(each, middle + CORE * (points - middle)) for each in (builder.pose, pose))
    return bool(builder.workspace.barriers.crossings(starts, ends)[0].any())


def best_pose(builder: MotionBuilder, options: WaypointPoses, aimed: bool = False) -> WaypointPoses:
    """The one option that suits the grasps that the hands have, moved clear of the table and the obstacles.

    After a failed attempt, a waypoint that is not `aimed` at a target or the face also stays on this side of them.
    """
    workspace, load, rests = builder.workspace, builder.load(), options.waypoint.rests
    spheres, radii = load.riders
    costs = 0.3 * turns_to(workspace, builder.grasps, builder.pose, options.poses)[1]
    for side, grasp in builder.grasps.items():
        costs += options.effort(builder.bodies[side], grasp.posture)[0]
    if workspace.table_height is not None:
        lowest = (transform(options.extremes(), spheres)[..., 2] - radii).min(axis=(1, 2))
        rise = np.maximum(workspace.table_height + (-0.001 if rests else 0.01) - lowest, 0)
        options = replace(options, poses=rigid(np.eye(3), rise[:, None] * UP) @ options.poses)
        costs += rise / (0.005 if rests else 0.05)
    order = np.argsort(costs + builder.rng.normal(0, 0.06, len(costs)))
    nudges, beyond = _nudges(builder, options.waypoint, aimed), None
    wary = builder.setbacks and not aimed and options.waypoint.landmark in FREE_LANDMARKS
    for nudge in nudges if (workspace.to_obstacles or len(load.bystanders[0])) and not rests else ():
        shift = rigid(np.eye(3), performer_vector(workspace, options.side, tuple(nudge)))
        for number in order[:4, None]:
            chosen = replace(options[number], poses=shift @ options.poses[number])
            swept = np.concatenate([chosen.extremes(share)[0] for share in (0.35, 0.7, 1.06)])
            if load.intrusion(swept).max() <= 0:
                if not (wary and _is_cut_off(builder, chosen.poses[0])):
                    return chosen
                beyond = beyond or chosen
    return beyond or options[order[:1]]


def go_to(builder: MotionBuilder, waypoint: Waypoint, target: str | None = None) -> WaypointPoses:
    """Carry the prop to a waypoint. Returns the one pose that it is then in."""
    waypoint, pair = varied(waypoint, builder.rng), len(builder.grasps) == 2
    aimed = bool(target) and waypoint.at_target not in (None, "towards")
    chosen = best_pose(builder, options_for(builder, waypoint, builder.lead, pair, target), aimed)
    if waypoint.rests and waypoint.landmark == "home" and builder.resting:
        builder.shove(chosen.poses[0], waypoint.seconds)
    else:
        builder.carry(chosen.poses[0], waypoint.seconds, lands=waypoint.rests)
    return chosen
