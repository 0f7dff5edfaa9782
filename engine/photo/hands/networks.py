"""MediaPipe's palm detector and hand landmarker, each run on one crop."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ...arrays import Array, length
from ...runtime.sessions import open_session
from .crops import Pyramid, RotatedCrop, turn_towards

ASSETS = Path(__file__).parents[3] / "assets" / "landmarks"
PALM_SIDE, LANDMARK_SIDE = 192, 224
DEPTH_UNIT = 0.4  # the landmarker's depths, against its pixels
FAINTEST_PALM = -1.0  # as a logit; low, since the landmarker has the last word
MOST_PALMS = 6  # in one crop
SAME_PALM = 0.5  # in palm sizes: boxes with nearer centres are merged
PALM_SHIFT = 0.5  # in palm sizes, towards the fingers: from a palm's centre to the hand's
PALM_SCALE = 2.6  # the side of a hand's crop, in palm sizes


@dataclass(frozen=True, eq=False)
class LandmarkPrediction:
    """The landmark network's output for one crop, in the photo's directions."""

    landmarks: Array  # (21, 2) pixels
    depths: Array  # (21,) in pixels, behind the wrist
    world: Array  # (21, 3) metres from the middle of the hand, by a separate head of the network
    presence: float  # that there is a hand, from 0 to 1
    rightness: float  # that it is a right one

    @cached_property
    def centre(self) -> Array:
        return self.landmarks.mean(axis=0)

    @cached_property
    def span(self) -> float:
        """The hand's size in pixels: the greatest distance between two landmarks."""
        return max(float(length(self.landmarks[:, None] - self.landmarks).max()), 1.0)

    def gap(self, other: LandmarkPrediction) -> float:
        """Return the mean distance between matching landmarks, in spans of the smaller hand."""
        return float(length(self.landmarks - other.landmarks).mean()) / min(self.span, other.span)


@cache
def _session(name: str) -> Any:
    return open_session(ASSETS / f"{name}.onnx")


@cache
def _anchors() -> Array:
    """Return the (2016, 2) anchors: the places in the crop from which the detector's boxes are measured."""
    grids = [((np.indices((cells, cells)).T.reshape(-1, 2) + 0.5) / cells, each) for cells, each in ((24, 2), (12, 6))]
    return np.concatenate([np.repeat(grid, each, axis=0) for grid, each in grids])


def find_palms(pyramid: Pyramid, crop: RotatedCrop) -> list[RotatedCrop]:
    """Return a crop for the landmark network round each detected palm, the most confident first."""
    (boxes,), (logits,) = _session("palms").run(None, {"image": pyramid.cut(crop, PALM_SIDE)})
    left = np.argsort(-logits[:, 0])[: np.count_nonzero(logits > FAINTEST_PALM)]
    boxes = boxes.reshape(-1, 9, 2) / PALM_SIDE  # the centre, the extent, the wrist and six more points
    places, sizes = crop.to_photo(boxes + _anchors()[:, None]), crop.size * np.abs(boxes[:, 1]).max(axis=1)
    palms: list[RotatedCrop] = []
    while len(left) and len(palms) < MOST_PALMS:
        same = length(places[left, 0] - places[left[0], 0]) <= SAME_PALM * sizes[left[0]]
        centre, _, wrist, _, knuckle = places[left[same], :5].mean(axis=0)
        size, turn = float(sizes[left[same]].mean()), turn_towards(knuckle - wrist)
        shift = PALM_SHIFT * size * np.array([np.sin(turn), -np.cos(turn)])
        palms.append(RotatedCrop(centre + shift, max(PALM_SCALE * size, 1.0), turn))
        left = left[~same]
    return palms


def predict_landmarks(pyramid: Pyramid, crop: RotatedCrop) -> LandmarkPrediction:
    points, presence, rightness, world = _session("landmarks").run(None, {"image": pyramid.cut(crop, LANDMARK_SIDE)})
    points = points.reshape(21, 3) / LANDMARK_SIDE
    return LandmarkPrediction(
        crop.to_photo(points[:, :2]),
        points[:, 2].astype(float) * crop.size / DEPTH_UNIT,
        world.reshape(21, 3) @ crop.axes,
        presence.item(),
        1 - rightness.item() if crop.mirrored else rightness.item(),
    )
