"""An armature as plain bones that move and turn, with no controls and no constraints.

They never scale: no format has the shear that a stretched bone gives its children, and Blender's USD exporter drops
changes of scale below 1%. Shape keys make up the difference, in `drift`.
"""

from __future__ import annotations

import bpy
import numpy as np
from mathutils import Matrix

from ...engine.arrays import Array, rigid, transform
from ..bake.temp_scene import temp_scene
from .keys import Values, transform_values
from .scratch import Scratch
from .sockets import Socket
from .transforms import ancestors, split

SHORTEST = 1e-4  # metres: Blender deletes a bone that has no length
SOCKET_LENGTH = 0.05  # metres
# Blender's FBX importer pins a bone that lies just in line with its parent, so one that slides is set a hair aside.
SLIDE, ASIDE = 2e-5, 3e-5  # metres

Matrices = dict[bpy.types.Bone, Array]


def copy_skeleton(
    context: bpy.types.Context,
    scratch: Scratch,
    rig: bpy.types.Object,
    poses: Array,
    resize: Array,
    sockets: list[Socket],
) -> tuple[bpy.types.Object, Values]:
    """Return the copy and its pose at each frame.

    `resize` is an even scale, from the armature's space to the copy's.
    """
    rests, paths = {}, {}
    for bone in _needed(rig.data, {socket.bone for socket in sockets}):
        rest = np.array(bone.matrix_local, float)
        rests[bone] = rigid(rest[:3, :3], transform(resize, rest[None, :3, 3])[0])
        pose = poses[:, rig.pose.bones.find(bone.name)]
        heads, turns, _ = split(resize @ pose @ np.linalg.inv(resize @ rest) @ rests[bone])
        paths[bone] = rigid(turns, heads)
    for bone in [bone for bone in rests if bone.parent and np.abs(_basis(bone, rests, paths)[:, :3, 3]).max() > SLIDE]:
        aside = rigid(np.eye(3), [ASIDE * (1 + len(ancestors(bone)) % 2), 0, 0])  # unlike its parent's
        rests[bone], paths[bone] = rests[bone] @ aside, paths[bone] @ aside

    offsets = {socket: socket.offsets(paths[rig.data.bones[socket.bone]]) for socket in sockets}
    copy = _armature(context, scratch, rests, abs(resize[0, 0]), {socket: each[0] for socket, each in offsets.items()})
    values: Values = {}
    for bone in rests:
        values |= transform_values(copy.pose.bones[bone.name], _basis(bone, rests, paths))
    for socket, each in offsets.items():
        values |= transform_values(copy.pose.bones[socket.name], np.linalg.inv(each[0]) @ each)
    return copy, values


def _basis(bone: bpy.types.Bone, rests: Matrices, paths: Matrices) -> Array:
    """Return the bone's (T, 4, 4) path, from where its parent alone would carry it."""
    carried = paths[bone.parent] @ np.linalg.inv(rests[bone.parent]) @ rests[bone] if bone.parent else rests[bone]
    return np.linalg.inv(carried) @ paths[bone]


def _armature(
    context: bpy.types.Context, scratch: Scratch, rests: Matrices, size: float, sockets: dict[Socket, Array]
) -> bpy.types.Object:
    """Return an armature with some bones, and with sockets at their (4, 4) offsets from the hands."""
    armature = scratch.own(bpy.data.armatures.new("Handful Export"))
    copy = scratch.add(armature)
    with temp_scene(context, armature):
        bpy.ops.object.editmode_toggle()
        for bone in rests:
            made = armature.edit_bones.new(bone.name)
            made.tail.y = max(bone.length * size, SHORTEST)
            made.matrix, made.use_deform = Matrix(rests[bone]), bone.use_deform
            made.parent = armature.edit_bones[bone.parent.name] if bone.parent else None
        for socket, offset in sockets.items():
            made, hand = armature.edit_bones.new(socket.name), armature.edit_bones[socket.bone]
            made.tail.y = SOCKET_LENGTH
            made.matrix, made.use_deform, made.parent = hand.matrix @ Matrix(offset), False, hand
        bpy.ops.object.editmode_toggle()
    scratch.scene.view_layers[0].update()  # which gives the copy its pose
    return copy


def _needed(armature: bpy.types.Armature, hands: set[str]) -> list[bpy.types.Bone]:
    """Return the bones that deform, some hands, and those above them. Parents come first."""
    needed = {kin for bone in armature.bones if bone.use_deform for kin in (bone, *ancestors(bone))}
    hands_too = {kin for bone in armature.bones if bone.name in hands for kin in (bone, *ancestors(bone))}
    return [bone for bone in armature.bones if bone in needed or bone in hands_too or not needed]
