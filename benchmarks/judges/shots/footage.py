"""A shot as plain arrays over T frames, and the steps that it should show."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
import trimesh
from scipy.sparse import csr_array
from scipy.spatial import ConvexHull

from handful.engine.arrays import UP, Array, length, transform

from ..motion import angle
from .solids import Solid

SPACING = 0.004  # metres between the points that stand for a prop or a hand
MOST_POINTS = 5000
MOVING = 0.0005  # metres a frame
UNCHANGED = 1e-6  # metres a frame: rounding


@dataclass(frozen=True)
class Task:
    """One step of a prompt. Props and performers are given by their objects' names."""

    action: str
    prop: str
    performer: str
    target: str = ""  # what it is poured into, stirs, is put on or in, or is clinked against
    partner: str = ""  # who is given it, or holds the other glass
    side: str = ""  # the hand, if the prompt names one
    together: bool = False  # at the same time as the step before


@dataclass(frozen=True)
class Fault:
    kind: str
    detail: str
    frame: int  # counted from the shot's first, which is 0


@dataclass(frozen=True, eq=False)
class Rigid:
    """A prop or the table. Its own space is the world at the first frame."""

    name: str
    vertices: Array  # (V, 3)
    faces: Array  # (F, 3)
    poses: Array  # (T, 4, 4), the identity at first
    label: dict[str, Any] = field(default_factory=dict)  # its parts, in its own space

    @cached_property
    def solid(self) -> Solid:
        return Solid(self.vertices, self.faces)

    @cached_property
    def inverses(self) -> Array:
        return np.linalg.inv(self.poses)

    @cached_property
    def corners(self) -> Array:
        """(N, 3) the vertices of its convex hull."""
        return self.vertices[ConvexHull(self.vertices, qhull_options="QJ").vertices]

    @cached_property
    def scatter(self) -> Array:
        """(N, 3) points all over its surface, in its own space."""
        mesh = trimesh.Trimesh(self.vertices, self.faces, process=False)
        points = trimesh.sample.sample_surface(mesh, min(int(mesh.area / SPACING**2), MOST_POINTS), seed=0)[0]
        return np.r_[points, self.corners[:: 1 + len(self.corners) // 500]]

    @cached_property
    def box(self) -> Array:
        """(T, 8, 3) the corners of a box that moves with it."""
        return transform(self.poses, np.array(list(product(*zip(self.vertices.min(0), self.vertices.max(0))))))

    @cached_property
    def bounds(self) -> Array:
        """(T, 2, 3) the low and high corners of a box round it."""
        return np.stack([self.box.min(axis=1), self.box.max(axis=1)], axis=1)

    @cached_property
    def steps(self) -> Array:
        """(T,) how far it has moved since the frame before."""
        return np.r_[0, length(np.diff(self.box, axis=0)).max(axis=1)]

    @cached_property
    def centre(self) -> Array:
        """(T, 3)"""
        return self.path(self.scatter.mean(axis=0))

    @cached_property
    def bottom(self) -> Array:
        """(T,) the height of its lowest point."""
        return (self.poses[:, 2, :3] @ self.corners.T).min(axis=1) + self.poses[:, 2, 3]

    @property
    def up(self) -> Array:
        """(T, 3) where the direction that was up at first points."""
        return self.poses[:, :3, 2]

    @cached_property
    def tilt(self) -> Array:
        """(T,) degrees from how it stood."""
        return angle(self.up, UP)

    def path(self, point: Array) -> Array:
        """Return (T, 3) where a point of it goes."""
        return self.poses[:, :3, :3] @ point + self.poses[:, :3, 3]

    def local(self, path: Array) -> Array:
        """Return a (T, 3) path in its own space."""
        return transform(self.inverses, path[:, None])[:, 0]

    def points(self, frame: int) -> Array:
        return transform(self.poses[frame], self.scatter)


@dataclass(frozen=True, eq=False)
class Skin:
    """A piece of a performer's surface."""

    name: str
    vertices: Array  # (T, V, 3)
    faces: Array  # (F, 3)
    spacing: float = SPACING

    @cached_property
    def bounds(self) -> Array:
        """(T, 2, 3) the low and high corners of a box round it."""
        columns = np.ascontiguousarray(self.vertices.transpose(0, 2, 1))
        return np.stack([columns.min(axis=2), columns.max(axis=2)], axis=1)

    @cached_property
    def steps(self) -> Array:
        """(T,) about how far it has moved since the frame before."""
        return np.r_[0, length(np.diff(self.vertices[:, :: 1 + self.vertices.shape[1] // 100], axis=0)).max(axis=1)]

    @cached_property
    def _blend(self) -> csr_array:
        """(N, V) weights that spread points evenly over the faces, however coarse or fine the mesh is."""
        areas, rng = trimesh.triangles.area(self.vertices[0][self.faces]), np.random.default_rng(0)
        count = min(int(areas.sum() / self.spacing**2), MOST_POINTS)
        chosen = np.searchsorted(np.cumsum(areas), (np.arange(count) + 0.5) * areas.sum() / count)
        entries = rng.dirichlet(np.ones(3), count).ravel(), self.faces[chosen].ravel(), 3 * np.arange(count + 1)
        return csr_array(entries, shape=(count, self.vertices.shape[1]))

    def points(self, frame: int) -> Array:
        """Return (N, 3) points of the surface. Each keeps its place on the skin from frame to frame."""
        return self._blend @ self.vertices[frame]


@dataclass(frozen=True, eq=False)
class Limb:
    """A hand, and its arm unless it floats."""

    performer: str
    side: str
    hand: Skin
    joints: Array  # (T, J, 3), the wrist first
    arm: Skin | None = None  # from the wrist to the middle of the upper arm


@dataclass(frozen=True, eq=False)
class Body:
    name: str
    heading: float  # radians about Z; at zero it faces -Y
    head: Skin
    trunk: Skin
    # For "mouth", "eyes", "right_ear" and "left_ear": (T, K, 3) places. A blank face has several that would do.
    landmarks: dict[str, Array]


@dataclass(frozen=True, eq=False)
class Footage:
    fps: float
    table: Rigid
    props: dict[str, Rigid]
    bodies: dict[str, Body]
    limbs: tuple[Limb, ...]

    @property
    def frame_count(self) -> int:
        return len(self.table.poses)


def runs(chosen: Array) -> list[Array]:
    """Return the frames of each unbroken stretch in which a (T,) mask is true."""
    frames = np.flatnonzero(chosen)
    return np.split(frames, np.flatnonzero(np.diff(frames) > 1) + 1) if len(frames) else []
