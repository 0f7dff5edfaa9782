"""Several transfers on one character: each stays on its prop, and the user's work on any of them stays."""

import bpy
import numpy as np
import pytest
from character_shots import SHOULDERS, animate, can, places, strips, transfer
from harness import characters

from handful.addon import generate
from handful.addon.character.actions import HANDS
from handful.addon.character.lineup import HAND_ID
from handful.addon.curves import strip_curves
from handful.addon.takes import store
from handful.engine.request import Request

FAR = 0.25  # further than an arm reaches without a lean


def select(prop):
    for obj in bpy.context.scene.objects:
        obj.select_set(obj == prop)
    bpy.context.view_layer.objects.active = prop


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """The right hand lifts Near from frame 1, and the left hand Far from frame 20. Neither is on the character.

    The later clip is made first, so that each has floating hands of its own.
    """
    import handful

    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene, path = bpy.context.scene, str(tmp_path_factory.mktemp("lineup") / "two.blend")
    scene.render.fps = 30
    handful.register()
    character = characters.humanoid("Hero", characters.mixamo_name, characters.joints(droop=1.0))
    character.stand(SHOULDERS)
    scene.handful_character.armature = character.armature
    far, near = can((0.25, -FAR, 0), "Far"), can((-0.22, 0.05, 0), "Near")
    scene.frame_set(20)
    select(far)
    animate("pick it up", hand="LEFT")
    scene.frame_set(1)
    select(near)
    animate("pick it up")
    bpy.ops.handful.remove_transfer()
    bpy.ops.wm.save_as_mainfile(filepath=path, copy=True)
    handful.unregister()
    return path, character.bones


@pytest.fixture
def hero(saved, scene):
    bpy.ops.wm.open_mainfile(filepath=saved[0])
    return characters.Character(bpy.data.objects["Hero"], saved[1])


def transfer_of(hero, name):
    select(bpy.data.objects[name])
    return transfer(hero)


def slip(hero, side, name):
    """The furthest that the middle fingertip is from the can's wall, while both cans are held."""
    prop, gaps = bpy.data.objects[name], []
    for frame in (80, 90, 100, 200):
        tip = places(hero, [frame], [f"{side}_middle3"])[0, 0]
        x, y, z, _ = np.array(prop.matrix_world.inverted()) @ [*tip, 1]
        gaps.append(np.hypot(max(np.hypot(x, y) - 0.033, 0), max(abs(z) - 0.06, 0)))
    return max(gaps)


def assert_both_held(hero):
    assert max(slip(hero, "right", "Near"), slip(hero, "left", "Far")) < 0.025


@pytest.mark.parametrize("order", [("Near", "Far"), ("Far", "Near")])
def test_a_take_for_each_arm_stays_while_the_back_leans_for_one(hero, order):
    upright = places(hero, [60], ["head"])
    assert [transfer_of(hero, name).faults for name in order] == [[], []]
    assert len(strips(hero)) == 2 and np.linalg.norm(places(hero, [60], ["head"]) - upright) > 0.05
    assert_both_held(hero)


def test_another_take_replaces_only_its_own_arm_also_in_a_file_without_ids(hero):
    transfer_of(hero, "Near"), transfer_of(hero, "Far")
    for data, key in (*((s.action, HANDS) for s in strips(hero)), *((obj, HAND_ID) for obj in bpy.data.objects)):
        data.pop(key, None)
    bpy.ops.handful.another_take()
    transfer(hero)
    assert len(strips(hero)) == 2 and len(hero.armature.animation_data.nla_tracks) <= 4
    assert_both_held(hero)


@pytest.mark.parametrize("work", ["a moved key", "keys on top", "deleted hands"])
def test_the_other_arm_plays_exactly_as_the_user_left_it(hero, work):
    transfer_of(hero, "Far")
    [strip], finger = strips(hero), hero.armature.pose.bones[hero.bones["left_pinky1"]]
    if work == "a moved key":
        next(c for c in strip_curves(strip) if finger.name in c.data_path).keyframe_points[-1].co.y += 0.3
    elif work == "keys on top":
        finger.rotation_quaternion = (0.9, 0, 0.4, 0)
        finger.keyframe_insert("rotation_quaternion", frame=70)
    else:
        bpy.data.batch_remove(store.load(bpy.context.scene)[0].rigs)
    frames, parts = range(20, 130, 7), ["head", "left_hand", "left_pinky4"]
    before = places(hero, frames, parts)
    transfer_of(hero, "Near")
    np.testing.assert_allclose(places(hero, frames, parts), before, atol=1.5e-3)
    assert not strip.mute and slip(hero, "right", "Near") < 0.025


def test_a_copy_of_a_strip_at_another_time_and_an_animated_unkeyed_pose_survive(hero):
    transfer_of(hero, "Near")
    [strip], tracks = strips(hero), hero.armature.animation_data.nla_tracks
    copy = tracks.new().strips.new("Again", -300, strip.action)
    copy.extrapolation, pose = "NOTHING", tracks["Unkeyed Pose"].strips[0]
    strip_curves(pose)[0].keyframe_points.insert(-50, 0.5)
    transfer_of(hero, "Near")
    assert not copy.mute
    copy.action = bpy.data.actions.new("Mine")
    bpy.ops.handful.remove_transfer()
    assert len(strip_curves(tracks["Unkeyed Pose"].strips[0])[0].keyframe_points) == 2


def test_an_arm_that_is_busy_is_refused(hero):
    transfer_of(hero, "Near")
    bpy.context.scene.frame_set(1)
    select(can((-0.05, 0.1, 0), "Third"))
    with pytest.raises(RuntimeError, match='right hand of "Hero" is busy with "pick it up" until frame'):
        animate("grab it")
    bpy.context.scene.handful_character.performs = False
    animate("grab it")
    with pytest.raises(RuntimeError, match='right hand of "Hero" is busy with "pick it up"'):
        bpy.ops.handful.transfer()
    assert len(strips(hero)) == 1


def test_a_hand_in_rest_position_is_read_as_keyed_and_a_skin_that_the_user_hid_stays_hidden(hero):
    [rig] = store.load(bpy.context.scene)[-1].rigs
    [skin] = rig.children
    rig.data.pose_position, skin.hide_render = "REST", True
    transfer_of(hero, "Near")
    assert slip(hero, "right", "Near") < 0.025 and rig.data.pose_position == "REST"
    bpy.ops.handful.remove_transfer()
    assert (rig.hide_render, skin.hide_render, skin.hide_get()) == (False, True, False)


def test_an_object_that_the_characters_hand_runs_into_is_named(hero):
    bpy.ops.mesh.primitive_plane_add(size=1, location=(-0.3, 0.1, 0.17))
    assert any('runs into "Plane"' in fault for fault in transfer_of(hero, "Near").faults)


def test_a_cape_on_a_constraint_is_no_obstacle(hero):
    prop = bpy.data.objects["Near"]
    bpy.ops.mesh.primitive_cube_add(size=0.7, location=SHOULDERS)
    bpy.context.object.constraints.new("CHILD_OF").target = hero.armature
    select(prop)
    stage = generate.prepare(bpy.context, Request("pick it up")).request.stage
    assert [mesh.name for mesh in (*stage.objects, *stage.background)] == ["Far"]
