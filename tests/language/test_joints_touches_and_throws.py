"""Prompts that work a joint, touch a thing, let it fly, or use a weapon."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from handful.engine.errors import HandfulError
from handful.engine.language.nouns import object_words
from handful.engine.language.plan import Step
from handful.engine.language.read import describe, named_performers, read_prompt

quick = settings(max_examples=100, derandomize=True, deadline=None, database=None)


def steps(prompt, prop, *objects, **more):
    return list(read_prompt(prompt, prop, objects, **more).steps)


@pytest.mark.parametrize(
    ("prompt", "prop", "step"),
    [
        ("open the door a crack", "Door", Step("open", share=0.15)),
        ("close it most of the way", "Door", Step("close", share=0.15)),
        ("slam it", "Door", Step("close", pace=1.4)),
        ("pull the drawer out by 10 cm", "metaworld__drawer", Step("pull", metres=0.1)),
        ("push it slightly forward", "Box", Step("push", share=0.25, direction="away")),
        ("give the knob a quarter turn to the left", "Knob", Step("turn", degrees=90, direction="left")),
        ("turn it two turns", "Knob", Step("turn", degrees=720)),
        ("turn it twice", "part1", Step("turn", count=2)),
        ("turn on the tap", "Faucet", Step("open")),
        ("raise the lever", "Lever", Step("pull", direction="up")),
        ("open it by pulling the handle", "Drawer", Step("open")),
        ("press it to call the lift", "Button", Step("press")),
        ("reach down and open the bottom drawer", "Dresser", Step("open", piece="bottom drawer")),
        ("aim and hold it for 2 s", "Rifle", Step("aim", seconds=2)),
        ("toss the apple", "Apple", Step("toss")),
        ("push the buttons", "Gamepad", Step("play")),
        ("ring the bell", "Doorbell", Step("press")),
        ("turn off the light", "LightSwitch", Step("flip", share=0.0)),
        ("rap on the window three times", "Window", Step("knock", count=3)),
        ("wipe it", "Table", Step("wipe")),
        ("wipe it", "Mug", Step("clean")),
        ("pull it out", "Knife", Step("lift")),
        ("touch the top of the box", "Box", Step("feel", part="top")),
        ("throw it underarm", "Ball", Step("toss")),
        ("toss it", "FryingPan", Step("cook")),
        ("pull the trigger", "Rifle", Step("fire")),
        ("pull the trigger", "Drill", Step("drill")),
        ("fire two rounds", "M1911", Step("fire", count=2)),
        ("use it", "Scissors", Step("cut")),
        ("use it", "Door", Step("open")),
        ("put the cap back on", "Bottle", Step("close")),
        ("open the left door", "hingecabinet", Step("open", piece="left door")),
        ("open the microwave's door by 30 degrees", "Microwave", Step("open", degrees=30, piece="door")),
        ("press the red button", "Cube", Step("press", piece="red button")),
        ("press the button", "Flashlight", Step("switch_on")),
        ("grab the handle", "Door", Step("grab", part="handle")),
    ],
)
def test_one_step(prompt, prop, step):
    assert steps(prompt, prop) == [step]


@pytest.mark.parametrize(
    ("prompt", "prop", "says"),
    [
        ("fire the apple", "Apple", "pistols and rifles"),
        ("open the mug", "Mug", "a cap, a hinge or a slide"),
        ("open the bottle halfway", "Bottle", '"halfway"'),
        ("open the door 200 percent", "Door", "at most the whole way"),
        ("open the door 30 degrees 10 cm", "Door", "one amount"),
        ("knock on the door by 10 cm", "Door", '"by 10 cm"'),
        ("open the door", "Mug", 'no "door"'),
        ("lean the broom on the wall", "Broom", '"on the wall"'),
        ("open all the drawers", "Dresser", "name each"),
        ("throw the door", "Door", "stays in its place"),
        ("throw it at the bottle", "Ball", 'no "bottle"'),
        ("throw it twice", "Ball", "caught each time"),
        ("pick it up and push it", "Mug", "put it down"),
        ("wipe the table", "Cloth", "open hand"),
        ('type "hi"', "Phone", "only on a keyboard"),
        ('type ""', "Keyboard", "no text"),
    ],
)
def test_what_cannot_be_done_is_refused(prompt, prop, says):
    with pytest.raises(HandfulError, match=says):
        steps(prompt, prop, "Table")


def test_it_is_the_drawer_that_is_closed():
    assert steps("open the drawer, take out the knife, and close it", "Desk", "Knife") == [
        Step("open", piece="drawer"),
        Step("lift", prop="Knife"),
        Step("close", piece="drawer"),
    ]


def test_a_piece_can_be_a_target():
    assert steps("open the top drawer and put it in", "Knife", "Dresser")[1] == Step(
        "put_down", target="Dresser", target_piece="top drawer"
    )


def test_a_place_is_not_taken_for_an_owner():
    assert steps("put the key on the cabinet", "Key", "Cabinet") == [Step("put_down", target="Cabinet")]


def test_a_lid_is_the_nameless_props_own_and_not_that_of_a_box_nearby():
    assert steps("unscrew the lid", "Cube", "Box") == [Step("open")]


def test_a_whole_has_the_pieces_that_its_objects_are_named_for():
    assert steps("knock on the door", "Wall", pieces=["Wall", "Door"]) == [Step("knock", piece="door")]
    assert steps("open it", "Frame", pieces=["Door", "Frame"])[0].on_joint
    assert steps("flip the switch", "Cube", pieces=["Cube"]) == [Step("switch_on")]


def test_a_name_that_runs_together_is_parted_but_a_word_is_not():
    assert object_words("hingeleftdoor.001") == ["hinge", "left", "door", "001"]
    assert object_words("Doorway_outdoors") == ["doorway", "outdoors"]


def test_a_door_takes_one_hand_and_leaves_it_free():
    assert [step.hand for step in steps("open the door with one hand while holding the mug", "Mug", "Door")] == [
        None
    ] * 2
    assert steps("pick it up, knock on the door, then put it down", "Mug", "Door")[2] == Step("put_down")


def test_back_undoes_the_step_before():
    assert steps("slide it 5 cm to the left and then back", "Mug")[1] == Step("slide", metres=0.05, direction="right")


def test_a_count_repeats_a_pair_of_steps():
    assert [step.action for step in steps("open and close the door twice", "Door")] == ["open", "close"] * 2
    assert [step.action for step in steps("toss it up and catch it three times", "Ball")] == ["toss", "catch"] * 3


def test_a_throw_to_the_other_hand_is_caught_by_it():
    assert steps("toss it from the left hand to the right", "Ball") == [Step("toss", "left"), Step("catch", "right")]


@pytest.mark.parametrize(
    "opening", ["Anna throws it to Ben", "Anna throws it and Ben catches it", "Ben catches it from Anna"]
)
def test_whoever_is_thrown_a_prop_catches_it_and_has_it(opening):
    people = dict.fromkeys(("Anna", "Ben"), ("Can",))
    assert steps(f"{opening}, then he drinks", "Can", performers=people) == [
        Step("throw", recipient="Ben"),
        Step("catch", performer="Ben"),
        Step("drink", performer="Ben"),
    ]


def test_a_throw_says_whether_it_ends_inside():
    assert [steps(f"lob it {how} the bin", "Ball", "Bin")[0].into for how in ("into", "at")] == [True, False]


def test_a_shot_goes_where_the_gun_was_aimed():
    assert steps("aim at the can and fire", "Rifle", "Can") == [Step("aim", target="Can"), Step("fire", target="Can")]


@pytest.mark.parametrize("name", ["Dummy", "Guard"])
def test_an_object_that_is_named_as_a_person_can_be_a_target(name):
    assert steps(f"swing the sword at the {name}", "Sword", name) == [Step("swing", target=name)]


def test_a_torch_burns_unless_it_is_switched_on():
    assert [read_prompt(prompt, "Torch").kind for prompt in ("swing it", "turn it on")] == ["torch", "flashlight"]
    assert read_prompt("pick up the gun", "Rifle").kind == "rifle"


@quick
@given(st.text(st.characters(exclude_characters='"', exclude_categories=["Cs"]), min_size=1, max_size=30))
def test_any_text_in_quotes_is_typed_as_it_is(text):
    assert steps(f'type "{text}" slowly', "Keyboard") == [Step("type", pace=0.7, text=text)]


def test_text_is_not_read_as_a_prompt():
    text = "don't opne the Door, while Ben waits, then lift it 5 cm"
    assert steps(f"type '{text}' and hit enter", "Keyboard", "Door") == [
        Step("type", text=text),
        Step("type", text="\n"),
    ]
    assert named_performers(f'type "{text}"', ["Ben"]) == ()
    assert steps('put it on "Top Shelf"', "Mug", "Top Shelf") == [Step("put_down", target="Top Shelf")]


@quick
@given(st.integers(1, 720), st.sampled_from(["by {} degrees", "{}\u00b0", "about {} deg"]), st.booleans())
def test_an_angle_is_read_wherever_it_stands(degrees, wording, is_first):
    words = [wording.format(degrees), "clockwise"]
    prompt = "turn the dial " + " ".join(words if is_first else words[::-1])
    assert steps(prompt, "Dial") == [Step("turn", degrees=degrees, direction="clockwise")]


def test_the_panel_shows_pieces_amounts_and_text():
    prompt = 'open the left door halfway, turn the knob 30 degrees to the left, type "Hi", then lob the ball in the bin'
    assert describe(read_prompt(prompt, "Cabinet", ["Keyboard", "Ball", "Bin"])) == (
        "Open the left door of Cabinet, halfway",
        "Turn the knob of Cabinet, to the left, by 30 degrees",
        'Type on Keyboard, "Hi"',
        "Toss Ball into Bin",
    )


@pytest.mark.parametrize(
    "place", ["on the table", "back on the table", "onto the desk", "on the counter", "on the floor"]
)
def test_a_cap_that_is_put_somewhere_else_closes_nothing(place):
    with pytest.raises(HandfulError):
        read_prompt(f"open it, then put the cap {place}", "Bottle")


@pytest.mark.parametrize(
    ("prompt", "prop"),
    [
        ("throttle forward, then flip the two toggles", "Throttle"),
        ("unscrew the cap and flick it away", "Flask"),
        ("take off the lid and drop it", "Jar"),
        ("roll down the car window", "Car"),
        ("take a bottle in each hand", "Bottle"),
        ("dial 911", "Phone"),
    ],
)
def test_what_could_only_be_done_in_part_or_to_the_wrong_thing_is_refused(prompt, prop):
    with pytest.raises(HandfulError):
        read_prompt(prompt, prop, ["Toggle_A", "Toggle_B"])
