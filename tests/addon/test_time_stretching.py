"""Time Stretching changes when keys play, and nothing about the keys that Handful makes."""

import bpy
import numpy as np
import pytest
from small_scenes import (
    another_take,
    assert_follows,
    assert_hand_plays,
    box,
    key,
    made,
    path,
    perform,
    points,
    read,
    takes,
)

from handful.addon import generate
from handful.addon.export import export
from handful.addon.scene.own_motion import Following
from handful.engine.request import Request


def stretch(scene, new):
    scene.render.frame_map_old, scene.render.frame_map_new = 100, new


@pytest.mark.parametrize("new", [200, 300, 50, 125])
def test_a_clip_goes_on_from_the_scenes_last_frame_without_a_jump(scene, new):
    prop, scene.frame_end = box(select=True), 1
    stretch(scene, new)
    perform(frames=41)
    first = takes()[0]
    assert scene.frame_end == np.ceil(first.end * new / 100)
    assert [marker.frame - first.start for marker in scene.timeline_markers] == [4, 35]
    assert "Time Stretching" in first.notes[0]
    scene.frame_set(scene.frame_end)
    before, hand = points(prop), points(made("skin")[0])
    assert read().request.starts[0].holding == "this prop"
    perform()
    playhead = scene.frame_current
    clip = another_take()
    assert (len(takes()), scene.frame_current, scene.frame_subframe) == (2, playhead, 0)
    np.testing.assert_allclose(clip.hands[0].vertices()[0], hand, atol=1e-5)
    stretch(scene, 100)
    assert_follows(prop, clip.parts[0].motion, takes()[1].start, before)
    assert_hand_plays(clip.hands[0], takes()[1].start)


@pytest.mark.parametrize("frames", [(), (40, 100)])
def test_follow_reads_the_same_path(scene, frames):
    key(box(select=True), "location", {40: (0, 0, 0), 70: (0, 0, 0.2), 100: (0.2, 0, 0)})
    plain = generate.prepare(bpy.context, Request(""), following=Following(*frames))
    stretch(scene, 200)
    slow = generate.prepare(bpy.context, Request(""), following=Following(*(2 * frame for frame in frames)))
    assert (slow.start, slow.request.path.holds) == (plain.start, plain.request.path.holds)
    np.testing.assert_allclose(slow.request.path.motion, plain.request.path.motion, atol=1e-6)


def test_a_prop_with_a_carrier_follows_its_clip(scene):
    prop = box(select=True)
    prop.driver_add("location", 0).driver.expression = "frame / 100"
    scene.frame_set(10)
    before = points(prop)
    stretch(scene, 200)
    scene.frame_set(20)
    clip = perform()
    stretch(scene, 100)
    assert_follows(prop, clip.parts[0].motion, 10, before)


def test_an_export_holds_the_whole_motion_as_it_plays(scene, tmp_path):
    prop = box(select=True)
    stretch(scene, 200)
    perform()
    frames = export(bpy.context, tmp_path / "slow.fbx").frames
    assert frames == range(2, 43)
    played = path(prop, frames)[:, :3, 3]
    stretch(scene, 100)
    bpy.ops.import_scene.fbx(filepath=str(tmp_path / "slow.fbx"), anim_offset=0)
    np.testing.assert_allclose(path(scene.objects["Box.001"], frames)[:, :3, 3], played, atol=1e-4)
