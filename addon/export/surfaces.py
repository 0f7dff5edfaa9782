"""An object's surface as a plain mesh: after its modifiers, with its instances, and before its armature."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

import bmesh
import bpy
import numpy as np
from mathutils import Matrix

from ...engine.arrays import Array
from ..scene.survey import GEOMETRY_TYPES
from .contents import armature_of
from .sampling import shape_keys_of
from .scratch import Scratch
from .shapes import Shape, add_shapes, positions


def copy_surface(
    context: bpy.types.Context, scratch: Scratch, obj: bpy.types.Object, values: Array | None, place: Array
) -> bpy.types.Object:
    """Copy an object's surface into the scratch scene.

    `values` are the shape keys' at each frame, and `place` leads from the object's space to the copy's.
    """
    shapes: list[Shape] = []
    if armature_of(obj) or shape_keys_of(obj):
        with _unposed(context, obj) as double:
            mesh = _evaluated_mesh(scratch, double.evaluated_get(context.evaluated_depsgraph_get()))
            shapes = [] if values is None else _read_shapes(context, double, values)
    else:
        mesh = _with_instances(context, scratch, obj)
    _move(mesh, Matrix(place))
    copy = scratch.add(mesh if mesh.polygons else None)
    if shapes and mesh.polygons:
        add_shapes(scratch, copy, [(name, offsets @ place[:3, :3].T, rows) for name, offsets, rows in shapes])
    return copy


@contextmanager
def _unposed(context: bpy.types.Context, obj: bpy.types.Object) -> Iterator[bpy.types.Object]:
    """Make a second user of the object's mesh, with no armature, that shows one shape key at a time."""
    double = obj.copy()
    try:
        context.scene.collection.objects.link(double)
        for modifier in [modifier for modifier in double.modifiers if modifier.type == "ARMATURE"]:
            double.modifiers.remove(modifier)
        if shape_keys_of(obj):
            double.show_only_shape_key, double.active_shape_key_index = True, 0
        yield double
    finally:
        bpy.data.objects.remove(double)


def _evaluated_mesh(scratch: Scratch, evaluated: bpy.types.Object) -> bpy.types.Mesh:
    mesh = scratch.own(bpy.data.meshes.new_from_object(evaluated))
    for number, slot in zip(range(len(mesh.materials)), evaluated.material_slots):  # some are the object's own
        mesh.materials[number] = slot.material.original if slot.material else None
    return mesh


def _with_instances(context: bpy.types.Context, scratch: Scratch, obj: bpy.types.Object) -> bpy.types.Mesh:
    depsgraph = context.evaluated_depsgraph_get()
    evaluated = obj.evaluated_get(depsgraph)
    instances = obj.is_instancer or any(modifier.type == "NODES" for modifier in obj.modifiers)
    # Blender lists the surface of a curve or a text among its instances.
    has_own = obj.type == "MESH" or (obj.type in GEOMETRY_TYPES and not instances)
    pieces = [_evaluated_mesh(scratch, evaluated)] if has_own else []
    for instance in depsgraph.object_instances if instances else ():
        if instance.is_instance and instance.parent.original == obj and instance.object.type == "MESH":
            pieces.append(_evaluated_mesh(scratch, instance.object))
            _move(pieces[-1], evaluated.matrix_world.inverted_safe() @ instance.matrix_world)
    return pieces[0] if len(pieces) == 1 else _joined(scratch, pieces)


def _joined(scratch: Scratch, pieces: list[bpy.types.Mesh]) -> bpy.types.Mesh:
    materials = list(dict.fromkeys(material for piece in pieces for material in piece.materials or [None]))
    whole, mesh = bmesh.new(), scratch.own(bpy.data.meshes.new("Handful Export"))
    for piece in pieces:
        slots = np.array([materials.index(material) for material in piece.materials or [None]], np.int32)
        numbers = np.empty(len(piece.polygons), np.int32)
        piece.polygons.foreach_get("material_index", numbers)
        piece.polygons.foreach_set("material_index", slots.take(numbers, mode="clip"))
        whole.from_mesh(piece)
    for material in materials:
        mesh.materials.append(material)
    whole.to_mesh(mesh)
    whole.free()
    return mesh


def _move(mesh: bpy.types.Mesh, matrix: Matrix) -> None:
    mesh.transform(matrix)
    if matrix.is_negative:
        mesh.flip_normals()


def _read_shapes(context: bpy.types.Context, double: bpy.types.Object, values: Array) -> list[Shape]:
    """Less any that is muted, or under which the modifiers give another count of vertices."""
    blocks, shown = double.data.shape_keys.key_blocks, {}
    for number, block in enumerate(blocks):
        double.active_shape_key_index = number
        shown[block] = positions(double.evaluated_get(context.evaluated_depsgraph_get()).data)
    return [
        (block.name, shown[block] - shown[block.relative_key], rows)
        for block, rows in zip(blocks[1:], values.T[1:])
        if not block.mute and len(shown[block]) == len(shown[block.relative_key]) == len(shown[blocks[0]])
    ]
