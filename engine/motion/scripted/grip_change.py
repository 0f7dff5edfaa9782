"""A change of grip as a move of the builder."""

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


def near(objective: GraspObjective, grasp: Grasp, handedness: int, weight: float) -> GraspObjective:
    """An objective that would rather not move far from a grasp."""
    rotation = grasp.posture.rotation[0] * [handedness, 1, 1]
    return replace(
        objective, aims=(*objective.aims, *(Aim(way, rotation @ way, weight) for way in (FINGERWARD, THUMBWARD)))
    )


def settle(builder: MotionBuilder, side: Side, grasp: Grasp, path: HandPath) -> None:
    """The prop slides into another grasp, in the air, while the wrist stays about where it is."""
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
        target[2, 3] += 2 * max(workspace.table_height + 0.02 - lowest, 0)
    seconds = 0.5 + 0.13 * turn
    start = builder.move_prop(Glide(builder.pose, target, old.centre, turning=progress), seconds, 0.15, 0.2)
    builder.ways_back[grasp] = old, backwards(path)
    builder.slide(side, path, start, seconds, grasp)
