"""The animator's own timing and pose: following a keyed prop, starting in the hand, and keeping half of a take."""

import bpy
import numpy as np
import pytest
from small_scenes import box, choose, key, made, over, path, snapshot, takes

from handful.addon.bake.hand_keys import hand_channels
from handful.addon.bake.keyer import set_values
from handful.addon.bake.rig import add_rig
from handful.addon.bake.transaction import Transaction
from handful.addon.curves import curves_of, key_points
from handful.addon.generate import generate
from handful.engine.clip import HandTrack
from handful.engine.request import Request

animate, another_take = bpy.ops.handful.animate, bpy.ops.handful.another_take


@pytest.fixture
def prop(scene):
    return box(size=(0.05, 0.06, 0.12), centre=(0, 0, 0.06), select=True)


@pytest.fixture
def keyed(prop):
    key(prop, "location", {50: (0, 0, 0), 70: (0.05, 0.05, 0.2), 100: (-0.15, 0, 0)})
    key(prop, "rotation_euler", {55: (0, 0, 0), 75: (0.5, 0, 0.2), 95: (0, 0, 0.3)})
    return prop


def tips_on(prop, frames, rig=None):
    """(T, 5, 3) fingertips in the prop's space."""
    rig = rig or made("rig")[0]
    bones = list(rig.pose.bones)[3::3]
    return over(frames, lambda: [prop.matrix_world.inverted() @ rig.matrix_world @ bone.tail for bone in bones])


def assert_holds(prop, first, last):
    tips = tips_on(prop, range(first, last + 1))
    wander, settled = np.ptp(tips, axis=0).max(axis=1), np.ptp(tips[23:-9], axis=0).max(axis=1)
    assert np.sort(wander)[1] < 0.002 and wander.max() < 0.015  # the last fingers close late, or are idle
    assert np.sort(settled)[2] < 0.001
    assert np.linalg.norm(tips[0] - [0, 0, 0.06], axis=1).max() < 0.1


def test_hands_follow_a_keyed_prop_between_two_frames_and_leave_its_keys_alone(scene, keyed):
    action, keys = keyed.animation_data.action, [key_points(curve).tolist() for curve in curves_of(keyed)]
    animate(take_frame=45, release_frame=104)
    for _ in range(2):
        [take] = takes()
        assert (take.start, take.faults, [(hold.first, hold.last + 1) for hold in take.holds]) == (1, [], [(45, 104)])
        assert_holds(keyed, 45, 104)
        assert (np.linalg.norm(tips_on(keyed, [1, take.end]) - [0, 0, 0.06], axis=2) > 0.1).all()
        assert keyed.animation_data.action == action and not keyed.constraints
        assert [key_points(curve).tolist() for curve in curves_of(keyed)] == keys
        another_take()


def test_the_frames_are_found_from_the_motion_and_the_reach_gets_its_time(scene, keyed):
    scene.frame_set(49)
    animate(follow=True)
    [take] = takes()
    [hold] = take.holds
    assert take.start < 20 and 47 <= hold.first <= 50 and 99 <= hold.last <= 103 and scene.frame_current == 49


def test_a_prop_that_moves_from_the_first_frame_and_ends_aloft_is_never_let_go(scene, prop):
    key(prop, "location", {1: (0, 0, 0), 30: (0, 0.05, 0.2)})
    animate(follow=True)
    assert [(hold.first, hold.last) for hold in takes()[0].holds] == [(1, 30)]
    scene.frame_set(30)
    animate(prompt="put it down")
    assert abs(path(prop, [takes()[-1].end])[0, 2, 3]) < 0.003 and len(made("rig")) == 1


def test_a_prop_is_caught_on_the_move_and_carried_across_the_room_in_centimetres(scene):
    scene.unit_settings.scale_length = 0.01
    prop = box(size=(0.05, 0.06, 0.12), centre=(0, 0, 0.06), select=True, scale=(100, 100, 100))
    key(prop, "location", {1: (20, 0, 0), 50: (-10, 0, 0), 80: (-100, 0, 30), 120: (-300, 0, 70)})
    animate(take_frame=40, release_frame=122)
    assert_holds(prop, 40, 122)
    assert np.linalg.norm(tips_on(prop, [takes()[0].end]), axis=2).max() < 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"follow": True}, "does not move after frame 1"),
        ({"take_frame": 30, "release_frame": 20}, "cannot let go at 20"),
    ],
)
def test_what_cannot_be_followed_is_refused(prop, arguments, message):
    before = snapshot()
    with pytest.raises(RuntimeError, match=message):
        animate(**arguments)
    assert snapshot() == before


def test_a_prop_that_grows_is_refused(keyed):
    key(keyed, "scale", {60: (1, 1, 1), 80: (2, 2, 2)})
    with pytest.raises(RuntimeError, match="changes size"):
        animate(follow=True)


def test_following_an_earlier_takes_motion_keeps_that_motion(prop):
    animate(prompt="pick it up")
    frames = range(1, takes()[0].end + 1)
    before = path(prop, frames)
    animate(follow=True)
    np.testing.assert_array_equal(path(prop, frames), before)
    assert len(made("rig")) == 1


def test_a_clip_can_start_in_the_hand(prop):
    animate(prompt="shake it", in_hand=True, mid_air=True)
    [take] = takes()
    assert_holds(prop, 1, take.end)
    assert np.ptp(path(prop, range(1, take.end))[:, :3, 3], axis=0).max() > 0.05


@pytest.mark.parametrize("tie", [False, True])
def test_the_grasp_or_the_motion_can_be_kept(prop, tie):
    animate(prompt="pick it up", tie=tie)
    grasp, motion = tips_on(prop, [takes()[0].end]), path(prop, range(1, 150))
    another_take(keep="GRASP")
    [take] = takes()
    np.testing.assert_allclose(tips_on(prop, [take.end]), grasp, atol=0.0015)
    assert np.abs(path(prop, range(1, 150)) - motion).max() > 0.01
    motion = path(prop, range(1, 150))
    another_take(keep="MOTION")
    np.testing.assert_allclose(path(prop, range(1, 150))[:, :3, 3], motion[:, :3, 3], atol=0.001)
    assert np.abs(tips_on(prop, [take.end]) - grasp).max() > 0.005 and len(takes()) == 1


def test_a_posed_hand_gives_the_grasp_even_from_the_far_side(scene, prop):
    [track] = generate(bpy.context, Request("grab it", source="scripted", hand="left")).hands
    bpy.data.batch_remove([*made("rig"), *made("skin")])
    del scene["handful_takes"]
    rig = add_rig(bpy.context, Transaction(), track.model)
    pose = hand_channels(rig, HandTrack(track.model, track.pose[-1:], track.wrist_position[-1:]), 1.0, 1)
    set_values(rig, {path: values[0].tolist() for path, values in pose.items()})
    rig.rotation_euler.z = np.pi
    choose(prop, rig.children[0])
    grasp = tips_on(prop, [1], rig)
    animate(prompt="pick it up")
    for _ in range(2):
        np.testing.assert_allclose(tips_on(prop, [takes()[0].end]), grasp, atol=0.0015)
        assert rig.hide_render and len(takes()[0].holds) == 1
        another_take()


def test_a_pose_that_is_not_keyed_yet_outlives_a_look_at_other_frames(scene, keyed):
    other = box("Other", location=(3, 0, 0))
    key(other, "location", {1: (3, 0, 0), 90: (4, 0, 0)})
    scene.frame_set(20)
    other.location.z = 0.5
    choose(keyed)
    animate(follow=True)
    another_take()
    assert other.matrix_world.translation.z == 0.5
