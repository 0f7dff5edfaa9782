"""Choosing which way and when a carried prop turns, so that the wrists that hold it can follow."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import Array, length, rigid, transform
from ..grasp.search import Grasp
from ..hand.skeleton import Side
from ..maths.easing import arrive, ease
from ..plan.workspace import Workspace
from .transport import Glide

LARGE_TURN = 2  # radians, over which the long way round is tried too
LONG_WAY_COST = 0.3  # in discomfort, of each radian that the long way adds
NOTICED = 0.3  # by which the discomfort on the way may pass that at the ends before a turn is retimed
JUDGED_SHARES = [0.25, 0.5, 0.75]  # of a turn, at which the wrists' discomfort is measured
# Other timings of a turn, in shares of the glide's time.
LAGS = (0.0, 0.6, -0.6)  # of a turn that keeps step with the travel; at 1 it would start from a standstill
NEAR_THE_SUPPORT = 0.12  # the share of the travel in which it fades in or out, so that no edge digs in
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


def _in_step(time: Array, way: Glide, lag: float) -> Array:
    """Return the share of a turn that goes with a glide's travel: behind it by a positive `lag`, or ahead of it."""
    gone = arrive(time, peak_at=way.peak_at).clip(0, 1)
    ends = ease(gone, 0, NEAR_THE_SUPPORT * way.leaves + 1e-9), ease(1 - gone, 0, NEAR_THE_SUPPORT * way.lands + 1e-9)
    return 1 - (1 - (gone - lag * gone * (1 - gone)) * ends[0]) * ends[1]


def easiest_turning(workspace: Workspace, grasps: dict[Side, Grasp], way: Glide, before: Array) -> Glide:
    """Return the glide, with its turn timed otherwise if the usual timing would bend a wrist on the way.

    `before` is the (T, 4, 4) poses that earlier segments give the prop meanwhile.
    """

    def discomforts(glides: list[Glide]) -> Array:
        poses = np.array([glide(np.linspace(0, 1, len(before)), before) for glide in glides])
        held = {side: grasp.posture[0].moved(poses) for side, grasp in grasps.items()}
        return np.max([workspace.arm(side).discomfort(hand.rotation, hand.position) for side, hand in held.items()], 0)

    (usual,) = discomforts([way])
    if usual.max() < max(usual[0], usual[-1]) + NOTICED:
        return way
    windows = (EARLIEST_TURN, EARLY_TURN, (LATE_TURN_STARTS, LATE_TURN_ENDS if way.lands else 1.0))
    timings = [partial(_in_step, way=way, lag=lag) for lag in LAGS]
    timings += [partial(ease, start=start, end=end) for start, end in windows]
    ways = [way, *(replace(way, turning=timing) for timing in timings)]
    return ways[int((np.r_[usual[None], discomforts(ways[1:])] ** 2).mean(axis=1).argmin())]
