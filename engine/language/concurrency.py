"""Steps that happen at the same time: whether the wording asks for it, and whether there are hands for them."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

from ..errors import HandfulError
from .clauses import Clause
from .history import RELEASING, History, StepEntry
from .plan import PAIRED
from .words import listed

_TWO_HANDED = PAIRED | {"offhand", "peel"}


def overlaps_last(clause: Clause, history: History) -> bool:
    """Return whether a clause happens during the step before it: "while pouring", "drink, shaking the can"."""
    last = history.last
    if clause.modifiers.overlap:
        if last is None or clause.conjunction not in (",", "and", "", "while"):
            raise HandfulError('Handful cannot tell which two steps happen at the same time; join them with "while".')
        return True
    if last is None or clause.conjunction not in ("while", ",", ""):
        return False
    if clause.conjunction == "while":
        return True
    first = last.meaning.clause
    if first.conjunction in ("before", "after", "to") or first.is_participle == clause.is_participle:
        return False
    if clause.is_participle:
        return not clause.has_subject
    return not (
        first.has_subject or last.step.together or first.conjunction == "while" or len(history.last_group()) > 1
    )


def check_group(history: History) -> None:
    """Refuse the last steps if they happen together and share a prop or a hand."""
    group = history.last_group()
    if len(group) < 2:
        return
    texts = listed([f'"{text}"' for text in dict.fromkeys(entry.meaning.text for entry in group)], "and")
    for prop, uses in Counter(entry.prop for entry in group).items():
        if uses > 1:
            raise HandfulError(
                f'Only one step at a time can handle "{prop or "the prop"}", so {texts} cannot be done at once.'
            )
    needed = Counter(entry.step.recipient for entry in group if entry.step.recipient is not None)
    sides: Counter[tuple[str, str]] = Counter()
    for entry in group:
        hand = entry.step.hand or _kept_hand(entry, history)
        takes_two = hand == "both" or entry.step.action in _TWO_HANDED or entry.step.is_helped
        needed[entry.performer] += 2 if takes_two else 1
        sides.update([(entry.performer, hand)] if hand else [])
    if max(needed.values()) > 2:
        raise HandfulError(f'Doing {texts} at once takes more than two hands; join the steps with "then".')
    for (_, side), uses in sides.items():
        if uses > 1:
            raise HandfulError(f"The {side} hand cannot do {texts} at once; name the other hand for one of them.")


def _kept_hand(entry: StepEntry, history: History) -> str | None:
    """Return the hand that an earlier step named for the prop, if that still has it."""
    hand = None
    for other in history.entries:
        if other is entry:
            break
        if other.prop == entry.prop:
            is_kept = other.step.action not in (*RELEASING, "offhand", "pass") and not other.is_in_place
            hand = (other.step.holder or hand) if is_kept and other.performer == entry.performer else None
        elif other.performer == entry.performer and other.step.holder == hand and not _is_in(other, history):
            hand = None  # it was freed for another prop
    return hand


def _is_in(entry: StepEntry, history: History) -> bool:
    return any(entry is other for other in history.last_group())


def holds_first(entries: list[StepEntry]) -> list[StepEntry]:
    """Return the entries with the holds of each group of simultaneous steps before its other steps."""
    groups: list[list[StepEntry]] = []
    for entry in entries:
        if entry.step.together:
            groups[-1].append(entry)
        else:
            groups.append([entry])
    return [
        replace(entry, step=replace(entry.step, together=index > 0, pause=0.0 if index else group[0].step.pause))
        for group in groups
        for index, entry in enumerate(
            sorted(group, key=lambda entry: entry.step.action not in ("hold", "grab", "idle"))
        )
    ]
