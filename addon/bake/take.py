"""A clip into the scene, as a take."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import bpy
import numpy as np

from ...engine.arrays import Array, length, transform
from ...engine.clip import Clip
from ...engine.errors import HandfulError
from .. import names
from ..job import Job
from ..scene.hands import usable_rigs
from ..scene.parents import parents_of
from ..scene.units import at_frame, current_frame, go_to_frame, metres_per_unit, rescaled, to_scene_frame
from ..scene.worn import match_worn_visibility
from ..takes import history, store
from ..takes.bindings import catch_up
from ..takes.edits import is_edited
from ..takes.placement import keyed_space
from ..takes.record import Actor, Hold, Take
from . import disposal, shelf
from .hand_keys import key_hand, overridden
from .keyer import Keyer
from .layering import clear_solo_track
from .prop_keys import key_path
from .reuse import borrow, inherit, stranded_rigs
from .rig import add_rig, fits
from .strips import leave_tweak_mode
from .temp_scene import leave_edit_mode
from .thinning import shared_frames
from .ties import ties_of
from .transaction import Transaction

AT_THE_HEAD = 0.15  # metres from its middle

Objects = dict[int, bpy.types.Object]  # by `session_uid`


def bake(context: bpy.types.Context, job: Job, clip: Clip) -> None:
    """Key the prop and the hands. The clip replaces an untouched take of the same start, and sets others aside."""
    scene = context.scene
    objects, takes = job.objects(scene), store.load(scene)
    roots = [objects[uid] for uid in job.roots]
    previous = history.continued(takes, roots, job.start)
    take = _record(scene, job, clip, objects, previous)
    rivals = history.rivals(takes, {*roots, *take.rigs}, take.start, take.end)
    take.first_start = next((rival.first_start for rival in rivals if rival.start == take.start), None)
    cut = previous if previous and previous.end > take.start else None

    with Transaction() as transaction:
        leave_edit_mode(context, transaction)
        keyed = {obj for other in (*rivals, previous) if other for obj in other.keyed}
        for obj in leave_tweak_mode(transaction, {*take.rigs, *keyed, *([] if job.follows else objects.values())}):
            take.notes.append(f'"{obj.name}" has left Tweak Mode, in which it could not play this clip.')
        catch_up(takes)
        replaced = rivals.pop() if len(rivals) == 1 and _gives_way(scene, takes, rivals[0], job, clip, take) else None
        with at_frame(context, take.start):
            if replaced:
                for binding in (binding for binding in replaced.bindings if binding.layered and binding.object):
                    clear_solo_track(transaction, binding.object, binding.action)
                shelf.unkey(transaction, replaced.bindings)
            _choose_rigs(context, transaction, take, clip, takes, replaced, rivals)
            stale = _stale_keys(take, [*rivals, *filter(None, [cut])], replaced)
            stale = {obj: paths for obj, paths in stale.items() if names.role(obj) == "rig" or not job.follows}
            frames = shared_frames(clip) if job.request.keys == "sparse" else None
            keyer = Keyer(transaction, take, stale, frames, clip.hands[0].model.scale)
            for track in clip.hands:
                key_hand(context, keyer, take.hands[track.model.side], track)
            if not job.follows:
                _key_prop(context, keyer, job, clip, objects)
            for obj in keyer.stale:
                keyer.still(obj)
            for track in clip.hands:
                if fault := overridden(scene, take.hands[track.model.side], track, take.start):
                    if not job.request.allow_faults:
                        raise HandfulError(f"{fault}.")
                    take.faults.append(fault)

    for rival in rivals:
        shelf.set_aside(scene, rival)
    if replaced:
        shelf.set_aside(scene, replaced)
        take.created += [obj for obj in replaced.created if obj in take.keyed]
        if scene.frame_end == max(replaced.scene_end, to_scene_frame(scene, replaced.end)):
            scene.frame_end = take.scene_end = replaced.scene_end
    take.cut_markers = [(name, frame) for name, frame in cut.markers if frame > take.start] if cut else []
    shelf.present(scene, take)
    for rig in [obj for obj in scene.objects if obj.session_uid in job.posed] if job.posed else ():
        shelf.hide_hand(rig, True)
        take.notes.append(f'"{rig.name}" gave the grasp, and is now hidden.')
    if worn := match_worn_visibility(context, [*takes, take]):
        take.notes.append(f'"{worn[0].name}" is hidden along with the hand that wears it.')
    disposal.save(scene, [*takes, take], discarding=replaced)
    context.view_layer.update()


def _gives_way(scene: bpy.types.Scene, takes: list[Take], rival: Take, job: Job, clip: Clip, take: Take) -> bool:
    """Whether a take may be deleted for a new one. One that gave the prop the motion that is followed may not.

    Nor may one with a hand that the user has worked on and the clip has no use for, which the new `take` notes.
    """
    moves_prop = any(names.role(obj) != "rig" for obj in rival.keyed)
    if rival.start != job.start or rival.kept or is_edited(rival) or (job.follows and moves_prop):
        return False
    stranded = stranded_rigs(scene, takes, rival, clip)
    take.notes += [
        f'"{rig.name}" has changes of yours, so it is hidden and listed under Kept Takes.' for rig in stranded
    ]
    return not stranded


def _record(scene: bpy.types.Scene, job: Job, clip: Clip, objects: Objects, previous: Take | None) -> Take:
    stage, performer = clip.stage, clip.stage.performer
    end, unit = job.start + clip.frame_count - 1, metres_per_unit(scene)
    parted = {job.pieces[part.name] for part in clip.parts[1:]}
    roots = sorted(job.roots, key=lambda uid: uid in parted)
    whole = [objects[uid] for uid in (*roots, *job.selection) if uid not in parted]
    actor = Actor(
        scene.objects.get(performer.name) if performer else None,
        np.r_[performer.position, performer.heading, performer.size].tolist() if performer else None,
        {**usable_rigs(scene, previous)} if previous and job.request.starts else {},
        [track.model.side for track in clip.hands],
        [*_holds(job, clip, whole, job.matrices[roots[0]], unit), *_piece_holds(job, clip, objects, unit)],
    )
    return Take(
        prompt=clip.prompt,
        seed=int(clip.seed),
        source=clip.source,
        source_choice=job.request.source,
        options=job.options,
        start=job.start,
        end=end,
        cleared=job.start,
        scene_end=scene.frame_end,
        selection=[objects[uid] for uid in job.selection],
        roots=[objects[uid] for uid in roots],
        props=[[objects[uid] for uid in job.selection]],
        actors=[actor],
        table_height=None if stage.mid_air or stage.table_height is None else float(stage.table_height),
        space=keyed_space(objects[roots[0]]),
        markers=[(marker.name, job.start + int(marker.frame)) for marker in clip.markers],
        reading=list(clip.reading),
        notes=[*clip.notes, *job.notes],
        figures={name: float(value) for name, value in clip.check.figures.items()},
        faults=list(clip.check.faults),
        other_face=not job.follows and _meets_unseen_face(job, clip),
    )


def _meets_unseen_face(job: Job, clip: Clip) -> bool:
    performer, vertices = clip.stage.performer, job.subject.pieces[0].vertices
    if performer is None or performer.name:
        return False
    points = transform(clip.parts[0].motion[::3], vertices[:: len(vertices) // 200 + 1])
    return bool(length(points - performer.landmark("head")).min() < AT_THE_HEAD * performer.size)


def _holds(job: Job, clip: Clip, whole: list[bpy.types.Object], root_matrix: Array, unit: float) -> list[Hold]:
    contacts = [(track.model.side, contact) for track in clip.hands for contact in track.contacts]
    held = np.zeros(clip.frame_count, bool)
    for _, contact in contacts:
        held[contact.first : contact.last + 1] = True
    holds = []
    for side, contact in contacts:
        free = np.flatnonzero(~held[: contact.first])
        motion = clip.parts[0].motion[free[-1] if len(free) else 0]
        if len(free) == 0 and job.request.home is not None:
            motion = job.request.home
        home = rescaled(motion, 1 / unit) @ root_matrix
        holds.append(Hold(side, job.start + int(contact.first), job.start + int(contact.last), whole, home.tolist()))
    return holds


def _piece_holds(job: Job, clip: Clip, objects: Objects, unit: float) -> Iterator[Hold]:
    """A piece that comes off stays in the hand that drew it away. Its home is on the table below."""
    last = clip.frame_count - 1
    free = [track for track in clip.hands if track.contacts and track.contacts[-1].last < last]
    for part in clip.parts[1:] if free else ():
        uid = job.pieces[part.name]
        corners = transform(job.matrices[uid], np.array(objects[uid].bound_box)) * unit
        middle = transform(part.motion[-1], corners).mean(axis=0)
        track = free[np.argmin([np.linalg.norm(track.wrist_position[-1] - middle) for track in free])]
        motion = np.eye(4) if job.request.home is None else job.request.home.copy()
        motion[:3, 3] += middle - transform(motion, corners).mean(axis=0)
        if clip.stage.table_height is not None:
            motion[2, 3] += clip.stage.table_height - transform(motion, corners)[:, 2].min()
        home, first = rescaled(motion, 1 / unit) @ job.matrices[uid], int(track.contacts[-1].last) + 1
        yield Hold(track.model.side, job.start + first, job.start + last, [objects[uid]], home.tolist(), objects[uid])


def _stale_keys(take: Take, overlaid: list[Take], replaced: Take | None) -> dict[bpy.types.Object, list[str]]:
    """Keyer.stale, for takes whose keys lie where the new one goes. Also sets the take's `cleared`."""
    take.cleared = max([take.start, *(other.end for other in overlaid), *([replaced.cleared] if replaced else [])])
    if replaced and replaced.cleared > replaced.start:
        overlaid = [*overlaid, replace(replaced, bindings=[b for b in replaced.bindings if b.before or b.layered])]
    return {
        obj: list(binding.values)
        for other in overlaid
        for binding in other.bindings
        if (obj := binding.object) and obj.users_collection and (names.role(obj) != "rig" or obj in take.rigs)
    }


def _key_prop(context: bpy.types.Context, keyer: Keyer, job: Job, clip: Clip, objects: Objects) -> None:
    take, whole = keyer.take, clip.parts[0].motion
    motions: dict[int, Array] = dict.fromkeys(job.roots, whole)
    motions |= dict.fromkeys(job.left_behind, np.broadcast_to(np.eye(4), whole.shape))
    for part in clip.parts[1:]:
        uid = job.pieces[part.name]
        if uid in job.roots:  # a cap that is the parent of its bottle must leave it behind
            motions |= {other: whole for other in job.pieces.values() if objects[uid] in parents_of(objects[other])}
        motions[uid] = part.motion
    unit = metres_per_unit(context.scene)
    corners = np.concatenate(
        [transform(job.matrices[uid], np.array(objects[uid].bound_box)) for uid in job.pieces.values()]
    )
    for uid, motion in motions.items():
        path = rescaled(motion, 1 / unit) @ job.matrices[uid]
        ties = ties_of(take, clip, objects[uid], unit) if job.request.tie and uid not in job.left_behind else []
        # What cancels its parent's motion has to do so at every frame.
        if (
            key_path(
                context, keyer if uid in job.roots else replace(keyer, frames=None), objects[uid], path, corners, ties
            )
            and take.holds[0].resumes is None
        ):
            resumes = keyer.last_frame(take.bindings[-1].object) + 1
            for hold in take.holds:
                hold.resumes = resumes
            shown = to_scene_frame(context.scene, resumes)
            take.notes.append(f'"{objects[uid].name}" goes back to its own animation at frame {shown}.')
    if current_frame(context.scene) != take.start:
        go_to_frame(context.scene, take.start)


def _choose_rigs(
    context: bpy.types.Context,
    transaction: Transaction,
    take: Take,
    clip: Clip,
    takes: list[Take],
    replaced: Take | None,
    rivals: list[Take],
) -> None:
    """Fill in the take's `hands`. Rigs are used again where they fit, so that the user's work on them stays."""
    scene = context.scene
    lenders = [rival for rival in rivals if rival.moves(take.roots)] + history.alternatives(takes, take)[::-1]
    busy = {rig for other in history.in_shot(takes) if other not in (replaced, *rivals) for rig in other.rigs}
    for model in (track.model for track in clip.hands):
        rig = take.hands.get(model.side)
        if rig and fits(scene, rig, model):
            continue
        rig = inherit(transaction, scene, takes, replaced, model) if replaced else None
        if rig is None:
            rig = borrow(transaction, scene, [lender for lender in lenders if not lender.rigs & busy], model)
            take.created.append(rig := rig or add_rig(context, transaction, model))
        take.hands[model.side] = rig
