"""What is read from the scene to find grasps. It holds no Blender data, so it outlives an undo or a deletion."""

from __future__ import annotations

from dataclasses import dataclass, replace

import bpy

from ...engine.errors import HandfulError
from ...engine.reference.request import GraspRequest
from ...engine.request import Request
from ...engine.scene.mesh import Subject
from ...engine.scene.stage import Stage
from ..scene.linked import check_editable
from ..scene.loose import loose_pieces
from ..scene.notes import mark_notes
from ..scene.performer import find_performer, read_performer
from ..scene.prop import PropObjects, find_prop, selected_objects
from ..scene.subject import SelectedFaces, read_subject
from ..scene.surroundings import read_stage
from ..scene.survey import Survey
from ..scene.units import current_frame
from ..takes import store


@dataclass(frozen=True, eq=False)
class GraspJob:
    subject: Subject
    request: GraspRequest  # with all that the scene adds to it
    pieces: list[int]  # by `session_uid`
    notes: list[str]

    def objects(self, scene: bpy.types.Scene) -> list[bpy.types.Object]:
        """Return the prop's objects, or raise if one has left the scene."""
        found = [obj for obj in scene.objects if obj.session_uid in self.pieces]
        if len(found) < len(self.pieces):
            raise HandfulError(f'"{self.subject.name}" left the scene before its grasps were ready.')
        return found


def prepare(context: bpy.types.Context, request: GraspRequest, faces: SelectedFaces = "IGNORE") -> GraspJob:
    """Return the job for the selection at the current frame. The scene fills in what the request leaves open."""
    scene, stage = context.scene, request.stage or Stage()
    check_editable(scene)
    context.view_layer.update()
    survey = Survey(context)
    prop = prop_of(context, survey, selected_objects(context))
    subject = read_subject(context, prop, faces)
    figure = find_performer(survey, survey.box(prop.pieces).mean(axis=0), bodies=True)
    stage = replace(stage, performer=stage.performer or (read_performer(scene, figure) if figure else None))
    stage = read_stage(context, survey, prop, Request(request.prompt, hand_size=request.hand_size, stage=stage))
    pieces = [obj.session_uid for obj in prop.pieces]
    return GraspJob(subject, replace(request, stage=stage), pieces, list(mark_notes(subject, faces)))


def prop_of(context: bpy.types.Context, survey: Survey, selection: list[bpy.types.Object]) -> PropObjects:
    """Return the prop that a selection belongs to, without the pieces that a take has taken off it."""
    return find_prop(survey, selection, loose_pieces(survey, store.load(context.scene), current_frame(context.scene)))
