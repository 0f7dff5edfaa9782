"""A clip into the scene, as a take."""

from __future__ import annotations

import re
from dataclasses import replace

import bpy

from ...engine.clip import Clip, HandTrack
from ...engine.direct.channels import key_of
from ...engine.errors import HandfulError
from ...engine.hand.skeleton import Side
from .. import names
from ..character.transfer import key_characters
from ..job import Job
from ..scene.prop import check_keyable
from ..scene.units import at_frame, to_scene_frame
from ..scene.unkeyed import remember_unkeyed
from ..scene.worn import match_worn_visibility
from ..takes import history, store
from ..takes.bindings import catch_up
from ..takes.edits import is_edited
from ..takes.record import Take
from ..takes.succession import Succession
from ..takes.summary import pins_of
from . import disposal, shelf
from .hand_keys import key_hand, overridden
from .keyer import Keyer
from .layering import clear_solo_track
from .parts import key_parts
from .patch import Patch
from .reuse import choose_rigs, stranded_rigs
from .revising import absorb_edits, check_revisable, play_afresh, succeed
from .strips import leave_tweak_mode
from .take_record import ClipObjects, record
from .temp_scene import leave_edit_mode
from .thinning import shared_frames
from .transaction import Transaction

FIGURES = re.compile(r"\b\d+(\.\d+)?\b")  # a fault's frame and size shift a little whenever a character is keyed again


class CharacterFaults(Exception):
    """The characters that were keyed with a clip have faults."""

    def __init__(self, count: int, moments: list[tuple[str, Side | None, int]]) -> None:
        self.count = count
        self.moments = moments  # where they show: a character's name, a hand, and a frame counted from the clip's first


def bake(
    context: bpy.types.Context,
    job: Job,
    clip: Clip,
    most_faults: int | None = None,
    trial: shelf.Trial | None = None,
    patch: Patch | None = None,
) -> Take:
    """Key the props, the hands and the characters. The clip replaces an untouched take of the same start.

    If the characters have more than `most_faults`, this raises CharacterFaults. If it raises, the scene is unchanged.
    With a `patch`, the clip revises the last take, whose keys stay wherever that does not touch them.
    """
    scene = context.scene
    named, takes = ClipObjects(scene, job, clip), store.load(scene)
    take, actors = record(scene, named)
    roots = [root for root in take.roots if root]
    succession = Succession(takes, roots, take.start)
    busy = [actors[start.performer].hands[start.side] for start in job.request.starts if start.busy and job.rigs]
    rivals, cut = succession.rivals(take, busy), succession.cut
    revised = history.latest(takes) if patch else None
    if revised:
        check_revisable(revised, rivals)
    take.first_start = next((rival.first_start for rival in rivals if rival.start == take.start), None)
    followed = set(named.objects(job.roots + job.subject_ids.pieces)) if job.follows else set()
    for part, prop in named.props.items():
        for root in named.objects(prop.roots) if named.needs_keys(part) else ():
            check_keyable(root)

    with Transaction() as transaction:
        if patch:  # keys that are put back pose their objects anew
            transaction.on_failure(remember_unkeyed(context))
            transaction.on_failure(context.view_layer.update)
        leave_edit_mode(context, transaction)
        related = [other for other in history.in_shot(takes) if other.rigs & take.rigs or other.moves(roots)]
        keyed = {obj for other in (*rivals, *cut, *related) for obj in other.keyed} | take.rigs | take.parted
        for obj in leave_tweak_mode(transaction, keyed | (take.handled - followed)):
            take.notes.append(f'"{obj.name}" has left Tweak Mode, in which it could not play this clip.')
        if revised and job.earlier:
            absorb_edits(transaction, scene, revised, job.earlier.absorbed)
        catch_up(takes)
        gives_way = revised or (len(rivals) == 1 and _gives_way(scene, takes, rivals[0], job, clip, take))
        replaced, rivals = (revised or rivals[0], []) if gives_way else (None, rivals)
        leaving = [*rivals, *filter(None, [replaced])]
        with at_frame(context, take.start):
            if replaced:
                for binding in (binding for binding in replaced.bindings if binding.layered and binding.object):
                    clear_solo_track(transaction, binding.object, binding.action)
                shelf.unkey(transaction, replaced.bindings)
            cast = {track: actors[track.performer] for track in clip.hands}
            tracks = choose_rigs(context, transaction, take, cast, takes, replaced, rivals)
            stale = _stale_keys(take, rivals, cut, replaced)
            stale = {obj: paths for obj, paths in stale.items() if names.role(obj) == "rig" or not job.follows}
            frames = shared_frames(clip) if job.request.keys == "sparse" else None
            scale = min(track.model.scale for track in clip.hands)
            patched = [binding for binding in revised.bindings if binding.action] if revised else []
            _key(context, Keyer(transaction, take, stale, frames, scale, patch, patched), named, tracks)
        shot = [*(other for other in history.in_shot(takes) if other not in leaving), take]
        outcome = key_characters(context, transaction, shot, [take, *leaving], job.request.keys == "sparse", patch)
        faults = [fault.rstrip(".") for fault in outcome.faults]
        if most_faults is not None and len(own := _own_faults(faults, take, shot)) > most_faults:
            located = (outcome.located[words] for words in own if words in outcome.located)
            moments = [(who, fault.side, frame - take.start) for who, fault in located for frame in fault.frames]
            raise CharacterFaults(len(own), moments)
        take.faults += faults
        take.notes += outcome.notes
        if trial:
            trial(shot)

    if revised and patch:
        succeed(scene, revised, take, patch, job)
    for rival in rivals:
        shelf.set_aside(scene, rival)
    if replaced:
        shelf.set_aside(scene, replaced)
        take.created += [obj for obj in replaced.created if obj in take.keyed]
        if scene.frame_end == max(replaced.scene_end, to_scene_frame(scene, replaced.end)):
            scene.frame_end = take.scene_end = replaced.scene_end
    take.cut_markers = [(name, frame) for other in cut for name, frame in other.markers if frame > take.start]
    shelf.present(scene, take)
    outcome.finish()
    for rig in [obj for obj in scene.objects if obj.session_uid in job.posed] if job.posed else ():
        shelf.hide_hand(rig, True)
        take.notes.append(f'"{rig.name}" gave the grasp, and is now hidden.')
    if worn := match_worn_visibility(context, [*takes, take]):
        take.notes.append(f'"{worn[0].name}" is hidden along with the hand that wears it.')
    disposal.save(scene, [*takes, take], discarding=replaced)
    if patch:
        play_afresh(take)
    context.view_layer.update()
    return take


def _key(
    context: bpy.types.Context, keyer: Keyer, named: ClipObjects, tracks: dict[bpy.types.Object, HandTrack]
) -> None:
    """Key the hands and the props, and stop what else the earlier takes would go on moving. `tracks` are by rig."""
    for rig, track in tracks.items():
        key_hand(context, replace(keyer, patch=keyer.patch and keyer.patch.for_hands([key_of(track)])), rig, track)
    key_parts(context, keyer, named, tracks)
    for obj in keyer.stale:
        keyer.still(obj)
    for rig, track in tracks.items():
        if fault := overridden(context.scene, rig, track, keyer.take.start):
            if not named.job.request.allow_faults:
                raise HandfulError(f"{fault}.")
            keyer.take.faults.append(fault)


def _own_faults(faults: list[str], take: Take, shot: list[Take]) -> list[str]:
    """Return a character's faults less those that it had in the takes that this one continues, which no draw mends."""
    earlier = (other for other in shot if other is not take and other.rigs & take.rigs)
    known = {FIGURES.sub("", fault) for other in earlier for fault in other.faults}
    return [fault for fault in faults if FIGURES.sub("", fault) not in known]


def _gives_way(scene: bpy.types.Scene, takes: list[Take], rival: Take, job: Job, clip: Clip, take: Take) -> bool:
    """Return whether a take may be deleted for a new one. One that gave the prop the motion that is followed may not.

    Nor may one with a hand that the user has worked on and the clip has no use for, which the new `take` notes.
    """
    moves_prop = any(names.role(obj) != "rig" for obj in rival.keyed)
    if rival.start != job.start or rival.kept or is_edited(rival) or pins_of(rival) or (job.follows and moves_prop):
        return False
    stranded = stranded_rigs(scene, takes, rival, clip)
    take.notes += [
        f'"{rig.name}" has changes of yours, so it is hidden and listed under Kept Takes.' for rig in stranded
    ]
    return not stranded


def _stale_keys(
    take: Take, rivals: list[Take], cut: list[Take], replaced: Take | None
) -> dict[bpy.types.Object, list[str]]:
    """Keyer.stale, for takes whose keys lie where the new one goes. Also sets the take's `cleared`."""
    overlaid, rigs = [*rivals, *cut], take.rigs.union(*(other.rigs for other in cut))
    take.cleared = max([take.start, *(other.end for other in overlaid), *([replaced.cleared] if replaced else [])])
    if replaced and replaced.cleared > replaced.start:
        overlaid = [*overlaid, replace(replaced, bindings=[b for b in replaced.bindings if b.before or b.layered])]
    return {
        obj: list(binding.values)
        for other in overlaid
        for binding in other.bindings
        if (obj := binding.object) and obj.users_collection and (names.role(obj) != "rig" or obj in rigs)
    }
