"""A request, completed from the scene: its frame rate, the stage, and the hands of an earlier clip."""

from __future__ import annotations

from dataclasses import replace

import bpy
import numpy as np

from ...engine.request import HandStart, Request
from ...engine.stage import EASY_REACH
from ..takes import history
from ..takes.record import Take
from .hands import read_pose, read_scale, usable_rigs
from .performer import find_performer, read_performer, remembered_performer
from .prop import Prop
from .surroundings import read_surroundings
from .survey import Survey, gap
from .units import frame_rate, metres_per_unit, rescaled

HAND_LENGTH = 0.2  # metres
FURTHEST_REACH = 1.5 * EASY_REACH  # for a prop beyond this, a performer that the user has not placed steps up to it


def complete(context: bpy.types.Context, survey: Survey, prop: Prop, takes: list[Take], request: Request) -> Request:
    """What the request itself says comes first. The scene must be at the clip's first frame."""
    scene, stage = context.scene, request.stage
    figure = find_performer(survey, survey.box(prop.pieces).mean(axis=0))
    stage = replace(
        stage,
        performer=stage.performer or (read_performer(scene, figure) if figure else None),
        objects=stage.objects + read_surroundings(context, survey, prop, request.prompt),
    )
    request = replace(request, fps=frame_rate(scene), stage=stage)
    previous = history.continued(takes, prop.roots, scene.frame_current)
    return _continue(scene, survey, prop, takes, previous, request) if previous else request


def _continue(
    scene: bpy.types.Scene, survey: Survey, prop: Prop, takes: list[Take], previous: Take, request: Request
) -> Request:
    unit, stage, starts = metres_per_unit(scene), request.stage, []
    box = survey.box(prop.pieces) * unit
    for side, rig in usable_rigs(scene, previous).items():
        start = HandStart(side, *read_pose(scene, rig))
        scale = read_scale(scene, rig)
        take, hold = history.hold_at(takes, rig, side, scene.frame_current) or (None, None)
        if take and not take.moves(prop.roots):
            start = replace(start, holding="another prop" if any(take.roots) else "nothing")
        # The user may have taken the prop away since.
        elif take and hold and gap(box, np.array([start.wrist_position] * 2)) <= HAND_LENGTH * scale:
            start = replace(start, holding="this prop")
            if (root := take.roots[0]) and root in prop.roots:
                home = rescaled(np.array(hold.home) @ np.linalg.inv(root.matrix_world), unit)
                request = replace(request, home=home)
                stage = replace(stage, table_height=take.table_height, mid_air=take.table_height is None)
        starts.append(start)
        request = replace(request, scale=scale)
    if starts and stage.performer is None and (performer := remembered_performer(previous)):
        distance = gap(box[:, :2], np.array([performer.position[:2]] * 2))
        if distance <= FURTHEST_REACH * performer.size or any(start.holding != "nothing" for start in starts):
            stage = replace(stage, performer=performer)
    return replace(request, stage=stage, starts=tuple(starts))
