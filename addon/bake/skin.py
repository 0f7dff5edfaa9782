"""A hand model's skin as a mesh, bound to its rig."""

from __future__ import annotations

import bpy
import numpy as np

from ...engine.hand.model import HandModel
from ...engine.hand.skeleton import BONES
from .. import names
from .collection import add_object
from .correctives import add_correctives
from .shaders import SHARED_NAMES, find_material, shader_inputs
from .transaction import Transaction

SKIN_COLOUR = (0.62, 0.37, 0.27, 1.0)
SCATTER = 0.003  # metres that red light travels under the skin
CREASE = np.radians(75)  # only the cut end of the wrist is as sharp


def add_skin(context: bpy.types.Context, transaction: Transaction, rig: bpy.types.Object, model: HandModel) -> None:
    name = f"{rig.name} Skin"
    mesh = transaction.created(bpy.data.meshes.new(name))
    mesh.from_pydata(model.vertices.tolist(), [], [*model.quads.tolist(), *model.triangles.tolist()], shade_flat=False)
    mesh.set_sharp_from_angle(angle=CREASE)
    uvs = np.r_[model.quad_uvs.ravel(), model.triangle_uvs.ravel()]
    if uvs.any():
        mesh.uv_layers.new(name="UVMap").uv.foreach_set("vector", uvs.astype(np.float32))
    mesh.materials.append(_material(transaction, model.scale))
    skin = add_object(context, transaction, name, mesh, "skin", rig.users_collection[0])
    skin.parent, skin.color = rig, SKIN_COLOUR  # the colour is for a viewport that shows a heat map
    skin.modifiers.new("Armature", "ARMATURE").object = rig
    for bone, weights in zip(BONES, model.weights.T):
        add = skin.vertex_groups.new(name=names.bone(model.side, bone)).add
        add(np.flatnonzero(weights == 1).tolist(), 1.0, "REPLACE")
        members = np.flatnonzero(weights % 1)
        for vertex, weight in zip(members.tolist(), weights[members].tolist()):
            add((vertex,), weight, "REPLACE")
    if model.correctives is not None:
        add_correctives(skin, rig, model, model.correctives)


def _material(transaction: Transaction, scale: float) -> bpy.types.Material:
    """Return the skin's material. All hands share one, so that a change of skin tone is made once."""
    if material := find_material("material"):
        return material
    material = transaction.created(bpy.data.materials.new(SHARED_NAMES["material"]))
    material[names.ROLE] = "material"
    material.diffuse_color, material.roughness = SKIN_COLOUR, 0.5
    shader = shader_inputs(material)
    shader["Base Color"].default_value = SKIN_COLOUR
    shader["Roughness"].default_value = 0.5
    shader["Subsurface Weight"].default_value = 0.3
    shader["Subsurface Radius"].default_value = (1.0, 0.35, 0.2)
    shader["Subsurface Scale"].default_value = SCATTER * scale
    return material
