"""Which bones of a hand's rig are MANO's sixteen, whatever the user has renamed them to."""

from __future__ import annotations

import bpy

from ...engine.hand.skeleton import BONES, FINGERS
from .. import names


def given_names(rig: bpy.types.Object) -> list[str]:
    """Return the names that Handful gave to the bones, in the order of BONES."""
    return [names.bone(rig[names.SIDE], name) for name in BONES]


def bone_names(rig: bpy.types.Object) -> dict[str, str]:
    """Return the present name of each of BONES, in that order. Empty if the rig has lost any of them.

    The wrist is the bone with five chains of three under it. Blender keeps a bone's children in the order in which
    they were made, so the fingers are in MANO's order and come before any bones that the user has added.
    """
    given, bones = given_names(rig), rig.data.bones
    if all(name in bones for name in given):
        return dict(zip(BONES, given))
    for wrist in bones:
        fingers = [chain for child in wrist.children if (chain := _finger(child))][: len(FINGERS)]
        if len(fingers) == len(FINGERS):
            return dict(zip(BONES, [wrist.name, *(name for chain in fingers for name in chain)]))
    return {}


def pose_bones(rig: bpy.types.Object) -> dict[str, bpy.types.PoseBone]:
    """Return the pose bones, under the keys of `bone_names`."""
    return {bone: rig.pose.bones[name] for bone, name in bone_names(rig).items()}


def _finger(first: bpy.types.Bone) -> list[str]:
    chains = ([first.name, second.name, third.name] for second in first.children for third in second.children)
    return next(chains, [])
