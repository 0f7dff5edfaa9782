"""Takes among NLA strips."""

from dataclasses import replace

import bpy
import numpy as np
import pytest
from small_scenes import (
    another_take,
    assert_follows,
    assert_hand_plays,
    box,
    made,
    make_clip,
    over,
    perform,
    points,
    read,
    snapshot,
    takes,
)

from handful.addon.bake.take import bake
from handful.addon.curves import action_of, curves_of, tracks_of
from handful.addon.export.contents import chosen_frames
from handful.engine.errors import HandfulError


@pytest.fixture
def prop(scene):
    return box(select=True)


def push_down(obj, start=1):
    animation = obj.animation_data
    strip = animation.nla_tracks.new().strips.new("Take", start, animation.action)
    animation.action = None
    return strip


def tweak(obj):
    push_down(obj).select = True
    obj.animation_data.use_tweak_mode = True
    assert obj.animation_data.use_tweak_mode


def solo(obj):
    push_down(obj)
    tracks_of(obj)[0].is_solo = True


def add_a_layer(obj):
    """An additive Action above the strip, which changes nothing."""
    push_down(obj)
    owner = obj.pose.bones[0] if obj.pose else obj
    owner.location = (0, 0, 0)
    owner.keyframe_insert("location", frame=3)
    obj.animation_data.action_blend_type = "ADD"


def film(frames):
    objects = [bpy.data.objects["Box"], *made("skin")]
    return over(frames, lambda: np.concatenate([points(obj)[::40] for obj in objects]))


@pytest.mark.parametrize("tie", [False, True], ids=["keyed", "tied"])
@pytest.mark.parametrize("layer", [push_down, tweak, solo, add_a_layer])
def test_a_clip_goes_on_from_strips(scene, prop, layer, tie):
    perform(read(tie=tie))
    for obj in takes()[0].keyed:
        layer(obj)
    earlier = film(range(-3, 22))
    scene.frame_set(21)
    before = points(prop)
    perform(read(tie=tie), frames=30)
    clip = another_take()
    np.testing.assert_allclose(film(range(-3, 22)), earlier, atol=2e-5)
    assert_hand_plays(clip.hands[0], 21)
    assert_follows(prop, clip.parts[0].motion, 21, before)
    np.testing.assert_allclose(*film([41, 90]), atol=1e-6)
    assert (len(takes()), len(made("rig"))) == (2, 1)


def test_a_clip_cuts_strips_short(scene, prop):
    perform(frames=60, sides=("right", "left"))
    for obj in takes()[0].keyed:
        push_down(obj)
    earlier = film(range(11))
    scene.frame_set(10)
    before = points(prop)
    clip = perform()
    np.testing.assert_allclose(film(range(11)), earlier, atol=2e-5)
    assert_follows(prop, clip.parts[0].motion, 10, before)
    np.testing.assert_allclose(*film([30, 90]), atol=1e-6)


def test_a_later_strip_still_plays(scene, prop):
    first = perform()
    [rig] = made("rig")
    action = push_down(rig).action
    tracks_of(rig)[0].strips.new("Again", 80, action)
    scene.frame_set(21)
    perform()
    np.testing.assert_allclose(*film([41, 79]), atol=1e-6)
    assert_hand_plays(first.hands[0], 80)
    assert chosen_frames(scene, [rig], "CLIPS") == range(1, 101)


def test_takes_on_strips_can_be_kept_used_and_deleted(scene, prop):
    perform()
    [rig] = made("rig")
    push_down(rig)
    scene.frame_set(21)
    kept = perform(frames=40)
    tracks_of(rig)[-1].strips[0].blend_in = 0.5
    other = another_take()
    for clip in (other, kept, other):
        assert_hand_plays(clip.hands[0], 21)
        bpy.ops.handful.use_take(index=0)
    bpy.ops.handful.delete_take(index=0)
    assert_hand_plays(kept.hands[0], 21)
    assert (len(tracks_of(rig)), action_of(rig)) == (2, None)


@pytest.mark.parametrize("layer", [push_down, tweak])
def test_another_take_in_place_of_one_that_is_pushed_down(scene, prop, layer):
    before, first = points(prop), perform(frames=40)
    for obj in takes()[0].keyed:
        layer(obj)
    second = another_take()
    np.testing.assert_allclose(*film([21, 60]), atol=1e-6)
    for clip in (second, first, second):
        assert_hand_plays(clip.hands[0], 1)
        assert_follows(prop, clip.parts[0].motion, 1, before)
        bpy.ops.handful.use_take(index=0)


@pytest.mark.parametrize("muted", ["hand", "prop"])
def test_going_on_from_a_muted_take_is_refused(scene, prop, muted):
    perform()
    obj = prop if muted == "prop" else made("rig")[0]
    push_down(obj)
    tracks_of(obj)[0].mute = True
    scene.frame_set(21)
    with pytest.raises(HandfulError, match="unmute"):
        read()


def test_a_stashed_action_changes_nothing(scene, prop):
    first = perform()
    [rig] = made("rig")
    track = rig.animation_data.nla_tracks.new()
    track.strips.new("Stash", 1, action_of(rig).copy())
    track.mute = True
    scene.frame_set(21)
    assert_hand_plays(perform().hands[0], 21)
    assert_hand_plays(first.hands[0], 1)
    assert len(tracks_of(rig)) == 1


def test_a_soloed_track_with_no_room_is_refused(scene, prop):
    perform()
    solo(made("rig")[0])
    scene.frame_set(10)
    before = snapshot()
    with pytest.raises(HandfulError, match="Solo"):
        perform()
    assert snapshot() == before


def test_a_bake_that_fails_goes_back_into_tweak_mode(scene, prop):
    perform()
    [rig] = made("rig")
    tweak(rig)
    scene.frame_set(21)
    job, before = read(), snapshot()
    clip = make_clip(job, sides=("right", "left"))
    with pytest.raises(ValueError, match="reshape"):
        bake(
            bpy.context,
            job,
            replace(clip, hands=(clip.hands[0], replace(clip.hands[1], pose=clip.hands[1].pose[:, :7]))),
        )
    assert (snapshot(), rig.animation_data.use_tweak_mode, len(tracks_of(rig))) == (before, True, 1)


def move_keys(obj, start, scale):
    for curve in curves_of(obj):
        for point in curve.keyframe_points:
            point.co_ui.x = start + (point.co.x - 101) * scale
        curve.update()


def move_strip(obj, start, scale):
    push_down(obj, start).scale = scale


@pytest.mark.parametrize("move", [move_keys, move_strip])
@pytest.mark.parametrize(("start", "scale"), [(1, 1), (101, 0.5), (150, 2)])
def test_takes_go_where_their_keys_are_moved(scene, prop, move, start, scale):
    scene.frame_set(101)
    perform(lets_go=True)
    scene.frame_set(121)
    perform()
    for obj in takes()[-1].keyed:
        move(obj, start, scale)
    spans = [(start, start + 20 * scale), (start + 20 * scale, start + 40 * scale)]
    assert [(take.start, take.end) for take in takes()] == spans
    scene.frame_set(takes()[-1].end)
    assert read().request.starts[0].holding == "this prop"
    perform()
    assert [(take.start, take.end) for take in takes()[:2]] == spans
    assert len(made("rig")) == 1


def test_kept_takes_stay_listed_when_the_keys_are_moved(scene, prop):
    scene.frame_set(101)
    kept = perform()
    bpy.ops.handful.keep_take()
    another_take()
    for obj in takes()[-1].keyed:
        move_keys(obj, 50, 1)
    assert_hand_plays(another_take().hands[0], 50)
    bpy.ops.handful.use_take(index=0)
    assert_hand_plays(kept.hands[0], 101)
