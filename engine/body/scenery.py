"""What a character's hand meets, frame by frame. A batch of hands is a batch of frames, in the world."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

import numpy as np

from ..arrays import UP, Array, Distance, length, transform, unit
from ..grasp.surroundings import Surroundings, distance_to_surface
from ..scene.obstacles import Obstacles
from ..scene.prop_shape import PropShape
from .bones import inverse

FAR = 0.25  # from a hand's middle, nothing further off matters


@dataclass(frozen=True, eq=False)
class Thing:
    """A prop, or a piece that comes off one."""

    prop: PropShape
    poses: Array  # (T, 4, 4)

    def local(self, frames: Array, points: Array) -> Array:
        return transform(np.linalg.inv(self.poses[frames]), points)

    def box_gaps(self, local: Array) -> Array:
        return length(local - np.clip(local, *self.prop.bounds))


@dataclass(frozen=True, eq=False)
class Scenery:
    things: tuple[Thing, ...]
    floors: Array  # (T,) the table's height, or far below
    obstacles: Obstacles | None = None  # above the table
    furniture: Distance | None = None  # the same objects, whole
    other_hand: tuple[Array, Array] | None = None  # (T, N, 3) centres and (N,) radii

    def to_things(self, frames: Array, within: Array | float | None = None) -> Distance:
        """For (len(frames), N, 3) points: exact for those that are `within` of a surface, or else coarse."""

        def measure(points: Array) -> tuple[Array, Array]:
            distance, direction = np.full(points.shape[:-1], FAR), np.broadcast_to(UP, points.shape)
            for thing in self.things:
                local = thing.local(frames, points)
                if thing.box_gaps(local[:, 0]).min() > FAR:
                    continue
                gap, away = thing.prop.field(local) if within is None else thing.prop.exact(local, within)
                beyond = thing.box_gaps(local)
                gap = np.where(beyond > 0.02, np.maximum(gap, beyond), gap)  # far off, the field says too little
                away = away @ inverse(thing.poses[frames, :3, :3])
                distance, direction = np.minimum(distance, gap), np.where((gap < distance)[..., None], away, direction)
            return distance, direction

        return measure

    def nearest(self, frames: Array, points: Array) -> Array:
        """(len(frames),) the number of the thing that is nearest to each frame's points."""
        alone = (Scenery((thing,), self.floors).to_things(frames)(points)[0] for thing in self.things)
        return np.argmin([np.sort(gaps, axis=1)[:, :6].mean(axis=1) for gaps in alone], axis=0)

    def around(self, frames: Array, fine: bool = False) -> Surroundings:
        """A `fine` solution has too many probes, and moves too little, for anything but the table to be asked."""
        distances: list[Distance] = [partial(self._to_floor, frames)]
        if self.obstacles and not fine:
            distances.append(distance_to_surface(self.obstacles.surface))
        if self.other_hand and not fine:
            distances.append(partial(_to_spheres, self.other_hand[0][frames], self.other_hand[1]))
        return Surroundings(np.eye(4), attached=tuple(distances))

    def _to_floor(self, frames: Array, points: Array) -> tuple[Array, Array]:
        return points[..., 2] - self.floors[frames, None], np.broadcast_to(UP, points.shape)


def _to_spheres(centres: Array, radii: Array, points: Array) -> tuple[Array, Array]:
    distance, direction = np.full(points.shape[:-1], FAR), np.zeros(points.shape)
    for row in np.flatnonzero(length(points.mean(axis=1) - centres.mean(axis=1)) < FAR):
        gaps = length(points[row, :, None] - centres[row]) - radii
        distance[row], direction[row] = gaps.min(axis=1), unit(points[row] - centres[row, gaps.argmin(axis=1)])
    return distance, direction
