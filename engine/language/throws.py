"""Throws and their catches: the catch that a throw to a performer or to the other hand implies, and their repeats."""

from __future__ import annotations

from dataclasses import replace

from ..errors import HandfulError
from .directions import repeated
from .history import StepEntry
from .plan import OPPOSITE, THROWS, Step


def _catch(throw: StepEntry, said: StepEntry | None) -> StepEntry | None:
    """Return the catch of a throw: the one that the prompt has, or else the one that the throw needs."""
    step = throw.step
    catcher = throw.performer if step.recipient is None else step.recipient
    if said and step.target:
        raise HandfulError(f'A prop that is thrown at "{step.target}" cannot be caught; leave one of the two out.')
    if said and (step.recipient is not None or throw.changes_hands) and said.performer != catcher:
        raise HandfulError(f"{said.performer or 'The performer'} cannot catch what is thrown to someone else.")
    is_needed = step.recipient is not None or throw.changes_hands or ((step.count or 1) > 1 and step.direction == "up")
    catch = said or (replace(throw, step=Step("catch"), performer=catcher) if is_needed else None)
    if catch and throw.changes_hands:
        if catch.step.hand not in (None, OPPOSITE[step.hand]):
            raise HandfulError(f"A prop that is thrown to the {OPPOSITE[step.hand]} hand is caught by that hand.")
        return replace(catch, step=replace(catch.step, hand=OPPOSITE[step.hand]))
    return catch


def _returned(throw: StepEntry, catch: StepEntry) -> tuple[StepEntry, StepEntry]:
    """Return the next throw and catch of a series, which go the other way."""
    recipient = None if throw.step.recipient is None else throw.performer
    back = replace(repeated(throw.step), hand=catch.step.hand or (None if recipient is not None else throw.step.hand))
    return (
        replace(throw, step=replace(back, recipient=recipient), performer=catch.performer),
        replace(catch, step=replace(repeated(catch.step), hand=throw.step.hand), performer=throw.performer),
    )


def _series(throw: StepEntry, catch: StepEntry) -> list[StepEntry]:
    """Return a throw and its catch as often as either of them says."""
    count = throw.step.count or catch.step.count or 1 + throw.meaning.parse.has("back-and-forth")
    if catch.step.count not in (None, count):
        raise HandfulError("A prop is caught as often as it is thrown, so give one count.")
    if catch.performer != throw.performer:
        throw = replace(throw, step=replace(throw.step, recipient=catch.performer))
    elif throw.step.action != "drop" and not throw.changes_hands and catch.step.hand in (None, throw.step.hand):
        throw = replace(throw, step=replace(throw.step, direction=throw.step.direction or "up"))
    pair = replace(throw, step=replace(throw.step, count=None)), replace(catch, step=replace(catch.step, count=None))
    series: list[StepEntry] = []
    for _ in range(count):
        series += pair
        pair = _returned(*pair)
    return series


def with_catches(entries: list[StepEntry]) -> list[StepEntry]:
    """Return the entries with a catch after each throw that has one, and with a count as that many throws."""
    result: list[StepEntry] = []
    remaining = entries[::-1]
    while remaining:
        entry = remaining.pop()
        catch = None
        if entry.step.action in THROWS | {"drop"}:
            is_said = bool(remaining) and (remaining[-1].step.action, remaining[-1].prop) == ("catch", entry.prop)
            catch = _catch(entry, remaining.pop() if is_said else None)
        if catch is None and entry.step.action in THROWS | {"drop", "catch"} and (entry.step.count or 1) > 1:
            raise HandfulError(f'Handful can "{entry.meaning.text}" again only if it is thrown and caught each time.')
        result += _series(entry, catch) if catch else [entry]
    return result
