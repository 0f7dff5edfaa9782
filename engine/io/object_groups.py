"""Which of a file's objects belong together as one prop, from their boxes, their parents and their names."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import connected_components

from ..arrays import Array, length
from ..language.examples import examples, known_noun
from ..language.nouns import telling_words
from ..language.plan import KINDS
from ..language.words import word_set

TOUCHING = 0.02  # a gap of this share of the smaller object's size is a modeller's slack, not a distance
FURNITURE_METRES = 0.5  # something this wide, and FURNITURE_RATIO times what stands on it, is no part of it
FURNITURE_RATIO = 3.0
SUPPORTS = word_set("saucer plate tray coaster napkin placemat table")
WHOLE_KINDS = KINDS - {"ball", "box", "tool", "lightbulb"}  # those four also name pieces of other things

Members = tuple[int, ...]  # positions in the list of candidates


@dataclass(frozen=True, eq=False)
class Candidate:
    name: str
    parents: tuple[str, ...]  # names, nearest first
    bounds: Array  # (2, 3), in metres
    entry: str = ""  # of the user's list or dict. Objects of different entries never belong together


def touching_groups(candidates: Sequence[Candidate]) -> list[Members]:
    """Return the sets of objects that touch, or of which one is another's parent."""
    low, high = np.stack([candidate.bounds for candidate in candidates], axis=1)
    size = (high - low).max(axis=1)
    slack = TOUCHING * np.minimum(size[:, None], size)
    reaches = (low[:, None] <= high + slack[..., None]).all(axis=2)
    furniture = (size > FURNITURE_METRES) & (size > FURNITURE_RATIO * size[:, None])
    stands_on = furniture & (low[:, None, 2] >= high[:, 2] - slack)
    entries = np.unique([candidate.entry for candidate in candidates], return_inverse=True)[1]
    joined = reaches & reaches.T & ~stands_on & ~stands_on.T & (entries[:, None] == entries)
    numbers = {candidate.name: number for number, candidate in enumerate(candidates)}
    for number, candidate in enumerate(candidates):
        joined[number, [numbers[parent] for parent in candidate.parents if parent in numbers]] = True
    count, labels = connected_components(joined, directed=False)
    return [tuple(np.flatnonzero(labels == label).tolist()) for label in range(count)]


def share_group(candidates: Sequence[Candidate], group: Members, cores: dict[str, Members]) -> dict[str, Members]:
    """Share a group among the named things in it, each of which already has the members in `cores`.

    What is named as a thing of its own, such as a saucer or a spoon, goes to none of them, unless it is a child or a
    namesake of one, or rests in or on it. Any other member goes to the thing that it is most closely tied to.
    """
    things = {name: [candidates[member] for member in core] for name, core in cores.items()}
    owners = {member: name for name, core in cores.items() for member in core}
    holders = {parent for member in owners for parent in candidates[member].parents}
    neighbours = defaultdict(list)
    for member in (member for member in group if member not in owners):
        lineage = (candidates[member].name, *(name for name in candidates[member].parents if name not in holders))
        neighbours[next((name for name in lineage if _is_whole_thing(name) and name not in cores), "")].append(member)
    for name, members in neighbours.items():
        pieces = [candidates[member] for member in members]
        if name and not any(_goes_with(pieces, things[core]) for core in cores):
            things[name] = pieces
            owners |= dict.fromkeys(members, name)
    for member in (member for member in group if member not in owners):
        owners[member] = max(things, key=lambda name: _ties(candidates[member], things[name]))
    return {name: tuple(sorted(member for member in owners if owners[member] == name)) for name in cores}


def joint_bounds(pieces: Iterable[Candidate]) -> Array:
    """Return the (2, 3) corners of a box around some objects."""
    corners = np.concatenate([piece.bounds for piece in pieces])
    return np.array([corners.min(axis=0), corners.max(axis=0)])


def names_a_piece(name: str) -> bool:
    """Return whether an object's name ends in a word for a part of something, such as "Lid" or "Mug_Handle"."""
    words = telling_words(name)
    return bool(words) and words[-1] in examples("parts") and not _is_whole_thing(name)


def _is_whole_thing(name: str) -> bool:
    words = telling_words(name)
    return bool(words) and (words[-1] in SUPPORTS or known_noun(words[-1]) in WHOLE_KINDS)


def _goes_with(pieces: list[Candidate], thing: list[Candidate]) -> bool:
    """Return whether some pieces are a thing's children or namesakes, or rest in or on it."""
    (low, high), box = joint_bounds(thing), joint_bounds(pieces)
    is_higher = box[0, 2] > low[2] + TOUCHING * (high - low).max()
    is_over = (low <= box.mean(axis=0))[:2].all() and (box.mean(axis=0) <= high)[:2].all()
    return bool(is_higher and is_over) or any(_ties(pieces[0], thing)[:2])


def _ties(candidate: Candidate, thing: list[Candidate]) -> tuple[float, bool, int, bool, float]:
    """Return how closely an object is tied to a thing, strongest tie first.

    The ties are: being its child, having its name, sharing parents with it, touching it, and being near it.
    """
    names = {piece.name for piece in thing}
    descent = next((1 / (1 + depth) for depth, parent in enumerate(candidate.parents) if parent in names), 0)
    words = set(telling_words(candidate.name))
    is_namesake = any(set() < set(telling_words(name)) <= words for name in names)
    shared = len(set(candidate.parents) & set(thing[0].parents))
    box, (low, high) = joint_bounds(thing), candidate.bounds
    touches = bool(np.maximum(box[0] - high, low - box[1]).max() <= TOUCHING * (high - low).max())
    return descent, is_namesake, shared, touches, -float(length(box.mean(axis=0) - (low + high) / 2))
