"""What read_prompt makes of whole prompts."""

import pytest

from handful.engine.errors import HandfulError
from handful.engine.language.plan import Plan, Step
from handful.engine.language.read import describe, read_prompt

SCENE = ("Bowl", "Bowl.001", "Top Shelf", "Bottom Shelf", "Left Cup", "SM_CuttingBoard_01", "Left Hand", "Table Lamp")
BENCHMARK = {
    "binoculars": ("binoculars", "see:see", "offhand:offhand"),
    "bowl": ("bowl", "drink:drink", "pass:pass"),
    "camera": ("camera", "take a picture:photograph", "take picture:photograph", "browse:browse"),
    "can": ("can", "inspect:inspect", "offhand:offhand"),
    "donut": ("food", "eat:eat", "lift:lift"),
    "drill": ("drill", "pass:pass", "lift:lift", "use:drill"),
    "eyeglasses": ("eyeglasses", "clean:clean", "wear:wear"),
    "flashlight": ("flashlight", "switch on:switch_on", "switch_on:switch_on", "offhand:offhand"),
    "fryingpan": ("fryingpan", "cook:cook", "pass:pass"),
    "gamecontroller": ("gamecontroller", "play:play", "lift:lift"),
    "hammer": ("hammer", "use:hammer", "pass:pass"),
    "headphones": ("headphones", "use:wear", "offhand:offhand"),
    "knife": ("knife", "chop:chop", "peel:peel"),
    "lightbulb": ("lightbulb", "pass:pass", "screw:screw"),
    "mouse": ("mouse", "use:click", "offhand:offhand"),
    "mug": ("mug", "drink:drink", "toast:toast"),
    "phone": ("phone", "call:call", "pass:pass"),
    "screwdriver": ("screwdriver", "pass:pass", "lift:lift"),
    "teapot": ("teapot", "pour:pour", "lift:lift"),
    "toothbrush": ("toothbrush", "brush:brush", "lift:lift"),
    "waterbottle": ("bottle", "open:open", "shake:shake", "drink:drink", "pour:pour"),
    "wineglass": ("wineglass", "drink:drink", "toast:toast"),
}


def actions(prompt, prop=""):
    return " ".join(step.action for step in read_prompt(prompt, prop, SCENE).steps)


@pytest.mark.parametrize("wording", ["{0} the {1}", "{0} {1}", "{0} a {1}", "{0} with the {1}", "{1}: {0}"])
@pytest.mark.parametrize("category", BENCHMARK)
def test_an_action_and_a_category_can_be_joined_in_any_way(category, wording):
    kind, *pairs = BENCHMARK[category]
    for verb, action in (pair.split(":") for pair in pairs):
        prompt = wording.format(verb, category)
        assert read_prompt(prompt, "Cube") == Plan((Step(action),), kind), prompt


@pytest.mark.parametrize(
    ("prompt", "step"),
    [
        ("pour it left-handed", Step("pour", hand="left")),
        ("with both hands, lift it", Step("lift", hand="both")),
        ("use your right hand to drink", Step("drink", hand="right")),
        ("wrap your left hand around it", Step("grab", hand="left")),
        ("move it from your left hand to your right hand", Step("offhand", hand="left")),
        ("pass it to the left hand", Step("offhand", hand="right")),
        ("pass it to the other hand", Step("offhand")),
        ("take it with your other hand", Step("offhand")),
        ("grab it by the lip", Step("grab", part="rim")),
        ("grab the mug's handle", Step("grab", part="handle")),
        ("latch on to the handle", Step("grab", part="handle")),
        ("lift it by the end of the handle", Step("lift", part="handle")),
        ("pick it up from below", Step("lift", part="bottom")),
        ("drink, holding it by the stem", Step("drink", part="stem")),
        ("lift it gently", Step("lift", pace=0.7)),
        ("lift it very slowly", Step("lift", pace=0.6)),
        ("take three quick sips", Step("drink", pace=1.4, count=3)),
        ("give your teeth a quick brush", Step("brush", pace=1.4)),
        ("shake it twenty-five times", Step("shake", count=25)),
        ("shake it 3x", Step("shake", count=3)),
        ("take a sip or two", Step("drink", count=2)),
        ("drink it in one go", Step("drink")),
        ("chop three onions", Step("chop")),
        ("hold it for two and a half seconds", Step("hold", seconds=2.5)),
        ("hold it for half a minute", Step("hold", seconds=30)),
        ("hold it without lifting it", Step("grab")),
        ("pour it into the bowl", Step("pour", target="Bowl")),
        ("pour it into bowl.001", Step("pour", target="Bowl.001")),
        ("empty it down the bowl", Step("pour", target="Bowl")),
        ("fill the left cup", Step("pour", target="Left Cup")),
        ("put it on the upper shelf", Step("put_down", target="Top Shelf")),
        ("lay it on the cutting board", Step("put_down", target="SM_CuttingBoard_01")),
        ("put it on the table with the left hand", Step("put_down", hand="left")),
        ("stick it back where it was", Step("put_down")),
        ("set it in the middle of the top shelf", Step("put_down", target="Top Shelf")),
        ("from the left hand, pass it to the right", Step("offhand", hand="left")),
        ("take a moment to look at it", Step("inspect")),
        ("drink the wine, sipping it", Step("drink")),
        ("shake it half a dozen times", Step("shake", count=6)),
        ("write a quick note", Step("write", pace=1.4)),
        ("get your fingers round the handle", Step("grab", part="handle")),
        ("release your hold on the bar", Step("let_go")),
        ("loosen your grip on the bar", Step("let_go")),
        ("let go of it on the top shelf", Step("put_down", target="Top Shelf")),
        ("pour a glass of tea", Step("pour")),
        ("pour a cup of tea", Step("pour", target="Left Cup")),
        ("lift it onto the top shelf", Step("put_down", target="Top Shelf")),
        ("make a toast to good health", Step("toast")),
        ("let the rope go", Step("let_go")),
        ("pry open the tin", Step("open")),
        ("remove the bottle's cap", Step("open")),
    ],
)
def test_one_step(prompt, step):
    assert read_prompt(prompt, "Prop", SCENE).steps == (step,)


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("pick it up, shake it twice, then put it down", "lift shake put_down"),
        ("pick up teapot pour into bowl put down", "lift pour put_down"),
        ("lift inspect put down", "lift inspect put_down"),
        ("take the apple look at it then bite it", "lift inspect eat"),
        ("drink it all put it down", "drink put_down"),
        ("lift it with the left hand switch hands", "lift offhand"),
        ("down the beer then put it down", "drink put_down"),
        ("lift it then down", "lift put_down"),
        ("before you drink open the bottle", "open drink"),
        ("drink after shaking it", "shake drink"),
        ("before putting them on, wipe them", "clean wear"),
        ("take a bite, then another", "eat eat"),
        ("take a bite and a sip", "eat drink"),
        ("shake it slowly, then quickly", "shake shake"),
        ("chop the onions and carrots", "chop"),
        ("reach out and grab it", "grab"),
        ("bring it to your lips and drink", "drink"),
        ("use the binoculars to look at the ship", "see"),
        ("let's have some tea", "drink"),
        ("keep it raised", "hold"),
        ("I need the kettle picked up", "lift"),
        ("pikc up teh botle and shak it twise", "lift shake"),
        ("drik after shaking it", "shake drink"),
        ("lif the box by the handel", "lift"),
    ],
)
def test_every_clause_is_a_step_in_its_turn(prompt, expected):
    assert actions(prompt) == expected


def test_the_other_hand_follows_a_handover():
    steps = read_prompt("lift it with the left hand, swap hands, then open it with the other hand").steps
    assert [step.hand for step in steps] == ["left", None, "left"]


@pytest.mark.parametrize(
    ("prompt", "prop", "expected"),
    [
        ("swing it", "Mallet", "hammer"),
        ("swing it", "Hatchet", "chop"),
        ("put it on", "Torch", "switch_on"),
        ("put it on", "Headset", "wear"),
        ("unscrew it", "Jar", "open"),
        ("unscrew it", "Bulb", "screw"),
        ("have a look", "Binoculars", "see"),
        ("use it like a hammer", "Rock", "hammer"),
        ("put the thing to use", "Mallet", "hammer"),
        ("look out over the valley with them", "Binoculars", "see"),
        ("drive in a screw", "Screwdriver", "screw"),
    ],
)
def test_the_kind_of_prop_settles_an_open_wording(prompt, prop, expected):
    assert actions(prompt, prop) == expected


@pytest.mark.parametrize(
    ("prompt", "prop", "kind"),
    [
        ("drink from the tumbler", "Cube", "cup"),
        ("lift it", "SM_CoffeeMug.001", "mug"),
        ("lift it", "coffeemug", "mug"),
        ("lift it", "bottle_ketchup", "bottle"),
        ("lift it", "Headset with cable", "headphones"),
        ("lift it", "Mug Rack", None),
        ("lift the glass", "WineGlass", "wineglass"),
        ("pour it into Bowl", "Cube", None),
        ("peel the apple", "Knife", "knife"),
        ("chop the onion", "Cube", None),
        ("take a bite of the pear", "Cube", "food"),
        ("pick up the fruit", "Apple", "food"),
    ],
)
def test_kind(prompt, prop, kind):
    assert read_prompt(prompt, prop, ["Bowl"]).kind == kind


@pytest.mark.parametrize("noun", ["light", "hand", "nose", "left shoe", "hard drive", "butterfly", "zorblax"])
def test_anything_can_be_picked_up(noun):
    assert read_prompt(f"pick up the {noun}").steps == (Step("lift"),)


@pytest.mark.parametrize(
    ("prompt", "says"),
    [
        ("", "Type what"),
        (" ...! ", "Type what"),
        ("shake it " * 250, "shorten"),
        (", ".join(["shake it"] * 41), "40 steps"),
        ("juggle", "nearest actions"),
        ("hello", "nearest actions|no action"),
        ("the mug", "no action"),
        ("how do I use this?", "questions"),
        ("pick it up, juggle it and put it down", 'cannot do "juggle it"'),
        ("pick it up and frobnicate apples", "frobnicate"),
        ("chop it and whistle", "whistle"),
        ("open it and lock", "lock"),
        ("jump up and down", "jump"),
        ("cut your hair with the scissors", "cut"),
        ("shave", "shave"),
        ("stop drinking", "stop drinking"),
        ("don't shake it", "should not"),
        ("lift it or shake it", "choose"),
        ("use it", "how this prop is used"),
        ("lift it with your feet", "feet"),
        ("hold it by the tail", "tail.*handle"),
        ("shake it 0 times", "whole number"),
        ("shake it -3 times", "whole number"),
        ("shake it 2.5 times", "whole number"),
        ("hold it for an hour", "120 seconds"),
        ("lift it with the left hand with the right hand", "one hand"),
        ("pick up the mug and the plate", 'no "plate"'),
        ("pick up the mug, then pick up the spoon", '"spoon"'),
        ("pick up everything", "name each one"),
        ("fill it with water", "one that pours"),
        ("pour it into the sink", '"sink".*Bowl, Bowl.001'),
        ("put it on the middle shelf", "no .middle shelf"),
        ("put it on the shelf", "Bottom Shelf or Top Shelf"),
        ("put it under the bowl", "not under"),
    ],
)
def test_refusals_say_why_in_one_sentence(prompt, says):
    with pytest.raises(HandfulError, match=says) as refusal:
        read_prompt(prompt, "Cube", SCENE)
    assert str(refusal.value).endswith(".")
    assert ". " not in str(refusal.value)


def test_describe_gives_a_line_for_each_step():
    plan = read_prompt(
        "grab it by the rim with both hands, slowly pour it into Bowl for 3 s, and shake it twice", "Jug", SCENE
    )
    assert describe(plan) == ("Grab, both hands, by the rim", "Pour into Bowl, slowly, for 3 s", "Shake, twice")


@pytest.mark.parametrize(("prompt", "prop"), [("put the cap back on", "Cap"), ("turn the apple", "Apple")])
def test_a_wording_is_not_taken_for_an_action_that_suits_only_other_kinds(prompt, prop):
    with pytest.raises(HandfulError, match="cannot do"):
        read_prompt(prompt, prop)
