"""The objects that a prompt may mean: those whose names it says, and those that are near."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence

import bpy
import numpy as np

from ...engine.arrays import Array
from ...engine.language.nouns import telling_words
from ...engine.language.words import DETERMINERS, PREPOSITIONS, name_words, noun_forms
from .. import names
from .prop import PropObjects, is_shown
from .survey import Survey, diagonal
from .units import metres_per_unit

AT_HAND = 0.8  # metres round a prop or a performer: an object that the prompt may mean without giving its name
PROP_SIZES = 4.0  # AT_HAND for a large prop, whose hands are scaled up to it
SERIAL_NUMBER = re.compile(r"(?<=[^\W\d_]{2})[\W_\d]+$|\.\d{3,}$")


def by_distance(survey: Survey, box: Array) -> list[bpy.types.Object]:
    """Return all the objects, the nearest to a (2, 3) box first."""
    return [survey.objects[row] for row in np.argsort(survey.gaps(box), kind="stable")]


def at_hand(survey: Survey, box: Array, others: Sequence[Array] = ()) -> list[bpy.types.Object]:
    """Return the objects near a prop's (2, 3) box or near any of the other boxes, the nearest to the prop first."""
    gaps, radius = survey.gaps(box), max(AT_HAND / metres_per_unit(survey.scene), PROP_SIZES * diagonal(box))
    rows = np.flatnonzero(np.min([gaps, *map(survey.gaps, others)], axis=0) <= radius)
    return [survey.objects[row] for row in rows[np.argsort(gaps[rows], kind="stable")]]


def named_objects(
    objects: list[bpy.types.Object], prompt: str, ignored: Collection[bpy.types.Object]
) -> list[bpy.types.Object]:
    """Return the user's visible objects that are `said`. Of numbered copies only the first, unless the number is."""
    by_name: dict[str, bpy.types.Object] = {}
    for obj in said(objects, prompt):
        if obj not in ignored and is_shown(obj) and not names.role(obj):
            exact = obj.name.casefold() in prompt.casefold()
            by_name.setdefault(obj.name if exact else names.words(obj.name), obj)
    return list(by_name.values())


def namesakes(objects: list[bpy.types.Object], prompt: str, prop: PropObjects) -> set[bpy.types.Object]:
    """Return the other objects that a prompt says only by a word for one of a prop's own moving parts.

    With a cabinet selected, "the door" is that cabinet's, and not its neighbour's.
    """
    parts = [link.mesh.group or link.mesh.name for link in prop.assembly.moving] if prop.assembly else []
    shared = {word for name in parts for word in telling_words(name)} - set(telling_words(prop.name))
    spoken = said(objects, prompt) if shared else []
    rest = " ".join(word for word in name_words(prompt) if shared.isdisjoint(noun_forms(word)))
    apart = {*prop.members, *said(spoken, rest)}
    numbered = {obj for obj in spoken if SERIAL_NUMBER.search(obj.name) and obj.name.casefold() in prompt.casefold()}
    return set(spoken) - apart - numbered


def said(objects: list[bpy.types.Object], prompt: str) -> list[bpy.types.Object]:
    """Return the objects that share a word with the prompt: "the board" could be `SM_CuttingBoard_01`."""
    spoken = {form for word in name_words(prompt) for form in noun_forms(word)} - DETERMINERS - PREPOSITIONS

    def is_said(name: str) -> bool:
        words = telling_words(name) or name_words(name)
        return any(not spoken.isdisjoint(noun_forms(word)) for word in (*words, "".join(words)))

    stems = [SERIAL_NUMBER.sub("", obj.name) for obj in objects]  # so that a thousand copies are read once
    meant = set(filter(is_said, set(stems)))
    return [obj for obj, stem in zip(objects, stems) if stem in meant]
