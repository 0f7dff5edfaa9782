"""An object's F-curves, with and without the slots that Blender 4.4 gave to Actions."""

from __future__ import annotations

from typing import Any

import bpy
import numpy as np

from ..engine.arrays import Array

HAS_SLOTS = bpy.app.version >= (4, 4)


def action_of(obj: bpy.types.Object) -> bpy.types.Action | None:
    return obj.animation_data.action if obj.animation_data else None


def slot_of(obj: bpy.types.Object) -> str:
    """The identifier of the slot that the object plays, or an empty string."""
    slot = obj.animation_data.action_slot if HAS_SLOTS and obj.animation_data else None
    return slot.identifier if slot else ""


def play(obj: bpy.types.Object, action: bpy.types.Action | None, slot: str = "") -> None:
    animation = obj.animation_data_create()
    animation.action = action
    if HAS_SLOTS and action:
        animation.action_slot = action.slots.get(slot)


def curves_of(obj: bpy.types.Object) -> list[bpy.types.FCurve]:
    action = action_of(obj)
    if action is None:
        return []
    if not HAS_SLOTS:
        return list(action.fcurves)
    slot = obj.animation_data.action_slot
    bags = [strip.channelbag(slot) for layer in action.layers for strip in layer.strips] if slot else []
    return [curve for bag in bags if bag for curve in bag.fcurves]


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


def curve_in(holder: Any, path: str, index: int) -> bpy.types.FCurve:
    """Found or made, in what `play_copy` returned."""
    curve = holder.fcurves.find(path, index=index)
    if curve is None:
        curve = holder.fcurves.new(path, index=index)
        group = path.split('"')[1] if path.startswith("pose.bones") else "Object Transforms"
        curve.group = holder.groups.get(group) or holder.groups.new(group)
    return curve


def is_endless(curves: list[bpy.types.FCurve]) -> bool:
    return any(curve.modifiers or curve.extrapolation == "LINEAR" for curve in curves)


def key_points(curve: bpy.types.FCurve, attribute: str = "co") -> Array:
    """(K, 2) frames and values of the keys, or of their "handle_left" or "handle_right"."""
    points = np.empty((len(curve.keyframe_points), 2), np.float32)
    curve.keyframe_points.foreach_get(attribute, points.ravel())
    return points


def key_modes(curve: bpy.types.FCurve, attribute: str) -> Array:
    """(K,) Blender's numbers for the keys' "interpolation", "handle_left_type" or "handle_right_type"."""
    modes = np.empty(len(curve.keyframe_points), np.int32)
    curve.keyframe_points.foreach_get(attribute, modes)
    return modes
