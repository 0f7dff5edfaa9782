"""An armature as plain bones, with no controls and no constraints."""

from __future__ import annotations

import bpy
import numpy as np
from mathutils import Matrix

from ...engine.arrays import Array, rigid, transform
from ..bake.workshop import workshop
from .keys import Values, transform_values
from .scratch import Scratch
from .transforms import ancestors, nest

SHORTEST = 1e-4  # metres: Blender deletes a bone that has no length


def copy_skeleton(
    context: bpy.types.Context, scratch: Scratch, rig: bpy.types.Object, poses: Array, resize: Array
) -> tuple[bpy.types.Object, Values]:
    """The copy and its pose at each frame. `resize` is an even scale, from the armature's space to the copy's."""
    rests, paths = {}, {}
    for bone in _needed(rig.data):
        rest = np.array(bone.matrix_local, float)
        rests[bone] = rigid(rest[:3, :3], transform(resize, rest[None, :3, 3])[0])
        pose = poses[:, rig.pose.bones.find(bone.name)]
        paths[bone] = resize @ pose @ np.linalg.inv(resize @ rest) @ rests[bone]
    tree = list(nest(paths))

    armature = scratch.own(bpy.data.armatures.new("Handful Export"))
    copy = scratch.add(armature)
    with workshop(context, armature):
        bpy.ops.object.editmode_toggle()
        for bone, parent, _ in tree:
            made = armature.edit_bones.new(bone.name)
            made.tail.y = max(bone.length * abs(resize[0, 0]), SHORTEST)
            made.matrix, made.use_deform = Matrix(rests[bone]), bone.use_deform
            made.parent = armature.edit_bones[parent.name] if parent else None
        bpy.ops.object.editmode_toggle()
    scratch.scene.view_layers[0].update()  # which gives the copy its pose

    values: Values = {}
    for bone, parent, local in tree:
        rest = np.linalg.inv(rests[parent]) @ rests[bone] if parent else rests[bone]
        values |= transform_values(copy.pose.bones[bone.name], np.linalg.inv(rest) @ local)
    return copy, values


def _needed(armature: bpy.types.Armature) -> list[bpy.types.Bone]:
    """The bones that deform, and those above them."""
    needed = {kin for bone in armature.bones if bone.use_deform for kin in (bone, *ancestors(bone))}
    return [bone for bone in armature.bones if bone in needed or not needed]
