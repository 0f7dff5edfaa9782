"""What a step leaves unsaid and its neighbours make plain: the glass of "hold the glass while pouring"."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from .anaphora import CUPS
from .directions import repeated
from .history import StepEntry
from .plan import Step
from .sequences import other_things
from .suitability import Identity

_PRESENTING = ("hold", "grab", "idle", "lift", "pass")  # after which a vessel is ready to be filled or stirred


def _vessel(entry: StepEntry, before: list[StepEntry]) -> str | None:
    """Return the object that a pour or a stir without a target goes on with."""
    last = before[-1]
    if last.prop == entry.prop and last.step.action in ("lift", "grab", "open") and len(before) > 1:
        return _vessel(entry, before[:-1])  # "hold the cup, pick up the spoon and stir"
    if last.prop != entry.prop and last.step.action in _PRESENTING:
        return last.prop
    if entry.step.action != "stir":
        return None
    if last.step.action == "put_down" and last.prop != entry.prop and not last.step.target and len(before) > 1:
        return _vessel(entry, before[:-1])  # "fill the cup, put the jug down and stir"
    return last.step.target if last.step.action in ("pour", "put_down") else None


def with_implied(entries: list[StepEntry], identity: Callable[[str], Identity]) -> list[StepEntry]:
    """Return the entries with the vessel of a bare "pour" or "stir", and with who takes a prop that is held out."""
    result: list[StepEntry] = []
    for entry, following in zip(entries, [*entries[1:], None]):
        step, parse = entry.step, entry.meaning.parse
        is_bare = not (step.target or parse.has("out", "away") or any(p.is_object for p in other_things(entry.meaning)))
        goes_on = bool(result) and not entry.is_listed
        if goes_on and is_bare and step.action in ("pour", "stir"):
            vessel = _vessel(entry, result)
            if vessel and vessel != entry.prop and identity(vessel).kind in CUPS:
                step = replace(step, target=vessel)
        if goes_on and step.action == "fire" and not (step.target or step.direction):  # "aim at the can and fire"
            last = result[-1]
            is_aimed = last.prop == entry.prop and last.step.action in ("aim", "fire")
            step = replace(step, target=last.step.target, direction=last.step.direction) if is_aimed else step
        if goes_on and step.action == "drop" and not step.target:  # "hold it over the bin and drop it"
            last = result[-1]
            is_over = last.prop == entry.prop and last.step.action in ("hold", "lift")
            step = replace(step, target=last.step.target) if is_over else step
        is_taken = following and following.prop == entry.prop and following.performer != entry.performer
        if following and is_taken and step.action == "pass" and step.recipient is None and not step.target:
            step = replace(step, recipient=following.performer)
        result.append(replace(entry, step=step))
    return result


def _undoes(first: Step, second: Step) -> bool:
    is_flipped_back = first.action == second.action == "flip" and first.share != second.share
    return is_flipped_back or {first.action, second.action} in ({"open", "close"}, {"pull", "push"})


def with_pairs_repeated(entries: list[StepEntry]) -> list[StepEntry]:
    """Return the entries with the count of "open and close it twice" as that many of both."""
    result: list[StepEntry] = []
    for entry in entries:
        step, last = entry.step, result[-1] if result else None
        is_counted = step.count and not entry.is_listed
        if (
            last
            and step.count
            and is_counted
            and last.prop == entry.prop
            and not last.step.count
            and _undoes(last.step, step)
        ):
            once = replace(entry, step=replace(step, count=None))
            again = [replace(each, step=repeated(each.step)) for each in (last, once)]
            result += [once, *again * (step.count - 1)]
        else:
            result.append(entry)
    return result
