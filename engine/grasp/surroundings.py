"""Distance functions for what a hand must keep out of besides the prop. Lengths are in metres."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cache, reduce

import numpy as np
from scipy.spatial.distance import cdist

from ..arrays import UP, Array, Distance, dot, length, transform, unit
from ..scene.surface import Surface


class CachedDistance:
    """A costly distance function, cached as a plane for each cell of a grid when that cell is first queried."""

    CELLS = 96

    def __init__(self, measure: Distance, centre: Array, cell: float) -> None:
        self._measure, self._cell = measure, cell
        # Off the round numbers that modelled surfaces lie on: a cell centred on one would have no direction.
        self._low = centre - cell * (self.CELLS / 2 + 1 / np.pi)
        # Few cells are ever queried, so each holds only the row of its plane, or 0 until it has one.
        self._rows = np.zeros(self.CELLS**3, np.int32)
        self._planes = np.zeros((1, 4), np.float32)

    def __call__(self, points: Array) -> tuple[Array, Array]:
        columns = points.reshape(-1, 3).T  # one coordinate at a time, since numpy is slow along a short last axis
        cells = np.zeros(columns.shape[1], np.intp)
        for column, low in zip(columns, self._low):
            cells *= self.CELLS
            cells += np.minimum(np.maximum((column - low) * (1 / self._cell) + 0.5, 0), self.CELLS - 1).astype(np.intp)
        if not (rows := self._rows.take(cells)).all():
            new = np.unique(cells[rows == 0])
            centres = self._low + self._cell * np.stack(np.unravel_index(new, (self.CELLS,) * 3), axis=1)
            distance, direction = self._measure(centres)
            self._rows[new] = len(self._planes) + np.arange(len(new))
            added = np.c_[direction, distance - dot(direction, centres)]
            self._planes, rows = np.concatenate([self._planes, added], dtype=np.float32), self._rows.take(cells)
        planes = self._planes.take(rows, axis=0)
        gaps = planes[:, 0] * columns[0] + planes[:, 1] * columns[1] + planes[:, 2] * columns[2] + planes[:, 3]
        return gaps.reshape(points.shape[:-1]), planes[:, :3].reshape(points.shape)


class TiledDistance:
    """A cached distance function without bounds: a `CachedDistance` grid for each tile of space that is queried."""

    def __init__(self, measure: Distance, centre: Array, cell: float) -> None:
        side = cell * (CachedDistance.CELLS - 2)
        self._centre, self._side = centre, side
        self._grid = cache(lambda *tile: CachedDistance(measure, centre + side * np.array(tile), cell))

    def __call__(self, points: Array) -> tuple[Array, Array]:
        offsets = points - self._centre
        if max(offsets.max(initial=0), -offsets.min(initial=0)) < self._side / 2:
            return self._grid(0, 0, 0)(points)
        tiles = np.rint(offsets / self._side).astype(np.intp).reshape(-1, 3)
        first = tiles.min(axis=0)
        numbers = np.ravel_multi_index(tuple((tiles - first).T), tiles.max(axis=0) - first + 1)
        flat, distance, direction = points.reshape(-1, 3), np.empty(len(tiles)), np.empty(tiles.shape)
        left = np.ones(len(tiles), bool)
        while left.any():
            row = left.argmax()
            chosen = numbers == numbers[row]
            distance[chosen], direction[chosen] = self._grid(*tiles[row].tolist())(flat[chosen])
            left &= ~chosen
        return distance.reshape(points.shape[:-1]), direction.reshape(points.shape)


def unsigned(distance: Distance) -> Distance:
    """Return the absolute value of a distance function. A cached plane from behind a surface has the wrong sign."""

    def measure(points: Array) -> tuple[Array, Array]:
        gap, away = distance(points)
        away[gap < 0] *= -1
        return np.abs(gap), away

    return measure


def distance_to_surface(surface: Surface) -> Distance:
    """Return the exact, unsigned distance function of a surface."""

    def measure(points: Array) -> tuple[Array, Array]:
        distance, nearest, _ = surface.closest(points.reshape(-1, 3))
        return distance.reshape(points.shape[:-1]), unit(points - nearest.reshape(points.shape))

    return measure


def distance_to_spheres(centres: Array, radii: Array) -> Distance:
    """Return the signed distance function of spheres with (S, 3) centres and (S,) radii."""

    def measure(points: Array) -> tuple[Array, Array]:
        gaps = (cdist(points.reshape(-1, 3), centres) - radii).reshape(*points.shape[:-1], -1)
        return gaps.min(axis=-1), unit(points - centres[gaps.argmin(axis=-1)])

    return measure


def distance_to_column(base: Array, axis: Array, radius: float, below: Array | None = None) -> Distance:
    """Return the signed distance function of a cylinder that rises without end from `base` along unit `axis`.

    With (2, K) rising depths and radii in `below`, it goes on under the base in that profile, as into a vessel.
    """
    depths, widths = np.c_[[0.0, radius], np.zeros((2, 0)) if below is None else below]

    def measure(points: Array) -> tuple[Array, Array]:
        offsets = np.moveaxis(points, -1, 0).reshape(3, -1) - base[:, None]  # numpy is slow along a last axis of 3
        depth = -axis @ offsets
        radial = axis[:, None] * depth + offsets
        radii = np.maximum(length(radial.T), 1e-12)
        beside, under = radii - np.interp(depth, depths, widths), depth - depths[-1]
        directions = np.where(beside > under, radial / radii, -axis[:, None])
        return np.maximum(beside, under).reshape(points.shape[:-1]), directions.T.reshape(points.shape)

    return measure


@dataclass(frozen=True, eq=False)
class Surroundings:
    """The table and the obstacles, as one distance function of points in the prop's space."""

    prop_pose: Array  # (4, 4) from the prop's space to the world
    table_height: float | None = None
    obstacles: tuple[Distance, ...] = ()  # in the world
    attached: tuple[Distance, ...] = ()  # in the prop's space, such as the other hand
    padding: float = 0.0  # more room that a hand should leave on its way, where it can

    def with_attached(self, distance: Distance) -> Surroundings:
        """Return these surroundings with one more obstacle that moves with the prop."""
        return replace(self, attached=(*self.attached, distance))

    @property
    def up(self) -> Array:
        """(3,) the world's up, in the prop's space."""
        return UP @ self.prop_pose[:3, :3]

    def height(self, points: Array) -> Array:
        """Return the (...) heights of (..., 3) points above the table, or 1 metre where there is none."""
        if self.table_height is None:
            return np.ones(points.shape[:-1])
        return points @ self.up + (self.prop_pose[2, 3] - self.table_height)

    def distance(self, points: Array) -> Array:
        """Return the (...) distances of (..., 3) points, without the work of their directions."""
        gaps = [measure(points)[0] for measure in self.attached]
        gaps += [measure(transform(self.prop_pose, points))[0] for measure in self.obstacles]
        return reduce(np.minimum, gaps, self.height(points))

    def __call__(self, points: Array) -> tuple[Array, Array]:
        distance, direction = self.height(points), np.broadcast_to(self.up, points.shape)
        others = [measure(points) for measure in self.attached]
        for measure in self.obstacles:
            gap, away = measure(transform(self.prop_pose, points))
            others.append((gap, away @ self.prop_pose[:3, :3]))
        for gap, away in others:
            distance, direction = np.minimum(distance, gap), np.where((gap < distance)[..., None], away, direction)
        return distance, direction


OPEN_AIR = Surroundings(np.eye(4))
