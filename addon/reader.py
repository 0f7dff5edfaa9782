"""Reading the scene into a Job."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import bpy
import numpy as np

from ..engine.errors import HandfulError
from ..engine.io.references import only_touches
from ..engine.request import Request
from ..engine.scene.mesh import Subject
from ..engine.scene.stage import Stage
from .job import Job, LinkIds, PropIds
from .order import Order
from .scene.assembly import Link
from .scene.linked import check_editable
from .scene.loose import loose_pieces
from .scene.mentions import MentionFinder, Mentions
from .scene.nameable import namesakes
from .scene.notes import mark_notes, scene_notes
from .scene.own_motion import own_path
from .scene.playback import as_keyed
from .scene.prop import PropObjects, check_has_size, check_keyable, find_prop
from .scene.request import with_performers
from .scene.stage import read_staging
from .scene.starts import StartReader, way_home
from .scene.subject import read_subject
from .scene.survey import CORNERS, Survey
from .scene.units import at_frame, current_frame, frame_rate, go_to_frame
from .takes import history, store
from .takes.cycles import before_cycles
from .takes.record import Hold, Take
from .takes.succession import Succession

LARGEST_SEED = 2**31 - 1  # that one of Blender's properties holds
SECONDS_NOTE = "Seconds has no effect, since the clip follows the prop's own motion."


def read_job(
    context: bpy.types.Context,
    selection: list[bpy.types.Object],
    start: int,
    order: Order,
    former: Sequence[bpy.types.Object] = (),
) -> Job:
    """Read what a clip from the frame `start` needs. `former` characters performed the take that it redraws."""
    scene, request = context.scene, replace(order.request, fps=frame_rate(context.scene), first_frame=start)
    check_editable(scene)
    if not 0 <= request.seed <= LARGEST_SEED:
        raise HandfulError(f"The seed must be from 0 to {LARGEST_SEED}.")
    context.view_layer.update()
    takes = store.load(scene)
    if order.following and selection:
        start, path = own_path(context, selection[0], takes, start, order.following)
        request = replace(request, path=path, seconds=None)
    with as_keyed(context, takes, selection), before_cycles(context, takes, start), at_frame(context, start):
        if order.following:
            go_to_frame(scene, start)  # the prop is where its keys say, even if the user has since nudged it
        survey = Survey(context)
        loose = loose_pieces(survey, takes, start)
        about_selection = order.following or order.posed or request.path or order.selected_faces != "IGNORE"
        finder = MentionFinder(context, survey, takes, loose, request.prompt, bool(order.following or request.path))
        mentions = finder.find(selection, request, may_reselect=not about_selection)
        for prop in mentions.handled:
            _check_movable(prop, mentions, request.prompt)
        subject = read_subject(context, mentions.subject, order.selected_faces)
        if order.posed:
            request = replace(request, grasp=order.posed.grasp(selection[0], scene), scale=order.posed.scale)
        if lifted := history.lifted_by_deleted_hand(scene, takes, mentions.subject.roots, start):
            request = _from_the_air(scene, request, *lifted)
        starts = StartReader(survey, Succession(takes, mentions.roots, start), mentions, subject, loose)
        request, characters = with_performers(context, request, starts, former)
        staging = read_staging(context, request, starts, takes)
        members = [obj for prop in staging.props for obj in prop.members]
        placed = (*members, *staging.objects, *(obj for prop in staging.props for obj in prop.left_behind))
        assemblies = [prop.assembly for prop in staging.props if prop.assembly and prop.assembly.is_mounted]
        links = {name: link for assembly in assemblies for name, link in assembly.links.items()}
        placed += tuple(link.node.object for link in links.values())
        return Job(
            subject=staging.subject,
            request=replace(
                request, stage=_unnamed(staging.stage, namesakes(staging.objects, request.prompt, mentions.subject))
            ),
            options=order.options(),
            start=start,
            props={prop.name: _ids(prop) for prop in staging.props},
            pieces={obj.name: obj.session_uid for prop in staging.props for obj in prop.pieces}
            | {name: link.object.session_uid for name, link in links.items()},
            links={name: _link_ids(link) for name, link in links.items()},
            bystanders={obj.name: _ids(PropObjects([obj], [obj], [obj], [obj], [])) for obj in staging.objects},
            matrices={obj.session_uid: np.array(obj.matrix_world) for obj in placed},
            stamp=store.stamp(scene),
            notes=[
                *scene_notes(survey, mentions.handled, {*loose, *members}),
                *starts.notes,
                *mark_notes(subject, order.selected_faces),
                *([SECONDS_NOTE] if order.following and order.request.seconds else []),
            ],
            characters={name: armature.session_uid for name, armature in characters.items()},
            rigs={name: dict(zip(rigs, _uids(rigs.values()))) for name, rigs in starts.rigs.items()},
            unsampled={obj.session_uid: frame for obj, frame in staging.unsampled.items()},
            follows=order.following is not None,
        )


def job_for(
    context: bpy.types.Context, request: Request, props: Mapping[str, Mapping[str, list[bpy.types.Object]]]
) -> Job:
    """Return a job with which to bake, at the current frame, a clip that was drawn from another copy of the props.

    `props` has, by the clip's names for each prop and for each of its pieces, the objects. The subject comes first.
    """
    context.view_layer.update()
    survey = Survey(context)
    found = {name: find_prop(survey, [obj for each in own.values() for obj in each]) for name, own in props.items()}
    for name, prop in found.items():
        if apart := [obj for each in props[name].values() for obj in each if obj not in prop.members]:
            raise HandfulError(f"The prop cannot include {apart[0].name!r}, which is too far from the rest of it.")
    return Job(
        subject=Subject(next(iter(props)), ()),
        request=request,
        options=Order(request).options(),
        start=current_frame(context.scene),
        props={name: _ids(prop) for name, prop in found.items()},
        pieces={name: objects[0].session_uid for own in props.values() for name, objects in own.items()},
        bystanders={},
        matrices={obj.session_uid: np.array(obj.matrix_world) for prop in found.values() for obj in prop.members},
        stamp=store.stamp(context.scene),
        notes=[],
    )


def _unnamed(stage: Stage, objects: set[bpy.types.Object]) -> Stage:
    """Return a stage on which some objects are only obstacles, which the prompt cannot mean."""
    hidden = {obj.name for obj in objects}
    kept, unnamed = ([mesh for mesh in stage.objects if (mesh.name in hidden) == wanted] for wanted in (False, True))
    return replace(stage, objects=tuple(kept), background=(*stage.background, *unnamed))


def _check_movable(prop: PropObjects, mentions: Mentions, prompt: str) -> None:
    """Refuse a prop that cannot be keyed, unless it may need no keys: it is only touched, or has moving parts."""
    for root in prop.roots:
        check_has_size(root)
        try:
            check_keyable(root)
        except HandfulError:
            others = [each.name for each in mentions.props[1:]]
            is_mounted = prop.assembly and prop.assembly.is_mounted
            if not (is_mounted or only_touches(prompt, mentions.subject.name, others, prop.name)):
                raise


def _from_the_air(scene: bpy.types.Scene, request: Request, take: Take, hold: Hold) -> Request:
    """Return a request whose new hand starts with the prop in it. Its table and place are still the take's."""
    if take.table_height is None or request.path or request.stage.mid_air or request.stage.table_height is not None:
        return request
    stage = replace(request.stage, table_height=take.table_height)
    return replace(request, in_hand=True, home=way_home(scene, hold), stage=stage)


def _ids(prop: PropObjects) -> PropIds:
    return PropIds(*map(_uids, (prop.selection, prop.roots, prop.pieces, prop.left_behind)))


def _link_ids(link: Link) -> LinkIds:
    node, mesh = link.node, link.mesh
    corners = np.where(CORNERS, mesh.vertices.max(axis=0), mesh.vertices.min(axis=0))
    uids = _uids([link.object, node.object])
    return LinkIds(uids[0], uids[1], node.bone, node.world, node.local, corners, mesh.parent, mesh.joint)


def _uids(objects: Iterable[bpy.types.Object]) -> list[int]:
    return [obj.session_uid for obj in objects]
