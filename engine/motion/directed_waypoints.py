"""Waypoints as a step's distances, heights, angles and offsets change them."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import UP, Array, length, transform
from ..errors import HandfulError
from ..hand.orientation import oriented
from ..hand.skeleton import Side
from ..language.plan import Step
from ..plan.directions import (
    LONGEST_GO,
    ONE_GO,
    RAISES,
    UPRIGHT_WITHIN,
    degrees_of,
    height_of,
    shift_of,
    travel_of,
    turn_signs,
    turns_palm_up,
    way_of,
)
from ..plan.primitives import Stroke, Vector, Waypoint
from ..scene.performer import FURTHEST
from .builder import REST_TOLERANCE, MotionBuilder
from .waypoints import performer_vector

YAWS = np.radians([0, 15, -15, 35, -35])  # by which a prop that is raised, moved or tilted may turn, to ease the arm
HEADINGS = np.radians([0, 30, -30, 60, -60, 90, -90, 120, -120, 150, -150, 180])  # from inwards, of a tilt's way
# Adult metres, as (outwards, forwards, up).
OFF_THE_TABLE = (0.0, -0.04, 0.16)  # from where a resting prop is to where it is tilted
AT_A_HEIGHT = {"overhead": (0.16, 0.2, 0.0), "waist": (0.12, 0.34, 0.0)}  # from the middle of the body
BEFORE_THE_BODY = (0.13, 0.4, 0.0)  # likewise, at any other height
HEIGHT_PLAY = 0.08  # adult metres by which that may move, on the level
# An upturned hand, as (outwards, forwards, up): the ways that its fingers may point, and that its palm may face.
UPTURNED_FINGERS = ((-0.3, 1.0, 0.1), (0.1, 1.0, 0.1), (-0.7, 0.8, 0.1))
UPTURNED_PALMS = ((-0.3, 0.0, 1.0), (-0.55, 0.0, 1.0))


def _vector(values: Array) -> Vector:
    return float(values[0]), float(values[1]), float(values[2])


def _turns(rotations: Rotation) -> tuple[Vector, ...]:
    return tuple(map(_vector, rotations.as_rotvec().reshape(-1, 3)))


def _yawed(rotation: Rotation) -> Rotation:
    return Rotation.from_rotvec(YAWS[:, None] * UP) * rotation


def _tilts(builder: MotionBuilder, step: Step, side: Side, start: Array) -> Rotation:
    """Return the turns that would tilt or invert the prop as a step asks. A slight lean does not count."""
    workspace, angle = builder.workspace, np.radians(degrees_of(step))
    top = start[:3, :3] @ builder.rest[2, :3]
    righting = Rotation.align_vectors(UP, top)[0] if top[2] > UPRIGHT_WITHIN else Rotation.identity()
    righting *= Rotation.from_matrix(start[:3, :3] @ builder.pose[:3, :3].T)
    if step.direction:
        axis = np.cross(UP, way_of(workspace.performer, step.direction))
        return Rotation.from_rotvec(angle * axis) * _yawed(righting)
    ways = Rotation.from_rotvec(HEADINGS[:, None] * UP).apply(-workspace.performer.outward(side))
    return Rotation.from_rotvec(angle * np.cross(UP, ways)) * righting


def _upturning(builder: MotionBuilder, side: Side) -> Rotation:
    """Return the turns of the prop that would have the palm of the hand that holds it face up."""
    fingers, palms = (
        performer_vector(builder.workspace, side, np.array(e)) for e in (UPTURNED_FINGERS, UPTURNED_PALMS)
    )
    wrists = oriented(side, np.repeat(fingers, len(palms), axis=0), np.tile(palms, (len(fingers), 1)))
    return Rotation.from_matrix(wrists @ builder.grasps[side].posture.moved(builder.pose).rotation[0].T)


def _tipped(waypoint: Waypoint, degrees: float) -> Waypoint:
    stroke = waypoint.gestures[0]
    assert isinstance(stroke, Stroke) and stroke.turn
    stroke = replace(stroke, turn=(*stroke.turn[:2], degrees), is_exact=True)
    return replace(waypoint, gestures=(stroke, *waypoint.gestures[1:]), narrow_neck=0.0)


def directed_waypoint(builder: MotionBuilder, waypoint: Waypoint, step: Step, side: Side, start: Array) -> Waypoint:
    """Return one of a step's waypoints with its directions. `start` is the prop's (4, 4) pose as the step begins."""
    workspace, performer = builder.workspace, builder.workspace.performer
    if waypoint.recovers or waypoint.landmark == "here":
        return waypoint
    middle = transform(start, workspace.prop.centroid[None])[0]
    if step.action == "move" or (step.action in RAISES and step.metres):
        spot, level = middle + travel_of(step, performer) / workspace.scale, _turns(_yawed(Rotation.identity()))
        waypoint = replace(waypoint, spot=_vector(spot), turns=level, is_exact=True, play=0.0, leeway=0.0)
    elif step.height:
        spot = performer.position + performer.size * performer_vector(
            workspace, side, np.array(AT_A_HEIGHT.get(step.height, BEFORE_THE_BODY)) * [len(builder.grasps) < 2, 1, 1]
        )
        spot[2] = height_of(performer, step.height)
        waypoint = replace(waypoint, spot=_vector(spot), is_exact=True, play=HEIGHT_PLAY)
    elif step.action in ("tilt", "invert"):
        is_down = np.allclose(start, builder.rest, atol=REST_TOLERANCE)
        spot = middle + is_down * performer.size * performer_vector(workspace, side, OFF_THE_TABLE)
        waypoint = replace(waypoint, spot=_vector(spot), turns=_turns(_tilts(builder, step, side, start)))
    elif step.action == "rotate":
        angle = np.radians(degrees_of(step) if degrees_of(step) <= LONGEST_GO else ONE_GO)
        turns = tuple(_vector(sign * angle * UP) for sign in turn_signs(step))
        waypoint = replace(waypoint, spot=_vector(middle), turns=turns, is_exact=builder.resting)
    elif step.action == "pour" and step.degrees:
        waypoint = _tipped(waypoint, step.degrees)
    if turns_palm_up(step, workspace.parts) and side in builder.grasps:
        waypoint = replace(waypoint, turns=_turns(_upturning(builder, side)))
    shift = shift_of(workspace, step.offset)
    beyond = length(np.array(waypoint.spot or middle) + shift - performer.landmark("chest")) - FURTHEST * performer.size
    if (step.metres or length(shift)) and beyond > workspace.prop.extents.max():
        raise HandfulError(f"That would take '{workspace.handled.name}' out of the arm's reach, so ask for less.")
    return replace(waypoint, shift=_vector(shift)) if length(shift) else waypoint
