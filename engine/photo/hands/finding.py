"""From a photo to its posed hands."""

from __future__ import annotations

from scipy.special import expit

from ..camera import Camera
from ..observation import Photo, SeenHand
from .evidence import weigh
from .fitting import fit_hand
from .search import Box, Sighting, search

DOUBTFUL_COST, COST_RANGE = 130.0, 30.0  # a fit that costs this much halves the confidence
LEAST_CONFIDENCE = 0.4


def _posed(sighting: Sighting, camera: Camera) -> SeenHand:
    fit = fit_hand(weigh(sighting, camera))
    confidence = sighting.support * expit((DOUBTFUL_COST - fit.cost) / COST_RANGE)
    return SeenHand(fit.side, fit.posture, sighting.consensus.landmarks, float(confidence))


def find_hands(photo: Photo, box: Box | None = None) -> list[SeenHand]:
    """Every distinct hand, from left to right.

    `box` is (x0, y0, x1, y1) in pixels, roughly round the held object. The search is harder there.
    """
    hands = [_posed(sighting, photo.camera) for sighting in search(photo.pixels, box)]
    believed = [hand for hand in hands if hand.confidence >= LEAST_CONFIDENCE]
    return sorted(believed, key=lambda hand: hand.landmarks[:, 0].mean())
