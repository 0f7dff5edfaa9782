"""The motion with which animated objects are passed to the engine."""

from dataclasses import replace

import bpy
import numpy as np
import pytest
from small_scenes import add, box, choose, key, make_clip, on_stage, over, perform, points, read, snapshot

from handful.addon import generate
from handful.addon.bake.take import bake
from handful.engine.arrays import transform


@pytest.fixture
def prop(scene):
    return box("Mug", select=True)


def assert_read_as_it_plays(mesh, obj, start, unit=1.0):
    frames = range(start, start + len(mesh.motion) + 5)
    motion = mesh.motion[np.minimum(np.arange(len(frames)), len(mesh.motion) - 1)]
    np.testing.assert_allclose(transform(motion, mesh.vertices), over(frames, lambda: points(obj) * unit), atol=2e-5)


def slider(last=30, to=(0.1, 0.2, 0)):
    obj = add("Slider")
    key(obj, "location", {last: to, 1: (0, 0, 0)})
    key(obj, "rotation_euler", {last: (0, 0, 0.5), 1: (0, 0, 0)})
    return obj


@pytest.mark.parametrize("how", ["keys", "parent", "constraint", "driver"])
def test_a_rigid_mover_is_read_at_every_frame_until_it_stops(scene, prop, how):
    scene.unit_settings.scale_length = 0.5
    cart = box("Cart", location=(0.3, 0, 0), scale=(1, 2, 1))
    if how == "keys":
        key(cart, "location", {30: (0.5, 0.2, 0), 1: (0.3, 0, 0)})
    elif how == "parent":
        cart.parent = slider()
    elif how == "constraint":
        cart.constraints.new("COPY_ROTATION").target = slider()
    else:
        cart.driver_add("location", 1).driver.expression = "min(frame, 30) / 100"
    scene.frame_set(11)
    before, job = snapshot(), read()
    assert (len(on_stage(job)["Cart"].motion), job.unsampled, snapshot()) == (20, {}, before)
    assert_read_as_it_plays(on_stage(job)["Cart"], cart, 11, 0.5)


def test_only_a_mover_that_comes_within_reach_is_read(scene, prop):
    for name, x in (("Arriving", 0.3), ("Passing", 6)):
        key(box(name), "location", {40: (x, 0, 0), 1: (9, 0, 0)})
    key(box("Stopped"), "location", {1: (0.3, 0.3, 0), -9: (9, 0, 0)})
    scene.frame_set(1)
    assert {name: mesh.motion is not None for name, mesh in on_stage(read()).items()} == {
        "Arriving": True,
        "Stopped": False,
    }


def test_a_prop_on_a_moving_set_has_the_sets_motion_and_not_that_of_the_keys_it_loses(prop):
    prop.parent = box("Deck", size=(1, 1, 0.02), centre=(0, 0, -0.01), parent=slider())
    bpy.context.scene.frame_set(1)
    first = read()
    assert_read_as_it_plays(first.subject.pieces[0], prop, 1)
    perform(first)
    again = generate.prepare_another_take(bpy.context)
    np.testing.assert_allclose(again.subject.pieces[0].motion, first.subject.pieces[0].motion, atol=1e-6)


def test_the_selected_props_own_keys_are_not_its_motion(prop):
    key(prop, "location", {30: (0, 0, 0.3), 1: (0, 0, 0)})
    assert read().subject.pieces[0].motion is None


def test_a_prop_that_another_take_moves_is_a_mover(scene, prop):
    perform()
    choose(box("Bowl", location=(1.5, 0, 0)))
    scene.frame_set(5)
    assert_read_as_it_plays(on_stage(read())["Mug"], prop, 5)


def test_what_grows_appears_or_never_stops_is_left_to_the_check(prop):
    growing, appearing, endless = (box(name, location=(0.3, 0, 0)) for name in ("Growing", "Appearing", "Endless"))
    key(growing, "scale", {9: (2, 2, 2), 1: (1, 1, 1)})
    key(appearing, "hide_render", {9: False, 1: True})
    endless.driver_add("rotation_euler", 2).driver.expression = "frame / 20"
    job = read(seconds=2)
    assert job.unsampled == {growing.session_uid: 0, appearing.session_uid: 0, endless.session_uid: 62}
    assert (on_stage(job)["Growing"].motion, len(on_stage(job)["Endless"].motion)) == (None, 62)


def test_another_take_sees_a_named_prop_move_as_the_user_keyed_it(scene, prop):
    can = box("Can")
    key(can, "location", {30: (0.2, 0.1, 0), 1: (0.2, 0, 0)})
    scene.frame_set(1)
    first = read("pick it up, then pick up the can")
    clip = make_clip(first)
    bake(bpy.context, first, replace(clip, parts=(*clip.parts, replace(clip.parts[0], name="Can"))))
    before, again = snapshot(), generate.prepare_another_take(bpy.context)
    np.testing.assert_allclose(on_stage(again)["Can"].motion, on_stage(first)["Can"].motion, atol=1e-6)
    assert snapshot() == before
