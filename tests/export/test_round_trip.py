"""Each format, imported again: every vertex at every frame."""

from pathlib import Path

import bpy
import numpy as np
import pytest
from harness.round_trip import film, film_file, plain, worst_error
from small_scenes import add, another_take, box, choose, key, made, perform, read, snapshot, wire_figure

import handful
from handful.addon.export import export
from handful.addon.photo import record
from handful.addon.photo.bake import bake
from handful.addon.scene.units import frame_rate

MILLIMETRE = 1e-3
SHORT = {"frames": 9, "turn": 4.0}


def assert_comes_back(folder, objects, frames, suffixes=(".glb", ".fbx", ".usdc"), **options):
    """Exactly these meshes are in each file, and exporting has left the scene alone."""
    scene = bpy.context.scene
    rate, state = frame_rate(scene), everything()
    for suffix in suffixes:
        done = export(bpy.context, folder / f"take{suffix}", **options)
        assert (done.frames, done.notes) == (frames, [])
    assert everything() == state
    before = film(objects, frames)
    errors = {}
    for suffix in suffixes:
        after = film_file(folder / f"take{suffix}", frames, rate)
        assert sorted(after) == sorted(before), suffix
        errors |= {(suffix, name): worst_error(before[name], after[name]) for name in before}
    assert not {case: error for case, error in errors.items() if not error < MILLIMETRE}


def everything():
    scene = bpy.context.scene
    settings = scene.frame_start, scene.render.fps, scene.render.fps_base, scene.unit_settings.scale_length
    counts = [len(getattr(bpy.data, kind)) for kind in ("shape_keys", "cameras", "images")]
    return snapshot(), settings, counts, bpy.context.window.scene, bpy.context.view_layer.objects.active


def test_every_format_holds_a_clip(scene, tmp_path):
    scene.render.fps = 24
    prop = box(select=True)
    perform(**SHORT)
    suffixes = (".glb", ".gltf", ".fbx", ".usd", ".usda", ".usdc", ".usdz")
    assert_comes_back(tmp_path, [prop, *made("skin")], range(1, 10), suffixes)
    assert sorted(path.suffix for path in tmp_path.iterdir()) == sorted(suffixes)


def test_chained_takes_of_two_hands_in_centimetres_from_frame_100_at_a_fractional_rate(scene, tmp_path):
    scene.unit_settings.scale_length, scene.render.fps_base = 0.01, 1.001
    scene.frame_set(100)
    prop = box(scale=(100, 100, 100), location=(20, 0, 75), select=True)
    perform(sides=("right", "left"), lets_go=True, **SHORT)
    scene.frame_set(108)
    other = box("Other", scale=(100, 100, 100), location=(-10, 0, 75), select=True)
    perform(read(seed=1), sides=("right", "left"), **SHORT)
    choose()
    scene.frame_set(104, subframe=0.5)
    assert_comes_back(tmp_path, [prop, other, *made("skin")], range(100, 117))


def test_a_prop_of_many_parts_comes_without_its_parent_or_its_cutter(scene, tmp_path):
    table = box("Table", (1, 1, 0.1), (0, 0, -0.05), scale=(1, 2, 1))
    body = box("Body", parent=table, rotation_euler=(0, 0, 0.5), select=True)
    lid = box("Lid", (0.06, 0.08, 0.01), (0, 0, 0.105), parent=body, scale=(-1, 0.8, 1))
    cutter = box("Cutter", (0.1, 0.02, 0.02), parent=body, display_type="WIRE")
    body.modifiers.new("Hole", "BOOLEAN").object = cutter
    cutter.location.x = 0.05
    text = add("Label", bpy.data.curves.new("Label", "FONT"), parent=body, scale=(0.02,) * 3, location=(0, 0, 0.11))
    kit = bpy.data.collections.new("Studs")
    for place in (-0.02, 0.02):
        stud = box("Stud", (0.01,) * 3, location=(place, 0, 0.06))
        scene.collection.objects.unlink(stud)
        kit.objects.link(stud)
    studs = add("Studs", instance_type="COLLECTION", instance_collection=kit, parent=lid)
    choose(body)
    perform(parted="Lid", **SHORT)
    assert made("carrier")
    assert_comes_back(tmp_path, [body, lid, text, studs, *made("skin")], range(1, 10))


def test_a_tied_prop_follows_edited_sparse_keys_and_an_unkeyed_pose_survives(scene, tmp_path):
    prop = box(select=True)
    perform(read(keys="sparse", tie=True), **SHORT)
    (rig,) = made("rig")
    assert prop.constraints
    key(rig, "location", {1: (0, 0, 0), 12: (0.2, 0, 0.1)})
    assert_comes_back(tmp_path, [prop, *made("skin")], range(1, 13))


def test_kept_takes_a_wire_figure_and_the_preview_stay_out(scene, tmp_path):
    prop = box(select=True)
    wire_figure()
    choose(prop)
    perform(sides=("left",), frames=15)
    bpy.ops.handful.keep_take()
    another_take(**SHORT)
    bpy.ops.handful.set_up_preview()
    choose(*scene.objects)
    assert export(bpy.context, tmp_path / "all.glb", "SCENE").names == ["Box", "Right Hand", "Right Hand Skin"]
    assert_comes_back(tmp_path, [prop, *made("skin")], range(1, 10), [".glb"])


@pytest.mark.parametrize("modifier", [None, "TRIANGULATE"])
def test_driven_shape_keys_play_even_below_zero_and_under_a_modifier(scene, tmp_path, modifier):
    prop = box(select=True)
    perform(**SHORT)
    (skin,), (rig,) = made("skin"), made("rig")
    skin.shape_key_add(name="Basis")
    for axis, expression in enumerate(["2 * w", "w - 1"]):
        shape = skin.shape_key_add(name=f"Corrective {axis}", from_mix=False)
        shape.slider_min, shape.slider_max = -2, 2
        for point in shape.data[:500]:
            point.co[axis] += 0.01
        driver = shape.driver_add("value").driver
        variable = driver.variables.new()
        variable.name, driver.expression = "w", expression
        variable.targets[0].id = rig
        variable.targets[0].data_path = 'pose.bones["right_wrist"].rotation_quaternion[0]'
    if modifier:
        skin.modifiers.new("Mine", modifier)
    assert_comes_back(tmp_path, [prop, skin], range(1, 10))


def character():
    """An arm as Mixamo scales and turns one. Its upper bone stretches, and a strip moves the target of its IK."""
    rig = add("Actor", bpy.data.armatures.new("Actor"), select=True, scale=(0.01,) * 3, rotation_euler=(1.57, 0, 0))
    bpy.ops.object.mode_set(mode="EDIT")
    bones = rig.data.edit_bones
    for name, head, tail in (("upper", 0, 30), ("fore", 30, 60), ("target", 60, 70)):
        bone = bones.new(name)
        bone.head, bone.tail = (head, 100, head == 30), (tail, 100, tail == 30)
    bones["fore"].parent, bones["fore"].inherit_scale, bones["target"].use_deform = bones["upper"], "NONE", False
    bpy.ops.object.mode_set(mode="OBJECT")
    reach = rig.pose.bones["fore"].constraints.new("IK")
    reach.target, reach.subtarget = rig, "target"
    key(rig.pose.bones["target"], "location", {1: (0, 0, 0), 9: (10, -25, 10)})
    key(rig.pose.bones["upper"], "scale", {1: (1, 1, 1), 9: (0.8, 1.2, 0.8)})
    key(rig, "location", {1: (0, 0.5, 0), 9: (0.3, 0.5, 0)})
    animation = rig.animation_data
    animation.nla_tracks.new().strips.new("Reach", 3, animation.action)
    animation.action = None
    body = box("Body", (0.6, 0.1, 0.1), (0.3, 0.5, 1))
    for name, members in (("upper", range(4)), ("fore", range(4, 8)), ("target", range(8))):
        body.vertex_groups.new(name=name).add(list(members), 1, "REPLACE")
    body.modifiers.new("Armature", "ARMATURE").object = rig
    bpy.context.scene.frame_set(1)
    body.parent, body.matrix_parent_inverse = rig, rig.matrix_world.inverted()
    return rig, body


def test_a_selected_character_plays_its_strips_and_hidden_hands_stay_out(scene, tmp_path):
    prop = box(select=True)
    perform(**SHORT)
    for hand in (*made("rig"), *made("skin")):
        hand.hide_set(True)
    rig, body = character()
    choose(rig)
    assert_comes_back(tmp_path, [prop, body], range(1, 10))
    assert [bone.name for bone in bpy.data.armatures[0].bones] == ["upper", "fore"]


def test_usd_keeps_a_slow_stretch_of_a_chain_of_bones(scene, tmp_path):
    rig = add("Chain", bpy.data.armatures.new("Chain"), select=True)
    bpy.ops.object.mode_set(mode="EDIT")
    bone = None
    for number in range(12):
        parent, bone = bone, rig.data.edit_bones.new(f"link{number}")
        bone.head.y, bone.tail.y, bone.parent = 0.1 * number, 0.1 * number + 0.1, parent
    bpy.ops.object.mode_set(mode="OBJECT")
    for link in rig.pose.bones:
        key(link, "scale", {1: (1, 1, 1), 5: (1, 1.005, 1)})
    scene.frame_end = 5
    scene.frame_set(1)
    tip = box("Tip", centre=(0, 1.2, 0), parent=rig)
    tip.vertex_groups.new(name="link11").add(list(range(8)), 1, "REPLACE")
    tip.modifiers.new("Armature", "ARMATURE").object = rig
    assert_comes_back(tmp_path, [tip], range(1, 6), [".usdc"])


def test_a_linked_and_overridden_character_keeps_its_names(scene, tmp_path):
    cast = bpy.data.collections.new("Cast")
    for obj in character():
        cast.objects.link(obj)
    bpy.data.libraries.write(str(tmp_path / "cast.blend"), {cast})
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with bpy.data.libraries.load(str(tmp_path / "cast.blend"), link=True) as (_, linked):
        linked.collections = ["Cast"]
    scene = bpy.context.scene
    linked.collections[0].override_hierarchy_create(scene, bpy.context.view_layer, do_fully_editable=True)
    scene.frame_end = 9
    choose(scene.objects["Actor"])
    assert_comes_back(tmp_path, [scene.objects["Body"]], range(1, 10), [".fbx"])


def test_bendy_bones_preserve_volume_and_a_moving_modifier_become_shape_keys(scene, tmp_path):
    rig, body = character()
    scene.frame_end = 9
    rig.data.bones["fore"].bbone_segments = 6
    key(rig.pose.bones["fore"], "bbone_rollout", {1: 0, 9: 1})
    body.modifiers["Armature"].use_deform_preserve_volume = True
    flag = box("Flag", location=(0.3, 0, 0), rotation_euler=(1, 0, 0))
    flag.shape_key_add(name="Basis")
    flag.shape_key_add(name="Fold").data[0].co.x += 0.1
    key(flag.data.shape_keys.key_blocks["Fold"], "value", {1: 0, 9: 1})
    flag.modifiers.new("Wave", "WAVE").height = 0.05
    choose(rig, flag)
    assert_comes_back(tmp_path, [body, flag], range(1, 10))


def test_what_no_file_can_hold_gets_a_note(scene, tmp_path):
    _, body = character()
    scene.frame_end = 9
    body.modifiers.new("Build", "BUILD").frame_duration = 8
    choose(body, add("Lamp", bpy.data.lights.new("Lamp", "SUN")))
    done = export(bpy.context, tmp_path / "take.glb")
    assert (done.names, done.frames) == (["Actor", "Body"], range(1, 10))
    assert ['lacks "Lamp"' in done.notes[0], done.notes[1].startswith('"Body" gains or loses')] == [True, True]


def test_the_reference_grasp_on_show_comes_with_its_prop(scene, tmp_path):
    prop = box(select=True)
    bpy.ops.handful.grasps(count=2)
    choose()
    (shown,) = [skin for skin in made("skin") if skin.visible_get()]
    assert_comes_back(tmp_path, [prop, shown], range(1, 2), [".glb", ".usdz"])


def test_a_photos_result_is_one_pose_with_its_colours(scene, tmp_path):
    result = handful.load_reconstruction(Path(__file__).parents[1] / "data" / "reconstruction_version_1.npz")
    mesh = record.member(bake(bpy.context, result), None)
    name = plain(mesh.name)
    scene.frame_set(7)
    assert_comes_back(tmp_path, [mesh, *made("skin")], range(7, 8))
    for suffix in (".glb", ".fbx", ".usdc"):
        film_file(tmp_path / f"take{suffix}", range(7, 8), 30)
        (imported,) = [obj for obj in bpy.data.objects if plain(obj.name) == name]
        assert np.ptp([entry.color for entry in imported.data.color_attributes[0].data], axis=0).max() > 0.1
