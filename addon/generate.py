"""From the selection and a request to keyframes: read the scene, run the engine, bake."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import bpy
import numpy as np

from ..engine.errors import HandfulError
from ..engine.hand.choice import Mano
from ..engine.request import Request
from .job import Job
from .order import Order
from .scene.grasp import Posed, posed_rigs, read_grasp, take_grasp
from .scene.hands import read_scale
from .scene.linked import check_editable
from .scene.loose import loose_pieces
from .scene.notes import mark_notes, scene_notes
from .scene.own_motion import Following, own_path, take_path
from .scene.performer import remembered_performer
from .scene.playback import as_keyed, check_continuable
from .scene.prop import find_prop, selected_objects
from .scene.request import complete
from .scene.subject import SelectedFaces, read_subject
from .scene.survey import Survey
from .scene.units import at_frame, current_frame, go_to_frame, metres_per_unit, rescaled
from .takes import history, store
from .takes.record import Hold, Take

if TYPE_CHECKING:
    from ..engine.clip import Clip

LARGEST_SEED = 2**31 - 1  # that one of Blender's properties holds
SECONDS_NOTE = "Seconds has no effect, since the clip follows the prop's own motion."
Keep = Literal["NOTHING", "GRASP", "MOTION"]


def generate(context: bpy.types.Context, request: Request) -> Clip:
    """Animate the selection from the current frame, and block until it is baked.

    The scene gives the frame rate, the stage and any hands to continue. If this raises, the scene is unchanged.
    """
    return run(context, prepare(context, request))


def run(context: bpy.types.Context, job: Job) -> Clip:
    from ..engine.animate import animate
    from .bake.take import bake
    from .scene.movers import checked_among_movers

    clip = checked_among_movers(context, job, animate(job.subject, job.request))
    bake(context, job, clip)
    return replace(clip, notes=tuple(store.load(context.scene)[-1].notes))


def prepare(
    context: bpy.types.Context,
    request: Request,
    selected_faces: SelectedFaces = "IGNORE",
    following: Following | None = None,
) -> Job:
    """With `following`, the prop keeps its own motion. Posed hands that are selected give the grasp."""
    scene, selection = context.scene, selected_objects(context)
    order = Order(request, selected_faces, following)
    if rigs := selection and posed_rigs(context, store.load(scene)):
        context.view_layer.update()
        order = replace(order, posed=Posed.on(selection[0], scene, read_grasp(scene, rigs), read_scale(scene, rigs[0])))
    job = _read(context, selection, current_frame(scene), order)
    return replace(job, posed=[rig.session_uid for rig in rigs or ()])


def prepare_another_take(
    context: bpy.types.Context,
    seed: int | None = None,
    models: Path | None = None,
    mano: Mano | None = None,
    keep: Keep = "NOTHING",
) -> Job:
    """The last take's request with another seed, on its prop and from its start.

    A take does not remember its `models` or its `mano`, since the file would then hold a path of the user's machine.
    """
    takes = store.load(context.scene)
    take = history.latest(takes)
    if take is None:
        raise HandfulError("There is no take to redraw yet, so generate one first.")
    selection = [obj for obj in take.selection if obj and obj.name in context.view_layer.objects]
    if not selection:
        raise HandfulError("The last take's prop is no longer in the scene.")
    if seed is None:
        seed = (max(other.seed for other in [take, *history.alternatives(takes, take)]) + 1) % (LARGEST_SEED + 1)
    order = Order.of(take, Request(take.prompt, seed, source=take.source_choice, models=models, mano=mano))
    job = _read(context, selection, take.start, order)
    if keep == "NOTHING":
        return _with_the_users_hand(context.scene, job, take)
    with as_keyed(context, takes, selection):
        return _keeping(context, job, take, selection[0], keep)


def _with_the_users_hand(scene: bpy.types.Scene, job: Job, take: Take) -> Job:
    """Another seed may choose the other hand, unless the user has worked on this one."""
    from .bake.reuse import own_rigs
    from .changes.hands import is_customised

    rig = own_rigs(scene, take).get(take.moved[0]) if len(take.moved) == 1 else None
    if rig is None or job.request.hand != "auto" or job.request.grasp or not is_customised(scene, rig):
        return job
    return replace(job, request=replace(job.request, hand=take.moved[0]))


def _keeping(context: bpy.types.Context, job: Job, take: Take, obj: bpy.types.Object, keep: Keep) -> Job:
    """What is kept comes from the scene, so it has the user's edits."""
    request = replace(job.request, source="auto")
    if request.stage.performer is None:
        stage = replace(request.stage, performer=remembered_performer(take), performer_may_move=True)
        request = replace(request, stage=stage)
    if keep == "GRASP":
        if job.follows:
            raise HandfulError(
                "The last take follows the prop's own motion, so with its grasp kept nothing would change."
            )
        held = any(start.holding == "this prop" for start in request.starts)
        return job if held else replace(job, request=replace(request, grasp=take_grasp(context, take, obj)))
    hand = "both" if history.holds_with_both(take) else take.holds[0].side
    path = request.path or take_path(context, take, obj)
    return replace(job, request=replace(request, path=path, hand=hand, seconds=None, grasp=()))


def _from_the_air(scene: bpy.types.Scene, request: Request, take: Take, hold: Hold) -> Request:
    """A new hand starts with the prop in it. The prop's table and its place there are still the take's."""
    if take.table_height is None or request.path or request.stage.mid_air or request.stage.table_height is not None:
        return request
    if hold.home is None or (root := hold.objects[0]) is None:
        return request
    home = rescaled(np.array(hold.home) @ np.linalg.inv(root.matrix_world), metres_per_unit(scene))
    return replace(request, in_hand=True, home=home, stage=replace(request.stage, table_height=take.table_height))


def _read(context: bpy.types.Context, selection: list[bpy.types.Object], start: int, order: Order) -> Job:
    scene, request = context.scene, order.request
    check_editable(scene)
    if not 0 <= request.seed <= LARGEST_SEED:
        raise HandfulError(f"The seed must be from 0 to {LARGEST_SEED}.")
    context.view_layer.update()
    takes = store.load(scene)
    if order.following and selection:
        start, path = own_path(context, selection[0], takes, start, order.following)
        request = replace(request, path=path, seconds=None)
    with as_keyed(context, takes, selection), at_frame(context, start):
        if order.following:
            go_to_frame(scene, start)  # the prop is where its keys say, even if the user has since nudged it
        survey = Survey(context)
        loose = loose_pieces(survey, takes, start)
        prop = find_prop(survey, selection, loose)
        if previous := history.continued(takes, prop.roots, start):
            check_continuable(scene, previous, previous.moves(prop.roots))
        subject = read_subject(context, prop, order.selected_faces)
        if order.posed:
            request = replace(request, grasp=order.posed.grasp(selection[0], scene), scale=order.posed.scale)
        if lifted := history.lifted_by_deleted_hand(scene, takes, prop.roots, start):
            request = _from_the_air(scene, request, *lifted)
        request = complete(context, survey, prop, subject, takes, request)
        placed = (*prop.roots, *prop.pieces, *prop.left_behind)
        return Job(
            subject=subject,
            request=request,
            options=order.options(),
            start=start,
            selection=[obj.session_uid for obj in prop.selection],
            roots=[obj.session_uid for obj in prop.roots],
            pieces={obj.name: obj.session_uid for obj in prop.pieces},
            left_behind=[obj.session_uid for obj in prop.left_behind],
            matrices={obj.session_uid: np.array(obj.matrix_world) for obj in placed},
            stamp=store.stamp(scene),
            notes=[
                *scene_notes(scene, survey, prop, loose, takes, request),
                *mark_notes(subject, order.selected_faces),
                *([SECONDS_NOTE] if order.following and order.request.seconds else []),
            ],
            follows=order.following is not None,
        )
