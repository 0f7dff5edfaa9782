from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np
import pytest
from small_scenes import (
    add,
    another_take,
    assert_follows,
    assert_hand_plays,
    box,
    choose,
    key,
    made,
    make_clip,
    path,
    perform,
    points,
    read,
    snapshot,
    takes,
)

from handful.addon import generate
from handful.addon.bake.take import bake
from handful.addon.curves import curves_of
from handful.engine.errors import HandfulError
from handful.engine.scene.stage import Stage


@pytest.fixture
def prop(scene):
    return box(location=(0.1, 0, 0), select=True)


def markers():
    return sorted(marker.frame for marker in bpy.context.scene.timeline_markers)


def test_another_take_starts_where_the_last_did_wherever_the_playhead_is(scene, prop):
    scene.frame_end = 10
    scene.frame_set(5)
    before = points(prop)
    perform(read("lift it", seed=4, seconds=2.0, hand="left", stage=Stage(mid_air=True)), frames=40)
    objects = set(bpy.data.objects)
    scene.frame_set(30)
    choose()
    request = generate.prepare_another_take(bpy.context).request
    assert (request.prompt, request.seed, request.seconds, request.hand) == ("lift it", 5, 2.0, "left")
    assert (request.stage.mid_air, request.starts, request.stage.objects) == (True, (), ())
    clip = another_take()
    assert_follows(prop, clip.parts[0].motion, 5, before)
    assert_hand_plays(clip.hands[0], 5)
    np.testing.assert_allclose(*path(prop, [25, 44]))
    assert (scene.frame_current, scene.frame_end, markers()) == (30, 25, [9, 20])
    assert (set(bpy.data.objects), len(bpy.data.actions), len(takes())) == (objects, 2, 1)
    assert made("rig")[0]["handful_seed"] == 5


def test_a_hand_that_is_no_longer_needed_leaves_nothing_behind(prop):
    perform(sides=("right", "left"))
    another_take(sides=("left",))
    assert [rig.name for rig in made("rig")] == ["Left Hand"]
    assert [len(data) for data in (bpy.data.armatures, bpy.data.meshes, bpy.data.actions)] == [1, 2, 2]


def test_generating_again_at_the_same_frame_replaces_the_take(prop):
    perform()
    perform(read("hold it"))
    assert [take.prompt for take in takes()] == ["hold it"]
    assert len(made("rig")) == 1


def nudge_a_key():
    curves_of(made("rig")[0])[0].keyframe_points[-1].co.y += 0.05


def move_the_rig():
    made("rig")[0].location.x = 0.05


@pytest.mark.parametrize("work", [nudge_a_key, move_the_rig, lambda: bpy.ops.handful.keep_take()])
def test_a_take_that_is_edited_or_kept_is_set_aside_and_can_come_back(scene, prop, work):
    before = points(prop)
    first = perform(frames=40)
    [skin] = made("skin")
    work()
    scene.frame_set(40)
    hand = points(skin)
    another_take()
    second = another_take()
    assert skin.hide_render
    assert_follows(prop, second.parts[0].motion, 1, before)
    assert_hand_plays(second.hands[0], 1)
    np.testing.assert_allclose(*path(prop, [21, 60]))
    assert markers() == [5, 16]

    bpy.ops.handful.use_take(index=0)
    assert (made("skin"), markers()) == ([skin], [5, 35])
    np.testing.assert_allclose(points(skin), hand, atol=1e-6)
    assert_follows(prop, first.parts[0].motion, 1, before)
    assert generate.prepare_another_take(bpy.context).request.seed == 3

    bpy.ops.handful.delete_take(index=0)
    assert (len(takes()), len(bpy.data.armatures), len(bpy.data.actions)) == (1, 1, 2)
    with pytest.raises(RuntimeError, match="no kept take"):
        bpy.ops.handful.use_take(index=0)


def test_keys_added_after_a_take_survive_another_take(prop):
    perform()
    key(prop, "location", {80: (1, 0, 0), 100: (2, 0, 0)})
    later = path(prop, range(22, 110))
    another_take()
    np.testing.assert_allclose(path(prop, range(22, 110)), later, atol=1e-5)


def test_another_take_after_the_hands_are_deleted(prop):
    perform()
    bpy.data.batch_remove([*made("rig"), *made("skin")])
    assert_hand_plays(another_take().hands[0], 1)


def test_takes_do_not_keep_a_deleted_object_alive(prop):
    perform()
    bpy.ops.object.delete()
    box("Bowl", select=True)
    perform()
    assert bpy.data.objects["Box"].users == 0


def test_baking_leaves_a_character_in_pose_mode(prop):
    job = read()
    bpy.ops.object.armature_add()
    bpy.ops.object.mode_set(mode="POSE")
    assert_hand_plays(perform(job).hands[0], 1)
    assert bpy.context.mode == "POSE"


def test_another_take_after_the_prop_is_deleted(prop):
    perform()
    bpy.ops.object.delete()
    with pytest.raises(HandfulError, match="no longer in the scene"):
        another_take()


@pytest.mark.parametrize("start", [21, 35])
@pytest.mark.parametrize("unit", [1, 0.1])
def test_generate_after_a_clip_continues_on_the_same_hands(scene, prop, start, unit):
    scene.unit_settings.scale_length = unit
    first = perform(read(hand_size=1.2), turn=2.0)
    scene.frame_set(start)
    before, job = points(prop), read("put it down")
    [hand], request = job.request.starts, job.request
    assert (hand.side, hand.holding, request.scale) == ("right", "this prop", pytest.approx(1.2))
    np.testing.assert_allclose(hand.pose, first.hands[0].pose[-1], atol=1e-4)
    np.testing.assert_allclose(hand.wrist_position, first.hands[0].wrist_position[-1], atol=1e-5)
    np.testing.assert_allclose(request.home @ first.parts[0].motion[-1], np.eye(4), atol=1e-5)
    assert (request.stage.table_height, request.stage.performer.heading) == (0.0, 0.1)

    perform(job, frames=30)
    second = another_take()
    assert len(made("rig")) == 1
    assert_hand_plays(first.hands[0], 1, unit)
    assert_hand_plays(second.hands[0], start, unit)
    assert_follows(prop, second.parts[0].motion, start, before, unit)
    np.testing.assert_allclose(*path(prop, [21, (21 + start) / 2]), atol=1e-6)


def test_home_is_remembered_through_a_chain_whose_actions_do_not_pile_up(scene, prop):
    rested = np.array(prop.matrix_world)
    for _ in range(5):
        perform()
        scene.frame_set(takes()[-1].end)
    np.testing.assert_allclose(read().request.home @ prop.matrix_world, rested, atol=1e-5)
    assert len(bpy.data.actions) == 4


@pytest.mark.parametrize(("lets_go", "holding"), [(True, "nothing"), (False, "another prop")])
def test_the_same_hands_go_on_to_another_prop(scene, prop, lets_go, holding):
    perform(lets_go=lets_go)
    scene.frame_set(30)
    box("Bowl", location=(-0.2, 0, 0), select=True)
    job = read()
    assert ([hand.holding for hand in job.request.starts], job.request.home) == ([holding], None)
    assert [mesh.name for mesh in job.request.stage.objects] == ["Box"]
    perform(job, sides=("left",))
    scene.frame_set(60)
    choose(prop)
    assert [hand.holding for hand in read().request.starts] == ["nothing" if lets_go else "this prop", "another prop"]


def test_a_prop_that_the_user_took_away_is_not_in_the_hand(scene, prop):
    perform()
    prop.animation_data_clear()
    prop.location = (0.5, -0.3, 0)
    scene.frame_set(30)
    request = read().request
    assert (request.starts[0].holding, request.home) == ("nothing", None)


def test_a_moved_rig_continues_from_where_it_is(scene, prop):
    perform()
    [rig] = made("rig")
    rig.location, rig.rotation_euler = (0.1, 0.2, 0), (0.3, 0, 1)
    scene.frame_set(21)
    hand = points(made("skin")[0])
    [track] = perform().hands
    np.testing.assert_allclose(track.vertices()[0], hand, atol=1e-5)
    assert_hand_plays(track, 21)


def test_generate_inside_a_clip_cuts_it_short(scene, prop):
    perform(frames=80, sides=("right", "left"))
    scene.frame_set(20)
    earlier = path(prop, range(21))
    perform()
    another_take()
    np.testing.assert_allclose(path(prop, range(21)), earlier, atol=1e-5)
    np.testing.assert_allclose(*path(prop, [40, 90]))
    assert markers() == [5, 24, 35]
    [left] = [skin for skin in made("skin") if "Left" in skin.name]
    at_cut = points(left)
    scene.frame_set(90)
    np.testing.assert_allclose(points(left), at_cut, atol=1e-6)


def test_starting_a_chain_again_sets_all_of_it_aside(scene, prop):
    perform()
    scene.frame_set(21)
    bowl = box("Bowl", location=(-0.2, 0, 0), select=True)
    perform()
    scene.frame_set(1)
    choose(prop)
    perform()
    assert [take.shelved for take in takes()] == [True, True, False]
    assert (len(made("rig")), markers()) == (1, [5, 16])
    np.testing.assert_allclose(*path(bowl, [1, 41]))


def test_a_far_prop_at_the_same_time_gets_other_hands(scene, prop):
    perform()
    scene.frame_set(10)
    box("Bowl", location=(1, 0, 0), select=True)
    assert read().request.starts == ()
    perform()
    assert len(made("rig")) == 2


@pytest.mark.parametrize("earlier_take", [False, True])
@pytest.mark.parametrize("constrained", [False, True])
def test_a_bake_that_fails_leaves_the_scene_as_it_was(scene, prop, earlier_take, constrained):
    if constrained:
        prop.constraints.new("LIMIT_SCALE")
    if earlier_take:
        perform()
    job = read(seed=2)
    clip = make_clip(job, sides=("left", "right"))
    broken = replace(clip, hands=(clip.hands[0], replace(clip.hands[1], pose=clip.hands[1].pose[:, :7])))
    scene.frame_set(12)
    before = snapshot()
    with pytest.raises(ValueError, match="reshape"):
        bake(bpy.context, job, broken)
    assert snapshot() == before


def test_a_clip_is_not_baked_into_a_scene_that_has_changed_under_it(prop):
    job = read()
    perform()
    with pytest.raises(HandfulError, match="takes changed"):
        perform(job)
    job = read()
    bpy.data.objects.remove(prop)
    with pytest.raises(HandfulError, match="left the scene"):
        perform(job)


def test_a_saved_take_is_whole_and_counts_as_untouched(scene, prop, tmp_path):
    perform()
    prop.name, made("rig")[0].name = "Renamed", "My Hand"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    another_take()
    assert ([rig.name for rig in made("rig")], len(takes())) == (["My Hand"], 1)


def test_takes_of_format_1_still_open(scene):
    bpy.ops.wm.open_mainfile(filepath=str(Path(__file__).parents[1] / "data" / "takes_version_1.blend"))
    assert [(take.prompt, take.start, take.end) for take in takes()] == [("pick it up", 1, 21), ("hold it", 21, 41)]
    request = generate.prepare_another_take(bpy.context).request
    assert (request.starts[0].holding, request.source, request.models) == ("this prop", "auto", None)
    assert (takes()[-1].source, bpy.context.scene.handful.source) == ("scripted", "AUTO")
    assert_hand_plays(another_take().hands[0], 21)
    assert len(takes()) == 2


def test_takes_of_a_later_format_are_left_alone(scene, prop):
    perform()
    scene["handful_takes"][0]["version"] = 99
    with pytest.raises(HandfulError, match="update Handful"):
        read()


@pytest.mark.parametrize("selected", ["Box", "Group"])
def test_a_prop_that_is_put_under_a_group_keeps_its_takes(scene, selected):
    prop = box(select=True)
    before = points(prop)
    perform()
    prop.parent = add("Group")
    choose(scene.objects[selected])
    clip = perform(read(seed=2))
    assert_follows(prop, clip.parts[0].motion, 1, before)
    assert (len(takes()), len(made("rig")), prop.parent.animation_data) == (1, 1, None)
