"""A take's keys as a strip on top, for an object that the NLA animates. An active Action would override its strips."""

from __future__ import annotations

import math
from collections.abc import Collection

import bpy

from ...engine.errors import HandfulError
from ..curves import blending_of, curves_of, is_endless, playing_strips, solo_track, strip_curves, tracks_of
from .strips import add_strip, add_track, push_down, set_range
from .transaction import Transaction

PLAIN = ("REPLACE", "HOLD", 1.0)  # the blending with which an active Action plays just as it is keyed


def is_layered(obj: bpy.types.Object, paths: Collection[str]) -> bool:
    """Return whether the NLA has a say in any of some properties."""
    if not tracks_of(obj) or not obj.animation_data.use_nla:
        return False
    beneath = {curve.data_path for strip in playing_strips(obj) for curve in strip_curves(strip)} & set(paths)
    overridden = {curve.data_path for curve in curves_of(obj)}
    return bool(solo_track(obj) or blending_of(obj) != PLAIN or beneath - overridden)


def lay_on_top(
    transaction: Transaction,
    obj: bpy.types.Object,
    action: bpy.types.Action,
    paths: Collection[str],
    frames: range,
    resume: bool,
) -> bpy.types.NlaStrip:
    """Play an Action over `frames`.

    Unless it is told to `resume`, the object then keeps that last pose until its own strips next move it.
    """
    if track := solo_track(obj):
        if track.mute or any(strip.frame_end > frames[0] for strip in track.strips):
            raise HandfulError(
                f'"{obj.name}" plays only its NLA track "{track.name}", so turn Solo off for that track.'
            )
    else:
        if any(curve.data_path in paths for curve in curves_of(obj)):
            push_down(transaction, bpy.context.scene, obj, *blending_of(obj))
        track = add_track(transaction, obj, "Handful")
    later = [strip.frame_start for strip in playing_strips(obj) if _last_move(strip, paths) > frames[-1]]
    last = frames[-1] if resume or not later else max(frames[-1], math.ceil(min(later)) - 1)
    strip = _add_plain_strip(track, action, frames[0], last, "NOTHING" if resume or later else "HOLD_FORWARD")
    transaction.on_failure(lambda: track.strips.remove(strip))
    return strip


def clear_solo_track(transaction: Transaction, obj: bpy.types.Object, action: bpy.types.Action | None) -> None:
    """Remove a strip of `lay_on_top` from a soloed track, where a new one can only go in its place."""
    track = solo_track(obj)
    if track and (strip := next((strip for strip in track.strips if strip.action == action), None)):
        first, last, beyond = round(strip.frame_start), round(strip.frame_end), strip.extrapolation
        track.strips.remove(strip)
        transaction.on_failure(lambda: _add_plain_strip(track, action, first, last, beyond))


def _add_plain_strip(
    track: bpy.types.NlaTrack, action: bpy.types.Action, first: int, last: int, beyond: str
) -> bpy.types.NlaStrip:
    strip = add_strip(track, action, first)
    set_range(strip, first, last)
    strip.blend_type, strip.use_auto_blend, strip.extrapolation = "REPLACE", False, beyond
    return strip


def _last_move(strip: bpy.types.NlaStrip, paths: Collection[str]) -> float:
    """Return the frame after which a strip no longer changes any of some properties."""
    curves = [curve for curve in strip_curves(strip) if curve.data_path in paths]
    if not curves:
        return -math.inf
    if strip.action is None or strip.repeat != 1 or strip.use_reverse or is_endless(curves):
        return strip.frame_end
    last_key = max(curve.range()[1] for curve in curves)
    return min(strip.frame_start + (last_key - strip.action_frame_start) * strip.scale, strip.frame_end)
