"""Objects' surfaces as a render shows them: after modifiers, with their instances, in world space."""

from __future__ import annotations

from collections.abc import Callable

import bpy
import numpy as np
from mathutils import Matrix

from ...engine.arrays import Array, transform
from ...engine.scene.mesh import Mesh
from .hidden import revealed
from .rendered import as_rendered
from .survey import GEOMETRY_TYPES
from .units import metres_per_unit

# Gives (F,) hold_here and keep_clear for an object's evaluated mesh and its (F, 3) triangles.
Marker = Callable[[bpy.types.Object, bpy.types.Mesh, Array], tuple[Array, Array]]
Filter = Callable[[bpy.types.Object, Matrix], bool]  # of an evaluated object, and where it is
Patch = tuple[Array, Array, Array, Array]  # vertices, faces, hold_here, keep_clear


def unmarked(obj: bpy.types.Object, mesh: bpy.types.Mesh, faces: Array) -> tuple[Array, Array]:
    return np.zeros(len(faces), bool), np.zeros(len(faces), bool)


def may_instance(obj: bpy.types.Object) -> bool:
    return obj.is_instancer or any(modifier.type == "NODES" for modifier in obj.modifiers)


def mass_of(obj: bpy.types.Object) -> float | None:
    """Return the kilograms of an object's rigid body, or None if it has none or its mass was never set.

    Blender gives every new rigid body 1 kg, which says nothing of a pen or a crate.
    """
    body = obj.rigid_body
    return None if body is None or body.mass == body.bl_rna.properties["mass"].default else body.mass


def read_meshes(
    context: bpy.types.Context,
    objects: list[bpy.types.Object],
    mark: Marker = unmarked,
    wanted: Filter = lambda evaluated, matrix: True,
    subdivide: bool = True,
) -> dict[bpy.types.Object, Mesh]:
    """Return a mesh, in metres, for each object that has faces.

    `wanted` chooses among its own surface and its instances. Without `subdivide`, subdivision stays at the viewport's
    level, which is far quicker.
    """
    with revealed(context, objects), as_rendered(context, objects, subdivide):
        patches = _read_patches(context.evaluated_depsgraph_get(), objects, mark, wanted)
    unit = metres_per_unit(context.scene)
    return {obj: _join(obj.name, found, unit, mass_of(obj)) for obj, found in patches.items() if found}


def _read_patches(
    depsgraph: bpy.types.Depsgraph, objects: list[bpy.types.Object], mark: Marker, wanted: Filter
) -> dict[bpy.types.Object, list[Patch]]:
    patches: dict[bpy.types.Object, list[Patch]] = {obj: [] for obj in objects}
    instancers = {obj for obj in objects if may_instance(obj)}
    for obj in objects:
        # Blender lists the surface of a curve or a text among its instances.
        if obj.type == "MESH" or (obj.type in GEOMETRY_TYPES and obj not in instancers):
            evaluated = obj.evaluated_get(depsgraph)
            if wanted(evaluated, evaluated.matrix_world):
                patches[obj] += _read(evaluated, np.array(evaluated.matrix_world), mark)
    for instance in depsgraph.object_instances if instancers else ():
        chosen = instance.is_instance and instance.parent.original in instancers and instance.object.type == "MESH"
        if chosen and wanted(instance.object, instance.matrix_world):
            patches[instance.parent.original] += _read(instance.object, np.array(instance.matrix_world), mark)
    return patches


def _read(evaluated: bpy.types.Object, matrix: Array, mark: Marker) -> list[Patch]:
    shared = evaluated.type == "MESH" and not evaluated.data.is_editmode
    mesh = evaluated.data if shared else evaluated.to_mesh()
    try:
        if mesh is None or not mesh.polygons:
            return []
        vertices = np.empty((len(mesh.vertices), 3), np.float32)
        faces = np.empty((len(mesh.loop_triangles), 3), np.int32)
        mesh.attributes["position"].data.foreach_get("vector", vertices.ravel())
        mesh.loop_triangles.foreach_get("vertices", faces.ravel())
        with np.errstate(invalid="ignore"):  # the engine names a mesh that holds NaN
            mirrored = np.linalg.det(matrix) < 0
            return [(transform(matrix, vertices), faces[:, ::-1] if mirrored else faces, *mark(evaluated, mesh, faces))]
    finally:
        if not shared:
            evaluated.to_mesh_clear()


def _join(name: str, patches: list[Patch], unit: float, mass: float | None) -> Mesh:
    vertices, faces, hold_here, keep_clear = zip(*patches)
    offsets = np.cumsum([0, *map(len, vertices)])
    held, clear = (joined if (joined := np.concatenate(mark)).any() else None for mark in (hold_here, keep_clear))
    joined_faces = np.concatenate([part.astype(np.int64) + offset for part, offset in zip(faces, offsets)])
    return Mesh(name, np.concatenate(vertices) * unit, joined_faces, held, clear, mass=mass)
