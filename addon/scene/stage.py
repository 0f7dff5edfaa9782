"""The props and the obstacles of a clip for the engine, each with its motion."""

from __future__ import annotations

from dataclasses import dataclass, replace

import bpy
import numpy as np

from ...engine.arrays import Array, transform
from ...engine.errors import HandfulError
from ...engine.outline import outline
from ...engine.request import Request
from ...engine.scene.mesh import Subject
from ...engine.scene.obstacles import box_around
from ...engine.scene.physics import Physics
from ...engine.scene.stage import Stage
from .. import names
from ..takes.record import Take
from .geometry import may_instance
from .mentions import Mentions
from .motion import MotionReader, OverriddenKeys
from .performer import last_performer
from .physics import read_physics
from .prop import PropObjects
from .starts import StartReader
from .subject import read_subject
from .surroundings import is_scenery, own_body, reach, read_surroundings, with_objects
from .survey import CORNERS, Survey, has_geometry
from .units import metres_per_unit

FLIES = 1.0  # how far a thrown prop may go past the region of the hands and its target, in widths of that region


@dataclass(frozen=True, eq=False)
class Staging:
    subject: Subject
    stage: Stage
    props: list[PropObjects]  # the subject, and the others that were read as props
    objects: list[bpy.types.Object]  # the rest of those that the prompt may mean
    unsampled: dict[bpy.types.Object, int]  # as in MotionReader


def read_staging(context: bpy.types.Context, request: Request, starts: StartReader, takes: list[Take]) -> Staging:
    """Read all that the clip may handle or meet. The request has its performers, and the scene is at its start."""
    survey, mentions, stage = starts.survey, starts.mentions, request.stage
    handled = [*mentions.handled, *starts.held]
    subjects = {mentions.subject.name: starts.subject}
    for prop in (*mentions.props[1:], *starts.held):
        try:
            subjects[prop.name] = read_subject(context, prop, "IGNORE")
        except HandfulError:  # marks that cannot work do no harm on a target
            if prop in mentions.handled:
                raise
    props = [prop for prop in (*mentions.props, *starts.held) if prop.name in subjects]
    # A character that stands where the performer does, or did in the prop's last take, is no obstacle.
    performers = (stage.performer or last_performer(takes, mentions.subject), *stage.partners)
    ignored = {obj for performer in performers for obj in own_body(survey, performer)}
    ignored.update(member for prop in props for member in prop.members)

    is_keyed = mentions.subject in mentions.handled and not request.path
    overridden = OverriddenKeys(takes, starts.succession, mentions.subject.roots if is_keyed else ())
    reader = MotionReader(context, survey, request, overridden)
    movers = [obj for obj in reader.animated if obj in survey and obj not in ignored and _is_solid(obj)]
    # All of a prop that is handled goes with its root, and any piece of a target may move by itself.
    leads = {piece: prop.roots[0] if prop in handled else piece for prop in props for piece in prop.pieces}
    followed = mentions.subject.roots if request.path else []  # its path is its motion
    motions = reader.read({*leads.values()}.difference(followed))
    region = reach(request, [_span(survey, prop, motions) for prop in props if prop in (props[0], *handled)])
    region = _with_flights(survey, request, mentions, region)
    arriving = reader.read(sorted(filter(is_scenery, movers), key=lambda obj: obj.name), region)

    boxes = [survey.box(prop.pieces) for prop in (props[0], *mentions.handled)]
    boxes += [survey.box([character]) for character in mentions.characters]
    unread = "" if mentions.outline else request.prompt  # an outline has already given all that the prompt names
    nameable, background = read_surroundings(context, survey, unread, boxes, region, ignored, arriving)
    for meshes in (nameable, background):
        meshes.update({obj: replace(meshes[obj], motion=arriving[obj]) for obj in arriving if obj in meshes})
    by_name = {piece.name: motions.get(lead) for piece, lead in leads.items()}
    subject, *others = (_moving(subjects[prop.name], by_name) for prop in props)
    stage = replace(
        stage,
        physics=read_physics(context.scene) if stage.physics == Physics() else stage.physics,
        props=(*stage.props, *(each for each in others if not _is_plain(each))),
        objects=(*stage.objects, *(each.pieces[0] for each in others if _is_plain(each))),
    )
    watched = {*movers, *(piece for prop in props if prop not in handled for piece in prop.pieces)}
    unsampled = {obj: frame for obj, frame in reader.unsampled.items() if obj in watched}
    return Staging(subject, with_objects(stage, nameable, background), props, list(nameable), unsampled)


def _with_flights(survey: Survey, request: Request, mentions: Mentions, region: Array) -> Array:
    """Return a (2, 3) region in metres, widened to all that a prop can hit if the prompt lets one fly."""
    unit = metres_per_unit(survey.scene)
    targets = [np.clip(region.mean(axis=0), *survey.box(each.pieces) * unit) for each in mentions.targets]
    wider = box_around(np.array([*region, *targets]), FLIES * np.ptp(region, axis=0).min())
    if not ((survey.gaps(region / unit) > 0) & (survey.gaps(wider / unit) == 0)).any():
        return region
    try:
        read = mentions.outline or outline(request.prompt, mentions.subject.name, [], {}, request.fps)
    except HandfulError:  # it may name a thing by what it is
        return wider if request.prompt.strip() else region
    return wider if read.flies else region


def _is_solid(obj: bpy.types.Object) -> bool:
    return (has_geometry(obj) or may_instance(obj)) and not names.role(obj)


def _span(survey: Survey, prop: PropObjects, motions: dict[bpy.types.Object, Array]) -> Array:
    """Return (N, 3) points, in metres: the two corners of a prop's box, and where its corners go by themselves."""
    box = survey.box(prop.pieces) * metres_per_unit(survey.scene)
    motion = motions.get(prop.roots[0], np.empty((0, 4, 4)))
    return np.r_[box, transform(motion, np.where(CORNERS, box[1], box[0])).reshape(-1, 3)]


def _moving(subject: Subject, motions: dict[str, Array | None]) -> Subject:
    """Return a prop with its motion. A piece that is a bone's share of a mesh goes with the first."""
    own = {piece.name: motions[piece.name] for piece in subject.pieces if piece.name in motions}
    if all(motion is None for motion in own.values()):
        return subject
    return replace(
        subject,
        pieces=tuple(replace(piece, motion=own.get(piece.name, next(iter(own.values())))) for piece in subject.pieces),
    )


def _is_plain(subject: Subject) -> bool:
    """Return whether a prop is one mesh of its own name, and nothing more."""
    return [piece.name for piece in subject.pieces] == [subject.name] and subject.working_end is None
