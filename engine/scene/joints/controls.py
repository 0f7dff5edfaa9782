"""Knobs, buttons, switches, levers and triggers: small pieces that stand on their host at one place."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ...arrays import UP, Array, frame, length, unit
from ..joint import Joint, Role
from .mount import Guess, Mount, distance_to_axis, ranged, turn_between
from .naming import meaning_of
from .shape import BUILT, commonest, is_level, is_parallel

ROLES = ("knob", "lever", "button", "switch")
NO_CONTROLS = ("door", "lid", "drawer", "window", "cap", "jaw")
ALSO_LOOSE = ("key", "wheel")  # names of controls that things lying on a table have too
LARGEST_KNOB, LARGEST_SWITCH, LARGEST_LEVER = 0.11, 0.06, 0.6  # metres across or long, unless they are named so
LARGEST_LOOSE_HOST = 0.7  # metres: on top of anything larger, an unnamed piece is something that was put there
SMALLEST_HOST = 1.3  # times the size of an unnamed control
SMALLEST_MACHINE = 0.11  # metres: its second longest side
BOTTLE = 1.7  # height over width: what is on top of a taller host is its cap
ROOM_DOOR = 1.4  # metres: the knob of a door this high turns, while a cabinet's is for pulling
SQUAT = 0.32  # height over width: a button is lower than this, and a knob higher
BLOCK = 0.9  # the `squareness` of a key, which nobody turns
CAP_RIM, STEM = 0.9, 0.55  # a mushroom button is within this of its widest only beyond this share of its height
SLIM = 1.6  # and a toggle or a stick is higher than this
ARM = 1.9  # length over width, from which a piece that lies along its host is a lever
ONE_FOOT = 0.45  # of its length: the most over which a lever touches its host. A handle has two feet
OFF_CENTRE = 0.17  # of its length: the least from its middle to its foot
AXLE_END, AXLE_WIDTH = 0.25, 1.3  # a stick's axle is in this share of its length, and so much wider than its shaft
PRESS, DEEPEST_PRESS = 0.6, 0.02  # of a button's height, and metres
THROWS = {"switch": np.radians(30), "lever": np.radians(45), "rocker": np.radians(12), "trigger": np.radians(20)}
LEAST_TILT = np.radians(8)
# In the units of `Guess`.
CONTROL_COST, RIVAL_COST = 1.0, 0.6  # for any control, and for the less likely of two that a shape allows
NAMED_COST, ON_ORIGIN_COST, HUNG_COST = -3.5, -0.5, -2.0  # the last for a lever whose origin was moved to its foot
UNLIKELY_COST, NO_MACHINE_COST = 2.0, 1.3


def guess_control(mount: Mount) -> Iterator[Guess]:
    if mount.host is mount.shape or (mount.meaning in NO_CONTROLS and not mount.shape.mesh.statement):
        return
    if mount.meaning == "trigger":
        yield Guess(NAMED_COST, _trigger(mount))
        return
    named = mount.meaning in ROLES or bool(mount.shape.mesh.statement)
    if not named and mount.shape.size > LARGEST_LEVER:
        return
    out, statement = _outwards(mount), mount.shape.mesh.statement
    is_sure = not statement.is_hint if statement else named
    if mount.says(*ALSO_LOOSE) and not statement and _is_put_there(mount, out):
        return
    for cost, joint in _readings(mount, out):
        if not _suits_host(mount, joint):
            continue
        on_axis = _on_origin(mount, joint.pivot, joint.axis)
        is_meant = mount.meaning == joint.role or {mount.meaning, joint.role} == {"knob", "lever"}
        is_hung = on_axis and joint.role in ("lever", "switch") and _is_off_centre(mount)
        cost += (
            HUNG_COST * is_hung
            + NAMED_COST * is_meant
            + ON_ORIGIN_COST * on_axis
            + (0 if is_sure else _doubt(mount, out))
        )
        yield Guess(cost, joint)


def _is_off_centre(mount: Mount) -> bool:
    shape, origin = mount.shape, mount.origin
    return origin is not None and bool(length(origin - shape.box.middle) > OFF_CENTRE * shape.size)


def _suits_host(mount: Mount, joint: Joint) -> bool:
    """Return whether a control is likely on whatever carries it. On a moving part most are only handles."""
    if not mount.host_joint.moves or mount.shape.mesh.statement or mount.meaning in ("button", "switch"):
        return True
    is_turned = joint.role == "lever" or (joint.role == "knob" and mount.host.box.width(UP) > ROOM_DOOR)
    is_spindle = is_parallel(joint.axis, mount.host.core.axes[mount.host.core.extents.argmin()])
    return mount.host_joint.role in ("door", "window") and is_turned and is_spindle


def _doubt(mount: Mount, out: Array) -> float:
    """Return the cost of taking an unnamed piece for a control: it may be a foot, a cap, or a thing on a table."""
    shape, host = mount.shape, mount.host
    is_cap = host.is_round(out) and distance_to_axis(shape.box.middle, host.box.middle, out) < shape.size / 10
    is_cap |= out @ UP > 0.5 and host.box.width(UP) > BOTTLE * np.sort(host.box.extents)[1]
    is_machine = host.squareness > BUILT and np.sort(host.box.extents)[1] > SMALLEST_MACHINE
    is_half, is_a_prop = host.size < SMALLEST_HOST * shape.size, meaning_of(host.mesh.name) == "thing"
    is_adrift = mount.gaps.min() > shape.size / 4
    return NO_MACHINE_COST * (not is_machine) + UNLIKELY_COST * (
        int(_is_put_there(mount, out)) + is_cap + is_half + is_a_prop + is_adrift + (out @ UP < -0.5)
    )


def _is_put_there(mount: Mount, out: Array) -> bool:
    height = mount.shape.box.span(out)
    is_sunk = np.median(mount.contact @ out) > height[0] + np.ptp(height) / 8
    return bool(out @ UP > 0.5 and mount.host.size > LARGEST_LOOSE_HOST and not is_sunk)


def _outwards(mount: Mount) -> Array:
    """Return the direction in which a piece stands off its host."""
    shape, normals = mount.shape, mount.host_normals
    out = commonest(normals)
    # A stem in a hole, or a hub on a post, touches faces that all run along its axis.
    spread, ways = np.linalg.eigh(normals.T @ normals / len(normals))
    if spread[1] > 0.25 and spread[0] < spread[1] / 2 and not is_parallel(out, ways[:, 0]):
        out = shape.box.nearest_axis(ways[:, 0]) if _surrounds(mount, ways[:, 0]) else out
    middle = mount.contact.mean(axis=0)
    room = [
        float(mount.room((middle + side * shape.size / 4 * out)[None], side * out, [mount.host])[0]) for side in (1, -1)
    ]
    if np.isinf(room[0]) != np.isinf(room[1]):
        return out if np.isinf(room[0]) else -out
    lean = (shape.box.middle - middle) @ out
    return out * np.copysign(1, lean if abs(lean) > shape.size / 20 else (middle - mount.host.box.middle) @ out)


def _surrounds(mount: Mount, axis: Array) -> bool:
    """Return whether the contact goes right round an axis."""
    offsets = np.cross(mount.contact - mount.contact.mean(axis=0), axis)
    spread = np.linalg.eigvalsh(offsets.T @ offsets)
    return bool(spread[1] > spread[2] / 2)


def _readings(mount: Mount, out: Array) -> Iterator[tuple[float, Joint]]:
    """Yield the costs and the joints of the controls that a piece's shape allows."""
    shape, contact = mount.shape, mount.contact
    points = np.concatenate([each.outline for each in (shape, *mount.riders)])
    foot = (contact.min(axis=0) + contact.max(axis=0)) / 2
    flat = points - np.outer(points @ out, out)
    lengthwise = np.linalg.eigh(np.cov(flat.T))[1][:, 2]
    axes = frame(lengthwise, out).T  # along it, out, and across it
    low, high = (points @ axes.T).min(axis=0), (points @ axes.T).max(axis=0)
    (long, _, wide), middle = high - low, (low + high) / 2 @ axes
    height = max(high[1] - np.median(contact @ out), (high - low)[1] / 4)
    named = mount.meaning in ROLES
    tip = points[length(points - foot) > 0.8 * length(points - foot).max()].mean(axis=0) - foot
    stands = unit(tip) @ out > 0.6 and length(tip) > SLIM * min(wide, np.ptp(contact @ axes[0]) + wide / 2)
    has_one_foot = np.ptp(contact @ axes[0]) < ONE_FOOT * long
    is_arm = long > ARM * wide and has_one_foot and abs((foot - middle) @ axes[0]) > OFF_CENTRE * long
    if stands:
        yield CONTROL_COST, _stick(mount, foot, tip, out)
    elif is_arm or (mount.meaning == "lever" and long > ARM * wide):
        is_arm = True
        yield CONTROL_COST, _arm(mount, foot, tip, out)
    if not named and (stands or is_arm or long > LARGEST_KNOB or (long > ARM * wide and long > LARGEST_SWITCH)):
        return
    base = CONTROL_COST + 2 * RIVAL_COST * (stands or is_arm)
    centre = middle + out * ((foot - middle) @ out)
    is_knob = shape.squareness < BLOCK and height > SQUAT * long and not _is_mushroom(mount, centre, out)
    pivot = mount.origin if _on_origin(mount, centre, out) and mount.origin is not None else centre
    yield base + RIVAL_COST * (not is_knob), ranged(Joint("hinge", pivot, out, role="knob"), 0, np.pi, -np.pi)
    press = min(PRESS * height, DEEPEST_PRESS)
    yield base + RIVAL_COST * is_knob, ranged(Joint("slide", centre, -out, role="button"), 0, press)
    if not stands and mount.meaning == "switch":
        across = unit(np.cross(out, UP)) if is_level(out) and long < ARM * wide else axes[2]
        yield base, ranged(Joint("hinge", centre, across, role="switch"), 0, THROWS["rocker"])


def _is_mushroom(mount: Mount, centre: Array, out: Array) -> bool:
    """Return whether a piece is a round, thin cap on a stem, as a large button is."""
    points = mount.shape.points
    radii, heights = distance_to_axis(points, centre, out), points @ out
    is_wide = radii > CAP_RIM * radii.max()
    return bool(heights[is_wide].min() > heights.min() + STEM * np.ptp(heights) and mount.shape.is_round(out))


def _on_origin(mount: Mount, pivot: Array, axis: Array) -> bool:
    """Return whether the origin is so near to an axis that it was meant to be on it."""
    origin, box = mount.origin, mount.shape.box
    if origin is None or box.outside(origin) > mount.shape.size / 2:
        return False
    return bool(distance_to_axis(origin, pivot, axis) < mount.shape.size / 7)


def _stick(mount: Mount, foot: Array, tip: Array, out: Array) -> Joint:
    """Return the hinge of a toggle or a lever that stands out of its host. One that leans goes over as far."""
    is_switch = mount.meaning == "switch" or (mount.meaning != "lever" and length(tip) < LARGEST_SWITCH)
    role: Role = "switch" if is_switch else "lever"
    tilt, host = float(np.arccos(np.clip(unit(tip) @ out, -1, 1))), mount.host.box
    if tilt > LEAST_TILT:
        axis = unit(np.cross(tip, out))
        axis = host.nearest_axis(axis) if is_parallel(axis, host.nearest_axis(axis)) else axis
    elif is_level(out):
        axis = unit(np.cross(UP, out))
    else:
        # Its hub lies along the axis, or else its slot runs along the length of its host.
        widths = {tuple(way): mount.shape.box.width(way) / host.width(way) for way in host.axes if abs(way @ out) < 0.7}
        axis = np.array(max(widths, key=widths.__getitem__))
    origin = mount.origin
    is_sunk = origin is not None and _on_origin(mount, foot, unit(tip)) and (origin - foot) @ tip < 0
    pivot = origin if is_sunk and origin is not None else _hub(mount, _axle(mount, foot, tip, axis), axis)
    hinge = Joint("hinge", pivot, axis, role=role)
    return ranged(hinge, 0, 2 * tilt) if tilt > LEAST_TILT else ranged(hinge, 0, THROWS[role], -THROWS[role])


def _axle(mount: Mount, foot: Array, tip: Array, axis: Array) -> Array:
    """Return the middle of what sticks out along the axis at a stick's foot, or that foot if nothing does."""
    points, axes = mount.shape.outline - foot, frame(tip, axis)
    along, aside = points @ unit(tip) / length(tip), np.abs((points - np.median(points, axis=0)) @ axis)
    shaft = aside[np.abs(along - 0.5) < AXLE_END]
    axle = points[(along < AXLE_END) & (aside > AXLE_WIDTH * shaft.max(initial=0))] @ axes
    return foot + axes @ (axle.min(axis=0) + axle.max(axis=0)) / 2 if len(axle) and len(shaft) else foot


def _hub(mount: Mount, foot: Array, axis: Array) -> Array:
    return mount.origin if mount.origin is not None and _on_origin(mount, foot, axis) else foot


def _arm(mount: Mount, foot: Array, tip: Array, out: Array) -> Joint:
    """Return the hinge of a lever that turns in a plane along its host: a door's handle, or a tap."""
    axis = -out if is_level(out) and turn_between(tip, -UP, out) < 0 else out  # it opens downwards
    hinge = Joint("hinge", _hub(mount, foot, axis), axis, role="lever")
    if mount.host_joint.moves:
        return ranged(hinge, 0, THROWS["lever"])
    points = mount.shape.points[distance_to_axis(mount.shape.points, foot, axis) > length(tip) / 2]
    forth, back = (mount.travel(hinge, 0, side * np.pi / 2, points) for side in (1, -1))
    return ranged(hinge, 0, forth, back) if forth > -back / 2 else ranged(hinge, 0, back, forth)


def _trigger(mount: Mount) -> Joint:
    """Return the hinge of a trigger, which hangs by the end that touches its host, and is pulled towards the grip."""
    host, shape = mount.host, mount.shape
    side, foot = host.box.axes[host.box.extents.argmin()], mount.contact.mean(axis=0)
    lengthwise = max((way for way in shape.box.axes if not is_parallel(way, side)), key=shape.box.width)
    level = host.points @ lengthwise - shape.box.middle @ lengthwise
    down = lengthwise * np.copysign(1, (shape.box.middle - foot) @ lengthwise - np.median(level))
    top = shape.box.middle - down * shape.box.width(down) / 2
    below = host.points[(host.points - top) @ down > shape.box.width(down)]
    back = (below.mean(axis=0) if len(below) else host.box.middle) - top
    axis = side * np.copysign(1, np.cross(down, back) @ side)
    return ranged(Joint("hinge", _hub(mount, top, axis), axis, role="trigger"), 0, THROWS["trigger"])
