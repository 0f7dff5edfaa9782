"""From the last take, as the user has left it, to the job that solves it again."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import bpy
from mathutils import Matrix

from ...engine.clip import Clip
from ...engine.errors import HandfulError
from ...engine.hand.choice import Mano
from ...engine.io.sheet_file import Json, load_beats, parse_beats, with_beats, with_sheet
from ...engine.request import Request
from ...engine.sheet import BeatSheet, SheetStep
from ..job import Job
from ..order import Order
from ..reader import read_job
from ..scene.linked import check_editable
from ..scene.units import at_frame, go_to_frame
from ..takes import store
from ..takes.rows import shows
from .changes import is_as_keyed, read_changes
from .reading import directed_take, read_beats
from .retiming import is_only_retimed, retime_keys
from .sheet import read_sheet


@dataclass(frozen=True)
class Direction:
    """What an update is asked for, besides all that the user has changed in the panel and the scene."""

    step: int | None = None  # counted from 0; None is the selected one
    note: str = ""  # on that step
    reseeds: Literal["", "seed", "grasp_seed"] = ""  # which of that step's seeds changes
    seed: int | None = None  # what it changes to; None is the next
    beats: str = ""  # a sheet as JSON, or its file, which takes the place of the panel's and the markers'
    is_pinning: bool = False


def prepare_update(
    context: bpy.types.Context, direction: Direction, models: Path | None = None, mano: Mano | None = None
) -> Job | None:
    """Return the job that updates the last take; or None if its beats had only to be moved, which is then done."""
    scene = context.scene
    check_editable(scene)
    context.view_layer.update()
    take = directed_take(takes := store.load(scene))
    beats = read_beats(scene, take)
    request = Request(
        take.prompt,
        take.seed,
        fps=beats.fps,
        first_frame=take.start,
        source=take.source_choice,
        models=models,
        mano=mano,
    )
    sheet = (
        with_beats(request, read_json(direction.beats), beats).sheet
        if direction.beats
        else read_sheet(scene, take, beats)
    )
    assert sheet
    sheet = _amended(_with_words(sheet, beats), direction, scene.handful_steps.active if shows(scene, take) else 0)
    if any(step.notes for step in sheet.steps):
        from ...engine.direct.inputs import with_times_pinned  # which a dragged marker need not wait for

        sheet = with_times_pinned(sheet, request, beats)
    if not direction.is_pinning and is_only_retimed(scene, takes, take, beats, sheet) and is_as_keyed(context, take):
        retime_keys(context, takes, take, beats, sheet, mano)
        return None
    changes = read_changes(context, take, mano, direction.is_pinning)
    if direction.is_pinning and not (changes.pins or changes.earlier.moves):
        raise HandfulError("Nothing is posed or selected, so move a wrist, an elbow, a finger or the prop first.")
    anew = {(pin.of, pin.frame, pin.side, pin.performer, pin.part) for pin in changes.pins}
    poses = (pin for pin in sheet.poses if (pin.of, pin.frame, pin.side, pin.performer, pin.part) not in anew)
    request = with_sheet(request, replace(sheet, poses=(*poses, *changes.pins)))
    selection = [obj for obj in take.selection if obj and obj.name in context.view_layer.objects]
    with at_frame(context, take.start):
        go_to_frame(scene, take.start)
        for obj, place in changes.places.items():
            obj.matrix_world = Matrix(place)
        try:
            job = read_job(
                context,
                selection,
                take.start,
                Order.of(take, request),
                [a.character for a in take.actors if a.character],
            )
        finally:
            go_to_frame(scene, take.start)
    return replace(job, earlier=changes.earlier)


def read_json(text: str) -> Json:
    """Return a beat sheet that an operator was given, as JSON or as its file."""
    return parse_beats(text) if text.lstrip().startswith("{") else load_beats(bpy.path.abspath(text))


def _with_words(sheet: BeatSheet, clip: Clip) -> BeatSheet:
    """Return a sheet with the clip's words, if its steps have none."""
    if any(step.words for step in sheet.steps):
        return sheet
    if len(sheet.steps) > len(clip.steps):
        raise HandfulError(f"The beats are for {len(sheet.steps)} steps, and the take has {len(clip.steps)}.")
    lines = (*sheet.steps, *[SheetStep("")] * len(clip.steps))
    return replace(sheet, steps=tuple(replace(line, words=step.words) for line, step in zip(lines, clip.steps)))


def _amended(sheet: BeatSheet, direction: Direction, selected: int) -> BeatSheet:
    if not (direction.note.strip() or direction.reseeds):
        return sheet
    number, steps = selected if direction.step is None else direction.step, list(sheet.steps)
    if not 0 <= number < len(steps):
        raise HandfulError(f"There is no step {number + 1}; the take has {len(steps)}.")
    step = steps[number]
    seeds: dict[str, Any] = {
        name: getattr(step, name) + 1 if direction.seed is None else direction.seed
        for name in filter(None, [direction.reseeds])
    }
    steps[number] = replace(step, notes=(*step.notes, *filter(None, [direction.note.strip()])), **seeds)
    return replace(sheet, steps=tuple(steps))
