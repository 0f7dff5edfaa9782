"""The steps of a plan, from the meanings of its clauses."""

from __future__ import annotations

from dataclasses import replace

from ..errors import HandfulError
from .names import Names
from .plan import HELPED, OPPOSITE, Hand, Step
from .semantics import Meaning, check_every_word, unable
from .senses import SENSES, resolve
from .sequences import check_follows, check_step, is_held_meanwhile, is_one_step, other_things
from .suitability import Identity, suited_action
from .targets import find_target, is_destination

MOST_STEPS = 12
_STATED: dict[str | None, Hand] = {"left": "left", "right": "right", "both": "both"}
_SUDDEN = ("snatch", "yank")  # verbs that have a pace of their own
_SUDDEN_PACE = 1.4


def _is_in_hand(before: list[Step]) -> bool:
    return bool(before) and before[-1].action not in ("put_down", "let_go")


def _action(meaning: Meaning, kind: str | None, before: list[Step]) -> str:
    sense, parse, modifiers = meaning.sense, meaning.parse, meaning.clause.modifiers
    likenesses = parse.governed_by("like", "as") if sense == "use" else []  # "use it as a hammer"
    action = resolve(sense, likenesses[0].category if likenesses else kind)
    if action is None and likenesses:
        raise unable(meaning.text)
    if action is None and sense == "use":
        raise HandfulError(
            'Handful does not know how this prop is used; name the action, such as "drink from it" or "hammer with it".'
        )
    if action is None:
        raise unable(meaning.text)
    if any(phrase.preposition == "unmoved" for phrase in parse.phrases):
        if action not in ("lift", "hold", "grab", "let_go"):
            raise HandfulError('Only "grab" leaves the prop where it is.')
        return action if action == "let_go" else "grab"
    in_hand = _is_in_hand(before)
    from_other_hand = modifiers.hand == "other" or (modifiers.hand and OPPOSITE.get(_holder(before)) == modifiers.hand)
    if action in ("lift", "grab") and parse.verb == "take" and from_other_hand and (in_hand or not before):
        return "offhand"
    if sense == "wait" and not in_hand:
        raise HandfulError('Handful can wait only with the prop in hand, as in "hold it for two seconds".')
    if sense == "wait" and before[-1].action == "grab":
        return "grab"
    if action == "let_go" and any(
        is_destination(parse, phrase, action) for phrase in parse.governed_by("on", "onto", "in", "into")
    ):
        return "put_down"
    return action


def _holder(steps: list[Step]) -> Hand | None:
    """The hand that has the prop after these steps, where the prompt has said."""
    holder = None
    for step in steps:
        holder = step.holder or holder
        if step.action == "offhand":
            holder = OPPOSITE.get(holder)
    return holder


def _hand(meaning: Meaning, action: str, before: list[Step]) -> Hand | None:
    hand, receiver = meaning.clause.modifiers.hand, meaning.clause.modifiers.receiver
    if action == "offhand":
        if meaning.sense != "offhand":  # "take it with the left hand" names the receiver
            hand, receiver = None, hand
        if hand in OPPOSITE and hand == receiver:
            raise HandfulError(f"The {hand} hand cannot pass the prop to itself.")
        return _STATED[hand] if hand in OPPOSITE else OPPOSITE.get(receiver)
    if hand == "other" and _holder(before) not in OPPOSITE and action not in HELPED:
        raise HandfulError('Handful cannot tell which hand is the other one; say "left" or "right", or "switch hands".')
    return OPPOSITE.get(_holder(before)) if hand == "other" else _STATED.get(hand)


def _step(meaning: Meaning, prop: Identity, before: list[Step], earlier: list[Meaning], names: Names) -> Step:
    modifiers = meaning.clause.modifiers
    if meaning.sense == "again":
        if not before:
            raise unable(meaning.text)
        step = before[-1]
    else:
        action = suited_action(meaning, _action(meaning, prop.kind, before), prop, any(map(other_things, earlier)))
        step = Step(action, part=meaning.part)
    check_every_word(meaning, step.action, names)
    target = find_target(meaning.parse, step.action, meaning.props, names)
    pace = modifiers.pace or (_SUDDEN_PACE if meaning.parse.verb in _SUDDEN else 1)
    hand = _hand(meaning, step.action, before)
    return _merged(step, Step(step.action, hand, None, pace, modifiers.count, modifiers.seconds, target))


def _merged(first: Step, second: Step) -> Step:
    """The second step, with whatever it leaves unsaid taken from the first."""
    return replace(
        second,
        hand=second.hand or first.hand,
        part=second.part or first.part,
        pace=first.pace if second.pace == 1 else second.pace,
        count=second.count or first.count,
        seconds=second.seconds or first.seconds,
        target=second.target or first.target,
    )


def plan_steps(meanings: list[Meaning], prop: Identity, names: Names) -> tuple[Step, ...]:
    steps: list[Step] = []
    for number, meaning in enumerate(meanings):
        previous, following = meanings[number - 1] if number else None, next(iter(meanings[number + 1 :]), None)
        if meaning.sense in SENSES and SENSES[meaning.sense].needs_context:
            looks_next = following is not None and resolve(following.sense, prop.kind) == "inspect"
            if resolve(meaning.sense, prop.kind) == "inspect" and not (looks_next or _is_in_hand(steps)):
                raise unable(meaning.text)
        step = _step(meaning, prop, steps, meanings[:number], names)
        if (step.action, meaning.parse.verb) == ("lift", "take") and following and following.sense == "lift":
            step = replace(step, action="grab")  # "take it by the cap and lift it"
        if previous and step.action == "hold" and is_held_meanwhile(previous, meaning):
            step = _merged(step, steps.pop())
        elif previous and is_one_step(previous, meaning, prop.kind):
            step = _merged(steps.pop(), step)
        elif previous:
            check_follows(previous, meaning, steps, step, prop)
        check_step(step, meaning.clause.modifiers)
        steps.append(step)
    if len(steps) > MOST_STEPS:
        raise HandfulError(f"The prompt has {len(steps)} steps; a clip can have {MOST_STEPS}, so make it in parts.")
    return tuple(steps)
