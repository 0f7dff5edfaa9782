"""Several meshes that a script gives as a list or a dict, as the objects of one scene."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import trimesh
from trimesh.util import unique_name

from ..arrays import Array, rigid
from ..errors import HandfulError
from ..formats import Convention
from ..scene.mesh import Mesh
from .mesh_file import bounds, read_objects
from .mesh_formats.objects import FileObject, placed

AT_ORIGIN = 0.02  # of a mesh's size: how far outside its box the origin may be
SHARED_HEIGHT = 0.5  # of the lower of two meshes at the origin: with less in common, one stands on the other

WholeMesh = str | os.PathLike | trimesh.Trimesh | trimesh.Scene | Mesh


def read_mesh_set(source: Any, convention: Convention) -> list[FileObject]:
    """Return the objects of what `read_objects` takes, or of a list or a dict of such meshes.

    An entry may be a pair of a mesh and its place: a (3,) shift or a (4, 4) transform, in metres with Z up.
    """
    if isinstance(source, Mapping):
        entries = [(name, *_mesh_and_place(entry)) for name, entry in source.items()]
    elif isinstance(source, list | tuple) and any(isinstance(_mesh_and_place(each)[0], WholeMesh) for each in source):
        pairs = [_mesh_and_place(source)] if _is_placed(source) else map(_mesh_and_place, source)
        entries = [(_own_name(mesh), mesh, place) for mesh, place in pairs]
    else:
        return read_objects(source, convention)
    names = [name for name, *_ in entries]
    if not names or not all(isinstance(name, str) and name.strip() for name in names):
        raise HandfulError(
            "Each mesh needs a name for the prompt to call it by, so give a dict with names as its keys."
        )
    if twice := [name for name in names if names.count(name) > 1]:
        raise HandfulError(f"Two meshes are named {twice[0]!r}, so give a dict that has another name for each.")
    taken = set(names)
    read = {name: _read_entry(name, mesh, place, convention, taken) for name, mesh, place in entries}
    files = (name for name, mesh, place in entries if isinstance(mesh, str | os.PathLike) and place is None)
    _check_apart({name: read[name] for name in files})
    return [item for objects in read.values() for item in objects]


def _is_placed(entry: Any) -> bool:
    if not (isinstance(entry, list | tuple) and len(entry) == 2):
        return False
    mesh, place = entry
    is_arrays = isinstance(mesh, tuple) and len(mesh) == 2 and not isinstance(mesh[0], WholeMesh | int | float)
    return (isinstance(mesh, WholeMesh) or is_arrays) and not (isinstance(place, WholeMesh) or _is_placed(place))


def _mesh_and_place(entry: Any) -> tuple[Any, Any]:
    return (entry[0], entry[1]) if _is_placed(entry) else (entry, None)


def _own_name(mesh: Any) -> str:
    """Return a file's name without its suffix, or the name that a mesh in memory has, or else ""."""
    if isinstance(mesh, str | os.PathLike):
        return Path(mesh).stem
    if isinstance(mesh, Mesh):
        return mesh.name
    metadata = getattr(mesh, "metadata", {})
    return Path(metadata.get("file_name") or "").stem or metadata.get("name") or ""


def _read_entry(name: str, mesh: Any, place: Any, convention: Convention, taken: set[str]) -> list[FileObject]:
    """Return an entry's objects, named after it or else its children, and add their names to `taken`."""
    objects = read_objects((mesh.vertices, mesh.faces) if isinstance(mesh, Mesh) else mesh, convention)
    matrix = _placement(name, place)
    inner: dict[str, str] = {}
    for old in dict.fromkeys(each for item in objects for each in (item.mesh.name, *item.parents)):
        inner[old] = unique_name(old, taken) if objects[1:] else name
        taken.add(inner[old])
    found = []
    for item in objects:
        vertices, faces = placed((item.mesh.vertices, item.mesh.faces), matrix)
        own = mesh if isinstance(mesh, Mesh) else item.mesh  # which may have marks and a motion
        parents = (*(inner[parent] for parent in item.parents), name) if objects[1:] else ()
        moved = replace(own, name=inner[item.mesh.name], vertices=vertices, faces=faces)
        if own.joint:
            moved = replace(moved, joint=own.joint.moved(matrix))
        origins = tuple(matrix @ origin for origin in item.origins)
        found.append(replace(item, mesh=moved, parents=parents, entry=name, origins=origins))
    return found


def _placement(name: str, place: Any) -> Array:
    """Return (4, 4) for None, a shift or a transform."""
    refusal = HandfulError(f"The place of {name!r} must be three finite numbers, or a (4, 4) transform.")
    try:
        numbers = np.eye(4) if place is None else np.asarray(place, float)
    except (TypeError, ValueError) as error:
        raise refusal from error
    if numbers.shape not in ((3,), (4, 4)) or not np.isfinite(numbers).all():
        raise refusal
    return rigid(np.eye(3), numbers) if numbers.ndim == 1 else numbers


def _check_apart(files: dict[str, list[FileObject]]) -> None:
    """Refuse files that were each modelled at the origin, and so lie inside one another."""
    heights = {}
    for name, objects in files.items():
        corners = np.concatenate([bounds(item.mesh) for item in objects])
        low, high = corners.min(axis=0), corners.max(axis=0)
        if max(*low, *-high) <= AT_ORIGIN * (high - low).max() and len(files) > 1:
            heights[name] = low[2], high[2]
    for (first, (low, high)), (second, (other_low, other_high)) in combinations(heights.items(), 2):
        if min(high, other_high) - max(low, other_low) > SHARED_HEIGHT * min(high - low, other_high - other_low):
            raise HandfulError(
                f"{first!r} and {second!r} both stand at the origin, so give each its place, as in (path, (x, y, z))."
            )
