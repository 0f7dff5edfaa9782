"""Which of a file's objects a prompt refers to."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..errors import HandfulError
from ..language.read import read_prompt
from ..plan.actions import ACTIONS
from ..runtime.offload import runs_networks
from .object_groups import names_a_piece

INSTRUMENT = r"\b(?:with|using) (?:the |an? )?$"
DESTINATION = r"\b(?:against|at|beside|in|inside|into|near|on|onto|over|to|towards?|under) (?:the |an? )?$"


@dataclass(frozen=True)
class References:
    handled: tuple[str, ...] = ()  # names, in the order of first use
    targets: tuple[str, ...] = ()


@runs_networks
def read_references(
    prompt: str,
    selected: str,
    names: Sequence[str],
    performers: Mapping[str, Sequence[str]] | None,
    pieces: Sequence[str] = (),
) -> References:
    """Return what a prompt handles and aims at, or raise HandfulError if it is refused. `selected` may be empty.

    "The lid" is a part of the prop if the prompt can be read so, and else an object of that name.
    """
    wholes = [name for name in names if not names_a_piece(name)]
    try:
        steps = read_prompt(prompt, selected, wholes, performers=performers, pieces=pieces).steps
    except HandfulError:
        steps = read_prompt(prompt, selected, names, performers=performers, pieces=pieces).steps
    if not (first := selected or steps[0].prop):
        return References()
    handled = dict.fromkeys(step.prop or first for step in steps)
    return References(tuple(handled), tuple(dict.fromkeys(step.target for step in steps if step.target)))


@runs_networks
def only_touches(prompt: str, selected: str, names: Sequence[str], prop: str) -> bool:
    """Return whether a prompt can be read, and does nothing to a prop but touch it or point at it."""
    try:
        steps = read_prompt(prompt, selected, names).steps
    except HandfulError:
        return False
    actions = [ACTIONS.get(step.action) for step in steps if (step.prop or selected) == prop]
    return bool(actions) and all(action and action.family == "touch" for action in actions)


def is_acted_on(names: Sequence[str], phrase: str) -> bool:
    """Return whether a phrase that need not be a whole prompt spells out any of the names, and not as a place to go."""
    return any(not re.search(DESTINATION, before) for before in _lead_ins(names, phrase))


def is_tool(names: Sequence[str], phrase: str) -> bool:
    """Return whether a phrase spells out any of the names after "with" or "using"."""
    return any(re.search(INSTRUMENT, before) for before in _lead_ins(names, phrase))


def _lead_ins(names: Sequence[str], phrase: str) -> list[str]:
    """Return the words before each place where the phrase has one of the names."""
    text = _words(phrase)
    spellings = filter(None, map(_words, names))
    return [text[: match.start()] for name in spellings for match in re.finditer(rf"\b{name}\b", text)]


def _words(text: str) -> str:
    """Letters only, so that "Coffee_Mug.001" is "coffee mug"."""
    return " ".join(re.findall(r"[^\W\d_]+", str(text).casefold()))
