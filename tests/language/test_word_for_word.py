"""A prompt is obeyed or refused: no word is passed over, and no verb is taken for another."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from handful.engine.errors import HandfulError
from handful.engine.language.plan import Step
from handful.engine.language.read import read_prompt

SCENE = ("Bottle", "Bowl", "Cup", "Cup.001", "Shelf", "Plank", "Statue")
DATA = Path(__file__).parents[2] / "benchmarks" / "data"


def refusal(prompt, prop="Mug", objects=SCENE):
    with pytest.raises(HandfulError) as refused:
        read_prompt(prompt, prop, objects)
    assert ". " not in str(refused.value)
    return str(refused.value)


@pytest.mark.parametrize(
    ("prompt", "other"),
    [
        ("empty the bottle", "Bottle"),
        ("pour the bottle into the bowl", "Bottle"),
        ("drink from the bottle", "Bottle"),
        ("pick up the cup", "Cup"),
        ("stir it with the plank", "Plank"),
    ],
)
def test_another_object_is_never_taken_for_the_selected_one(prompt, other):
    assert [step.prop for step in read_prompt(prompt, "Mug", SCENE).steps] == [other]


@pytest.mark.parametrize(
    ("prompt", "prop"),
    [("empty the bottle", "Mug"), ("pick up the red mug", "Blue Mug"), ("pick the lock", "Lockpick")],
)
def test_nor_is_an_object_that_the_scene_lacks(prompt, prop):
    assert f'the selected prop is "{prop}"' in refusal(prompt, prop, ())


@pytest.mark.parametrize(
    ("prompt", "prop"),
    [
        ("pick up the gun", "Pistol"),
        ("pick up the poodle", "Dog"),
        ("pick up the wrench", "Spanner"),
        ("open the jar", "shop_folic_acid"),
        ("pass the rollingpin", "kit_rolling_pin"),
        ("lift the pot", "Kettle"),
        ("pass the salt", "Shaker"),
        ("hold the vase", "scan_04"),
    ],
)
def test_the_prop_may_go_by_another_word(prompt, prop):
    assert len(read_prompt(prompt, prop, SCENE).steps) == 1


@pytest.mark.parametrize(
    ("prompt", "words"),
    [
        ("pick it up before frame 40", "before frame 40"),
        ("lift it 5", "5"),
        ("hold it a little", "a little"),
        ("lift it behind your head", "behind your head"),
        ("pick it up from camera left", "from camera left"),
        ("pick it up with anything except the right hand", "anything except"),
        ("pick up the mug backhand", "backhand"),
        ("pick up the slippery mug", "slippery"),
        ("take a sad sip", "sad"),
        ("sip wistfully", "wistfully"),
        ("put it down hard", "hard"),
        ("shake it side to side", "side to side"),
        ("hold it sideways", "sideways"),
        ("pick it up onto the shelf", "onto the shelf"),
        ("take it from him", "from him"),
        ("pour until it overflows", "until it"),
        ("shake it faster and faster", "faster and faster"),
        ("pick it up \u7136\u540e\u559d\u6c34", "\u7136\u540e\u559d\u6c34"),
        ("pick it up puis bois", "puis"),
        ("pick it up, dann trinken", "dann"),
        ("boire le caf\u00e9", "le"),
        ("pick it up \U0001f37a", "\U0001f37a"),
    ],
)
def test_words_that_cannot_be_acted_on_are_named(prompt, words):
    assert f'cannot act on "{words}"' in refusal(prompt)


@pytest.mark.parametrize("is_named", [True, False])
@pytest.mark.parametrize(
    ("prompt", "prop"),
    [
        ("draw the sword", "Sword"),
        ("sheathe the sword", "Sword"),
        ("reload the pistol", "Pistol"),
        ("turn on the oven", "Oven"),
        ("pry the box open", "Box"),
        ("unlock the door", "Door"),
        ("open the envelope", "Envelope"),
        ("flip the book", "Book"),
        ("put on the hat", "Hat"),
        ("play with the ball", "Ball"),
        ("knock it over", "Mug"),
        ("crush it", "Mug"),
        ("pick it up, then hesitate", "Mug"),
        ("unveil it", "Jar"),
        ("lit the candle", "Candle"),
        ("raise your left hand", "Mug"),
        ("look up", "Mug"),
        ("take a selfie", "Phone"),
    ],
)
def test_a_wording_is_not_swapped_for_the_nearest_action(prompt, prop, is_named):
    assert "cannot" in refusal(prompt, prop if is_named else "Cube", ())


@pytest.mark.parametrize(
    ("prompt", "prop", "says"),
    [
        ("peel the banana", "Banana", "name what the hands should hold"),
        ("stir the tea", "Mug", "name what the hands should hold"),
        ("chop the onion, then eat it", "Knife", "name what the hands should hold"),
        ("pour it into Plank and drink it", "Teapot", "what was filled"),
        ("pour him a drink", "Glass", "one that pours"),
        ("look at the statue", "Mug", 'pick up "Statue"'),
        ("pick up the other mug", "Mug", "which object"),
        ("he pours and she drinks", "Jug", "one performer"),
        ("Anna and Ben clink glasses", "Glass", "one performer"),
        ("drink while shaking it", "Mug", "at once"),
        ("the mug tips over", "Mug", "by itself"),
        ("drill into the plank", "Drill", 'cannot aim "drill" at "Plank"'),
        ("photograph the statue", "Camera", "cannot aim"),
        ("write on the wall", "Pen", "table height"),
        ("hold it over the sink", "Mug", 'no "sink"'),
        ("pour it into the left cup", "Jug", '"left" picks out'),
        ("put it on the top shelf", "Mug", '"top" picks out'),
        ("drink with the other hand", "Mug", "which hand"),
        ("take a picture with your left hand", "Camera", "both hands"),
        ("put it down for two seconds", "Mug", "how long"),
        ("shake it twice for 3 seconds", "Mug", "not both"),
        ("freeze, then pick it up", "Mug", "prop in hand"),
        ("grab it by the rim, then hold it by the handle", "Mug", "one part"),
        ("hold it for 1 30 seconds", "Mug", "one number"),
    ],
)
def test_what_the_motion_would_not_show_is_refused(prompt, prop, says):
    assert says in refusal(prompt, prop)


@pytest.mark.parametrize(
    ("prompt", "step"),
    [
        ("hold it for 1,5 seconds", Step("hold", seconds=1.5)),
        ("hold it for 1 1/2 seconds", Step("hold", seconds=1.5)),
        ("hold it for 48 frames", Step("hold", seconds=1.6)),
        ("shake it 2-3 times", Step("shake", count=3)),
        ("snatch it", Step("lift", pace=1.4)),
        ("two quick sips", Step("drink", pace=1.4, count=2)),
        ("drink, holding the mug by its body", Step("drink", part="body")),
        ("Priya drinks because she is thirsty", Step("drink")),
        ("hammer with it", Step("hammer")),
        ("a couple of sips of tea", Step("drink", count=2)),
        ("grab the energy drink", Step("grab")),
        ("pick up the mug that is next to the bowl", Step("lift")),
    ],
)
def test_words_that_can_be_obeyed_are(prompt, step):
    assert read_prompt(prompt, "Mug", SCENE, fps=30).steps == (step,)


def test_a_verb_that_is_also_a_noun_is_not_lost_in_a_list():
    steps = read_prompt("she picks up her iced water, drinks, and puts it back", "Glass").steps
    assert [step.action for step in steps] == ["lift", "drink", "put_down"]


def test_what_is_only_mimed_may_also_be_in_the_scene():
    assert read_prompt("pare an apple", "Knife", ["Apple"]).steps == (Step("peel"),)


def test_holding_on_to_a_fixture_leaves_it_where_it_is():
    assert read_prompt("hold on to the rail", "Rail").steps == (Step("grab"),)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(
    st.sampled_from(["pick it up", "take a sip", "shake the mug twice", "pour it into the bowl", "put the mug down"]),
    st.sampled_from(["backwards", "wistfully", "12", "underarm", "upside down", "in pain", "and sigh", "like a robot"]),
    st.sampled_from(["{} {}", "{}, {}", "{1}, {0}"]),
)
def test_no_direction_slips_through_wherever_it_is_put(clause, direction, wording):
    read_prompt(clause, "Mug", SCENE)
    refusal(wording.format(clause, direction))


@pytest.mark.parametrize("name", ["animators_1", "near_misses_1"])
def test_hardly_any_impossible_prompt_of_the_benchmark_is_accepted(name):
    rows = map(json.loads, (DATA / f"{name}.jsonl").read_text(encoding="utf-8").splitlines())
    accepted = []
    for row in (row for row in rows if row["steps"] is None):
        try:
            accepted.append((row["prompt"], read_prompt(row["prompt"], row["prop"], row["objects"])))
        except HandfulError:
            continue
    assert len(accepted) <= 2
