"""Named grips, sides, fingers, offsets, distances and angles, measured on the skin and the prop's motion."""

from dataclasses import replace

import numpy as np
import pytest
from engine_shapes import box, can, clip_of, distance, hammer, path_of, piece, skin_on_prop, tilt
from scipy.spatial.transform import Rotation
from test_working_joints import desk

from handful import HandfulError
from handful.engine.animate import animate
from handful.engine.check import check, goals
from handful.engine.grasp.named_grips import NAMED
from handful.engine.hand.skeleton import BONES
from handful.engine.language.plan import MOVES, NAMED_GRIPS, Step
from handful.engine.plan.directions import checked
from handful.engine.plan.handling import MOVED
from handful.engine.request import Request
from handful.engine.scene.stage import Stage
from handful.engine.shot import retries

MIDDLE = np.array([0, 0, 0.06])  # of the can
DIGITS = ("thumb", "index", "middle", "ring", "pinky")


def digits_on(clip, mesh, frame=-1):
    """The digits whose outer bones are within 2 mm of the prop."""
    bones = np.array(BONES)[clip.hands[0].model.weights.argmax(axis=1)]
    near = distance(skin_on_prop(clip, 0, frame), mesh) < 0.002
    return {digit for digit in DIGITS if near[np.isin(bones, [f"{digit}2", f"{digit}3"])].any()}


def test_every_grip_and_move_that_a_prompt_can_name_has_its_data():
    assert (set(NAMED), set(MOVED)) == (NAMED_GRIPS, MOVES)


def test_a_pinch_has_only_the_thumb_and_the_index_on_the_prop():
    block = box(0.025, 0.025, 0.05)
    clip = clip_of(block, "pick it up in a pinch grip")
    assert clip.source == "scripted"
    assert digits_on(clip, block) == {"thumb", "index"}


def test_a_reverse_grip_has_the_head_beyond_the_little_finger():
    clip = clip_of(hammer(), "pick up the hammer in a reverse grip")
    skin, bones = skin_on_prop(clip, 0, -1), np.array(BONES)[clip.hands[0].model.weights.argmax(axis=1)]
    assert skin[bones == "pinky1", 0].mean() > skin[bones == "index1", 0].mean() + 0.03


@pytest.mark.parametrize(
    ("prompt", "words"),
    [
        ("pick it up in a pinch grip", "too wide for a pinch"),
        ("pick it up in a reverse grip", "No straight handle .* reverse grip"),
        ("lift it 3 metres", "out of the arm's reach"),
    ],
)
def test_what_a_prop_rules_out_is_refused_by_name(prompt, words):
    with pytest.raises(HandfulError, match=words):
        clip_of(can(), prompt)


@pytest.mark.parametrize(
    ("step", "words"),
    [
        (Step("drink", offset=(0, 0, 0.1)), "at the mouth"),
        (Step("put_down", offset=(0, 0, 0.1)), "higher or lower"),
        (Step("put_down", quarter="below"), "from below"),
        (Step("lift", hand="both", quarter="left"), "Two hands"),
        (Step("knock", grip="pinch"), "a named grip"),
        (Step("catch", quarter="left"), "a side"),
        (Step("shake", degrees=30), "an angle"),
    ],
)
def test_what_an_action_cannot_show_is_refused_by_name(step, words):
    with pytest.raises(HandfulError, match=words):
        checked(step, follows_a_path=False)


def test_the_left_hand_comes_from_the_left():
    clip = clip_of(can(), "pick it up from the left")
    (hand,) = clip.hands
    middles = hand.vertices()[: hand.contacts[0].first + 1].mean(axis=1)
    way = middles[-9] - middles[-1]
    assert hand.model.side == "left"
    assert way[0] > 0.6 * np.linalg.norm(way)


def test_a_finger_comes_off_for_its_own_step_only():
    clip = clip_of(can(), "pick it up in a fist, then shake it with the index finger out, then hold it")
    lifted, shaken = (round(clip.fps * step.end) for step in clip.steps[:2])
    assert "index" in digits_on(clip, can(), lifted - 2) & digits_on(clip, can())
    assert "index" not in digits_on(clip, can(), (lifted + shaken) // 2)


def test_an_offset_moves_the_same_take_by_that_much():
    usual, higher = (clip_of(can(), prompt, source="scripted") for prompt in ("hold it", "hold it 10 cm higher"))
    assert path_of(higher, MIDDLE)[-1, 0] - path_of(usual, MIDDLE)[-1, 0] == pytest.approx([0, 0, 0.1], abs=0.01)


def test_a_prop_is_lifted_by_a_distance_and_tilted_by_an_angle():
    clip = clip_of(can(), "lift it 12 cm, then tilt it 40 degrees to the left")
    assert path_of(clip, MIDDLE)[round(clip.fps * clip.steps[0].end), 0, 2] - MIDDLE[2] == pytest.approx(
        0.12, abs=0.007
    )
    assert tilt(clip)[-1] == pytest.approx(40, abs=3)
    assert clip.parts[0].motion[-1, 0, 2] > 0.55


def test_a_held_prop_is_turned_round_and_stays_so_when_it_is_put_down():
    motion = clip_of(can(), "pick it up, turn it round, then put it down").parts[0].motion[-1]
    assert np.degrees(Rotation.from_matrix(motion[:3, :3]).magnitude()) > 160
    assert motion[2, 3] == pytest.approx(0, abs=0.001)


def test_a_prop_is_not_put_down_inside_a_low_thing_that_has_its_place():
    tray = piece(box(0.25, 0.18, 0.02, at=(0.25, 0, 0)), "Tray")
    with pytest.raises(HandfulError, match="no room"):
        clip_of(can(), "pick it up and put it down 14 cm to the left", stage=Stage(objects=(tray,)))


def test_a_handle_is_taken_from_below():
    (hand,) = animate(desk(), Request("open the drawer from below")).hands
    assert hand.vertices()[hand.contacts[0].first].mean(axis=0)[2] < 0.65


def test_the_check_finds_each_direction_that_the_frames_do_not_show(monkeypatch):
    seen = []
    monkeypatch.setattr(retries, "check", lambda *shot: seen.append(shot) or check.check(*shot))
    clip_of(can(), "pick it up in a fist", hand="right")
    scene, motion = seen[-1]
    for directions, words in (
        ({"grip": "pinch"}, "a pinch"),
        ({"quarter": "left"}, "side"),
        ({"fingers": (("middle", "out"),)}, "middle is not out"),
        ({"metres": 0.05}, "not 5.0"),
        ({"height": "overhead"}, "height"),
        ({"action": "tilt"}, "not tilted"),
        ({"action": "rotate"}, "turns by"),
    ):
        steps = (replace(motion.steps[0], step=replace(motion.steps[0].step, **directions)),)
        (missed,) = goals.missed_goals(scene, replace(motion, steps=steps))
        assert words in missed
