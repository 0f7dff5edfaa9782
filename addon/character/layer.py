"""A transfer's place in a character's NLA stack, over the animation that it already has."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial

import bpy
import numpy as np

from ...engine.errors import HandfulError
from ...engine.hand.skeleton import Side
from ...engine.maths.key_curves import Keys, dense_keys
from ..bake.keyer import present_paths, read_values
from ..bake.layering import PLAIN
from ..bake.splice import splice
from ..bake.strips import add_strip, add_track, new_action, push_down, remove_strips
from ..bake.transaction import Transaction
from ..curves import (
    HAS_SLOTS,
    blending_of,
    curve_in,
    curves_of,
    holder_of,
    playing_strips,
    set_property,
    strip_curves,
    tracks_of,
)
from ..scene.temporary import temporarily
from ..takes.edits import strip_fingerprint
from .actions import ARMS, HANDS, STANCE, TRANSFER, UNKEYED, is_handfuls, is_marked

BLEND = 3  # frames. The keys themselves do the blending; this covers later changes to what lies beneath


@dataclass(frozen=True, eq=False)
class Spell:
    """The keys of one strip."""

    first: int
    channels: dict[str, list[Keys]]
    holds_on: bool = False  # at the end, a hand still has its prop or the body is elsewhere


def check_stack(armature: bpy.types.Object) -> None:
    animation = armature.animation_data
    if animation and animation.use_tweak_mode:
        raise HandfulError(f'A strip of "{armature.name}" is being edited, so leave Tweak Mode in the NLA Editor.')
    if animation and (not animation.use_nla or any(track.is_solo for track in animation.nla_tracks)):
        raise HandfulError(f'"{armature.name}" would not play a new NLA track, so turn Solo off and its NLA on.')


def transferred(armature: bpy.types.Object) -> list[bpy.types.NlaStrip]:
    return [strip for strip in playing_strips(armature) if is_marked(strip, TRANSFER)]


def is_edited(strip: bpy.types.NlaStrip) -> bool:
    """Return whether a transfer's strip, or a stance's, is no longer as it was baked."""
    action, retimed = strip.action, strip.use_reverse or strip.use_animated_time  # the fingerprint leaves these out
    shared = HAS_SLOTS and len(action.slots) > 1
    return bool(
        retimed or shared or action.library or action.get(TRANSFER, action.get(STANCE)) != strip_fingerprint(strip)
    )


def is_overlaid(armature: bpy.types.Object, strip: bpy.types.NlaStrip) -> bool:
    """Return whether the user has keyed any of a strip's channels above it, on a track or in the active Action."""
    playing = playing_strips(armature)
    above = [each for each in playing[playing.index(strip) :] if not is_handfuls(each)]
    paths = {curve.data_path for curve in (*curves_of(armature), *(c for each in above for c in strip_curves(each)))}
    return any(curve.data_path in paths for curve in strip_curves(strip))


def without_transfers(armature: bpy.types.Object) -> AbstractContextManager[None]:
    return muted(transferred(armature))


@contextmanager
def muted(strips: list[bpy.types.NlaStrip]) -> Iterator[None]:
    with ExitStack() as stack:
        for strip in strips:
            stack.enter_context(temporarily(strip, "mute", True))
        yield


def make_room(transaction: Transaction, scene: bpy.types.Scene, armature: bpy.types.Object, paths: set[str]) -> None:
    """Let a new top track key some paths, while the character plays as before wherever that track is silent."""
    if armature.animation_data is None:
        armature.animation_data_create()
        transaction.on_failure(armature.animation_data_clear)
    active, layered = curves_of(armature), bool(tracks_of(armature))
    below = [curve for strip in playing_strips(armature) for curve in strip_curves(strip)]
    animated = {(curve.data_path, curve.array_index) for curve in (*active, *below) if not curve.mute}
    values = read_values(armature, sorted(paths))
    transaction.on_failure(lambda: _restore(armature, values))
    # Where no strip speaks, Blender sets a channel that any strip keys to its default, not to what it was.
    unkeyed = {path: row for path, row in values.items() if any((path, n) not in animated for n in range(len(row)))}
    if unkeyed:
        _keep_pose(transaction, armature, unkeyed, animated)
    blending = blending_of(armature)
    if any(curve.data_path in paths for curve in active) or (active and not layered and blending != PLAIN):
        push_down(transaction, scene, armature, *(blending if layered else PLAIN))


def _keep_pose(
    transaction: Transaction, armature: bpy.types.Object, values: dict[str, list[float]], animated: set[tuple[str, int]]
) -> None:
    channels = {
        path: [None if (path, index) in animated else keys for index, keys in enumerate(dense_keys(np.array([row])))]
        for path, row in values.items()
    }
    if earlier := next((strip for strip in playing_strips(armature) if is_marked(strip, UNKEYED)), None):
        holder = holder_of(earlier)
        for path, columns in channels.items():
            for index, keys in enumerate(columns):
                if keys is not None and not holder.fcurves.find(path, index=index):
                    splice(curve := curve_in(holder, path, index), keys, 0, 0, False, 0.0)
                    transaction.on_failure(partial(holder.fcurves.remove, curve))
        return
    action = transaction.created(new_action(f"{armature.name[:40]}: Unkeyed Pose", channels, 0))
    action[UNKEYED] = True
    add_strip(add_track(transaction, armature, "Unkeyed Pose"), action, 0).extrapolation = "HOLD"


def lay(
    transaction: Transaction,
    armature: bpy.types.Object,
    name: str,
    spells: list[Spell],
    hands: str = "",
    arms: Collection[Side] = (),
    blend: int = BLEND,
) -> None:
    track = add_track(transaction, armature, "Handful")
    for spell in spells:
        action = transaction.created(new_action(name, spell.channels, spell.first))
        strip = add_strip(track, action, spell.first)
        strip.blend_type, strip.extrapolation = "REPLACE", "HOLD_FORWARD" if spell.holds_on else "NOTHING"
        strip.use_auto_blend, strip.blend_in, strip.blend_out = False, blend, 0 if spell.holds_on else blend
        action[TRANSFER], action[HANDS], action[ARMS] = strip_fingerprint(strip), hands, " ".join(sorted(arms))


def lay_stance(transaction: Transaction, armature: bpy.types.Object, spell: Spell) -> None:
    """Lay a pose that holds at all frames."""
    action = transaction.created(new_action(f"{armature.name[:40]}: Relaxed Stance", spell.channels, spell.first))
    strip = add_strip(add_track(transaction, armature, "Relaxed Stance"), action, spell.first)
    strip.extrapolation = "HOLD"
    action[STANCE] = strip_fingerprint(strip)


def stances(armature: bpy.types.Object) -> list[bpy.types.NlaStrip]:
    return [strip for track in tracks_of(armature) for strip in track.strips if is_marked(strip, STANCE)]


def retire(armature: bpy.types.Object, strips: list[bpy.types.NlaStrip]) -> int:
    """Remove the strips that are as they were baked, and mute the rest. Returns how many of those there are."""
    edited = list(filter(is_edited, strips))
    for strip in edited:
        strip.mute = True
    for strip in [strip for strip in strips if strip not in edited]:
        _remove(armature, strip)
    return len(edited)


def restore_pose(armature: bpy.types.Object) -> None:
    """Once no transfer is left, give the bones back the pose that they had without keys, unless that was animated."""
    if not transferred(armature):
        retire(armature, stances(armature))
    strips = [strip for track in tracks_of(armature) for strip in track.strips]
    if any(is_marked(strip, TRANSFER) or is_marked(strip, STANCE) for strip in strips):
        return
    for strip in strips:
        curves = strip_curves(strip) if is_marked(strip, UNKEYED) else []
        if curves and all(len(curve.keyframe_points) == 1 and not curve.modifiers for curve in curves):
            values = read_values(armature, present_paths(armature, {curve.data_path for curve in curves}))
            for curve in (curve for curve in curves if curve.data_path in values):
                values[curve.data_path][curve.array_index] = curve.evaluate(0)
            _remove(armature, strip)
            _restore(armature, values)


def _restore(armature: bpy.types.Object, values: dict[str, list[float]]) -> None:
    for path, row in values.items():
        set_property(armature, path, row if len(row) > 1 else row[0])
    armature.update_tag()


def _remove(armature: bpy.types.Object, strip: bpy.types.NlaStrip) -> None:
    action = strip.action
    remove_strips(armature, [strip])
    if not action.users:
        bpy.data.actions.remove(action)
