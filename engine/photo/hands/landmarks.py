"""The points of our hand that the network's 21 landmarks stand for."""

from __future__ import annotations

import numpy as np

from ...arrays import Array, transform
from ...hand.joints import Posture, linkage_of
from ...hand.model import HandModel

_FIRST_BONES = (13, 1, 4, 10, 7)  # of the digits, in the landmarks' order
# The bone that carries each landmark: the one that ends at it, and the wrist for the base of a digit.
CARRIERS = np.array([0, *(bone for first in _FIRST_BONES for bone in (0, first, first + 1, first + 2))])
BEFORE = np.array([0 if landmark % 4 == 1 else landmark - 1 for landmark in range(1, 21)])  # for all but the wrist
# Millimetres from each joint or tip of the flat right hand to its landmark, as measured on renders.
OFFSETS = np.concatenate(
    [
        [(-1, -3, 3)],  # wrist
        [(-10, -9, 1), (-3, 3, -2), (-2, 2, -2), (5, 3, -7)],  # thumb
        [(1, 1, 0), (0, -1, -1), (-1, -1, -1), (8, 0, -1)],  # index
        [(0, -5, 2), (1, 0, 0), (3, 0, 1), (8, 0, 1)],  # middle
        [(2, -4, 0), (4, 0, 0), (5, -2, 1), (5, -1, 2)],  # ring
        [(3, 0, 2), (3, 0, 1), (1, -1, 1), (5, 0, 3)],  # pinky
    ]
)


def flat_landmarks(model: HandModel) -> Array:
    """(21, 3) on the flat hand."""
    digits = [np.r_[model.joints[first : first + 3], model.tails[first + 2 : first + 3]] for first in _FIRST_BONES]
    return np.concatenate([model.joints[:1], *digits]) + OFFSETS * [model.handedness, 1, 1] * model.scale / 1000


def carried(transforms: Array, bones: Array, points: Array) -> Array:
    """(B, N, 3): points of the flat hand, each moved by its bone of (B, 16, 4, 4) transforms."""
    return transform(transforms[:, bones], points[:, None])[:, :, 0]


def hand_landmarks(model: HandModel, posture: Posture) -> Array:
    """(B, 21, 3), in the order of a SeenHand's landmarks."""
    return carried(linkage_of(model).transforms(posture), CARRIERS, flat_landmarks(model))
