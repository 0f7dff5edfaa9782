"""The relaxed stance that takes the place of a T-pose or an A-pose."""

from __future__ import annotations

import numpy as np

from ..arrays import Array, dot, rigid, unit
from ..hand.joints import RELAXED, Posture
from ..hand.orientation import oriented
from .anatomy import Anatomy, Limb
from .arm_ik import arm_motions
from .bones import Poses, inverse, rotation_of, unscaled
from .free_arm import room_for_hips
from .hand import plain_hand
from .physique import Physique
from .posed_body import PosedBody
from .standing import is_still
from .turns import about, matrices_of

AT_REST = np.radians(7)  # by which an arm's bones may differ from the rest pose and count as unposed
SPREAD_OUT = np.sin(np.radians(22))  # the outward share of an arm that is held away from the body
DROOP = 0.09  # radians that a clavicle sinks as an arm comes down from level
SPAN, AHEAD = 0.975, 0.09  # shares of the arm's length from the shoulder to the wrist, and by which that is ahead
LEAST_OUTWARD = 0.1  # and by which it is further out
# As (outwards, back, up).
ELBOW, FINGERS, PALM = np.array([(4.0, 10.0, 0.0), (0.08, -0.22, -1.0), (-1.0, 0.3, 0.0)])


def is_unposed(anatomy: Anatomy, limb: Limb, poses: Poses) -> bool:
    """Return whether an arm is held out as it was modelled, in the first of some poses, and is not animated."""
    arm, chest = limb.bones, anatomy.turn(poses, anatomy.chest)[0]
    way = unit(poses[arm.hand][0, :3, 3] - poses[arm.upper_arm][0, :3, 3]) @ chest @ anatomy.axes
    turns = [anatomy.turn(poses, bone)[0] @ chest.T for bone in (arm.upper_arm, arm.forearm)]
    untouched = all((np.trace(turn) - 1) / 2 > np.cos(AT_REST) for turn in turns)
    return is_still(anatomy, limb) and untouched and abs(way[0]) > SPREAD_OUT


def relaxed_arm(anatomy: Anatomy, physique: Physique, limb: Limb, poses: Poses) -> Poses:
    """Return the world poses of an unposed arm's bones once it hangs at ease, with the fingers a little curled."""
    body, arm, sign = PosedBody.of(anatomy, physique, poses), limb.bones, 1 if limb.side == "left" else -1
    axes = body.axes[0] * [sign, 1, 1]
    if arm.clavicle:
        level = dot(unit(poses[arm.forearm][:, :3, 3] - poses[arm.upper_arm][:, :3, 3]), axes[:, 0])
        droop = matrices_of(sign * DROOP * level[:, None] ** 2 * axes[:, 1])
        poses = anatomy.moved(poses, {arm.clavicle: about(poses[arm.clavicle][:, :3, 3], droop)})

    shoulder, whole = poses[arm.upper_arm][:, :3, 3], body.size * sum(anatomy.arm_lengths)
    hand, rotation = (
        plain_hand(anatomy.skeleton, arm, limb.side),
        oriented(limb.side, axes @ FINGERS, axes @ PALM)[None],
    )

    def wrist_at(outward: float) -> Array:
        return shoulder + whole * axes @ [outward, -AHEAD, -np.sqrt(SPAN**2 - outward**2 - AHEAD**2)]

    centres = hand.centres(Posture(rotation, wrist_at(LEAST_OUTWARD), RELAXED[None]))
    outward = (
        LEAST_OUTWARD + room_for_hips(limb, body, poses, centres, hand.body.bulk.radii, axes[None, :, 0])[0] / whole
    )
    turn = rotation @ hand.rests[0] @ inverse(rotation_of(poses[arm.hand]))
    poses = anatomy.moved(poses, arm_motions(anatomy, limb, poses, wrist_at(outward), turn, axes @ ELBOW))

    goals = {bone: unscaled(poses[bone]) for bone in (*limb.keyed.values(), arm.forearm)}
    curled = hand.poses(Posture(rotation, goals[arm.hand][:, :3, 3], RELAXED[None]))
    return goals | {
        bone: rigid(pose[:, :3, :3], goals[bone][:, :3, 3]) for bone, pose in curled.items() if bone in goals
    }
