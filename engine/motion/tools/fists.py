"""The fists in which a weapon or a long tool is worked, and how a second hand joins the first."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...arrays import Array, transform
from ...grasp.holds import Hold, leading_hold, second_hold
from ...grasp.search import MOST_STRAIN, Grasp, search_at
from ...grasp.stability import MOST_FORCE, NO_CONTACTS, grip_force
from ...grasp.surroundings import Surroundings
from ...hand.joints import Posture
from ...hand.skeleton import Side, other_side
from ..builder import MotionBuilder

WRIST_HEIGHT, UNDER_THE_TABLE = 0.015, 300.0  # metres that a wrist needs over a support, and the cost of each it lacks
NO_WEIGHT = np.zeros((0, 3))


def hold_of(builder: MotionBuilder, side: Side, lead: Side, grasp: Grasp | None = None) -> Hold | None:
    """Return a hand's hold, given which hand leads and perhaps its grasp; or None if the prop has none for it."""
    parts, handedness = builder.workspace.parts, builder.bodies[side].model.handedness
    return leading_hold(parts, handedness) if side == lead else second_hold(parts, handedness, grasp)


def awkwardness(builder: MotionBuilder, side: Side, hands: Posture, pose: Array) -> Array:
    """Return the (K,) cost of some hands on a prop that rests in a pose: for the arm, the support and obstacles."""
    workspace, held = builder.workspace, hands.moved(pose)
    costs = workspace.arm(side).discomfort(held.rotation, held.position)
    costs = costs + workspace.arm_blockage(side, held, builder.present)
    if workspace.table_height is None:
        return costs
    support = transform(pose, workspace.prop.outline)[:, 2].min()
    return costs + UNDER_THE_TABLE * np.maximum(support + WRIST_HEIGHT - held.position[:, 2], 0)


def fists(
    builder: MotionBuilder, side: Side, hold: Hold, surroundings: Surroundings, downs: Array = NO_WEIGHT
) -> Iterator[Grasp]:
    """Yield grasps in a hold's first way round, which bear (D, 3) directions of gravity together with the other hand."""
    prop, other = builder.workspace.prop, builder.grasps.get(other_side(side))
    objective = replace(hold.objective(prop, downs), helping=other.contacts if other else NO_CONTACTS)
    builder.work["search"] += 1
    widths = np.array([2 * hold.handle.radius])
    return search_at(prop, builder.bodies[side], objective, surroundings, builder.rng, hold.wrists[:1], widths)


def bears(builder: MotionBuilder, grasp: Grasp, *poses: Array) -> bool:
    """Return whether one grasp alone can carry the prop in each of some poses."""
    force = grip_force(builder.workspace.prop, grasp.contacts, -np.array(poses)[:, 2, :3])
    return bool(force.max() < MOST_STRAIN * MOST_FORCE)


def working_lead(builder: MotionBuilder) -> Side | None:
    """Return the hand that has the prop by its grip in a fist, if one has."""
    parts = builder.workspace.parts
    held = builder.grasps.items()
    return next(
        (side for side, grasp in held if leading_hold(parts, builder.bodies[side].model.handedness).is_met_by(grasp)),
        None,
    )


def put_first(builder: MotionBuilder, lead: Side) -> None:
    builder.grasps = {lead: builder.grasps[lead]} | builder.grasps
