"""From a file to reference grasps in the bpy module's scene, and from there to glTF."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np
from mathutils import Matrix

from ..addon.grasps import record
from ..addon.grasps.bake import bake
from ..addon.grasps.contact import read_grasp
from ..addon.grasps.job import prepare
from ..addon.grasps.pictures import frozen
from ..addon.grasps.visibility import hide
from ..addon.scene.units import metres_per_unit
from ..api import grasp_selection
from ..engine.errors import HandfulError
from ..engine.files import replacing
from ..engine.formats import MESH_FORMATS, Convention
from ..engine.grasps import find_grasps
from ..engine.io.mesh_file import read_objects, select
from ..engine.io.mesh_units import check_units
from ..engine.reference.grasp_set import GraspSet
from ..engine.reference.request import GraspRequest
from .blender_choice import chosen_objects, imported_twins, select_objects
from .blender_files import load_scene, load_selection

PER_ROW, SPACING = 4, 1.15  # the second is of the room that all the grasps take together


def grasp_file(
    path: Path, request: GraspRequest, convention: Convention, wanted: Sequence[str]
) -> tuple[GraspSet, bpy.types.Collection]:
    """Load a file, and find and bake grasps. A file that Python can read gives the same grasps as it does there."""
    if path.suffix.lower() in MESH_FORMATS:
        selection = select(read_objects(path, convention), request.prompt, wanted)
        found = grasp_selection(selection, request)
        load_selection(path, convention, selection)
        [pieces] = imported_twins(path, [selection.subject]).values()
        select_objects([obj for twins in pieces.values() for obj in twins])
        job = prepare(bpy.context, request)
    else:
        load_scene(path, convention)
        objects, notes = chosen_objects(path, request.prompt, wanted)
        select_objects(objects)
        job = prepare(bpy.context, request)
        found = find_grasps(job.subject, job.request)
        unit_notes = check_units(job.subject, "user" if convention.units else "format")
        found = replace(found, notes=(*notes, *found.notes, *unit_notes))
    return found, bake(bpy.context, job, found)


def save_side_by_side(collection: bpy.types.Collection, path: Path) -> None:
    """Write a .glb in which each grasp has its own copy of the prop, since glTF hides nothing. It spoils the scene."""
    context, stored, numbers = bpy.context, record.load(collection), record.remaining(collection)
    meshes = (
        mesh
        for number in numbers
        for prop, skins in [read_grasp(context, collection, number)]
        for mesh in (prop, *skins)
    )
    room = SPACING * np.ptp(np.concatenate([mesh.vertices for mesh in meshes]), axis=0)
    unit, pieces = metres_per_unit(context.scene), record.pieces(context.scene, collection)
    models = [frozen(context, obj) if obj.type == "MESH" else obj for obj in pieces]
    exported = set()
    for place, number in enumerate(numbers):
        holder, rigs = bpy.data.objects.new(stored.title(number), None), record.rigs(collection, number)
        holder.matrix_basis = Matrix.Translation(room * [place % PER_ROW, -(place // PER_ROW), 0]) @ Matrix.Scale(
            unit, 4
        )
        copies = [model.copy() for model in models]
        for obj in (holder, *copies):
            collection.objects.link(obj)
        for obj, matrix in zip((*copies, *rigs), [obj.matrix_world.copy() for obj in (*pieces, *rigs)]):
            obj.animation_data_clear()
            obj.parent, obj.matrix_parent_inverse, obj.matrix_basis = holder, Matrix(), matrix
        for rig in rigs:
            hide(context, rig, False)
        exported |= {holder, *copies, *rigs, *record.skins(rigs)}
    context.view_layer.update()
    for obj in context.view_layer.objects:
        obj.select_set(obj in exported)
    with replacing(path.absolute()) as scratch:
        try:
            bpy.ops.export_scene.gltf(
                filepath=str(scratch), use_selection=True, export_animations=False, export_rest_position_armature=False
            )
        except RuntimeError as error:
            raise HandfulError(f"Blender could not write {path}; --verbose shows why.") from error
