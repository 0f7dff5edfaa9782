"""Geometry as the user gives it."""

from __future__ import annotations

from dataclasses import dataclass

from .arrays import Array


@dataclass(frozen=True, eq=False)
class Mesh:
    """Triangles in world space: metres, Z up. They may be open, doubled, inside out or overlapping."""

    name: str
    vertices: Array  # (V, 3)
    faces: Array  # (F, 3)
    hold_here: Array | None = None  # (F,) bool: the user's choice of where to hold
    keep_clear: Array | None = None  # (F,) bool: faces that no hand may touch


@dataclass(frozen=True, eq=False)
class Subject:
    """The thing to animate. Its pieces, one for each object, move as one unless an action parts them."""

    name: str
    pieces: tuple[Mesh, ...]
    working_end: Array | None = None  # (3,): the user's choice of spout, striking face or tip
