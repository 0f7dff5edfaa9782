"""Whether a weapon or a long tool ends in a fist round its grip, the right way round."""

from __future__ import annotations

import re

import bpy
import numpy as np
from scipy.spatial import cKDTree

from handful.engine.arrays import Array, length, unit

from .shots.contacts import TOUCH, Contacts
from .shots.footage import Fault
from .shots.physics import jumps, physical_faults

THUMB = re.compile(r"thumb|finger0", re.IGNORECASE)
NEAR = 0.01  # metres from the prop's points, within which skin holds it
OFF_THE_GRIP = 0.04  # metres from the middle of that skin to the grip's axis
FASTEST = 25.0  # metres a second, of the end of a sword or a bat
SAME_JOINT = 1e-3  # metres


def weapon_faults(contacts: Contacts, name: str) -> list[Fault]:
    """Return the faults that any shot can have, but that the weapon's far end may go as fast as a blow's."""
    faults = [x for x in physical_faults(contacts) if not (x.kind == "jump" and x.detail.startswith(name))]
    return [*faults, *jumps({name: contacts.footage.props[name].box}, contacts.footage.fps, FASTEST)]


def grip_faults(
    scene: bpy.types.Scene, contacts: Contacts, name: str, grip: Array, muzzle: Array | None
) -> list[Fault]:
    """Return what is wrong at the last frame, where the grip has those (2, 3) ends and a gun points along `muzzle`."""
    last, along = contacts.footage.frame_count - 1, grip[1] - grip[0]
    scene.frame_set(scene.frame_end)
    rigs = [obj for obj in scene.objects if obj.type == "ARMATURE"]
    thumbs = np.array([rig.matrix_world @ x.head for rig in rigs for x in rig.pose.bones if THUMB.search(x.name)])
    found, surface = "no hand is round the grip", cKDTree(contacts.footage.props[name].points(last))
    for limb in (limb for limb in contacts.footage.limbs if contacts.grips[limb, name].gaps[last] < TOUCH):
        wrist, joints = limb.joints[last, 0], limb.joints[last, 1 : -1 if limb.arm else None]
        is_thumb = length(joints[:, None] - thumbs).min(axis=1) < SAME_JOINT
        fist = joints[~is_thumb].mean(axis=0)
        skin = limb.hand.points(last)
        middle = skin[surface.query(skin)[0] < NEAR].mean(axis=0)
        nearest = grip[0] + np.clip((middle - grip[0]) @ along / (along @ along), 0, 1) * along
        if length(middle - nearest) < OFF_THE_GRIP:
            reach = unit(fist - wrist)
            is_upright = np.cross(joints[is_thumb].mean(axis=0) - fist, reach) @ np.cross(along, reach) > 0
            if is_upright and (muzzle is None or unit(nearest - wrist) @ muzzle > 0.5):
                return []
            found = "the hand is the wrong way round"
    return [Fault("grip", found, last)]
