"""From the selection and a request to keyframes: read the scene, run the engine, bake."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import bpy
import numpy as np

from ..engine.errors import HandfulError
from ..engine.hand.choice import Mano
from ..engine.request import Request
from ..engine.stage import Stage
from .job import Job
from .scene.loose import loose_pieces
from .scene.notes import mark_notes, scene_notes
from .scene.prop import find_prop, selected_objects
from .scene.request import complete
from .scene.subject import SelectedFaces, read_subject
from .scene.survey import Survey
from .scene.units import at_frame
from .takes import history, store

if TYPE_CHECKING:
    from ..engine.clip import Clip

LARGEST_SEED = 2**31 - 1  # that one of Blender's properties holds


def generate(context: bpy.types.Context, request: Request) -> Clip:
    """Animate the selection from the current frame, and block until it is baked.

    The scene gives the frame rate, the stage and any hands to continue. If this raises, the scene is unchanged.
    """
    return run(context, prepare(context, request))


def run(context: bpy.types.Context, job: Job) -> Clip:
    from ..engine.animate import animate
    from .bake.take import bake

    clip = animate(job.subject, job.request)
    bake(context, job, clip)
    return replace(clip, notes=tuple(store.load(context.scene)[-1].notes))


def prepare(context: bpy.types.Context, request: Request, selected_faces: SelectedFaces = "IGNORE") -> Job:
    return _read(context, selected_objects(context), context.scene.frame_current, request, selected_faces)


def prepare_another_take(
    context: bpy.types.Context, seed: int | None = None, models: Path | None = None, mano: Mano | None = None
) -> Job:
    """The last take's request with another seed, on its prop and from its start.

    A take does not remember its `models` or its `mano`, since the file would then hold a path of the user's machine.
    """
    takes = store.load(context.scene)
    take = history.latest(takes)
    if take is None:
        raise HandfulError("There is no take to redraw yet, so generate one first.")
    selection = [obj for obj in take.selection if obj and obj.name in context.view_layer.objects]
    if not selection:
        raise HandfulError("The last take's prop is no longer in the scene.")
    if seed is None:
        seed = (max(other.seed for other in [take, *history.alternatives(takes, take)]) + 1) % (LARGEST_SEED + 1)
    options = {"keys": "dense", **take.options}  # as were all takes that do not say
    selected_faces, stage = options.pop("selected_faces"), Stage(**options.pop("stage"))
    request = Request(take.prompt, seed, stage=stage, source=take.source_choice, models=models, mano=mano, **options)
    return _read(context, selection, take.start, request, selected_faces)


def _read(
    context: bpy.types.Context, selection: list[bpy.types.Object], start: int, request: Request, faces: SelectedFaces
) -> Job:
    scene = context.scene
    if scene.library:
        raise HandfulError(f'The scene "{scene.name}" is linked from another file, so nothing can be added to it.')
    if not 0 <= request.seed <= LARGEST_SEED:
        raise HandfulError(f"The seed must be from 0 to {LARGEST_SEED}.")
    options = {name: getattr(request, name) for name in ("hand", "seconds", "hand_size", "allow_faults", "keys", "tie")}
    stage = {name: getattr(request.stage, name) for name in ("table_height", "mid_air")}
    with at_frame(context, start):
        survey, takes = Survey(context), store.load(scene)
        loose = loose_pieces(survey, takes, start)
        prop = find_prop(survey, selection, loose)
        subject = read_subject(context, prop, faces)
        request = complete(context, survey, prop, subject, takes, request)
        placed = (*prop.roots, *prop.pieces, *prop.left_behind)
        return Job(
            subject=subject,
            request=request,
            options={**options, "stage": stage, "selected_faces": faces},
            start=start,
            selection=[obj.session_uid for obj in prop.selection],
            roots=[obj.session_uid for obj in prop.roots],
            pieces={obj.name: obj.session_uid for obj in prop.pieces},
            left_behind=[obj.session_uid for obj in prop.left_behind],
            matrices={obj.session_uid: np.array(obj.matrix_world) for obj in placed},
            stamp=store.stamp(scene),
            notes=[*scene_notes(scene, survey, prop, loose, takes, request), *mark_notes(subject, faces)],
        )
