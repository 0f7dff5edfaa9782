"""Wordings that may mean a move of the prop in the hand: "tilt it 30 degrees", "turn it over"."""

from __future__ import annotations

from dataclasses import replace

from .phrases import Phrase
from .plan import Step
from .semantics import Meaning
from .senses import resolve
from .sequences import turns_on_a_joint
from .sorts import FURNITURE
from .suitability import Identity, suitability
from .targets import is_destination

HALF_TURN = 180.0  # degrees, of "turn it round"
_CARRYING = ("move", "shift", "inch", "ease")  # verbs that slide a prop only while it stands
_ROUND = ("around", "round", "about")
_WAYS = ("clockwise", "anticlockwise", "away", "towards", "closer")


def _is_directed(meaning: Meaning) -> bool:
    """Return whether a clause says how far or which way."""
    modifiers = meaning.clause.modifiers
    is_slight = not {"slightly", "a little"}.isdisjoint(modifiers.qualifiers)
    return bool(modifiers.extent or modifiers.side or is_slight or meaning.parse.has(*_WAYS))


def _turned(meaning: Meaning, upcoming: Meaning | None, prop: Identity, is_held: bool) -> str | None:
    """Return the move of a clause about turning. None if it works a joint or a screw, or leads to a look."""
    parse = meaning.parse
    looks_next = upcoming is not None and resolve(upcoming.sense, prop.kind) == "inspect"
    if meaning.sense == "turn_over":
        is_bodily = not parse.governed_by("")  # "turn round with it"
        return None if looks_next or is_bodily else "invert" if parse.has("over") else "rotate"
    if turns_on_a_joint(meaning, prop, is_held):
        return None
    if meaning.sense == "twist":
        return (
            "rotate"
            if is_held
            and _is_directed(meaning)
            and prop.kind not in ("bottle", "jar", "can", "screwdriver", "lightbulb")
            else None
        )
    is_plain = parse.verb in ("rotate", "revolve") and not looks_next
    return "rotate" if resolve("turn", prop.kind) == "inspect" and (is_plain or _is_directed(meaning)) else None


def _move(meaning: Meaning, upcoming: Meaning | None, prop: Identity, is_held: bool, is_lifted: bool) -> str | None:
    sense, parse, modifiers = meaning.sense, meaning.parse, meaning.clause.modifiers
    has_place = any(is_destination(parse, phrase, sense) and phrase.is_object for phrase in parse.phrases)
    if sense in ("turn", "turn_over", "twist"):
        return _turned(meaning, upcoming, prop, is_held)
    if sense == "screw" and parse.verb in ("turn", "rotate") and _is_directed(meaning):
        return "rotate" if prop.noun and not suitability(sense, prop) else None
    if sense == "tilt" and not has_place and not parse.has("over"):
        is_plain = resolve(sense, prop.kind) is None and (parse.verb != "tip" or parse.has("forward"))  # not a hat
        return "incline" if is_plain or _is_directed(meaning) else None
    if sense == "hold" and modifiers.extent and modifiers.extent.field == "degrees":  # "hold it at 45 degrees"
        return "incline"
    if sense == "drink" and parse.verb in ("tilt", "tip"):  # "tilt it back"
        return None if suitability(sense, prop) else "incline"
    if sense in ("glide", "slide") and parse.verb in _CARRYING and is_lifted:
        return "move" if _is_directed(meaning) or parse.has("forward", "up", "down") else None
    if (
        sense == "put_down"
        and parse.verb in ("lower", "move", "bring")
        and not has_place
        and not parse.has("back", "to")
    ):
        if any(direction.change == "height" for direction in modifiers.directions):
            return "hold"
        return "move" if _is_directed(meaning) else None
    return None


def as_move(meaning: Meaning, upcoming: Meaning | None, prop: Identity, is_held: bool, is_lifted: bool) -> Meaning:
    """Return the meaning with the move that it stands for as its sense, if it stands for one.

    `upcoming` is that of the next clause. A prop that `is_held` but not `is_lifted` still stands where it stood.
    """
    move = None if FURNITURE in prop.sorts and not prop.kind else _move(meaning, upcoming, prop, is_held, is_lifted)
    return meaning if move is None else replace(meaning, sense=move)


def settled_move(step: Step, meaning: Meaning, is_lifted: bool) -> Step:
    """Return a step as what it comes to: a second lift by some distance goes on up, and "in place" leaves it be."""
    parse = meaning.parse
    if step.action == "rotate" and step.degrees is None and any(Phrase(word) in parse.phrases for word in _ROUND):
        return replace(step, degrees=HALF_TURN)
    if step.action == "hold" and any(p.all_words in (("in", "place"), ("in", "position")) for p in parse.phrases):
        return replace(step, action="idle")
    left, forward, up = step.offset
    is_raised = bool(step.metres) != (up > 0) and not (left or forward or step.target or step.height)
    if step.action == "lift" and is_lifted and is_raised:
        return replace(step, action="move", direction="up", metres=step.metres or up, offset=(0.0, 0.0, 0.0))
    return step
