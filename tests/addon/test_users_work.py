"""What the user has done to a take's hands survives whatever happens to the take."""

import bpy
import numpy as np
import pytest
from hand_work import WORK, dress, in_edit_mode
from small_scenes import (
    another_take,
    assert_follows,
    assert_hand_plays,
    box,
    key,
    made,
    over,
    perform,
    points,
    read,
    takes,
)

from handful.addon import generate
from handful.addon.changes.hands import is_customised
from handful.addon.curves import action_of, curves_of
from handful.engine.errors import HandfulError


@pytest.fixture
def prop(scene):
    return box(select=True)


@pytest.fixture
def rig(prop):
    perform()
    return made("rig")[0]


@pytest.mark.parametrize("work", WORK)
def test_a_hand_that_was_worked_on_outlives_its_take(rig, work):
    WORK[work](rig, rig.children[0])
    objects = set(bpy.data.objects)
    perform(sides=("left",))
    assert [take.shelved for take in takes()] == [True, False]
    bpy.ops.handful.delete_take(index=0)
    assert objects < set(bpy.data.objects)


def test_looking_at_a_hand_is_no_work(scene, rig, tmp_path):
    for obj in (rig, rig.children[0]):
        with in_edit_mode(obj):
            (bpy.ops.armature if obj == rig else bpy.ops.mesh).select_all(action="SELECT")
    rig.show_in_front = True
    assert rig.children[0].cycles.use_motion_blur
    scene.frame_set(9)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    assert not is_customised(bpy.context.scene, made("rig")[0])


def test_the_work_comes_back_with_the_hand(rig):
    skin, watch = dress(rig)
    perform(sides=("left",))
    assert "Kept Takes" in takes()[-1].notes[0]
    assert_hand_plays(perform(read(seed=3)).hands[0], 1)
    assert (made("skin"), watch.parent, len(takes())) == ([skin], rig, 2)


def test_what_a_hand_wears_is_hidden_and_shown_with_it(rig):
    skin, watch = dress(rig)
    strap, spare, glove = box("Strap", parent=watch), box("Spare", parent=skin, hide_render=True), box("Glove")
    glove.modifiers.new("Armature", "ARMATURE").object = rig
    worn = (watch, strap, spare, glove)
    perform(sides=("left",))
    assert [(obj.visible_get(), obj.hide_render) for obj in worn] == [(False, True)] * 4
    assert "hidden along with the hand" in takes()[-1].notes[-1]
    bpy.ops.handful.use_take(index=0)
    assert [(obj.visible_get(), obj.hide_render) for obj in worn] == [(True, obj == spare) for obj in worn]


def test_a_prop_under_a_hand_that_is_set_aside_stays_in_the_shot(prop, rig):
    prop.parent = rig
    perform(sides=("left",))
    assert rig.hide_render and prop.visible_get() and not prop.hide_render


def test_another_take_keeps_to_a_hand_that_was_worked_on(rig):
    assert generate.prepare_another_take(bpy.context).request.hand == "auto"
    dress(rig)
    assert generate.prepare_another_take(bpy.context).request.hand == "right"


def test_a_hand_that_was_worked_on_takes_a_new_size(rig):
    skin, watch = dress(rig)
    assert_hand_plays(perform(read(hand_size=1.25)).hands[0], 1)
    assert (made("skin"), watch.parent, len(takes())) == ([skin], rig, 1)


def test_a_kept_take_shares_its_hand_and_keeps_its_motion(prop):
    first = perform(frames=40)
    skin, _ = dress(made("rig")[0])
    bpy.ops.handful.keep_take()
    second = another_take()
    for clip in (second, first, second):
        assert made("skin") == [skin]
        assert_hand_plays(clip.hands[0], 1)
        bpy.ops.handful.use_take(index=0)
    bpy.ops.handful.delete_take(index=0)
    assert_hand_plays(first.hands[0], 1)


def test_a_skin_that_is_turned_off_stays_off(rig):
    [skin] = rig.children
    skin.hide_render = True
    another_take()
    assert skin.hide_render
    bpy.ops.handful.keep_take()
    another_take()
    bpy.ops.handful.use_take(index=0)
    assert (rig.hide_viewport, skin.hide_viewport, skin.hide_render) == (False, False, True)


def test_an_action_that_the_user_put_in_a_takes_place_is_never_lost(prop, rig):
    prop.animation_data.action = None
    key(prop, "location", {1: (0, 0, 0), 9: (1, 0, 0)})
    own = action_of(prop)
    another_take()
    bpy.ops.handful.use_take(index=0)
    assert action_of(prop) == own
    bpy.ops.handful.use_take(index=0)
    bpy.ops.handful.delete_take(index=0)
    another_take()
    assert own.users > 0


ACTION_WORK = {
    "name": lambda obj: setattr(action_of(obj), "name", "Hero"),
    "pose marker": lambda obj: action_of(obj).pose_markers.new("Sip"),
    "extrapolation": lambda obj: setattr(curves_of(obj)[0], "extrapolation", "LINEAR"),
    "muted group": lambda obj: setattr(curves_of(obj)[0].group, "mute", True),
    "breakdown": lambda obj: setattr(curves_of(obj)[0].keyframe_points[1], "type", "BREAKDOWN"),
}


@pytest.mark.parametrize("work", ACTION_WORK)
def test_any_work_on_an_action_keeps_its_take(rig, work):
    ACTION_WORK[work](rig)
    another_take()
    assert len(takes()) == 2


def test_edits_in_a_part_that_was_cut_off_stay_in_the_file(scene, rig):
    action = action_of(rig)
    curves_of(rig)[0].keyframe_points[-1].co.y = 7
    for frame in (10, 30, 50):
        scene.frame_set(frame)
        perform()
    assert takes()[0].bindings[0].action == action


def test_a_carrier_that_holds_something_of_the_users_stays(prop):
    perform()
    bpy.ops.handful.keep_take()
    perform(read(tie=True))
    [carrier] = made("carrier")
    steam = box("Steam", parent=carrier)
    bpy.ops.handful.use_take(index=0)
    bpy.ops.handful.delete_take(index=0)
    assert (steam.parent, len(takes())) == (carrier, 1)


def rename_bones(rig):
    for number, bone in enumerate(rig.data.bones):
        bone.name = f"DEF-{99 - number}.R"


@pytest.mark.parametrize("tie", [False, True])
def test_a_hand_with_renamed_and_added_bones_goes_on(scene, prop, tie):
    first = perform(read(tie=tie))
    [rig] = made("rig")
    rig.name = "Hero"
    rename_bones(rig)
    with in_edit_mode(rig):
        wrist = rig.data.edit_bones[0]
        for number in range(3):
            extra = rig.data.edit_bones.new(f"A Sleeve {number}")
            extra.tail, extra.parent, wrist = (0, 0, 0.1), wrist, extra
    scene.frame_set(21)
    job, before = read("put it down", tie=tie), points(prop)
    assert job.request.starts[0].holding == "this prop"
    clip = perform(job)
    assert made("rig") == [rig]
    assert_hand_plays(first.hands[0], 1)
    assert_hand_plays(clip.hands[0], 21)
    assert_follows(prop, clip.parts[0].motion, 21, before)


def test_a_kept_take_plays_on_bones_that_were_renamed_since(scene, rig):
    scene.frame_set(21)
    kept = perform()
    bpy.ops.handful.keep_take()
    another_take()
    rename_bones(rig)
    bpy.ops.handful.use_take(index=0)
    assert_hand_plays(kept.hands[0], 21)


def test_a_hand_under_a_forearm_or_a_moving_parent_goes_on(scene, rig):
    with in_edit_mode(rig):
        wrist, forearm = rig.data.edit_bones[0], rig.data.edit_bones.new("Forearm")
        forearm.head, forearm.tail, wrist.parent = (0.2, 0.1, 0), (0, 0, 0.01), forearm
    key(rig.pose.bones["Forearm"], "location", {21: (0, 0, 0), 41: (0, 0.2, 0)})
    key(rig, "rotation_euler", {21: (0, 0, 0), 41: (0, 0.5, 1)})
    scene.frame_set(21)
    assert_hand_plays(perform().hands[0], 21)


@pytest.mark.parametrize(("change", "reason"), [("delete", "lost some of its bones"), ("move", "rest pose")])
def test_a_hand_that_cannot_take_a_pose_is_refused(scene, rig, change, reason):
    with in_edit_mode(rig):
        bone = rig.data.edit_bones["right_index3"]
        rig.data.edit_bones.remove(bone) if change == "delete" else setattr(bone, "head", (0, 0, 0))
    scene.frame_set(21)
    with pytest.raises(HandfulError, match=reason):
        read("put it down")


HIDING = {
    "disabled": lambda rig: setattr(rig, "hide_viewport", True),
    "excluded": lambda rig: setattr(bpy.context.view_layer.layer_collection.children[0], "exclude", True),
    "collection disabled": lambda rig: setattr(rig.users_collection[0], "hide_viewport", True),
    "rest position": lambda rig: setattr(rig.data, "pose_position", "REST"),
}


@pytest.mark.parametrize("hiding", HIDING)
def test_a_hand_that_blender_does_not_pose_goes_on_from_its_keys(scene, prop, hiding):
    [track] = perform().hands
    [rig] = made("rig")
    HIDING[hiding](rig)
    scene.frame_set(21)
    [start] = read().request.starts
    np.testing.assert_allclose(start.wrist_position, track.wrist_position[-1], atol=1e-5)
    assert (start.holding, len(rig.users_collection)) == ("this prop", 1)


def test_values_that_are_not_keyed_yet_survive_a_take(scene, prop):
    face = box("Face", location=(3, 0, 0))
    face.shape_key_add()
    smile = face.shape_key_add()
    key(smile, "value", {1: 0.0})
    face["mood"] = 0.0
    face.keyframe_insert('["mood"]', frame=1)
    perform()
    scene.frame_set(9)
    smile.value, face["mood"] = 0.5, 0.25
    another_take()
    assert (smile.value, face["mood"]) == (0.5, 0.25)


def pin_wrist(rig):
    rig.pose.bones[0].constraints.new("COPY_LOCATION").target = bpy.data.objects["Box"]


def mute_wrist(rig):
    curves_of(rig)[1].mute = True


@pytest.mark.parametrize(("override", "cause"), [(pin_wrist, "Copy Location"), (mute_wrist, 'muting of "right_wrist"')])
def test_a_hand_that_would_not_play_the_clip_is_refused(scene, rig, override, cause):
    override(rig)
    scene.frame_set(21)
    with pytest.raises(HandfulError, match=cause):
        perform()
    assert len(takes()) == 1
    perform(read(allow_faults=True))
    assert cause in takes()[-1].faults[0]


def test_a_constraint_that_changes_nothing_is_no_reason_to_refuse(scene, rig):
    rig.pose.bones[0].constraints.new("LIMIT_SCALE")
    scene.frame_set(21)
    assert_hand_plays(perform().hands[0], 21)


def test_easing_on_a_hand_keeps_its_shape_when_the_hand_goes_on(scene, prop):
    perform(read(keys="sparse"))
    for curve in curves_of(made("rig")[0]):
        for point in curve.keyframe_points:
            point.interpolation = "BOUNCE"
    earlier = over(range(21), lambda: points(made("skin")[0]))
    scene.frame_set(21)
    perform()
    np.testing.assert_allclose(over(range(21), lambda: points(made("skin")[0])), earlier, atol=1e-5)
