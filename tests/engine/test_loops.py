"""Seams, the steps that undo a plan, and loops as the engine gives them."""

import numpy as np
import pytest
from engine_shapes import box, can, clip_of, path_of
from scipy.spatial.transform import Rotation
from test_working_joints import desk, planned, radio

from handful import HandfulError
from handful.engine.animate import animate
from handful.engine.arrays import length, rigid
from handful.engine.language.plan import Step
from handful.engine.loop.closing import close_loop
from handful.engine.loop.way_back import with_way_back
from handful.engine.maths.seams import closed
from handful.engine.maths.twists import motions_of, twists_between
from handful.engine.request import PropPath, Request


def jump(points):
    """Metres a frame between the velocities at the two ends of (T, ..., 3) points."""
    steps = np.diff(points, axis=0)
    return length(1.5 * (steps[0] - steps[-1]) - 0.5 * (steps[1] - steps[-2])).max()


def assert_loops(clip, slack=1e-4):
    assert clip.loop and not clip.check.faults
    for points in (*(hand.vertices()[:, ::25] for hand in clip.hands), path_of(clip, np.eye(3) / 20)):
        np.testing.assert_allclose(points[-1], points[0], atol=1e-9)
        assert jump(points) < slack


@pytest.mark.parametrize("seed", range(5))
def test_closing_changes_only_the_end_and_keeps_two_paths_together(seed):
    rng, times = np.random.default_rng(seed), np.linspace(0, 1, 90)[:, None]
    waves = 0.2 * np.sin(rng.uniform(1, 6, 6) * times + rng.uniform(0, 6, 6))
    path = rigid(Rotation.from_rotvec(waves[:, :3]).as_matrix(), waves[:, 3:] + rng.normal(0, 10, 3))
    np.testing.assert_allclose(motions_of(twists_between(path[:1], path)) @ path[0], path, atol=1e-9)
    grasp, looped = motions_of(rng.normal(0, 0.3, 6)), closed(path, 1.0, 30)
    assert np.array_equal(looped[:59], path[:59]) and np.array_equal(looped[-1], looped[0])
    assert jump(looped[:, :3, 3]) < 0.05 * jump(path[:, :3, 3])
    np.testing.assert_allclose(closed(path @ grasp, 1.0, 30), looped @ grasp, atol=1e-8)


@pytest.mark.parametrize(
    ("actions", "held", "added"),
    [
        (["drink"], [], ["put_down"]),
        (["lift", "put_down"], [], []),
        (["grab"], [], ["let_go"]),
        (["tap"], [], []),
        (["shove"], [], ["put_down"]),
        (["flip"], [], ["flip"]),
        (["flip_open"], [], ["flip_shut", "put_down"]),
        (["drink"], [None], ["bring_back"]),
        (["idle"], [None], []),
    ],
)
def test_a_plan_gets_the_steps_that_undo_it_once(actions, held, added):
    steps, more = with_way_back([Step(action) for action in actions], held)
    assert [step.action for step in more] == added
    assert all(step.back for step in (*steps, *more) if step.action == "put_down")
    assert with_way_back([*steps, *more], held)[1] == []


def test_the_last_prop_goes_back_first():
    _, added = with_way_back([Step("lift"), Step("lift", prop="Cup")], [])
    assert [step.prop for step in added] == ["Cup", None]


def test_a_prop_that_was_pushed_away_is_put_back_exactly():
    clip = clip_of(box(0.05, 0.06, 0.08), "push it", loop=True)
    assert_loops(clip)
    assert [step.action for step in clip.steps] == ["push", "put_down"] and len(clip.reading) == 2
    assert length(path_of(clip, np.zeros(3))).max() > 0.05
    again = close_loop(clip)
    np.testing.assert_allclose(again.hands[0].vertices()[::10], clip.hands[0].vertices()[::10], atol=1e-6)


def test_a_knob_is_turned_back_in_words_that_read_again():
    clip = animate(radio(), Request("turn the knob clockwise by 40 degrees", loop=True))
    assert_loops(clip)
    assert "anticlockwise" in clip.steps[1].words and "40 degrees" in clip.steps[1].words


def test_a_drawer_opens_again_for_what_goes_back_into_it():
    _, _, plan = planned(desk(), Step("open", on_joint=True), Step("close", on_joint=True))
    opens, shuts = plan.steps
    _, added = with_way_back([opens, Step("lift", prop="Key"), shuts], [])
    assert [step.action for step in added] == ["open_up", "put_down", "close"]


def test_a_slow_sway_is_cut_at_its_whole_period():
    clip = clip_of(box(0.05, 0.07, 0.12), "look through it", loop=True, in_hand=True)
    assert 2.3 < clip.frame_count / clip.fps < 3.5


def test_a_held_idle_is_alive_and_goes_nowhere():
    clip = clip_of(can(), "hold it", loop=True, in_hand=True)
    assert_loops(clip)
    assert [(each.first, each.last) for each in clip.hands[0].contacts] == [(0, clip.frame_count - 1)]
    assert 0.001 < length(path_of(clip, np.zeros(3))).max() < 0.02


def test_a_cycle_has_the_strokes_and_the_length_that_were_asked_for():
    clip = clip_of(can(), "shake it four times", loop=True, in_hand=True, seconds=1.5)
    assert_loops(clip, slack=2e-3)
    heights = path_of(clip, np.zeros(3))[:-1, 0, 2]
    assert clip.frame_count == 46
    assert np.abs(np.fft.rfft(heights - heights.mean())).argmax() == 4


@pytest.mark.parametrize(
    ("prompt", "options", "reason"),
    [
        ("put it down", {"in_hand": True}, "cannot let go"),
        ("pick it up", {"source": "learned"}, "learned source"),
        ("", {"path": PropPath(np.tile(np.eye(4), (30, 1, 1)))}, "own motion"),
    ],
)
def test_what_cannot_loop_is_refused(prompt, options, reason):
    with pytest.raises(HandfulError, match=reason):
        clip_of(can(), prompt, loop=True, **options)
