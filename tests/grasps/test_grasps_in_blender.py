import argparse
import time

import bpy
import numpy as np
import pytest
from grasp_shapes import apart, can, holds
from PIL import Image

import handful
from handful.addon import names
from handful.addon.curves import curves_of, key_points
from handful.addon.grasps import bake, job, record
from handful.addon.scene.geometry import read_meshes
from handful.addon.worker.client import Worker
from handful.cli import grasps as command
from handful.engine.reference.request import GraspRequest

KINDS = ("objects", "meshes", "armatures", "collections", "scenes", "lights", "cameras", "worlds")


@pytest.fixture(scope="module")
def found():
    return handful.grasps(can(), count=3)


@pytest.fixture
def prop(scene):
    mesh = bpy.data.meshes.new("Can")
    mesh.from_pydata(can().vertices.tolist(), [], can().faces.tolist())
    obj = bpy.data.objects.new("Can", mesh)
    scene.collection.objects.link(obj)
    obj.select_set(True)
    bpy.context.view_layer.objects.active = obj
    return obj


@pytest.fixture
def collection(prop, found):
    return add_set(found)


@pytest.fixture
def hand(prop):
    bpy.ops.handful.add_hand(side="LEFT")
    return bpy.context.object


def add_set(found):
    return bake.bake(bpy.context, job.prepare(bpy.context, GraspRequest()), found)


def skin_of(rig):
    bpy.context.view_layer.update()
    [mesh] = read_meshes(bpy.context, record.skins([rig])).values()
    return mesh.vertices


def on_show(collection):
    skins = record.skins(record.rigs(collection))
    assert [skin.visible_get() for skin in skins] == [not skin.hide_render for skin in skins]
    return [skin.parent[names.GRASP] for skin in skins if skin.visible_get()]


def census():
    return {kind: len(getattr(bpy.data, kind)) for kind in KINDS}


def keys_of(rig):
    return {(curve.data_path, curve.array_index): key_points(curve).tolist() for curve in curves_of(rig)}


def test_the_operator_poses_rigs_in_any_unit_and_a_refusal_changes_nothing(scene, prop):
    scene.unit_settings.scale_length, prop.scale = 0.01, (100, 100, 100)
    before = census()
    for options in ({"count": 99}, {"prompt": "by the spout"}):
        with pytest.raises(RuntimeError, match=r"1 to 32|No spout"):
            bpy.ops.handful.grasps(**options)
    assert census() == before
    bpy.ops.handful.grasps(count=1, prompt="left hand", seed=1)
    [rig] = record.rigs(record.current(bpy.context))
    assert (names.role(rig), rig[names.SIDE]) == ("rig", "left")
    assert holds(skin_of(rig), can())
    assert bpy.context.selected_objects == [prop]


def test_the_worker_finds_grasps_and_tells_its_progress(prop):
    worker, read = Worker(), job.prepare(bpy.context, GraspRequest(count=1))
    try:
        worker.start("grasps", read.subject, read.request)
        while not (result := worker.poll()):
            time.sleep(0.02)
    finally:
        worker.stop()
    assert worker.progress[0] > 0.1
    assert holds(result[0].hands[0].vertices(), can())


def test_stepping_shows_one_grasp_and_passes_deleted_ones(collection, found):
    for rig in record.rigs(collection):
        assert apart(skin_of(rig), found[rig[names.GRASP] - 1].hands[0].vertices()) < 1e-5
    assert on_show(collection) == [1]
    bpy.ops.handful.show_grasp(step=-1)
    assert on_show(collection) == [3]
    bpy.data.batch_remove([*record.rigs(collection, 1), *record.skins(record.rigs(collection, 1))])
    bpy.ops.handful.show_grasp()
    assert on_show(collection) == [2]
    with pytest.raises(RuntimeError, match="no grasp 1"):
        bpy.ops.handful.show_grasp(number=1)
    bpy.ops.handful.select_grasp()
    assert {names.role(obj) for obj in bpy.context.selected_objects} == {None, "rig"}


def test_a_ring_is_on_show_with_its_hand(scene, collection):
    ring = bpy.data.objects.new("Ring", bpy.data.meshes.new("Ring"))
    scene.collection.objects.link(ring)
    [ring.parent] = record.rigs(collection, 1)
    for number in (2, 1, 3):
        bpy.ops.handful.show_grasp(number=number)
        assert (ring.visible_get(), ring.hide_render) == (number == 1, number != 1)
    bpy.ops.handful.delete_grasps()
    assert ring.visible_get() and not ring.hide_render


def test_new_grasps_replace_old_ones_but_for_those_that_were_worked_on(collection, found):
    before = census()
    collection = add_set(found)
    assert census() == before
    [posed] = record.rigs(collection, 2)
    posed.pose.bones["right_index1"].rotation_euler.x += 0.2
    bpy.ops.handful.delete_grasps()
    assert [obj for obj in bpy.data.objects if names.role(obj) == "rig"] == [posed]
    assert posed.visible_get()
    assert not bpy.ops.handful.show_grasp.poll()


@pytest.mark.parametrize(("style", "kind"), [("MAP", "MESH"), ("POINTS", "POINTCLOUD")])
def test_contact_is_on_a_copy_and_follows_the_grasp(prop, collection, style, kind):
    def heat():
        copy = bpy.data.objects["Can Contact"]
        assert copy.type == kind
        return np.array([point.value for point in copy.data.attributes["contact"].data])

    bpy.ops.handful.show_contact(style=style)
    first = heat()
    assert (first.min(), first.max()) == (0, 1)
    bpy.ops.handful.show_grasp()
    assert not np.array_equal(heat(), first)
    bpy.ops.handful.show_contact(style="NONE")
    assert "Can Contact" not in bpy.data.objects
    assert (len(prop.data.vertices), len(prop.data.materials)) == (len(can().vertices), 0)


def test_a_pose_asset_puts_the_grasp_on_another_hand(collection, found):
    bpy.ops.handful.save_grasp_poses(only_shown=True, with_wrist=True, draft=True)
    [action] = bpy.data.actions
    assert found[0].grip in action.asset_data.tags
    assert np.ptp(action.preview.image_pixels_float[:]) > 0.3
    bpy.ops.handful.add_hand()
    rig = bpy.context.object
    rig.matrix_world = rig.matrix_parent_inverse
    rig.pose.apply_pose_from_action(action, evaluation_time=1)
    assert apart(skin_of(rig), found[0].hands[0].vertices()) < 1e-5


def test_the_sheet_has_every_grasp_and_leaves_the_file_as_it_was(scene, collection, tmp_path):
    before = census(), scene.render.engine
    bpy.ops.handful.render_grasp_sheet(filepath=str(tmp_path / "#{sheet}.png"), size=64, draft=True)
    assert (census(), scene.render.engine) == before
    pixels = np.asarray(Image.open(tmp_path / "#{sheet}.png").convert("RGB"), int)
    assert pixels.shape[:2] == (2 * 78 + 4, 8 * 64 + 4)
    assert (pixels[82:, :192, 0] > pixels[82:, :192, 2] + 25).mean() > 0.03  # the third grasp's skin


def test_the_command_writes_each_grasp_into_a_glb(scene, tmp_path):
    can().export(tmp_path / "can.ply")
    parser = argparse.ArgumentParser()
    command.add_arguments(parser)
    parser.set_defaults(json=False, verbose=True)
    result = command.run(parser.parse_args([str(tmp_path / "can.ply"), "-n", "2", "-o", str(tmp_path / "out.glb")]))
    assert result["grasps"][1]["name"] in command.summary(result)
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "out.glb"))
    for number, grasp in enumerate(result["grasps"], 1):
        holder = bpy.data.objects[f"{number}. {grasp['name']}"]
        meshes = read_meshes(bpy.context, holder.children_recursive)
        [skin] = [mesh.vertices for obj, mesh in meshes.items() if obj.find_armature()]
        assert len(meshes) == 2
        assert holds(skin - holder.location, can())


def test_an_added_hand_snaps_to_the_nearest_prop_and_not_to_the_table(hand):
    bpy.ops.mesh.primitive_plane_add(size=2)
    bpy.context.object.select_set(False)
    hand.select_set(True)
    hand.location.x -= 0.04
    assert not holds(skin_of(hand), can())
    bpy.ops.handful.snap()
    assert holds(skin_of(hand), can())
    assert hand.animation_data is None


def test_snap_keys_only_as_auto_keying_says(scene, hand):
    wrist = hand.pose.bones["left_wrist"]
    for frame in (1, 20):
        wrist.keyframe_insert("location", frame=frame)
    scene.frame_set(10)
    before = keys_of(hand)
    bpy.ops.handful.snap()
    assert keys_of(hand) == before
    assert holds(skin_of(hand), can())

    scene.tool_settings.use_keyframe_insert_auto = True
    bpy.context.preferences.edit.use_keyframe_insert_available = False
    scene.tool_settings.auto_keying_mode = "REPLACE_KEYS"
    bpy.ops.handful.snap()
    assert keys_of(hand) == before

    scene.tool_settings.auto_keying_mode = "ADD_REPLACE_KEYS"
    bpy.ops.handful.snap()
    for frame in (1, 10):
        scene.frame_set(frame)
    assert holds(skin_of(hand), can())
    assert all(keys_of(hand)[channel][::2] == keys for channel, keys in before.items())


def test_snap_refuses_what_it_cannot_do_and_leaves_the_hand(hand):
    for change, words in ((("location", (1, 0, 0)), "No prop is near"), (("scale", (1, -1, 1)), "mirrored")):
        setattr(hand, *change)
        before = skin_of(hand)
        with pytest.raises(RuntimeError, match=words):
            bpy.ops.handful.snap()
        assert apart(skin_of(hand), before) == 0


def test_finding_again_keeps_a_skin_that_was_worked_on_and_a_duplicate(scene, collection, found):
    gloved, _, copied = record.rigs(collection)
    gloved.children[0].modifiers.new("Solidify", "SOLIDIFY")
    copy = copied.copy()
    collection.objects.link(copy)
    bpy.ops.handful.show_grasp(number=2)
    assert not copy.hide_get()
    add_set(found)
    assert set(collection.objects) == {gloved, gloved.children[0], copy}


def test_finding_again_leaves_a_set_that_was_renamed_or_is_in_another_scene(scene, collection, found):
    collection.name, objects = "Favourites", set(collection.objects)
    shared = add_set(found)
    bpy.data.scenes.new("Other").collection.children.link(shared)
    new = add_set(found)
    assert (record.all_sets(scene), set(collection.objects), len(shared.objects)) == ([collection, new], objects, 6)


@pytest.mark.parametrize("style", ["MAP", "POINTS"])
def test_the_users_shader_stays_on_the_contact_and_outlives_it(scene, collection, style):
    bpy.ops.handful.show_contact(style=style)
    heat = scene.objects["Can Contact"]
    shader = heat.data.materials[0] = bpy.data.materials.new("Glow")
    before = [value.value for value in heat.data.attributes[names.CONTACT].data]
    bpy.ops.handful.show_grasp(number=2)
    assert heat.active_material == shader
    assert [value.value for value in heat.data.attributes[names.CONTACT].data] != before
    bpy.ops.handful.delete_grasps()
    assert set(scene.objects) == {scene.objects["Can"], heat}


def test_a_hand_with_renamed_bones_snaps(scene, hand):
    for bone in hand.data.bones:
        bone.name = bone.name[::-1]
    assert bpy.ops.handful.snap() == {"FINISHED"}
