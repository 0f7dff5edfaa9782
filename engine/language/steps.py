"""One step from the meaning of a clause, once its prop and its performer are known."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from ..errors import HandfulError
from .amounts import NUMBERS
from .directions import check_agree, directed, repeated, with_directions_of
from .examples import examples
from .history import RELEASING, History
from .manners import ONCE_EACH
from .moves import settled_move
from .names import Names
from .nouns import telling_words
from .phrases import Phrase
from .plan import FLIGHTS, HELPED, OPPOSITE, PAIRED, THROWS, Hand, Step
from .semantics import Meaning, check_every_word, unable
from .senses import USES_OF_SORTS, resolve
from .sequences import is_one_movement, other_things, turns_on_a_joint
from .sorts import FURNITURE
from .suitability import Identity, suitability, suited_action, works_a_joint
from .targets import find_target, is_destination
from .travel import following_on, with_travel
from .words import word_set

STATED_HANDS: dict[str | None, Hand] = {"left": "left", "right": "right", "both": "both"}
_RETURNING = ("return", "replace", "restore")  # verbs that put a thing where it was
_SUDDEN = ("snatch", "yank", "slam", "jerk", "slap")  # verbs that have a pace of their own
_SLAMMING = ("slam", "bang")  # verbs that put a thing down in anger
_SUDDEN_PACE = 1.4
_HELD_DOWN = 1.0  # seconds, for "hold the button down"
_CLOTHS = word_set("cloth rag sponge towel napkin tissue duster dishcloth eraser squeegee brush")
_WHICH_HAND = 'Handful cannot tell which hand is the other one; say "left" or "right", or "switch hands".'


def _throw(meaning: Meaning, action: str | None) -> str | None:
    """Return the action of a clause about throwing: a toss is underarm, and a pan is tossed only if it is let fly."""
    manners = {examples("manners").get(qualifier) for qualifier in meaning.clause.modifiers.qualifiers}
    if manners & {"underarm", "overarm"}:
        return "toss" if "underarm" in manners else "throw"
    flies = meaning.parse.has("to", "at", "into", "onto", "away", "aside") or meaning.parse.governed_by("in", "on")
    return "toss" if action == "cook" and flies else action


def _has_flown(prop: str, identity: Identity, history: History) -> bool:
    """Return whether a prop has been thrown, or is one that nobody drinks from."""
    is_thrown = any(entry.prop == prop and entry.step.action in FLIGHTS for entry in history.entries)
    return is_thrown or not suitability("drink", identity)


def _action(meaning: Meaning, identity: Identity, prop: str, performer: str, history: History) -> str:
    sense, parse, modifiers = meaning.sense, meaning.parse, meaning.clause.modifiers
    likenesses = parse.governed_by("like", "as") if sense == "use" else []  # "use it as a hammer"
    action = resolve(sense, likenesses[0].category if likenesses else identity.kind)
    in_hand, before = prop in history.held_by(performer), history.handling(prop, performer)
    if sense == "start" and action is None and identity.trait == "device":
        action = "switch_on"
    if action == "drink" and parse.verb in THROWS and _has_flown(prop, identity, history):  # "toss it back"
        action = parse.verb
    if sense in THROWS:
        action = _throw(meaning, action)
    if sense == "glide" and action is None and modifiers.side:  # "move it to the left"
        action = "slide"
    if sense in ("turn", "twist") and turns_on_a_joint(meaning, identity, in_hand):
        action = "turn"
    if action in ("pull", "push", "slide") and in_hand and before and before[-1].step.action != "grab":
        raise HandfulError(f'Handful can "{meaning.text}" only where it stands, so say "put it down" first.')
    if action is None and sense == "use" and not likenesses:
        action = next((action for sort, action in USES_OF_SORTS.items() if sort in identity.sorts), None)
    if action is None and parse.verb == "shoot" and not identity.noun:
        action = "fire"
    if action is None and sense == "use" and not likenesses:
        raise HandfulError(
            'Handful does not know how this prop is used; name the action, such as "drink from it" or "hammer with it".'
        )
    if action is None:
        raise unable(meaning.text)
    if parse.has("unmoved"):
        if action not in ("lift", "hold", "grab", "let_go"):
            raise HandfulError('Only "grab" leaves the prop where it is.')
        return action if action == "let_go" else "grab"
    is_other_hand = modifiers.hand == "other" or (
        modifiers.hand and OPPOSITE.get(history.hand(prop, performer)) == modifiers.hand
    )
    if action in ("lift", "grab") and parse.verb == "take" and is_other_hand and (in_hand or not history.entries):
        return "offhand"
    if sense == "wait" and not in_hand:
        raise HandfulError('Handful can wait only with the prop in hand, as in "hold it for two seconds".')
    if sense == "wait" and before and before[-1].step.action == "grab":
        return "grab"
    places = parse.governed_by("on", "onto", "in", "into")
    if action == "let_go" and any(is_destination(parse, phrase, action) for phrase in places):
        return "put_down"
    return action


def _settled_hand(prop: str, performer: str, history: History) -> Hand:
    """Return the one hand that has a prop.

    If the prompt left that open it becomes the right, so that another can differ.
    """
    if (hand := history.hand(prop, performer)) is not None and hand != "both":
        return hand
    entries = history.handling(prop, performer)
    start = max((n + 1 for n, entry in enumerate(entries[:-1]) if entry.step.action in RELEASING), default=0)
    if hand or not entries or any(entry.step.action in PAIRED | {"offhand"} for entry in entries[start:]):
        raise HandfulError(_WHICH_HAND)
    first = entries[start]
    others = (history.hand(name, performer) for name in history.held_by(performer) if name != prop)
    hand = OPPOSITE.get(next(others, None), "right")
    first.step = replace(first.step, hand=OPPOSITE[hand] if first.step.is_helped else hand)
    return hand


def _relative_hand(word: str, action: str, prop: str, performer: str, history: History, together: bool) -> Hand | None:
    """Return the hand that "the other hand" or "the same hand" is, beside the one that the performer last used."""
    used = [entry.prop for entry in history.entries if performer in (entry.performer, entry.step.recipient)]
    held = history.held_by(performer)
    last = prop if not used or (action in HELPED and prop in held) else used[-1]
    hand = history.hand(last, performer)
    if last == prop:
        if word == "other" and hand not in OPPOSITE and action not in HELPED:
            raise HandfulError(_WHICH_HAND)
        return OPPOSITE.get(hand) if word == "other" else None
    if word == "other" and together and hand is None:
        return None  # steps that are together never share a hand
    hand = _settled_hand(last, performer, history)
    return OPPOSITE[hand] if word == "other" else hand


def _throwing_hand(prop: str, performer: str, history: History) -> Hand:
    return _settled_hand(prop, performer, history) if prop in history.held_by(performer) else "right"


def _hand(meaning: Meaning, action: str, prop: str, performer: str, history: History, together: bool) -> Hand | None:
    hand, receiver = meaning.clause.modifiers.hand, meaning.clause.modifiers.receiver
    if action == "offhand":
        if meaning.sense != "offhand":  # "take it with the left hand" names the receiver
            hand, receiver = None, hand
        if hand in OPPOSITE and hand == receiver:
            raise HandfulError(f"The {hand} hand cannot pass the prop to itself.")
        return STATED_HANDS[hand] if hand in OPPOSITE else OPPOSITE.get(receiver)
    if action in THROWS | {"drop"} and meaning.to_other_hand:
        if hand == "both" or (hand in OPPOSITE and hand == receiver):
            raise HandfulError("A prop is thrown from one hand to the other, so name two different hands.")
        return STATED_HANDS.get(hand) or OPPOSITE.get(receiver) or _throwing_hand(prop, performer, history)
    if action == "catch" and hand == "other" and history.handling(prop, performer):
        return OPPOSITE[_settled_hand(prop, performer, history)]
    if hand in ("other", "same"):
        return _relative_hand(hand, action, prop, performer, history, together)
    return STATED_HANDS.get(hand)


def _check_is_bare_handed(meaning: Meaning, performer: str, history: History, names: Names) -> None:
    """Refuse to wipe with the palm where the prompt means a cloth that is selected or in the hand."""
    at_hand = history.held_by(performer) if history.entries else [names.selection]
    for name in at_hand:
        if name != names.prop and not _CLOTHS.isdisjoint(telling_words(name)):
            raise HandfulError(f'Handful wipes with the open hand, so it cannot "{meaning.text}" with "{name}".')


def _with_directions(step: Step, meaning: Meaning, is_held: bool, is_lifted: bool) -> Step:
    """Return the step with its clause's directions, and with the time in which it is to be over."""
    modifiers = meaning.clause.modifiers
    check_agree(modifiers.directions)
    if modifiers.pace and any(direction.change == "pace" for direction in modifiers.directions):
        raise HandfulError('One step can have only one pace; put "then" between two steps.')
    if step.action == "put_down" and meaning.parse.verb in _SLAMMING:
        step = replace(step, manners=(("angry", 1.0),), pace=modifiers.pace or 1)
    if (step.action, meaning.parse.verb) == ("grab", "pinch"):
        step = replace(step, grip="pinch")
    timed = [each for each in modifiers.directions if each.change == "cue"]
    step = directed(step, [each for each in modifiers.directions if each not in timed])
    step = settled_move(step, meaning, is_lifted)
    if modifiers.is_deadline and is_one_movement(step):
        step = replace(step, seconds=None, within=modifiers.seconds)
    if step.action == "lift" and is_held:  # so that its contact is past
        moment = "arrive" if is_lifted else "lift"
        timed = [replace(each, value=(each.value[0] or moment, *each.value[1:])) for each in timed]
    if step.action == "switch_on" and step.digit == "thumb":  # which it is anyway
        step = replace(step, digit=None)
    return directed(step, timed)


def build_step(
    meaning: Meaning, identity: Identity, performer: str, history: History, names: Names, together: bool
) -> Step:
    """Return the step of a clause that handles `names.prop`, without its prop and its people."""
    modifiers, prop = meaning.clause.modifiers, names.prop
    if meaning.sense == "again":
        if history.last is None:
            raise unable(meaning.text)
        step = repeated(history.last.step)
    else:
        is_unclear = any(other_things(entry.meaning) or entry.prop != prop for entry in history.entries)
        action = _action(meaning, identity, prop, performer, history)
        step = Step(suited_action(meaning, action, identity, is_unclear), part=meaning.part)
        step = replace(step, on_joint=step.action in ("open", "close") and works_a_joint(meaning, identity))
    check_every_word(meaning, step.action, names)
    target = find_target(meaning.parse, step.action, meaning.props, names)
    if step.action == "pour" and not target and Phrase("in") in meaning.parse.phrases and prop != names.selection:
        raise HandfulError(f'Handful cannot tell what to "{meaning.text}"; name the object.')
    is_sudden = meaning.parse.verb in _SUDDEN or (step.on_joint and meaning.parse.verb in ("fling", "throw"))
    pace = modifiers.pace or (_SUDDEN_PACE if is_sudden else 1)
    hand = _hand(meaning, "pull" if step.on_joint else step.action, prop, performer, history, together)
    said = Step(step.action, hand, None, pace, modifiers.count, modifiers.seconds, target)
    earlier = next((entry.step for entry in reversed(history.entries) if entry.prop == prop), None)
    step = following_on(with_travel(merged(step, said), meaning, identity), meaning, earlier)
    if step.action == "press" and meaning.parse.verb == "hold":
        step = replace(step, seconds=step.seconds or _HELD_DOWN)
    manners = {examples("manners").get(qualifier) for qualifier in modifiers.qualifiers}
    if "repeated" in manners and step.action in ONCE_EACH and not (step.count or step.seconds):
        step = replace(step, count=NUMBERS["several"])
    if step.part == "cap" and FURNITURE in identity.sorts:  # the knob of a drawer
        step = replace(step, part="handle")
    if step.action == "wipe":
        _check_is_bare_handed(meaning, performer, history, names)
    returns = meaning.parse.has("back") or meaning.parse.verb in _RETURNING
    places = [p for p in meaning.parse.governed_by("in", "into", "inside") if not p.is_idiom and p.category != "idea"]
    into = step.action in (*FLIGHTS, "put_down") and step.target is not None and bool(places)
    step = replace(step, back=step.action == "put_down" and returns, into=into)
    return _with_directions(step, meaning, prop in history.held_by(performer), history.is_lifted(prop, performer))


def _travel(first: Step, second: Step) -> dict[str, Any]:
    """Return the amounts, the direction and the text that the first step has and the second lacks."""
    names = ("share", "degrees", "metres", "direction", "text")
    return {name: getattr(first, name) for name in names if getattr(second, name) is None}


def merged(first: Step, second: Step) -> Step:
    """Return the second step, with whatever it leaves unsaid taken from the first."""
    return replace(
        with_directions_of(first, second),
        hand=second.hand or first.hand,
        part=second.part or first.part,
        pace=first.pace if second.pace == 1 else second.pace,
        count=second.count or first.count,
        seconds=second.seconds or first.seconds,
        target=second.target or first.target,
        recipient=first.recipient if second.recipient is None else second.recipient,
        on_joint=second.on_joint or (first.on_joint and first.action == second.action),
        **({} if first.action != second.action else _travel(first, second)),
    )
