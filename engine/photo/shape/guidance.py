"""Steering a cloud, while it is sampled, into the silhouette and onto the fingers."""

from __future__ import annotations

import numpy as np
from scipy import ndimage
from scipy.spatial import cKDTree

from ...arrays import Array, length
from .clues import MAPS, Clues
from .crop import SIZE, Crop

SLACK = 2  # pixels around the hand in which the object may be hidden, since a fit is never exact
TOUCHING, REACH = 0.002, 0.02  # metres: a pad this near is on the object, and one further off than that never was
FINGERTIPS = 5  # the first of the hand's points


class Guide:
    def __init__(self, crop: Crop, clues: Clues, hand: Array) -> None:
        """`hand` stands in for the clues' own points of the hand."""
        maps = dict(zip(MAPS, clues.maps))
        hidden = ndimage.binary_dilation(maps["hand"] > 0.5, iterations=SLACK) | (maps["in the photo"] < 0.5)
        allowed = np.pad((maps["object"] > 0.25) | hidden, 1, constant_values=False)
        nearest = ndimage.distance_transform_edt(~allowed, return_distances=False, return_indices=True)
        self._pull = np.moveaxis(nearest - np.indices(allowed.shape), 0, -1)[..., ::-1] * 2 / SIZE
        self._tips, self._unit = hand[:FINGERTIPS], crop.half

    def into_silhouette(self, points: Array) -> Array:
        """(..., 3) moves for points that would show where the photo has only background."""
        columns, rows = np.moveaxis(np.clip((points[..., :2] + 1) * SIZE / 2 + 1, 0, SIZE + 1).astype(int), -1, 0)
        return np.concatenate([self._pull[rows, columns], np.zeros_like(points[..., :1])], axis=-1)

    def onto_fingers(self, cloud: Array) -> float:
        """The shift in depth, which the picture cannot show, that brings (N, 3) points nearest to the fingertips."""
        shifts = np.linspace(-0.012, 0.012, 9) / self._unit
        gaps = cKDTree(cloud, balanced_tree=False).query(self._tips - shifts[:, None, None] * [0, 0, 1])[0] * self._unit
        costs = np.clip(gaps, TOUCHING, REACH).mean(axis=1) + 0.25 * length(shifts[:, None]) * self._unit
        return float(shifts[costs.argmin()])
