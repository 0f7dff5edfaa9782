"""What a character's hands and arms meet, frame by frame. A batch of hands is a batch of frames, in the world."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial

import numpy as np

from ..arrays import UP, Array, Distance, length, rigid, transform
from ..grasp.surroundings import Surroundings
from ..scene.mesh import Mesh, joined
from ..scene.obstacles import Obstacles
from ..scene.prop_shape import REMEMBERED_PROPS, PropShape, prepared, remembered_props
from ..scene.world import Collider, Spheres, World
from .bones import inverse, scale_of

FAR = 0.25  # metres: the distance that is given where nothing is near
NOTICED = 0.12  # metres from a prop's box within which its distance is looked up
FIELD_REACH = 0.02  # metres beyond that box, past which the prop's field says too little
HAND_REACH = 0.035  # metres: the largest of a hand's spheres, and the room that it keeps
OUTLINE_POINTS = 100  # of a hand's probes, which show well enough where it is
NEAREST_POINTS = 6  # of a hand's points, whose mean gap says which prop it is nearest to
COARSEST = 0.007  # metres of a field's cell, up to which it serves a hand
SAME_PLACE = 2e-5  # metres within which the vertices of two meshes are the same
SAME_SIZE = 1.35  # the most by which a prepared shape is scaled, since its field is made for a size of finger


@dataclass(frozen=True, eq=False)
class Thing:
    """A prop, or a piece that comes off one."""

    name: str
    prop: PropShape
    poses: Array  # (T, 4, 4) from the shape's space to the world, with a uniform scale

    @staticmethod
    def of(mesh: Mesh, motion: Array) -> Thing:
        """Return a mesh with its (T, 4, 4) rigid motion. A shape that was prepared for the clip is used again."""
        for shape in remembered_props():
            if (placement := _placement(shape, mesh)) is not None:
                return Thing(mesh.name, shape, motion @ placement)
        middle = (mesh.vertices.min(axis=0) + mesh.vertices.max(axis=0)) / 2
        shape = prepared((Mesh(mesh.name, (mesh.vertices - middle).round(6), mesh.faces),))
        return Thing(mesh.name, shape, motion @ rigid(np.eye(3), middle))

    @cached_property
    def scale(self) -> float:
        return float(length(self.poses[0, :3, 0]))

    @cached_property
    def inverses(self) -> Array:
        return np.linalg.inv(self.poses)

    def local(self, frames: Array, points: Array) -> Array:
        return transform(self.inverses[frames], points)

    def box_gaps(self, local: Array) -> Array:
        return self.scale * length(np.maximum(np.abs(local - self.prop.bounds.mean(axis=0)) - self.prop.extents / 2, 0))

    @property
    def is_large(self) -> bool:
        """Whether it is furniture, whose field is too coarse for fingers."""
        return self.prop.field.cell > COARSEST

    def rough(self, local: Array) -> tuple[Array, Array]:
        """Return the field at (..., 3) points of its own space, made exact near the surface if the thing is large."""
        return self.prop.exact(local, FIELD_REACH / self.scale) if self.is_large else self.prop.field(local)

    def distance(self, frames: Array, points: Array, within: Array | float | None = None) -> tuple[Array, Array]:
        """Return the (F, N) signed distances of (F, N, 3) points near the prop, and their gradients."""
        local = self.local(frames, points)
        gap, away = self.rough(local) if within is None else self.prop.exact(local, within / self.scale)
        return gap * self.scale, away @ (inverse(self.poses[frames, :3, :3]) / self.scale)


@lru_cache(REMEMBERED_PROPS)
def _solid(name: str, prop: PropShape) -> Obstacles:
    return Obstacles.of([Mesh(name, prop.surface.vertices, prop.surface.faces)])


def _placement(shape: PropShape, mesh: Mesh) -> Array | None:
    """Return the (4, 4) similarity that lays a shape on a mesh, or None if there is none."""
    if sum(len(piece.faces) for piece in shape.pieces) != len(mesh.faces):
        return None
    vertices, faces = joined(shape.pieces)
    if not np.array_equal(faces, mesh.faces):
        return None
    source, target = vertices - vertices.mean(axis=0), mesh.vertices - mesh.vertices.mean(axis=0)
    left, _, right = np.linalg.svd(target.T @ source)
    linear = left @ right * np.linalg.norm(target) / np.linalg.norm(source)
    fits = np.linalg.det(linear) > 0 and length(source @ linear.T - target).max() < SAME_PLACE
    if fits and 1 / SAME_SIZE < scale_of(linear) < SAME_SIZE:
        return rigid(linear, mesh.vertices.mean(axis=0) - linear @ vertices.mean(axis=0))
    return None


@dataclass(frozen=True, eq=False)
class Scenery:
    things: tuple[Thing, ...]  # the props that are handled
    floors: Array  # (T,) the table's height, or far below
    obstacles: World  # the other objects, above the table
    furniture: World  # the same objects, whole
    hands: World  # the character's other hand, and the hands of others
    aside: tuple[Thing, ...] = ()  # props that are only in the way
    planes: tuple[Array, ...] = ()  # (4,) each: a unit normal and an offset, of a half-space that is solid
    head: World = field(default_factory=World)  # the character's, upright
    elsewhere: World = field(default_factory=World)  # obstacles as a gripping hand will meet them later

    def paths(self) -> list[Array]:
        """Return the (T, 3) path of one point of each thing, hand and obstacle that moves."""
        members = (self.furniture + self.hands).members
        paths = [each.centres[:, 0] if isinstance(each, Spheres) else each.poses[:, :3, 3] for each in members]
        return [path for path in (*paths, *(thing.poses[:, :3, 3] for thing in self.things)) if len(path) > 1]

    def gripping(self, number: int, frame: int, low: Iterable[int], tight: Iterable[int]) -> Scenery:
        """Return the scenery of a grip on one of the things at a frame, to which the other things are obstacles.

        So is the table as the hand will meet it at some `low` frames of the grip, and all else at some `tight` ones.
        """
        thing, aside = self.things[number], self.things[:number] + self.things[number + 1 :]
        planes = (np.r_[UP, -self.floors[other]] @ thing.poses[other] @ thing.inverses[frame] for other in low)
        worlds = (self.beside(number).at(np.array([n])).moved(thing.poses[frame] @ thing.inverses[n]) for n in tight)
        return replace(
            self, things=(thing,), aside=self.aside + aside, planes=tuple(planes), elsewhere=sum(worlds, World())
        )

    def beside(self, number: int) -> World:
        """Return all that a hand on one of the things can meet."""
        others = self.things[:number] + self.things[number + 1 :]
        return (
            self.obstacles
            + self.hands
            + self.head
            + World(tuple(Collider(_solid(t.name, t.prop), t.poses) for t in others))
        )

    def large_things(self) -> World:
        """Return those things that a whole body can run into, such as a door or a table that is touched."""
        return World(tuple(Collider(_solid(each.name, each.prop), each.poses) for each in self.things if each.is_large))

    def to_things(self, frames: Array, within: Array | float | None = None) -> Distance:
        """Return the distance function of (F, N, 3) points, which is exact `within` of a surface."""
        return partial(_to_things, self.things, frames, within)

    def thing_gaps(self, frames: Array, points: Array, reach: float) -> Array:
        """Return the (F, N) coarse distances from the things; beyond `reach`, FAR."""
        gaps, rows_near = np.full(points.shape[:-1], FAR), _rows_near(frames, points)
        for thing in self.things:
            rows = rows_near(thing, reach)
            local = thing.local(frames[rows], points[rows])
            beyond = thing.box_gaps(local)
            row, column = np.nonzero(beyond < reach)
            gap, beyond, near = (
                thing.scale * thing.rough(local[row, column])[0],
                beyond[row, column],
                (rows[row], column),
            )
            gaps[near] = np.minimum(gaps[near], np.where(beyond > FIELD_REACH, np.maximum(gap, beyond), gap))
        return gaps

    def nearest(self, frames: Array, points: Array) -> Array:
        """Return, for each frame, the number of the thing that is nearest to its (N, 3) points."""
        alone = (replace(self, things=(thing,)).thing_gaps(frames, points, NOTICED) for thing in self.things)
        return np.argmin([np.sort(gaps, axis=1)[:, :NEAREST_POINTS].mean(axis=1) for gaps in alone], axis=0)

    def around(self, frames: Array, centres: Array, radii: Array) -> Surroundings:
        """Return the table, the props that are aside, and the obstacles that (F, N, 3) spheres overlap.

        A solver asks about its probes many times, and most obstacles are nowhere near them.
        """
        distances: list[Distance] = [partial(self._to_floor, frames), *(partial(_to_plane, p) for p in self.planes)]
        if aside := self._near(self.aside, frames, centres, radii).things:
            distances.append(partial(_to_things, aside, frames, None))
        for member in ((self.obstacles + self.hands).at(frames) + self.elsewhere).members:
            if (near := World((member,)).overlap(centres, radii)[0] > 0).any():
                distances.append(partial(_to_members, World((member.at(near),)), near))
        return Surroundings(np.eye(4), attached=tuple(distances))

    def close_to(self, frames: Array, centres: Array, radii: Array) -> Scenery:
        """Return the scenery with only those things that (F, N, 3) spheres overlap, which are quicker to ask."""
        return self._near(self.things, frames, centres, radii)

    def _near(self, things: tuple[Thing, ...], frames: Array, centres: Array, radii: Array) -> Scenery:
        alone = (replace(self, things=(thing,)).thing_gaps(frames, centres, radii.max()) for thing in things)
        return replace(self, things=tuple(thing for thing, gaps in zip(things, alone) if (gaps < radii).any()))

    def _to_floor(self, frames: Array, points: Array) -> tuple[Array, Array]:
        return points[..., 2] - self.floors[frames, None], np.broadcast_to(UP, points.shape)


def _to_plane(plane: Array, points: Array) -> tuple[Array, Array]:
    return points @ plane[:3] + plane[3], np.broadcast_to(plane[:3], points.shape)


def _to_things(
    things: tuple[Thing, ...], frames: Array, within: Array | float | None, points: Array
) -> tuple[Array, Array]:
    if len(things) == 1:
        return things[0].distance(frames, points, within)
    distance, direction = np.full(points.shape[:-1], FAR), np.zeros(points.shape)
    rows_near = _rows_near(frames, points[:, :: points.shape[1] // OUTLINE_POINTS + 1])
    for thing in things:
        if len(rows := rows_near(thing, HAND_REACH + FIELD_REACH)):
            gap, away = thing.distance(frames[rows], points[rows], within)
            nearer = gap < distance[rows]
            direction[rows] = np.where(nearer[..., None], away, direction[rows])
            distance[rows] = np.minimum(gap, distance[rows])
    return distance, direction


def _rows_near(frames: Array, points: Array) -> Callable[[Thing, float], Array]:
    """Return a function that gives the rows of (F, N, 3) points that may be within a distance of a thing."""
    middles = points[:, [0, points.shape[1] // 2, -1]].mean(axis=1, keepdims=True)
    spreads = length(points - middles).max(axis=1)
    return lambda thing, reach: np.flatnonzero(thing.box_gaps(thing.local(frames, middles))[:, 0] < spreads + reach)


def _to_members(world: World, rows: Array, points: Array) -> tuple[Array, Array]:
    """Return the distances from a world that has only the frames of an (F,) mask."""
    distance, direction = np.full(points.shape[:-1], FAR), np.zeros(points.shape)
    distance[rows], direction[rows], _ = world.closest(points[rows], HAND_REACH)
    return distance, direction
