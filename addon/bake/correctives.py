"""MANO's pose correctives as shape keys, driven by the finger bones."""

from __future__ import annotations

import bpy
import numpy as np

from ...engine.arrays import Array
from ...engine.hand.model import HandModel
from ...engine.hand.skeleton import BONES
from .. import names

# The entries of a rotation less the identity, from its quaternion. Blender evaluates such simple expressions itself,
# so they work where scripts may not run.
ENTRIES = {
    "XX": "-2 * (y * y + z * z)",
    "XY": "2 * (x * y - w * z)",
    "XZ": "2 * (x * z + w * y)",
    "YX": "2 * (x * y + w * z)",
    "YY": "-2 * (x * x + z * z)",
    "YZ": "2 * (y * z - w * x)",
    "ZX": "2 * (x * z - w * y)",
    "ZY": "2 * (y * z + w * x)",
    "ZZ": "-2 * (x * x + y * y)",
}


def add_correctives(skin: bpy.types.Object, rig: bpy.types.Object, model: HandModel, correctives: Array) -> None:
    """Nine keys for each finger bone. MANO's are for a turn about the hand's axes, and these about the bone's own."""
    skin.shape_key_add(name="Basis", from_mix=False)
    for name, shifts in zip(BONES[1:], correctives.reshape(15, 9, -1)):
        bone = rig.data.bones[names.bone(model.side, name)]
        axes = np.array(bone.matrix_local.to_3x3())
        for (entry, expression), shift in zip(ENTRIES.items(), np.kron(axes, axes).T @ shifts):
            key = skin.shape_key_add(name=f"{bone.name} {entry}", from_mix=False)
            key.data.foreach_set("co", (model.vertices.ravel() + shift).astype(np.float32))
            key.slider_min, key.value = -2, 0
            _drive(key, rig, bone.name, expression)


def _drive(key: bpy.types.ShapeKey, rig: bpy.types.Object, bone: str, expression: str) -> None:
    curve = key.driver_add("value")
    curve.keyframe_points.clear()  # a new driver's two keys would snap values that are near them
    for letter in sorted(set(expression) & set("wxyz")):
        variable = curve.driver.variables.new()
        variable.name, variable.type = letter, "TRANSFORMS"
        target = variable.targets[0]
        target.id, target.bone_target, target.transform_space = rig, bone, "LOCAL_SPACE"
        target.rotation_mode, target.transform_type = "QUATERNION", f"ROT_{letter.upper()}"
    curve.driver.expression = expression
