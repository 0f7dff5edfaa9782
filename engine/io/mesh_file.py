"""Meshes from files, trimesh objects and plain arrays, brought to metres with Z up."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import trimesh

from ..arrays import Array, transform
from ..errors import HandfulError
from ..files import reading
from ..formats import BLENDER_FORMATS, MESH_FORMATS, UNITLESS_FORMATS, Convention, check_contents, check_suffix
from ..maths.polygons import triangulate
from ..scene.joints.find import with_joints
from ..scene.mesh import Mesh, Subject
from ..scene.stage import Stage
from .assemblies import pieces_of, with_assemblies
from .mesh_formats.gltf import read_gltf
from .mesh_formats.obj import read_obj
from .mesh_formats.objects import FileObject, Surface, UnitsFrom, joined_object, placed
from .mesh_formats.ply import read_ply
from .mesh_formats.stl import read_stl
from .prop_choice import Candidate, Company, choose_prop

READERS = {".obj": read_obj, ".ply": read_ply, ".stl": read_stl, ".glb": read_gltf, ".gltf": read_gltf}


@dataclass(frozen=True, eq=False)
class Selection:
    """A file's objects, parted into the first prop and what stands around it."""

    subject: Subject
    others: tuple[Mesh, ...]
    notes: tuple[str, ...]
    units_from: UnitsFrom = "user"
    props: tuple[Subject, ...] = ()  # those of the others that the prompt takes as further props

    def staged(self, stage: Stage) -> Stage:
        """Return a stage that also has all of the others."""
        pieces = {piece.name for prop in self.props for piece in prop.pieces}
        loose = (mesh for mesh in self.others if mesh.name not in pieces)
        return replace(stage, objects=(*stage.objects, *loose), props=(*stage.props, *self.props))


def select(
    objects: Sequence[FileObject],
    prompt: str,
    wanted: Sequence[str] = (),
    stage: Stage | None = None,
    jointed: bool = False,
) -> Selection:
    """Choose the props among `objects`, by the rules of `choose_prop`. The prompt may also name what is on `stage`.

    If they are to be `jointed`, a moving part stands for all that it is mounted on, and each piece has its joint.
    """
    meshes = [item.mesh for item in objects]
    candidates = [Candidate(item.mesh.name, item.parents, bounds(item.mesh), item.entry) for item in objects]
    choice = choose_prop(candidates, prompt, wanted, company_of(stage or Stage()) if objects[1:] else None)
    subject, *props = (
        Subject(name, tuple(meshes[member] for member in members))
        for name, members in {choice.name: choice.members, **choice.further}.items()
    )
    if jointed and objects[1:]:
        subject, *props = with_assemblies(objects, [subject, *props])
    elif jointed:
        subject = with_joints(replace(subject, pieces=pieces_of(objects)))
    own = {piece.name for piece in subject.pieces}
    others = tuple(mesh for mesh in meshes if mesh.name not in own)
    return Selection(subject, others, choice.notes, objects[choice.members[0]].units_from, tuple(props))


def company_of(stage: Stage) -> Company:
    """Return the names and places of what is on a stage."""
    meshes = [*stage.objects, *(prop.whole for prop in stage.props)]
    objects = {mesh.name: np.mean(mesh.vertices, axis=0) for mesh in meshes if np.shape(mesh.vertices)[1:] == (3,)}
    own = {stage.performer.name: stage.performer.position} if stage.performer else {"": None}
    people = {**own, **{partner.name: partner.position for partner in stage.partners}}
    return Company(objects, people if any(people) else {})


def bounds(mesh: Mesh) -> Array:
    """Return (2, 3): the low and high corners of a box around the faces. Loose vertices do not count."""
    used = np.zeros(len(mesh.vertices), bool)
    used[mesh.faces] = True
    return np.array([mesh.vertices[used].min(axis=0), mesh.vertices[used].max(axis=0)])


@np.errstate(invalid="ignore")  # the engine names a mesh that holds NaN
def read_objects(source: Any, convention: Convention) -> list[FileObject]:
    """Return the objects of a path, a trimesh.Trimesh or Scene, or (vertices, faces), in the order of their names."""
    if isinstance(source, str | os.PathLike):
        objects, suffix = _file_objects(Path(source)), Path(source).suffix.lower()
    else:
        objects, suffix = _memory_objects(source), ""
    matrix = np.array(convention.matrix(default_up=MESH_FORMATS.get(suffix, "z")))
    units_from: UnitsFrom = "user" if convention.units else "nowhere" if suffix in UNITLESS_FORMATS else "format"
    return [
        replace(
            item,
            mesh=replace(item.mesh, vertices=transform(matrix, item.mesh.vertices)),
            units_from=units_from,
            origins=tuple(matrix @ origin @ np.linalg.inv(matrix) for origin in item.origins),
        )
        for item in sorted(objects, key=lambda item: item.mesh.name)
    ]


def _file_objects(path: Path) -> list[FileObject]:
    if path.suffix.lower() in BLENDER_FORMATS:
        raise HandfulError(f"Only Blender can read {path.name}: use the `handful animate` command or the add-on.")
    suffix = check_suffix(path, MESH_FORMATS, "read")
    with reading(path, f"a valid {suffix} file"):
        check_contents(path)
        objects = [item for item in READERS[suffix](path) if len(item.mesh.faces)]
    if not objects:
        raise HandfulError(f"{path.name} has no faces, or is cut short.")
    return objects


def _memory_objects(source: Any) -> list[FileObject]:
    if isinstance(source, trimesh.Scene):
        return _scene_objects(source)
    if isinstance(source, trimesh.Trimesh):
        source = (source.vertices, source.faces)
    if not isinstance(source, tuple | list) or len(source) != 2:
        raise HandfulError(
            f"The mesh must be a path, a trimesh mesh or scene, or (vertices, faces), not {type(source).__name__}."
        )
    return [joined_object("Prop", [_checked(*source)])]


def _scene_objects(scene: trimesh.Scene) -> list[FileObject]:
    parents = scene.graph.transforms.parents
    surfaces: dict[str, list[Surface]] = defaultdict(list)
    for node in sorted(scene.graph.nodes_geometry):
        placement, geometry_name = scene.graph[node]
        geometry = scene.geometry[geometry_name]
        if not isinstance(geometry, trimesh.Trimesh) or len(geometry.faces) == 0:
            continue
        # glTF splits an object by material, and trimesh makes each share a child of the object's node.
        is_share = geometry.metadata.get("from_gltf_primitive") and parents[node] != scene.graph.base_frame
        owner = parents[node] if is_share else node
        surfaces[owner].append(placed(_checked(geometry.vertices, geometry.faces), placement))

    def ancestors(node: str) -> tuple[str, ...]:
        parent = parents[node]
        return () if parent == scene.graph.base_frame else (str(parent), *ancestors(parent))

    def origins(node: str) -> tuple[Array, ...]:
        return (scene.graph[node][0], *(() if parents[node] == scene.graph.base_frame else origins(parents[node])))

    return [joined_object(str(node), shares, ancestors(node), origins(node)) for node, shares in surfaces.items()]


def _checked(vertices: Any, faces: Any) -> Surface:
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
    return vertices, triangulate(vertices, faces)
