"""Putting the prop back where it stood, or on another object."""

from __future__ import annotations

from dataclasses import replace
from itertools import islice

import numpy as np
from scipy.spatial.transform import Rotation

from ...arrays import UP, Array, rigid, transform
from ...errors import DeadEnd, HandfulError
from ...plan.actions import ANY
from ..builder import MotionBuilder
from ..grasp_task import GraspTask
from ..places import landing_shift, target_surface
from ..regrip import slide_out
from .grip_change import near, settle

SUNK = 0.0017  # a hand further than this into the support is under the prop
YAWS = np.radians([0, -15, 15, -35, 35, -60, 60, -90, 90, -135, 135, 180])


def _choices(builder: MotionBuilder, target: str | None) -> Array:
    """(K, 4, 4) resting poses: as it stood, and turned further and further from that."""
    workspace, rest = builder.workspace, builder.rest
    if target:
        shift = landing_shift(workspace, target_surface(workspace, target), rest)
        if shift is None:
            raise HandfulError(f"'{target}' has no level place within reach where the prop would stand.")
        rest = rigid(np.eye(3), shift) @ rest
    centre = transform(rest, workspace.prop.centroid[None])[0]
    turns = Rotation.from_rotvec(YAWS[:, None] * UP).as_matrix()
    return rigid(turns, centre - turns @ centre) @ rest


def _costs(builder: MotionBuilder, poses: Array) -> tuple[Array, Array]:
    """The arms' discomfort in each pose, and how far the hands would be in the table or the target."""
    spheres, radii = builder.load().riders
    costs = 0.5 * YAWS**2
    for side, grasp in builder.grasps.items():
        held = grasp.posture.moved(poses)
        costs = costs + 0.5 * builder.workspace.arm(side).discomfort(held.rotation, held.position)
    return costs, np.array([(radii - builder.workspace.around(pose)(spheres)[0]).max() for pose in poses])


def _get_out_from_under(task: GraspTask, poses: Array) -> None:
    """The prop slides into a grasp that leaves its underside free in one of the poses, the likeliest first."""
    builder = task.builder
    workspace, side = builder.workspace, builder.lead
    if helpers := [hand for hand in builder.grasps if hand != side]:
        builder.release(*helpers)
    old, body = builder.grasps[side], builder.bodies[side]
    if old in builder.ways_back:
        settle(builder, side, *builder.ways_back[old])
        return
    objective = min(task.objectives(ANY), key=lambda way: way[0])[1]
    objective = near(
        replace(objective, anchor=(objective.anchor + old.centre) / 2, aims=()), old, body.model.handedness, 0.8
    )
    for pose in poses:
        goals = list(islice(builder.search(side, task.informed(objective, side, pose, []), workspace.around(pose)), 4))
        if slid := slide_out(workspace.prop, body, old, goals, -builder.pose[2, :3]):
            settle(builder, side, *slid)
            return
    raise DeadEnd("the hand cannot get out from under the prop to put it down")


def set_down(task: GraspTask, target: str | None) -> None:
    builder = task.builder
    poses = _choices(builder, target)
    costs, sunk = _costs(builder, poses)
    if sunk.min() > SUNK:
        _get_out_from_under(task, poses[np.argsort(costs)[:2]])
        costs, sunk = _costs(builder, poses)
    builder.carry(poses[(costs + 10 * (sunk > SUNK)).argmin()], 1.0, lands=True)


def resting_place(builder: MotionBuilder, target: str | None) -> Array | None:
    """The easiest pose to put the prop down in with the grasps that it is in. None if a hand would be under it."""
    poses = _choices(builder, target)
    costs, sunk = _costs(builder, poses)
    return None if sunk.min() > SUNK else poses[(costs + 10 * (sunk > SUNK)).argmin()]
