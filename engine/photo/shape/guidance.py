"""Steering a cloud, while it is sampled, into the silhouette and onto the fingers."""

from __future__ import annotations

import numpy as np
from scipy import ndimage
from scipy.spatial import cKDTree

from ...arrays import Array, length
from ..grids import nearest_set
from .inputs import MAPS, ShapeInputs
from .window import SIZE, Window

SLACK = 2  # pixels around the hand in which the object may be hidden, since a fit is never exact
TOUCHING, REACH = 0.002, 0.02  # metres: a pad this near is on the object, and one further off than that never was
TIP_POINTS = 5  # the first of the hand's points
OBJECT_SHARE = 0.25  # of a pixel: low, so that thin parts are allowed
SHIFTS = np.linspace(-0.012, 0.012, 9)  # metres of depth that are tried
SHIFT_COST = 0.25  # of a metre of shift, against a metre of mean gap at the fingertips


class Guidance:
    def __init__(self, window: Window, shape_inputs: ShapeInputs, hand: Array) -> None:
        """Prepare the guidance.

        `hand` is the encoder's corrected (HAND_POINTS, 3) skin, which is used in place of the inputs' own.
        """
        maps = dict(zip(MAPS, shape_inputs.maps))
        hidden = ndimage.binary_dilation(maps["hand"] > 0.5, iterations=SLACK) | (maps["in the photo"] < 0.5)
        allowed = np.pad((maps["object"] > OBJECT_SHARE) | hidden, 1, constant_values=False)
        nearest = nearest_set(allowed)
        self._pull = np.moveaxis(nearest - np.indices(allowed.shape), 0, -1)[..., ::-1] * 2 / SIZE
        self._tips, self._unit = hand[:TIP_POINTS], window.half

    def into_silhouette(self, points: Array) -> Array:
        """Return (..., 3) moves that bring points off the background and onto the mask or the hand."""
        columns, rows = np.moveaxis(np.clip((points[..., :2] + 1) * SIZE / 2 + 1, 0, SIZE + 1).astype(int), -1, 0)
        return np.concatenate([self._pull[rows, columns], np.zeros_like(points[..., :1])], axis=-1)

    def onto_fingers(self, cloud: Array) -> float:
        """Return the shift in depth, in the window's units, that brings (N, 3) points nearest to the fingertips."""
        shifts = SHIFTS / self._unit
        gaps = cKDTree(cloud, balanced_tree=False).query(self._tips - shifts[:, None, None] * [0, 0, 1])[0] * self._unit
        costs = np.clip(gaps, TOUCHING, REACH).mean(axis=1) + SHIFT_COST * length(shifts[:, None]) * self._unit
        return float(shifts[costs.argmin()])
