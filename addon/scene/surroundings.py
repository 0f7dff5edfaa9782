"""The other objects that a hand must avoid, or that the prompt names."""

from __future__ import annotations

import re
from collections.abc import Collection

import bpy
import numpy as np

from ...engine.arrays import Array
from ...engine.language.nouns import telling_words
from ...engine.language.words import DETERMINERS, PREPOSITIONS, name_words, noun_forms
from ...engine.mesh import Mesh
from .. import names
from .geometry import read_meshes
from .prop import Prop, is_shown
from .survey import Survey, diagonal, gap, has_geometry
from .units import metres_per_unit

REACH = 0.8  # metres around the prop in which an adult's hands move
PROP_SIZES = 4.0  # the same for a large prop, whose hands are scaled up to it
MOST_OBSTACLES = 48  # the nearest
MOST_NAMED = 16  # the nearest of those that share a word with the prompt
SERIAL_NUMBER = re.compile(r"(?<=[^\W\d_]{2})[\W_\d]+$|\.\d{3,}$")
DENSE_FACES = 20_000  # of a denser obstacle, such as a scanned room, only the faces within reach are passed on


def read_surroundings(
    context: bpy.types.Context, survey: Survey, prop: Prop, prompt: str, ignored: Collection[bpy.types.Object] = ()
) -> tuple[Mesh, ...]:
    unit = metres_per_unit(context.scene)
    box = survey.box(prop.pieces)
    reach = max(REACH / unit, PROP_SIZES * diagonal(box))
    gaps = survey.gaps(box)
    members = {*prop.members, *ignored}

    def is_scenery(obj: bpy.types.Object) -> bool:
        return has_geometry(obj) and obj not in members and not names.role(obj) and is_shown(obj)

    by_distance = [survey.objects[row] for row in np.argsort(gaps, kind="stable")]
    nearby = [obj for obj, _ in zip(filter(is_scenery, by_distance[: (gaps <= reach).sum()]), range(MOST_OBSTACLES))]
    named: dict[str, bpy.types.Object] = {}
    for obj in _named(by_distance, prompt):
        if is_scenery(obj) and (len(named) < MOST_NAMED or obj.name.casefold() in prompt.casefold()):
            # Of many numbered copies, the prompt means the nearest, unless it gives the number.
            named.setdefault(obj.name if obj.name.casefold() in prompt.casefold() else names.words(obj.name), obj)
    meshes = read_meshes(context, list(dict.fromkeys([*named.values(), *nearby])))
    kept = [mesh if obj in named.values() else _crop(mesh, box * unit, reach * unit) for obj, mesh in meshes.items()]
    return tuple(mesh for mesh in kept if len(mesh.faces) and np.isfinite(mesh.vertices).all())


def _named(objects: list[bpy.types.Object], prompt: str) -> list[bpy.types.Object]:
    """All that the prompt might mean: "the board" could be `SM_CuttingBoard_01`. The engine chooses among them."""
    said = {form for word in name_words(prompt) for form in noun_forms(word)} - DETERMINERS - PREPOSITIONS

    def is_said(name: str) -> bool:
        words = telling_words(name) or name_words(name)
        return any(not said.isdisjoint(noun_forms(word)) for word in (*words, "".join(words)))

    stems = [SERIAL_NUMBER.sub("", obj.name) for obj in objects]  # so that a thousand copies are read once
    meant = set(filter(is_said, set(stems)))
    return [obj for obj, stem in zip(objects, stems) if stem in meant]


def _crop(mesh: Mesh, box: Array, reach: float) -> Mesh:
    if len(mesh.faces) <= DENSE_FACES:
        return mesh
    corners = mesh.vertices.astype(np.float32)[mesh.faces.T]
    faces = mesh.faces[gap(box, np.array([corners.min(axis=0), corners.max(axis=0)])) <= reach]
    used = np.zeros(len(mesh.vertices), bool)
    used[faces] = True
    return Mesh(mesh.name, mesh.vertices[used], (np.cumsum(used) - 1)[faces])
