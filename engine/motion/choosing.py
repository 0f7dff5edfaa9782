"""Choosing the pose in which the prop visits a station."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import UP, Array, length, rigid, transform, unit
from ..hand.skeleton import Side
from ..workspace import Workspace
from .beats import Direction, Station
from .performance import Performance
from .places import above, target_surface
from .stations import Options, landmark, performer_vector, station_options
from .wrists import turns_to

WANDER = 0.014  # how far a station's place differs between takes
HELD_OUT = 0.72  # from the chest, for a prop that is offered to something further off

# Shifts of a station that is in an obstacle, as (outwards, forwards, up), in the order in which they are tried.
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
AT_THE_FACE = 0.03  # metres: the longest shift of a station at the mouth, the eyes or an ear


def _aimed(workspace: Workspace, station: Station, side: Side, target: str, rest: Array) -> tuple[Station, Array]:
    """The spot that a station has at a target, and the station turned as the arm turns to get there."""
    chest, mesh = workspace.performer.landmark("chest"), workspace.targets[target]
    if station.at_target == "towards":
        offset = (mesh.vertices.min(axis=0) + mesh.vertices.max(axis=0)) / 2 - chest
        distance = np.clip(length(offset) - workspace.prop.extents.max() / 2 - 0.1, 0.3, HELD_OUT)
        return station, chest + distance * unit(unit(offset) * [1, 1, 0.3])
    spot = above(target_surface(workspace, target))
    if station.at_target == "in":
        spot[2] -= min(0.04, 0.5 * np.ptp(mesh.vertices[:, 2]))
    elif station.at_target == "over":
        spot[2] += 0.05 + (station.point != "spout") * (workspace.prop.extents[2] / 2 + 0.02)
    else:
        spot[2] += station.offset[2] + 0.001
    shoulder = workspace.performer.landmark(f"{side}_shoulder")
    usual, now = landmark(workspace, "table", side, rest) - shoulder, spot - shoulder
    swing = np.arctan2(np.cross(usual, now)[2], usual[:2] @ now[:2]) * (1 if side == "right" else -1)

    def swung(direction: Direction) -> Direction:
        return direction if isinstance(direction, str) else tuple(Rotation.from_rotvec(swing * UP).apply(direction))

    return replace(station, toward=swung(station.toward), along=tuple(map(swung, station.along))), spot


def options_for(
    performance: Performance, station: Station, side: Side, pair: bool = False, target: str | None = None
) -> Options:
    """Two hands work on the body's middle line."""
    workspace, spot = performance.workspace, None
    if target and station.at_target:
        station, spot = _aimed(workspace, station, side, target, performance.rest)
    if pair:
        station = replace(station, offset=(0.0, *station.offset[1:]))
    return station_options(workspace, station, side, performance.pose, performance.rest, spot)


def varied(station: Station, rng: np.random.Generator) -> Station:
    """A little off its place, unless that is a mouth, an eye or an ear, or where the prop already rests."""
    exact = station.landmark not in ("table", "chest") and (station.point != "centre" or station.rests)
    wander = rng.normal(0, WANDER, 3).clip(-1.6 * WANDER, 1.6 * WANDER) * [1, 1, not station.rests]
    return station if exact else replace(station, offset=tuple(station.offset + wander))


def _nudges(performance: Performance, station: Station, aimed: bool) -> list[Array]:
    """The shifts to try. To dodge an obstacle, a prop may not leave the face, nor the upright over its target."""
    others = performance.rng.permutation(NUDGES[1:]) if performance.setbacks else np.array(NUDGES[1:])
    nudges = [np.zeros(3), *others]
    if not performance.workspace.to_obstacles:
        return nudges
    if aimed:
        return [nudge for nudge in nudges if not nudge[:2].any()]
    if station.landmark not in FREE_LANDMARKS:
        return [nudge for nudge in nudges if length(nudge) <= AT_THE_FACE]
    return [*nudges, *np.array(OUT_OF_A_SHELF)]


def _is_cut_off(performance: Performance, pose: Array) -> bool:
    """Whether an obstacle lies on the straight way from where the prop is to a pose."""
    points = performance.workspace.prop.outline[::4]
    middle = performance.workspace.prop.centroid
    starts, ends = (transform(each, middle + CORE * (points - middle)) for each in (performance.pose, pose))
    return bool(performance.workspace.barriers.crossings(starts, ends)[0].any())


def best_pose(performance: Performance, options: Options, aimed: bool = False) -> Options:
    """The one option that suits the grasps that the hands have, moved clear of the table and the obstacles.

    After a failed attempt, a station that is not `aimed` at a target or the face also stays on this side of them.
    """
    workspace, load, rests = performance.workspace, performance.load(), options.station.rests
    spheres, radii = load.riders
    costs = 0.3 * turns_to(workspace, performance.grasps, performance.pose, options.poses)[1]
    for side, grasp in performance.grasps.items():
        costs += options.effort(performance.bodies[side], grasp.posture)[0]
    if workspace.table_height is not None:
        lowest = (transform(options.extremes(), spheres)[..., 2] - radii).min(axis=(1, 2))
        rise = np.maximum(workspace.table_height + (-0.001 if rests else 0.01) - lowest, 0)
        options = replace(options, poses=rigid(np.eye(3), rise[:, None] * UP) @ options.poses)
        costs += rise / (0.005 if rests else 0.05)
    order = np.argsort(costs + performance.rng.normal(0, 0.06, len(costs)))
    nudges, beyond = _nudges(performance, options.station, aimed), None
    wary = performance.setbacks and not aimed and options.station.landmark in FREE_LANDMARKS
    for nudge in nudges if (workspace.to_obstacles or len(load.bystanders[0])) and not rests else ():
        shift = rigid(np.eye(3), performer_vector(workspace, options.side, tuple(nudge)))
        for number in order[:4, None]:
            chosen = replace(options[number], poses=shift @ options.poses[number])
            swept = np.concatenate([chosen.extremes(share)[0] for share in (0.35, 0.7, 1.06)])
            if load.intrusion(swept).max() <= 0:
                if not (wary and _is_cut_off(performance, chosen.poses[0])):
                    return chosen
                beyond = beyond or chosen
    return beyond or options[order[:1]]


def go_to(performance: Performance, station: Station, target: str | None = None) -> Options:
    """Carry the prop to a station. Returns the one pose that it is then in."""
    station, pair = varied(station, performance.rng), len(performance.grasps) == 2
    aimed = bool(target) and station.at_target not in (None, "towards")
    chosen = best_pose(performance, options_for(performance, station, performance.lead, pair, target), aimed)
    if station.rests and station.landmark == "home" and performance.resting:
        performance.shove(chosen.poses[0], station.seconds)
    else:
        performance.carry(chosen.poses[0], station.seconds, lands=station.rests)
    return chosen
