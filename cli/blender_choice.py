"""Which objects of a file that Blender has loaded are the prop."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np

from ..addon import names
from ..addon.character.casting import ranked_characters, shown_armatures
from ..addon.character.mappings import character_of
from ..addon.scene.geometry import read_meshes
from ..addon.scene.loose import loose_pieces
from ..addon.scene.prop import is_shown
from ..addon.scene.survey import Survey, has_geometry
from ..addon.scene.units import current_frame, metres_per_unit
from ..addon.takes import store
from ..engine.arrays import Array
from ..engine.errors import HandfulError
from ..engine.io.mesh_file import bounds, company_of
from ..engine.io.prop_choice import Candidate, choose_prop
from ..engine.language.read import named_performers
from ..engine.scene.mesh import Mesh, Subject
from ..engine.scene.stage import Stage

SAME_PLACE = 1e-3  # of an object's size: how far two readers' boxes around it may differ, for rounding


def chosen_objects(
    path: Path, prompt: str, wanted: Sequence[str], stage: Stage | None = None
) -> tuple[list[bpy.types.Object], Sequence[str]]:
    """Return the first prop, and notes on its choice. A character's skin is a prop only if it is `wanted` or alone."""
    scene, survey, objects = bpy.context.scene, Survey(bpy.context), _shown_objects()
    if not objects:
        raise HandfulError(f"{path.name} has no visible mesh, or is cut short.")
    unit, company = metres_per_unit(scene), company_of(stage or Stage())
    skins = {obj for obj in objects if character_of(scene, obj)}
    if len(skins) < len(objects) and not wanted:
        objects = [obj for obj in objects if obj not in skins]
    armatures = ranked_characters(bpy.context, shown_armatures(survey.objects))
    characters = {armature.name: unit * survey.box([armature]).mean(axis=0) for armature in armatures}
    named = {name: characters[name] for name in named_performers(prompt, list(characters))} if characters else {}
    if named:
        company = replace(company, performers={**(company.performers or {"": None}), **named})
    loose = loose_pieces(survey, store.load(scene), current_frame(scene))
    candidates = [
        Candidate(obj.name, () if obj in loose else _parents(obj), unit * survey.box([obj])) for obj in objects
    ]
    choice = choose_prop(candidates, prompt, wanted, company)
    return [objects[member] for member in choice.members], () if choice.further else choice.notes


def imported_twins(path: Path, props: Sequence[Subject]) -> dict[str, dict[str, list[bpy.types.Object]]]:
    """Return Blender's objects for each piece of each prop that Python has read from the same file, by their names."""
    boxes = {obj: bounds(mesh) for obj, mesh in read_meshes(bpy.context, _shown_objects()).items()}
    return {prop.name: {piece.name: _twins(path, piece, boxes) for piece in prop.pieces} for prop in props}


def select_objects(objects: list[bpy.types.Object]) -> None:
    """Select only these objects, and make the largest active."""
    view_layer = bpy.context.view_layer
    for obj in view_layer.objects:
        obj.select_set(obj in objects)
    view_layer.objects.active = max(objects, key=lambda obj: obj.dimensions.length)


def _shown_objects() -> list[bpy.types.Object]:
    objects = bpy.context.view_layer.objects
    shown = (obj for obj in objects if has_geometry(obj) and is_shown(obj) and not names.role(obj))
    return sorted(shown, key=lambda obj: obj.name)


def _parents(obj: bpy.types.Object) -> tuple[str, ...]:
    return (obj.parent.name, *_parents(obj.parent)) if obj.parent else ()


def _twins(path: Path, piece: Mesh, boxes: dict[bpy.types.Object, Array]) -> list[bpy.types.Object]:
    """Return the imported object that lies where `piece` does, or else those that together do.

    Names will not do, since each reader has its own, and its own way to part a file into objects.
    """
    box = bounds(piece)
    slack = SAME_PLACE * np.ptp(box, axis=0).max()
    inside = [
        obj for obj, (low, high) in boxes.items() if (low > box[0] - slack).all() and (high < box[1] + slack).all()
    ]
    inside.sort(key=lambda obj: obj.name != piece.name)
    for twins in [*([obj] for obj in inside), inside] if inside else []:
        corners = np.concatenate([boxes[obj] for obj in twins])
        if np.allclose([corners.min(axis=0), corners.max(axis=0)], box, rtol=0, atol=slack):
            return twins
    raise HandfulError(f"{piece.name!r} is posed or animated in {path.name}, so import it and pass the .blend.")
