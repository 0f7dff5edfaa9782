"""A request, completed from the scene: its frame rate, the stage, and the hands of an earlier clip."""

from __future__ import annotations

from dataclasses import replace

import bpy
import numpy as np

from ...engine.arrays import Array
from ...engine.errors import HandfulError
from ...engine.request import HandStart, Request
from ...engine.scene.mesh import Subject
from ...engine.scene.performer import EASY_REACH, FURTHEST, Performer
from ...engine.scene.scale import fitting_scale
from ...engine.shot.validate import validate_subject
from ..character.casting import Cast, cast_character, contact_seconds
from ..takes import history
from ..takes.record import Take
from .hands import mano_of, read_lowest, read_pose, read_scale, usable_rigs
from .performer import find_performer, last_performer, read_performer, remembered_performer
from .prop import Prop
from .surroundings import read_stage
from .survey import Survey, gap
from .units import current_frame, frame_rate, metres_per_unit, rescaled

HAND_LENGTH = 0.2  # metres
SAME_HEIGHT = 0.002  # metres: a prop that was put down rests about this near to the table
FURTHEST_REACH = 1.5 * EASY_REACH  # for a prop beyond this, a performer that the user has not placed steps up to it
LEVEL = 0.3  # likewise for one that is this far above or below their table


def complete(
    context: bpy.types.Context, survey: Survey, prop: Prop, subject: Subject, takes: list[Take], request: Request
) -> Request:
    """What the request itself says comes first. The scene must be at the clip's first frame."""
    scene, stage = context.scene, request.stage
    request = replace(request, fps=frame_rate(scene))
    figure = find_performer(survey, survey.box(prop.pieces).mean(axis=0))
    cast = None if stage.performer else cast_character(context, survey, prop, request, unasked=figure is None)
    if cast:
        stage = replace(stage, performer=cast.performer(contact_seconds(request)))
    elif figure:
        stage = replace(stage, performer=stage.performer or read_performer(scene, figure))
    request = replace(request, stage=stage)
    previous = history.continued(takes, prop.roots, current_frame(scene))
    if previous and (previous.moves(prop.roots) or _could_handle(scene, previous, subject)):
        request = _continue(scene, survey, prop, takes, previous, request)
    request = _for_character(request, cast) if cast else request
    last = last_performer(takes, prop)
    return replace(request, stage=read_stage(context, survey, prop, request, request.path is None, last))


def _for_character(request: Request, cast: Cast) -> Request:
    """The hands get the size of the character's. A prop that is already in one goes on from where the body is now."""
    stage = replace(request.stage, performer=cast.performer(contact_seconds(request)))
    return replace(request, stage=stage, scale=request.scale or cast.hand_scale * request.hand_size)


def _could_handle(scene: bpy.types.Scene, previous: Take, subject: Subject) -> bool:
    """Hands that were scaled to the default cube are of no use for an apple, nor real ones for the cube."""
    validate_subject(subject)
    vertices = np.concatenate([piece.vertices for piece in subject.pieces])
    scales = (read_scale(scene, rig) / previous.options["hand_size"] for rig in usable_rigs(scene, previous).values())
    return all(fitting_scale(vertices / scale, kind=None, stays_put=True) == 1 for scale in scales)


def _continue(
    scene: bpy.types.Scene, survey: Survey, prop: Prop, takes: list[Take], previous: Take, request: Request
) -> Request:
    unit, stage, starts = metres_per_unit(scene), request.stage, []
    box = survey.box(prop.pieces) * unit
    for side, rig in usable_rigs(scene, previous).items():
        start = HandStart(side, *read_pose(scene, rig))
        scale = read_scale(scene, rig)
        take, hold = history.hold_at(takes, rig, side, current_frame(scene)) or (None, None)
        carried = hold.objects if hold else []
        if carried and not set(carried) & {*prop.roots, *prop.selection}:
            start = replace(start, holding="another prop")
        # The user may have taken the prop away since.
        elif take and hold and carried and gap(box, np.array([start.wrist_position] * 2)) <= HAND_LENGTH * scale:
            start = replace(start, holding="this prop")
            if (root := hold.piece or take.roots[0]) and root in prop.roots:
                home = rescaled(np.array(hold.home) @ np.linalg.inv(root.matrix_world), unit)
                request = replace(request, home=home)
                stage = replace(stage, table_height=take.table_height, mid_air=take.table_height is None)
        starts.append(start)
        request = replace(request, scale=scale, mano=mano_of(rig, request.mano))
    if starts and stage.table_height is None and not stage.mid_air:
        stage = replace(stage, table_height=_table_under_hands(scene, previous, box))
    if starts and stage.performer is None and (performer := remembered_performer(previous)):
        holding = {start.holding for start in starts} - {"nothing"}
        distance = gap(box, np.array([performer.landmark("chest")] * 2))
        if holding == {"another prop"} and distance > FURTHEST * performer.size:
            raise HandfulError(
                f'"{prop.name}" is out of reach while a hand holds another prop, so put that down first.'
            )
        if holding or _is_at_hand(performer, box):
            stage = replace(stage, performer=performer, performer_may_move=True)
    return replace(request, stage=stage, starts=tuple(starts))


def _table_under_hands(scene: bpy.types.Scene, previous: Take, box: Array) -> float | None:
    """A table level with a prop on a shelf would bury hands that wait below it. None where it would not."""
    lowest = min(read_lowest(scene, rig) for rig in usable_rigs(scene, previous).values())
    table = lowest if previous.table_height is None else previous.table_height
    return table if max(lowest, table + SAME_HEIGHT) < box[0, 2] else None


def _is_at_hand(performer: Performer, box: Array) -> bool:
    """Whether a prop is near a performer, in front of them, and at about the height at which they work."""
    distance = gap(box[:, :2], np.array([performer.position[:2]] * 2))
    ahead = (box.mean(axis=0) - performer.position) @ performer.forward
    rise = max(box[0, 2] - performer.position[2], performer.position[2] - box[1, 2])
    return bool(distance <= FURTHEST_REACH * performer.size and ahead > 0 and rise <= LEVEL * performer.size)
