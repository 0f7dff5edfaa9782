"""What flights ask of a stage: where an unplaced thrower or catcher stands, and how low the hands may go."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import UP, Array, length, rigid, transform
from ..language.plan import Plan, Step
from ..request import PropPath, Request
from ..scene.mouths import mouth_of
from ..scene.obstacles import box_around
from ..scene.performer import Performer
from ..scene.prop import Prop
from ..scene.scene import Scene
from .flight_actions import FROM_AFAR, LAUNCHES

# Adult metres.
CATCH_PLACE = (0.34, 0.06)  # ahead of the chest and above it, where a catch is easiest
CATCH_HEIGHT = 0.25  # above the lowest that a keyed prop comes, where an unplaced performer takes it
IN_FRONT = np.cos(np.radians(40))  # a target within this of straight ahead needs no turn
AT_HAND = 0.45  # from the prop to a target that the performer need not face
UNDER_A_TARGET = 0.003  # from a low target's bottom down to the plane that the hands stay above
FLYING, ON_ITS_WAY = 1.0, 0.25  # m/s from which a keyed prop flies, and the seconds that give its direction


def catch_place(performer: Performer) -> Array:
    """Return the (3,) place at which a performer would rather catch."""
    return performer.landmark("chest") + performer.size * (CATCH_PLACE[0] * performer.forward + CATCH_PLACE[1] * UP)


def facing_flight(
    performer: Performer, scene: Scene, steps: list[Step], prop: Prop, path: PropPath | None = None
) -> Performer:
    """Return an unplaced performer where it faces the target of its first throw, or a keyed prop that it catches."""
    if path:
        return _along_path(performer, prop, path, scene.fps)
    if steps and steps[0].action == "catch" and prop.motion is not None:
        return _awaiting(performer, prop, scene.fps)
    name = next((step.target for step in steps if step.action in FROM_AFAR and step.target), None)
    if name is None:
        return performer
    middle = prop.box.mean(axis=0)
    low, high = box_around(scene.targets[name].mesh.vertices)[:, :2] - middle[:2]
    way = np.r_[(low + high) / 2, 0]
    is_near = length(np.clip(0, low, high)) < AT_HAND * performer.size and way @ performer.forward > -length(way) / 2
    if is_near or ((low < 0).all() and (high > 0).all()) or way @ performer.forward > IN_FRONT * length(way):
        return performer
    return _turned(performer, middle, way)


def _along_path(performer: Performer, prop: Prop, path: PropPath, fps: float) -> Performer:
    """Return the performer facing where a given path comes flying from, or else where it first flies to."""
    middles, (take, release) = transform(path.motion, prop.box.mean(axis=0)[None])[:, 0], path.holds[0]
    for frame, later in ((take, -1), *[(release, 1)] * (release is not None)):
        ends = np.clip([frame, (frame or 0) + later * round(ON_ITS_WAY * fps)], 0, len(middles) - 1)
        way = np.diff(middles[ends], axis=0)[0]
        if length(way[:2]) > FLYING * ON_ITS_WAY * performer.size:
            return _turned(performer, middles[take], way)
    return performer


def _turned(performer: Performer, middle: Array, way: Array) -> Performer:
    """Return the performer moved round a (3,) point, until it faces along a (3,) direction."""
    turn = Rotation.from_rotvec((_heading(way) - performer.heading) * UP).as_matrix()
    return performer.moved(rigid(turn, middle - turn @ middle))


def _heading(forward: Array) -> float:
    return float(np.arctan2(forward[0], -forward[1]))


def _awaiting(performer: Performer, prop: Prop, fps: float) -> Performer:
    """Return the performer where a keyed prop's first flight comes down, facing the way that it comes from."""
    assert prop.motion is not None
    path = transform(np.asarray(prop.motion), prop.box.mean(axis=0)[None])[:, 0]
    steps = np.diff(path, axis=0, prepend=path[:1])
    flying = length(steps) * fps > FLYING * performer.size
    if not flying.any():
        return performer
    is_low = path[:, 2] < path[:, 2].min() + CATCH_HEIGHT * performer.size
    comes_down = np.flatnonzero(flying & is_low & (steps[:, 2] < 0))
    frame = comes_down[0] - 1 if len(comes_down) else np.flatnonzero(flying)[-1]
    way = path[0] - path[frame]
    turned = replace(performer, heading=_heading(way)) if length(way[:2]) > AT_HAND * performer.size else performer
    return replace(turned, position=turned.position + path[frame] - catch_place(turned))


def table_for_flights(scene: Scene, plan: Plan, request: Request, table: float, scale: float) -> float:
    """Return the height of the plane that hands stay above, once flights have had their say.

    It is under a target from which a later step takes the prop. A keyed prop that is caught has rested nowhere.
    """
    for number, step in enumerate(plan.steps):
        is_taken = any(each.prop == step.prop and each.action != "catch" for each in plan.steps[number + 1 :])
        if step.action in LAUNCHES and step.target and is_taken:
            mouth = mouth_of(scene.targets[step.target].surface, np.eye(4))
            table = min(table, float(mouth.centre[2]) - mouth.depth - UNDER_A_TARGET * scale)
        if step.action == "catch" and number == 0 and request.stage.table_height is None:
            table = min(table, float(scene.performers[step.performer or ""].position[2]))
    return table
