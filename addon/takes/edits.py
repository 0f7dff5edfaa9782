"""Whether the user has worked on a take since it was baked."""

from __future__ import annotations

import hashlib

import bpy

from .. import names
from ..changes.aspects import custom_properties
from ..curves import action_of, curves_of, key_modes, key_points, strip_curves, strips_with
from .record import Binding, Take


def fingerprint(obj: bpy.types.Object) -> str:
    """Return a checksum of an object's active Action, and of how a rig is placed."""
    placement = None
    if names.role(obj) == "rig":
        constraints = sum(len(owner.constraints) for owner in (obj, *obj.pose.bones))
        placement = (constraints, obj.parent is None, obj.matrix_basis[:])
    return _digest(action_of(obj), curves_of(obj), placement)


def strip_fingerprint(strip: bpy.types.NlaStrip) -> str:
    times = (strip.frame_start, strip.frame_end, strip.action_frame_start, strip.blend_in, strip.blend_out)
    settings = (strip.blend_type, strip.extrapolation, strip.use_animated_influence, len(strip.modifiers))
    return repr((_digest(strip.action, strip_curves(strip)), *times, *settings))


def is_edited(take: Take) -> bool:
    return any(map(has_edits, take.bindings))


def has_edits(binding: Binding) -> bool:
    """Return whether an object that is still in the file plays anything but the take's Action as it was baked."""
    obj, action = binding.object, binding.action
    if not (obj and obj.users_collection):
        return False
    if action is None or binding.users_own or binding.action_name not in {"", action.name}:
        return True
    strips = strips_with(obj, action)
    if binding.layered:
        return [strip_fingerprint(strip) for strip in strips if not strip.mute] != [binding.fingerprint]
    return bool(strips) or action_of(obj) != action or fingerprint(obj) != binding.fingerprint


def _digest(action: bpy.types.Action | None, curves: list[bpy.types.FCurve], placement: object = None) -> str:
    """Saved files hold these, so whatever is added must leave the digest of a plain Action as it is."""
    digest = hashlib.sha256()
    for curve in curves:
        modes = key_modes(curve, "interpolation")
        digest.update(repr((curve.data_path, curve.array_index, curve.mute, len(curve.modifiers))).encode())
        for array in (modes, *(key_points(curve, name) for name in ("co", "handle_left", "handle_right"))):
            digest.update(array.tobytes())
        if curve.extrapolation != "CONSTANT" or (curve.group and curve.group.mute):
            digest.update(repr((curve.extrapolation, curve.group and curve.group.mute)).encode())
        if (kinds := key_modes(curve, "type")).any():
            digest.update(kinds.tobytes())
    if action and (action.pose_markers or action.asset_data or action.use_frame_range or custom_properties(action)):
        digest.update(repr((len(action.pose_markers), action.use_frame_range, custom_properties(action))).encode())
    if placement:
        digest.update(repr(placement).encode())
    return digest.hexdigest()[:16]
