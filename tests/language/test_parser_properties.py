"""What holds for any prompt."""

from hypothesis import given, settings
from hypothesis import strategies as st

from handful.engine.errors import HandfulError
from handful.engine.language.examples import examples
from handful.engine.language.plan import ACTIONS, KINDS, PARTS, Step
from handful.engine.language.read import describe, read_prompt
from handful.engine.language.words import DIRECTIONS, FUNCTION_WORDS

quick = settings(max_examples=120, derandomize=True, deadline=None, database=None)

CLAUSES = {
    "pick it up": "lift",
    "hold it": "hold",
    "take a sip": "drink",
    "shake it": "shake",
    "set it down": "put_down",
    "hand it over": "pass",
    "pour it out": "pour",
    "look at it": "inspect",
    "wipe it": "clean",
    "make a call": "call",
}
HANDS = {"": None, "with the left hand": "left", "right-handed": "right", "using both hands": "both"}
PACES = {"": 1.0, "slowly": 0.7, "quickly": 1.4}
COUNTS = {"": None, "twice": 2, "4 times": 4}
WORDS = sorted(FUNCTION_WORDS | {word for phrase in examples("actions") for word in phrase.split()} | {"left", "3"})

steps = st.lists(
    st.tuples(*(st.sampled_from(list(table)) for table in (CLAUSES, HANDS, PACES, COUNTS))), min_size=1, max_size=4
)
joins = st.sampled_from([", ", " and ", " then ", ", and then ", ". ", "; ", " "])
soup = st.lists(st.sampled_from(WORDS) | st.sampled_from(sorted(FUNCTION_WORDS)), max_size=10).map(" ".join)


@quick
@given(steps, joins, st.sampled_from([str.lower, str.upper, str.title]))
def test_a_sequence_is_read_step_for_step(parts, join, case):
    prompt = case(join.join(" ".join(filter(None, words)) for words in parts))
    assert read_prompt(prompt).steps == tuple(
        Step(CLAUSES[clause], HANDS[hand], pace=PACES[pace], count=COUNTS[count]) for clause, hand, pace, count in parts
    )


@quick
@given(steps, joins, st.sampled_from(["juggle it", "tear it up", "kick it", "dance"]), st.integers(0, 4))
def test_one_impossible_clause_refuses_the_whole_prompt(parts, join, impossible, place):
    clauses = [words[0] for words in parts]
    clauses.insert(place, impossible)
    try:
        plan = read_prompt(join.join(clauses))
    except HandfulError:
        return
    raise AssertionError(plan)


@quick
@given(soup | st.text(max_size=40), st.text(max_size=12), st.lists(st.text(max_size=12), max_size=3))
def test_any_text_gives_a_valid_plan_or_a_refusal(prompt, prop, objects):
    try:
        plan = read_prompt(prompt, prop, objects)
    except HandfulError:
        return
    assert len(describe(plan)) == len(plan.steps) > 0
    assert plan.kind in {*KINDS, None}
    for step in plan.steps:
        assert step.action in ACTIONS
        assert step.part in {*PARTS, None}
        assert step.target in [*objects, None]
        assert 0.6 <= step.pace <= 1.6


@quick
@given(
    st.sampled_from(sorted(examples("nouns").keys() - {"everything"} - DIRECTIONS))
    | st.from_regex(r"[a-z]{5,9}", fullmatch=True)
)
def test_pick_up_takes_any_noun(noun):
    assert [step.action for step in read_prompt(f"pick up the {noun}").steps] == ["lift"]


@quick
@given(st.sampled_from(["inspect the bottle slowly", "unscrew the lightbulb", "photograph it three times"]), st.data())
def test_two_swapped_letters_do_not_matter(prompt, data):
    words = prompt.split()
    index = data.draw(st.sampled_from([index for index, word in enumerate(words) if len(word) > 5]))
    word, cut = words[index], data.draw(st.integers(0, len(words[index]) - 2))
    words[index] = word[:cut] + word[cut + 1] + word[cut] + word[cut + 2 :]
    assert read_prompt(" ".join(words)) == read_prompt(prompt)
