"""A crop of the photo for SAM, the masks that SAM predicts in it, and helpers for such masks."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PIL import Image
from scipy.ndimage import distance_transform_edt, label

from ...arrays import Array
from ..observation import Photo
from .segmenter import BOTTOM_RIGHT, GRID, INSIDE, OUTSIDE, SIDE, TOP_LEFT, Segmenter

CELLS = np.stack(np.meshgrid(np.arange(GRID), np.arange(GRID)), axis=-1) + 0.5  # (GRID, GRID, 2): x and y
SPECK = 0.05  # of the largest piece's area: a smaller piece is ignored


@dataclass(frozen=True, eq=False)
class SamMask:
    logits: Array  # (GRID, GRID)
    quality: float  # from 0 to 1

    @cached_property
    def mask(self) -> Array:
        return self.logits > 0

    @cached_property
    def area(self) -> int:
        return np.count_nonzero(self.mask)

    @cached_property
    def stability(self) -> float:
        """SAM's stability score: near 1 for a mask that hardly changes with the threshold."""
        return np.count_nonzero(self.logits > 1) / max(np.count_nonzero(self.logits > -1), 1)

    def share_in(self, region: Array) -> float:
        """Return the share of this mask that lies in a (GRID, GRID) region, whose cells may be weights."""
        return float(region[self.mask].sum() / max(self.area, 1))


class SamView:
    """A crop, stretched to a square. Positions in it are in cells, GRID to a side."""

    def __init__(self, segmenter: Segmenter, photo: Photo, corners: Array) -> None:
        """Cut a view out of the photo. `corners` is (2, 2) pixels of the photo, and may reach beyond it."""
        self.photo_size = np.array([photo.camera.width, photo.camera.height])
        self.corners = np.array([np.floor(corners[0]), np.ceil(corners[1])]).clip(0, self.photo_size).astype(int)
        self.cell_size = (self.corners[1] - self.corners[0]) / GRID  # in the photo's pixels, across and down
        crop = Image.fromarray(photo.pixels[self._window]).resize((SIDE, SIDE), Image.Resampling.BICUBIC)
        self.colours = np.asarray(crop.reduce(SIDE // GRID))
        self._segmenter, self._embedding = segmenter, segmenter.encode(np.asarray(crop))

    @property
    def _window(self) -> tuple[slice, slice]:
        return slice(*self.corners[:, 1]), slice(*self.corners[:, 0])

    def to_cells(self, pixels: Array) -> Array:
        return (pixels - self.corners[0]) / self.cell_size

    def to_pixels(self, cells: Array) -> Array:
        return cells * self.cell_size + self.corners[0]

    def candidates(
        self, inside: Iterable[Array] = (), outside: Iterable[Array] = (), box: Array | None = None
    ) -> list[SamMask]:
        """Return SAM's masks for points inside and outside of something, and for its (2, 2) box. All are in cells."""
        points = [(point, INSIDE) for point in inside] + [(point, OUTSIDE) for point in outside]
        points += [] if box is None else [(box[0], TOP_LEFT), (box[1], BOTTOM_RIGHT)]
        prompt = tuple((x * SIDE / GRID, y * SIDE / GRID, label) for (x, y), label in points)
        answers = list(map(SamMask, *self._segmenter.decode(self._embedding, prompt)))
        return answers if len(prompt) > 1 else answers[1:]

    def shows(self, pixels: Array) -> bool:
        return bool(((self.corners[0] <= pixels) & (pixels < self.corners[1])).all())

    def cuts(self, mask: Array) -> bool:
        """Return whether a mask reaches an edge of the view beyond which the photo goes on."""
        reached = np.array([[mask[:, 0].any(), mask[0].any()], [mask[:, -1].any(), mask[-1].any()]])
        return bool((reached & (self.corners != [[0, 0], self.photo_size])).any())

    def photo_mask(self, logits: Array) -> Array:
        """Return the photo's (H, W) mask for (GRID, GRID) logits."""
        mask = np.zeros(self.photo_size[::-1], bool)
        size = tuple(self.corners[1] - self.corners[0])
        enlarged = Image.fromarray(logits.astype(np.float32)).resize(size, Image.Resampling.BILINEAR)
        mask[self._window] = np.asarray(enlarged) > 0
        return mask


def at(values: Array, points: Array) -> Array:
    """Return the values of an (H, W, ...) picture at (..., 2) points, or at its edge for points beyond it."""
    columns, rows = np.moveaxis(np.clip(points, 0, np.array(values.shape[1::-1]) - 1).astype(int), -1, 0)
    return values[rows, columns]


def corners_of(points: Array) -> Array:
    """Return the (2, 2) least and greatest corners of (N, 2) points."""
    return np.array([points.min(axis=0), points.max(axis=0)])


def bounds(mask: Array) -> Array:
    """Return the (2, 2) corners of the bounding box of a mask that is not empty."""
    rows, columns = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
    return np.array([[columns[0], rows[0]], [columns[-1] + 1, rows[-1] + 1]], float)


def square_round(points: Array, growth: float) -> Array:
    """Return the (2, 2) corners of a square that is `growth` times as large as (N, 2) points need."""
    corners = corners_of(points)
    return corners.mean(axis=0) + np.array([[-0.5], [0.5]]) * growth * np.ptp(corners, axis=0).max()


def interior_points(mask: Array, count: int) -> list[Array]:
    """Return the (2,) innermost cell of each of a mask's `count` largest pieces."""
    labels, _ = label(mask)
    areas = np.bincount(labels.ravel())[1:]
    largest = [piece + 1 for piece in np.argsort(-areas)[:count] if areas[piece] > SPECK * areas.max()]
    depth = distance_transform_edt(np.pad(mask, 1))[1:-1, 1:-1]
    return [CELLS.reshape(-1, 2)[(depth * (labels == piece)).argmax()] for piece in largest]


def without_specks(mask: Array, least: float = SPECK) -> Array:
    """Return the pieces of a mask whose area is at least the share `least` of the largest's."""
    labels, _ = label(mask)
    areas = np.bincount(labels.ravel(), mask.ravel())
    return mask & (areas >= least * areas.max())[labels]
