"""A flat prop seen from the side: its holes, and the bars in it that a hand could close round."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import ndimage

from ...arrays import Array

SAMPLES_PER_PIXEL, FINEST_PIXEL = 3.0, 0.002  # on average, and metres
ROUGH_PIXELS = 80  # along the prop, in which its area is estimated
BORDER = 6  # empty pixels round the prop
SPECK = 5  # pixels: a smaller hole is a gap between samples
SMALLEST_HOLE = 1e-4  # square metres, that a finger might go through
WIRE = 0.007  # metres: half the width of a trigger guard or a knuckle bow, at most
BAR_REACH, BAR_ROWS = 0.022, 5  # metres either way from a bar's middle, and rows in that stretch that are compared
MOST_STRAY = 0.04  # metres by which one row's edges count as out of line, at most


@dataclass(frozen=True, eq=False)
class Bars:
    """B stretches of a silhouette that have free space on both sides. Lengths are in metres."""

    centres: Array  # (B, 2)
    axes: Array  # (B, 2) unit
    widths: Array  # (B,)
    strays: Array  # (B,) the mean by which the two edges depart from straight lines along the axis


@dataclass(frozen=True, eq=False)
class Silhouette:
    filled: Array  # (X, Y) bool
    corner: Array  # (2,) the middle of the first pixel
    pixel: float

    @staticmethod
    def of(points: Array) -> Silhouette:
        """Return the silhouette of (N, 2) points."""
        rough = float(np.ptp(points, axis=0).max()) / ROUGH_PIXELS
        crowds = np.unique(np.rint(points / rough) @ [1, 4 * ROUGH_PIXELS], return_counts=True)[1]
        pixel = max(rough * np.sqrt(SAMPLES_PER_PIXEL / np.median(crowds)), FINEST_PIXEL)
        corner = points.min(axis=0) - BORDER * pixel
        cells = np.rint((points - corner) / pixel).astype(np.intp)
        image = np.zeros(cells.max(axis=0) + BORDER + 1, bool)
        image[cells[:, 0], cells[:, 1]] = True
        labels = ndimage.label(~ndimage.binary_closing(image, np.ones((2, 2), bool)))[0]
        return Silhouette(
            (labels == 0) | (np.bincount(labels.ravel()) < max(SPECK, SMALLEST_HOLE / pixel**2))[labels], corner, pixel
        )

    @cached_property
    def stout(self) -> Silhouette:
        """The same without its wires."""
        reach = WIRE / self.pixel + 0.5
        core = ndimage.distance_transform_edt(self.filled) > reach
        kept = ndimage.distance_transform_edt(~core) <= reach + 1 if core.any() else self.filled
        return Silhouette(self.filled & kept, self.corner, self.pixel)

    def holds(self, points: Array) -> Array:
        """Return (...) flags: whether each of (..., 2) points is in the silhouette."""
        cells = np.rint((points - self.corner) / self.pixel).astype(np.intp).clip(0, np.array(self.filled.shape) - 1)
        return np.asarray(self.filled[cells[..., 0], cells[..., 1]])

    def holes(self) -> list[Array]:
        """Return the (H, 2) points of each hole."""
        labels, count = ndimage.label(~self.filled)
        inner = (label for label in range(1, count + 1) if label != labels[0, 0])
        return [self.corner + self.pixel * np.argwhere(labels == label) for label in inner]

    def bars(self, axes: Array) -> Bars:
        """Return a bar at the middle of every chord across each of (K, 2) unit directions."""
        return Bars(*map(np.concatenate, zip(*(self._bars_along(axis) for axis in axes), strict=True)))

    def _bars_along(self, axis: Array) -> tuple[Array, Array, Array, Array]:
        basis = np.array([axis, [axis[1], -axis[0]]])
        turned = (self.corner + self.pixel * np.argwhere(self.filled)) @ basis.T
        margin = BAR_REACH + 2 * self.pixel
        along, across = (np.arange(each.min() - margin, each.max() + margin, self.pixel) for each in turned.T)
        image = self.holds(np.stack(np.meshgrid(along, across, indexing="ij"), axis=-1) @ basis)
        columns = np.arange(len(across))
        first = np.maximum.accumulate(np.where(image, 0, columns), axis=1)
        last = np.minimum.accumulate(np.where(image, len(across), columns)[:, ::-1], axis=1)[:, ::-1]
        row, column = np.nonzero(image & (columns == (first + last) // 2))
        steps = np.rint(np.linspace(-1, 1, BAR_ROWS) * BAR_REACH / self.pixel).astype(int)
        near = (row[:, None] + steps).clip(0, len(along) - 1), column[:, None]
        strays = sum(np.abs(edge[near] - edge[row, column, None]) for edge in (first, last)) * self.pixel
        return (
            np.c_[along[row], across[column]] @ basis,
            np.tile(axis, (len(row), 1)),
            (last - first - 1)[row, column] * self.pixel,
            np.minimum(strays, MOST_STRAY).mean(axis=1),
        )
