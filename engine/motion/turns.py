"""Turning the prop, on its way between two poses, as the holding wrists can."""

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


def pivot_of(grasps: dict[Side, Grasp]) -> Array:
    """The point of the prop that the hands carry it by."""
    return np.mean([grasp.centre for grasp in grasps.values()], axis=0)


def turns_to(workspace: Workspace, grasps: dict[Side, Grasp], start: Array, poses: Array) -> tuple[Array, Array]:
    """The turn to each of (K, 4, 4) poses, the long way round if the wrists need it, and its worst discomfort."""
    short = Rotation.from_matrix(poses[:, :3, :3] @ start[:3, :3].T).as_rotvec()
    angles = length(short)[:, None]
    turns = np.stack([short, np.where(angles > 2, short * (1 - 2 * np.pi / np.maximum(angles, 2)), short)])
    shares, pivot = np.array([0.25, 0.5, 0.75])[:, None], pivot_of(grasps)
    rotations = Rotation.from_rotvec((turns[..., None, :] * shares).reshape(-1, 3)).as_matrix()
    rotations = rotations.reshape(2, -1, 3, 3, 3) @ start[:3, :3]
    places = transform(start, pivot[None]) * (1 - shares) + transform(poses, pivot[None]) * shares
    between = rigid(rotations, places - rotations @ pivot)
    worst = 0.3 * length(turns) - 0.3 * angles[:, 0]
    for side, grasp in grasps.items():
        held = grasp.posture[0].moved(between)
        worst += workspace.arm(side).discomfort(held.rotation, held.position).max(axis=-1)
    return turns[worst.argmin(axis=0), np.arange(len(poses))], worst.min(axis=0)


def easiest_turning(workspace: Workspace, grasps: dict[Side, Grasp], way: Glide, before: Array) -> Glide:
    """A wrist that the usual timing would overstrain on the way turns the prop sooner or later instead."""

    def strain(glide: Glide) -> float:
        poses = glide(np.linspace(0, 1, len(before)), before)
        held = {side: grasp.posture.moved(poses) for side, grasp in grasps.items()}
        return max(workspace.arm(side).strain(hand.rotation, hand.position).max() for side, hand in held.items())

    if strain(way) < 0.93:
        return way
    windows = ((0.05, 0.55), (0.05, 0.75), (0.3, 0.85 if way.lands else 1.0))
    return min(
        [way, *(replace(way, turning=partial(ease, start=start, end=end)) for start, end in windows)], key=strain
    )
