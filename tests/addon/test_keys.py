"""Sparse keys, and the tie of a prop to the wrist."""

from dataclasses import replace

import bpy
import numpy as np
import pytest
from small_scenes import another_take, box, key, made, make_clip, over, path, perform, points, read, takes

from handful.addon import generate
from handful.addon.bake.take import bake
from handful.addon.curves import curves_of, key_points
from handful.engine.arrays import transform
from handful.engine.clip import Contact
from handful.engine.hand.skinning import bone_ends
from handful.engine.request import Request


def assert_plays(prop, clip, start, before, unit=1.0):
    frames = range(start, start + clip.frame_count)
    played = over(frames, lambda: points(prop) * unit)
    assert np.linalg.norm(played - transform(clip.parts[0].motion, before * unit), axis=2).max() < 8e-4
    for track in clip.hands:
        rig = takes()[-1].hands[track.model.side]
        tips = (
            over(frames, lambda rig=rig: [rig.matrix_world @ bone.tail for bone in list(rig.pose.bones)[3::3]]) * unit
        )
        assert np.linalg.norm(tips - bone_ends(track.model, track.transforms())[:, 3::3, 1], axis=2).max() < 5e-4


@pytest.mark.parametrize(("unit", "mode"), [(1, "XYZ"), (0.01, "QUATERNION"), (1, "AXIS_ANGLE")])
def test_a_real_clip_needs_few_keys(scene, unit, mode):
    scene.unit_settings.scale_length = unit
    prop = box(select=True, scale=[1 / unit] * 3, rotation_mode=mode)
    before = points(prop)
    clip = generate.generate(bpy.context, Request("inspect it, then put it down"))
    assert_plays(prop, clip, 1, before, unit)
    curves = [curve for obj in (prop, *made("rig")) for curve in curves_of(obj)]
    assert sum(len(curve.keyframe_points) for curve in curves) < len(curves) * clip.frame_count / 5
    assert {point.handle_left_type for curve in curves for point in curve.keyframe_points} == {"ALIGNED"}


def test_sparse_keys_leave_the_frames_around_them_alone(scene):
    prop = box(select=True)
    key(prop, "location", {1: (0, 0, 0), 30: (0.3, 0.1, 0), 120: (1, 0.6, 0.2)})
    outside = np.r_[np.arange(1, 39, 0.5), np.arange(101, 130, 0.5)]
    scene.frame_set(40)
    own, before = path(prop, outside), points(prop)
    assert_plays(prop, perform(read(keys="sparse"), frames=61), 40, before)
    np.testing.assert_allclose(path(prop, outside), own, atol=2e-5)


def test_a_clip_that_cuts_a_sparse_one_short_keeps_what_came_before(scene):
    prop = box(select=True)
    perform(read(keys="sparse"), frames=61, turn=2.0)
    [skin] = made("skin")
    earlier = over(range(1, 38), lambda: points(skin))
    scene.frame_set(38)
    before = points(prop)
    assert_plays(prop, perform(read(keys="sparse"), frames=41, turn=2.0), 38, before)
    np.testing.assert_allclose(over(range(1, 38), lambda: points(skin)), earlier, atol=2e-5)


def raise_wrist(rig, height):
    for curve in curves_of(rig):
        if curve.data_path.endswith("location") and curve.array_index == 2:
            for attribute in ("co", "handle_left", "handle_right"):
                curve.keyframe_points.foreach_set(attribute, np.add(key_points(curve, attribute), (0, height)).ravel())
            curve.update()


@pytest.mark.parametrize("keys", ["sparse", "dense"])
def test_a_tied_prop_goes_with_an_edited_wrist_while_it_is_held(scene, keys):
    prop = box(select=True)
    before = points(prop)
    clip = generate.generate(bpy.context, Request("pick it up, then put it down", keys=keys, tie=True))
    assert_plays(prop, clip, 1, before)
    [hold], frames = takes()[-1].holds, np.arange(1, clip.frame_count, 0.5)
    played = path(prop, frames)[:, :3, 3]
    assert np.linalg.norm(np.diff(played, axis=0), axis=1).max() < 0.02  # also between the frames at which it is tied
    raise_wrist(takes()[-1].hands[hold.side], 0.1)
    held = (frames >= hold.first) & (frames < hold.last + 1)
    np.testing.assert_allclose(path(prop, frames)[:, :3, 3] - played, np.outer(held, [0, 0, 0.1]), atol=1e-5)


def test_a_tie_passes_from_hand_to_hand(scene):
    prop = box(select=True)
    before, job = points(prop), read(tie=True)
    clip = make_clip(job, sides=("right", "left"))
    right, left = (replace(t, contacts=(Contact(*f, "pinch"),)) for t, f in zip(clip.hands, [(3, 12), (9, 20)]))
    bake(bpy.context, job, replace(clip, hands=(right, left)))
    assert_plays(prop, clip, 1, before)
    [carrier] = made("carrier")
    influences = over([2, 11, 15], lambda: [constraint.influence for constraint in carrier.constraints])
    assert influences.tolist() == [[0, 0], [1, 0], [0, 1]]


def test_takes_with_and_without_a_tie_follow_and_replace_one_another(scene):
    prop = box(select=True)
    before = points(prop)
    first = perform(read(tie=True))
    bpy.ops.handful.keep_take()
    assert_plays(prop, another_take(sides=("left",)), 1, before)
    scene.frame_set(10)
    bpy.ops.handful.use_take(index=0)
    assert_plays(prop, first, 1, before)
    scene.frame_set(21)
    before = points(prop)
    assert_plays(prop, perform(read()), 21, before)


def test_a_tied_take_that_is_replaced_leaves_nothing_behind(scene):
    prop = box(select=True)
    before = points(prop)
    perform(read(tie=True))
    assert_plays(prop, another_take(sides=("left",)), 1, before)
    assert [constraint.target for constraint in made("carrier")[0].constraints] == made("rig")
