"""Which objects of a file are the prop. The others become the stage."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

import numpy as np
from scipy.sparse.csgraph import connected_components

from ..arrays import Array
from ..errors import HandfulError
from ..formats import listed

TOUCHING = 0.02  # a gap of this share of the smaller object's size is a modeller's slack, not a distance
FURNITURE_METRES = 0.5  # something this wide, and FURNITURE_RATIO times what stands on it, is no part of it
FURNITURE_RATIO = 3.0
INSTRUMENT = r"\b(?:with|using) (?:the |an? )?$"
DESTINATION = r"\b(?:against|at|beside|in|inside|into|near|on|onto|over|to|towards?|under) (?:the |an? )?$"


@dataclass(frozen=True, eq=False)
class Candidate:
    name: str
    parents: tuple[str, ...]  # names, nearest first
    bounds: Array  # (2, 3), in metres


@dataclass(frozen=True)
class Choice:
    name: str
    members: tuple[int, ...]  # positions in the list of candidates
    notes: tuple[str, ...] = ()  # tells the user of a choice that they did not make


def choose_prop(candidates: Sequence[Candidate], prompt: str, wanted: Sequence[str] = ()) -> Choice:
    """The `wanted` objects with their children, or else the only group, or else the group that the prompt names.

    A group is a set of objects that touch, or of which one is another's parent.
    """
    if not candidates:
        raise HandfulError("There is no mesh with faces to animate.")
    if wanted:
        members = sorted({member for pattern in wanted for member in _matching(candidates, pattern)})
        return Choice(_name_of([candidates[member] for member in members]), tuple(members))
    groups = _groups(candidates)
    if len(groups) > 1:
        groups = [group for group in groups if any(_is_acted_on(candidates[member], prompt) for member in group)]
    if len(groups) > 1:  # "stir the bowl with the spoon"
        groups = [group for group in groups if any(_is_tool(candidates[member], prompt) for member in group)]
    if len(groups) != 1:
        names = listed([repr(candidate.name) for candidate in candidates], "or")
        raise HandfulError(f"There are several objects, so say with the prop option which to animate: {names}.")
    chosen = [candidates[member] for member in groups[0]]
    note = f"The prop is {listed([repr(candidate.name) for candidate in chosen])}; the prop option chooses another."
    return Choice(_name_of(chosen), groups[0], (note,) if len(candidates) > 1 else ())


def _matching(candidates: Sequence[Candidate], pattern: str) -> list[int]:
    """An exact name comes first, so that objects named "Mug [old]" or both "mug" and "Mug" can be told apart."""
    lineages = [(candidate.name, *candidate.parents) for candidate in candidates]
    members = [member for member, names in enumerate(lineages) if pattern in names] or [
        member
        for member, names in enumerate(lineages)
        if any(fnmatchcase(name.casefold(), pattern.casefold()) for name in names)
    ]
    if not members:
        names = listed([repr(candidate.name) for candidate in candidates])
        raise HandfulError(f"No object is named {pattern!r}: there {'are' if candidates[1:] else 'is only'} {names}.")
    return members


def _groups(candidates: Sequence[Candidate]) -> list[tuple[int, ...]]:
    low, high = np.stack([candidate.bounds for candidate in candidates], axis=1)
    size = (high - low).max(axis=1)
    slack = TOUCHING * np.minimum(size[:, None], size)
    reaches = (low[:, None] <= high + slack[..., None]).all(axis=2)
    furniture = (size > FURNITURE_METRES) & (size > FURNITURE_RATIO * size[:, None])
    stands_on = furniture & (low[:, None, 2] >= high[:, 2] - slack)
    joined = reaches & reaches.T & ~stands_on & ~stands_on.T
    numbers = {candidate.name: number for number, candidate in enumerate(candidates)}
    for number, candidate in enumerate(candidates):
        joined[number, [numbers[parent] for parent in candidate.parents if parent in numbers]] = True
    count, labels = connected_components(joined, directed=False)
    return [tuple(np.flatnonzero(labels == label).tolist()) for label in range(count)]


def _lead_ins(candidate: Candidate, prompt: str) -> list[str]:
    """The words before each place where the prompt names the object or a parent of it."""
    text = _words(prompt)
    names = filter(None, map(_words, (candidate.name, *candidate.parents)))
    return [text[: match.start()] for name in names for match in re.finditer(rf"\b{name}\b", text)]


def _is_acted_on(candidate: Candidate, prompt: str) -> bool:
    """Whether the prompt names it other than as a place to go."""
    return any(not re.search(DESTINATION, before) for before in _lead_ins(candidate, prompt))


def _is_tool(candidate: Candidate, prompt: str) -> bool:
    return any(re.search(INSTRUMENT, before) for before in _lead_ins(candidate, prompt))


def _words(text: str) -> str:
    """Letters only, so that "Coffee_Mug.001" is "coffee mug"."""
    return " ".join(re.findall(r"[^\W\d_]+", str(text).casefold()))


def _name_of(members: Sequence[Candidate]) -> str:
    """The nearest object that holds them all, or else the largest."""
    first = (members[0].name, *members[0].parents)
    shared = (name for name in first if all(name in (member.name, *member.parents) for member in members))
    return next(shared, max(members, key=lambda member: np.ptp(member.bounds, axis=0).sum()).name)
