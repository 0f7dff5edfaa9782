"""Laying a weapon or a long tool down from the fists that work it: the far end first, with the palm on top."""

from __future__ import annotations

import numpy as np
from scipy.spatial.transform import Rotation

from ...arrays import UP, Array, length, rigid, transform, unit
from ...errors import DeadEnd
from ...hand.skeleton import Side, other_side
from ..builder import CARRY_SECONDS, MotionBuilder
from ..scripted.put_down import LANDING_SECONDS, YAWS, resting_places
from .fists import awkwardness, bears, hold_of
from .scoop import scoops
from .stances import Poser

ROLLS = np.radians(np.arange(0, 360, 30))  # about its length, at which a prop may be laid down
STEADY = 0.002  # metres by which its middle may then lie higher than it did, without its rolling over
TRIED_POSES, TRIED_PLACES = 3, 2
ROOM = 0.003  # metres that it needs round it


class LayingCosts:
    """In the unit of an arm's discomfort."""

    turn = 0.5  # for each squared radian from the way that it lay
    roll = 0.3  # for each radian that it is rolled over
    crowded = 30.0  # for lying in something
    doubt = 0.5  # the standard deviation of noise, for each failed attempt


def _poses_at(builder: MotionBuilder, place: Array) -> tuple[Array, Array]:
    """Return the (K, 4, 4) poses in which the prop would keep still at a place, and the (K,) cost of each."""
    workspace = builder.workspace
    prop, axis = workspace.prop, unit(place[:3, :3] @ workspace.parts.working_direction * [1, 1, 0])
    middle, support = transform(place, prop.centroid[None])[0], transform(place, prop.hull)[:, 2].min()
    rolled = Rotation.from_rotvec(ROLLS[:, None] * axis).as_matrix() @ place[:3, :3]
    # Rolled about a level line, a tapered prop would stand on its thick end, so it is mirrored about that line instead.
    tips = np.array(
        [
            Rotation.align_vectors(
                place[:3, :3] @ workspace.parts.working_direction, each @ workspace.parts.working_direction
            )[0].as_matrix()
            for each in rolled
        ]
    )
    rolled = tips @ rolled
    heights = -((prop.hull - prop.centroid) @ rolled[:, 2].T).min(axis=0)
    steady = heights < middle[2] - support + STEADY
    yaws = Rotation.from_rotvec(YAWS[:, None] * UP).as_matrix()
    rotations = (yaws[:, None] @ rolled[steady]).reshape(-1, 3, 3)
    middles = np.r_[middle[:2], support] + np.tile(heights[steady], len(YAWS))[:, None] * UP
    costs = LayingCosts.turn * YAWS[:, None] ** 2 + LayingCosts.roll * np.minimum(ROLLS, 2 * np.pi - ROLLS)[steady]
    poses = rigid(rotations, middles - rotations @ prop.centroid)
    points = transform(poses, np.r_[prop.outline[::4], prop.points[::300]]) + 2 * ROOM * UP
    world = workspace.barriers(builder.present + CARRY_SECONDS) + workspace.bodies
    crowded = world.overlap(points, ROOM)[0] > 0 if world else 0.0
    return poses, costs.ravel() + LayingCosts.crowded * crowded


def _keepers(builder: MotionBuilder, pose: Array) -> list[Side]:
    """Return the hands that could lay the prop down alone, or else the one that is nearest to its balance."""
    grasps, centroid = builder.grasps, builder.workspace.prop.centroid
    able = [side for side, grasp in grasps.items() if bears(builder, grasp, builder.pose, pose)]
    return able or [min(grasps, key=lambda side: float(length(grasps[side].centre - centroid)))]


def lay_down(builder: MotionBuilder, target: str | None, back: bool) -> None:
    """Lay the prop on a target, or else on the table, and leave it in the fingertips. Raise `DeadEnd` if none can."""
    options = []
    for _, place in zip(range(TRIED_PLACES), resting_places(builder, target, back)):
        poses, costs = _poses_at(builder, place)
        costs += builder.rng.normal(0, LayingCosts.doubt * builder.setbacks, len(costs))
        for side in _keepers(builder, place):
            hand = builder.grasps[side].posture
            options += [
                (cost + awkwardness(builder, side, hand, pose)[0], side, pose)
                for cost, pose in zip(costs, poses)
                if cost < costs.min() + LayingCosts.crowded / 2
            ]
    for _, side, pose in sorted(options, key=lambda option: option[0])[:TRIED_POSES]:
        hold, fist = hold_of(builder, side, builder.lead), builder.grasps[side]
        if hold is None or (scoop := next(scoops(builder, side, hold, fist, pose), None)) is None:
            continue
        helpers = [other_side(side)] * (len(builder.grasps) == 2)
        if helpers and bears(builder, fist, builder.pose, pose):
            builder.release(helpers.pop())
        Poser.of(builder).carry(scoop.raised, LANDING_SECONDS, lands=True)
        if helpers:
            builder.release(*helpers)
        scoop.down(builder)
        return
    raise DeadEnd("the hand cannot get out from under the prop to put it down")
