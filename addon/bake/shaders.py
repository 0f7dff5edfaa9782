"""Materials and worlds, alike in Blender 4 and 5."""

from __future__ import annotations

import bpy

from .. import names

SHARED_NAMES = {"material": "Handful Skin", "colours": "Handful Photo Colors"}  # by role


def find_material(role: names.Role) -> bpy.types.Material | None:
    """Return a material that many objects share, and not a copy of it that the user has made for one of them."""
    found = (material for material in bpy.data.materials if names.role(material) == role and not material.library)
    return names.original(found, SHARED_NAMES[role])


def shader_inputs(
    owner: bpy.types.Material | bpy.types.World, node_type: str = "BSDF_PRINCIPLED"
) -> bpy.types.NodeInputs:
    """Return the inputs of a new material's or world's shader."""
    if bpy.app.version < (5, 0):
        owner.use_nodes = True
    return next(node for node in owner.node_tree.nodes if node.type == node_type).inputs
