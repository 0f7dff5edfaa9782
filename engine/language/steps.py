"""The steps of a plan, from the meanings of its clauses."""

from __future__ import annotations

from dataclasses import replace

from ..errors import HandfulError
from .meaning import Meaning, unable
from .names import Names
from .plan import KINDS, Hand, Step
from .senses import SENSES, resolve
from .targets import find_target, is_destination

MOST_STEPS = 12
_STATED: dict[str | None, Hand] = {"left": "left", "right": "right", "both": "both"}
_OPPOSITE: dict[str | None, Hand] = {"left": "right", "right": "left"}


def _action(meaning: Meaning, kind: str | None, before: list[Step], names: Names) -> str:
    sense, parse, modifiers = meaning.sense, meaning.parse, meaning.clause.modifiers
    likeness = next((phrase.sort for phrase in parse.linked("like", "as") if phrase.sort in KINDS), None)
    action = resolve(sense, likeness or kind)
    if action is None and sense == "use":
        raise HandfulError(
            'Handful does not know how this prop is used; name the action, such as "drink from it" or "hammer with it".'
        )
    if action is None:
        raise unable(meaning.clause, parse, names)
    if any(phrase.link == "unmoved" for phrase in parse.phrases):
        if action not in ("lift", "hold", "grab", "let_go"):
            raise HandfulError('Only "grab" leaves the prop where it is.')
        return action if action == "let_go" else "grab"
    in_hand = bool(before) and before[-1].action not in ("put_down", "let_go")
    from_other_hand = modifiers.hand == "other" or (modifiers.hand and _OPPOSITE.get(_holder(before)) == modifiers.hand)
    if action == "lift" and parse.verb == "take" and from_other_hand and (in_hand or not before):
        return "offhand"
    if sense == "wait" and before and not in_hand:
        raise HandfulError('Handful can wait only with the prop in hand, as in "hold it for two seconds".')
    if sense == "wait" and before and before[-1].action == "grab":
        return "grab"
    if action == "let_go" and any(
        is_destination(parse, phrase, action) for phrase in parse.linked("on", "onto", "in", "into")
    ):
        return "put_down"
    return action


def _holder(steps: list[Step]) -> Hand | None:
    """The hand that has the prop after these steps, where the prompt has said."""
    holder = None
    for step in steps:
        holder = step.hand or holder
        if step.action == "offhand":
            holder = _OPPOSITE.get(holder)
    return holder


def _hand(meaning: Meaning, action: str, before: list[Step]) -> Hand | None:
    hand, receiver = meaning.clause.modifiers.hand, meaning.clause.modifiers.receiver
    if action != "offhand":
        return _OPPOSITE.get(_holder(before)) if hand == "other" else _STATED.get(hand)
    if meaning.sense != "offhand":  # "take it with the left hand" names the receiver
        hand, receiver = None, hand
    if hand in _OPPOSITE and hand == receiver:
        raise HandfulError(f"The {hand} hand cannot pass the prop to itself.")
    return _STATED[hand] if hand in _OPPOSITE else _OPPOSITE.get(receiver)


def _step(meaning: Meaning, kind: str | None, before: list[Step], names: Names) -> Step:
    modifiers = meaning.clause.modifiers
    if meaning.sense != "again":
        action = _action(meaning, kind, before, names)
        step = Step(action, part=meaning.part, target=find_target(meaning.parse, action, meaning.prop, names))
    elif before:
        step = before[-1]
    else:
        raise unable(meaning.clause, meaning.parse, names)
    said = Step(
        step.action, _hand(meaning, step.action, before), None, modifiers.pace or 1, modifiers.count, modifiers.seconds
    )
    return _merged(step, said)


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


def _is_one_action(first: Meaning, second: Meaning, kind: str | None) -> bool:
    """Whether two clauses are one step: "reach out and grab it", "twist the cap to open it"."""
    if first.sense == "reach" and second.sense != "reach":
        return True
    actions = resolve(first.sense, kind), resolve(second.sense, kind)
    goes_on = second.clause.words[0].endswith("ing") and not first.clause.words[0].endswith("ing")
    if goes_on and second.clause.link in (",", "while") and actions[0] == actions[1]:  # "sip it, savouring it"
        return True
    if second.clause.link == "to":
        return actions[0] == actions[1] or actions == ("lift", "toast") or first.sense in ("tilt", "aim")
    if first.sense == "tilt" and actions[1] == "drink":
        return True
    if second.sense in ("to_ear", "talk") and actions[0] == actions[1]:  # "put them on and listen"
        return True
    return (
        first.sense in SENSES
        and SENSES[first.sense].prepares
        and actions[0] == actions[1]
        and first.sense != second.sense
    )


def plan_steps(meanings: list[Meaning], kind: str | None, names: Names) -> tuple[Step, ...]:
    steps: list[Step] = []
    for previous, meaning in zip([None, *meanings], meanings):
        step = _step(meaning, kind, steps, names)
        if previous and _is_one_action(previous, meaning, kind):
            step = _merged(steps.pop(), step)
        steps.append(step)
    if len(steps) > MOST_STEPS:
        raise HandfulError(f"The prompt has {len(steps)} steps; a clip can have {MOST_STEPS}, so make it in parts.")
    return tuple(steps)
