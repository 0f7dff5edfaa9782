"""From a file to a baked clip in the bpy module's scene."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np

from ..addon import generate, names
from ..addon.bake.take import bake
from ..addon.job import Job
from ..addon.preview import Shot
from ..addon.scene.geometry import read_meshes
from ..addon.scene.loose import loose_pieces
from ..addon.scene.prop import is_shown
from ..addon.scene.survey import Survey, has_geometry
from ..addon.scene.units import metres_per_unit
from ..addon.takes import store
from ..api import animate_selection
from ..engine.arrays import Array
from ..engine.clip import Clip
from ..engine.errors import HandfulError
from ..engine.formats import MESH_FORMATS, Convention, listed
from ..engine.mesh import Mesh
from ..engine.mesh_file import Selection, bounds, read_objects, select
from ..engine.prop_choice import Candidate, choose_prop
from ..engine.request import Request
from .blender_files import load_scene

SAME_PLACE = 1e-3  # of an object's size: how far two readers' boxes around it may differ, for rounding


def animate_file(
    path: Path, request: Request, convention: Convention, wanted: Sequence[str], fps: float | None, frame: int | None
) -> Shot:
    """Load a file, choose its prop, and bake a clip. A .blend keeps its frame rate and frame unless they are given."""
    is_blend = path.suffix.lower() == ".blend"
    # What Python can read is read and animated as Python does it, so that both give the same clip.
    selection = None
    if path.suffix.lower() in MESH_FORMATS:
        selection = select(read_objects(path, convention), request.prompt, wanted)
    load_scene(path, convention)
    scene = bpy.context.scene
    if fps or not is_blend:
        scene.render.fps = max(round(request.fps), 1)
        scene.render.fps_base = scene.render.fps / request.fps
    if not is_blend:
        scene.frame_start = scene.frame_end = scene.frame_current = 1 if frame is None else frame
    scene.frame_set(scene.frame_current if frame is None else frame)
    job, clip = _bake_selection(path, selection, request) if selection else _bake_scene(path, request, wanted)
    return Shot(scene, clip, [obj for obj in scene.objects if obj.session_uid in job.pieces.values()], job.start)


def _bake_selection(path: Path, selection: Selection, request: Request) -> tuple[Job, Clip]:
    """Bake Python's clip onto Blender's import of the same file, which has the materials and textures."""
    clip = animate_selection(selection, request)
    boxes = {obj: bounds(mesh) for obj, mesh in read_meshes(bpy.context, _shown_objects()).items()}
    twins = {piece.name: _twins(path, piece, boxes) for piece in selection.subject.pieces}
    job = _prepare([obj for objects in twins.values() for obj in objects], request)
    bake(bpy.context, replace(job, pieces={name: objects[0].session_uid for name, objects in twins.items()}), clip)
    return job, clip


def _bake_scene(path: Path, request: Request, wanted: Sequence[str]) -> tuple[Job, Clip]:
    survey, objects, unit = Survey(bpy.context), _shown_objects(), metres_per_unit(bpy.context.scene)
    if not objects:
        raise HandfulError(f"{path.name} has no visible mesh, or is cut short.")
    loose = loose_pieces(survey, store.load(bpy.context.scene), bpy.context.scene.frame_current)
    candidates = [
        Candidate(obj.name, () if obj in loose else _parents(obj), unit * survey.box([obj])) for obj in objects
    ]
    choice = choose_prop(candidates, request.prompt, wanted)
    job = _prepare([objects[member] for member in choice.members], request)
    clip = generate.run(bpy.context, job)
    return job, replace(clip, notes=(*choice.notes, *clip.notes))


def _shown_objects() -> list[bpy.types.Object]:
    objects = bpy.context.view_layer.objects
    shown = (obj for obj in objects if has_geometry(obj) and is_shown(obj) and not names.role(obj))
    return sorted(shown, key=lambda obj: obj.name)


def _parents(obj: bpy.types.Object) -> tuple[str, ...]:
    return (obj.parent.name, *_parents(obj.parent)) if obj.parent else ()


def _twins(path: Path, piece: Mesh, boxes: dict[bpy.types.Object, Array]) -> list[bpy.types.Object]:
    """The imported object that lies where `piece` does, or else those that together do.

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


def _prepare(objects: list[bpy.types.Object], request: Request) -> Job:
    """Select the objects as a user would, with the largest active, and read the scene as the operator does."""
    view_layer = bpy.context.view_layer
    for obj in view_layer.objects:
        obj.select_set(obj in objects)
    view_layer.objects.active = max(objects, key=lambda obj: obj.dimensions.length)
    job = generate.prepare(bpy.context, request)
    placed = {*job.pieces.values(), *job.left_behind}
    if apart := [repr(obj.name) for obj in objects if obj.session_uid not in placed and obj.dimensions.length]:
        raise HandfulError(f"The prop cannot include {listed(apart)}, which is too far from the rest of it.")
    return job
