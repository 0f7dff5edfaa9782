"""Writing a run of keys into an F-curve, so that it stays as it was at every frame outside them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import pairwise

import bpy
import numpy as np

from ...engine.arrays import Array
from ...engine.maths.key_curves import Keys
from ..curves import key_modes, key_points


def can_splice(curve: bpy.types.FCurve) -> bool:
    """Return whether the curve will play new keys as they are, and can be cut anywhere without a change of shape."""
    modes, bezier = key_modes(curve, "interpolation"), code_of("interpolation", "BEZIER")
    muted = curve.mute or (curve.group and curve.group.mute)
    plain = curve.extrapolation == "CONSTANT" and not curve.modifiers and not curve.sampled_points
    eased = modes > bezier  # constant and linear come before Bezier, and the easings after it
    # Blender shortens a handle that reaches past the next key, as one of a crossed pair might after a cut.
    crossed = key_points(curve, "handle_right")[:-1, 0] > key_points(curve, "handle_left")[1:, 0] + 1e-3
    crossed &= (modes[:-1] == bezier) & (np.diff(key_points(curve)[:, 0]) > 1)
    return bool(plain and not muted and not eased.any() and not crossed.any())


def splice(curve: bpy.types.FCurve, new: Keys, first: int, until: int, resume: bool, unkeyed: float) -> None:
    """Write keys whose frames count from `first`, and hold the last of them up to `until`.

    With `resume`, the curve goes on after that as it did before. `unkeyed` is its value if it has no keys.
    """
    keys = curve.keyframe_points
    if resume and not keys:
        keys.insert(until + 1, unkeyed)
    elif keys:
        _pin_handles(curve)
        if resume:
            cut(curve, until + 1)
        if keys[0].co.x < first:
            cut(curve, first - 1).interpolation = "LINEAR"
        frames = key_points(curve)[:, 0]
        for index in np.flatnonzero((frames > first - 1) & (frames < until + 1))[::-1]:
            keys.remove(keys[int(index)], fast=True)

    _append(curve, new, first)
    if resume:
        keys[-1].interpolation = "CONSTANT"
    curve.update()


def _append(curve: bpy.types.FCurve, new: Keys, first: int) -> None:
    keys, old = curve.keyframe_points, len(curve.keyframe_points)
    keys.add(len(new.frames))
    for attribute, added in zip(("co", "handle_left", "handle_right"), handles_of(new, first)):
        points = key_points(curve, attribute)
        points[old:] = added
        keys.foreach_set(attribute, points.ravel())
    if new.slopes is not None:
        is_smooth = True if new.arrivals is None else new.arrivals == new.slopes
        for attribute in ("handle_left_type", "handle_right_type"):
            kinds = key_modes(curve, attribute)
            kinds[old:] = np.where(is_smooth, code_of(attribute, "ALIGNED"), code_of(attribute, "FREE"))
            keys.foreach_set(attribute, kinds)
    for number in new.held:
        keys[old + int(number)].interpolation = "CONSTANT"


def handles_of(new: Keys, first: int) -> Array:
    """Return the (3, K, 2) points of keys whose frames count from `first`, and of their left and right handles."""
    # Handles that reach a third of the way to their neighbours make a Bezier segment the cubic that was fitted.
    reaches, points = np.zeros((3, len(new.frames))), np.empty((3, len(new.frames), 2))
    reaches[1, 0], reaches[2, -1], reaches[2, :-1] = -1 / 3, 1 / 3, (new.frames[1:] - new.frames[:-1]) / 3
    reaches[1, 1:] = -reaches[2, :-1]
    points[..., 0], points[..., 1] = first + new.frames + reaches, new.values
    if new.slopes is not None:
        points[1, :, 1] += reaches[1] * (new.slopes if new.arrivals is None else new.arrivals)
        points[2, :, 1] += reaches[2] * new.slopes
    return points


def code_of(attribute: str, name: str) -> int:
    return bpy.types.Keyframe.bl_rna.properties[attribute].enum_items[name].value


def _pin_handles(curve: bpy.types.FCurve) -> None:
    """Automatic handles would move when their neighbours do. Between keys a frame apart, that never shows."""
    wide = np.diff(key_points(curve)[:, 0]) > 1
    pinned = [code_of("handle_left_type", name) for name in ("ALIGNED", "FREE")]
    loose = ~np.isin([key_modes(curve, f"handle_{side}_type") for side in ("left", "right")], pinned).all(axis=0)
    for index in np.flatnonzero((np.r_[False, wide] | np.r_[wide, False]) & loose):
        key = curve.keyframe_points[int(index)]
        smooth = {key.handle_left_type, key.handle_right_type} <= {"AUTO", "AUTO_CLAMPED", "ALIGNED"}
        key.handle_left_type = key.handle_right_type = "ALIGNED" if smooth else "FREE"


def cut(curve: bpy.types.FCurve, frame: int) -> bpy.types.Keyframe:
    """Return the key at a frame. If there is none, one is added that leaves the curve's shape as it is."""
    keys = curve.keyframe_points
    frames = key_points(curve)[:, 0]
    index = int(np.searchsorted(frames, frame))
    if index < len(keys) and frames[index] == frame:
        return keys[index]
    if 0 < index < len(keys) and keys[index - 1].interpolation not in {"CONSTANT", "LINEAR", "BEZIER"}:
        _sample_segment(curve, index - 1)
        return cut(curve, frame)
    point = np.array([frame, curve.evaluate(frame)])
    handles = [np.add(point, (step, 0)) for step in (-1, 1)]
    interpolation = keys[index - 1].interpolation if 0 < index < len(keys) else "CONSTANT"
    if index == len(keys):
        keys[-1].interpolation = "CONSTANT"
    if interpolation == "BEZIER":
        handles = _divide(keys[index - 1], keys[index], frame)
    keys.add(1)
    key = keys[-1]
    key.handle_left_type = key.handle_right_type = "FREE"
    key.co, key.handle_left, key.handle_right, key.interpolation = point, *handles, interpolation
    keys.sort()
    return keys[index]


def _sample_segment(curve: bpy.types.FCurve, index: int) -> None:
    """Sample a segment of a curve.

    An easing cannot be divided, so the segment after a key becomes a linear key on every frame.
    """
    keys = curve.keyframe_points
    frames = range(math.floor(keys[index].co.x) + 1, math.ceil(keys[index + 1].co.x))
    points = [(frame, curve.evaluate(frame)) for frame in frames]
    keys[index].interpolation = "LINEAR"
    for point in points:
        keys.insert(*point, options={"FAST"}).interpolation = "LINEAR"


def _divide(left: bpy.types.Keyframe, right: bpy.types.Keyframe, frame: int) -> list[Array]:
    """Shorten a segment's handles, and return the two for a new key at `frame`."""
    points = divided([left.co[:], left.handle_right[:], right.handle_left[:], right.co[:]], frame)
    for end in (left, right):
        end.handle_left_type = end.handle_right_type = "FREE"
    left.handle_right, right.handle_left = points[0], points[4]
    return [np.array(points[1]), np.array(points[3])]


def divided(points: Sequence[Sequence[float]], frame: float) -> list[tuple[float, float]]:
    """Return the five inner control points of a cubic Bezier segment that is divided at a frame, by De Casteljau."""
    corners, low, high = [complex(*point) for point in points], 0.0, 1.0
    share = (frame - corners[0].real) / (corners[3].real - corners[0].real)
    for _ in range(40):
        thirds = [one + share * (two - one) for one, two in pairwise(corners)]
        halves = [one + share * (two - one) for one, two in pairwise(thirds)]
        if abs(error := (middle := halves[0] + share * (halves[1] - halves[0])).real - frame) < 1e-5:
            break
        low, high = (share, high) if error < 0 else (low, share)
        share = (low + high) / 2
    return [(each.real, each.imag) for each in (thirds[0], halves[0], middle, halves[1], thirds[2])]
