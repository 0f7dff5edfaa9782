"""Colours from the photo, continued over the sides that it does not show."""

from __future__ import annotations

import numpy as np
from scipy import ndimage
from scipy.spatial.distance import cdist

from ...arrays import Array, dot, unit
from ...scene.mesh import Mesh
from ..grids import nearest_set
from ..observation import Photo
from .depth import vertex_normals
from .silhouette import Silhouette

FRINGE = 0.0015  # metres at the mask's edge, in which the hand and the background tint the object
SOURCES = 200  # seen vertices that colour the hidden ones
FADE = 0.012  # metres from what is seen, over which detail gives way to the object's main colour
FACING_GAIN = 4  # a vertex is fully seen once the cosine of its slant reaches 1 over this
DEPTH_SLACK = 5  # in cells behind the near side: a vertex is seen up to this, and hidden from twice this
SAME_COLOUR = 0.15  # the sRGB distance within which two colours count as one
BLEND_RADIUS = 0.003  # metres: sources that are nearer weigh about alike
COMMON_POWER = 3  # how strongly the commonest colour wins far from what is seen
SOURCE_VISIBILITY = 0.5  # of the best: the least that a vertex needs to colour the hidden ones


class Palette:
    """The object's colours in the photo. Pixels off the mask, or on its fringe, take the nearest pure one's."""

    def __init__(self, photo: Photo, mask: Array, depth: float) -> None:
        rows, columns = ndimage.find_objects(mask.astype(np.uint8))[0]
        self._camera, self._corner = photo.camera, np.array([columns.start, rows.start])
        inset = ndimage.distance_transform_edt(np.pad(mask[rows, columns], 1))[1:-1, 1:-1]
        pure = inset >= min(1 + FRINGE * photo.camera.focal / depth, float(np.median(inset[inset > 0])))
        nearest = nearest_set(pure)
        self._pixels, self._mask = photo.pixels[rows, columns][tuple(nearest)], np.pad(inset > 0, 1)

    def colours(self, points: Array) -> Array:
        """Return the (N, 3) sRGB colours, from 0 to 1, at which (N, 3) points appear."""
        channels = np.moveaxis(self._pixels, -1, 0)
        places = self._places(points)
        return np.stack([ndimage.map_coordinates(each, places, float, 1, "nearest") for each in channels], 1) / 255

    def shows(self, points: Array) -> Array:
        return ndimage.map_coordinates(self._mask, self._places(points) + 1, order=0, mode="nearest")

    def _places(self, points: Array) -> Array:
        return (self._camera.project(points) - self._corner - 0.5).T[::-1]


def visibility(mesh: Mesh, palette: Palette, silhouette: Silhouette) -> Array:
    """Return (V,) weights, from 0 for a vertex that the photo does not show to 1 for one that it shows squarely."""
    behind = mesh.vertices[:, 2] - silhouette.front(mesh.vertices)[silhouette.cells(mesh.vertices)]
    facing = -dot(vertex_normals(mesh), unit(mesh.vertices))
    return (
        np.clip(FACING_GAIN * facing, 0, 1)
        * np.clip(2 - behind / (DEPTH_SLACK * silhouette.cell), 0, 1)
        * palette.shows(mesh.vertices)
    )


def hidden_colours(vertices: Array, seen: Array, palette: Palette) -> Array:
    """Return (V, 3) colours: a blend of the visible ones nearby, which further off becomes the commonest."""
    sources = vertices[seen >= SOURCE_VISIBILITY * seen.max()]
    sources = sources[np.random.default_rng(0).permutation(len(sources))[:SOURCES]]
    colours = palette.colours(sources)
    common = np.exp(-cdist(colours, colours, "sqeuclidean") / SAME_COLOUR**2).mean(axis=1)
    distances = cdist(vertices, sources, "sqeuclidean").astype(np.float32) + BLEND_RADIUS**2
    nearest = distances.min(axis=1, keepdims=True)
    weights = np.square(nearest / distances)
    local, broad = weights @ colours / weights.sum(axis=1, keepdims=True), weights * common**COMMON_POWER
    detail = np.exp(-nearest / FADE**2)
    return detail * local + (1 - detail) * (broad @ colours) / broad.sum(axis=1, keepdims=True)
