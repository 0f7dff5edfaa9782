"""What a user might not expect of the way that the scene was read."""

from __future__ import annotations

from collections.abc import Collection, Iterator

import bpy
import numpy as np

from ...engine.scene.mesh import Subject
from .. import names
from .prop import ATTACHED_GAP, SUPPORT_HEIGHT, PropObjects, is_shown
from .subject import SelectedFaces
from .survey import Survey, diagonal, has_geometry
from .units import time_stretch


def scene_notes(survey: Survey, props: list[PropObjects], apart: Collection[bpy.types.Object]) -> Iterator[str]:
    """Yield notes on how the scene was read.

    `props` are those that are handled. Objects that stand `apart` are known to be no part of them.
    """
    scene = survey.scene
    for prop in props:
        if riders := [obj for obj in _riders(survey, prop) if obj not in apart]:
            yield f'"{riders[0].name}" seems to be on "{prop.name}", but stays behind unless you select it too.'
        if unseen := [obj.name for obj in prop.pieces if not obj.visible_get()]:
            yield f'"{unseen[0]}" is hidden in the viewport but not in renders, so it counts as part of "{prop.name}".'
    if (stretch := time_stretch(scene)) != 1:
        yield f"Time Stretching plays the clip at {float(1 / stretch):.0%} speed, as it does all of the scene's keys."


def mark_notes(subject: Subject, faces: SelectedFaces) -> Iterator[str]:
    marks = (piece.hold_here if faces == "HOLD_HERE" else piece.keep_clear for piece in subject.pieces)
    if faces != "IGNORE" and not any(mark is not None and mark.any() for mark in marks):
        yield f'No faces of "{subject.name}" are selected, so Selected Faces has no effect.'


def _riders(survey: Survey, prop: PropObjects) -> list[bpy.types.Object]:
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
