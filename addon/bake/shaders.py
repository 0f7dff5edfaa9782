"""Materials and worlds, alike in Blender 4 and 5."""

from __future__ import annotations

import bpy

from .. import names


def find_material(role: names.Role) -> bpy.types.Material | None:
    return next((found for found in bpy.data.materials if names.role(found) == role and not found.library), None)


def shader_inputs(
    owner: bpy.types.Material | bpy.types.World, node_type: str = "BSDF_PRINCIPLED"
) -> bpy.types.NodeInputs:
    """The inputs of a new material's or world's shader."""
    if bpy.app.version < (5, 0):
        owner.use_nodes = True
    return next(node for node in owner.node_tree.nodes if node.type == node_type).inputs
