"""Things that users do to a hand."""

from contextlib import contextmanager

import bpy
from small_scenes import add, box, choose


@contextmanager
def in_edit_mode(obj):
    selected = bpy.context.selected_objects
    choose(obj)
    bpy.ops.object.mode_set(mode="EDIT")
    yield
    bpy.ops.object.mode_set(mode="OBJECT")
    choose(*selected)


def dress(rig):
    """A shape key, a modifier, a material and a watch, none of which moves the skin. Returns the skin and the watch."""
    [skin] = rig.children
    skin.shape_key_add(name="Basis")
    skin.shape_key_add(name="Veins")
    skin.modifiers.new("Normals", "WEIGHTED_NORMAL")
    skin.data.materials[0] = bpy.data.materials.new("Glove")
    return skin, box("Watch", parent=rig, location=(3, 0, 0))


def add_bone(rig, skin):
    with in_edit_mode(rig):
        rig.data.edit_bones.new("Socket").tail = (0, 0, 0.1)


def drive_a_lamp(rig, skin):
    lamp = add("Lamp", bpy.data.lights.new("Lamp", "POINT"))
    lamp.data.driver_add("energy").driver.variables.new().targets[0].id = rig


def duplicate_skin(rig, skin):
    rig.users_collection[0].objects.link(skin.copy())


def link_to_another_scene(rig, skin):
    bpy.data.scenes.new("Close-up").collection.objects.link(skin)


def move_to_own_collection(rig, skin):
    own, home = bpy.data.collections.new("Cast"), rig.users_collection[0]
    bpy.context.scene.collection.children.link(own)
    for obj in (rig, skin):
        own.objects.link(obj)
        home.objects.unlink(obj)


WORK = {
    "shape key": lambda rig, skin: skin.shape_key_add(),
    "modifier": lambda rig, skin: skin.modifiers.new("Subdivision", "SUBSURF"),
    "preserve volume": lambda rig, skin: setattr(skin.modifiers[0], "use_deform_preserve_volume", True),
    "material": lambda rig, skin: skin.data.materials.__setitem__(0, skin.data.materials[0].copy()),
    "vertex group": lambda rig, skin: skin.vertex_groups.new(name="Nails"),
    "weight": lambda rig, skin: skin.vertex_groups[3].add([0], 0.3, "ADD"),
    "uv": lambda rig, skin: setattr(skin.data.uv_layers[0].uv[5], "vector", (2, 2)),
    "sculpt": lambda rig, skin: setattr(skin.data.vertices[7].co, "x", skin.data.vertices[7].co.x + 1e-5),
    "paint": lambda rig, skin: skin.data.color_attributes.new("Dirt", "BYTE_COLOR", "CORNER"),
    "pass index": lambda rig, skin: setattr(skin, "pass_index", 3),
    "keyed visibility": lambda rig, skin: skin.keyframe_insert("hide_render"),
    "bone": add_bone,
    "bendy bone": lambda rig, skin: setattr(rig.data.bones[2], "bbone_segments", 4),
    "custom shape": lambda rig, skin: setattr(rig.pose.bones[0], "custom_shape", add("Widget")),
    "custom property": lambda rig, skin: rig.pose.bones[4].__setitem__("curl", 0.5),
    "name": lambda rig, skin: setattr(rig, "name", "Hero"),
    "child": lambda rig, skin: add("Ring", parent=skin),
    "constraint elsewhere": lambda rig, skin: setattr(add("Eye").constraints.new("TRACK_TO"), "target", rig),
    "driver elsewhere": drive_a_lamp,
    "duplicate skin": duplicate_skin,
    "second scene": link_to_another_scene,
    "own collection": move_to_own_collection,
}
