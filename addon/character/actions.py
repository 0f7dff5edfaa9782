"""The marks on a transfer's Actions, and how long a character's own animation lasts."""

from __future__ import annotations

import bpy
import numpy as np

from ..curves import bone_in, curves_of, is_endless, key_points, playing_strips, strip_curves

SAME_VALUE = 1e-4  # within which a channel's keys hold one pose, as those that importers leave do

# On an Action. Saved files depend on these: never rename one.
TRANSFER = "handful_transfer"  # the fingerprint of its keys and its strip, as they were baked
HANDS = "handful_hands"  # the IDs of the floating hands that it was made from
ARMS = "handful_arms"  # the sides whose hands are at work in it
STANCE = "handful_stance"  # the fingerprint of the relaxed pose that it holds in place of a T-pose
UNKEYED = "handful_unkeyed"  # it holds the pose that the keyed bones had without any keys


def is_marked(strip: bpy.types.NlaStrip, mark: str) -> bool:
    return strip.action is not None and mark in strip.action


def is_handfuls(strip: bpy.types.NlaStrip) -> bool:
    return any(is_marked(strip, mark) for mark in (TRANSFER, STANCE, UNKEYED))


def animated_bones(armature: bpy.types.Object) -> frozenset[str]:
    """Return the bones that the user's own keys move, with an empty name if anything moves the whole armature."""
    strips = [strip for strip in playing_strips(armature) if not is_handfuls(strip)]
    curves = [*curves_of(armature), *(curve for strip in strips for curve in strip_curves(strip))]
    paths = {curve.data_path for curve in curves if not curve.mute and _varies(curve)}
    bones = {bone_in(path) for path in paths if path.startswith("pose.bones")}
    movers = {armature.parent, *(getattr(constraint, "target", None) for constraint in armature.constraints)}
    moves = any(path.removeprefix("delta_").startswith(("location", "rotation", "scale")) for path in paths)
    return frozenset(bones | {""} if moves or max(map(moves_until, movers)) > -np.inf else bones)


def _varies(curve: bpy.types.FCurve) -> bool:
    return (
        any(each.type != "CYCLES" for each in curve.modifiers)
        or np.ptp(np.r_[key_points(curve)[:, 1], curve.evaluate(0)]) > SAME_VALUE
    )


def moves_until(obj: bpy.types.Object | None, seen: frozenset[bpy.types.Object] = frozenset()) -> float:
    """Return a frame after which an object and its bones keep still, but for a transfer's keys. It may be infinite."""
    if obj is None or obj in seen:
        return -np.inf
    curves, drivers = curves_of(obj), obj.animation_data.drivers if obj.animation_data else ()
    if obj.type == "CURVE" or is_endless(curves) or any("frame" in curve.driver.expression for curve in drivers):
        return np.inf
    strips = [strip for strip in playing_strips(obj) if not is_handfuls(strip)]
    constraints = [each for owner in (obj, *(obj.pose.bones if obj.pose else ())) for each in owner.constraints]
    movers = {obj.parent, *(getattr(constraint, "target", None) for constraint in constraints)}
    ends = [curve.range()[1] for curve in curves] + [strip.frame_end for strip in strips]
    return max(ends + [moves_until(mover, seen | {obj}) for mover in movers])
