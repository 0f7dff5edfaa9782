"""Digits that are held off a prop, and how near each bone of a hand is to it. Lengths are in metres."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import product
from typing import Literal

import numpy as np

from ..arrays import Array, Distance, length
from ..hand.crossing import FINGER_GAP, finger_gap
from ..hand.digit_gaps import bones_of
from ..hand.joints import FINGER_OF, LOWER, UPPER, Posture, linkage_of
from ..hand.probes import HandBody
from ..hand.skeleton import BONES, FINGERS
from ..hand.skinning import bone_ends
from ..scene.prop_shape import PropShape

DigitPose = Literal["out", "curled", "idle"]  # an idle digit only keeps off the prop
HeldOff = tuple[tuple[str, DigitPose], ...]  # by their names in FINGERS

EXACT_WITHIN = 0.012  # of a prop, in which a gap is measured on the true surface
ROOM = {"out": 0.009, "curled": 0.006, "idle": 0.0075}  # that a digit's outer bones are given, from the prop
AMPLE_ROOM = 0.014  # that they are given if they can be, since a character may have longer fingers
OFF = 0.002  # the least that they keep from it in any frame
ROOT_GIVE = 0.0012  # by which a digit's first bone may press on the prop
OTHERS_ROOM = 0.002  # from a posed digit to the table and the obstacles
APART = FINGER_GAP + 0.0006  # between the axes of two digits, which leaves some for a slide
PRESSING = 0.0012  # by which a posed digit may press on the rest of the hand
# Degrees of bend in a digit's two outer joints: the most of one that is out, and the least of one that is curled.
STRAIGHT, BENT = np.radians(36), np.radians(130)
THUMB_BENT = np.radians(80)
FANNING = {"index": 1, "middle": 0, "ring": -0.3, "pinky": -1}  # the way and the share by which a finger spreads


@dataclass(frozen=True, eq=False)
class Nearness:
    """How a hand lies on a prop."""

    gaps: Array  # (16,) from each of BONES
    points: Array  # (N, 3) of the skin that is nearest to touching

    def gap(self, *bones: str) -> float:
        return float(self.gaps[[BONES.index(bone) for bone in bones]].min())


def nearness(prop: PropShape, body: HandBody, posture: Posture) -> Nearness:
    """Return how a batch of one posture, in the prop's space, lies on it."""
    centres = body.skin.centres(linkage_of(body.model).transforms(posture))[0]
    gaps, by_bone = _gaps(prop, centres, body.skin.radii), np.full(len(BONES), np.inf)
    np.minimum.at(by_bone, bones_of(body.skin), gaps)
    return Nearness(by_bone, centres[gaps < max(gaps.min(), 0) + OFF])


def _gaps(prop: PropShape, centres: Array, radii: Array) -> Array:
    outside = length(centres - np.clip(centres, *prop.bounds))
    return np.maximum(prop.exact(centres, radii + EXACT_WITHIN)[0], np.where(outside > 0, outside, -np.inf)) - radii


def is_held_off(near: Nearness, angles: Array, digit: str, pose: DigitPose) -> bool:
    """Return whether a digit of a hand with (21,) hinge angles is off the prop in a pose."""
    bend = angles[FINGERS.index(digit) == FINGER_OF][-2:].sum()
    is_posed = {"out": bend < STRAIGHT, "curled": bend > (THUMB_BENT if digit == "thumb" else BENT), "idle": True}[pose]
    return bool(is_posed and near.gap(f"{digit}2", f"{digit}3") > OFF)


def digit_poses(digit: str, pose: DigitPose, now: Array) -> Array:
    """Return (K, hinges) radians for a digit whose hinges are at `now`, the most natural first."""
    first, second = np.degrees(now[:2])
    if pose == "idle":
        bends = (0, -8, 8, -16, 16, -26, -38, -52)
        return now + np.radians(np.outer(bends, (0, 1, 0, 0.7, 1) if digit == "thumb" else (0, 0.7, 1, 0.6)))
    poses: list[tuple[float, ...]]
    if digit == "thumb" and pose == "out":
        poses = [(swing, curl, 0, -4, -8) for swing, curl in product((5, 25, first, -10), (-20, -8))]
    elif digit == "thumb":
        poses = [(swing, curl, 10, 45, 62) for curl, swing in product((22, 8, -8, -22), (45, 25, 5))]
    elif pose == "out":
        raised = np.clip(second - 42, -8, 22)
        poses = [(FANNING[digit] * fan, raised - more, 13, 7) for more, fan in product((0, 12, 24, -15, -30), (13, 4))]
    else:
        knuckles = (72, 55, 85, 35, 15, -5)
        poses = [(first + FANNING[digit] * fan, knuckle, 98, 62) for knuckle, fan in product(knuckles, (0, 9, 18))]
    return np.radians(poses)


def _pressing(body: HandBody, transforms: Array) -> Array:
    """Return the (K, N) depths of each knot of K hands in the others."""
    knots = body.knots.centres(transforms)
    return np.maximum(body.knot_gaps - length(knots[:, :, None] - knots[:, None]), 0).max(axis=2)


def _with_one_off(
    prop: PropShape, body: HandBody, surroundings: Distance, posture: Posture, digit: str, pose: DigitPose
) -> Posture | None:
    number, linkage = FINGERS.index(digit), linkage_of(body.model)
    hinges, bones = number == FINGER_OF, bones_of(body.skin)
    poses = digit_poses(digit, pose, posture.angles[0, hinges])
    angles = np.tile(posture.angles, (len(poses) + 1, 1))  # the last is as it is
    angles[:-1, hinges] = np.clip(poses, LOWER[hinges], UPPER[hinges])
    tried = replace(posture[np.zeros(len(angles), int)], angles=angles)
    transforms, own = linkage.transforms(tried), (bones - 1) // 3 == number
    centres, radii, is_root = body.skin.centres(transforms)[:, own], body.skin.radii[own], bones[own] % 3 == 1
    pressing, around = _pressing(body, transforms), (surroundings(centres)[0] - radii).min(axis=1)
    fits = (pressing <= pressing[-1] + PRESSING).all(axis=1) & (around >= min(OTHERS_ROOM, around[-1]))
    tight = None
    for row in np.flatnonzero(fits[:-1]):
        gaps = _gaps(prop, centres[row], radii)
        is_clear = gaps[~is_root].min() > ROOM[pose] and gaps[is_root].min() > -ROOT_GIVE
        if is_clear and finger_gap(bone_ends(body.model, transforms[[row]])) > APART:
            if gaps[~is_root].min() > AMPLE_ROOM or pose == "curled":
                return tried[[row]]
            tight = tight or tried[[row]]
    return tight


def with_digits_off(
    prop: PropShape, body: HandBody, surroundings: Distance, posture: Posture, digits: HeldOff
) -> Posture | None:
    """Return a batch of one posture with some digits off the prop, or None if one of them has no room."""
    posed: Posture | None = posture
    for digit, pose in digits:
        posed = posed and _with_one_off(prop, body, surroundings, posed, digit, pose)
    return posed


def curled_joints(body: HandBody, digits: HeldOff) -> Array:
    """Return the (N, 3) outer joints of those digits that are curled, in the wrist's frame."""
    angles, bones = np.zeros((1, len(FINGER_OF))), []
    for number in (FINGERS.index(digit) for digit, pose in digits if pose == "curled"):
        angles[0, number == FINGER_OF] = digit_poses(FINGERS[number], "curled", np.zeros(2))[0]
        bones += [3 * number + 1, 3 * number + 2, 3 * number + 3]
    posture = Posture(np.eye(3)[None], np.zeros((1, 3)), angles)
    return bone_ends(body.model, linkage_of(body.model).transforms(posture))[0, bones, 1]
