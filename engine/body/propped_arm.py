"""An arm that the user has laid on a table or a lap: its hand stays there while the trunk moves."""

from __future__ import annotations

import numpy as np

from ..arrays import length
from .anatomy import Limb
from .arm_ik import arm_motions
from .bones import Poses, inverse, rotation_of
from .free_arm import hand_spheres
from .hand import plain_hand
from .legs import WHOLE_LEG, leg_radii, leg_spheres
from .scenery import Scenery
from .staged import StagedBody
from .standing import is_left_alone

LIES_ON = 0.035  # adult metres from a hand to what it rests on


def is_propped(limb: Limb, staged: StagedBody, scenery: Scenery) -> bool:
    """Return whether a still hand lies on the furniture, at the table's height, or on a thigh that keeps still."""
    body, first = staged.body, {bone: poses[:1] for bone, poses in staged.own.items()}
    if staged.stances.any() or not is_left_alone(body.anatomy, limb):
        return False
    hand, near = plain_hand(body.anatomy.skeleton, limb.bones, limb.side), LIES_ON * body.size
    local, radii = hand_spheres(hand, first)
    wrist = hand.posture({bone: first[bone] for bone in hand.bones.values()})
    centres = wrist.position[:, None] + local @ inverse(wrist.rotation)
    gaps = [scenery.furniture.at(np.zeros(1, int)).closest(centres, near + radii.max())[0] - radii]
    if not scenery.furniture:
        gaps.append(np.abs(centres[..., 2] - radii - scenery.floors[0]))
    for leg in () if staged.legs else body.anatomy.chains.legs.values():
        apart = length(centres[:, :, None] - leg_spheres(leg, first, WHOLE_LEG)[:, None])
        gaps.append((apart - leg_radii(body, WHOLE_LEG)).min(axis=2) - radii)
    return bool(np.min(gaps) < near)


def propped_motions(limb: Limb, staged: StagedBody, posed: Poses) -> Poses:
    """Return the motions of an arm's bones that bring its hand back to where the character's own animation has it."""
    own, carried = staged.own[limb.bones.hand], posed[limb.bones.hand]
    turn = rotation_of(own) @ inverse(rotation_of(carried))
    return arm_motions(staged.body.anatomy, limb, posed, own[:, :3, 3], turn, np.zeros(3))
