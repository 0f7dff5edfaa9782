"""Finding and posing every hand in a photo."""

from __future__ import annotations

import numpy as np
from scipy.special import expit

from ...errors import HandfulError
from ..camera import Camera
from ..observation import Photo, SeenHand
from ..request import Box
from .pose_fit import fit_hand
from .search import HandDetection, search

DOUBTFUL_COST, COST_RANGE = 110.0, 25.0  # a fit that costs this much halves the confidence
LEAST_CONFIDENCE = 0.4  # a hand with less is dropped as a false detection
LEAST_SHARE = 2 / 3  # of the best hand's confidence, that another one needs


def _posed(detection: HandDetection, camera: Camera) -> SeenHand:
    fit = fit_hand(detection, camera)
    confidence = detection.support * expit((DOUBTFUL_COST - fit.cost) / COST_RANGE)
    return SeenHand(fit.side, fit.posture, detection.consensus.landmarks, float(confidence))


def _checked(box: Box) -> Box:
    if np.shape(box) != (4,) or not np.isfinite(box).all():
        raise HandfulError("Give the box round the object as four numbers: its left, top, right and bottom in pixels.")
    (left, right), (top, bottom) = sorted(box[::2]), sorted(box[1::2])
    return left, top, right, bottom


def find_hands(photo: Photo, box: Box | None = None) -> list[SeenHand]:
    """Return every distinct hand, from left to right.

    `box` is (x0, y0, x1, y1) in pixels, roughly round the held object. The search is harder there.
    """
    detections = search(photo.pixels, None if box is None else _checked(box))
    hands = [_posed(detection, photo.camera) for detection in detections]
    least = max([LEAST_CONFIDENCE, *(LEAST_SHARE * hand.confidence for hand in hands)])
    believed = [hand for hand in hands if hand.confidence >= least]
    return sorted(believed, key=lambda hand: hand.landmarks[:, 0].mean())
