"""An object's F-curves and NLA strips, with and without the slots that Blender 4.4 gave to Actions."""

from __future__ import annotations

from typing import Any

import bpy
import numpy as np

from ..engine.arrays import Array

HAS_SLOTS = bpy.app.version >= (4, 4)


def action_of(obj: bpy.types.Object) -> bpy.types.Action | None:
    return obj.animation_data.action if obj.animation_data else None


def slot_of(obj: bpy.types.Object) -> str:
    """Return the identifier of the slot that the object plays, or an empty string."""
    slot = obj.animation_data.action_slot if HAS_SLOTS and obj.animation_data else None
    return slot.identifier if slot else ""


def play(obj: bpy.types.Object, action: bpy.types.Action | None, slot: str = "") -> None:
    animation = obj.animation_data_create()
    animation.action = action
    if HAS_SLOTS and action:
        animation.action_slot = action.slots.get(slot)


def first_slot(action: bpy.types.Action | None) -> str:
    return action.slots[0].identifier if HAS_SLOTS and action and action.slots else ""


def curves_of(obj: bpy.types.Object) -> list[bpy.types.FCurve]:
    """Return those of the active Action."""
    return curves_in(action_of(obj), slot_of(obj))


def curves_in(action: bpy.types.Action | None, slot: str) -> list[bpy.types.FCurve]:
    if action is None:
        return []
    if not HAS_SLOTS:
        return list(action.fcurves)
    found = action.slots.get(slot)
    bags = [strip.channelbag(found) for layer in action.layers for strip in layer.strips] if found else []
    return [curve for bag in bags if bag for curve in bag.fcurves]


def blending_of(obj: bpy.types.Object) -> tuple[str, str, float]:
    """Return how the active Action lies over the NLA tracks: its blend type, extrapolation and influence."""
    animation = obj.animation_data
    return animation.action_blend_type, animation.action_extrapolation, animation.action_influence


def tracks_of(obj: bpy.types.Object) -> list[bpy.types.NlaTrack]:
    return list(obj.animation_data.nla_tracks) if obj.animation_data else []


def solo_track(obj: bpy.types.Object) -> bpy.types.NlaTrack | None:
    """Return the track that plays in place of all others and of the active Action."""
    return next((track for track in tracks_of(obj) if track.is_solo and obj.animation_data.use_nla), None)


def playing_strips(obj: bpy.types.Object) -> list[bpy.types.NlaStrip]:
    solo = solo_track(obj)
    tracks = [solo] if solo else [track for track in tracks_of(obj) if not track.mute and obj.animation_data.use_nla]
    return [strip for track in tracks for strip in track.strips if not strip.mute]


def strips_with(obj: bpy.types.Object, action: bpy.types.Action | None) -> list[bpy.types.NlaStrip]:
    """Return the object's strips that hold an Action, whether they play or not."""
    return [strip for track in tracks_of(obj) for strip in track.strips if action and strip.action == action]


def strip_curves(strip: bpy.types.NlaStrip) -> list[bpy.types.FCurve]:
    if strip.action is None:
        return [curve for inner in strip.strips for curve in strip_curves(inner)]
    return curves_in(strip.action, strip_slot(strip))


def strip_slot(strip: bpy.types.NlaStrip) -> str:
    return strip.action_slot.identifier if HAS_SLOTS and strip.action_slot else ""


def set_property(data: bpy.types.ID, path: str, value: Any) -> None:
    """Set what an F-curve's data path names, which may be a custom property."""
    if path.endswith('"]'):
        owner, _, name = path.removesuffix('"]').rpartition('["')
        (data.path_resolve(owner) if owner else data)[bpy.utils.unescape_identifier(name)] = value
        data.update_tag()
    else:
        owner, _, name = path.rpartition(".")
        setattr(data.path_resolve(owner) if owner else data, name, value)


def play_copy(obj: bpy.types.Object, name: str) -> Any:
    """Give the object an Action of its own that plays as its present one does, which is left untouched.

    Returns what holds the new Action's `fcurves` and `groups`.
    """
    present, slot = action_of(obj), slot_of(obj)
    action = present.copy() if present else bpy.data.actions.new(name)
    action.name, action.use_fake_user = name, False
    if not HAS_SLOTS:
        play(obj, action)
        return action
    for other in [other for other in action.slots if other.identifier != slot]:
        action.slots.remove(other)
    own = action.slots.get(slot) or action.slots.new("OBJECT", obj.name)
    layer = action.layers[0] if action.layers else action.layers.new("Layer")
    strip = layer.strips[0] if layer.strips else layer.strips.new(type="KEYFRAME")
    play(obj, action, own.identifier)
    return strip.channelbag(own, ensure=True)


def holder_of(strip: bpy.types.NlaStrip) -> Any:
    """Return what holds the `fcurves` and `groups` of a strip whose Action Handful made."""
    return holder_in(strip.action, strip_slot(strip))


def holder_in(action: bpy.types.Action, slot: str) -> Any:
    return action.layers[0].strips[0].channelbag(action.slots[slot], ensure=True) if HAS_SLOTS else action


def curve_in(holder: Any, path: str, index: int) -> bpy.types.FCurve:
    """Found or made, in what `play_copy` or `holder_of` returned."""
    curve = holder.fcurves.find(path, index=index)
    if curve is None:
        curve = holder.fcurves.new(path, index=index)
        group = bone_in(path) if path.startswith("pose.bones") else "Object Transforms"
        curve.group = holder.groups.get(group) or holder.groups.new(group)
    return curve


def bone_path(name: str) -> str:
    return f'pose.bones["{bpy.utils.escape_identifier(name)}"]'


def bone_in(path: str) -> str:
    """Return the name of the bone whose own property a data path names."""
    return bpy.utils.unescape_identifier(path.removeprefix('pose.bones["').partition('"]')[0])


def is_endless(curves: list[bpy.types.FCurve]) -> bool:
    return any(curve.modifiers or curve.extrapolation == "LINEAR" for curve in curves)


def key_points(curve: bpy.types.FCurve, attribute: str = "co") -> Array:
    """Return (K, 2) frames and values of the keys, or of their "handle_left" or "handle_right"."""
    points = np.empty((len(curve.keyframe_points), 2), np.float32)
    curve.keyframe_points.foreach_get(attribute, points.ravel())
    return points


def key_modes(curve: bpy.types.FCurve, attribute: str) -> Array:
    """Return (K,) Blender's numbers for the keys' "interpolation", "handle_left_type" or "handle_right_type"."""
    modes = np.empty(len(curve.keyframe_points), np.int32)
    curve.keyframe_points.foreach_get(attribute, modes)
    return modes


def playing_curves(obj: bpy.types.Object) -> list[bpy.types.FCurve]:
    """Return those of the active Action, of the drivers and of the NLA strips that play."""
    drivers = obj.animation_data.drivers if obj.animation_data else ()
    return [*curves_of(obj), *drivers, *(curve for strip in playing_strips(obj) for curve in strip_curves(strip))]
