"""What a prompt says that a prop weighs."""

import pytest

from handful import HandfulError
from handful.engine.language.read import describe, read_prompt

SCENE = ["Mug", "Shelf", "Top Crate"]


@pytest.mark.parametrize(
    ("prompt", "plain", "weights"),
    [
        ("pick up the heavy red box", "pick up the red box", {None: "heavy"}),
        ("pick up the big and really heavy box", "pick up the box", {None: "very heavy"}),
        ("shake the lightweight box twice", "shake it twice", {None: "light"}),
        ("pick up something heavy", "pick it up", {None: "heavy"}),
        ("lift a 3kg box slowly", "lift it slowly", {None: 3}),
        ("lift the heavy 3-kilo box", "lift it", {None: 3}),
        ("Pick it up. It weighs 500 g.", "pick it up", {None: 0.5}),
        ("it's heavy, so lift it slowly", "lift it slowly", {None: "heavy"}),
        ("lift it as if it were light", "lift it", {None: "light"}),
        ("the mug weighs 2 pounds, pick it up", "pick up the mug", {"Mug": pytest.approx(0.907, abs=1e-3)}),
        ("put the box, weighing half a kilo, on the shelf", "put it on the shelf", {None: 0.5}),
        ("lift the box, which weighs twenty five kilos, then shake it", "lift it, then shake it", {None: 25}),
        ("lift the box, then lift the mug, it weighs 1 kg", "lift the box, then lift the mug", {"Mug": 1}),
        ("lift the heavy box and the light mug", "lift the box and the mug", {None: "heavy", "Mug": "light"}),
        ("lift the heavy top crate", "lift the top crate", {"Top Crate": "heavy"}),
        ("pick up the light blue mug", "pick up the mug", {}),
        ("take a light sip from the mug", "sip slowly from the mug", {}),
    ],
)
def test_a_weight_goes_to_its_prop_and_leaves_the_steps_alone(prompt, plain, weights):
    plan = read_prompt(prompt, "Box", SCENE)
    assert plan.weights == weights
    assert plan.steps == read_prompt(plain, "Box", SCENE).steps


@pytest.mark.parametrize(
    ("prompt", "prop"),
    [("screw in the light bulb", "Bulb"), ("turn the light on", "Flashlight"), ("lift the heavy box", "Box_Heavy")],
)
def test_a_name_is_no_weight(prompt, prop):
    assert read_prompt(prompt, prop, ["Box_Light"] * prop.startswith("Box")).weights == {}


@pytest.mark.parametrize(
    ("prompt", "reason"),
    [
        ("put the box on the heavy shelf", "no step picks up the shelf"),
        ("lift the 3 kg box, it weighs 4 kg", "one weight"),
        ("lift the 0 kg box", "more than nothing"),
        ("pour 200 g into the mug", '"200 g"'),
        ("drink from the 12 oz mug", '"12 oz"'),
        ("take a heavy sip from the mug", '"heavy"'),
        ("it is heavy", "Type what"),
    ],
)
def test_a_weight_that_cannot_be_shown_is_refused(prompt, reason):
    with pytest.raises(HandfulError, match=reason):
        read_prompt(prompt, "Box", SCENE)


def test_the_reading_gives_the_weight():
    assert describe(read_prompt("lift the 500 g box, then shake it", "Box")) == ("Lift, 0.5 kg", "Shake")
