"""The baseline: the silhouette blown up like a balloon, and put where the hand grips best."""

from __future__ import annotations

import igl
import numpy as np
from scipy import ndimage
from scipy.spatial.distance import cdist

from ...arrays import Array
from ...scene.mesh import Mesh
from ...scene.surface import Surface
from ..hands.landmarks import FINGERTIPS
from ..observation import SeenHand
from .depth import HandSpheres, fit_depth, fit_tilt
from .silhouette import Silhouette
from .volume import wound_outwards

POINTS = 1536
BEHIND = 0.01  # metres: skin that is further than this behind the fingertips hides nothing
THICKEST = 0.04  # metres: half of the most that a hand spans
SLIDE_SIGMA, LEAN_SIGMAS = 0.035, np.array([0.02, 0.4, 0.4, 0.25])  # far wider than for a sampled shape
RIDGE_SLOPE = 0.9  # where the distance from the outline rises by less for each cell, it is on the medial axis
LEAST_SQUARED_HEIGHT = 0.5  # in square cells, so that every cell of the outline has some thickness
LAYERS = 21  # of the grid through the balloon's depth


def inflated(hand: SeenHand, silhouette: Silhouette) -> Array:
    """Return (POINTS, 3) points on the union of the balls that fit in the outline, so that a disc gives a ball."""
    spheres = HandSpheres(hand)
    mesh = _balloon(silhouette, float(spheres.centres[spheres.pads[FINGERTIPS], 2].mean()))
    mesh = fit_tilt(fit_depth(mesh, spheres, silhouette, SLIDE_SIGMA), spheres, LEAN_SIGMAS)
    return Surface(mesh.vertices, mesh.faces).sample(POINTS)[0]


def _balloon(silhouette: Silhouette, depth: float) -> Mesh:
    """Return the inflated mesh of the mask, and of what the hand may hide of its convex hull, at `depth` metres."""
    outline = np.pad(silhouette.mask | (silhouette.notches & (silhouette.hand_depth < depth + BEHIND)), 1)
    radii = ndimage.distance_transform_edt(outline)
    ridge = outline & (ndimage.maximum_filter(radii, 3) < radii + RIDGE_SLOPE)
    squares = np.full(outline.shape, -1.0)
    squares[outline] = (radii[ridge] ** 2 - cdist(np.argwhere(outline), np.argwhere(ridge), "sqeuclidean")).max(axis=1)
    squares[outline] = np.maximum(squares[outline], LEAST_SQUARED_HEIGHT)
    half = float(np.sqrt(squares.max()))
    heights = np.linspace(-half - 1, half + 1, LAYERS)
    field = heights**2 - squares[..., None]
    grid = np.stack(np.meshgrid(*(np.arange(size) - 1.0 for size in outline.shape), heights, indexing="ij"), axis=-1)
    places, faces, _ = igl.marching_cubes(field.ravel(), grid.reshape(-1, 3), *field.shape[::-1])
    vertices = silhouette.points(places[:, :2], depth + places[:, 2] * min(silhouette.cell, THICKEST / half))
    return Mesh("object", vertices, wound_outwards(vertices, faces))
