"""The points of a hand model that match the network's 21 landmarks."""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from ...arrays import Array
from ...hand.joints import MODELS_KEPT, Posture, linkage_of
from ...hand.model import HandModel, bundled_hand
from ...hand.probes import PAD_NAMES, SkinnedPoints, bone_points
from ...hand.skeleton import Side
from ...hand.skinning import skin

FINGERTIPS = np.array([name.endswith("3") for name in PAD_NAMES])  # which of the pads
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
    """Return the (21, 3) landmarks of the flat hand, in metres."""
    digits = [np.r_[model.joints[first : first + 3], model.tails[first + 2 : first + 3]] for first in _FIRST_BONES]
    return np.concatenate([model.joints[:1], *digits]) + OFFSETS * [model.handedness, 1, 1] * model.scale / 1000


@lru_cache(maxsize=MODELS_KEPT)
def landmark_points(model: HandModel) -> SkinnedPoints:
    """Return the 21 landmarks as points that move with the hand."""
    return bone_points(model, flat_landmarks(model), CARRIERS)


def hand_vertices(side: Side, posture: Posture) -> Array:
    """Return the (V, 3) skin of the bundled hand in a batch of one posture, in metres."""
    model = bundled_hand(side)
    return skin(model, linkage_of(model).transforms(posture))[0]


def hand_landmarks(model: HandModel, posture: Posture) -> Array:
    """Return (B, 21, 3) positions in metres, in the order of a SeenHand's landmarks."""
    return landmark_points(model).centres(linkage_of(model).transforms(posture))
