"""From what a clause means to an action, where that depends on the kind of prop."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from .words import word_set

VESSELS = "mug cup wineglass bowl bottle can"
GUNS = "pistol rifle"
LIGHTS = "flashlight torch"  # a torch that is switched on is a flashlight
SWUNG = "sword bat torch broom tool"


def _by_kind(**kinds: str) -> dict[str, str]:
    return {kind: action for action, names in kinds.items() for kind in names.split()}


@dataclass(frozen=True)
class Sense:
    """A wording whose action follows from the prop: to swing a hammer is to hammer, and to swing an axe is to chop."""

    actions: Mapping[str, str | None] = field(default_factory=dict)  # by kind
    otherwise: str | None = None
    prepares: bool = False  # whether it only begins the next clause, as in "bring it to your lips and drink"
    needs_context: bool = False  # whether it means inspecting only with the prop in hand, or before a look at it


USES = _by_kind(
    drink=VESSELS, pour="teapot pitcher", open="jar", cook="fryingpan", hammer="hammer", chop="axe knife",
    screw="screwdriver lightbulb", drill="drill", write="pen", stir="spoon", brush="toothbrush",
    switch_on=LIGHTS, photograph="camera", see="binoculars", wear="eyeglasses headphones", call="phone",
    play="gamecontroller", click="mouse", eat="food", inspect="book", fire=GUNS, swing="sword bat", sweep="broom",
    cut="scissors", squeeze="pliers", type="keyboard",
)  # fmt: skip
USES_OF_SORTS = {  # for a prop of no kind, by the first of these that it is
    "qwerty": "type",
    "sprung": "squeeze",
    "toggle": "flip",
    "valve": "open",
    "lever": "pull",
    "control": "turn",
    "pushbutton": "press",
    "doorway": "open",
}
_TRIGGERS = _by_kind(switch_on=LIGHTS, photograph="camera", drill="drill")
_BUTTONS = _TRIGGERS | _by_kind(click="mouse", play="gamecontroller", browse="phone")
SENSES = {
    "use": Sense(USES),
    "reach": Sense(otherwise="grab", prepares=True),
    "wait": Sense(otherwise="hold"),
    "to_mouth": Sense(_by_kind(eat="food spoon tool", brush="toothbrush"), "drink", prepares=True),
    "consume": Sense(_by_kind(drink=f"{VESSELS} jar teapot pitcher", eat="food spoon")),
    "to_ear": Sense(_by_kind(wear="headphones"), "call", prepares=True),
    "to_eyes": Sense(_by_kind(see="binoculars", photograph="camera", wear="eyeglasses"), "inspect", prepares=True),
    "put_on": Sense(_by_kind(switch_on=LIGHTS), "wear"),
    "put_back_on": Sense(_by_kind(switch_on=LIGHTS, wear="eyeglasses headphones", close="bottle jar teapot pen")),
    "shine": Sense(_by_kind(switch_on=LIGHTS), "clean"),
    "look": Sense(_by_kind(see="binoculars"), "inspect"),
    "read": Sense(_by_kind(browse="phone camera"), "inspect"),
    "leaf": Sense(_by_kind(browse="phone camera")),
    "tilt": Sense(_by_kind(pour=f"{VESSELS} jar teapot pitcher"), prepares=True),
    "incline": Sense(otherwise="tilt"),
    "turn": Sense(_by_kind(screw="screwdriver lightbulb"), "inspect", needs_context=True),
    "turn_over": Sense(otherwise="inspect", prepares=True, needs_context=True),
    "hang_up": Sense(_by_kind(put_down="phone")),
    "twist": Sense(_by_kind(open="bottle jar can"), "screw"),
    "strike": Sense(_by_kind(hammer="hammer", chop="axe knife", swing=SWUNG)),
    "drive": Sense(_by_kind(hammer="hammer", screw="screwdriver", drill="drill", stab="sword knife")),
    "sprinkle": Sense(_by_kind(shake="bottle can jar box")),
    "start": Sense(_BUTTONS),
    "trigger": Sense(_TRIGGERS | _by_kind(fire=GUNS), "squeeze"),
    "press": Sense(_BUTTONS, "press"),
    "aim": Sense(
        _TRIGGERS | _by_kind(see="binoculars", photograph="phone", click="mouse", aim="torch"), "aim", prepares=True
    ),
    "shoot": Sense(_by_kind(photograph="camera phone", drink="cup", fire=GUNS)),
    "swing": Sense(_by_kind(hammer="hammer", chop="axe knife"), "swing"),
    "type": Sense(_by_kind(browse="phone camera"), "type"),
    "toss": Sense(_by_kind(cook="fryingpan"), "toss"),
    "talk": Sense(_by_kind(call="phone")),
    "with_pan": Sense(_by_kind(cook="fryingpan")),
    "glide": Sense(_by_kind(click="mouse"), prepares=True),
    "slide": Sense(_by_kind(click="mouse"), "slide", prepares=True),
    "scroll": Sense(_by_kind(click="mouse"), "browse"),
    "cut": Sense(_by_kind(chop="knife axe", cut="scissors", squeeze="pliers", swing="sword"), "chop"),
    "snip": Sense(_by_kind(squeeze="pliers"), "cut"),
    "mix": Sense(_by_kind(shake="bottle can jar"), "stir"),
    "swirl": Sense(_by_kind(stir="spoon tool")),
}

# These actions are done with the prop to something else, so that their object is the prop only if it is of one of
# these kinds: "chop the knife", but not "chop the onion".
TOOLS = {
    action: word_set(kinds)
    for action, kinds in {
        "pour": f"{VESSELS} jar teapot pitcher fryingpan box",
        "drink": f"{VESSELS} jar teapot pitcher",
        "hammer": "hammer axe",
        "click": "mouse pen",
        "drill": "drill",
        "chop": "knife axe",
        "peel": "knife",
        "cook": "fryingpan",
        "stir": "spoon",
        "write": "pen",
        "screw": "screwdriver lightbulb drill",
        "brush": "toothbrush",
        "call": "phone",
        "see": "binoculars camera eyeglasses",
        "photograph": "camera phone",
        "browse": "camera phone mouse",
        "play": "gamecontroller phone",
        "type": "keyboard phone",
        "fire": GUNS,
        "swing": f"{SWUNG} hammer axe knife",
        "stab": f"{SWUNG} knife scissors screwdriver",
        "sweep": "broom",
        "squeeze": "pliers scissors",
    }.items()
}
TOOLS |= {
    name: frozenset(SENSES[name].actions)
    for name in ("drive", "sprinkle", "start", "trigger", "talk", "with_pan", "cut", "scroll")
}
TOOLS |= {
    "shoot": word_set(f"{GUNS} camera phone"),
    "snip": word_set("scissors pliers"),
    "strike": word_set("hammer axe knife"),
}
TOOLS |= {"mix": word_set("spoon tool bottle can jar"), "swirl": word_set("spoon tool")}


def resolve(sense: str, kind: str | None) -> str | None:
    """Return the action, or None if the sense means nothing for this kind."""
    if sense not in SENSES:
        return sense
    return SENSES[sense].actions.get(kind or "", SENSES[sense].otherwise)
