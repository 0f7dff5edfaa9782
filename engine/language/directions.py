"""What a prompt or a note asks of a step beside its action, as changes to the step's fields."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..errors import HandfulError
from .plan import FLIGHTS, TOUCHES, Cue, Moment, Step
from .words import MARK

MOST_AMOUNT = 2.0  # of a manner or of hesitation, where the plain word is 1
MOST_OFFSET = 1.0  # metres along each axis, which is beyond any arm
MOST_FREE_DIGITS = 3  # so that two are left to hold
LEAST_PACE, MOST_PACE = 0.25, 3.0
MOST_PAUSE = 120.0  # seconds
DECIMALS = 6  # to which every number is kept, so that a step's words can say it exactly
# Metres that "a bit lower", "lower" and "much lower" stand for, by their strength. A grab only shifts along its prop.
_NUDGES = {0.5: 0.04, 1.0: 0.08, 1.5: 0.15}
_NUDGES_OF_A_GRAB = {0.5: 0.015, 1.0: 0.025, 1.5: 0.04}
_SINGLE = (
    "pause",
    "hesitation",
    "looks",
    "grip",
    "quarter",
    "offset",
    "height",
    "digit",
    "within",
)  # fields of one value
_TELLING_MOMENTS: dict[str, Moment] = {
    **dict.fromkeys(FLIGHTS | {"let_go"}, "release"),
    **dict.fromkeys(TOUCHES - {"point"} | {"grab", "lift", "catch"}, "contact"),
    "put_down": "land",
}


@dataclass(frozen=True)
class Direction:
    """One change to a step."""

    change: str  # a field of Step, which is set to the value, or the name of a change that takes more than that
    value: Any
    text: str = ""  # as it was typed


Changes = Sequence[tuple[str, Any]]  # the change and the value of each of some directions


def direction_word(changes: Changes, text: str) -> str:
    """Return the one word that stands for the directions of a wording."""
    return MARK + json.dumps([text, changes]).encode().hex()


def is_direction(word: str) -> bool:
    return word.startswith(MARK)


def directions_of(word: str) -> list[Direction]:
    """Return the directions that a word of `direction_word` stands for."""
    text, changes = json.loads(bytes.fromhex(word.removeprefix(MARK)))
    return [Direction(change, tuple(value) if isinstance(value, list) else value, text) for change, value in changes]


def telling_moment(step: Step) -> Moment:
    """Return the moment of a step that a time is given to, where none is named."""
    return _TELLING_MOMENTS.get(step.action, "arrive")


def _checked_amount(amount: float, text: str) -> float:
    if not 0 <= amount <= MOST_AMOUNT:
        raise HandfulError(f'Handful cannot act on "{text}", since an amount goes from 0 to {MOST_AMOUNT:.0%}.')
    return round(amount, DECIMALS)


def _with_manner(step: Step, direction: Direction) -> Step:
    """Return the step with the amount of one manner set. Manners are kept in the order of their names."""
    manner, amount = direction.value
    amounts = dict(step.manners) | {manner: _checked_amount(amount, direction.text)}
    return replace(step, manners=tuple(sorted(pair for pair in amounts.items() if pair[1])))


def with_pace(step: Step, direction: Direction) -> Step:
    if not LEAST_PACE <= direction.value <= MOST_PACE:
        raise HandfulError(
            f'Handful cannot act on "{direction.text}", since a step goes at {LEAST_PACE:g} to {MOST_PACE:g} times its '
            "usual speed."
        )
    return replace(step, pace=direction.value)


def _with_finger(step: Step, direction: Direction) -> Step:
    digit, pose = direction.value
    poses = dict(step.fingers) | {digit: pose}
    return replace(step, fingers=tuple(sorted(pair for pair in poses.items() if pair[1])))


def _with_offset(step: Step, direction: Direction) -> Step:
    """Return the step moved along an axis, by a distance in metres or else by a strength."""
    axis, sign, metres, strength = direction.value
    offset = list(step.offset)
    distance = metres or (_NUDGES_OF_A_GRAB if step.action == "grab" else _NUDGES)[strength]
    offset[axis] = round(offset[axis] + sign * distance, DECIMALS) + 0.0
    if abs(offset[axis]) > MOST_OFFSET:
        raise HandfulError(f'Handful cannot act on "{direction.text}": a step moves at most {MOST_OFFSET:g} m aside.')
    return replace(step, offset=(offset[0], offset[1], offset[2]))


def _with_cue(step: Step, direction: Direction) -> Step:
    """Return the step with a time for one moment. A delay adds to the one that the moment has."""
    moment, frame, seconds, delay = direction.value
    moment = moment or telling_moment(step)
    if delay is not None:
        delay = round(delay + sum(cue.delay or 0 for cue in step.cues if cue.moment == moment), DECIMALS)
    kept = [cue for cue in step.cues if cue.moment != moment or (delay is not None and cue.delay is None)]
    return replace(step, cues=(*kept, *([Cue(moment, frame, seconds, delay)] if delay != 0 else [])))


def _with_pause(step: Step, direction: Direction) -> Step:
    if not 0 <= direction.value <= MOST_PAUSE:
        raise HandfulError(f"A pause lasts at most {MOST_PAUSE:g} seconds.")
    return replace(step, pause=round(direction.value, DECIMALS))


_CHANGES: dict[str, Callable[[Step, Direction], Step]] = {
    "pace": with_pace,
    "manner": _with_manner,
    "finger": _with_finger,
    "offset": _with_offset,
    "cue": _with_cue,
    "pause": _with_pause,
    "hesitation": lambda step, said: replace(step, hesitation=_checked_amount(said.value, said.text)),
}


def directed(step: Step, directions: Iterable[Direction]) -> Step:
    """Return the step with each direction applied in turn."""
    for direction in directions:
        change = _CHANGES.get(direction.change)
        step = change(step, direction) if change else replace(step, **{direction.change: direction.value})
    return step


def with_directions_of(first: Step, second: Step) -> Step:
    """Return the second step with the directions of the first, where it has none of its own."""
    plain = Step(second.action)
    unsaid = {name: getattr(first, name) for name in _SINGLE if getattr(second, name) == getattr(plain, name)}
    return replace(
        second,
        manners=tuple(sorted((dict(first.manners) | dict(second.manners)).items())),
        fingers=tuple(sorted((dict(first.fingers) | dict(second.fingers)).items())),
        cues=tuple({cue.moment: cue for cue in (*first.cues, *second.cues)}.values()),
        **unsaid,
    )


def repeated(step: Step) -> Step:
    """Return a step as it is done once more, without the times and the waiting of the first."""
    return replace(step, cues=(), pause=0.0, hesitation=0.0, together=False)


def check_agree(directions: Iterable[Direction]) -> None:
    """Refuse two directions of one clause or note of which the second would undo the first."""
    said: dict[tuple[str, Any], Direction] = {}
    for direction in directions:
        is_delay = direction.change == "cue" and direction.value[-1] is not None
        if is_delay or direction.change == "offset":  # which add up
            continue
        which = direction.value[0] if direction.change in ("manner", "finger", "cue") else None
        first = said.setdefault((direction.change, which), direction)
        if first.value != direction.value:
            raise HandfulError(f'One step cannot be both "{first.text}" and "{direction.text}"; leave one out.')


def check_directions(step: Step) -> None:
    """Refuse a wait that a step has no room for. What its motion cannot show is refused when it is planned."""
    if step.action == "catch" and (step.pause or step.hesitation):
        raise HandfulError("The flight sets the time of a catch, so it cannot pause or hesitate.")
    if step.together and step.pause:
        raise HandfulError("Steps that happen at once begin together, so put the pause before the first of them.")
    if len(step.fingers) > MOST_FREE_DIGITS:
        raise HandfulError("A grasp needs two digits, so at most three can stay off the prop.")
