"""The performer that the user has placed, and where a new one stands."""

from __future__ import annotations

from dataclasses import dataclass

import bpy
import numpy as np

from ...engine.arrays import UP, Array
from ...engine.request import Request
from ...engine.scene.obstacles import Obstacles, box_around
from ...engine.scene.performer import Performer
from ...engine.scene.scale import fitting_scale
from ...engine.scene.stage import Stage
from ...engine.scene.standing import Site, usual_performer
from ...engine.shot.validate import validate_subject
from .. import names
from ..character.mappings import character_of
from ..takes import history, store
from ..takes.record import Actor, Take
from .prop import PropObjects, find_prop, selected_objects
from .subject import read_subject
from .surroundings import read_stage
from .survey import CORNERS, Survey
from .units import metres_per_unit

# Metres, for an adult.
WORK_HEIGHT = 0.9  # of a top at which one stands to work
HIGHEST_SHELF = 2.4  # a surface that is further below a prop is another storey
LOWEST_TABLE = 0.3  # what carries a prop and is less tall does not reach the floor
TOUCH = 0.02  # a prop rests on what is this near
# Where the floor is looked for, in the performer's own space: widely enough for a chair to be the smaller part.
FLOOR_PROBES = np.array([(x, y, TOUCH) for x in np.linspace(-0.5, 0.5, 5) for y in np.linspace(0, 0.6, 5)])


@dataclass(frozen=True, eq=False)
class Footing:
    """Where a body stands."""

    floor: Array  # (3,) metres: on the floor, between the feet
    heading: float = 0.0  # as a Performer's
    size: float = 1.0


def find_performer(survey: Survey, near: Array, bodies: bool = False) -> bpy.types.Object | None:
    """Return the wire figure, as older files have them, that stands nearest to a point. With `bodies`, the bundled
    body counts as one.
    """
    figures = [obj for obj in survey.objects if names.role(obj) == "performer" or (bodies and names.BODY in obj)]
    return min(figures, key=lambda obj: np.linalg.norm(near - obj.matrix_world.translation), default=None)


def read_performer(scene: bpy.types.Scene, figure: bpy.types.Object) -> Performer:
    """Return the performer that a figure stands for.

    A performer is always upright, so any tilt of the figure is ignored.
    """
    matrix = np.array(figure.matrix_world)[:3]
    heading = np.arctan2(-matrix[0, 1], matrix[1, 1])
    size = float(np.linalg.norm(matrix[:, 2]))
    rise = WORK_HEIGHT * size if names.BODY in figure else 0.0
    return Performer(matrix[:, 3] * metres_per_unit(scene) + rise * UP, float(heading), size)


def remembered_performer(actor: Actor | Take) -> Performer | None:
    """Return where an actor stood, or a take's first one."""
    place = (actor.actors[0] if isinstance(actor, Take) else actor).place
    return Performer(np.array(place[:3]), place[3], place[4]) if place else None


def last_performer(takes: list[Take], prop: PropObjects) -> Performer | None:
    """Return where the performer stood in the prop's last take."""
    own = (take for take in reversed(history.in_shot(takes)) if take.moves(prop.roots))
    return next(filter(None, map(remembered_performer, own)), None)


def find_footing(context: bpy.types.Context, performer: Performer | None = None) -> Footing:
    """Return the floor under a performer, by default the selected prop's unseen one; without a prop, the 3D cursor."""
    selection = [obj for obj in selected_objects(context) if not character_of(context.scene, obj)]
    if not selection:
        return Footing(np.array(context.scene.cursor.location) * metres_per_unit(context.scene))
    context.view_layer.update()
    survey = Survey(context)
    prop = find_prop(survey, selection)
    subject = read_subject(context, prop, "IGNORE")
    validate_subject(subject)
    vertices = np.concatenate([piece.vertices for piece in subject.pieces])
    stage = read_stage(context, survey, prop, Request("", stage=Stage(performer=performer)))
    scenery = Obstacles.of((*stage.objects, *stage.background))
    performer = performer or last_performer(store.load(context.scene), prop) or _usual_performer(vertices, scenery)
    floor = _floor_height(performer, box_around(vertices), scenery)
    return Footing(np.r_[performer.position[:2], floor], performer.heading, performer.size)


def _usual_performer(vertices: Array, scenery: Obstacles) -> Performer:
    """Return the unseen performer of a prop with (N, 3) vertices."""
    size, (low, high) = fitting_scale(vertices, kind=None, stays_put=False), box_around(vertices)
    hull = np.where(CORNERS, high, low) / size
    usual = usual_performer(hull, low[2] / size)
    free = Site(scenery.rescaled(np.zeros(3), size), hull, usual).standpoint() or usual
    return Performer(size * free.position, free.heading, size)


def _floor_height(performer: Performer, box: Array, scenery: Obstacles) -> float:
    """Return the height of the floor beside a prop in a (2, 3) box.

    That is the surface under most of the performer, or else the foot of what the prop rests on, or else the height
    from which the prop is comfortable to work at.
    """
    size, base = performer.size, np.r_[box.mean(axis=0)[:2], box[0, 2]]
    probes = performer.position + size * FLOOR_PROBES @ performer.rotation.T
    met, points = scenery.crossings(probes, probes - size * HIGHEST_SHELF * UP)
    level = np.sort(np.where(met, points[:, 2], -np.inf))[len(probes) // 2]
    if np.isfinite(level):
        return float(level)
    low, high = scenery.boxes[:, 0], scenery.boxes[:, 1]
    under = ((low - TOUCH * size < base) & (base < high + TOUCH * size)).all(axis=1)
    foot = np.min(low[under, 2], initial=base[2])
    return float(foot if LOWEST_TABLE < (base[2] - foot) / size < HIGHEST_SHELF else base[2] - WORK_HEIGHT * size)
