"""A thrower stays where it is, and turns on the spot towards a target that lies aside or behind."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..arrays import Array, transform
from ..language.plan import Step
from ..motion.schedule import Schedule
from ..plan.activities import Activity
from ..plan.flight_actions import FROM_AFAR
from ..plan.hands import taking_first
from ..plan.stances import walk
from ..scene.blocking import PLACE, TURN, Legs
from ..scene.obstacles import box_around

WIDEST_THROW = np.radians(50)  # from straight ahead, up to which only the arm and the trunk turn


def turn_to_throw(schedule: Schedule, step: Step, legs: Legs, stance: Array) -> float:
    """Return the radians by which a performer in a stance turns to its left for a step; 0 if it need not."""
    scene, now = schedule.scene, np.array([schedule.settles])
    if step.action not in FROM_AFAR or not (step.target or step.recipient is not None):
        return 0.0
    if step.recipient is not None:
        other = scene.performers[step.recipient]
        points, pose = other.position[None], other.motion.at(now)[0][0] if other.motion else np.eye(4)
    else:
        target = scene.targets[str(step.target)]
        points, pose = target.mesh.vertices, schedule.poses(target.prop, now)[0] if target.prop else np.eye(4)
    low, high = box_around(transform(np.linalg.inv(legs.feet) @ pose, points))[:, :2] - stance[PLACE]
    if (low < 0).all() and (high > 0).all():  # such as the floor
        return 0.0
    left, back = (low + high) / 2
    turn = float((np.arctan2(left, -back) - stance[TURN] + np.pi) % (2 * np.pi) - np.pi)
    return turn * (abs(turn) > WIDEST_THROW)


def apart_to_turn(schedule: Schedule, activity: Activity, legs: Legs, stance: Array, is_lifted: bool) -> list[Activity]:
    """Return an activity as two, if its performer has to turn between taking the prop and throwing it, or else none."""
    for number, step in enumerate(activity.steps):
        if (number or not is_lifted) and turn_to_throw(schedule, step, legs, stance):
            before, after = activity.steps[:number], activity.steps[number:]
            if not before:
                return [taking_first(activity, "lift", lambda name: False), activity]
            return [replace(activity, steps=before, later=after, implied=False), replace(activity, steps=after)]
    return []


def turning(stance: Array, turn: float, legs: Legs, start: float) -> Array:
    """Return the (K, 6) keys of a turn on the spot from a (5,) stance."""
    return walk(np.tile(stance[PLACE], (2, 1)), stance, stance[TURN] + turn, legs, start)
