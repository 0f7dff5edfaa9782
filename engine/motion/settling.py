"""A change of grip as a move of the performance."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import rigid, transform
from ..grasp.search import Grasp
from ..grasp.wish import FINGERWARD, THUMBWARD, Aim, Wish
from ..hand.skeleton import Side
from .carrying import Glide
from .paths import backwards
from .performance import Performance
from .regrip import progress
from .timeline import HandPath


def near(wish: Wish, grasp: Grasp, handedness: int, weight: float) -> Wish:
    """A wish that would rather not move far from a grasp."""
    rotation = grasp.posture.rotation[0] * [handedness, 1, 1]
    return replace(wish, aims=(*wish.aims, *(Aim(way, rotation @ way, weight) for way in (FINGERWARD, THUMBWARD))))


def settle(performance: Performance, side: Side, grasp: Grasp, path: HandPath) -> None:
    """The prop slides into another grasp, in the air, while the wrist stays about where it is."""
    workspace, old = performance.workspace, performance.grasps[side]
    wrists = [rigid(held.posture.rotation[0], held.posture.position[0]) for held in (old, grasp)]
    target = performance.pose @ wrists[0] @ np.linalg.inv(wrists[1])
    turn = Rotation.from_matrix(wrists[0][:3, :3].T @ wrists[1][:3, :3]).magnitude()
    if workspace.parts.opening:  # it would spill, so the hand moves instead
        target = performance.pose.copy()
    if workspace.table_height is not None:
        swing = Glide(performance.pose, target, old.centre, turning=progress)
        poses = swing(np.linspace(0.4, 1, 6), np.tile(performance.pose, (6, 1, 1)))
        lowest = transform(poses, workspace.prop.outline)[..., 2].min()
        target[2, 3] += 2 * max(workspace.table_height + 0.02 - lowest, 0)
    seconds = 0.5 + 0.13 * turn
    start = performance.move_prop(Glide(performance.pose, target, old.centre, turning=progress), seconds, 0.15, 0.2)
    performance.ways_back[grasp] = old, backwards(path)
    performance.slide(side, path, start, seconds, grasp)
