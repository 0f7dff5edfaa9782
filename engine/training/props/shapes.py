"""Closed solids to build props from, in centimetres. A `power` of 2 is round, and higher ones are squarer."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from ...arrays import Array


@dataclass(frozen=True, eq=False)
class ClosedMesh:
    vertices: Array  # (V, 3)
    faces: Array  # (F, 3), facing out

    def __add__(self, other: ClosedMesh) -> ClosedMesh:
        faces = np.vstack([self.faces, other.faces + len(self.vertices)])
        return ClosedMesh(np.vstack([self.vertices, other.vertices]), faces)

    def at(self, x: float = 0, y: float = 0, z: float = 0) -> ClosedMesh:
        return ClosedMesh(self.vertices + np.array([x, y, z]), self.faces)

    def scaled(self, x: float = 1, y: float = 1, z: float = 1) -> ClosedMesh:
        return ClosedMesh(self.vertices * (x, y, z), self.faces if x * y * z > 0 else self.faces[:, ::-1])

    def turned(self, axis: str, degrees: float) -> ClosedMesh:
        return ClosedMesh(self.vertices @ Rotation.from_euler(axis, degrees, degrees=True).as_matrix().T, self.faces)

    def paired(self) -> ClosedMesh:
        """Return the mesh together with its mirror image across the XZ plane."""
        return self + self.scaled(y=-1)

    def cone_volumes(self) -> Array:
        """Return the (F,) signed volumes of the tetrahedra from the origin to each face."""
        return np.linalg.det(self.vertices[self.faces]) / 6


def smooth(points: ArrayLike, rounds: int = 2) -> Array:
    """Return a polyline after rounds of Chaikin's corner cutting. Its ends stay where they are."""
    line = np.asarray(points, float)
    for _ in range(rounds):
        cuts = np.stack([0.75 * line[:-1] + 0.25 * line[1:], 0.25 * line[:-1] + 0.75 * line[1:]], axis=1)
        line = np.vstack([line[0], cuts.reshape(-1, line.shape[1])[1:-1], line[-1]])
    return line


def outline(sides: int, power: float = 2) -> Array:
    """Return (sides, 2) points round a unit superellipse, with a side and not a corner towards each axis."""
    angles = (np.arange(sides) + 0.5) * 2 * np.pi / sides
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    return np.sign(circle) * np.abs(circle) ** (2 / power)


def skin(rings: Array, looped: bool = False) -> ClosedMesh:
    """Return the surface over (rings, sides, 3) points, capped at both ends unless the last ring joins the first."""
    index = np.arange(rings[..., 0].size).reshape(rings.shape[:2])
    near, far = (index, np.roll(index, -1, 0)) if looped else (index[:-1], index[1:])
    near_next, far_next = np.roll(near, -1, 1), np.roll(far, -1, 1)
    corners = [(near, near_next, far_next), (near, far_next, far)]
    vertices = rings.reshape(-1, 3)
    if not looped:
        hub = np.full(rings.shape[1], index.size)
        corners += [(hub, near_next[0], near[0]), (hub + 1, far[-1], far_next[-1])]
        vertices = np.vstack([vertices, rings[[0, -1]].mean(axis=1)])
    solid = ClosedMesh(vertices, np.vstack([np.stack(corner, -1).reshape(-1, 3) for corner in corners]))
    return solid if solid.cone_volumes().sum() > 0 else ClosedMesh(vertices, solid.faces[:, ::-1])


def lathe(profile: ArrayLike, sides: int = 24, power: float = 2) -> ClosedMesh:
    """Return the surface of revolution about Z of rows of (height, radius)."""
    heights, radii = np.asarray(profile, float).T
    around = radii[:, None, None] * outline(sides, power)
    return skin(np.dstack([around, np.repeat(heights[:, None], sides, 1)]))


def hollow(profile: ArrayLike, wall: float, sides: int = 28, power: float = 2) -> ClosedMesh:
    """Return a lathe that is open at the top. `profile` is its outside, from the floor to the rim."""
    outside = np.asarray(profile, float)
    along = np.gradient(outside, axis=0)
    inside = outside + wall * along[:, ::-1] * (1, -1) / np.linalg.norm(along, axis=1, keepdims=True)
    inside = np.clip(inside, (outside[0, 0] + wall, 0.05), (outside[-1, 0], np.inf))
    return lathe(np.vstack([outside, inside[::-1]]), sides, power)


def rod(profile: ArrayLike, sides: int = 16, power: float = 2) -> ClosedMesh:
    """Return the surface of revolution about X of rows of (x, radius)."""
    return lathe(profile, sides, power).turned("y", 90)


def loft(waypoints: ArrayLike, power: float = 2, sides: int = 16) -> ClosedMesh:
    """Return a solid along X, through sections given as rows of (x, y, z, half width, half height)."""
    rows = np.asarray(waypoints, float)
    across = rows[:, None, 1:3] + rows[:, None, 3:] * outline(sides, power)
    return skin(np.dstack([np.repeat(rows[:, :1], sides, 1), across]))


def tube(path: ArrayLike, flatness: float = 1, power: float = 2, looped: bool = False, sides: int = 12) -> ClosedMesh:
    """Return a tube swept along rows of (x, y, radius). `flatness` scales its section along Z."""
    rows = np.asarray(path, float)
    centres = rows * (1, 1, 0)
    along = np.roll(centres, -1, 0) - np.roll(centres, 1, 0) if looped else np.gradient(centres, axis=0)
    across = np.cross(along / np.linalg.norm(along, axis=1, keepdims=True), (0, 0, 1))
    section = rows[:, None, 2:] * outline(sides, power)
    return skin(centres[:, None] + section[..., :1] * across[:, None] + section[..., 1:] * (0, 0, flatness), looped)


def ring(half_length: float, half_width: float, radius: float, flatness: float = 1, power: float = 2) -> ClosedMesh:
    path = np.column_stack([outline(24, power) * (half_length, half_width), np.full(24, radius)])
    return tube(path, flatness, looped=True)


def block(length: float, width: float, height: float, power: float = 8, sides: int = 16) -> ClosedMesh:
    """Return a superellipsoid about the origin."""
    meridian = outline(sides, power)[: sides // 2][::-1]
    return lathe(meridian, sides, power).scaled(length / 2, width / 2, height / 2)


def puck(radius: float, height: float) -> ClosedMesh:
    """Return a cylinder that stands on the origin."""
    return lathe([(0, radius), (height, radius)], 16)
