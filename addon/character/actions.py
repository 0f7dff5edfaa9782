"""The marks on a transfer's Actions, and how long a character's own animation lasts."""

from __future__ import annotations

import bpy
import numpy as np

from ..curves import curves_of, is_endless, playing_strips

# On an Action. Saved files depend on these: never rename one.
TRANSFER = "handful_transfer"  # the fingerprint of its keys and its strip, as they were baked
HANDS = "handful_hands"  # the IDs of the floating hands that it was made from
UNKEYED = "handful_unkeyed"  # it holds the pose that the keyed bones had without any keys


def is_marked(strip: bpy.types.NlaStrip, mark: str) -> bool:
    return strip.action is not None and mark in strip.action


def moves_until(obj: bpy.types.Object | None, seen: frozenset[bpy.types.Object] = frozenset()) -> float:
    """Return a frame after which an object and its bones keep still, but for a transfer's keys. It may be infinite."""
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
