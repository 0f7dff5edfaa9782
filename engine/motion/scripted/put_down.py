"""Putting the prop back where it stood, or on another object."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np
from scipy.spatial.transform import Rotation

from ...arrays import UP, Array, rigid, transform
from ...errors import DeadEnd, HandfulError
from ...grasp.depth import CLEARANCE
from ...plan.actions import ANY
from ..builder import CARRY_SECONDS, MotionBuilder
from ..grasp_task import GraspTask
from ..places import landing_shift
from ..regrip import slide_out
from .grip_change import near, settle

SUNK = 0.0017  # a hand further than this into the support is under the prop
RAISED_PART = 0.006  # metres above its base, over which a prop should not touch what it stands on
RESTLESS = 0.15  # the noise on the costs of places, for each failed attempt
CROWDED_COST = 10.0  # of a pose in which a hand or the prop is in something
YAWS = np.radians([0, -15, 15, -35, 35, -60, 60, -90, 90, -135, 135, 180])


def _noise(builder: MotionBuilder, count: int) -> Array:
    return builder.rng.normal(0, RESTLESS * builder.setbacks, count) if builder.setbacks else np.zeros(count)


def _choices(builder: MotionBuilder, target: str | None) -> Array:
    """(K, 4, 4) resting poses: as it stood, and turned further and further from that."""
    workspace, rest = builder.workspace, builder.rest
    if target:
        shift = landing_shift(workspace, target, rest, builder.present + CARRY_SECONDS, partial(_noise, builder))
        if shift is None:
            raise HandfulError(f"'{target}' has no level place within reach where the prop would stand.")
        rest = rigid(np.eye(3), shift) @ rest
    centre = transform(rest, workspace.prop.centroid[None])[0]
    turns = Rotation.from_rotvec(YAWS[:, None] * UP).as_matrix()
    return rigid(turns, centre - turns @ centre) @ rest


def _costs(builder: MotionBuilder, poses: Array) -> tuple[Array, Array]:
    """The arms' discomfort in each pose, and how far the hands would be in the table or the target."""
    workspace, (spheres, radii) = builder.workspace, builder.load().riders
    costs = 0.5 * YAWS**2
    for side, grasp in builder.grasps.items():
        held = grasp.posture.moved(poses)
        costs = costs + 0.5 * builder.workspace.arm(side).discomfort(held.rotation, held.position)
        costs = costs + 0.5 * workspace.arm_blockage(side, held, builder.present + CARRY_SECONDS)
    if barriers := workspace.barriers(builder.present + CARRY_SECONDS):
        points = transform(poses, workspace.prop.points[::40])
        raised = points[:, points[0, :, 2] > points[0, :, 2].min() + RAISED_PART]
        costs = costs + CROWDED_COST * (barriers.overlap(raised, CLEARANCE / 2)[0] > 0 if raised.size else 0)
    return costs, np.array([(radii - builder.around(pose, CARRY_SECONDS)(spheres)[0]).max() for pose in poses])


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
        goals = list(islice(builder.search(side, task.informed(objective, side, pose, []), builder.around(pose)), 4))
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
    builder.carry(poses[(costs + CROWDED_COST * (sunk > SUNK)).argmin()], 1.0, lands=True)


def resting_place(builder: MotionBuilder, target: str | None) -> Array | None:
    """The easiest pose to put the prop down in with the grasps that it is in. None if a hand would be under it."""
    poses = _choices(builder, target)
    costs, sunk = _costs(builder, poses)
    return None if sunk.min() > SUNK else poses[(costs + CROWDED_COST * (sunk > SUNK)).argmin()]
