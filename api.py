"""Handful from Python, without Blender."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .engine.animate import animate as animate_subject
from .engine.clip import Clip
from .engine.formats import Convention
from .engine.grasps import find_grasps
from .engine.io.alongside import with_busy_hands, with_moving_props
from .engine.io.mesh_file import Selection, select
from .engine.io.mesh_set import read_mesh_set
from .engine.io.mesh_units import check_units
from .engine.io.sheet_file import beats_of, load_beats, with_beats
from .engine.reference.grasp_set import GraspSet
from .engine.reference.request import USUAL_COUNT, GraspRequest
from .engine.request import Progress, Request, SourceChoice
from .engine.scene.stage import Stage
from .engine.update import update as update_subject

Beats = Mapping[str, Any] | str | Path

if TYPE_CHECKING:
    from .engine.photo.image_file import Source
    from .engine.photo.reconstruction import Reconstruction
    from .engine.photo.request import Box


def animate(
    mesh: Any,
    prompt: str,
    seed: int = 0,
    *,
    prop: str | Sequence[str] = (),
    up: str | None = None,
    units: str | None = None,
    source: SourceChoice = "auto",
    models: str | Path | None = None,
    alongside: Clip | None = None,
    beats: Beats | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Clip:
    """Animate hands that do what `prompt` says to `mesh`. The same arguments give the same clip.

    Args:
        mesh: the path of an OBJ, PLY, STL or glTF file, a trimesh.Trimesh or Scene, or (vertices, faces); or
            a list or dict of these, each perhaps paired with where it goes, for a prompt that names several props.
        prop: among several objects, the names of those that "it" is. By default, the first that the prompt handles.
        up: "x", "y" or "z". By default Y for OBJ and glTF files, and Z for all else.
        units: "m", "cm", "mm", "in" or "ft". By default metres, but an OBJ, PLY or STL prop that would then be over
            3 m long is refused.
        source: "auto" is learned motion where the models can do what is asked, and scripted motion otherwise.
            "learned" refuses rather than fall back, and "scripted" uses no motion model.
        models: a folder that `handful train` exported. By default, the bundled models.
        alongside: a clip of the same meshes that plays from the same frame. Its free hands do the prompt, and keep
            clear of its busy ones.
        beats: a beat sheet, as `beats_of` gives it, or the path of one as JSON. Its pinned beats and poses are met.
            If its steps have words, they take the place of the prompt.
        progress: called with the share done and what is being done.
        options: the other fields of `Request`, such as hand, fps, seconds, hand_size, allow_faults and stage.

    Returns:
        The clip, in metres with Z up. Its `source` says which source made it.

    Raises:
        HandfulError: one sentence on what is wrong with the input, or why no clean clip was found.
    """
    request = Request(prompt, seed, source=source, models=models, **options)
    request = request if beats is None else with_beats(request, load_beats(beats))
    prompt = request.prompt
    wanted = [prop] if isinstance(prop, str) else prop
    objects = read_mesh_set(mesh, Convention(up, units))
    if alongside is None:
        return animate_selection(select(objects, prompt, wanted, request.stage, jointed=True), request, progress)
    request = with_busy_hands(request, alongside)
    selection = with_moving_props(select(objects, prompt, wanted, request.stage, jointed=True), objects, alongside)
    return animate_selection(selection, request, progress)


def update(
    mesh: Any,
    clip: Clip,
    beats: Beats | None = None,
    *,
    prop: str | Sequence[str] = (),
    up: str | None = None,
    units: str | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Clip:
    """Return a clip as an edited beat sheet has it. Frames that are not beside a change stay exactly as they are.

    Args:
        mesh, prop, up, units, progress: as for `animate`. Props and targets may have been moved since.
        clip: from `animate`, `update` or `load_clip`.
        beats: what `beats_of(clip)` gave, with any changes, or the path of that as JSON. By default, the clip's own.
        options: the other fields of `Request` that the clip was made with, such as stage and mano.

    Raises:
        HandfulError: one sentence on what is wrong with the input, or why the change cannot be made cleanly.
    """
    request = Request(clip.prompt, clip.seed, fps=clip.fps, **options)
    request = with_beats(request, beats_of(clip) if beats is None else load_beats(beats), clip)
    objects, wanted = read_mesh_set(mesh, Convention(up, units)), [prop] if isinstance(prop, str) else prop
    return update_selection(
        select(objects, request.prompt, wanted, request.stage, jointed=True), request, clip, progress
    )


def update_selection(selection: Selection, request: Request, clip: Clip, progress: Progress | None = None) -> Clip:
    """Update a clip of a file's props, with the file's other objects on the stage."""
    staged = replace(request, stage=selection.staged(request.stage))
    revised = update_subject(selection.subject, staged, clip, progress=progress).clip
    return revised.with_joints([selection.subject, *selection.props, *request.stage.props])


def animate_selection(selection: Selection, request: Request, progress: Progress | None = None) -> Clip:
    """Animate a file's props, with the file's other objects on the stage."""
    unit_notes = () if request.scale else check_units(selection.subject, selection.units_from)
    clip = animate_subject(selection.subject, replace(request, stage=selection.staged(request.stage)), progress)
    clip = clip.with_joints([selection.subject, *selection.props, *request.stage.props])
    return replace(clip, notes=(*selection.notes, *clip.notes, *unit_notes))


def grasps(
    mesh: Any,
    count: int = USUAL_COUNT,
    prompt: str = "",
    seed: int = 0,
    *,
    prop: str | Sequence[str] = (),
    up: str | None = None,
    units: str | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> GraspSet:
    """Return different ways to hold `mesh`, each of which can carry it. The same arguments give the same grasps.

    Args:
        mesh, prop, up, units, progress: as for `animate`.
        count: how many, from 1 to 32. Fewer come back, with a note, if the prop has no more that are good and differ.
        prompt: a purpose, a part or a hand, such as "to pour" or "by the rim, left hand". It may be empty.
        options: the other fields of `GraspRequest`: hand, hand_size, stage and mano.

    Returns:
        A sequence of grasps, the best first, in metres with Z up.

    Raises:
        HandfulError: one sentence on what is wrong with the input, or why no grasp was found.
    """
    request = GraspRequest(count, prompt, seed, **options)
    selection = select(read_mesh_set(mesh, Convention(up, units)), prompt, [prop] if isinstance(prop, str) else prop)
    return grasp_selection(selection, request, progress)


def grasp_selection(selection: Selection, request: GraspRequest, progress: Progress | None = None) -> GraspSet:
    """Grasp a file's prop, with the file's other objects on the stage."""
    unit_notes = check_units(selection.subject, selection.units_from)
    stage = request.stage or Stage()
    stage = replace(stage, objects=(*stage.objects, *selection.others))
    found = find_grasps(selection.subject, replace(request, stage=stage), progress)
    return replace(found, notes=(*selection.notes, *found.notes, *unit_notes))


def reconstruct(
    photo: Source, box: Box | None = None, *, progress: Progress | None = None, **options: Any
) -> Reconstruction:
    """Return the hand in a photo, and the object that it holds. The same arguments give the same result.

    Args:
        photo: the path of a JPEG, PNG, WebP, HEIC or TIFF file, a PIL image, or an (H, W, 3 or 4) array.
        box: (left, top, right, bottom) around the object, in pixels from the upright photo's top left.
        progress: called with the share done and what is being done.
        options: the other fields of `PhotoRequest`: clicks, mask, hand_number, hand_length, object_length, seed,
            alternatives, weights, models and mano.

    Returns:
        The alternatives, likeliest first, in metres in the camera's space. `camera_to_world` stands them upright.

    Raises:
        HandfulError: one sentence on what is wrong with the input, or what could not be found in the photo.
    """
    from .engine.photo.request import PhotoRequest
    from .engine.reconstruct import reconstruct as reconstruct_photo

    return reconstruct_photo(photo, PhotoRequest(box, **options), progress)
