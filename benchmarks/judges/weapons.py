"""Whether a weapon or a long tool ends in a fist round its grip, the right way round."""

from __future__ import annotations

import re

import bpy
import numpy as np

from handful.engine.arrays import Array, length, unit

from .shots.contacts import TOUCH, Contacts
from .shots.footage import Fault

THUMB = re.compile(r"thumb|finger0", re.IGNORECASE)
OFF_THE_GRIP = 0.045  # metres from the middle of the fingers' joints to the grip's axis
SAME_JOINT = 1e-3  # metres


def grip_faults(
    scene: bpy.types.Scene, contacts: Contacts, name: str, grip: Array, muzzle: Array | None
) -> list[Fault]:
    """Return what is wrong at the last frame, where the grip has those (2, 3) ends and a gun points along `muzzle`."""
    last, along = contacts.footage.frame_count - 1, grip[1] - grip[0]
    scene.frame_set(scene.frame_end)
    rigs = [obj for obj in scene.objects if obj.type == "ARMATURE"]
    thumbs = np.array([rig.matrix_world @ x.head for rig in rigs for x in rig.pose.bones if THUMB.search(x.name)])
    found = "no hand is round the grip"
    for limb in (limb for limb in contacts.footage.limbs if contacts.grips[limb, name].gaps[last] < TOUCH):
        wrist, joints = limb.joints[last, 0], limb.joints[last, 1 : -1 if limb.arm else None]
        is_thumb = length(joints[:, None] - thumbs).min(axis=1) < SAME_JOINT
        fist = joints[~is_thumb].mean(axis=0)
        nearest = grip[0] + np.clip((fist - grip[0]) @ along / (along @ along), 0, 1) * along
        if length(fist - nearest) < OFF_THE_GRIP:
            is_upright = (joints[is_thumb].mean(axis=0) - fist) @ along > 0
            if is_upright and (muzzle is None or unit(nearest - wrist) @ muzzle > 0.5):
                return []
            found = "the hand is the wrong way round"
    return [Fault("grip", found, last)]
