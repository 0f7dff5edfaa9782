"""The collision world: everything that a hand or a prop must keep out of, at one moment or over several frames."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.spatial.distance import cdist

from ..arrays import UP, Array, length, transform, unit
from .obstacles import Obstacles

STILL = np.eye(4)[None]
EXACT_WITHIN = 0.05  # metres: further from every object's box than this, the distance to the box is answer enough


@dataclass(frozen=True, eq=False)
class Collider:
    """Meshes that move as one. Their search tree is built once, in their own space."""

    obstacles: Obstacles
    poses: Array  # (T, 4, 4) from that space to the world, with a uniform scale; T is 1 if they keep still
    solid: bool = False  # they are closed and wound outwards, so a point inside has a negative distance

    @property
    def names(self) -> tuple[str, ...]:
        return self.obstacles.names

    @cached_property
    def scale(self) -> float:
        return float(length(self.poses[0, :3, 0]))

    @cached_property
    def inverses(self) -> Array:
        return np.linalg.inv(self.poses)

    def moved(self, matrix: Array) -> Collider:
        return replace(self, poses=matrix @ self.poses)

    def at(self, frames: Array | slice) -> Collider:
        return self if len(self.poses) == 1 else replace(self, poses=self.poses[frames])

    def closest(self, points: Array, within: Array) -> tuple[Array, Array, Array]:
        """Return the distances of (T, N, 3) points, their gradients, and the numbers of the nearest meshes.

        The distance is exact where it is under (T, N) `within`, and a lower bound elsewhere.
        """
        local = transform(self.inverses, points)
        offsets, owners = self.obstacles.from_boxes(local)
        gaps = length(offsets)
        if (near := gaps * self.scale < within).any():
            surface = self.obstacles.surface
            gaps[near], nearest, faces = surface.closest(local[near])
            offsets[near], owners[near] = local[near] - nearest, self.obstacles.owners[surface.source_faces[faces]]
            if self.solid:
                signs = np.where(surface.is_behind(offsets[near], faces), -1, 1)
                gaps[near], offsets[near] = signs * gaps[near], signs[:, None] * offsets[near]
        return gaps * self.scale, unit(offsets @ self.poses[:, :3, :3].swapaxes(1, 2)), owners

    def crossings(self, starts: Array, ends: Array) -> tuple[Array, Array, Array]:
        """Return which segments between (N, 3) points of its own space meet a face, where, and of which mesh."""
        steps = length(ends - starts)
        near = np.flatnonzero((steps > 1e-5 / self.scale) & (length(self.obstacles.from_boxes(starts)[0]) <= steps))
        met, points = self.obstacles.crossings(starts[near], ends[near])
        return near[met], points[met], self.obstacles.nearest(points[met])[1]


@dataclass(frozen=True, eq=False)
class Spheres:
    """A hand and its forearm."""

    names: tuple[str]
    centres: Array  # (T, K, 3); T is 1 if they keep still
    radii: Array  # (K,)

    def moved(self, matrix: Array) -> Spheres:
        return replace(self, centres=transform(matrix, self.centres), radii=self.radii * length(matrix[:3, 0]))

    def at(self, frames: Array | slice) -> Spheres:
        return self if len(self.centres) == 1 else replace(self, centres=self.centres[frames])

    def closest(self, points: Array, within: Array) -> tuple[Array, Array, Array]:
        """Return the distances of (T, N, 3) points, their gradients, and zeros for the one name."""
        low, high = self.centres - self.radii[:, None], self.centres + self.radii[:, None]
        offsets = points - np.clip(points, low.min(axis=1, keepdims=True), high.max(axis=1, keepdims=True))
        gaps = length(offsets)
        near = gaps < within
        for frame in np.flatnonzero(near.any(axis=1)):
            chosen, centres = near[frame], self.centres[frame % len(self.centres)]
            distances = cdist(points[frame, chosen], centres) - self.radii
            gaps[frame, chosen] = distances.min(axis=1)
            offsets[frame, chosen] = points[frame, chosen] - centres[distances.argmin(axis=1)]
        return gaps, unit(offsets), np.zeros(gaps.shape, int)


@dataclass(frozen=True, eq=False)
class Crossing:
    """Points that pass through one collider between one frame and the next."""

    frames: Array  # (N,) the earlier frame of each
    points: Array  # (N, 3) where they pass, in the collider's own space
    owners: Array  # (N,) numbers into the world's `names`
    collider: Collider


@dataclass(frozen=True, eq=False)
class World:
    """If anything in it moves over T frames, points are given as (T, ..., 3). Otherwise they may have any shape."""

    members: tuple[Collider | Spheres, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.members)

    def __add__(self, other: World) -> World:
        return World(self.members + other.members)

    @cached_property
    def names(self) -> tuple[str, ...]:
        """Of every mesh and hand, in the order of their numbers."""
        return tuple(name for member in self.members for name in member.names)

    @property
    def moves(self) -> bool:
        return any(len(m.poses if isinstance(m, Collider) else m.centres) > 1 for m in self.members)

    def solid_things(self) -> World:
        """Return the world without the hands."""
        return World(tuple(member for member in self.members if isinstance(member, Collider)))

    def numbered(self) -> Iterator[tuple[int, Collider | Spheres]]:
        """Return each member, after the number of its first name."""
        return zip(np.cumsum([0, *(len(member.names) for member in self.members)]).tolist(), self.members)

    def moved(self, matrix: Array) -> World:
        """Return the same world in another space, given by a (4, 4) transform with a uniform scale."""
        return World(tuple(member.moved(matrix) for member in self.members))

    def at(self, frames: Array | slice) -> World:
        return World(tuple(member.at(frames) for member in self.members))

    def closest(self, points: Array, within: float = EXACT_WITHIN) -> tuple[Array, Array, Array]:
        """Return the distance to the nearest member, its gradient, and that mesh's number.

        Past `within`, a lower bound.
        """
        shape = points.shape[:-1]
        points = points.reshape(len(points) if points.ndim > 2 else 1, -1, 3) if points.size else np.zeros((1, 0, 3))
        gaps, owners = np.full(points.shape[:-1], np.inf), np.zeros(points.shape[:-1], int)
        directions = np.broadcast_to(UP, points.shape).copy()
        for first, member in self.numbered() if points.size else ():
            gap, direction, owner = member.closest(points, np.minimum(np.maximum(gaps, 1e-9), within))
            nearer = gap < gaps
            gaps[nearer], directions[nearer], owners[nearer] = gap[nearer], direction[nearer], first + owner[nearer]
        return gaps.reshape(shape), directions.reshape(*shape, 3), owners.reshape(shape)

    def distance(self, points: Array) -> tuple[Array, Array]:
        """Return the first two of `closest`, as the solvers take them."""
        return self.closest(points)[:2]

    def overlap(self, centres: Array, radii: Array | float) -> tuple[Array, Array]:
        """Return the (T,) depth of the deepest of (T, N, 3) spheres, negative if all are clear, and its mesh."""
        middles, reach = centres.mean(axis=1, keepdims=True), float(np.max(radii))
        spread = length(centres - middles).max(axis=1) + reach
        gaps, _, owners = self.closest(middles, float(spread.max()))
        depths, owners = spread - gaps[:, 0], owners[:, 0]
        if len(near := np.flatnonzero(depths > 0)):
            gaps, _, nearest = self.at(near).closest(centres[near], reach + 1e-6)
            deepest = np.arange(len(near)), (radii - gaps).argmax(axis=1)
            depths[near], owners[near] = (radii - gaps)[deepest], nearest[deepest]
        return depths, owners

    def swept(self, paths: Array) -> Iterator[Crossing]:
        """Yield where the (T, N, 3) paths of points pass through meshes, which may be open and may move as well."""
        for first, member in self.numbered():
            if isinstance(member, Collider):
                local = transform(member.inverses, paths)
                middles = local.mean(axis=1)
                steps = length(np.diff(local, axis=0)).max(axis=1)
                spread = length(local - middles[:, None]).max(axis=1)[:-1] + steps
                near = np.flatnonzero(length(member.obstacles.from_boxes(middles[:-1])[0]) < spread)
                rows, points, owners = member.crossings(local[near].reshape(-1, 3), local[near + 1].reshape(-1, 3))
                if len(rows):
                    yield Crossing(near[rows // paths.shape[1]], points, first + owners, member)

    def first_hits(self, starts: Array, ends: Array) -> Array:
        """Return the (N, 3) places where segments between (N, 3) points first meet a mesh of a still world, or end."""
        ends = ends.copy()
        for member in self.members:
            if isinstance(member, Collider):
                rows, points, _ = member.crossings(*transform(member.inverses[0], np.array([starts, ends])))
                ends[rows] = transform(member.poses[0], points)
        return ends

    def blocks(self, starts: Array, ends: Array) -> Array:
        """Return the number of a mesh that each segment between (N, 3) points meets in a still world, or -1."""
        starts, ends = np.broadcast_arrays(starts, ends)
        found = np.full(len(starts), -1)
        for first, member in self.numbered():
            if isinstance(member, Collider):
                rows, _, owners = member.crossings(*transform(member.inverses[0], np.array([starts, ends])))
                found[rows] = first + owners
        return found
