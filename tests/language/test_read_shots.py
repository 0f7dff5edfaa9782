"""Prompts with several props, steps at the same time, and several performers."""

import random
from dataclasses import replace

import pytest

from handful.engine.errors import HandfulError
from handful.engine.language.plan import Step
from handful.engine.language.read import describe, first_prop, named_performers, read_prompt

SCENE = ("Glass", "Mug", "Can", "Bottle", "Tray", "Apple", "Spoon", "Teapot", "Bowl", "Table", "Glass.001")
PAIR = {"Anna": SCENE, "Ben": SCENE[::-1]}


def short(prompt, selected="Bottle", objects=SCENE, performers=None):
    """A plan as "Ben:pour Bottle>Glass left & hold Mug, ...", with "&" before a step that is together."""
    text = ""
    for step in read_prompt(prompt, selected, objects, performers=performers).steps:
        assert step.prop != selected
        aim = step.target or step.recipient
        text += " & " if step.together else ", " * bool(text)
        text += f"{step.performer}:" * bool(step.performer) + f"{step.action} {step.prop or selected}"
        text += f">{aim}" * bool(aim) + f" {step.hand}" * bool(step.hand)
    return text


@pytest.mark.parametrize("selected", ["Teapot", "Cup", "Spoon", "Table", ""])
def test_a_shot_is_the_same_whatever_is_selected(selected):
    prompt = "pour the teapot into the cup, put it down, stir the cup with the spoon, then drink from it"
    scene = ("Teapot", "Cup", "Spoon", "Table")
    assert short(prompt, selected, scene) == "pour Teapot>Cup, put_down Teapot, stir Spoon>Cup, drink Cup"
    kinds = {name: name.lower() for name in scene[:3] if name != selected}
    assert read_prompt(prompt, selected, scene).kinds == kinds


@pytest.mark.parametrize(
    ("prompt", "steps"),
    [
        ("put the apple in the bowl", "put_down Apple>Bowl"),
        ("pour it into the glass, put it down and drink", "pour Bottle>Glass, put_down Bottle, drink Glass"),
        ("pour the teapot into the mug and pick it up", "pour Teapot>Mug, lift Mug"),
        ("pour the teapot into the mug, then empty the can into it", "pour Teapot>Mug, pour Can>Mug"),
        ("pick up the glass and pour some wine into it", "lift Glass, pour Bottle>Glass"),
        ("put the spoon in the mug and stir", "put_down Spoon>Mug, stir Spoon>Mug"),
        ("lift the mug, lift the can, put the mug down, drink", "lift Mug, lift Can, put_down Mug, drink Can"),
        ("take the apple out of the bowl and put the can in it", "lift Apple, put_down Can>Bowl"),
        ("drink from the mug after stirring it with the spoon", "stir Spoon>Mug, drink Mug"),
        ("lift the mug, then after shaking the can, open it", "lift Mug, shake Can, open Can"),
        ("pick up Glass.001, then fill the glass from the bottle", "lift Glass.001, pour Bottle>Glass.001"),
        ("lift the glass, then lift the other glass", "lift Glass, lift Glass.001"),
        ("pick up the mug and the apple", "lift Mug & lift Apple"),
        ("pick up both glasses and put them down", "lift Glass & lift Glass.001, put_down Glass & put_down Glass.001"),
        ("put the mug and the can on the tray", "put_down Mug>Tray, put_down Can>Tray"),
        ("put the apple in the bowl, then the can", "put_down Apple>Bowl, put_down Can>Bowl"),
        ("put the apple in the bowl and the can on the tray", "put_down Apple>Bowl, put_down Can>Tray"),
        ("hold the mug in the left hand and the can in the right", "hold Mug left & hold Can right"),
        ("lift the mug left-handed, then the can with the other hand", "lift Mug left, lift Can right"),
        ("lift the mug, then lift the can with the other hand", "lift Mug right, lift Can left"),
        ("lift the mug left-handed, then shake the can with the same hand", "lift Mug left, shake Can left"),
        ("hold the glass while pouring", "hold Glass & pour Bottle>Glass"),
    ],
)
def test_several_props(prompt, steps):
    assert short(prompt) == steps


@pytest.mark.parametrize(
    "prompt",
    [
        "hold the glass in the left hand while pouring the bottle into it",
        "hold the glass in your left hand as you pour the bottle into it",
        "whilst holding the glass in the left hand, pour the bottle into it",
        "holding the glass in the left hand, fill it from the bottle",
        "hold the glass in the left hand; meanwhile, pour the bottle into it",
        "hold the glass in the left hand and pour the bottle into it at the same time",
        "pour the bottle into the glass while holding it in the left hand",
        "while pouring the bottle into the glass, hold the glass in the left hand",
    ],
)
def test_a_hold_comes_first_however_it_is_worded(prompt):
    assert short(prompt) == "hold Glass left & pour Bottle>Glass"


@pytest.mark.parametrize(
    ("prompt", "objects", "steps"),
    [
        ("hammer the box with the hammer", "ycb__003_cracker_box,ycb__048_hammer", "hammer {1}>{0}"),
        ("shake the cracker box", "ycb__003_cracker_box,ycb__004_sugar_box", "shake {0}"),
        ("pour the pot into the glass", "SM_Teapot_01,Tumbler", "pour {0}>{1}"),
        ("pour mug.001 into SM_Mug_01", "SM_Mug_01,mug.001", "pour {1}>{0}"),
        ("pour the kettle into the mug", "Teapot_Lid,Teapot,Mug", "pour {1}>{2}"),
        ("pour the milk into the mug", "Milk Carton,Mug", "pour {0}>{1}"),
        ("lift the water bottle, then lift the bottle", "Water Bottle,Bottle", "lift {0}, lift {1}"),
        ("pick up the glasses", "Glass,Eyeglasses", "lift {1}"),
        ("pick up the jar, then twist off the lid", "Jar,Lid", "lift {0}, open {0}"),
        ("twist off the jar's lid", "Jar", "open {0}"),
        ("unscrew the water bottle's cap", "Water Bottle,Jar,Jar_Lid", "open {0}"),
        ("pick up the jar by the lid", "Jar,Lid", "lift {0}"),
        ("take the lid off the jar and put it on the table", "Jar,Jar_Lid", "open {0}, put_down {1}"),
        ("open the jar and put it on the table", "Jar,Lid", "open {0}, put_down {0}"),
        ("eat the fruit", "Banana,Mug", "eat {0}"),
    ],
)
def test_objects_go_by_their_names_or_by_what_they_are(prompt, objects, steps):
    objects = objects.split(",")
    assert short(prompt, "Tray", objects) == steps.format(*objects)


def test_a_noun_means_the_selection_unless_another_object_fits_better():
    assert short("drink from the tumbler", "Mug", ["Bowl"]) == "drink Mug"
    assert short("drink from the tumbler", "Mug", ["Cup"]) == "drink Cup"
    assert short("pick up the coffee", "Mug", ["Coffee Table"]) == "lift Mug"
    assert short("pour the water", "Jug", ["Water Bottle"]) == "pour Jug"
    assert short("pour the milk", "Teapot", ["Milk Carton"]) == "pour Milk Carton"


@pytest.mark.parametrize(
    ("prompt", "steps"),
    [
        ("Anna gives the can to Ben", "pass Can>Ben"),
        ("Ben takes the can from Anna", "pass Can>Ben"),
        ("Anna holds out the can and Ben takes it", "pass Can>Ben"),
        ("Anna offers Ben the can, and he takes it", "pass Can>Ben"),
        ("she hands him the can", "pass Can>Ben"),
        ("Anna gives Ben the can, then the apple", "pass Can>Ben, pass Apple>Ben"),
        (
            "Anna hands Ben the can, then he drinks from it and puts it down",
            "pass Can>Ben, Ben:drink Can, Ben:put_down Can",
        ),
        ("Anna passes Ben the can and he gives it back", "pass Can>Ben, Ben:pass Can>Anna"),
        ("Anna hands Ben the can, then she takes it back", "pass Can>Ben, Ben:pass Can>Anna"),
        ("Anna pours the bottle into Ben's glass, then he drinks", "pour Bottle>Glass.001, Ben:drink Glass.001"),
        ("Anna picks up Bens glass", "lift Glass.001"),
        ("Anna drinks from the mug while Ben shakes the can", "drink Mug & Ben:shake Can"),
        ("Anna fills Ben's glass as he holds it", "Ben:hold Glass.001 & pour Bottle>Glass.001"),
        ("Anna and Ben pick up their glasses", "lift Glass & Ben:lift Glass.001"),
        ("Anna lifts the mug. Ben lifts the can. Anna drinks", "lift Mug, Ben:lift Can, drink Mug"),
        ("before drinking, Ben shakes the can", "Ben:shake Can, Ben:drink Can"),
        ("Anna clinks glasses", "toast Bottle"),
    ],
)
def test_two_performers(prompt, steps):
    assert short(prompt, performers=PAIR) == steps


@pytest.mark.parametrize(
    "wording",
    [
        "and Ben clink glasses",
        "and Ben cheers",
        "and Ben toast each other",
        "and Ben touch glasses",
        "clinks glasses with Ben",
    ],
)
def test_a_clink_is_a_step_for_each(wording):
    assert read_prompt(f"Anna {wording}", "Glass", SCENE, performers=PAIR).steps == (
        Step("clink", target="Glass.001"),
        Step("clink", target="Glass", prop="Glass.001", performer="Ben", together=True),
    )


def test_two_performers_never_share_their_nearest_glass():
    same = {"Anna": SCENE, "Ben": SCENE}
    assert short("Anna and Ben pick up their glasses", performers=same) == "lift Glass & Ben:lift Glass.001"


@pytest.mark.parametrize(
    ("prompt", "says"),
    [
        ("pick up the mug and the apple, then put it down", "Apple or Mug"),
        ("put the apple in the bowl and shake it", "Apple or Bowl"),
        ("pour the teapot into the mug and give it to Ben", "Teapot or Mug"),
        ("pour the teapot into the mug, then the glass", "whole of each step"),
        ("put the apple in the bowl and the can", "and the can"),
        ("pick up the mug, the can and the apple", "more than two hands"),
        ("open the bottle while holding the mug", "more than two hands"),
        ("hold the mug left-handed while shaking the can left-handed", "left hand cannot"),
        ("lift the mug left-handed, then hold it while shaking the can left-handed", "left hand cannot"),
        ("Anna holds the can while Ben opens it", "one step at a time"),
        ("Anna and Ben pick up the can", "one step at a time"),
        ("drink, while Ben shakes the can, put it down", 'step "while" belongs'),
        ("stir the mug with the fork", 'no "fork"'),
        ("pick it up with the spoon", "Spoon or Bottle"),
        ("shake the table", 'would pick up "Table"'),
        ("Carl drinks", '"Carl"; the scene has Anna and Ben'),
        ("Bem drinks", '"Bem"; the scene has Anna and Ben'),
        ("Anna gives the can to Zorblax", '"Zorblax"; the scene has Anna and Ben'),
        ("the waiter gives the can to Ben", '"Waiter"'),
        ("Anna gives the can to Anna", "both give"),
        ("Anna hands Ben the can and drinks from it", "which object"),
        ("Anna pours the bottle into Ben's glass and drinks", "Glass.001 or Bottle"),
        ("Ben is handed the can", "who does it"),
        ("Anna lets Ben drink", "one subject"),
        ("Anna shows Ben the can", '"Ben"'),
        ("Anna holds the glass to Ben's lips", "Ben's lips"),
        ("Anna and Ben swap glasses", "cannot do"),
    ],
)
def test_what_is_ambiguous_or_impossible_is_refused(prompt, says):
    with pytest.raises(HandfulError, match=f"(?i){says}"):
        read_prompt(prompt, "Bottle", SCENE, performers=PAIR)


def test_a_pronoun_for_two_nameless_armatures_is_read_only_after_a_handover():
    rigs = {"Armature": SCENE, "Armature.001": SCENE}
    prompt = "Armature gives the can to Armature.001, then he drinks"
    assert short(prompt, performers=rigs) == "pass Can>Armature.001, Armature.001:drink Can"
    with pytest.raises(HandfulError, match="use a name"):
        short("Armature lifts the mug, Armature.001 lifts the can, then he drinks", performers=rigs)


def test_a_lone_armature_answers_to_any_name_unless_it_has_one():
    assert short("Priya drinks", performers={"Armature": SCENE}) == "drink Bottle"
    with pytest.raises(HandfulError, match='"Priya"; the scene has Anna_rig'):
        short("Priya drinks", performers={"Anna_rig": SCENE})


def test_describe_names_props_and_performers_where_there_are_several():
    plan = read_prompt("Ben holds his glass while Anna fills it, then she gives him the can", "Bottle", SCENE, 24, PAIR)
    assert describe(plan) == (
        "Ben: Hold Glass.001",
        "Meanwhile Anna: Pour Bottle into Glass.001",
        "Anna: Pass Can to Ben",
    )


def test_callers_without_a_selection_can_ask_for_the_first_prop_and_the_performers():
    assert first_prop("stir the mug with the spoon", SCENE) == "Spoon"
    with pytest.raises(HandfulError, match="names no object"):
        first_prop("pick it up", SCENE)
    assert named_performers("Tom fills Anna's mug", ["Anna_rig", "Bip01", "Old Tom"]) == ("Old Tom", "Anna_rig")


def test_a_shot_may_have_forty_steps():
    assert len(read_prompt(", ".join(["pour the teapot into the mug, put it down"] * 20), "", SCENE).steps) == 40


# Each role's names in a file, with how a prompt says them.
OBJECTS = {
    "pot": [("Teapot", "the teapot"), ("SM_Kettle_02", "the pot"), ("ycb__019_pitcher", "the pitcher")],
    "cup": [("Mug", "the mug"), ("ycb__025_mug", "the mug"), ("cup.001", "cup.001"), ("Tumbler", "the glass")],
    "can": [("Can", "the can"), ("SodaCan", "the soda can")],
    "spoon": [("Spoon", "the spoon"), ("spoon_wood", "the spoon")],
    "food": [("Apple", "the apple"), ("ycb__011_banana", "the banana")],
    "tray": [("Tray", "the tray"), ("SM_CuttingBoard_01", "the cutting board")],
}
CASTS = [
    [("Anna", "Anna"), ("Ben", "Ben")],
    [("Anna_rig", "Anna"), ("Old Tom", "Old Tom")],
    [("Armature", "Armature"), ("Armature.001", "Armature.001")],
    [("Bip01", "Bip01"), ("RIG-Mark", "Mark")],
]
# Each clause has {s} for the verb's ending, and {how} where a hand and a pace may go.
BEATS = [
    [
        ("pour{s} {pot} into {cup} {how}", Step("pour", prop="pot", target="cup")),
        ("put{s} it down", Step("put_down", prop="pot")),
    ],
    [
        ("stir{s} {cup} with {spoon} {how}", Step("stir", prop="spoon", target="cup")),
        ("put{s} {spoon} on {tray}", Step("put_down", prop="spoon", target="tray")),
    ],
    [
        ("pick{s} up {cup} by the rim {how}", Step("lift", prop="cup", part="rim")),
        ("drink{s} from it twice", Step("drink", prop="cup", count=2)),
        ("set{s} it down", Step("put_down", prop="cup")),
    ],
    [
        ("shake{s} {can} for 3 seconds {how}", Step("shake", prop="can", seconds=3)),
        ("place{s} it on {tray}", Step("put_down", prop="can", target="tray")),
    ],
    [("take{s} a bite of {food} {how}", Step("eat", prop="food")), ("put{s} it back", Step("put_down", prop="food"))],
    [
        ("hold{s} {cup} in the left hand", Step("hold", "left", prop="cup")),
        ("while pouring {pot} into it", Step("pour", prop="pot", target="cup", together=True)),
        ("put{s} {pot} and {cup} down", Step("put_down", prop="pot"), Step("put_down", prop="cup", together=True)),
    ],
    [
        ("hand{s} {can} to {other} {how}", Step("pass", prop="can", recipient="other")),
        ("{other} puts it down", Step("put_down", prop="can", performer="other")),
    ],
    [
        ("eat{s} {food} {how}", Step("eat", prop="food")),
        ("while {other} inspects {can}", Step("inspect", prop="can", performer="other", together=True)),
        ("{other} puts it down", Step("put_down", prop="can", performer="other")),
        ("{own} puts it down", Step("put_down", prop="food")),
    ],
]
HOW = [
    ("", None, 1),
    ("with the left hand", "left", 1),
    ("slowly", None, 0.7),
    ("quickly with the right hand", "right", 1.4),
]


@pytest.mark.parametrize("seed", range(60))
def test_a_composed_shot_is_read_in_every_field(seed):
    rng = random.Random(seed)
    objects = {role: rng.choice(options) for role, options in OBJECTS.items()}
    names = rng.sample([name for name, _ in objects.values()], len(objects))
    selected, cast = rng.choice([*names, ""]), rng.choice(CASTS) if seed % 2 else []
    prompt, expected = "", []
    for beat in rng.choices(BEATS if cast else BEATS[:-2], k=rng.randint(2, 5)):
        people = dict(zip(("own", "other"), rng.sample(cast, len(cast))))
        how, hand, pace = rng.choice(HOW)
        said = {role: words for role, (_, words) in (objects | people).items()}
        name = {role: name for role, (name, _) in (objects | people).items()}.get
        for number, (wording, *steps) in enumerate(beat):
            joint = (
                " " if wording.startswith("while") or not prompt else rng.choice([", ", ", then ", ". ", " and then "])
            )
            subject = f"{said['own']} " if cast and number == 0 else ""
            prompt += joint + subject + wording.format(s="s" * bool(cast), how=how, **said).strip()
            for step in steps:
                performer = name(step.performer or "own")
                expected.append(
                    replace(
                        replace(step, hand=hand, pace=pace) if "{how}" in wording else step,
                        prop=None if name(step.prop) == selected else name(step.prop),
                        target=name(step.target),
                        performer=None if not cast or performer == cast[0][0] else performer,
                        recipient=name(step.recipient),
                    )
                )
    plan = read_prompt(prompt, selected, names, performers={name: names for name, _ in cast})
    assert plan.steps == tuple(expected), prompt
    assert len(describe(plan)) == len(expected)
    assert plan.kinds.keys() == {step.prop for step in expected} - {None}
