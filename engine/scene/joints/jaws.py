"""Scissors and pliers: two long halves that cross at a pin."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ...arrays import Array, length, unit
from ..joint import Joint
from .mount import Guess, Mount, distance_to_axis, ranged, turn_between
from .naming import meaning_of

LONGEST = 0.7  # metres
ALIKE = 0.7  # the least ratio of the halves' lengths
FLAT, SLENDER = 0.2, 0.45  # of a half's length: its greatest thickness and width
FORK = 0.12  # of the length: the least between the two grips
ENDS = 7  # slices of the length, of which the first and the last are compared
PIN = 0.06  # of the length: the stretch of the crossing that the pin is in the middle of
OUTER = 0.7  # of the way from the pin to an end: what lies beyond is a tip or a grip
WIDEST = np.radians(40)
SHUT_ALREADY = np.radians(3)
JAW_COST, NAMED_COST = -0.5, -3.0  # in the units of `Guess`


def guess_jaw(mount: Mount) -> Iterator[Guess]:
    shape, host = mount.shape, mount.host
    named = "jaw" in (mount.meaning, meaning_of(host.mesh.name))
    (thick, wide, long), hosts = np.sort(shape.box.extents), host.box.extents.max()
    if host is shape or long > LONGEST or not ALIKE < long / hosts < 1 / ALIKE:
        return
    if not named and (thick > FLAT * long or max(wide, np.median(host.box.extents)) > SLENDER * long):
        return
    both = np.r_[shape.points, host.points]
    axis, _, ahead = np.linalg.eigh(np.cov(both.T))[1].T
    axis = shape.box.nearest_axis(axis) if abs(shape.box.nearest_axis(axis) @ axis) > 0.97 else axis
    ahead = _towards_tips(shape.points, host.points, ahead)
    if (pivot := _pin(mount, both, axis, ahead, long)) is None:
        return
    tips, grips = ([_end(half.outline, pivot, side * ahead) for half in (shape, host)] for side in (1, -1))
    if any(len(end) == 0 for end in (*tips, *grips)):
        return
    own, other = (turn_between(-ahead, grip - pivot, axis) for grip in grips)
    is_forked = length(np.cross(grips[0].mean(axis=0) - grips[1].mean(axis=0), ahead)) > FORK * long
    if not (named or (is_forked and np.ptp(both @ axis) < FLAT * long)):
        return  # the two sides of a knife's handle, or the arms of a pair of glasses
    axis = axis * np.copysign(1, own.mean() - other.mean())
    slack = min(_angle_apart(grips, pivot, -ahead, axis), _angle_apart(tips, pivot, ahead, axis))
    shut = -slack if slack > SHUT_ALREADY else 0.0
    yield Guess(JAW_COST + NAMED_COST * named, ranged(Joint("hinge", pivot, axis, role="jaw"), shut, shut + WIDEST))


def _towards_tips(own: Array, other: Array, lengthwise: Array) -> Array:
    """Return the direction of the end that has less surface, since grips are thicker than tips."""
    counts = np.histogram(np.r_[own, other] @ lengthwise, ENDS)[0]
    return lengthwise * (1 if counts[-1] < counts[0] else -1)


def _pin(mount: Mount, both: Array, axis: Array, ahead: Array, long: float) -> Array | None:
    """Return the origin if the halves cross there, or else the place nearest to the grips at which they do."""
    first, last = (both @ ahead).min(), (both @ ahead).max()
    shares = (mount.contact @ ahead - first) / (last - first)
    crossing = mount.contact[np.abs(shares - 0.58) < 0.28]
    if not len(crossing):
        return None
    origin = mount.origin
    is_placed = origin is not None and length(origin - mount.shape.box.middle) > PIN * long / 4
    if is_placed and origin is not None and distance_to_axis(crossing, origin, axis).min() < PIN * long:
        return origin
    along = crossing @ ahead
    pin = crossing[along < along.min() + 2 * PIN * long].mean(axis=0)
    return origin if origin is not None and distance_to_axis(origin, pin, axis) < PIN * long else pin


def _end(points: Array, pivot: Array, way: Array) -> Array:
    along = (points - pivot) @ way
    return points[along > max(OUTER * along.max(), 0)]


def _angle_apart(ends: list[Array], pivot: Array, way: Array, axis: Array) -> float:
    """Return the turn that closes two ends: until they meet, or until they coincide if they pass each other."""
    own, other = (turn_between(unit(way), end - pivot, axis) for end in ends)
    layers = [end @ axis for end in ends]
    shared = min(layer.max() for layer in layers) - max(layer.min() for layer in layers)
    passes = shared < min(np.ptp(layer) for layer in layers) / 2
    return float(own.mean() - other.mean() if passes else own.min() - other.max())
