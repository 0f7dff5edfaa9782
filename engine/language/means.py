"""Clauses that only say how or why a joint is worked: "open it by pulling the handle", "press it to call the lift"."""

from __future__ import annotations

from dataclasses import replace

from .clauses import Clause
from .directions import with_directions_of
from .history import StepEntry
from .names import Names
from .steps import merged

_SHOVES = ("pull", "push", "slide")
_LINGERING = ("aim", "press", "lean", "point", "feel")  # which "and hold it for two seconds" makes last


def is_outcome(clause: Clause, last: StepEntry | None, names: Names) -> bool:
    """Return whether a clause says what a button, a switch or a lever brings about, which no hand does."""
    if last is None or clause.conjunction != "to" or clause.is_participle:
        return False
    if last.step.action == "flip":
        return {"on", "off"}.isdisjoint(clause.words)
    return last.step.action == "press" or (last.step.action in _SHOVES and "lever" in names.sorts(last.prop))


def _same_whole(first: str, second: str, names: Names) -> bool:
    wholes = [names.pieces[name].whole if name in names.pieces else name for name in (first, second)]
    return wholes[0] == wholes[1]


def as_one_movement(last: StepEntry, entry: StepEntry, names: Names) -> list[StepEntry] | None:
    """Return the entries that take the place of two clauses about one movement. None if they are two steps."""
    first, second, clause = last.step, entry.step, entry.meaning.clause
    if last.performer != entry.performer:
        return None
    is_near = _same_whole(last.prop, entry.prop, names)
    if last.meaning.sense == "reach" and last.prop != entry.prop:  # "reach down and open the drawer"
        is_aimless = not last.meaning.props or last.meaning.parse.has("into", "in")
        step = replace(with_directions_of(first, second), hand=second.hand or first.hand, together=first.together)
        return [replace(entry, step=step)] if is_aimless or is_near else None
    is_kept_up = (
        entry.meaning.sense in ("hold", "wait")
        and (second.seconds or second.cues)
        and not (first.seconds or second.pause)
    )
    if is_kept_up and first.action in _LINGERING and last.prop == entry.prop:
        return [replace(last, step=replace(with_directions_of(second, first), seconds=second.seconds))]
    if clause.conjunction != "to" or not is_near:
        return None
    if second.on_joint and first.action in _SHOVES:  # "pull the handle to open it"
        return [replace(entry, step=replace(merged(first, second), together=first.together))]
    if first.on_joint and clause.is_participle and second.action in _SHOVES:
        return [replace(last, step=merged(second, first))]
    return [entry, last] if first.on_joint and clause.is_participle and second.action == "turn" else None
