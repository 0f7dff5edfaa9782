"""From a prompt to a Plan."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ..errors import HandfulError
from .describe import describe
from .encoder import embed
from .plan import Plan, Step

__all__ = ["describe", "read_prompt"]

ACTIONS = {"pick up": "lift", "take a picture": "photograph", "place": "put_down"} | {
    action.replace("_", " "): action
    for action in "lift hold grab put_down let_go pass offhand inspect drink toast pour shake open eat hammer click "
    "drill wear chop peel cook stir write screw brush call see browse play switch_on clean".split()
}
KINDS = (
    "mug cup wineglass bowl bottle can jar teapot pitcher fryingpan hammer axe knife screwdriver drill scissors pen "
    "spoon toothbrush flashlight lightbulb camera binoculars eyeglasses headphones phone gamecontroller mouse food "
    "ball box book".split()
)


def _nearest(phrase: str, choices: Sequence[str], least: float) -> str | None:
    best = max(choices, key=lambda choice: float(embed(phrase) @ embed(choice)))
    return best if embed(phrase) @ embed(best) >= least else None


def read_prompt(prompt: str, prop_name: str = "", object_names: Sequence[str] = ()) -> Plan:
    steps, kind = [], None
    for clause in re.split(r",? (?:and then|then|and) |, ", prompt.lower()):
        hand = re.search(r"(?:with )?(?:the |your )?\b(left|right|both)[ -]hand\w*", clause)
        words = " ".join(re.findall(r"[a-z]+", clause.replace(hand[0], "") if hand else clause))
        verb, _, noun = re.sub(r" (it|from)\b", "", words).partition(" the ")
        verb += " down" if noun.endswith(" down") else ""
        if (action := _nearest(verb, list(ACTIONS), 0.6)) is None:
            raise HandfulError(f'Handful cannot "{clause}"; try lift, hold, grab or put down.')
        kind = kind or _nearest(noun, KINDS, 0.6)
        steps.append(Step(ACTIONS[action], hand[1] if hand else None))  # type: ignore[arg-type]
    return Plan(tuple(steps), kind or _nearest(" ".join(re.findall("[a-z]+", prop_name.lower())), KINDS, 0.6))
