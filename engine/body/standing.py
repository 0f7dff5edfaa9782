"""Which parts of a character the user has left for Handful to move."""

from __future__ import annotations

import numpy as np

from ..arrays import UP, Array, frame, length, rigid, unit
from ..scene.blocking import Legs
from . import naming
from .anatomy import OBJECT, Anatomy, Limb
from .bones import Poses, scale_of

UPRIGHT_LEG = np.cos(np.radians(32))  # of a thigh and a shin that stand; a seated or kneeling character's do not
LEVEL_FEET = 0.04  # adult metres between the heights of two ankles that both stand on the floor
ANKLE_HEIGHT = 0.085  # adult metres above the floor, or more if the toes are lower than that
SQUAT = 0.36  # the share of a leg's length by which the hips stay above the ankles in the deepest crouch
DEEPEST_BOW = np.radians(62)  # of the trunk there
HANGS = np.cos(np.radians(30))  # of an arm that hangs, from the shoulder to the wrist


def free_legs(anatomy: Anatomy, poses: Poses) -> Legs | None:
    """Return the legs of a character that stands still in its own animation, in the first of some poses."""
    chains, skeleton = anatomy.chains, anatomy.skeleton
    if not chains.legs or skeleton.legs_in_fk:
        return None
    keyed = {chains.hips, *(bone for leg in chains.legs.values() for bone in leg.keyed)}
    carrying = {OBJECT, *keyed, *(above for bone in keyed for above in skeleton.ancestors(bone))}
    if any(bone in carrying or naming.words(bone) & naming.LEG for bone in skeleton.animated):
        return None
    if any(skeleton[bone].constrained for bone in keyed):
        return None
    size = anatomy.size * float(scale_of(poses[anatomy.chest][0]))
    joints = np.array(
        [[poses[bone][0, :3, 3] for bone in (leg.thigh, leg.shin, leg.foot)] for leg in chains.legs.values()]
    )
    bones, ankles = -np.diff(joints, axis=1), joints[:, 2]
    if unit(bones)[..., 2].min() < UPRIGHT_LEG or np.ptp(ankles[:, 2]) > LEVEL_FEET * size:
        return None
    toes = [poses[leg.toe][0, 2, 3] for leg in chains.legs.values() if leg.toe]
    floor = min([ankles[:, 2].mean() - ANKLE_HEIGHT * size, *toes])
    left = anatomy.turn(poses, chains.hips)[0] @ anatomy.axes[:, 0]
    feet = rigid(size * frame(UP, left)[:, [1, 2, 0]], np.r_[ankles[:, :2].mean(axis=0), floor])
    shoulders = np.mean([poses[limb.bones.upper_arm][0, 2, 3] for limb in anatomy.limbs.values()])
    leg, trunk = length(bones).sum(axis=1).mean(), shoulders - joints[:, 0, 2].mean()
    lowest = ankles[:, 2].mean() - floor + SQUAT * leg + trunk * np.cos(DEEPEST_BOW)
    return Legs(feet, float(leg / size), float((shoulders - floor) / size), float(lowest / size))


def is_still(anatomy: Anatomy, limb: Limb) -> bool:
    """Return whether the user has left an arm without animation."""
    skeleton, arm = anatomy.skeleton, limb.bones
    own = {arm.upper_arm, arm.forearm, arm.hand, *limb.keyed}
    known = naming.UPPER_ARM | naming.FOREARM | naming.HAND
    return not any(
        bone in own or (naming.side_of(bone) == limb.side and naming.words(bone) & known) for bone in skeleton.animated
    )


def is_left_alone(anatomy: Anatomy, limb: Limb) -> bool:
    """Return whether an arm has neither animation nor a constraint of the user's."""
    return is_still(anatomy, limb) and not any(anatomy.skeleton[bone].constrained for bone in limb.keyed)


def hangs_freely(anatomy: Anatomy, limb: Limb, poses: Poses) -> bool:
    """Return whether an arm hangs by the side, with nothing of the user's to keep it there."""
    way: Array = unit(poses[limb.bones.hand][0, :3, 3] - poses[limb.bones.upper_arm][0, :3, 3])
    return is_left_alone(anatomy, limb) and -way[2] > HANGS
