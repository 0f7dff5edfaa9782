"""A prop, prepared for grasping."""

from __future__ import annotations

import hashlib
from collections import OrderedDict
from copy import copy
from functools import cached_property

import numpy as np
from scipy.spatial import ConvexHull

from ..arrays import Array, dot, spread_directions
from .field import Field
from .mesh import Mesh, joined
from .surface import Surface

REMEMBERED_PROPS = 12  # prepared shapes that are kept between calls, at about 8 MB each
POINTS = 14_000
DENSITY = 300.0  # kg/m³ of the convex hull: between an empty carton and a full can
LIGHTEST, HEAVIEST = 0.02, 1.0  # kg for one hand
SQUEEZED_SHARE = 0.7  # the power of a load, over the usual one, by which the grip's force rises
MOST_EXERTION = 8.0  # times a comfortable grip's force: about 300 N on each side, which is an adult's hardest
SKIN_DEEP = 0.0045  # the field's sign is unsure this near to the surface, as in a crease
# Metres of a cell from which the field may fill the gap behind a handle, and the cells to which it is then unsure.
COARSE, COARSE_DEPTH = 0.0045, 4
STAND_OFF = 0.005  # how far from the surface one looks to see whether that side is open air
EXPOSED_CLEARANCE = 0.6  # of STAND_OFF: the least clearance there that counts as open air
OUTLINE_DIRECTIONS = 300  # in each of which the hull's furthest point is kept for the outline


class PropShape:
    """In the working space, where the hand has its real size."""

    def __init__(self, pieces: tuple[Mesh, ...]) -> None:
        self.pieces = pieces
        self.surface = surface = Surface(*joined(pieces))
        self.field = Field(surface)
        self.centroid = surface.areas @ surface.vertices[surface.faces].mean(axis=1) / surface.areas.sum()
        hull = ConvexHull(surface.vertices, qhull_options="QJ")  # joggled, so that a flat card has one
        self.hull = surface.vertices[hull.vertices]
        self.bounds = np.array([self.hull.min(axis=0), self.hull.max(axis=0)])
        self.bulk = DENSITY * hull.volume
        # The kilograms that it has, and those that a comfortable grip must bear. See `weighing`.
        self.true_mass = self.mass = float(np.clip(self.bulk, LIGHTEST, HEAVIEST))

        self.points, faces = surface.sample(POINTS)
        normals = surface.normals[faces]
        front, back = (self.field(self.points + side * STAND_OFF * normals)[0] for side in (1, -1))
        self.normals = np.where((front >= back)[:, None], normals, -normals)
        self.exposed = np.maximum(front, back) > EXPOSED_CLEARANCE * STAND_OFF
        self._source_faces = surface.source_faces[faces]
        self.piece_of = np.searchsorted(np.cumsum([len(piece.faces) for piece in pieces]), self._source_faces, "right")

    def weighing(self, kilograms: float) -> PropShape:
        """Return the same shape with a given mass.

        A person meets most of an unusual load by squeezing harder, and the rest by choosing a stronger grasp. `mass`
        is that rest, so grasps are searched and checked against the one limit of a comfortable grip.
        """
        weighed = copy(self)
        exertion = float(np.clip((kilograms / self.mass) ** SQUEEZED_SHARE, 1, MOST_EXERTION))
        weighed.true_mass, weighed.mass = kilograms, max(kilograms / exertion, LIGHTEST)
        return weighed

    @property
    def extents(self) -> Array:
        return self.bounds[1] - self.bounds[0]

    @cached_property
    def outline(self) -> Array:
        """A few hundred points of the hull, enough to find its lowest point in any pose to a millimetre or so."""
        directions = np.r_[spread_directions(OUTLINE_DIRECTIONS), np.eye(3), -np.eye(3)]
        return self.hull[np.unique((directions @ self.hull.T).argmax(axis=1))]

    def marked(self, mark: str) -> Array | None:
        """Return which points lie on the faces that the user marked as "hold_here" or "keep_clear", or None."""
        masks = [np.zeros(len(p.faces), bool) if getattr(p, mark) is None else getattr(p, mark) for p in self.pieces]
        chosen = np.concatenate(masks)[self._source_faces]
        return chosen if chosen.any() else None

    def exact(self, points: Array, within: Array | float) -> tuple[Array, Array]:
        """Return the field, made exact for the (..., 3) points that are about `within` of the surface."""
        distance, direction = self.field(points)
        direction = direction.astype(float)
        unsure = SKIN_DEEP if self.field.cell < COARSE else COARSE_DEPTH * self.field.cell
        near = (distance > -unsure) & (distance < within + self.field.cell)
        gaps, nearest, _ = self.surface.closest(points[near])
        distance[near], direction[near] = gaps, (points[near] - nearest) / np.maximum(gaps, 1e-9)[:, None]
        return distance, direction

    def reach(self, origin: Array, direction: Array) -> float:
        """Return how far the prop extends from a point along a unit direction."""
        return float(dot(self.hull - origin, direction).max())


_props: OrderedDict[bytes, PropShape] = OrderedDict()


def prepared(pieces: tuple[Mesh, ...]) -> PropShape:
    """Return a prop's shape. The same geometry is prepared once, however many takes are made of it."""
    digest = hashlib.sha1(usedforsecurity=False)
    for piece in pieces:
        for array in (piece.vertices, piece.faces, piece.hold_here, piece.keep_clear):
            digest.update(b"-" if array is None else np.ascontiguousarray(array).data)
    key = digest.digest()
    _props[key] = _props.pop(key) if key in _props else PropShape(pieces)
    if len(_props) > REMEMBERED_PROPS:
        _props.popitem(last=False)
    return _props[key]


def remembered_props() -> list[PropShape]:
    """Return the shapes that are kept, the latest first."""
    return list(_props.values())[::-1]
