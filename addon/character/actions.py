"""Actions that lie on NLA strips, where no object plays them as its own."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import bpy
import numpy as np

from ...engine.keys.curves import Keys
from ..bake.splice import splice
from ..curves import HAS_SLOTS, action_of, curve_in, curves_of, is_endless, play, play_copy
from ..takes.edits import fingerprint

# On an Action. Saved files depend on these: never rename one.
TRANSFER = "handful_transfer"  # the fingerprint of its keys and its strip, as they were baked
HANDS = "handful_hands"  # the IDs of the floating hands that it was made from
UNKEYED = "handful_unkeyed"  # it holds the pose that the keyed bones had without any keys


@contextmanager
def _player(strip: bpy.types.NlaStrip | None = None) -> Iterator[bpy.types.Object]:
    obj = bpy.data.objects.new("Handful", None)
    try:
        if strip:
            play(obj, strip.action, strip.action_slot.identifier if HAS_SLOTS and strip.action_slot else "")
        yield obj
    finally:
        bpy.data.objects.remove(obj)


def new_action(name: str, channels: Mapping[str, Sequence[Keys | None]], first: int) -> bpy.types.Action:
    with _player() as obj:
        holder = play_copy(obj, name)
        for path, columns in channels.items():
            for index, keys in enumerate(columns):
                if keys is not None:
                    splice(curve_in(holder, path, index), keys, first, first, False, 0.0)
        return action_of(obj)


def strip_curves(strip: bpy.types.NlaStrip) -> list[bpy.types.FCurve]:
    if strip.action is None:
        return [curve for inner in strip.strips for curve in strip_curves(inner)]
    with _player(strip) as obj:
        return curves_of(obj)


def strip_fingerprint(strip: bpy.types.NlaStrip) -> str:
    times = (strip.frame_start, strip.frame_end, strip.action_frame_start, strip.blend_in, strip.blend_out)
    settings = (strip.blend_type, strip.extrapolation, strip.use_animated_influence, len(strip.modifiers))
    with _player(strip) as obj:
        return repr((fingerprint(obj), *times, *settings))


def tracks_of(obj: bpy.types.Object) -> list[bpy.types.NlaTrack]:
    return list(obj.animation_data.nla_tracks) if obj.animation_data else []


def playing_strips(obj: bpy.types.Object) -> list[bpy.types.NlaStrip]:
    return [strip for track in tracks_of(obj) if not track.mute for strip in track.strips if not strip.mute]


def is_marked(strip: bpy.types.NlaStrip, mark: str) -> bool:
    return strip.action is not None and mark in strip.action


def moves_until(obj: bpy.types.Object | None, seen: frozenset[bpy.types.Object] = frozenset()) -> float:
    """A frame after which an object and its bones keep still, but for a transfer's keys. It may be infinite."""
    if obj is None or obj in seen:
        return -np.inf
    curves, drivers = curves_of(obj), obj.animation_data.drivers if obj.animation_data else ()
    if obj.type == "CURVE" or is_endless(curves) or any("frame" in curve.driver.expression for curve in drivers):
        return np.inf
    strips = [strip for strip in playing_strips(obj) if not (is_marked(strip, TRANSFER) or is_marked(strip, UNKEYED))]
    constraints = [each for owner in (obj, *(obj.pose.bones if obj.pose else ())) for each in owner.constraints]
    movers = {obj.parent, *(getattr(constraint, "target", None) for constraint in constraints)}
    ends = [curve.range()[1] for curve in curves] + [strip.frame_end for strip in strips]
    return max(ends + [moves_until(mover, seen | {obj}) for mover in movers])
