"""What the readers return."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import trimesh

from ...arrays import Array, transform
from ...scene.mesh import Mesh

Surface = tuple[Array, Array]  # (V, 3) vertices and (F, 3) faces
UnitsFrom = Literal["user", "format", "nowhere"]  # "nowhere" is a file without units that was taken as metres


@dataclass(frozen=True, eq=False)
class FileObject:
    mesh: Mesh
    parents: tuple[str, ...] = ()  # names, nearest first
    units_from: UnitsFrom = "user"
    entry: str = ""  # its name in the user's list or dict of meshes
    origins: tuple[Array, ...] = ()  # (4, 4) world matrices of the object and then of its parents, if the file has any


def joined_object(
    name: str, surfaces: Sequence[Surface], parents: tuple[str, ...] = (), origins: tuple[Array, ...] = ()
) -> FileObject:
    """Return one object that has all of the surfaces."""
    vertices, faces = surfaces[0] if len(surfaces) == 1 else trimesh.util.append_faces(*zip(*surfaces))
    return FileObject(Mesh(name, np.asarray(vertices, float), np.asarray(faces, np.int64)), parents, origins=origins)


def placed(surface: Surface, matrix: Array) -> Surface:
    """Return the surface moved by a (4, 4) matrix. Its faces still wind outwards if the matrix mirrors it."""
    vertices, faces = surface
    return transform(matrix, vertices), faces[:, ::-1] if np.linalg.det(matrix) < 0 else faces
