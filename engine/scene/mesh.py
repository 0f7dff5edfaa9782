"""Geometry as the user gives it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array
from ..language.plan import Weight
from .joint import Joint, Statement


@dataclass(frozen=True, eq=False)
class Mesh:
    """Triangles in world space: metres, Z up. They may be open, doubled, inside out or overlapping."""

    name: str
    vertices: Array  # (V, 3)
    faces: Array  # (F, 3)
    hold_here: Array | None = None  # (F,) bool: the user's choice of where to hold
    keep_clear: Array | None = None  # (F,) bool: faces that no hand may touch
    # (T, 4, 4) rigid, from where the vertices are, at each of the clip's frames. After the last it keeps still.
    motion: Array | None = None
    mass: Weight | None = None  # kg or a word, where the user has given one
    parent: str = ""  # the name of the piece that carries it, if any
    group: str = ""  # the name of an empty that stands for it, if that is named as a moving part
    origin: Array | None = None  # (4, 4) its object's own axes and origin, without scale
    joint: Joint | None = None  # against its parent, where that is stated or has been found
    statement: Statement | None = None  # what the user's file says of that joint


def given_mass(meshes: tuple[Mesh, ...]) -> Weight | None:
    """Return the kilograms of those meshes that have any, together; or else the first word for their weight."""
    kilograms = [mesh.mass for mesh in meshes if not isinstance(mesh.mass, str | None)]
    return sum(kilograms) if kilograms else next((mesh.mass for mesh in meshes if mesh.mass), None)


def joined(meshes: tuple[Mesh, ...]) -> tuple[Array, Array]:
    """Return the (V, 3) vertices and (F, 3) faces of several meshes as one, without the vertices that no face uses."""
    offsets = np.cumsum([0, *(len(mesh.vertices) for mesh in meshes)])
    faces = np.concatenate([np.asarray(mesh.faces, np.int64) + offset for mesh, offset in zip(meshes, offsets)])
    used = np.bincount(faces.ravel(), minlength=offsets[-1]) > 0
    vertices = np.concatenate([mesh.vertices for mesh in meshes], dtype=float)
    return (vertices, faces) if used.all() else (vertices[used], (np.cumsum(used) - 1)[faces])


@dataclass(frozen=True, eq=False)
class Subject:
    """A prop as the user gives it. Its pieces, one for each object, move as one unless an action parts them."""

    name: str
    pieces: tuple[Mesh, ...]
    working_end: Array | None = None  # (3,): the user's choice of spout, striking face or tip
    selected: str = ""  # the piece that the user selected, if that is a moving part or is fixed to one

    @property
    def mass(self) -> Weight | None:
        return given_mass(self.pieces)

    @cached_property
    def whole(self) -> Mesh:
        return Mesh(self.name, *joined(self.pieces))
