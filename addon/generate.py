"""From the selection and a request to keyframes: read the scene, run the engine, bake."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import bpy

from ..engine.errors import HandfulError
from ..engine.hand.choice import Mano
from ..engine.request import Request
from ..engine.sheet import BeatSheet, SheetStep
from .direct.reading import read_beats
from .job import Job
from .order import Order
from .reader import LARGEST_SEED, read_job
from .scene.grasp import Posed, posed_rigs, read_grasp, take_grasp
from .scene.hands import read_scale
from .scene.own_motion import Following, take_path
from .scene.performer import remembered_performer
from .scene.playback import as_keyed
from .scene.prop import selected_objects
from .scene.subject import SelectedFaces
from .scene.units import current_frame
from .takes import history, store
from .takes.record import Take

if TYPE_CHECKING:
    from ..engine.clip import Clip

Keep = Literal["NOTHING", "GRASP", "MOTION"]


def generate(context: bpy.types.Context, request: Request) -> Clip:
    """Animate the selection and the props that the prompt names from the current frame, and block until it is baked.

    The scene gives the frame rate, the stage and any hands to continue. If this raises, the scene is unchanged.
    """
    return run(context, prepare(context, request))


def run(context: bpy.types.Context, job: Job) -> Clip:
    """Draw a job's clip and bake it, and block until that is done."""
    from .attempts import Attempts

    attempts = Attempts(job)
    while attempts.baked is None:
        try:
            draw, arguments = attempts.call
            clip = draw(**arguments)
        except HandfulError as refusal:
            attempts.refused(context, refusal)
        else:
            attempts.offer(context, clip)
    return attempts.baked.with_joints([job.subject, *job.request.stage.props])


def prepare(
    context: bpy.types.Context,
    request: Request,
    selected_faces: SelectedFaces = "IGNORE",
    following: Following | None = None,
) -> Job:
    """Read the scene into a job.

    With `following`, the prop keeps its own motion. Posed hands that are selected give the grasp.
    """
    scene, selection = context.scene, selected_objects(context)
    order = Order(request, selected_faces, following)
    if rigs := selection and posed_rigs(context, store.load(scene)):
        context.view_layer.update()
        order = replace(order, posed=Posed.on(selection[0], scene, read_grasp(scene, rigs), read_scale(scene, rigs[0])))
    job = read_job(context, selection, current_frame(scene), order)
    return replace(job, posed=[rig.session_uid for rig in rigs or ()])


def prepare_another_take(
    context: bpy.types.Context,
    seed: int | None = None,
    models: Path | None = None,
    mano: Mano | None = None,
    keep: Keep = "NOTHING",
) -> Job:
    """Return the last take's request with another seed, on its prop and from its start.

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
    if keep != "NOTHING" and (take.props != [take.selection] or sum(bool(actor.moved) for actor in take.actors) > 1):
        raise HandfulError(
            f"The {keep.lower()} can be kept only in a take of one prop and one performer, so press Another Take."
        )
    if keep != "NOTHING" and any(hold.part for hold in take.holds):
        raise HandfulError(f"The {keep.lower()} cannot be kept where a part moves on its joint, so press Another Take.")
    request = Request(take.prompt, seed, source=take.source_choice, models=models, mano=mano)
    if keep != "MOTION" and take.summary.get("phases") and not take.options.get("following"):
        steps = (SheetStep("", pins=step.pins) for step in read_beats(context.scene, take).steps)
        request = replace(request, sheet=BeatSheet(tuple(steps)))
    order = Order.of(take, request)
    job = read_job(context, selection, take.start, order, [actor.character for actor in take.actors if actor.character])
    if keep == "NOTHING":
        return _with_the_users_hand(context.scene, job, take)
    with as_keyed(context, takes, selection):
        return _keeping(context, job, take, selection[0], keep)


def _with_the_users_hand(scene: bpy.types.Scene, job: Job, take: Take) -> Job:
    """Another seed may choose the other hand, unless the user has worked on this one."""
    from .bake.reuse import own_rigs
    from .changes.hands import is_customised

    rig = (
        own_rigs(scene, take).get(take.moved[0])
        if len(take.moved) == len(take.props) == len(take.actors) == 1
        else None
    )
    if rig is None or job.request.hand != "auto" or job.request.grasp or not is_customised(scene, rig):
        return job
    return replace(job, request=replace(job.request, hand=take.moved[0]))


def _keeping(context: bpy.types.Context, job: Job, take: Take, obj: bpy.types.Object, keep: Keep) -> Job:
    """Return the job with a grasp or a path to keep. That comes from the scene, so it has the user's edits."""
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
