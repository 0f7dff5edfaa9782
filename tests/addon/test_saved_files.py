"""Files that Handful 0.1 saved open whole and go on working."""

from functools import partial
from pathlib import Path

import bpy
import numpy as np
import pytest
from small_scenes import assert_hand_plays, choose, made, over, perform, points, read, takes

from handful import load_grasps
from handful.addon.character.layer import transferred
from handful.addon.character.mappings import read_anatomy
from handful.addon.curves import tracks_of
from handful.addon.grasps import bake, job, record
from handful.addon.takes import store
from handful.addon.takes.edits import is_edited
from handful.engine.reference.request import GraspRequest

DATA = Path(__file__).parents[1] / "data"


@pytest.fixture
def open_file(scene):
    def open_file(name):
        bpy.ops.wm.open_mainfile(filepath=str(DATA / f"{name}_version_1.blend"))
        return bpy.context.scene

    return open_file


def test_a_set_of_grasps_can_be_stepped_through_and_replaced(open_file):
    scene = open_file("grasps")
    [collection] = record.all_sets(scene)
    stored = record.load(collection)
    assert (stored.prop, stored.shown, stored.contact, record.remaining(collection)) == ("Can", 2, "POINTS", [1, 2])
    assert record.pieces(scene, collection) == [scene.objects["Can"]]
    bpy.ops.handful.show_grasp(step=1)
    assert [rig.visible_get() for rig in record.rigs(collection)] == [True, False]
    bpy.ops.handful.select_grasp()
    assert len(read().request.grasp) == 1
    choose(scene.objects["Can"])
    grasps = load_grasps(DATA / "grasps_version_1.npz")
    bake.bake(bpy.context, job.prepare(bpy.context, GraspRequest(len(grasps))), grasps)
    assert [child.name for child in scene.collection.children] == ["Handful Preview", "Can Grasps"]
    assert (len(made("rig")), len(made("contact"))) == (sum(len(grasp.hands) for grasp in grasps), 1)


def test_work_on_a_saved_grasp_is_found(open_file):
    [collection] = record.all_sets(open_file("grasps"))
    painted = record.rigs(collection)[0]
    painted.children[0].vertex_groups[3].add([0], 0.3, "ADD")
    bpy.ops.handful.delete_grasps()
    assert (made("rig"), made("contact")) == ([painted], [])


def test_a_saved_preview_is_reframed_and_removed_but_for_the_users_work(open_file):
    scene = open_file("grasps")
    scene.objects["Preview Key"].data.energy = 9
    bpy.ops.handful.set_up_preview()
    bpy.ops.handful.remove_preview()
    assert [obj.name for obj in scene.objects if "Preview" in obj.name] == ["Preview Key"]
    assert (scene.camera.name, scene.world) == ("Own Camera", None)


def test_a_characters_mapping_is_whole_and_its_transfer_can_be_redone_and_removed(open_file):
    scene = open_file("character")
    hero = scene.objects["Hero"]
    for load in (
        lambda: None,
        lambda: bpy.ops.handful.load_bones(armature="Hero", filepath=str(DATA / "bones_version_1.json")),
    ):
        load()
        limbs = read_anatomy(scene, hero).limbs
        assert ("pinky" in limbs["left"].bones.fingers, "pinky" in limbs["right"].bones.fingers) == (True, False)
        assert limbs["right"].bones.hand == "mixamorig:RightHand"
    assert not is_edited(takes()[0])
    scene.frame_set(takes()[0].end)
    hand = hero.pose.bones["mixamorig:RightHand"]
    before = np.array(hand.head)
    bpy.ops.handful.transfer(armature="Hero")
    assert len(transferred(hero)) == 1
    np.testing.assert_allclose(hand.head, before, atol=0.01)
    bpy.ops.handful.remove_transfer(armature="Hero")
    assert tracks_of(hero) == []


def test_a_saved_hand_that_is_untouched_makes_way_for_the_other(open_file):
    scene = open_file("character")
    bpy.data.objects.remove(scene.objects["Hero"])
    perform(sides=("left",))
    assert (len(takes()), "Right Hand" in bpy.data.objects) == (1, False)


def test_a_saved_hand_with_renamed_bones_goes_on(open_file):
    scene = open_file("takes")
    [rig] = made("rig")
    for bone in rig.data.bones:
        bone.name = bone.name[::-1]
    scene.frame_set(41)
    choose(takes()[0].selection[0])
    pose = points(made("skin")[0])
    [track] = perform().hands
    np.testing.assert_allclose(track.vertices()[0], pose, atol=1e-5)
    assert_hand_plays(track, 41)
    assert made("rig") == [rig]


def test_a_photos_alternatives_pose_renamed_bones_and_leave_a_duplicate_alone(open_file):
    open_file("photo")
    [rig], [skin] = made("rig"), made("skin")
    first = points(skin)
    bpy.ops.handful.show_alternative(step=1)
    second, copy = points(skin), rig.copy()
    rig.users_collection[0].objects.link(copy)
    bpy.context.view_layer.update()
    pose = [bone.matrix_basis.copy() for bone in copy.pose.bones]
    rig.data.bones[0].name = "hand.R"
    bpy.ops.handful.show_alternative(step=-1)
    assert np.abs(first - second).max() > 1e-4
    np.testing.assert_allclose(points(skin), first, atol=1e-6)
    assert [bone.matrix_basis for bone in copy.pose.bones] == pose


def test_a_saved_cap_is_still_in_its_hand_and_its_take_is_stored_again_whole(open_file):
    scene = open_file("cap")
    bottle, cap = scene.objects["Bottle"], scene.objects["Cap"]
    scene.frame_set(takes()[0].end)
    for _ in range(2):
        [take] = takes()
        assert [(hold.side, hold.objects[0]) for hold in take.holds] == [
            ("right", bottle),
            ("left", bottle),
            ("left", cap),
        ]
        assert (take.props, take.moved, is_edited(take)) == ([[bottle]], ["right", "left"], False)
        request = read("put it down").request
        assert [(start.holding, start.prop) for start in request.starts] == [("this prop", ""), ("another prop", "Cap")]
        assert (request.starts[1].home @ cap.matrix_world)[2, 3] == pytest.approx(0.0125, abs=1e-4)
        store.save(scene, [take])
    assert scene["handful_takes"][0]["version"] == store.VERSION


def test_a_saved_take_that_was_transferred_is_redrawn_on_its_character(open_file):
    scene = open_file("character")
    bpy.ops.handful.another_take()
    [take], [strip] = takes(), transferred(scene.objects["Hero"])
    assert (take.character, f"({take.seed})" in strip.action.name) == (scene.objects["Hero"], True)


@pytest.mark.parametrize(("name", "prop"), [("cap", "Bottle"), ("cap", "Cap"), ("character", None)])
def test_a_saved_take_goes_on_and_its_frames_stay_as_they_are(open_file, name, prop):
    scene = open_file(name)
    [saved] = takes()
    prop, rigs = scene.objects[prop] if prop else saved.selection[0], made("rig")
    frames = range(saved.start, saved.end + 1, 10)
    before = [over(frames, partial(points, obj)) for obj in (prop, *made("skin"))]
    scene.frame_set(saved.end)
    choose(prop)
    bpy.ops.handful.animate(prompt="put it down")
    _, added = takes()
    assert (added.start, added.faults, made("rig")) == (saved.end, [], rigs)
    for obj, played in zip((prop, *made("skin")), before):
        np.testing.assert_allclose(over(frames, partial(points, obj)), played, atol=1e-4)
    scene.frame_set(added.end)
    assert points(prop)[:, 2].min() == pytest.approx(saved.table_height, abs=0.002)
    if hero := scene.objects.get("Hero"):
        assert max(strip.frame_end for strip in transferred(hero)) >= added.end
