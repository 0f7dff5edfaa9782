"""Flights in Blender: the scene's gravity and rigid bodies, the keys of a bounce, Follow, and a character."""

import bpy
import numpy as np
import pytest
from small_scenes import box, choose, key, over, takes

from handful.addon.curves import curves_of
from handful.addon.scene.physics import read_physics

RADIUS = 0.034


def ball(location=(0, 0, RADIUS)):
    bpy.ops.mesh.primitive_ico_sphere_add(subdivisions=3, radius=RADIUS, location=location)
    bpy.context.object.name = "Ball"
    return bpy.context.object


def places(obj):
    return np.array(over(range(takes()[-1].start, takes()[-1].end + 1), lambda: np.array(obj.matrix_world.translation)))


def test_gravity_is_in_scene_units_unless_it_was_never_changed(scene):
    scene.unit_settings.scale_length = 0.01
    assert read_physics(scene).gravity == pytest.approx((0, 0, -9.81))
    scene.gravity.z = -162
    assert read_physics(scene).gravity == pytest.approx((0, 0, -1.62))
    scene.use_gravity = False
    assert read_physics(scene).gravity == (0, 0, 0)


def test_a_rigid_body_bounces_by_its_own_bounciness_with_sharp_keys(scene):
    prop = ball()
    bpy.ops.rigidbody.object_add()
    prop.rigid_body.restitution, prop.rigid_body.kinematic = 0.85, True
    bpy.ops.handful.animate(prompt="drop the ball")
    heights = places(prop)[takes()[-1].holds[0].last :, 2] - RADIUS
    assert heights[np.argmax(heights < 0.002) :].max() / heights[0] == pytest.approx(0.85**2, abs=0.05)
    [curve] = (each for each in curves_of(prop) if (each.data_path, each.array_index) == ("location", 2))
    assert min(map(curve.evaluate, np.arange(1, takes()[-1].end, 0.1))) > RADIUS - 0.002
    assert any(point.handle_left_type == "FREE" for point in curve.keyframe_points)


def test_a_throw_bounces_off_a_wall_that_no_hand_could_reach(scene):
    box("Partition", (9, 0.1, 4), (0, -2.9, 2))
    prop = ball()
    bpy.ops.handful.animate(prompt="throw it 5 metres")
    assert places(prop)[:, 1].min() == pytest.approx(-2.85 + RADIUS, abs=0.005)


def test_following_hands_let_a_tossed_prop_go_and_catch_it(scene):
    prop = ball()
    key(prop, "location", {30: (0, 0, RADIUS), 46: (0, 0, 0.2), 57: (0, 0, 1.5), 68: (0, 0, 0.2), 85: (0, 0, RADIUS)})
    bpy.ops.handful.animate(follow=True)
    thrown, caught = takes()[-1].holds
    assert 44 < thrown.last < 52 and 62 < caught.first < 70 and not takes()[-1].faults


def test_a_character_turns_to_its_target_but_does_not_walk_there_and_watches(scene):
    box("Table", (0.5, 0.4, 0.04), (0, 0, 0.88))
    box("Crate", (0.6, 0.6, 0.6), (-2.5, 0.6, 0.3))
    prop = ball((0, 0, 0.9 + RADIUS))
    bpy.ops.handful.add_performer()
    figure = bpy.context.object
    choose(prop)
    bpy.ops.handful.animate(prompt="throw the ball at the crate")
    take = takes()[-1]

    def head():
        return np.array(figure.matrix_world @ figure.pose.bones["head"].matrix)

    first, aiming, last = over([take.start, take.holds[-1].last - 4, take.end], head)
    assert take.character == figure and not take.faults
    assert np.linalg.norm(last[:2, 3] - first[:2, 3]) < 0.3
    assert (aiming[:3, :3] @ first[:3, :3].T @ [0, -1, 0])[0] < -0.8
