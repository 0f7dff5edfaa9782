"""What a user might not expect of the way that the scene was read."""

from __future__ import annotations

from collections.abc import Iterator

import bpy
import numpy as np

from ...engine.request import Request
from ...engine.scene.mesh import Subject
from .. import names
from ..takes import history
from ..takes.record import Take
from .hands import usable_rigs
from .prop import ATTACHED_GAP, SUPPORT_HEIGHT, Prop, is_shown
from .subject import SelectedFaces
from .survey import Survey, diagonal, has_geometry
from .units import current_frame, time_stretch


def scene_notes(
    scene: bpy.types.Scene,
    survey: Survey,
    prop: Prop,
    loose: set[bpy.types.Object],
    takes: list[Take],
    request: Request,
) -> Iterator[str]:
    """`request` is complete, and the scene is at the clip's first frame."""
    if riders := [obj for obj in _riders(survey, prop) if obj not in loose]:
        yield f'"{riders[0].name}" seems to be on "{prop.name}", but stays behind unless you select it too.'
    if unseen := [obj for obj in prop.pieces if not obj.visible_get()]:
        yield f'"{unseen[0].name}" is hidden in the viewport but not in renders, so it counts as part of "{prop.name}".'
    if request.stage.performer and request.stage.performer.name:
        yield f'"{request.stage.performer.name}" is the performer, so press Transfer to put the clip on it.'
    previous = history.continued(takes, prop.roots, current_frame(scene))
    if previous and usable_rigs(scene, previous) and not request.starts:
        yield f'The earlier hands are the wrong size for "{prop.name}", so it has new ones.'
    if previous and request.starts and request.hand_size not in {1, previous.options["hand_size"]}:
        yield "Hand Size has no effect, since the hands go on from an earlier clip and keep their size."
    if (stretch := time_stretch(scene)) != 1:
        yield f"Time Stretching plays the clip at {float(1 / stretch):.0%} speed, as it does all of the scene's keys."


def mark_notes(subject: Subject, faces: SelectedFaces) -> Iterator[str]:
    marks = (piece.hold_here if faces == "HOLD_HERE" else piece.keep_clear for piece in subject.pieces)
    if faces != "IGNORE" and not any(mark is not None and mark.any() for mark in marks):
        yield f'No faces of "{subject.name}" are selected, so Selected Faces has no effect.'


def _riders(survey: Survey, prop: Prop) -> list[bpy.types.Object]:
    """Smaller objects that touch the prop and are centred over it, such as a lid or what a cup holds."""
    box = survey.box(prop.pieces)
    middles = (survey.low + survey.high) / 2
    riding = (
        (survey.gaps(box) <= ATTACHED_GAP * diagonal(box))
        & (np.linalg.norm(survey.high - survey.low, axis=1) < diagonal(box))
        & ((box[0] < middles) & (middles < box[1]))[:, :2].all(axis=1)
        & (survey.high[:, 2] > box[0, 2] + SUPPORT_HEIGHT * (box[1, 2] - box[0, 2]))
        & (survey.low[:, 2] > box[0, 2])
    )
    objects = (survey.objects[row] for row in np.flatnonzero(riding))
    return [
        obj for obj in objects if has_geometry(obj) and is_shown(obj) and not (obj in prop.members or names.role(obj))
    ]
