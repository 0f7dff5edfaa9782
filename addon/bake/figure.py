"""The bundled body as an ordinary character: an armature, and a clothed skin that it bends."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

import bpy
import numpy as np

from ...engine.arrays import Array
from ...engine.hand.skeleton import FINGERS
from .. import names
from ..scene.performer import Footing
from ..scene.units import metres_per_unit
from .collection import add_object
from .shaders import shader_inputs
from .skin import SKIN_COLOUR
from .temp_scene import temp_scene
from .transaction import Transaction

BODY = Path(__file__).parents[2] / "assets" / "body.npz"  # tools/build_body.py says what it holds
NAME = "Performer"
# The linear colour and the roughness of each material.
PAINTS = {
    "Skin": (SKIN_COLOUR[:3], 0.55),
    "Shirt": ((0.27, 0.065, 0.06), 0.9),
    "Trousers": ((0.045, 0.055, 0.085), 0.9),
    "Shoes": ((0.16, 0.1, 0.065), 0.7),
    "Soles": ((0.7, 0.68, 0.62), 0.8),
    "Hair": ((0.055, 0.032, 0.02), 0.75),
    "Eye White": ((0.8, 0.77, 0.73), 0.2),
    "Iris": ((0.07, 0.04, 0.02), 0.2),
    "Pupil": ((0.004, 0.004, 0.004), 0.2),
}
# Bone collections, by the starts of their names. Drawn in front of the skin, they would hide the gaze and the grip.
HIDDEN_BONES = {"Face": ("eye", "jaw"), "Fingers": FINGERS}
CREASE = np.radians(70)  # hems and soles are as sharp
SAME_JOINT = 1e-6  # metres

Body = Mapping[str, Array]


def load_body() -> Body:
    with np.load(BODY) as file:
        return dict(file)


def add_figure(
    context: bpy.types.Context, transaction: Transaction, footing: Footing, name: str = "", body: Body | None = None
) -> bpy.types.Object:
    """Add the body, or a part of it, and return its armature, whose origin is on the floor between the feet.

    Neither object has a role, so both count as the user's own.
    """
    unit, body = metres_per_unit(context.scene), body or load_body()
    armature = transaction.created(bpy.data.armatures.new(name or NAME))
    figure = add_object(context, transaction, name or NAME, armature, None)
    _add_bones(context, armature, body, unit)
    _add_skin(context, transaction, figure, body, unit)
    figure.location, figure.rotation_euler.z, figure.scale = footing.floor / unit, footing.heading, [footing.size] * 3
    armature.display_type, figure.show_in_front, figure[names.BODY] = "STICK", True, True
    return figure


def _add_bones(context: bpy.types.Context, armature: bpy.types.Armature, body: Body, unit: float) -> None:
    with temp_scene(context, armature):
        bpy.ops.object.editmode_toggle()
        for name, parent, head, tail, front in zip(*map(body.get, ("bones", "parents", "heads", "tails", "fronts"))):
            bone = armature.edit_bones.new(name)
            bone.head, bone.tail, bone.parent = head / unit, tail / unit, armature.edit_bones.get(parent)
            bone.align_roll(front)
            bone.use_connect = bool(bone.parent) and (bone.parent.tail - bone.head).length * unit < SAME_JOINT
        bpy.ops.object.editmode_toggle()
    groups = {name: armature.collections.new(name) for name in ("Body", *HIDDEN_BONES)}
    for bone in armature.bones:
        group = next((name for name, starts in HIDDEN_BONES.items() if bone.name.startswith(starts)), "Body")
        groups[group].assign(bone)
    for name in HIDDEN_BONES:
        groups[name].is_visible = False
        if not groups[name].bones:
            armature.collections.remove(groups[name])


def _add_skin(
    context: bpy.types.Context, transaction: Transaction, figure: bpy.types.Object, body: Body, unit: float
) -> None:
    mesh = transaction.created(bpy.data.meshes.new(f"{figure.name} Skin"))
    faces = [list(dict.fromkeys(quad)) for quad in body["quads"].tolist()]  # a triangle repeats a corner
    mesh.from_pydata((body["vertices"] / unit).tolist(), [], faces, shade_flat=False)
    mesh.set_sharp_from_angle(angle=CREASE)
    for paint in body["paint_names"]:
        mesh.materials.append(_material(transaction, f"{figure.name} {paint}", *PAINTS[paint]))
    mesh.polygons.foreach_set("material_index", body["paints"].astype(np.int32))
    skin = add_object(context, transaction, mesh.name, mesh, None)
    skin.parent, skin.color = figure, SKIN_COLOUR
    skin.lock_location = skin.lock_rotation = skin.lock_scale = (True,) * 3  # it is the armature that is moved
    skin.modifiers.new("Armature", "ARMATURE").object = figure
    for bone, weights in zip(body["bones"], body["weights"] / body["weights"].sum(axis=0)):
        add, members = skin.vertex_groups.new(name=bone).add, np.flatnonzero(weights)
        for vertex, weight in zip(members.tolist(), weights[members].tolist()):
            add((vertex,), weight, "REPLACE")


def _material(transaction: Transaction, name: str, colour: tuple[float, ...], roughness: float) -> bpy.types.Material:
    material = transaction.created(bpy.data.materials.new(name))
    material.diffuse_color, material.roughness = (*colour, 1), roughness
    shader = shader_inputs(material)
    shader["Base Color"].default_value, shader["Roughness"].default_value = (*colour, 1), roughness
    return material
