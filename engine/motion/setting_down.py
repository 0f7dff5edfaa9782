"""Putting the prop back where it stood, or on another object."""

from __future__ import annotations

from dataclasses import replace
from itertools import islice

import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import UP, Array, rigid, transform
from ..errors import DeadEnd, HandfulError
from .actions import ANY
from .errand import Errand
from .performance import Performance
from .places import landing_shift, target_surface
from .regrip import slide_out
from .settling import near, settle

SUNK = 0.0017  # a hand further than this into the support is under the prop
YAWS = np.radians([0, -15, 15, -35, 35, -60, 60, -90, 90, -135, 135, 180])


def _choices(performance: Performance, target: str | None) -> Array:
    """(K, 4, 4) resting poses: as it stood, and turned further and further from that."""
    workspace, rest = performance.workspace, performance.rest
    if target:
        shift = landing_shift(workspace, target_surface(workspace, target), rest)
        if shift is None:
            raise HandfulError(f"'{target}' has no level place within reach where the prop would stand.")
        rest = rigid(np.eye(3), shift) @ rest
    centre = transform(rest, workspace.prop.centroid[None])[0]
    turns = Rotation.from_rotvec(YAWS[:, None] * UP).as_matrix()
    return rigid(turns, centre - turns @ centre) @ rest


def _costs(performance: Performance, poses: Array) -> tuple[Array, Array]:
    """The arms' discomfort in each pose, and how far the hands would be in the table or the target."""
    spheres, radii = performance.load().riders
    costs = 0.5 * YAWS**2
    for side, grasp in performance.grasps.items():
        held = grasp.posture.moved(poses)
        costs = costs + 0.5 * performance.workspace.arm(side).discomfort(held.rotation, held.position)
    return costs, np.array([(radii - performance.workspace.around(pose)(spheres)[0]).max() for pose in poses])


def _get_out_from_under(errand: Errand, poses: Array) -> None:
    """The prop slides into a grasp that leaves its underside free in one of the poses, the likeliest first."""
    performance = errand.performance
    workspace, side = performance.workspace, performance.lead
    if helpers := [hand for hand in performance.grasps if hand != side]:
        performance.release(*helpers)
    old, body = performance.grasps[side], performance.bodies[side]
    if old in performance.ways_back:
        settle(performance, side, *performance.ways_back[old])
        return
    wish = min(errand.wishes(ANY), key=lambda way: way[0])[1]
    wish = near(replace(wish, anchor=(wish.anchor + old.centre) / 2, aims=()), old, body.model.handedness, 0.8)
    for pose in poses:
        goals = list(islice(performance.search(side, errand.informed(wish, side, pose, []), workspace.around(pose)), 4))
        if slid := slide_out(workspace.prop, body, old, goals, -performance.pose[2, :3]):
            settle(performance, side, *slid)
            return
    raise DeadEnd("the hand cannot get out from under the prop to put it down")


def set_down(errand: Errand, target: str | None) -> None:
    performance = errand.performance
    poses = _choices(performance, target)
    costs, sunk = _costs(performance, poses)
    if sunk.min() > SUNK:
        _get_out_from_under(errand, poses[np.argsort(costs)[:2]])
        costs, sunk = _costs(performance, poses)
    performance.carry(poses[(costs + 10 * (sunk > SUNK)).argmin()], 1.0, lands=True)


def resting_place(performance: Performance, target: str | None) -> Array | None:
    """The easiest pose to put the prop down in with the grasps that it is in. None if a hand would be under it."""
    poses = _choices(performance, target)
    costs, sunk = _costs(performance, poses)
    return None if sunk.min() > SUNK else poses[(costs + 10 * (sunk > SUNK)).argmin()]
