"""How far and which way a step moves its prop, from what the clause says and what its action can be told."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from ..errors import HandfulError
from .describe import action_name
from .examples import examples
from .extents import A_CRACK, A_LITTLE, FULL_TURN, Extent
from .phrases import Phrase
from .plan import JOINTED, THROWS, Step, Way
from .semantics import Meaning, unused
from .sorts import FURNITURE
from .suitability import Identity
from .tokens import only
from .words import noun_forms, word_set

_SIDEWAYS = word_set("left right")
_ACROSS = _SIDEWAYS | {"up", "down"}
_STRAIGHT = _ACROSS | {"away", "nearer"}
_ROUND = word_set("clockwise anticlockwise")
# The directions that each action can be told. Any other that its examples allow is the way that it goes anyway.
WAYS = {
    **dict.fromkeys(("pull", "push", "slide", "flip", "move"), _STRAIGHT),
    **dict.fromkeys(("open", "close"), _SIDEWAYS),
    **dict.fromkeys(("throw", "toss"), _ACROSS),
    **dict.fromkeys(("aim", "fire", "swing", "stab"), _ACROSS),
    "tilt": _SIDEWAYS | _ROUND | {"away", "nearer"},
    "rotate": _SIDEWAYS | _ROUND,
    "turn": _ACROSS | _ROUND,
    "wipe": _ROUND | _SIDEWAYS,
}
_PARTICLES: dict[str, Way] = {"up": "up", "upwards": "up", "high": "up", "down": "down", "downwards": "down"}
_PARTICLES |= {"away": "away", "forward": "away", "ahead": "away", "closer": "nearer", "close": "nearer"}
_PARTICLES |= {"clockwise": "clockwise", "anticlockwise": "anticlockwise"}
_SIDES: dict[str | None, Way] = {"left": "left", "right": "right"}
_VERBS: dict[str, Way] = {"lift": "up", "raise": "up", "lower": "down"}
_BACK: dict[str, Way] = {"pull": "nearer", "slide": "nearer", "push": "away", "tilt": "nearer"}
_PAIRS: tuple[tuple[Way, Way], ...] = (
    ("left", "right"),
    ("up", "down"),
    ("away", "nearer"),
    ("clockwise", "anticlockwise"),
)
REVERSE: dict[Way | None, Way] = {way: other for pair in _PAIRS for way, other in (pair, pair[::-1])}
_DIALLED: dict[Way | None, Way] = {"up": "clockwise", "down": "anticlockwise"}
_SELF = word_set("you me yourself himself herself myself him her")
_TURNS = word_set("turn twist rotation revolution")
_MEASURED = {  # the actions that can be told each kind of amount
    "share": JOINTED,
    "degrees": JOINTED - {"slide"} | {"tilt", "rotate", "pour", "drink"},
    "metres": JOINTED - {"turn"} | THROWS | {"drop", "lift", "hold", "move"},
}
# What "slightly" comes to, for the actions that take no share.
SLIGHT: dict[str, dict[str, Any]] = {
    "lift": {"metres": 0.05},
    "move": {"metres": 0.05},
    "tilt": {"degrees": 15.0},
    "rotate": {"degrees": 20.0},
}
_UNITS = {"share": "shares of the way", "degrees": "angles", "metres": "distances"}


def _direction(meaning: Meaning, step: Step, prop: Identity) -> Way | None:
    parse, action, side = meaning.parse, step.action, _SIDES.get(meaning.clause.modifiers.side)
    if side and side not in WAYS.get(action, ()):
        raise unused(f"to the {side}", meaning.text)
    ways = [side, _VERBS.get(parse.verb) if action in JOINTED | {"move"} else None]
    for phrase in parse.phrases:
        if phrase == Phrase("back"):
            is_guided = action != "pull" and (FURNITURE in prop.sorts or not prop.noun or len(parse.phrases) > 2)
            ways.append(None if is_guided else _BACK.get(action))
        elif (phrase == Phrase("aside") or phrase.all_words == ("to", "the", "side")) and action in _BACK:
            ways.append(side or ("left" if step.hand == "left" else "right"))
        elif phrase == Phrase("down") and action == "tilt":
            ways.append("away")
        elif not phrase.words:
            ways.append(_PARTICLES.get(phrase.preposition))
        elif phrase.words[-1] in ("circle", "circles") and not parse.has("anticlockwise"):
            ways.append("clockwise")
        elif phrase.words[-1] in ("air", "sky") and phrase.preposition not in ("", "through"):
            ways.append("up")
        elif phrase.preposition in ("to", "towards") and phrase.words[-1] in _SELF:
            ways.append("nearer")
    if parse.governed_by("to"):  # "push it up to the can"
        ways = [way for way in ways if way != "up" or action not in _BACK]
    way = only([way for way in ways if way in WAYS.get(action, ())], "direction")
    if action in ("pull", "push", "slide") and way in ("up", "down") and prop.noun and FURNITURE not in prop.sorts:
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


def following_on(step: Step, meaning: Meaning, earlier: Step | None) -> Step:
    """Return the step as it goes on from the prop's last one.

    "Open it a little" starts from where that left it, and "slide it back" goes as far as that went, the other way.
    """
    modifiers = meaning.clause.modifiers
    if earlier and earlier.share and step.share and {step.action, earlier.action} <= {"open", "close"}:
        by = A_LITTLE if step.action == "open" else -A_LITTLE
        is_nudged = modifiers.extent is None and step.share < 1
        return replace(step, share=round(min(max(earlier.share + by, 0.0), 1.0), 3)) if is_nudged else step
    is_plain = meaning.parse.has("back") and len(meaning.parse.phrases) < 3 and not modifiers.side
    if not (earlier and is_plain and {step.action, earlier.action} <= JOINTED - {"open", "close"}):
        return step
    direction = REVERSE.get(earlier.direction) or ("nearer" if earlier.action == "push" else None)
    if direction is None and step.action == "turn":
        raise HandfulError(f'Handful cannot tell which way "{meaning.text}" goes; say "clockwise" or "anticlockwise".')
    if direction is None or (earlier.direction is None and step.action != "pull"):
        return step
    amounts = step if modifiers.extent else earlier
    return replace(step, direction=direction, degrees=amounts.degrees, metres=amounts.metres)


def with_travel(step: Step, meaning: Meaning, prop: Identity) -> Step:
    """Return the step with its amount, its direction and its text.

    Raises HandfulError for one that the action cannot be told.
    """
    modifiers, action = meaning.clause.modifiers, step.action
    if modifiers.text is not None and action != "type":
        raise HandfulError(f'Handful types text only on a keyboard, so it cannot "{meaning.text}" with text in quotes.')
    if modifiers.text == "":
        raise HandfulError("There is no text between the quotes; give some, or leave the quotes out.")
    step = replace(step, direction=_direction(meaning, step, prop) or step.direction, text=modifiers.text or step.text)
    nouns = {form for phrase in meaning.parse.phrases for word in phrase.words[-1:] for form in noun_forms(word)}
    if (extent := modifiers.extent) is None:
        if action == "turn" and step.count and not _TURNS.isdisjoint(nouns):  # "give it two turns"
            return replace(step, degrees=FULL_TURN * step.count, count=None)
        is_slight = any(examples("manners").get(word) == "amount" for word in modifiers.qualifiers)
        if is_slight and action in SLIGHT:
            return replace(step, **SLIGHT[action])
        share = _implied_share(meaning, step, FURNITURE in prop.sorts)
        return step if share is None else replace(step, share=share)
    return with_extent(step, extent, prop.noun)


def _is_cap(step: Step) -> bool:
    return step.action in ("open", "close") and not step.on_joint


def takes_amount(step: Step, field: str) -> bool:
    """Return whether a step can be told a share, degrees or metres."""
    return step.action in _MEASURED[field] and not _is_cap(step)


def with_extent(step: Step, extent: Extent, noun: str = "cap") -> Step:
    """Return the step with an amount. Raises HandfulError for one that the action cannot be told."""
    action = step.action
    if not takes_amount(step, extent.field):
        name = f"{action_name(action)} the {noun}" if _is_cap(step) else action_name(action)
        raise HandfulError(f'Handful cannot act on "{extent.text}", since "{name}" takes no {_UNITS[extent.field]}.')
    if extent.field == "share":
        is_left_open = extent.value == A_CRACK or action != "close"  # "close it most of the way" is near to shut
        return replace(step, share=extent.value if is_left_open else round(1 - extent.value, 3))
    return replace(step, degrees=extent.value) if extent.field == "degrees" else replace(step, metres=extent.value)
