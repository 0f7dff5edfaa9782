"""Holes that one can see through: loop handles and finger rings."""

from __future__ import annotations

import numpy as np
from scipy import ndimage

from ...arrays import Array

PIXELS = 72  # across the prop: about three samples to a pixel
LEAST_HOLE = 12  # pixels: smaller holes are gaps between samples


def find_holes(points: Array, plane: Array, size: float) -> list[Array]:
    """Return the holes in a silhouette, largest first, each as (H, 2) coordinates on the (2, 3) `plane`."""
    if not len(points):
        return []
    flat, pixel = points @ plane.T, size / PIXELS
    corner = flat.min(axis=0) - 2 * pixel
    cells = ((flat - corner) / pixel).astype(np.intp)
    image = np.zeros(cells.max(axis=0) + 3, bool)
    image[cells[:, 0], cells[:, 1]] = True
    labels, _ = ndimage.label(~ndimage.binary_closing(image, np.ones((2, 2), bool)))
    areas = np.bincount(labels.ravel())
    areas[[0, labels[0, 0]]] = 0  # the prop itself, and the space around it
    largest = np.argsort(-areas, kind="stable")[: np.sum(areas >= LEAST_HOLE)]
    return [corner + (np.argwhere(labels == label) + 0.5) * pixel for label in largest]
