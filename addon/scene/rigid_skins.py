"""A mesh whose armature moves it in rigid pieces, such as a chest with a bone for its lid."""

from __future__ import annotations

from dataclasses import replace

import bpy
import numpy as np

from ...engine.arrays import Array
from ...engine.scene.mesh import Mesh
from ..character.mappings import bending, character_of

MOST_BONES = 128  # a keyboard's. A rig with more is a creature's
RIGID_WEIGHT = 0.9  # of a vertex's weights: what one bone has of a rigid piece
RIGID_SHARE = 0.9  # of the faces, that must be rigid. A cable or a seal may bend


def own_armature(scene: bpy.types.Scene, obj: bpy.types.Object) -> bpy.types.Object | None:
    """Return the armature that deforms a mesh, unless that is a character's."""
    rigs = [rig for rig in bending(obj) if rig.pose] if obj.type == "MESH" and obj.vertex_groups else []
    return (
        rigs[0]
        if len(rigs) == 1 and len(rigs[0].pose.bones) <= MOST_BONES and not character_of(scene, rigs[0])
        else None
    )


def bones_of_faces(
    obj: bpy.types.Object, armature: bpy.types.Object, mesh: bpy.types.Mesh, faces: Array
) -> Array | None:
    """Return the (F,) name of the bone that carries each triangle, or "" for none. None if the mesh bends."""
    bones = armature.data.bones
    names = [group.name if group.name in bones and bones[group.name].use_deform else "" for group in obj.vertex_groups]
    weights = np.zeros((len(mesh.vertices), len(names) + 1))
    for vertex in mesh.vertices:
        for member in vertex.groups:
            weights[vertex.index, member.group] = (
                member.weight if member.group < len(names) and names[member.group] else 0
            )
    weights[:, -1] = ~weights.any(axis=1)
    leaders = weights.argmax(axis=1)[faces]
    is_rigid = (weights.max(axis=1) >= RIGID_WEIGHT * weights.sum(axis=1))[faces].all(axis=1)
    is_rigid &= (leaders == leaders[:, :1]).all(axis=1)
    return np.array([*names, ""])[leaders[:, 0]] if is_rigid.mean() >= RIGID_SHARE else None


def share_of(mesh: Mesh, name: str, chosen: Array) -> Mesh:
    """Return the faces of a (F,) mask as a mesh of their own, with their marks."""
    used, faces = np.unique(mesh.faces[chosen], return_inverse=True)
    held, clear = (
        mark[chosen] if mark is not None and mark[chosen].any() else None for mark in (mesh.hold_here, mesh.keep_clear)
    )
    mass = mesh.mass if name == mesh.name else None
    return replace(
        mesh,
        name=name,
        vertices=mesh.vertices[used],
        faces=faces.reshape(-1, 3),
        hold_here=held,
        keep_clear=clear,
        mass=mass,
    )
