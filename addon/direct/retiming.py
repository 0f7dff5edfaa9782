"""Moving a take's beats by retiming its keys, which needs neither the scene's meshes nor a character's solve."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace

import bpy
import numpy as np

from ...engine.arrays import Array, length
from ...engine.clip import Clip
from ...engine.direct.retime import retimed, unmet
from ...engine.hand.choice import Mano
from ...engine.request import Request
from ...engine.sheet import BeatSheet
from ...engine.shot.pins import with_pins_marked
from ..bake import shelf
from ..bake.baked_keys import BakedKeys
from ..bake.patch import Patch
from ..bake.rebinding import refreshed
from ..bake.revising import actions_of, check_revisable, play_afresh, succeed, untimed
from ..bake.strips import fit_strip
from ..bake.take_record import in_frames, keyed_steps
from ..bake.thinning import Channels, Group
from ..bake.transaction import Transaction
from ..character import layer
from ..character.actions import TRANSFER, animated_bones, moves_until
from ..character.patching import mark_strip, plays_as_keyed
from ..curves import bone_in, holder_in, key_points, strips_with
from ..scene.survey import has_geometry
from ..scene.units import metres_per_unit, to_scene_frame
from ..takes import history, store
from ..takes.edits import has_edits, strip_fingerprint
from ..takes.record import Take
from ..takes.summary import summary_of
from .changes import edited_frames
from .reading import actor_of, read_clip
from .sheet import own_sheet, with_pins

TOLERANCE = 1.5e-4  # metres by which a group of channels may leave the retimed motion
READS = 2.5  # seconds on either side of a beat that are read first
SMALLEST_LEVER = 0.03  # metres


def is_only_retimed(scene: bpy.types.Scene, takes: list[Take], take: Take, clip: Clip, sheet: BeatSheet) -> bool:
    """Return whether a sheet only moves beats, and nothing else in the scene moves meanwhile."""
    own = own_sheet(clip)
    if replace(sheet, steps=tuple(replace(step, pins=()) for step in sheet.steps)) != replace(
        own, steps=tuple(replace(step, pins=()) for step in own.steps)
    ):
        return False
    cast = {actor.character for actor in take.actors if actor.character}
    others = (obj for obj in scene.objects if obj not in {*take.keyed, *cast} and (has_geometry(obj) or obj.pose))
    strips = [strip for obj, action, _ in actions_of(take) for strip in strips_with(obj, action)]
    return not (
        take.loops
        or take.options.get("tie")
        or any(hold.resumes for hold in take.holds)
        or any(
            other.end > take.start
            for other in history.in_shot(takes)
            if other is not take and other not in _cut(takes, take)
        )
        or any(map(animated_bones, cast))
        or not all(map(plays_as_keyed, strips))
        or any(_moves_by_itself(obj, take) for obj in others)
        or not unmet(with_pins(clip, sheet))
    )


def _cut(takes: list[Take], take: Take) -> list[Take]:
    return [other for other in takes if other.start < take.start and other.keyed <= take.keyed]


def _moves_by_itself(obj: bpy.types.Object, take: Take) -> bool:
    return (
        bool(obj.rigid_body and obj.rigid_body.type == "ACTIVE") or moves_until(obj, frozenset(take.keyed)) > take.start
    )


def retime_keys(
    context: bpy.types.Context, takes: list[Take], take: Take, beats: Clip, sheet: BeatSheet, mano: Mano | None
) -> None:
    """Bring a take's pinned beats to their frames. If this raises, the scene is unchanged."""
    scene, fps, request = context.scene, beats.fps, Request("", fps=beats.fps, first_frame=take.start)
    check_revisable(take, [])
    times = [time for knot in unmet(with_pins(beats, sheet)) for time in (knot.old, knot.new)]
    steady = [(frame - take.start) / fps for own in edited_frames(take).values() for frame in own]
    near = range(take.start + round((min(times) - READS) * fps), take.start + round((max(times) + READS) * fps))
    for frames in (near, None):
        revision = retimed(with_pins(read_clip(scene, take, mano, frames), sheet), request, steady)
        if frames is None or all(round(take.start + each) in frames for each in revision.origins[revision.touched]):
            break
    patch = Patch(take.start, take.start + revision.origins, revision.touched, take.end, is_new=False)
    bindings = [replace(each, edited=has_edits(each)) for each in take.bindings]
    with Transaction() as transaction:
        for obj, action, slot in actions_of(take):
            own, strips = patch, [s for s in strips_with(obj, action) if TRANSFER in action]
            for strip in strips:
                end = round(strip.frame_end)
                own = patch.widened(round(strip.frame_start), end + patch.last - take.end, end)
                own.touched[: take.start - own.first] = own.touched[len(own.touched) - (own.last - patch.last) :] = (
                    False
                )
            pristine = [strip for strip in strips if not layer.is_edited(strip)]
            _retime(transaction, scene, obj, action, slot, own, take.options.get("keys") != "dense")
            for strip in strips:
                fit_strip(transaction, strip, round(strip.frame_start), round(strip.frame_end) + patch.last - take.end)
            for strip in pristine:
                mark_strip(transaction, strip, {TRANSFER: strip_fingerprint(strip)})
        bindings = [
            refreshed(transaction, each, patch, {}) if each.object and each.action else each for each in bindings
        ]
    new = replace(take, bindings=bindings, faults=list(untimed(take.faults)))
    succeed(scene, take, new, patch)
    shelf.exchange_markers(scene, take.markers, [])
    if scene.frame_end == max(take.scene_end, to_scene_frame(scene, take.end)):
        scene.frame_end = take.scene_end
    _record(new, revision.clip)
    shelf.present(scene, new)
    store.save(scene, [new if each is take else each for each in takes])
    play_afresh(new)
    context.view_layer.update()


def _retime(
    transaction: Transaction,
    scene: bpy.types.Scene,
    obj: bpy.types.Object,
    action: bpy.types.Action,
    slot: str,
    patch: Patch,
    sparse: bool,
) -> None:
    """Retime the curves that Handful gave an Action. Those that had keys on the same frames get them so again."""
    holder, baked, rows = holder_in(action, slot), BakedKeys(action), np.r_[tuple(patch.spans)]
    origins, frames = patch.origins[rows].tolist(), np.arange(patch.first, patch.last + 1)
    columns: dict[str, dict[int, Array]] = defaultdict(dict)
    keyed: dict[str, set[float]] = defaultdict(set)
    for curve in (curve for curve in holder.fcurves if curve in baked):
        points = key_points(curve)
        if len(points) > 1 and np.ptp(points[:, 1]):
            columns[curve.data_path][curve.array_index] = np.array([curve.evaluate(frame) for frame in origins])
            keyed[curve.data_path].update(
                points[(origins[0] < points[:, 0]) & (points[:, 0] < origins[-1]), 0].tolist()
            )
    channels: Channels = {}
    for path, own in columns.items():
        channels[path] = np.zeros((len(frames), max(own) + 1))
        for index, values in own.items():
            channels[path][rows, index] = values
    levers = _levers(scene, obj)
    groups: dict[tuple[float, ...], dict[str, float]] = defaultdict(dict)
    for path in channels:
        turn, shift = levers.get(bone_in(path) if path.startswith("pose.bones") else "", (1.0, 1.0))
        groups[tuple(sorted(keyed[path]))][path] = shift if path.endswith("location") else turn
    thinning = [
        Group(own, TOLERANCE, np.unique(np.interp(old, patch.origins, frames).round().astype(int)) - patch.first)
        for old, own in groups.items()
    ]
    if channels:
        only = {path: list(own) for path, own in columns.items()}
        patch.rekey(transaction, obj.name, action, holder, channels, thinning if sparse else (), only=only)


def _levers(scene: bpy.types.Scene, obj: bpy.types.Object) -> dict[str, tuple[float, float]]:
    """Return the metres that a radian, and a unit of location, moves anything: of the object, and of each bone."""
    unit, scale = metres_per_unit(scene), max(obj.matrix_world.to_scale())
    reach = max(max(obj.dimensions), obj.empty_display_size * (obj.type == "EMPTY"))
    found = {
        "": (max(unit * reach, SMALLEST_LEVER), unit * max(obj.parent.matrix_world.to_scale()) if obj.parent else unit)
    }
    reaches: dict[str, float] = defaultdict(float)
    for bone in obj.data.bones[:][::-1] if obj.pose else ():  # children come after their parents
        if bone.parent:
            way = float(length(np.array(bone.head_local - bone.parent.head_local)))
            reaches[bone.parent.name] = max(reaches[bone.parent.name], way + reaches[bone.name])
        found[bone.name] = (unit * scale * reaches[bone.name] + SMALLEST_LEVER, unit * scale)
    return found


def _record(take: Take, clip: Clip) -> None:
    """Give a take the times of its retimed clip."""
    start, fps = take.start, clip.fps
    clip = replace(clip, beats=with_pins_marked(clip.beats, clip.steps, fps))
    take.end, take.summary, take.steps = start + clip.frame_count - 1, summary_of(clip), keyed_steps(clip, start)
    take.markers = [(marker.name, start + marker.frame) for marker in clip.markers]
    cast = {"": clip.stage.performer} | {partner.name: partner for partner in clip.stage.partners}
    for key in {hand.performer for hand in clip.hands}:
        actor, performer = actor_of(take, key), cast[key]
        assert performer
        actor.stances, actor.nods = (
            in_frames(k, start, fps) for k in (performer.blocking.stances, performer.blocking.nods)
        )
        for keyed, beat in zip(actor.beats, (beat for beat in clip.beats if beat.performer == key)):
            keyed.frame, keyed.pinned = start + beat.time * fps, beat.pinned
        for hold, contact in zip(
            actor.holds, (c for hand in clip.hands if hand.performer == key for c in hand.contacts)
        ):
            hold.first, hold.last = start + contact.first, start + contact.last
