"""glTF scenes as a viewer shows them before any animation plays: morphed, skinned and instanced."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation
from trimesh.util import triangle_strips_to_faces, unique_name

from ...arrays import Array, rigid, transform
from ...maths.polygons import triangulate
from .gltf_data import Json, read_document
from .objects import FileObject, Surface, joined_object, placed

TRIANGLES, STRIP, FAN = 4, 5, 6  # a primitive's modes; the others are points and lines


def read_gltf(path: Path) -> list[FileObject]:
    """Return an object for each node of the default scene that has faces, or for each of its instances."""
    document, accessors = read_document(path)
    nodes, names = document.get("nodes", []), _names(document)
    parents = {child: number for number, node in enumerate(nodes) for child in node.get("children", ())}
    ancestors = [_ancestors(number, parents) for number in range(len(nodes))]
    world = _world_matrices(nodes, ancestors)
    scenes = document.get("scenes")
    roots = set(scenes[document.get("scene", 0)].get("nodes", ()) if scenes else range(len(nodes)))
    objects = []
    for number, node in enumerate(nodes):
        if "mesh" not in node or roots.isdisjoint((number, *ancestors[number])):
            continue
        joints = _joint_matrices(document["skins"][node["skin"]], accessors, world) if "skin" in node else None
        name, lineage = names[number], tuple(names[ancestor] for ancestor in ancestors[number])
        instances = _instance_matrices(node, accessors)
        for count, instance in enumerate(instances):
            surfaces = list(_surfaces(document, accessors, node, world[number] @ instance, joints))
            place = (f"{name}.{count}", (name, *lineage)) if len(instances) > 1 else (name, lineage)
            origins = (world[number] @ instance, *world[[number, *ancestors[number]][len(instances) == 1 :]])
            objects += [joined_object(place[0], surfaces, place[1], origins)] if surfaces else []
    return objects


def _names(document: Json) -> list[str]:
    """Return a different name for each node: its own, or else its mesh's, or else its number."""
    names: dict[str, None] = {}
    counts: dict[str, int] = {}
    for number, node in enumerate(document.get("nodes", ())):
        name = node.get("name") or ("mesh" in node and document["meshes"][node["mesh"]].get("name")) or str(number)
        names[unique_name(name, names, counts=counts)] = None
    return list(names)


def _ancestors(node: int, parents: dict[int, int]) -> tuple[int, ...]:
    """Return a node's parents, nearest first."""
    return (parents[node], *_ancestors(parents[node], parents)) if node in parents else ()


def _world_matrices(nodes: list[Json], ancestors: list[tuple[int, ...]]) -> Array:
    """Return (N, 4, 4) from each node to the world."""
    matrices = np.array([_local_matrix(node) for node in nodes])
    for number in sorted(range(len(nodes)), key=lambda number: len(ancestors[number])):
        if ancestors[number]:
            matrices[number] = matrices[ancestors[number][0]] @ matrices[number]
    return matrices


def _local_matrix(node: Json) -> Array:
    """Return (4, 4) for a node, or (N, 4, 4) where its translation, rotation or scale has N rows."""
    if "matrix" in node:
        return np.reshape(np.array(node["matrix"], float), (4, 4)).T
    rotation = Rotation.from_quat(np.array(node.get("rotation", (0, 0, 0, 1)), float)).as_matrix()
    return rigid(rotation * np.expand_dims(node.get("scale", (1, 1, 1)), -2), node.get("translation", (0, 0, 0)))


def _instance_matrices(node: Json, accessors: list[Array]) -> Array:
    """Return (N, 4, 4) within the node. A node that is not instanced has the identity alone."""
    attributes = node.get("extensions", {}).get("EXT_mesh_gpu_instancing", {}).get("attributes", {})
    return _local_matrix({name.lower(): accessors[number] for name, number in attributes.items()}).reshape(-1, 4, 4)


def _joint_matrices(skin: Json, accessors: list[Array], world: Array) -> Array:
    """Return (J, 4, 4) from the mesh as it was bound to the world."""
    joints = world[skin["joints"]]
    if "inverseBindMatrices" not in skin:
        return joints
    return joints @ accessors[skin["inverseBindMatrices"]].reshape(-1, 4, 4)[: len(joints)].swapaxes(1, 2)


def _surfaces(
    document: Json, accessors: list[Array], node: Json, matrix: Array, joints: Array | None
) -> Iterator[Surface]:
    """Yield the node's primitives in world space. A skinned one is placed by its joints alone."""
    mesh = document["meshes"][node["mesh"]]
    for primitive in mesh["primitives"]:
        attributes = {name: accessors[number] for name, number in primitive["attributes"].items()}
        if "POSITION" not in attributes or primitive.get("mode", TRIANGLES) not in (TRIANGLES, STRIP, FAN):
            continue
        vertices = attributes["POSITION"].astype(float)
        for weight, target in zip(node.get("weights", mesh.get("weights", ())), primitive.get("targets", ())):
            if weight and "POSITION" in target:
                vertices += float(weight) * accessors[target["POSITION"]]
        corners = accessors[primitive["indices"]].ravel() if "indices" in primitive else np.arange(len(vertices))
        faces = triangulate(vertices, _triangles(corners, primitive.get("mode", TRIANGLES)))
        if joints is not None and "JOINTS_0" in attributes:
            yield _skinned(vertices, attributes, joints), faces
        else:
            yield placed((vertices, faces), matrix)


def _triangles(corners: Array, mode: int) -> Array:
    if mode == STRIP:
        return triangle_strips_to_faces([corners])
    if mode == FAN:
        return np.column_stack(np.broadcast_arrays(corners[0], corners[1:-1], corners[2:]))
    return corners.reshape(-1, 3)


def _skinned(vertices: Array, attributes: dict[str, Array], joints: Array) -> Array:
    """Linear blend skinning, over every set of four joints."""
    sets = [name.removeprefix("JOINTS_") for name in attributes if name.startswith("JOINTS_")]
    numbers, weights = (np.hstack([attributes[f"{kind}_{each}"] for each in sets]) for kind in ("JOINTS", "WEIGHTS"))
    weights = weights.astype(float)
    weights[~weights.any(axis=1), 0] = 1
    weights /= weights.sum(axis=1, keepdims=True)
    moved = (transform(joints[column], vertices[:, None])[:, 0] for column in numbers.T.astype(int))
    return sum((weight[:, None] * points for weight, points in zip(weights.T, moved)), np.zeros_like(vertices))
