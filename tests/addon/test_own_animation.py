"""The user's animation outside a clip is as it was."""

import bpy
import numpy as np
import pytest
from small_scenes import another_take, assert_follows, box, key, made, path, perform, points, takes

from handful.addon.curves import curves_of, key_points, play, slot_of

START, END = 40, 60
OUTSIDE = np.r_[np.arange(-10, START - 0.75, 0.5), np.arange(END + 1, 130, 0.5)]


@pytest.fixture
def prop(scene):
    prop = box(select=True)
    key(prop, "location", {1: (0, 0, 0), 20: (0.3, 0.1, 0), 50: (0.4, 0.5, 0), 90: (1, 0.6, 0.2), 110: (1.2, 0, 0)})
    key(prop, "rotation_euler", {10: (0, 0, 0), 30: (0, 0, 2)})
    return prop


def assert_survives(prop):
    bpy.context.scene.frame_set(START)
    outside, before = path(prop, OUTSIDE), points(prop)
    for bake in (perform, another_take):
        clip = bake()
        np.testing.assert_allclose(path(prop, OUTSIDE), outside, atol=2e-5)
        assert_follows(prop, clip.parts[0].motion, START, before)


def set_keys(prop, **attributes):
    for curve in curves_of(prop):
        for point in curve.keyframe_points:
            for name, value in attributes.items():
                setattr(point, name, value)
        curve.update()


@pytest.mark.parametrize("interpolation", ["BEZIER", "LINEAR", "CONSTANT"])
@pytest.mark.parametrize("handle", ["AUTO_CLAMPED", "AUTO", "VECTOR"])
def test_keys_and_the_shape_between_them(prop, interpolation, handle):
    set_keys(prop, interpolation=interpolation, handle_left_type=handle, handle_right_type=handle)
    assert_survives(prop)
    assert not made("carrier")
    assert "frame 61" in takes()[-1].notes[0]


@pytest.mark.parametrize("handles", [[(30, 2), (70, -1)], [(150, 2), (70, -1)]])
def test_one_segment_that_spans_the_clip(scene, handles):
    prop = box(select=True)
    key(prop, "location", {1: (0, 0, 0), 100: (1, 1, 0)})
    set_keys(prop, handle_left_type="FREE", handle_right_type="FREE")
    first, last = curves_of(prop)[0].keyframe_points
    first.handle_right, last.handle_left = handles
    assert_survives(prop)


def test_keys_only_after_the_clip(scene):
    prop = box(select=True)
    key(prop, "location", {80: (0.1, 0, 0), 100: (1, 1, 0)})
    assert_survives(prop)


def test_an_animated_scale(prop):
    key(prop, "scale", {1: (1, 1, 1), 100: (2, 2, 2)})
    assert_survives(prop)


def test_easing(prop):
    set_keys(prop, interpolation="BOUNCE")
    assert_survives(prop)


def test_extrapolation_and_modifiers(prop):
    curves_of(prop)[0].modifiers.new("CYCLES")
    curves_of(prop)[5].extrapolation = "LINEAR"
    assert_survives(prop)


def test_nla_strips(prop):
    animation = prop.animation_data
    action = animation.action
    animation.nla_tracks.new().strips.new("Slide", 1, action)
    animation.action = None
    assert_survives(prop)
    assert (animation.action, animation.nla_tracks[0].strips[0].action) == (None, action)


def test_drivers(prop):
    prop.driver_add("location", 2).driver.expression = "frame / 100"
    assert_survives(prop)
    assert len(prop.animation_data.drivers) == 1


def test_a_shared_action_is_not_changed(prop):
    action, twin = prop.animation_data.action, box("Twin")
    play(twin, action, slot_of(prop))
    keys = [key_points(curve).tolist() for curve in curves_of(twin)]
    assert_survives(prop)
    assert twin.animation_data.action == action
    assert [key_points(curve).tolist() for curve in curves_of(twin)] == keys


def test_other_channels_come_along(prop):
    key(prop, "color", {45: (1, 0, 0, 1), 55: (0, 1, 0, 1)})
    assert_survives(prop)
    assert sum(len(curve.keyframe_points) for curve in curves_of(prop) if curve.data_path == "color") == 8


def test_with_no_later_keys_the_prop_stays_in_the_hand(scene, prop):
    scene.frame_set(120)
    earlier = path(prop, range(120))
    perform()
    np.testing.assert_allclose(path(prop, range(120)), earlier, atol=1e-5)
    np.testing.assert_allclose(*path(prop, [140, 200]))


def test_a_shorter_take_gives_back_what_the_longer_one_covered(scene, prop):
    scene.frame_set(START)
    outside = path(prop, OUTSIDE)
    perform(frames=60)
    another_take()
    np.testing.assert_allclose(path(prop, OUTSIDE), outside, atol=2e-5)
