"""Touches without a grasp, judged on what Blender evaluates."""

from itertools import pairwise

import bpy
import numpy as np
import pytest
import trimesh
from harness.sets import SETS
from harness.shots.catalogue import read_item
from harness.touches.layout import KINDS, draw_touch
from harness.touches.trial import run_trial
from small_scenes import takes

from handful.engine.errors import HandfulError
from handful.engine.motion.touch.keystrokes import FINGER_FOR, SHIFTS, keystrokes
from handful.engine.scene.keyboard import SHIFTED

KEYS = {*FINGER_FOR, *SHIFTS.values()}
FIRST_SEED = 100 * len(KINDS)


@pytest.fixture(scope="module")
def items(tmp_path_factory):
    folder = tmp_path_factory.mktemp("props")
    shapes = {"box": trimesh.creation.box((0.12, 0.09, 0.08)), "can": trimesh.creation.cylinder(0.04, 0.11)}
    for name, shape in shapes.items():
        shape.apply_translation((0, 0, -shape.bounds[0, 2])).export(folder / f"{name}.obj")
    return [read_item(folder / f"{name}.obj", name) for name in shapes]


@pytest.mark.parametrize("number", range(len(KINDS)), ids=list(KINDS))
def test_each_kind_of_touch_is_clean_and_reaches_its_goal(scene, items, number):
    assert run_trial(draw_touch(FIRST_SEED + number, items, [])).verdict == "clean"


@pytest.mark.parametrize("seed", range(20))
def test_keystrokes_spell_their_text_and_no_finger_is_on_two_keys(seed):
    rng = np.random.default_rng(seed)
    text = "".join(rng.choice([*"etaoin shrdlu,.09", *SHIFTED], 30))
    strokes = keystrokes(text, KEYS, "Keyboard", rng, rng.uniform(0.6, 1.5), None)
    shifts, upper = [each for each in strokes if each.key in SHIFTS.values()], {b: a for a, b in SHIFTED.items()}
    typed = [
        upper[each.key] if any(shift.down < each.down < shift.up for shift in shifts) else each.key
        for each in strokes
        if each not in shifts
    ]
    assert "".join(typed) == text
    for finger in {(each.side, each.digit) for each in strokes}:
        own = [each for each in strokes if (each.side, each.digit) == finger]
        assert all(first.up <= second.down for first, second in pairwise(own))


@pytest.mark.parametrize(("text", "seconds", "words"), [("日本", None, "no key for"), ("a long line", 0.2, "at least")])
def test_what_cannot_be_typed_is_refused(text, seconds, words):
    with pytest.raises(HandfulError, match=words):
        keystrokes(text, KEYS, "Keyboard", np.random.default_rng(0), 1.0, seconds)


@pytest.mark.parametrize(
    ("name", "prompt", "words"),
    [
        ("push", "push the box 80 cm away", "can slide only"),
        ("feel", "lean on the ball", "too small to lean on"),
        ("type", "type with the left hand", "both hands"),
    ],
)
def test_a_touch_that_cannot_be_done_as_asked_is_refused(scene, name, prompt, words):
    SETS[name].build(with_body=False)
    with pytest.raises(RuntimeError, match=words):
        bpy.ops.handful.animate(prompt=prompt)
    assert not takes()


def test_what_is_only_touched_gets_no_keys(scene):
    prop = SETS["pat"].build(with_body=False)
    bpy.ops.handful.animate(prompt="pat the box")
    assert prop.animation_data is None and prop.parent is None and takes()
