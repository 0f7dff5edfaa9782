"""Choosing which way and when a carried prop turns, so that the wrists that hold it can follow."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import Array, length, rigid, transform
from ..grasp.search import Grasp
from ..hand.skeleton import Side
from ..maths.easing import ease
from ..plan.workspace import Workspace
from .transport import Glide

LARGE_TURN = 2  # radians, over which the long way round is tried too
LONG_WAY_COST = 0.3  # in discomfort, of each radian that the long way adds
MOST_STRAIN = 0.93  # the share of its range that a joint of the arm may use before a turn is retimed
JUDGED_SHARES = [0.25, 0.5, 0.75]  # of a turn, at which the wrists' discomfort is measured
# Other timings of a turn, in shares of the glide's time.
EARLIEST_TURN, EARLY_TURN = (0.05, 0.55), (0.05, 0.75)  # each as (start, end)
LATE_TURN_STARTS = 0.3
LATE_TURN_ENDS = 0.85  # if the prop lands; otherwise it turns until the end


def pivot_of(grasps: dict[Side, Grasp]) -> Array:
    """Return the (3,) point of the prop that the hands carry it by."""
    return np.mean([grasp.centre for grasp in grasps.values()], axis=0)


def turns_to(workspace: Workspace, grasps: dict[Side, Grasp], start: Array, poses: Array) -> tuple[Array, Array]:
    """Return the (K, 3) rotation vectors from `start` to (K, 4, 4) poses, and the (K,) worst discomfort on the way.

    A turn goes the long way round if that is easier for the wrists.
    """
    short = Rotation.from_matrix(poses[:, :3, :3] @ start[:3, :3].T).as_rotvec()
    angles = length(short)[:, None]
    turns = np.stack(
        [short, np.where(angles > LARGE_TURN, short * (1 - 2 * np.pi / np.maximum(angles, LARGE_TURN)), short)]
    )
    shares, pivot = np.array(JUDGED_SHARES)[:, None], pivot_of(grasps)
    rotations = Rotation.from_rotvec((turns[..., None, :] * shares).reshape(-1, 3)).as_matrix()
    rotations = rotations.reshape(2, -1, 3, 3, 3) @ start[:3, :3]
    places = transform(start, pivot[None]) * (1 - shares) + transform(poses, pivot[None]) * shares
    between = rigid(rotations, places - rotations @ pivot)
    worst = LONG_WAY_COST * length(turns) - LONG_WAY_COST * angles[:, 0]
    for side, grasp in grasps.items():
        held = grasp.posture[0].moved(between)
        worst += workspace.arm(side).discomfort(held.rotation, held.position).max(axis=-1)
    return turns[worst.argmin(axis=0), np.arange(len(poses))], worst.min(axis=0)


def easiest_turning(workspace: Workspace, grasps: dict[Side, Grasp], way: Glide, before: Array) -> Glide:
    """Return the glide, with its turn made earlier or later if the usual timing would overstrain a wrist.

    `before` is the (T, 4, 4) poses that earlier segments give the prop meanwhile.
    """

    def strain(glide: Glide) -> float:
        poses = glide(np.linspace(0, 1, len(before)), before)
        held = {side: grasp.posture.moved(poses) for side, grasp in grasps.items()}
        return max(workspace.arm(side).strain(hand.rotation, hand.position).max() for side, hand in held.items())

    if strain(way) < MOST_STRAIN:
        return way
    windows = (EARLIEST_TURN, EARLY_TURN, (LATE_TURN_STARTS, LATE_TURN_ENDS if way.lands else 1.0))
    return min(
        [way, *(replace(way, turning=partial(ease, start=start, end=end)) for start, end in windows)], key=strain
    )
