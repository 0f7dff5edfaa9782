"""The fists in which a weapon or a long tool is worked, and how a second hand joins the first."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from ...arrays import Array, rigid, transform
from ...grasp.holds import IN_LOOPS, Hold, leading_hold, second_hold
from ...grasp.loops import looped
from ...grasp.search import MOST_STRAIN, Grasp, search_at
from ...grasp.stability import MOST_FORCE, NO_CONTACTS, grip_force
from ...grasp.surroundings import Surroundings
from ...hand.crossing import FINGER_GAP, finger_gap
from ...hand.joints import Posture, linkage_of
from ...hand.skeleton import Side, other_side
from ...hand.skinning import bone_ends
from ..builder import MotionBuilder

WRIST_HEIGHT, UNDER_THE_TABLE = 0.015, 300.0  # metres that a wrist needs over a support, and the cost of each it lacks
EFFORT_SHARE = 0.22  # of an arm's discomfort that counts against a fist, since the pose can still give way
FIRST_ROLLS = np.radians([0, -25, 25])  # about a handle, between the first touch and the fist
EXACT_SHARE = 0.25  # of a taking's awkwardness that is the fist's own, which is soon carried away
APART = FINGER_GAP + 0.0008  # metres between two digits of a fist, which leaves some for closing and retargeting
NO_WEIGHT = np.zeros((0, 3))


def hold_of(builder: MotionBuilder, side: Side, lead: Side) -> Hold | None:
    """Return a hand's hold, given which hand leads; or None if the prop has none for it."""
    parts, handedness = builder.workspace.parts, builder.bodies[side].model.handedness
    return leading_hold(parts, handedness) if side == lead else second_hold(parts, handedness)


def awkwardness(builder: MotionBuilder, side: Side, hands: Posture, pose: Array) -> Array:
    """Return the (K,) cost of some hands on a prop that rests in a pose: for the arm, the support and obstacles."""
    workspace, held = builder.workspace, hands.moved(pose)
    costs = workspace.arm(side).discomfort(held.rotation, held.position)
    costs = costs + workspace.arm_blockage(side, held, builder.present)
    if workspace.table_height is None:
        return costs
    support = transform(pose, builder.shape.outline)[:, 2].min()
    return costs + UNDER_THE_TABLE * np.maximum(support + WRIST_HEIGHT - held.position[:, 2], 0)


def awkwardness_of_taking(builder: MotionBuilder, side: Side, hold: Hold, pose: Array) -> Array:
    """Return the (K,) `awkwardness` of a hold's ways round, for a hand that may still be rolled as it first touches."""
    turns = Rotation.from_rotvec(FIRST_ROLLS[:, None] * hold.handle.axis).as_matrix()
    rolls = rigid(turns, hold.handle.centre - turns @ hold.handle.centre)
    exact, *rolled = (awkwardness(builder, side, hold.postures.moved(roll), pose) for roll in rolls)
    return np.asarray(np.minimum(exact, EXACT_SHARE * exact + (1 - EXACT_SHARE) * np.min(rolled, axis=0)))


def fists(
    builder: MotionBuilder,
    side: Side,
    hold: Hold,
    surroundings: Surroundings,
    downs: Array = NO_WEIGHT,
    used_at: Array | None = None,
) -> Iterator[Grasp]:
    """Yield grasps in a hold's first way round.

    With the other hand's, they bear (D, 3) directions of gravity. They suit the arm with the prop `used_at` a pose.
    """
    if hold.style is IN_LOOPS:
        return looped(builder.shape, builder.workspace.parts, builder.bodies[side], hold, surroundings)
    prop, other, arm = builder.shape, builder.grasps.get(other_side(side)), builder.workspace.arm(side)
    objective = replace(hold.objective(prop, downs), helping=other.contacts if other else NO_CONTACTS)

    def effort(postures: Posture) -> Array:
        assert used_at is not None
        held = postures.moved(used_at)
        return EFFORT_SHARE * arm.discomfort(held.rotation, held.position)

    objective = objective if used_at is None else replace(objective, effort=effort)
    builder.work["search"] += 1
    widths = np.array([2 * hold.handle.radius])
    model = builder.bodies[side].model
    found = search_at(prop, builder.bodies[side], objective, surroundings, builder.rng, hold.wrists[:1], widths)
    return (each for each in found if finger_gap(bone_ends(model, linkage_of(model).transforms(each.posture))) > APART)


def bears(builder: MotionBuilder, grasp: Grasp, *poses: Array) -> bool:
    """Return whether one grasp alone can carry the prop in each of some poses."""
    force = grip_force(builder.shape, grasp.contacts, -np.array(poses)[:, 2, :3])
    return bool(force.max() < MOST_STRAIN * MOST_FORCE)


def working_lead(builder: MotionBuilder) -> Side | None:
    """Return the hand that has the prop by its grip in a fist, if one has."""
    parts = builder.workspace.parts
    if parts.handle is None or not (parts.traits.style or parts.traits.has_jaws):
        return None
    held = builder.grasps.items()
    return next(
        (side for side, grasp in held if leading_hold(parts, builder.bodies[side].model.handedness).is_met_by(grasp)),
        None,
    )


def put_first(builder: MotionBuilder, lead: Side) -> None:
    builder.grasps = {lead: builder.grasps[lead]} | builder.grasps
