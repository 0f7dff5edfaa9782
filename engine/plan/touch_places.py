"""Staging a touch: about where on a thing it happens, the level plane under it, and where its performer stands.

A wall or a table is far larger than an arm's reach, and what is pointed at may be anywhere, so neither can be staged
by its middle, as a prop for the hand is. Lengths are the user's metres, and constants adult metres.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import UP, Array, dot, frame, length, unit
from ..language.plan import Step
from ..scene.keyboard import HOME_KEYS, front_of, keyboard_of, short_side_of
from ..scene.mesh import Mesh
from ..scene.obstacles import AIRBORNE, Obstacles, box_around
from ..scene.performer import EASY_REACH, LANDMARKS, Performer
from ..scene.prop import Prop
from .touch_actions import STYLES

LARGE = 0.6  # along its longest side, from which a thing has many places to touch
SHOULDER_HEIGHT, HANGS_AT = 1.4, 1.2  # above the floor: of an unseen performer's shoulders, and of a thing on a wall
SHOULDER_RISE = LANDMARKS["left_shoulder"][2]
SAMPLES, NEAR_GRID, KEPT = 500, np.linspace(-0.9, 0.9, 7), 40  # places over a thing and round a performer; those tried
STAND_OFF, FOOTPRINT = 0.02, 0.14  # from the surface, where a place must be open; and round it, where it should be flat
TOP = 0.85  # the least cosine with the vertical of a face that is a top
HIGHEST_TOP, LOWEST_TOP = 0.2, 0.8  # below the shoulders, between which a top is at hand
HEADINGS = np.radians(np.arange(0, 360, 15))
STEPS_BACK = np.array([0.0, 0.1, 0.2])
DISTANCES = {"point": 0.85, "lean": 0.46}  # from the middle of the body to the place, if not EASY_REACH
TO_THE_WRIST, HAND_LENGTH = 0.39, 0.17  # of a hand that meets an upright face end on
FACING_DISTANCES = {
    "lean": 0.72,
    "wipe": 0.48,
    "pat": 0.48,
    "knock": 0.5,
}  # likewise for a character and an upright face
FROM_A_WALL = 0.1  # more, for an upright face
BODY_HEIGHTS, BODY_ROOM = np.array([-0.1, 0.1, 0.28, 0.46]), 0.17  # above the waist, and the room that is needed there


@dataclass(frozen=True)
class PlaceCosts:
    """In the units of `TouchStyle.top_cost`. A scale is the amount that costs 1."""

    height_scale: float = 0.15  # from the height that suits a face
    uneven: float = 6.0  # if none of the footprint is on the surface
    walk_scale: float = 0.25  # from a performer who is already somewhere
    off_centre_scale: float = 0.8  # from the thing's middle, for one who is not
    turn: float = 0.6  # for a half turn from the usual heading
    askew: float = 6.0  # for standing at a right angle to an upright face
    back_scale: float = 0.1  # further off than is easy
    cramped_scale: float = 0.02  # of room that the body lacks
    hidden: float = 30.0  # if something is between the shoulders and the place


COSTS = PlaceCosts()


def is_only_touched(steps: Sequence[Step]) -> bool:
    """Return whether all of some steps leave their prop where it is, or on its joint."""
    return bool(steps) and all(step.action in STYLES and step.action != "shove" for step in steps)


def is_only_pointed_at(steps: Sequence[Step]) -> bool:
    return bool(steps) and all(step.action == "point" for step in steps)


def is_large(prop: Prop, size: float) -> bool:
    return bool(np.ptp(prop.box, axis=0).max() > LARGE * size)


def nearest_point(prop: Prop, point: Array) -> Array:
    """Return the (1, 3) point of a prop at its first frame that is nearest to a (3,) one."""
    return prop.obstacles.surface.closest(point[None])[1]


def tangents(normals: Array, hint: Array) -> Array:
    """Return (N, 2, 3) unit vectors across (N, 3) normals. The first is as near to a (3,) hint as it can be."""
    hints = np.where(length(np.cross(normals, hint))[:, None] < 1e-3, np.roll(hint, 1), hint)
    return np.swapaxes(frame(normals, hints), 1, 2)[:, 1:]


def _places(prop: Prop, action: str, shoulders: Array, size: float, is_there: bool) -> tuple[Array, Array, Array]:
    """Return (N, 3) open places on a prop, their normals and their costs, the best first.

    Of the (3,) `shoulders`, only the height counts unless the performer `is_there` already.
    """
    surface, style = prop.obstacles.surface, STYLES[action]
    points, faces = surface.sample(SAMPLES)
    around = shoulders if is_there else np.r_[prop.box.mean(axis=0)[:2], shoulders[2]]
    grid = around + size * np.array([(x, y, style.wall_height) for x in NEAR_GRID for y in NEAR_GRID])
    _, nearest, struck = surface.closest(grid)
    points, normals = np.r_[points, nearest], surface.normals[np.r_[faces, struck]]
    points, normals = np.r_[points, points], np.r_[normals, -normals]
    probes = points + size * STAND_OFF * normals
    is_open = np.isinf(surface.ray(points + size * AIRBORNE / 4 * normals, normals)) & (normals[:, 2] > -TOP)
    if is_there:
        is_open &= ~prop.obstacles.crossings(probes, shoulders)[0]
    points, normals = (points[is_open], normals[is_open]) if is_open.any() else (points, normals)

    is_top, below = normals[:, 2] > TOP, (shoulders[2] - points[:, 2]) / size
    misfits = np.where(is_top, below - below.clip(HIGHEST_TOP, LOWEST_TOP), below + style.wall_height)
    across = tangents(normals, UP)
    ring = points[:, None] + size * FOOTPRINT * np.concatenate([across, -across], axis=1)
    uneven = surface.closest(ring.reshape(-1, 3))[0].reshape(len(ring), -1).mean(axis=1) / (size * FOOTPRINT)
    costs = np.abs(misfits) / COSTS.height_scale + style.top_cost * is_top + COSTS.uneven * uneven
    costs += length((points - around)[:, :2]) / size / (COSTS.walk_scale if is_there else COSTS.off_centre_scale)
    order = np.argsort(costs.round(6), kind="stable")
    return points[order], normals[order], costs[order]


def _shoulders(prop: Prop, performer: Performer | None, size: float) -> Array:
    if performer:
        return (performer.landmark("left_shoulder") + performer.landmark("right_shoulder")) / 2
    floor = 0.0 if 0 < prop.box[0, 2] < SHOULDER_HEIGHT * size else prop.box[0, 2]
    return np.r_[prop.box.mean(axis=0)[:2], floor + SHOULDER_HEIGHT * size]


def is_staged_by_place(prop: Prop, steps: Sequence[Step], table: float, size: float) -> bool:
    """Return whether a performer cannot stand to a prop's steps as it would to pick the prop up."""
    special = any(step.action in ("point", "type") for step in steps) or prop.links[0].joint is not None
    return is_only_touched(steps) and (special or is_large(prop, size) or prop.box[0, 2] > table + AIRBORNE * size)


def place_to_touch(prop: Prop, action: str, shoulders: Array, size: float) -> Array:
    """Return the (3,) place on a large prop that suits a performer whose shoulders are at a point."""
    return _places(prop, action, shoulders, size, is_there=True)[0][0]


def room_needed(
    prop: Prop, action: str, place: Array, shoulders: Array, scenery: Obstacles, size: float, hand_scale: float
) -> float:
    """Return the level distance that a performer's middle needs from a (3,) place, in adult metres.

    A hand that meets an upright face has its whole length between that and the body. On a top it needs none.
    """
    if is_large(prop, size):
        outward = _places(prop, action, shoulders, size, is_there=True)[1][0]
    else:  # it faces away from what it is mounted on
        near = scenery.within(*box_around(prop.box, STAND_OFF * size))
        outward = unit(place - near.surface.closest(place[None])[1][0]) if near else UP
        if prop.joint and prop.joint.kind == "slide":
            outward = np.abs(prop.joint.axis)
    return (
        0.0 if abs(outward[2]) > TOP else FACING_DISTANCES.get(action, TO_THE_WRIST + HAND_LENGTH * hand_scale / size)
    )


def level_under(prop: Prop, action: str, meshes: Sequence[Mesh], performer: Performer | None, size: float) -> float:
    """Return the height of the plane that no hand goes below, for a prop that is only touched.

    That is a table's own top, the floor under a thing that hangs on a wall, and else the prop's lowest point.
    """
    low, high = prop.box
    if is_large(prop, size) and action != "point":
        points, normals, _ = _places(prop, action, _shoulders(prop, performer, size), size, performer is not None)
        if normals[0, 2] > TOP:
            return float(points[0, 2]) - AIRBORNE * size / 8
    others = Obstacles.of([mesh for mesh in meshes if mesh not in prop.links]).within(
        *box_around(prop.box, STAND_OFF * size)
    )
    feet = prop.vertices[prop.vertices[:, 2] < low[2] + AIRBORNE * size]
    feet = feet[:: len(feet) // KEPT + 1]
    stands = others.crossings(feet + AIRBORNE * size * UP, feet - STAND_OFF * size * UP)[0].mean() > 1 / 2
    return float(low[2] if stands or not others else (low[2] + high[2]) / 2 - HANGS_AT * size)


def before_its_place(prop: Prop, action: str, scenery: Obstacles, table: float, size: float) -> Performer:
    """Return an unseen performer where it has room, and has a place of the prop within easy reach."""
    shoulders, headings = _shoulders(prop, None, size), HEADINGS
    if action == "type" and (across := short_side_of(shape := prop.shape(size))) is not None:
        fronts = np.array([across, -across] if (front := front_of(shape)) is None else [front])
        keyboard, headings = keyboard_of(shape, -fronts[0]), np.arctan2(-fronts[:, 0], fronts[:, 1])
        middle = np.mean([keyboard.keys[key].top for key in HOME_KEYS], axis=0) if keyboard else shape.centroid
        points, normals, costs = (prop.origin + size * middle)[None], UP[None], np.zeros(1)
    elif is_large(prop, size):
        points, normals, costs = (each[:KEPT] for each in _places(prop, action, shoulders, size, is_there=False))
    else:  # from its top, or from a side that is open
        normals = np.r_[UP[None], np.c_[-np.sin(headings), np.cos(headings), 0 * headings][::3]]
        middle, costs = prop.box.mean(axis=0), np.zeros(len(normals))
        points = middle + normals * (normals @ (prop.vertices - middle).T).max(axis=1, keepdims=True)
        if prop.joint and prop.joint.kind == "slide":
            costs += COSTS.askew * (1 - np.abs(normals @ prop.joint.axis))
        costs += COSTS.hidden * (scenery.nearest(points + size * STAND_OFF * normals)[0] < size * STAND_OFF / 2)

    rows, turns, further = (each.ravel() for each in np.meshgrid(np.arange(len(points)), headings, STEPS_BACK))
    points, normals, backwards = points[rows], normals[rows], np.c_[-np.sin(turns), np.cos(turns), 0 * turns]
    upright = normals[:, 2] < TOP
    positions = (
        points + (size * (DISTANCES.get(action, EASY_REACH) + FROM_A_WALL * upright + further))[:, None] * backwards
    )
    hangs = upright | (points[:, 2] > table + SHOULDER_RISE * size)
    positions[:, 2] = np.maximum(
        table, points[:, 2] - size * np.where(hangs, SHOULDER_RISE + STYLES[action].wall_height, SHOULDER_RISE)
    )
    costs = (
        costs[rows] + further / COSTS.back_scale + COSTS.turn * np.abs((turns + np.pi) % (2 * np.pi) - np.pi) / np.pi
    )
    costs += COSTS.askew * upright * (1 - dot(unit(normals * [1, 1, 0]), backwards))
    body, necks = positions[:, None] + size * BODY_HEIGHTS[:, None] * UP, positions + size * SHOULDER_RISE * UP
    if abs(table) < size * STAND_OFF:  # it kneels on the floor
        body[..., 2] = np.maximum(body[..., 2], table + size * BODY_ROOM)
    for things in (scenery.within(*box_around(np.r_[positions, points], size)), prop.obstacles):
        costs += np.maximum(BODY_ROOM - things.nearest(body)[0].min(axis=1) / size, 0) / COSTS.cramped_scale
        costs += COSTS.hidden * things.crossings(points + size * STAND_OFF * normals, necks)[0]
    best = int(costs.round(6).argmin())
    return Performer(positions[best], float(turns[best]), size)
