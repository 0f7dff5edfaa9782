"""Small operations on masks and voxel grids that several stages share."""

from __future__ import annotations

from scipy import ndimage

from ..arrays import Array


def boundary(mask: Array) -> Array:
    """Return the cells of a mask that border on one outside it, or on the grid's edge."""
    return mask & ~ndimage.binary_erosion(mask)


def nearest_set(mask: Array) -> Array:
    """Return the (D, ...) index of the nearest set cell, for each cell of a D-dimensional mask."""
    return ndimage.distance_transform_edt(~mask, return_distances=False, return_indices=True)
