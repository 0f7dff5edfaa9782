"""Where a waypoint lies, and which way it faces, when it is aimed at an object or at another performer."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import UP, Array, length, transform, unit
from ..hand.skeleton import Side
from ..plan.primitives import Direction, Stroke, Waypoint
from ..plan.workspace import Workspace
from ..scene.mouths import Mouth
from .places import target_mouth
from .waypoints import landmark, performer_vector, waypoint_options

HELD_OUT = (0.3, 0.72)  # metres from the chest, the least and the most, for a prop that is offered to something
ABOVE_THE_RIM, NEAR_SIDE = 0.04, 0.3  # metres for a spout, and the share of the radius by which it stays short
BESIDE_THE_RIM = 0.02  # metres outside a mouth at which a spout waits before it tips
# Turns of a pour, the best first: a forearm tips a vessel across its own line.
OTHER_SIDES = np.radians([16, 48, -16, -54])
DEEPEST_DIP, SHALLOWEST_DIP, DIP_SHARE = 0.04, 0.016, 0.6  # metres, and the share of a vessel's depth
WALL_ROOM = 0.014  # metres from the middle of a tool to the wall that it stirs along
STIR_SHARES = (1.0, 0.6, 0.25)  # of the widest circle that seems to fit
STEEP = ((-0.08, 0.06, -1.0), (-0.22, 0.17, -1.0))  # how a tool points into a narrow vessel
NARROW = 0.055  # metres: the radius of one
SHORT_OF_TARGET = 0.1  # metres between a prop that is offered and the middle of its target
OFFERED_SLOPE = 0.3  # the share of the slope to a target that an offered prop follows
RESTING_GAP = 0.001  # metres left between a target and a prop that is used on it
HOVER_ROOM = 0.02  # metres more than ABOVE_THE_RIM, under a prop that is held over a target but does not pour
SOLID_STIR_HEIGHT = 0.004  # metres above a target that has no hollow to stir in
SMALLEST_STIR = 0.004  # metres: the least radius of the widest circle, however narrow the vessel


def aimed(
    workspace: Workspace, waypoint: Waypoint, side: Side, target: str, rest: Array
) -> Iterator[tuple[Waypoint, Array]]:
    """Yield the forms that a waypoint can take at a target, the best first, each with its (3,) spot."""
    chest, mesh = workspace.performer.landmark("chest"), workspace.targets[target]
    if waypoint.at_target == "towards":
        offset = (mesh.vertices.min(axis=0) + mesh.vertices.max(axis=0)) / 2 - chest
        distance = np.clip(length(offset) - workspace.prop.extents.max() / 2 - SHORT_OF_TARGET, *HELD_OUT)
        yield waypoint, chest + distance * unit(unit(offset) * [1, 1, OFFERED_SLOPE])
        return
    mouth, shoulder = target_mouth(workspace, target), workspace.performer.landmark(f"{side}_shoulder")
    swing = _angle(landmark(workspace, "table", side, rest) - shoulder, mouth.centre - shoulder, side)
    if waypoint.at_target == "in":
        yield from _dipped(workspace, _swung(waypoint, swing), side, target)
        return
    rise = waypoint.offset[2] + RESTING_GAP
    if waypoint.at_target == "over":
        rise = ABOVE_THE_RIM + (waypoint.point != "spout") * (workspace.prop.extents[2] / 2 + HOVER_ROOM)
    if waypoint.point == "spout":
        # A vessel that comes from across its target passes on the near side, and not over it.
        turns = np.sort(OTHER_SIDES) if lies_across(workspace, side, target, rest) else OTHER_SIDES
        yield from (_poured(workspace, _swung(waypoint, swing + turn), side, mouth, rest) for turn in turns)
    else:
        yield _swung(waypoint, swing), mouth.centre + rise * UP


def lies_across(workspace: Workspace, side: Side, target: str, rest: Array) -> bool:
    """Return whether a prop in a resting pose is beyond a target, as seen from a hand's side of the body."""
    mouth, middle = target_mouth(workspace, target), transform(rest, workspace.prop.centroid[None])[0]
    return bool((mouth.centre - middle) @ workspace.performer.outward(side) > mouth.radius)


def _poured(workspace: Workspace, waypoint: Waypoint, side: Side, mouth: Mouth, rest: Array) -> tuple[Waypoint, Array]:
    """Return a pour that begins upright beside a mouth, and brings the spout in and down over it as it tips."""
    stroke, toward = waypoint.gestures[0], unit(np.array(waypoint.toward))
    assert isinstance(stroke, Stroke)
    spot = (
        mouth.centre + ABOVE_THE_RIM * UP - (mouth.radius + BESIDE_THE_RIM) * performer_vector(workspace, side, toward)
    )
    upright = waypoint_options(workspace, replace(waypoint, gestures=()), side, rest, rest, spot).plainest()
    raised = transform(upright.poses[0], upright.points)[0, 2] - spot[2]
    way = ((1 - NEAR_SIDE) * mouth.radius + BESIDE_THE_RIM) * toward - raised * UP
    stroke = replace(stroke, shift=(tuple(way), float(length(way))))
    return replace(waypoint, gestures=(stroke, *waypoint.gestures[1:])), spot + raised * UP


def facing_partner(workspace: Workspace, waypoint: Waypoint, side: Side) -> Waypoint:
    """Return a waypoint at a meeting, turned so that forwards is towards the other performer."""
    if waypoint.landmark != "meeting" or workspace.meeting is None:
        return waypoint
    return _swung(waypoint, _angle(workspace.performer.forward, workspace.meeting.towards, side))


def _angle(start: Array, end: Array, side: Side) -> float:
    """Return the angle between two directions seen from above, as a turn of a hand's (outwards, forwards) axes."""
    return float(np.arctan2(np.cross(start, end)[2], start[:2] @ end[:2])) * (1 if side == "right" else -1)


def _swung(waypoint: Waypoint, angle: float) -> Waypoint:
    def turned(direction: Direction) -> Direction:
        return direction if isinstance(direction, str) else tuple(Rotation.from_rotvec(angle * UP).apply(direction))

    return replace(waypoint, toward=turned(waypoint.toward), along=tuple(map(turned, waypoint.along)))


def _dipped(workspace: Workspace, waypoint: Waypoint, side: Side, target: str) -> Iterator[tuple[Waypoint, Array]]:
    """Yield the forms of a stir: deep with wide circles first, and at last just under the rim with hardly any."""
    mouth, stroke = target_mouth(workspace, target), waypoint.gestures[0]
    assert isinstance(stroke, Stroke) and stroke.shift and stroke.cross
    if mouth.radius < NARROW:
        waypoint = replace(waypoint, along=STEEP)
    deepest = min(DEEPEST_DIP, DIP_SHARE * mouth.depth) if mouth.depth else -SOLID_STIR_HEIGHT
    widest = float(np.clip(mouth.radius - WALL_ROOM, SMALLEST_STIR, stroke.shift[1]))
    for depth, share in product(
        dict.fromkeys((deepest, min(deepest, 2 * SHALLOWEST_DIP), min(deepest, SHALLOWEST_DIP))), STIR_SHARES
    ):
        radius = share * widest
        circle = replace(stroke, shift=(stroke.shift[0], radius), cross=(stroke.cross[0], radius))
        # A circle starts on its edge.
        spot = mouth.centre - depth * UP - radius * performer_vector(workspace, side, stroke.cross[0])
        yield replace(waypoint, gestures=(circle, *waypoint.gestures[1:])), spot
