"""An assembly as objects in the open Blender scene."""

from __future__ import annotations

import bpy
import numpy as np
from mathutils import Matrix

from handful.engine.arrays import transform
from handful.engine.scene.mesh import Subject


def add_assembly(subject: Subject) -> dict[str, bpy.types.Object]:
    """Add an object for each piece, with its origin and parent but no stated joint, and select the root."""
    objects = {}
    for piece in subject.pieces:
        origin = np.eye(4) if piece.origin is None else piece.origin
        mesh = bpy.data.meshes.new(piece.name)
        mesh.from_pydata(transform(np.linalg.inv(origin), piece.vertices).tolist(), [], piece.faces.tolist())
        objects[piece.name] = bpy.data.objects.new(piece.name, mesh)
        bpy.context.scene.collection.objects.link(objects[piece.name])
    origins = {piece.name: Matrix() if piece.origin is None else Matrix(piece.origin) for piece in subject.pieces}
    for piece in subject.pieces:
        objects[piece.name].parent = objects.get(piece.parent)
        objects[piece.name].matrix_basis = origins.get(piece.parent, Matrix()).inverted() @ origins[piece.name]
    bpy.context.view_layer.update()
    select(objects[subject.pieces[0].name])
    return objects


def select(obj: bpy.types.Object) -> None:
    for other in bpy.context.view_layer.objects:
        other.select_set(other == obj)
    bpy.context.view_layer.objects.active = obj
