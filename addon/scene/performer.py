"""The performer that the user has placed."""

from __future__ import annotations

import bpy
import numpy as np

from ...engine.arrays import Array
from ...engine.request import Request
from ...engine.scene.obstacles import Obstacles
from ...engine.scene.performer import EASY_REACH, Performer
from ...engine.scene.scale import fitting_scale
from ...engine.scene.standing import Site
from ...engine.shot.validate import validate_subject
from .. import names
from ..takes import history, store
from ..takes.record import Actor, Take
from .prop import PropObjects, find_prop, selected_objects
from .subject import read_subject
from .surroundings import read_stage
from .survey import CORNERS, Survey
from .units import metres_per_unit


def find_performer(survey: Survey, near: Array) -> bpy.types.Object | None:
    """Return the performer that stands nearest to a point."""
    figures = [obj for obj in survey.objects if names.role(obj) == "performer"]
    return min(figures, key=lambda obj: np.linalg.norm(near - obj.matrix_world.translation), default=None)


def read_performer(scene: bpy.types.Scene, figure: bpy.types.Object) -> Performer:
    """Return the performer that a figure stands for.

    A performer is always upright, so any tilt of the figure is ignored.
    """
    matrix = np.array(figure.matrix_world)[:3]
    heading = np.arctan2(-matrix[0, 1], matrix[1, 1])
    return Performer(matrix[:, 3] * metres_per_unit(scene), float(heading), float(np.linalg.norm(matrix[:, 2])))


def remembered_performer(actor: Actor | Take) -> Performer | None:
    """Return where an actor stood, or a take's first one."""
    place = (actor.actors[0] if isinstance(actor, Take) else actor).place
    return Performer(np.array(place[:3]), place[3], place[4]) if place else None


def last_performer(takes: list[Take], prop: PropObjects) -> Performer | None:
    """Return where the performer stood in the prop's last take."""
    own = (take for take in reversed(history.in_shot(takes)) if take.moves(prop.roots))
    return next(filter(None, map(remembered_performer, own)), None)


def usual_performer(context: bpy.types.Context) -> Performer:
    """Return where the selected prop's performer stands if the user places none; without one, at the 3D cursor."""
    unit = metres_per_unit(context.scene)
    selection = selected_objects(context)
    if not selection:
        return Performer(np.array(context.scene.cursor.location) * unit)
    context.view_layer.update()
    survey = Survey(context)
    prop = find_prop(survey, selection)
    if performer := last_performer(store.load(context.scene), prop):
        return performer
    subject = read_subject(context, prop, "IGNORE")
    validate_subject(subject)
    vertices = np.concatenate([piece.vertices for piece in subject.pieces])
    size = fitting_scale(vertices, kind=None, stays_put=False)
    low, high = vertices.min(axis=0), vertices.max(axis=0)
    x, y, _ = (low + high) / 2
    usual = Performer(np.array([x, y + EASY_REACH * size, low[2]]), size=size)
    stage = read_stage(context, survey, prop, Request(""))
    scenery, hull = Obstacles.of((*stage.objects, *stage.background), scale=size), np.where(CORNERS, high, low) / size
    free = Site(scenery, hull, Performer(usual.position / size)).standpoint()
    return Performer(size * free.position, free.heading, size) if free else usual
