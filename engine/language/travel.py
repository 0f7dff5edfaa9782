"""How far and which way a step moves its prop, from what the clause says and what its action can be told."""

from __future__ import annotations

from dataclasses import replace

from ..errors import HandfulError
from .describe import action_name
from .examples import examples
from .extents import A_CRACK, A_LITTLE, FULL_TURN
from .plan import JOINTED, THROWS, Step, Way
from .semantics import Meaning, unused
from .sorts import FIXTURE, FURNITURE
from .suitability import Identity
from .tokens import only
from .words import noun_forms, word_set

_SIDEWAYS = word_set("left right")
_ACROSS = _SIDEWAYS | {"up", "down"}
_STRAIGHT = _ACROSS | {"away", "nearer"}
_ROUND = word_set("clockwise anticlockwise")
# The directions that each action can be told. Any other that its examples allow is the way that it goes anyway.
_WAYS = {
    **dict.fromkeys(("pull", "push", "slide", "flip"), _STRAIGHT),
    **dict.fromkeys(("open", "close"), _SIDEWAYS),
    **dict.fromkeys(("throw", "toss"), _ACROSS),
    **dict.fromkeys(("aim", "fire", "swing", "stab"), _ACROSS),
    "turn": _ACROSS | _ROUND,
    "wipe": _ROUND,
}
_PARTICLES: dict[str, Way] = {"up": "up", "upwards": "up", "high": "up", "down": "down", "downwards": "down"}
_PARTICLES |= {"away": "away", "forward": "away", "ahead": "away", "closer": "nearer", "close": "nearer"}
_PARTICLES |= {"clockwise": "clockwise", "anticlockwise": "anticlockwise"}
_SIDES: dict[str | None, Way] = {"left": "left", "right": "right"}
_VERBS: dict[str, Way] = {"lift": "up", "raise": "up", "lower": "down"}
_DIALLED: dict[Way | None, Way] = {"up": "clockwise", "down": "anticlockwise"}
_SELF = word_set("you me yourself himself herself myself him her")
_TURNS = word_set("turn twist rotation revolution")
_MEASURED = {  # the actions that can be told each kind of amount
    "share": JOINTED,
    "degrees": JOINTED - {"slide"},
    "metres": JOINTED - {"turn"} | THROWS | {"drop"},
}
_UNITS = {"share": "shares of the way", "degrees": "angles", "metres": "distances"}


def _direction(meaning: Meaning, action: str, prop: Identity) -> Way | None:
    parse, side = meaning.parse, _SIDES.get(meaning.clause.modifiers.side)
    if side and side not in _WAYS.get(action, ()):
        raise unused(f"to the {side}", meaning.text)
    ways = [side, _VERBS.get(parse.verb)]
    for phrase in parse.phrases:
        if not phrase.words:
            is_drawn_back = phrase.preposition == "back" and action == "pull"
            ways.append("nearer" if is_drawn_back else _PARTICLES.get(phrase.preposition))
        elif phrase.words[-1] in ("air", "sky"):
            ways.append("up")
        elif phrase.preposition in ("to", "towards") and phrase.words[-1] in _SELF:
            ways.append("nearer")
    way = only([way for way in ways if way in _WAYS.get(action, ())], "direction")
    if action in ("pull", "push", "slide") and way in ("up", "down") and prop.noun and FIXTURE not in prop.sorts:
        raise HandfulError(f"The {prop.noun} slides along what it stands on, so it cannot go {way}.")
    return _DIALLED.get(way, way) if action == "turn" and "dial" in prop.sorts else way


def _implied_share(meaning: Meaning, step: Step, is_fixed: bool) -> float | None:
    """Return the share that a qualifier or a particle gives: "open it slightly", "flip it on"."""
    parse = meaning.parse
    if step.action == "flip":
        return 0.0 if parse.has("off") else 1.0 if any(p.all_words == ("on",) for p in parse.phrases) else None
    if step.action not in JOINTED or (step.action in ("open", "close") and not step.on_joint):
        return None
    manners = {examples("manners").get(qualifier) for qualifier in meaning.clause.modifiers.qualifiers}
    if "amount" in manners:
        return 1 - A_LITTLE if step.action == "close" else A_LITTLE
    if "whole" in manners and step.action != "close":
        return 1.0
    return A_CRACK if parse.verb == "crack" and is_fixed else None


def with_travel(step: Step, meaning: Meaning, prop: Identity) -> Step:
    """Return the step with its amount, its direction and its text.

    Raises HandfulError for one that the action cannot be told.
    """
    modifiers, action = meaning.clause.modifiers, step.action
    if modifiers.text is not None and action != "type":
        raise HandfulError(f'Handful types text only on a keyboard, so it cannot "{meaning.text}" with text in quotes.')
    if modifiers.text == "":
        raise HandfulError("There is no text between the quotes; give some, or leave the quotes out.")
    step = replace(
        step, direction=_direction(meaning, action, prop) or step.direction, text=modifiers.text or step.text
    )
    nouns = {form for phrase in meaning.parse.phrases for word in phrase.words[-1:] for form in noun_forms(word)}
    if (extent := modifiers.extent) is None:
        if action == "turn" and step.count and not _TURNS.isdisjoint(nouns):  # "give it two turns"
            return replace(step, degrees=FULL_TURN * step.count, count=None)
        share = _implied_share(meaning, step, FURNITURE in prop.sorts)
        return step if share is None else replace(step, share=share)
    is_cap = action in ("open", "close") and not step.on_joint
    if is_cap or action not in _MEASURED[extent.field]:
        name = f"{action_name(action)} the {prop.noun}" if is_cap else action_name(action)
        raise HandfulError(f'Handful cannot act on "{extent.text}", since "{name}" takes no {_UNITS[extent.field]}.')
    if extent.field == "share":
        is_left_open = extent.value == A_CRACK or action != "close"  # "close it most of the way" is near to shut
        return replace(step, share=extent.value if is_left_open else round(1 - extent.value, 3))
    return replace(step, degrees=extent.value) if extent.field == "degrees" else replace(step, metres=extent.value)
