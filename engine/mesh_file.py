"""Meshes from files, trimesh objects and plain arrays, brought to metres with Z up."""

from __future__ import annotations

import io
import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import trimesh

from .arrays import Array, transform
from .errors import HandfulError
from .files import reading
from .formats import BLENDER_FORMATS, MESH_FORMATS, Convention, check_suffix
from .mesh import Mesh, Subject
from .prop_choice import Candidate, choose_prop

NAMELESS = "geometry"  # trimesh's name for an object that has none


@dataclass(frozen=True, eq=False)
class FileObject:
    mesh: Mesh
    parents: tuple[str, ...] = ()  # names, nearest first


@dataclass(frozen=True, eq=False)
class Selection:
    """A file's objects, parted into the prop and what stands around it."""

    subject: Subject
    others: tuple[Mesh, ...]
    notes: tuple[str, ...]


def select(objects: Sequence[FileObject], prompt: str, wanted: Sequence[str] = ()) -> Selection:
    """Choose the prop among `objects`, by the rules of `choose_prop`."""
    meshes = [item.mesh for item in objects]
    candidates = [Candidate(item.mesh.name, item.parents, bounds(item.mesh)) for item in objects]
    choice = choose_prop(candidates, prompt, wanted)
    others = tuple(mesh for number, mesh in enumerate(meshes) if number not in choice.members)
    return Selection(Subject(choice.name, tuple(meshes[member] for member in choice.members)), others, choice.notes)


def bounds(mesh: Mesh) -> Array:
    """(2, 3): the low and high corners of a box around the faces. Loose vertices do not count."""
    used = np.zeros(len(mesh.vertices), bool)
    used[mesh.faces] = True
    return np.array([mesh.vertices[used].min(axis=0), mesh.vertices[used].max(axis=0)])


@np.errstate(invalid="ignore")  # the engine names a mesh that holds NaN
def read_objects(source: Any, convention: Convention) -> list[FileObject]:
    """The objects of a path, a trimesh.Trimesh or Scene, or (vertices, faces), in the order of their names."""
    if isinstance(source, str | os.PathLike):
        return _read_file(Path(source), convention)
    matrix = np.array(convention.matrix(default_up="z"))
    if isinstance(source, trimesh.Scene):
        return _scene_objects(source, matrix)
    if isinstance(source, trimesh.Trimesh):
        source = (source.vertices, source.faces)
    if not isinstance(source, tuple | list) or len(source) != 2:
        raise HandfulError(
            f"The mesh must be a path, a trimesh mesh or scene, or (vertices, faces), not {type(source).__name__}."
        )
    vertices, faces = _checked(*source)
    return [FileObject(Mesh("Prop", transform(matrix, vertices), faces))]


def _read_file(path: Path, convention: Convention) -> list[FileObject]:
    if path.suffix.lower() in BLENDER_FORMATS:
        raise HandfulError(f"Only Blender can read {path.name}: use the `handful animate` command or the add-on.")
    suffix = check_suffix(path, MESH_FORMATS, "read")
    matrix = np.array(convention.matrix(default_up=MESH_FORMATS[suffix]))
    with reading(path, f"a valid {suffix} file"):
        scene = trimesh.load_scene(
            io.StringIO(path.read_text("utf-8-sig", "replace")) if suffix == ".obj" else path,
            file_type=suffix[1:],
            process=False,
            skip_materials=True,
            split_objects=True,
            group_material=False,
        )
        objects = _scene_objects(scene, matrix)
    if not objects or any(map(_lacks_rows, scene.geometry.values())):
        raise HandfulError(f"{path.name} has no faces, or is cut short.")
    if suffix in (".glb", ".gltf") and not any(np.ptp(item.mesh.vertices, axis=0).any() for item in objects):
        raise HandfulError(f"{path.name} has no size, or is compressed: export it again without Draco or meshopt.")
    if suffix in (".ply", ".stl") or [item.mesh.name for item in objects] == [NAMELESS]:  # one object, as in Blender
        return [FileObject(_joined(path.stem, [(item.mesh.vertices, item.mesh.faces) for item in objects]))]
    return objects


def _lacks_rows(geometry: trimesh.Trimesh) -> bool:
    """Whether a text PLY ends before the count in its header, which trimesh lets pass."""
    elements = geometry.metadata.get("_ply_raw", {}).values()
    tables = [(element["length"], element["data"]) for element in elements if isinstance(element.get("data"), dict)]
    return any(len(column) < length for length, columns in tables for column in columns.values())


def _scene_objects(scene: trimesh.Scene, matrix: Array) -> list[FileObject]:
    parents = scene.graph.transforms.parents
    surfaces: dict[str, list[tuple[Array, Array]]] = defaultdict(list)
    for node in sorted(scene.graph.nodes_geometry):
        placement, geometry_name = scene.graph[node]
        geometry = scene.geometry[geometry_name]
        if not isinstance(geometry, trimesh.Trimesh) or len(geometry.faces) == 0:
            continue
        vertices, faces = _checked(geometry.vertices, geometry.faces)
        mirrored = np.linalg.det(placement) < 0
        # glTF splits an object by material, and trimesh makes each share a child of the object's node.
        is_share = geometry.metadata.get("from_gltf_primitive") and parents[node] != scene.graph.base_frame
        owner = parents[node] if is_share else node
        surfaces[owner].append((transform(matrix @ placement, vertices), faces[:, ::-1] if mirrored else faces))

    def ancestors(node: str) -> tuple[str, ...]:
        parent = parents[node]
        return () if parent == scene.graph.base_frame else (str(parent), *ancestors(parent))

    return [FileObject(_joined(str(node), shares), ancestors(node)) for node, shares in surfaces.items()]


def _joined(name: str, surfaces: Sequence[tuple[Array, Array]]) -> Mesh:
    return Mesh(name, *trimesh.util.append_faces(*zip(*surfaces)))


def _checked(vertices: Any, faces: Any) -> tuple[Array, Array]:
    try:
        vertices, faces = np.asarray(vertices, float), np.asarray(faces)
    except (TypeError, ValueError) as error:
        raise HandfulError("The vertices and the faces must each be a table of numbers with equal rows.") from error
    if faces.size == 0:
        raise HandfulError("The mesh has no faces.")
    if vertices.shape[1:] != (3,):
        raise HandfulError(f"The vertices must have shape (V, 3), not {vertices.shape}.")
    if faces.shape[1:] not in ((3,), (4,)) or faces.dtype.kind not in "iu":
        raise HandfulError(f"The faces must be integers of shape (F, 3) or (F, 4), not {faces.dtype} {faces.shape}.")
    if faces.min() < 0 or faces.max() >= len(vertices):
        raise HandfulError(f"A face names a vertex that the mesh lacks: it has {len(vertices)}, counted from 0.")
    return vertices, trimesh.geometry.triangulate_quads(faces).astype(np.int64)
