"""How one clause goes on from another, and whether the motion can show all that a step says."""

from __future__ import annotations

from itertools import takewhile

from ..errors import HandfulError
from .clauses import Clause
from .describe import action_name
from .directions import check_directions
from .modifiers import Modifiers
from .names import Names
from .phrases import Phrase
from .plan import HELPED, LOOPING, MOVES, PAIRED, Step
from .semantics import Meaning, unable
from .senses import SENSES, resolve
from .sorts import FURNITURE
from .suitability import Identity
from .words import word_set

UNTIMED = word_set("put_down let_go offhand drop toss throw catch")  # which have nothing to go on doing
_TRAVELLING = word_set("lift grab pass wear toast")  # whose length is that of the pause at the end of the move
_REPEATED_WHOLE = word_set("lift hold grab pass eat wear call press")  # so that each repeat can have a length
_HOLDING = word_set("lift hold grab idle")


def is_one_movement(step: Step) -> bool:
    """Return whether a step has no strokes or hold for "in two seconds" to be the length of."""
    return step.action in UNTIMED | _TRAVELLING | MOVES


def is_repeated_whole(step: Step) -> bool:
    """Return whether a step can have both a count and a length."""
    return step.action in _REPEATED_WHOLE


def other_things(meaning: Meaning) -> list[Phrase]:
    """Return the objects, food and drink that a clause names beside the prop."""
    return [
        phrase
        for phrase in meaning.parse.phrases
        if phrase not in meaning.props and (phrase.is_object or phrase.category in ("liquid", "food"))
    ]


def is_held_meanwhile(first: Meaning, second: Meaning) -> bool:
    """Return whether a clause about holding only says how the one before is done: "drink, holding it by its body"."""
    is_timed = second.clause.modifiers.seconds is not None or second.clause.modifiers.hand is not None
    return _happen_together(first, second) and second.clause.is_participle and not is_timed


def is_one_step(first: Meaning, second: Meaning, kind: str | None) -> bool:
    """Return whether two clauses are one step: "reach out and grab it", "twist the cap to open it"."""
    if first.sense == "reach" and second.sense != "reach":
        return True
    actions = resolve(first.sense, kind), resolve(second.sense, kind)
    is_measured = first.clause.modifiers.extent or first.clause.modifiers.side
    if is_measured and actions[0] in ("tilt", "lift"):  # "tilt it 30 degrees and drink"
        return False
    goes_on = second.clause.is_participle and not first.clause.is_participle
    if goes_on and second.clause.conjunction in (",", "while") and actions[0] == actions[1]:  # "sip it, savouring it"
        return True
    if second.clause.conjunction == "to":
        return actions[0] == actions[1] or actions == ("lift", "toast") or first.sense in ("tilt", "aim")
    if actions == ("let_go", "drop") and second.clause.conjunction == "and":
        return True  # "open your hand and drop it"
    if first.sense == "tilt" and actions[1] == "drink":
        return True
    if second.sense in ("to_ear", "talk") and actions[0] == actions[1]:  # "put them on and listen"
        return True
    return (
        first.sense in SENSES
        and SENSES[first.sense].prepares
        and actions[0] == actions[1]
        and first.sense != second.sense
        and actions[0] not in ("slide", "aim")
    )


def _happen_together(first: Meaning, second: Meaning) -> bool:
    """Return whether the wording has two clauses happen at once: "stir it while pouring", "lift it, shaking"."""
    if second.clause.conjunction == "while" or second.clause.modifiers.overlap:
        return True
    timed = {first.clause.conjunction, second.clause.conjunction} & {
        "before",
        "after",
    } or first.clause.conjunction == "while"
    return (
        not timed
        and second.clause.conjunction in (",", "")
        and first.clause.is_participle != second.clause.is_participle
    )


def is_taken_to_lift(step: Step, meaning: Meaning, upcoming: Meaning | None, names: Names) -> bool:
    """Return whether "take" only takes hold, since the next clause lifts: "take it by the cap and lift it"."""
    if (step.action, meaning.parse.verb) != ("lift", "take") or upcoming is None or upcoming.sense != "lift":
        return False
    is_same = all(phrase.category == "it" or names.is_prop(phrase.words) for phrase in upcoming.props)
    return is_same and upcoming.clause.subject == meaning.clause.subject


def turns_on_a_joint(meaning: Meaning, prop: Identity, is_held: bool) -> bool:
    """Return whether "turn it" is to work a hinge, and not to look a prop over or to drive a screw."""
    if not prop.sorts.isdisjoint(("control", FURNITURE)) and not prop.kind:
        return True
    modifiers = meaning.clause.modifiers
    is_directed = modifiers.extent is not None or modifiers.side is not None
    return (not prop.noun or prop.is_unfamiliar) and (is_directed or (meaning.sense == "turn" and not is_held))


def check_context(meaning: Meaning, upcoming: Meaning | None, prop: Identity, is_held: bool) -> None:
    """Refuse "turn it" as a way to inspect a prop, unless that is in the hand or is looked at next."""
    if meaning.sense in SENSES and SENSES[meaning.sense].needs_context:
        looks_next = upcoming is not None and resolve(upcoming.sense, prop.kind) == "inspect"
        is_worked = meaning.sense == "turn" and turns_on_a_joint(meaning, prop, is_held)
        if resolve(meaning.sense, prop.kind) == "inspect" and not (looks_next or is_held or is_worked):
            raise unable(meaning.text)


def check_other_prop(meaning: Meaning, following: Clause | None, together: bool, is_listed: bool) -> None:
    """Refuse the wordings that mean something else where there are several objects."""
    has_agent = meaning.parse.verb == "get" and following and following.conjunction == "to"  # "get the dog to hold it"
    is_tilted = together and meaning.sense == "tilt"  # "stir while tilting the bowl" pours nothing
    is_swapped = is_listed and meaning.sense == "offhand" and {"hand", "hands"}.isdisjoint(meaning.clause.words)
    is_picked = meaning.parse.verb == "pick" and not meaning.parse.has("up", "out", "from", "off")  # "pick the lock"
    if has_agent or is_tilted or is_swapped or is_picked:
        raise unable(meaning.text)


def check_follows(first: Meaning, second: Meaning, before: list[Step], step: Step, prop: Identity) -> None:
    """Refuse a step that would not mean, played after the others, what its clause says."""
    last = before[-1]
    if second.clause.conjunction == "but":  # "hand it over but snatch it back"
        raise HandfulError(f'Handful finishes each step before the next, so join "{second.text}" with "then".')
    if _happen_together(first, second):
        is_held = last.action in _HOLDING and (step.action in HELPED or last.hand in (None, step.hand) or not step.hand)
        goes_on_holding = step.action == "hold" and last.action in _HOLDING
        if not (goes_on_holding or (is_held and (first.clause.is_participle or step.action in HELPED))):
            raise HandfulError(f'Handful cannot "{first.text}" and "{second.text}" at once; join them with "then".')
    is_named = any(phrase.category != "it" for phrase in second.props)
    has_filled = last.action == "pour" and (last.target or other_things(first) or prop.kind in ("teapot", "pitcher"))
    serves = step.action in ("drink", "toast") or (step.action == "pass" and last.target)
    if has_filled and serves and not is_named:
        raise HandfulError(f'After pouring, "{second.text}" could be about what was filled; name the object.')
    is_held_out = last.action == "pass" and last.recipient is None
    if is_held_out and second.clause.has_subject and step.action not in ("put_down", "let_go", "hold"):
        raise HandfulError(
            "Handful can show what is done with a prop that is handed over only if a performer of the scene takes it."
        )
    check_one_grasp(before, step)


def check_one_grasp(before: list[Step], step: Step) -> None:
    """Refuse a step that would hold its prop by another part than the steps before it do."""
    held = list(takewhile(lambda other: other.action not in UNTIMED, reversed(before)))
    if step.part and any(other.part not in (None, step.part) and step.hand in (None, other.hand) for other in held):
        raise HandfulError('A grasp holds the prop by one part; say "put it down" before taking it by another.')


def check_step(step: Step, modifiers: Modifiers) -> None:
    """Refuse a step with a hand, a length or a count that its motion would not show."""
    name = action_name(step.action)
    if step.action in PAIRED and (step.hand in ("left", "right") or modifiers.one_handed):
        raise HandfulError(f'Handful does "{name}" with both hands, so leave out the hand.')
    if (step.is_helped or step.action in ("offhand", "peel")) and modifiers.one_handed:
        raise HandfulError(f'Handful needs both hands for "{name}".')
    if step.seconds and step.action in UNTIMED:
        raise HandfulError(f'"{name}" has nothing to go on doing; for how long it takes, say "in 2 seconds".')
    if step.action in LOOPING and (step.count or step.target):
        raise HandfulError(f'"{name}" takes neither a count nor a target.')
    if step.action == "move" and step.direction is None:
        raise HandfulError('Handful cannot tell which way to move the prop; say "up", "to the left" or "closer".')
    if step.height and (step.metres or step.target):
        raise HandfulError(f'Give "{name}" a height, or else a distance or a target, and not both.')
    check_directions(step)
    if step.seconds and step.count and not is_repeated_whole(step):
        raise HandfulError(f'Give "{name}" a count or a length, and not both.')
