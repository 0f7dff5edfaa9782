"""The prop for the engine, with the user's marks on it: where to hold, what to keep clear, which end works."""

from __future__ import annotations

from functools import partial
from typing import Literal

import bpy
import numpy as np
from mathutils import Vector

from ...engine.arrays import Array
from ...engine.errors import HandfulError
from ...engine.scene.mesh import Subject
from .. import names
from .geometry import read_meshes
from .prop import PropObjects
from .survey import diagonal, gap
from .units import metres_per_unit
from .whole import selected_piece

SelectedFaces = Literal["IGNORE", "HOLD_HERE", "KEEP_CLEAR"]

MEMBER_WEIGHT = 0.5  # half-way, so that subdividing a mesh neither grows nor shrinks its groups


def read_subject(context: bpy.types.Context, prop: PropObjects, selected_faces: SelectedFaces) -> Subject:
    meshes, selected = read_meshes(context, prop.pieces, partial(_marks, selected_faces)), selected_piece(prop)
    pieces = tuple(prop.assembly.jointed(meshes) if prop.assembly else meshes.values())
    if not pieces:
        raise HandfulError(f'"{prop.name}" has no faces for a hand to hold.')
    if all(piece.keep_clear is not None and piece.keep_clear.all() for piece in pieces):
        raise HandfulError(f'All of "{prop.name}" is marked Keep Clear, so leave some of it for the hand.')
    end = find_working_end(prop)
    if end is None:
        return Subject(prop.name, pieces, selected=selected)
    position = np.array(end.matrix_world.translation) * metres_per_unit(context.scene)
    vertices = np.concatenate([piece.vertices for piece in pieces])
    if is_far(np.array([vertices.min(axis=0), vertices.max(axis=0)]), position):
        raise HandfulError(f'"{end.name}" is far from "{prop.name}", so move it onto the spout, face or tip.')
    return Subject(prop.name, pieces, position, selected)


def is_far(box: Array, working_end: Array | Vector) -> bool:
    return bool(gap(box, np.array([working_end] * 2)) > diagonal(box))


def find_working_end(prop: PropObjects) -> bpy.types.Object | None:
    wanted = names.words(names.WORKING_END)
    return next((obj for obj in prop.members if obj.type == "EMPTY" and names.words(obj.name) == wanted), None)


def _marks(selected: SelectedFaces, obj: bpy.types.Object, mesh: bpy.types.Mesh, faces: Array) -> tuple[Array, Array]:
    hold_here, keep_clear = (_in_group(obj, mesh, name)[faces].all(axis=1) for name in names.MARK_GROUPS)
    if selected == "HOLD_HERE":
        hold_here |= _selected(mesh)
    if selected == "KEEP_CLEAR":
        keep_clear |= _selected(mesh)
    return hold_here, keep_clear


def _in_group(obj: bpy.types.Object, mesh: bpy.types.Mesh, name: str) -> Array:
    """Return the (V,) mask of the vertices."""
    groups = {group.index for group in obj.vertex_groups if names.words(group.name) == names.words(name)}
    if not groups:
        return np.zeros(len(mesh.vertices), bool)
    return np.array([any(g.group in groups and g.weight >= MEMBER_WEIGHT for g in v.groups) for v in mesh.vertices])


def _selected(mesh: bpy.types.Mesh) -> Array:
    """Return the (F,) mask, over the triangles."""
    selected = np.empty(len(mesh.polygons), bool)
    polygons = np.empty(len(mesh.loop_triangles), np.int32)
    mesh.polygons.foreach_get("select", selected)
    mesh.loop_triangles.foreach_get("polygon_index", polygons)
    return selected[polygons]
