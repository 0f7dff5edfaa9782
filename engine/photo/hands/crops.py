"""Turned and mirrored squares of a photo, which is all that the networks ever see."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from PIL import Image

from ...arrays import Array

PALM_AND_LOWER_JOINTS = [0, 1, 2, 3, 5, 6, 9, 10, 13, 14, 17, 18]


@dataclass(frozen=True, eq=False)
class Crop:
    centre: Array  # (2,) pixels
    size: float  # of a side, in pixels
    turn: float = 0.0  # radians, clockwise from the photo's up to the crop's
    mirrored: bool = False

    @property
    def axes(self) -> Array:
        """(3, 3): the crop's right, down and ahead, as rows in the photo's directions."""
        cosine, sine = np.cos(self.turn), np.sin(self.turn)
        across = -1 if self.mirrored else 1
        return np.array([[across * cosine, across * sine, 0], [-sine, cosine, 0], [0, 0, 1]])

    def to_photo(self, places: Array) -> Array:
        """(..., 2) pixels of (..., 2) places, which run from 0 to 1 across the crop."""
        return self.centre + self.size * (places - 0.5) @ self.axes[:2, :2]

    def varied(self, zoom: float, turn: float, mirrored: bool) -> Crop:
        return Crop(self.centre, self.size * zoom, self.turn + turn, mirrored)


def turn_towards(direction: Array) -> float:
    """The turn of a crop whose up is this direction."""
    return float(np.arctan2(direction[0], -direction[1]))


def crop_round(landmarks: Array) -> Crop:
    """The framing that the landmark network was trained on, for a hand with these (21, 2) landmarks."""
    turn = turn_towards(np.array([0.25, 0.5, 0.25]) @ landmarks[[5, 9, 13]] - landmarks[0])
    axes = Crop(landmarks[0], 1, turn).axes[:2, :2]
    upright = landmarks[PALM_AND_LOWER_JOINTS] @ axes.T
    extent = np.ptp(upright, axis=0)
    middle = upright.min(axis=0) + extent / 2 - [0, 0.1 * extent[1]]
    return Crop(middle @ axes, max(2 * float(extent.max()), 1.0), turn)


class Pyramid:
    """A photo at halving sizes, so that a large crop is not aliased."""

    def __init__(self, pixels: Array) -> None:
        self._levels = [Image.fromarray(pixels)]
        while max(self._levels[-1].size) > 256:
            self._levels.append(self._levels[-1].reduce(2))

    def cut(self, crop: Crop, side: int) -> Array:
        """(1, 3, side, side) from 0 to 1, black beyond the photo."""
        level = int(np.clip(np.log2(1.3 * crop.size / side), 0, len(self._levels) - 1))
        affine = np.c_[crop.axes[:2, :2].T * crop.size / side, crop.to_photo(np.zeros(2))] / 2**level
        square = self._levels[level].transform(
            (side, side), Image.Transform.AFFINE, affine.ravel().tolist(), Image.Resampling.BILINEAR
        )
        return np.asarray(square).transpose(2, 0, 1)[None].astype(np.float32, order="C") / 255
