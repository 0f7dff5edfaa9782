"""Rotated and mirrored square crops of a photo, which are the networks' input."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from PIL import Image

from ...arrays import Array

PALM_AND_LOWER_JOINTS = [0, 1, 2, 3, 5, 6, 9, 10, 13, 14, 17, 18]
KNUCKLE_WEIGHTS = np.array([0.25, 0.5, 0.25])  # of the index, middle and ring knuckles, in the hand's direction
CROP_SHIFT = 0.1  # towards the fingers, in heights of the box round those landmarks
CROP_SCALE = 2  # the crop's side, in longer sides of that box
COARSEST_SIDE = 256  # pixels of the pyramid's last level, at most: about a network's input
LEVEL_BIAS = 1.3  # a level may be enlarged by up to this factor, which aliases less than shrinking the one before


@dataclass(frozen=True, eq=False)
class RotatedCrop:
    centre: Array  # (2,) pixels
    size: float  # of a side, in pixels
    turn: float = 0.0  # radians, clockwise from the photo's up to the crop's
    mirrored: bool = False

    @property
    def axes(self) -> Array:
        """The crop's right, down and ahead, as the rows of a (3, 3) matrix in the photo's directions."""
        cosine, sine = np.cos(self.turn), np.sin(self.turn)
        across = -1 if self.mirrored else 1
        return np.array([[across * cosine, across * sine, 0], [-sine, cosine, 0], [0, 0, 1]])

    def to_photo(self, places: Array) -> Array:
        """Return the photo's (..., 2) pixels for (..., 2) places that run from 0 to 1 across the crop."""
        return self.centre + self.size * (places - 0.5) @ self.axes[:2, :2]

    def varied(self, zoom: float, turn: float, mirrored: bool) -> RotatedCrop:
        return RotatedCrop(self.centre, self.size * zoom, self.turn + turn, mirrored)


def turn_towards(direction: Array) -> float:
    """Return the turn, in radians, of a crop whose up is this (2,) direction in the photo."""
    return float(np.arctan2(direction[0], -direction[1]))


def crop_round(landmarks: Array) -> RotatedCrop:
    """Return the crop that frames (21, 2) landmarks as the landmark network's training images do."""
    turn = turn_towards(KNUCKLE_WEIGHTS @ landmarks[[5, 9, 13]] - landmarks[0])
    axes = RotatedCrop(landmarks[0], 1, turn).axes[:2, :2]
    upright = landmarks[PALM_AND_LOWER_JOINTS] @ axes.T
    extent = np.ptp(upright, axis=0)
    middle = upright.min(axis=0) + extent / 2 - [0, CROP_SHIFT * extent[1]]
    return RotatedCrop(middle @ axes, max(CROP_SCALE * float(extent.max()), 1.0), turn)


class Pyramid:
    """A photo at halving sizes, so that a large crop is not aliased."""

    def __init__(self, pixels: Array) -> None:
        self._levels = [Image.fromarray(pixels)]
        while max(self._levels[-1].size) > COARSEST_SIDE:
            self._levels.append(self._levels[-1].reduce(2))

    def cut(self, crop: RotatedCrop, side: int) -> Array:
        """Return a crop's (1, 3, side, side) pixels, from 0 to 1 and black beyond the photo."""
        level = int(np.clip(np.log2(LEVEL_BIAS * crop.size / side), 0, len(self._levels) - 1))
        affine = np.c_[crop.axes[:2, :2].T * crop.size / side, crop.to_photo(np.zeros(2))] / 2**level
        square = self._levels[level].transform(
            (side, side), Image.Transform.AFFINE, affine.ravel().tolist(), Image.Resampling.BILINEAR
        )
        return np.asarray(square).transpose(2, 0, 1)[None].astype(np.float32, order="C") / 255
