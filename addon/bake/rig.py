"""A hand model as an armature."""

from __future__ import annotations

import math

import bpy
import numpy as np

from ...engine.hand.model import HandModel
from ...engine.hand.model_file import SAME_JOINTS
from ...engine.hand.skeleton import BONES, PARENTS
from .. import names
from ..changes.checksums import remember
from ..scene.bones import pose_bones
from ..scene.hands import BETAS, has_rest_pose, is_whole, read_betas, read_scale
from ..scene.units import metres_per_unit
from .collection import add_object
from .skin import add_skin
from .temp_scene import temp_scene
from .transaction import Transaction

SAME_SIZE = 1e-4  # relative: more than the rounding of a rig's matrix


def fits(scene: bpy.types.Scene, rig: bpy.types.Object, model: HandModel) -> bool:
    return is_model(rig, model) and math.isclose(read_scale(scene, rig), model.scale, rel_tol=SAME_SIZE)


def is_model(rig: bpy.types.Object, model: HandModel) -> bool:
    """Return whether a rig is of this hand, at any size."""
    same_hand = (rig[names.SIDE], rig[names.MODEL], read_betas(rig)) == (model.side, model.name, model.betas)
    if not (same_hand and is_whole(rig) and has_rest_pose(rig)):
        return False
    heads = np.array([bone.bone.head_local for bone in pose_bones(rig).values()]) / rig[names.SCALE]
    return not model.betas or np.allclose(heads, model.joints / model.scale, atol=SAME_JOINTS)  # or another MANO file


def add_rig(
    context: bpy.types.Context,
    transaction: Transaction,
    model: HandModel,
    collection: bpy.types.Collection | None = None,
) -> bpy.types.Object:
    """Return an armature with its skin, at the origin and at a scale of one."""
    model = model.scaled(1 / metres_per_unit(context.scene))
    armature = transaction.created(bpy.data.armatures.new(names.rig(model.side)))
    rig = add_object(context, transaction, names.rig(model.side), armature, "rig", collection)
    _add_bones(context, armature, model)
    rig[names.SIDE], rig[names.MODEL], rig[names.SCALE] = model.side, model.name, float(model.scale)
    if model.betas:
        rig[BETAS] = model.betas
    add_skin(context, transaction, rig, model)
    for finger_bone in rig.pose.bones[1:]:
        finger_bone.rotation_mode = "XYZ"  # X curls and Z spreads; Y, the axis that could lock, hardly turns
    for obj in names.with_skins(rig):
        remember(obj)
    return rig


def name_rig(rig: bpy.types.Object, name: str) -> None:
    """Name a rig, its skin and their data."""
    for obj in names.with_skins(rig):
        obj.name = obj.data.name = name if obj == rig else f"{rig.name} Skin"
        remember(obj, ["name"])


def _add_bones(context: bpy.types.Context, armature: bpy.types.Armature, model: HandModel) -> None:
    with temp_scene(context, armature):
        bpy.ops.object.editmode_toggle()
        bones = [armature.edit_bones.new(names.bone(model.side, name)) for name in BONES]
        for bone, parent, head, tail, curl in zip(bones, PARENTS, model.joints, model.tails, model.curl_axes):
            bone.head, bone.tail = head, tail
            bone.align_roll(np.cross(curl, tail - head))
            bone.parent = bones[parent] if parent >= 0 else None
            bone.use_connect = parent > 0
            bone.use_local_location = parent >= 0  # so the wrist's location curves are the world's X, Y and Z
        bpy.ops.object.editmode_toggle()
