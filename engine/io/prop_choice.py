"""Which objects of a file are the props. The others become the stage."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cache

import numpy as np

from ..arrays import Array, length
from ..errors import HandfulError
from ..formats import listed
from ..language.nouns import telling_words
from ..libraries import LibraryError
from .object_groups import Candidate, Members, joint_bounds, names_a_piece, share_group, touching_groups
from .references import is_acted_on, is_tool, read_references

__all__ = ["Candidate", "Company", "PropChoice", "choose_prop"]


@dataclass(frozen=True, eq=False)
class Company:
    """What a prompt can name besides a file's objects."""

    objects: Mapping[str, Array] = field(default_factory=dict)  # the (3,) middle of each
    performers: Mapping[str, Array | None] = field(default_factory=dict)  # where each stands; the stage's own first


@dataclass(frozen=True)
class PropChoice:
    name: str
    members: Members
    notes: tuple[str, ...] = ()  # tells the user of a choice that they did not make
    further: Mapping[str, Members] = field(default_factory=dict)  # other things that the prompt takes as one, by name


def choose_prop(
    candidates: Sequence[Candidate], prompt: str, wanted: Sequence[str] = (), company: Company | None = None
) -> PropChoice:
    """Choose the `wanted` objects with their children, or else the first thing that the prompt handles.

    If the prompt handles none by name, the choice is the only group, or else the one group that it spells out.
    """
    if not candidates:
        raise HandfulError("There is no mesh with faces to animate.")
    members = tuple(sorted({member for pattern in wanted for member in _matching(candidates, pattern)}))
    given = {_name_of(candidates, members): members} if members else {}
    if len(candidates) == max(len(members), 1):
        return PropChoice(_name_of(candidates, every := tuple(range(len(candidates)))), every)
    refusal, things = None, given
    try:
        things = _named_things(candidates, prompt, given, company or Company())
    except LibraryError:
        raise
    except HandfulError as error:  # it may be a phrase for a grasp, or use a word for the only prop that no name has
        refusal = error
    if not things:
        members = _spelled_group(candidates, prompt, refusal)
        things = {_name_of(candidates, members): members}
    (name, members), *further = things.items()
    pieces = listed([repr(candidates[member].name) for member in members])
    notes = [] if wanted or further else [f"The prop is {pieces}; the prop option chooses another."]
    for other, group in things.items() if further else ():
        if other not in given and (joined := [m for m in group if other not in _lineage(candidates[m])]):
            notes.append(f"{other!r} is taken to include {listed([repr(candidates[m].name) for m in joined])}.")
    return PropChoice(name, members, tuple(notes), dict(further))


def _named_things(
    candidates: Sequence[Candidate], prompt: str, given: dict[str, Members], company: Company
) -> dict[str, Members]:
    """Return the `given` prop, then those that the prompt handles, then any target that it names by a parent."""
    taken = {member for members in given.values() for member in members}
    nameable = {name: members for name, members in _nameable(candidates).items() if taken.isdisjoint(members)}
    places = {
        name: joint_bounds(candidates[m] for m in members).mean(axis=0) for name, members in (nameable | given).items()
    }
    places |= company.objects
    performers = {
        person: list(places) if place is None else sorted(places, key=lambda name: length(places[name] - place))
        for person, place in company.performers.items()
    }
    pieces = [candidates[member].name for member in sorted(taken)]
    found = read_references(prompt, next(iter(given), ""), list(places), performers or None, pieces)
    cores = {name: nameable[name] for name in (*found.handled, *found.targets) if name in nameable}
    by_parent = [name for name in cores if [candidates[member].name for member in cores[name]] != [name]]
    if not any(name in cores for name in found.handled) and not (given and by_parent):
        return given

    groups = [tuple(m for m in group if m not in taken) for group in touching_groups(candidates)]
    for name in by_parent:
        if sum(not set(group).isdisjoint(cores[name]) for group in groups) > 1 and not _is_entry(candidates, name):
            del cores[name]  # a parent of several things
    cores = _outermost(cores)
    shares = dict(cores)
    for group in groups:
        inside = {name: core for name, core in cores.items() if not set(group).isdisjoint(core)}
        wholes = {name: core for name, core in inside.items() if not names_a_piece(name)}
        for name in inside.keys() - wholes.keys():
            shares[name] = () if wholes or name != next(iter(inside)) else group
        shares |= share_group(candidates, group, {name: shares[name] for name in wholes}) if wholes else {}
    chosen = [name for name in shares if shares[name] and (name in found.handled or name in by_parent)]
    return given | {
        _name_of(candidates, shares[name]) if names_a_piece(name) else name: shares[name] for name in chosen
    }


def _nameable(candidates: Sequence[Candidate]) -> dict[str, Members]:
    """Return each object's own number by its name, and all that lie under each parent that is not an object.

    "Mug_0" is left out where its parent "Mug" is one thing, since a prompt would take the two for copies.
    """
    under = defaultdict(list)
    for member, candidate in enumerate(candidates):
        for parent in candidate.parents:
            under[parent].append(member)

    @cache
    def is_one_thing(parent: str) -> bool:
        return len(touching_groups([candidates[member] for member in under[parent]])) == 1

    return {name: tuple(members) for name, members in under.items()} | {
        each.name: (member,)
        for member, each in enumerate(candidates)
        if not any(telling_words(name) == telling_words(each.name) and is_one_thing(name) for name in each.parents)
    }


def _outermost(cores: dict[str, Members]) -> dict[str, Members]:
    """Return the things that lie within no other. Of two that are the same, the first stays."""
    kept: dict[str, Members] = {}
    for name, core in cores.items():
        if core not in kept.values() and not any(set(core) < set(other) for other in cores.values()):
            kept[name] = core
    return kept


def _spelled_group(candidates: Sequence[Candidate], prompt: str, refusal: HandfulError | None) -> Members:
    """Return the only group, or else the one that a prompt spells out. `refusal` is why it could not be read."""
    groups = touching_groups(candidates)
    if len(groups) > 1:
        groups = [group for group in groups if any(is_acted_on(_lineage(candidates[m]), prompt) for m in group)]
    if len(groups) > 1:  # "for stirring the bowl with the spoon"
        groups = [group for group in groups if any(is_tool(_lineage(candidates[m]), prompt) for m in group)]
        if len(groups) != 1 and refusal:
            raise refusal
    if len(groups) != 1:
        names = listed([repr(candidate.name) for candidate in candidates], "or")
        raise HandfulError(f"There are several objects, so name one in the prompt or with the prop option: {names}.")
    return groups[0]


def _matching(candidates: Sequence[Candidate], pattern: str) -> list[int]:
    """Return the objects that a pattern names. An exact name comes first, as for "Mug [old]", or "mug" and "Mug"."""
    lineages = [_lineage(candidate) for candidate in candidates]
    members = [member for member, names in enumerate(lineages) if pattern in names] or [
        member
        for member, names in enumerate(lineages)
        if any(fnmatchcase(name.casefold(), pattern.casefold()) for name in names)
    ]
    if not members:
        names = listed([repr(candidate.name) for candidate in candidates])
        raise HandfulError(f"No object is named {pattern!r}: there {'are' if candidates[1:] else 'is only'} {names}.")
    return members


def _lineage(candidate: Candidate) -> tuple[str, ...]:
    return (candidate.name, *candidate.parents)


def _is_entry(candidates: Sequence[Candidate], name: str) -> bool:
    return any(candidate.entry == name for candidate in candidates)


def _name_of(candidates: Sequence[Candidate], members: Members) -> str:
    """Return the name of the nearest member or parent that holds them all and nothing else, or else of the largest."""
    chosen = [candidates[member] for member in members]
    outside = {parent for each in set(candidates) - set(chosen) for parent in each.parents}
    outside -= {each.name for each in chosen}
    names = (name for name in _lineage(chosen[0]) if name not in outside)
    shared = (name for name in names if all(name in _lineage(each) for each in chosen))
    return next(shared, max(chosen, key=lambda each: np.ptp(each.bounds, axis=0).sum()).name)
