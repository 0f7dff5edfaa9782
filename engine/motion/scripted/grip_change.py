"""Adding a change of grip to the builder."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from ...arrays import rigid, transform
from ...grasp.objective import FINGERWARD, THUMBWARD, Aim, GraspObjective
from ...grasp.search import Grasp
from ...hand.paths import HandPath, backwards
from ...hand.skeleton import Side
from ..builder import MotionBuilder
from ..regrip import progress
from ..transport import Glide

TABLE_CLEARANCE = 0.02  # metres under the prop as it swings
SECONDS, SECONDS_PER_RADIAN = 0.5, 0.13  # that a slide takes, and more by how far the prop turns in the hand
OVERLAP, EARLY = 0.15, 0.2  # seconds that it may share with the next move, and with the last


def near(objective: GraspObjective, grasp: Grasp, handedness: int, weight: float) -> GraspObjective:
    """Return the objective with a cost, times `weight`, for turning the hand away from a grasp."""
    rotation = grasp.posture.rotation[0] * [handedness, 1, 1]
    return replace(
        objective, aims=(*objective.aims, *(Aim(way, rotation @ way, weight) for way in (FINGERWARD, THUMBWARD)))
    )


def settle(builder: MotionBuilder, side: Side, grasp: Grasp, path: HandPath) -> None:
    """Add a slide along `path` into another grasp, in the air, while the wrist stays about where it is."""
    workspace, old = builder.workspace, builder.grasps[side]
    wrists = [rigid(held.posture.rotation[0], held.posture.position[0]) for held in (old, grasp)]
    target = builder.pose @ wrists[0] @ np.linalg.inv(wrists[1])
    turn = Rotation.from_matrix(wrists[0][:3, :3].T @ wrists[1][:3, :3]).magnitude()
    if workspace.parts.opening:  # it would spill, so the hand moves instead
        target = builder.pose.copy()
    if workspace.table_height is not None:
        swing = Glide(builder.pose, target, old.centre, turning=progress)
        poses = swing(np.linspace(0.4, 1, 6), np.tile(builder.pose, (6, 1, 1)))
        lowest = transform(poses, workspace.prop.outline)[..., 2].min()
        target[2, 3] += 2 * max(workspace.table_height + TABLE_CLEARANCE - lowest, 0)
    seconds = SECONDS + SECONDS_PER_RADIAN * turn
    start = builder.move_prop(Glide(builder.pose, target, old.centre, turning=progress), seconds, OVERLAP, EARLY)
    builder.ways_back[grasp] = old, backwards(path)
    builder.slide(side, path, start, seconds, grasp)
