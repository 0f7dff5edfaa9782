"""Adding a change of grip to the builder."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from ...arrays import UP, Array, rigid, transform
from ...grasp.search import Grasp
from ...hand.paths import HandPath, backwards
from ...hand.skeleton import Side
from ..builder import MotionBuilder
from ..regrip import progress
from ..transport import Glide

TABLE_CLEARANCE = 0.02  # metres under the prop as it swings
CLEAR_FROM = 0.35  # the share of the swing after which that is tested
SECONDS, SECONDS_PER_RADIAN = 0.5, 0.13  # that a slide takes, and more by how far the prop turns in the hand
SWING_POSES = 7  # at which the swing is tried
RISES, RISING_SECONDS = np.array([0, 0.06, 0.12, 0.2]), 0.5  # metres that the prop may first go up, and the time for it
OVERLAP, EARLY = 0.15, 0.2  # seconds that it may share with the next move, and with the last


def _swung(builder: MotionBuilder, old: Grasp, new: Grasp) -> tuple[Glide, Array]:
    """Return the prop's way from one grasp into another with the wrist about still, and (T, 4, 4) poses along it."""
    workspace, shares = builder.workspace, np.linspace(0, 1, SWING_POSES)
    wrists = [rigid(held.posture.rotation[0], held.posture.position[0]) for held in (old, new)]
    # A vessel would spill, so the hand moves instead.
    target = builder.pose.copy() if workspace.parts.opening else builder.pose @ wrists[0] @ np.linalg.inv(wrists[1])
    swing, before = (
        Glide(builder.pose, target, old.centre, turning=progress),
        np.tile(builder.pose, (SWING_POSES, 1, 1)),
    )
    if workspace.table_height is not None:
        lowest = transform(swing(shares, before)[shares > CLEAR_FROM], workspace.prop.outline)[..., 2].min()
        target[2, 3] += 2 * max(workspace.table_height + TABLE_CLEARANCE - lowest, 0)
    return swing, swing(shares, before)


def settle(builder: MotionBuilder, side: Side, grasp: Grasp, path: HandPath) -> None:
    """Slide the prop into another grasp, in the air. It first goes higher if it would swing into something."""
    old = builder.grasps[side]
    grasp = grasp if old.entry is None else replace(grasp, entry=old.entry)
    swing, poses = _swung(builder, old, grasp)
    if builder.workspace.is_cluttered:
        load, lifts = builder.load(), rigid(np.eye(3), RISES[:, None] * UP)
        number = next((n for n, lift in enumerate(lifts) if load.intrusion(lift @ poses).max() <= 0), 0)
        if number:
            builder.carry(lifts[number] @ builder.pose, RISING_SECONDS)
            swing, _ = _swung(builder, old, grasp)
    turn = Rotation.from_matrix(old.posture.rotation[0].T @ grasp.posture.rotation[0]).magnitude()
    seconds = SECONDS + SECONDS_PER_RADIAN * turn
    start = builder.move_prop(swing, seconds, OVERLAP, EARLY)
    builder.ways_back[grasp] = old, backwards(path)
    builder.slide(side, path, start, seconds, grasp)
