"""Putting Actions on NLA tracks."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

import bpy
import numpy as np

from ...engine.maths.key_curves import Keys
from ..curves import HAS_SLOTS, action_of, curve_in, curves_of, is_endless, play_copy, slot_of, tracks_of
from ..scene.units import to_key_frame
from .baked_keys import remember_keys
from .splice import splice
from .transaction import Transaction

ENDLESS = 20_000  # frames by which a cyclic Action's strip outlasts the scene


def new_action(name: str, channels: Mapping[str, Sequence[Keys | None]], first: int) -> bpy.types.Action:
    """Return an Action that nothing plays yet, from keys whose frames count from `first`."""
    player = bpy.data.objects.new("Handful", None)
    try:
        holder = play_copy(player, name)
        for path, columns in channels.items():
            for index, keys in enumerate(columns):
                if keys is not None:
                    splice(curve_in(holder, path, index), keys, first, first, False, 0.0)
        remember_keys(action_of(player), holder.fcurves)
        return action_of(player)
    finally:
        bpy.data.objects.remove(player)


def add_track(transaction: Transaction, obj: bpy.types.Object, name: str) -> bpy.types.NlaTrack:
    """Above all the others."""
    tracks = obj.animation_data.nla_tracks
    if active := tracks.active:
        transaction.on_failure(lambda: setattr(tracks, "active", active))
    track = tracks.new(prev=tracks[-1] if tracks else None)
    transaction.on_failure(lambda: tracks.remove(track))
    track.name = name
    return track


def add_strip(track: bpy.types.NlaTrack, action: bpy.types.Action, first: int, slot: str = "") -> bpy.types.NlaStrip:
    strip = track.strips.new(action.name, first, action)
    strip.name = action.name
    if HAS_SLOTS:
        strip.action_slot = action.slots[slot or 0]
    return strip


def set_range(strip: bpy.types.NlaStrip, first: int, last: int) -> None:
    """Play these frames of the Action, whatever its keys span."""
    strip.use_sync_length = False
    strip.action_frame_start, strip.action_frame_end, strip.action_frame_start = first, max(last, first + 1), first


def fit_strip(transaction: Transaction, strip: bpy.types.NlaStrip, first: int, last: int) -> None:
    """Have a strip play some frames of its Action on those same frames."""

    def place(first: int, last: int, blends: tuple[float, float] = (strip.blend_in, strip.blend_out)) -> None:
        set_range(strip, first, last)
        strip.frame_start_ui = first
        strip.blend_in, strip.blend_out = blends

    if (old := (round(strip.frame_start), round(strip.frame_end))) != (first, last):
        transaction.on_failure(lambda: place(*old))
        place(first, last)


def push_down(
    transaction: Transaction, scene: bpy.types.Scene, obj: bpy.types.Object, blend: str, beyond: str, influence: float
) -> None:
    """Push an object's active Action down.

    The active Action lies over every track, so it becomes a strip. A cycle must outlast its keys there.
    """
    action, curves = obj.animation_data.action, curves_of(obj)
    first, last = min(curve.range()[0] for curve in curves), max(curve.range()[1] for curve in curves)
    if is_endless(curves):
        first = min(first, to_key_frame(scene, scene.frame_start)) - ENDLESS
        last = max(last, to_key_frame(scene, scene.frame_end)) + ENDLESS
    strip = add_strip(add_track(transaction, obj, action.name), action, int(np.floor(first)), slot_of(obj))
    set_range(strip, int(np.floor(first)), int(np.ceil(last)))
    strip.blend_type, strip.extrapolation = blend, beyond
    if influence != 1:
        strip.influence, strip.use_animated_influence = influence, True
    transaction.play(obj, None, "")


def remove_strips(obj: bpy.types.Object, strips: Sequence[bpy.types.NlaStrip]) -> None:
    """Remove strips, and any track that this leaves empty."""
    placed = [(track, strip) for track in tracks_of(obj) for strip in track.strips if strip in strips]
    for track, strip in placed:
        track.strips.remove(strip)
        if not track.strips:
            obj.animation_data.nla_tracks.remove(track)


def leave_tweak_mode(transaction: Transaction, objects: Iterable[bpy.types.Object]) -> list[bpy.types.Object]:
    """Take objects out of Tweak Mode.

    In Tweak Mode an object takes no other Action, and plays no track above the strip. Returns those that were.
    """
    tweaked = [obj for obj in set(objects) if obj.animation_data and obj.animation_data.use_tweak_mode]
    for obj in tweaked:
        transaction.set(obj.animation_data, "use_tweak_mode", False)
    return sorted(tweaked, key=lambda obj: obj.name)
