"""Laying a relaxed stance under the transfers of a character that stands in a T-pose or an A-pose."""

from __future__ import annotations

import bpy
import numpy as np

from ...engine.body.anatomy import Anatomy
from ...engine.body.performing import hand_scale
from ...engine.body.stance import is_unposed, relaxed_arm
from ..bake.transaction import Transaction
from . import layer
from .keys import Puppet, switch_paths
from .sampling import Rehearsal
from .shot import Setting
from .trial import tried_spells

UNPOSED = 0.1  # radians by which a finger may be off its rest pose, and still be curled with the rest


def relax(
    transaction: Transaction,
    scene: bpy.types.Scene,
    room: Rehearsal,
    armature: bpy.types.Object,
    anatomy: Anatomy,
    setting: Setting,
) -> list[bpy.types.NlaStrip]:
    """Lower the arms that the user has not posed, at all frames. Return the earlier stances, which are now muted.

    A stance that the user has edited or muted stays as it is.
    """
    earlier = layer.stances(armature)
    if any(strip.mute or layer.is_edited(strip) for strip in earlier):
        return []
    for strip in earlier:
        transaction.set(strip, "mute", True)
    frames = setting.frames[:1]
    own = room.sample(armature, anatomy.watched, frames)
    limbs = [limb for limb in anatomy.limbs.values() if setting.acting.trunk and is_unposed(anatomy, limb, own.world)]
    goals = {
        bone: goal for limb in limbs for bone, goal in relaxed_arm(anatomy, setting.physique, limb, own.world).items()
    }
    paths = [path for limb in limbs for path in switch_paths(armature, limb).values()]
    switches = {path: np.array([float(room.posed(armature).path_resolve(path))]) for path in paths}
    puppet = Puppet(armature, anatomy, goals, hand_scale(anatomy, own.world), own, switches)
    for limb in limbs:
        fingers = {
            control for control, bone in limb.keyed.items() if any(bone in c for c in limb.bones.fingers.values())
        }
        posed = fingers & anatomy.skeleton.animated or any(
            np.abs(own.basis[bone][0, :3, :3] - np.eye(3)).max() > UNPOSED for bone in fingers
        )
        puppet.add_limb(limb, np.ones(1), np.full(1, not posed, float), np.ones(1))
    puppet.bones = {bone: keyed for bone, keyed in puppet.bones.items() if puppet.moves(bone)}
    if puppet.bones:
        [[spell]] = tried_spells(transaction, scene, room, [puppet], frames, False)
        layer.lay_stance(transaction, armature, spell)
    return earlier
