"""The operators as a script calls them, with the real engine."""

import subprocess
import sys

import bpy
import numpy as np
import pytest
from small_scenes import add, box, choose, made, path, snapshot, takes


@pytest.fixture
def prop(scene):
    return box("Box", size=(0.05, 0.05, 0.11), centre=(0, 0, 0.055), select=True)


def test_pick_up_redraw_and_put_down(scene, prop):
    scene.frame_set(10)
    assert bpy.ops.handful.animate(prompt="pick up the box", seed=1) == {"FINISHED"}
    assert bpy.ops.handful.another_take() == {"FINISHED"}
    [take], [rig] = takes(), made("rig")
    assert (take.start, take.faults, rig["handful_seed"]) == (10, [], 2)
    scene.frame_set(take.end)
    assert prop.matrix_world.translation.z > 0.08

    assert bpy.ops.handful.animate(prompt="put it down") == {"FINISHED"}
    scene.frame_set(takes()[-1].end)
    assert made("rig") == [rig]
    assert prop.matrix_world.translation.z == pytest.approx(0, abs=0.003)


def test_the_options_reach_the_engine(scene, prop):
    scene.render.fps = 24
    bpy.ops.handful.animate(prompt="pick up the box", hand="LEFT", seconds=4, hand_size=1.1)
    [take], [rig] = takes(), made("rig")
    assert (rig["handful_side"], rig["handful_scale"]) == ("left", pytest.approx(1.1))
    assert take.end - take.start == pytest.approx(96, abs=1)


@pytest.mark.fresh_clips
def test_the_same_seed_gives_the_same_keys(prop):
    bpy.ops.handful.animate(prompt="pick up the box", seed=5)
    first = path(prop, range(1, 90))
    bpy.ops.handful.another_take()
    bpy.ops.handful.another_take(seed=5)
    np.testing.assert_allclose(path(prop, range(1, 90)), first, atol=1e-6)


def spoil(prop):
    prop.data.vertices[0].co.x = float("nan")


def collapse(prop):
    prop.data.vertices.foreach_set("co", np.zeros(24))


@pytest.mark.parametrize(
    ("prompt", "damage"),
    [
        ("", None),
        ("hello", None),
        ("pick it up", spoil),
        ("pick it up", collapse),
        ("pick it up", lambda prop: choose()),
        ("pick it up", lambda prop: prop.data.clear_geometry()),
        ("pick it up", lambda prop: choose(add("Null"))),
    ],
)
def test_bad_input_gets_a_sentence_and_changes_nothing(prop, prompt, damage):
    if damage:
        damage(prop)
        prop.data.update()
    before = snapshot()
    with pytest.raises(RuntimeError) as raised:
        bpy.ops.handful.animate(prompt=prompt)
    assert len(str(raised.value).strip().splitlines()) == 1
    assert snapshot() == before


def test_another_take_says_why_it_cannot_run(prop):
    with pytest.raises(RuntimeError, match="generate one first"):
        bpy.ops.handful.another_take()


def test_registering_loads_nothing_heavy():
    script = (
        "import sys, bpy, handful; known = set(sys.modules); handful.register(); handful.unregister(); "
        "sys.exit(' '.join({'numpy', 'scipy', 'trimesh', 'onnxruntime'} & (set(sys.modules) - known)) or None)"
    )
    subprocess.run([sys.executable, "-c", script], check=True, timeout=120)
