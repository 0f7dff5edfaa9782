"""Directions in prompts, notes on a step, and steps put into words and read back."""

from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from handful.benchmarks.prompts import load_rows, outcome, read_row
from handful.engine.errors import HandfulError
from handful.engine.language.plan import HANDLED, NAMED_GRIPS, Cue, Plan, Step
from handful.engine.language.read import (
    amended,
    describe,
    is_note,
    joined_prompt,
    named_performers,
    read_prompt,
    step_words,
)
from handful.engine.plan.repeats import main_gesture

DATA = Path(__file__).parents[2] / "benchmarks" / "data"
ROWS = load_rows([DATA / "directions_1.jsonl"])
NOTES = sorted({row["note"] for row in ROWS if "note" in row and row["steps"]})
SCENE = ("Cup", "Cup.001", "Tray", "Cabinet", "Left Hand Mirror", "a, b (a cup)")
PEOPLE = {"Anna": SCENE, "Mark": SCENE[::-1]}
STEPS = [
    *map(Step, ("lift", "hold", "grab", "drink", "shake", "let_go", "offhand", "knock", "press", "tilt", "turn")),
    Step("put_down", target="Tray", into=True, back=True),
    Step("pour", prop="Cup.001", target="Cup"),
    Step("open", prop="Cabinet", piece="left door", on_joint=True),
    Step("move", prop="Left Hand Mirror", direction="up"),
    Step("lift", prop="a, b (a cup)"),
    Step("flip", prop="Cabinet", piece="switch", share=0.0),
    Step("type", prop="Tray", text='say "hi", on a loop \u2022 then\n'),
]
quick = settings(max_examples=150, derandomize=True, deadline=None, database=None)


def read(prompt, fps=24.0, performers=None):
    return read_prompt(prompt, "Mug", SCENE, fps, performers)


def in_full(plan):
    """Return a plan with what its words must keep though steps are not compared by it."""
    return plan, [(step.back, step.into, step.on_joint) for step in plan.steps]


def worded(steps, fps=24.0):
    return step_words(Plan(tuple(steps), "mug", prop_name="Mug", fps=fps))


def test_the_labelled_prompts_and_notes_are_read_as_labelled():
    assert [(row, result) for row in ROWS if not (result := outcome(row))[0].endswith("rightly")] == []


def test_the_words_of_a_plan_are_read_back_as_that_plan():
    rows = [*ROWS[::2], *load_rows([DATA / "shots_1.jsonl"]), *load_rows([DATA / "animators_5.jsonl"])[::12]]
    for row in (row for row in rows if "prompt" in row and outcome(row)[0] == "read rightly"):
        plan = read_row(row)
        assert in_full(read_row(row, joined_prompt(step_words(plan)))) == in_full(plan), row["prompt"]


def test_a_step_reads_well():
    plan = read("slowly pour the heavy mug into the cup with the right hand, then put it back, a bit tiredly")
    assert step_words(plan) == ("pour Mug (heavy) into Cup with the right hand, slowly", "put Mug back, a bit tired")


def test_words_name_performers_and_kinds():
    plan = read_prompt("Anna drinks from the tumbler while Mark knocks on the cabinet", "Cube", ["Cabinet"], 24, PEOPLE)
    assert step_words(plan) == ("Anna: drink from Cube (a cup)", "meanwhile Mark: knock on Cabinet")
    assert named_performers(joined_prompt(step_words(plan)), list(PEOPLE)) == ("Anna", "Mark")


@quick
@given(st.sampled_from(STEPS), st.lists(st.sampled_from(NOTES), max_size=8), st.sampled_from([24.0, 29.97, 60.0]))
def test_whatever_notes_make_of_a_step_can_be_said(step, notes, fps):
    for note in notes:
        try:
            step = amended(step, note, fps)
        except HandfulError as refusal:
            assert ". " not in str(refusal)
    (again,) = read(joined_prompt(worded([step], fps)), fps).steps
    assert (again, again.back, again.into, again.on_joint) == (step, step.back, step.into, step.on_joint)


@quick
@given(st.lists(st.sampled_from(STEPS), min_size=1, max_size=6))
def test_a_listed_step_means_the_same_among_any_others(steps):
    assert read(joined_prompt(worded(steps))).steps == tuple(steps)


@quick
@given(st.sampled_from(STEPS), st.lists(st.sampled_from(" ".join(NOTES).split()), max_size=6).map(" ".join) | st.text())
def test_any_note_gives_a_step_or_a_refusal(step, note):
    is_note(note, 24)
    try:
        changed = amended(step, note, 24)
    except HandfulError:
        return
    assert (changed.action, changed.prop, changed.target) == (step.action, step.prop, step.target)
    assert changed.grip in {*NAMED_GRIPS, None}
    assert len(describe(Plan((changed,)))) == 1


@pytest.mark.parametrize(
    ("note", "opposite"),
    [
        ("slower", "faster"),
        ("a bit faster", "a bit slower"),
        ("lower", "higher"),
        ("3 inches closer", "3 inches further away"),
        ("contact 5 frames later", "5 frames earlier"),
        ("pinky out", "pinky down"),
        ("tired", "not tired"),
    ],
)
def test_a_note_is_undone_by_its_opposite(note, opposite):
    step = amended(amended(Step("lift"), note, 30), opposite, 30)
    assert (step, step.cues) == (Step("lift"), ())


def test_a_time_replaces_the_one_of_its_moment_and_a_delay_adds_to_it():
    step = Step("lift", cues=(Cue("contact", 10), Cue("end", 90)))
    assert amended(step, "contact on 40", 24).cues == (Cue("end", 90), Cue("contact", 40))
    assert amended(step, "6 frames later, 6 frames later", 24).cues == (*step.cues, Cue("contact", delay=0.5))


@pytest.mark.parametrize("action", sorted(HANDLED - {"open", "switch_on"}))
def test_longer_and_one_more_go_on_from_what_an_action_does_untold(action):
    if gesture := main_gesture(Step(action)):
        count = getattr(gesture, "count", 1)
        assert amended(Step(action), "longer", 24).seconds == pytest.approx(1.5 * count * gesture.seconds, rel=0.2)
        assert amended(Step(action), "one more", 24).count == count + 1


def test_a_note_is_no_step():
    assert all(is_note(note, 24) for note in ("slower", "pinch it", "hold for 12 frames", "let go on frame 90"))
    assert not any(is_note(text, 24) for text in ("", "drink", "lower it", "grab it on frame 40", "lift it slowly"))


def test_an_entry_of_a_list_may_be_any_prompt():
    plan = read(joined_prompt(["lift Cup.001", "she is tired, take a sip and put it down", "shake Mug, contact on 40"]))
    tired = Step("drink", prop="Cup.001", manners=(("tired", 1.0),))
    assert plan.steps == (Step("lift", prop="Cup.001"), tired, replace(tired, action="put_down"), Step("shake"))
    assert plan.steps[-1].cues == (Cue("contact", 40),)


def test_an_entry_without_a_subject_keeps_the_last_one():
    plan = read(joined_prompt(["Mark: lift Mug", "take a sip", "Mark shakes it", "put it down"]), performers=PEOPLE)
    assert [step.performer for step in plan.steps] == ["Mark"] * 4


def test_a_list_may_be_longer_than_a_prompt():
    words = ["shake Left Hand Mirror with the left hand, 3 times, very nervous, without looking"] * 40
    assert len(read(joined_prompt(words)).steps) == 40
    with pytest.raises(HandfulError, match="more than 40 steps"):
        read(joined_prompt([*words, "lift Mug"]))


@pytest.mark.parametrize(
    ("entries", "says"),
    [
        (["meanwhile lift Mug"], "no step before"),
        (["Anna: clink Mug against Cup"], "two performers"),
        (["fire Mug"], "cannot"),
        (["lift Mug, sadly"], "tired, angry, careful, casual, nervous and drunk"),
        (["lift Mug by the rim", "hold Mug by the handle"], "one part"),
        (["lift Mug (2 kg)", "shake Mug (3 kg)"], "one weight"),
    ],
)
def test_a_list_is_refused_for_a_true_reason(entries, says):
    with pytest.raises(HandfulError, match=says):
        read(joined_prompt(entries), performers=PEOPLE)


def test_a_plan_is_described_with_its_directions():
    plan = read("after a beat, nervously grab it from the left on frame 40, pinky out, on a loop")
    line = "Grab, coming from the left, pinky out, nervous, after waiting 0.5 seconds, contact on frame 40, on a loop"
    assert describe(plan) == (line,)


@pytest.mark.parametrize("verb", ["toss it", "throw it", "drop it", "put it down"])
def test_a_timed_release_after_a_step_that_lets_go_is_that_steps(verb):
    [step] = read_prompt(f"{verb}, release on frame 30", "Ball").steps
    assert [(cue.moment, cue.frame) for cue in step.cues] == [("release", 30)]


@pytest.mark.parametrize("prompt", ["pour until the bottle is tilted 120 degrees", "shake until the bottle is opened"])
def test_what_a_step_goes_on_until_is_not_taken_for_the_next_step(prompt):
    with pytest.raises(HandfulError, match="until"):
        read_prompt(prompt, "Bottle")
