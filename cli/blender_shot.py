"""From a file to a baked clip in the bpy module's scene."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import bpy

from ..addon import generate
from ..addon.bake.figure import add_figure
from ..addon.bake.first_person import add_first_person
from ..addon.bake.take import bake
from ..addon.bake.transaction import Transaction
from ..addon.job import Job
from ..addon.preview import Shot
from ..addon.reader import job_for
from ..addon.scene.own_motion import Following
from ..addon.scene.performer import find_footing
from ..addon.scene.units import current_frame, frame_rate
from ..api import animate_selection
from ..engine.clip import Clip
from ..engine.errors import HandfulError
from ..engine.formats import MESH_FORMATS, Convention, listed
from ..engine.io.mesh_file import Selection, read_objects, select
from ..engine.io.mesh_units import check_units
from ..engine.io.sheet_file import Json, with_beats
from ..engine.request import Request
from ..engine.scene.mesh import Subject
from ..engine.scene.stage import Stage
from .blender_choice import chosen_objects, imported_twins, select_objects
from .blender_files import load_scene, load_selection
from .people import FIRST_PERSON


def animate_file(
    path: Path,
    request: Request,
    convention: Convention,
    wanted: Sequence[str],
    fps: float | None,
    frame: int | None,
    following: Following | None = None,
    bodies: bool | str = False,
    beats: Json | None = None,
) -> Shot:
    """Load a file, choose its props, and bake a clip. A .blend keeps its frame rate and frame unless they are given.

    With `bodies`, the bundled body is added for each of the request's people, and performs. If it is
    FIRST_PERSON, the first of them gets arms and a camera instead.
    """
    is_blend = path.suffix.lower() == ".blend"
    # What Python can read is read and animated as Python does it, so that both give the same clip.
    selection = None
    if path.suffix.lower() in MESH_FORMATS:
        selection = select(read_objects(path, convention), request.prompt, wanted, request.stage, jointed=True)
        load_selection(path, convention, selection)
    else:
        load_scene(path, convention)
    scene = bpy.context.scene
    if fps or not is_blend:
        scene.render.fps = max(round(request.fps), 1)
        scene.render.fps_base = scene.render.fps / request.fps
    if not is_blend:
        scene.frame_start = scene.frame_end = scene.frame_current = 1 if frame is None else frame
    scene.frame_set(scene.frame_current if frame is None else frame)
    if beats is not None:
        request = with_beats(replace(request, fps=frame_rate(scene), first_frame=current_frame(scene)), beats)
    job, clip = (
        _bake_selection(path, selection, request, bodies)
        if selection
        else _bake_scene(path, request, convention, wanted, following, bodies)
    )
    handled = {uid for part in clip.parts if (ids := job.find(part.name)) for uid in ids.pieces}
    return Shot(scene, clip, [obj for obj in scene.objects if obj.session_uid in handled], job.start)


def _bake_selection(path: Path, selection: Selection, request: Request, bodies: bool | str) -> tuple[Job, Clip]:
    """Bake Python's clip onto Blender's import of the same file, which has the materials and textures.

    For a body, or for a part that is keyed on its own channel, the clip is made from that import instead.
    """
    pieces = (piece for prop in (selection.subject, *selection.props) for piece in prop.pieces)
    if bodies or any(piece.joint and piece.joint.moves for piece in pieces):
        unit_notes = () if request.scale else check_units(selection.subject, selection.units_from)
        own = imported_twins(path, [selection.subject])[selection.subject.name]
        select_objects(own.get(selection.subject.selected) or [obj for objects in own.values() for obj in objects])
        job = generate.prepare(bpy.context, _embodied(request, bodies))
        clip = generate.run(bpy.context, job)
        return job, replace(clip, notes=(*selection.notes, *clip.notes, *unit_notes))
    clip = animate_selection(selection, request)
    stage, handled = selection.staged(Stage()), {part.name for part in clip.parts}
    others = (*stage.props, *(Subject(mesh.name, (mesh,)) for mesh in stage.objects))
    twins = imported_twins(path, [selection.subject, *(prop for prop in others if prop.name in handled)])
    select_objects([obj for objects in twins[selection.subject.name].values() for obj in objects])
    job = job_for(bpy.context, request, twins)
    bake(bpy.context, job, clip)
    return job, clip


def _bake_scene(
    path: Path,
    request: Request,
    convention: Convention,
    wanted: Sequence[str],
    following: Following | None,
    bodies: bool | str,
) -> tuple[Job, Clip]:
    """Select the first prop, and then read the scene and generate as the operator does."""
    objects, notes = chosen_objects(path, request.prompt, wanted, request.stage)
    select_objects(objects)
    job = generate.prepare(bpy.context, _embodied(request, bodies), following=following)
    placed = {*job.pieces.values(), *job.left_behind}
    if apart := [repr(obj.name) for obj in objects if obj.session_uid not in placed and obj.dimensions.length]:
        raise HandfulError(f"The prop cannot include {listed(apart)}, which is too far from the rest of it.")
    clip = generate.run(bpy.context, job)
    unit_notes = check_units(job.subject, "user" if convention.units or request.scale else "format")
    return job, replace(clip, notes=(*notes, *clip.notes, *unit_notes))


def _embodied(request: Request, bodies: bool | str) -> Request:
    """Add a body for each of the request's people, select the first with the prop, and return it without them."""
    if not bodies:
        return request
    context, people = bpy.context, (request.stage.performer, *request.stage.partners)
    if taken := [person.name for person in people if person and person.name in bpy.data.objects]:
        raise HandfulError(f"The file already has an object named {taken[0]!r}, so give that person another name.")
    footings = [(find_footing(context, person), person.name if person else "") for person in people]
    with Transaction() as transaction:
        figures = [add_first_person(context, transaction, at=people[0])] if bodies == FIRST_PERSON else []
        if figures and footings[0][1]:
            figures[0].name = footings[0][1]
        figures += [add_figure(context, transaction, footing, name) for footing, name in footings[len(figures) :]]
    context.view_layer.update()
    figures[0].select_set(True)
    return replace(request, stage=replace(request.stage, performer=None, partners=()))
