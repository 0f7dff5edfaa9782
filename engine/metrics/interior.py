"""How near to a prop points are, and how deep in it, whatever the state of its mesh."""

from __future__ import annotations

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import cKDTree

from ..arrays import Array, dot
from ..scene.field import NARROWEST, Field
from ..scene.surface import Surface
from .voxels import in_box

BALL_SPACING = 0.002  # metres between the balls that rest on the surface
MOST_BALLS = 150_000
ROUGHNESS = 0.0003  # metres that a ball may cut into the surface, or none would fit on a scan
FIELD_ERROR = 2.0  # in cells: the most by which the coarse field is wrong near the surface
SMALL_HOLE = 0.03  # metres: no hand gets through an opening this wide
BASE = 0.005  # metres: an opening that lies this near to the lowest point is the underside, which scans lack
WELD = 1e-5  # metres within which vertices are one
AIR_PROBE = 1.5  # in cells: the least distance at which the coarse field can tell open air


class PropInterior:
    """A prop's inside: all that a ball 8 mm across cannot reach. Winding and doubled or inner faces do not matter."""

    def __init__(self, surface: Surface) -> None:
        self.surface = surface
        closed = _plugged(surface)
        self._field = Field(closed)
        self._slack = FIELD_ERROR * self._field.cell
        centres, self._outwards = _resting_balls(closed, self._field)
        self._levels = dot(centres, self._outwards) - NARROWEST
        self._balls = cKDTree(centres, leafsize=32, balanced_tree=False, compact_nodes=False)
        self._bounds = surface.vertices.min(axis=0), surface.vertices.max(axis=0)

    def within(self, points: Array, distance: float) -> Array:
        """Return which of (..., 3) points are nearer than `distance` metres to the surface, on either side of it."""
        near = self._in_bounds(points, distance)
        near[near] = np.abs(self._field(points[near])[0]) < distance + self._slack
        near[near] = self.surface.closest(points[near])[0] < distance
        return near

    def depth(self, points: Array) -> Array:
        """Return how many metres (..., 3) points are below the outer surface; zero for those in the air."""
        depth, sunk = np.zeros(points.shape[:-1]), self._in_bounds(points, 0.0)
        rough = self._field(points[sunk])[0]
        sunk[sunk] = rough < self._slack
        rough = rough[rough < self._slack]
        distance, ball = self._balls.query(points[sunk])
        # The depth is the distance to the nearest ball. Near the surface, where the gaps between balls would add to
        # it, the plane on which that ball rests tells the side and bounds the depth.
        below = np.maximum(self._levels[ball] - dot(points[sunk], self._outwards[ball]), 0)
        most = np.where(rough < -self._field.cell, np.inf, 2 * below)
        depth[sunk] = np.clip(distance - NARROWEST - ROUGHNESS, below, most)
        return depth

    def _in_bounds(self, points: Array, margin: float) -> Array:
        low, high = self._bounds
        return in_box(points, low - margin, high + margin)


def _resting_balls(surface: Surface, field: Field) -> tuple[Array, Array]:
    """Return the (N, 3) centres of balls that rest on the surface in open air, and the direction out to each."""
    points, faces = surface.sample(min(int(surface.areas.sum() / BALL_SPACING**2) + 100, MOST_BALLS))
    points, outwards = np.r_[points, points], np.r_[surface.normals[faces], -surface.normals[faces]]
    centres = points + NARROWEST * outwards
    fits = (field(centres)[0] > 0) & (field(points + max(NARROWEST, AIR_PROBE * field.cell) * outwards)[0] > 0)
    fits[fits] = surface.closest(centres[fits])[0] > NARROWEST - ROUGHNESS
    return centres[fits], outwards[fits]


def _plugged(surface: Surface) -> Surface:
    """Return the surface with a fan of faces across each hole that is small or underneath. A cup's mouth is neither."""
    vertices, edges = surface.vertices, _open_edges(surface)
    if len(edges) == 0:
        return surface
    links = coo_array((np.ones(len(edges)), tuple(edges.T)), shape=(len(vertices), len(vertices)))
    holes = connected_components(links, directed=False)[1][edges[:, 0]]
    order, floor = np.argsort(holes), vertices[:, 2].min()
    hubs: list[Array] = []
    fans = []
    for rim in np.split(edges[order], np.flatnonzero(np.diff(holes[order])) + 1):
        points = vertices[rim.ravel()]
        if np.ptp(points, axis=0).max() < SMALL_HOLE or points[:, 2].max() < floor + BASE:
            fans.append(np.c_[rim, np.full(len(rim), len(vertices) + len(hubs))])
            hubs.append(points.mean(axis=0))
    return Surface(np.vstack([vertices, *hubs]), np.vstack([surface.faces, *fans])) if fans else surface


def _open_edges(surface: Surface) -> Array:
    """Return the (E, 2) edges that have only one face, once seams are welded and doubled faces are dropped."""
    _, first, welded = np.unique(np.rint(surface.vertices / WELD), axis=0, return_index=True, return_inverse=True)
    faces = np.unique(np.sort(first[welded.ravel()][surface.faces], axis=1), axis=0)
    edges, uses = np.unique(faces[:, [0, 1, 1, 2, 0, 2]].reshape(-1, 2), axis=0, return_counts=True)
    return edges[uses == 1]
