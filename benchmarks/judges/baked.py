"""Reading a Motion from what Blender evaluates at each frame."""

from __future__ import annotations

from typing import Any

import bpy
import numpy as np
import trimesh

from handful.addon.scene.performer import remembered_performer
from handful.addon.takes import store
from handful.engine.arrays import Array, transform
from handful.engine.hand.skeleton import BONES, SIDES

from .motion import Hand, Motion

AREA_OF_A_POINT = 1.5e-6  # square metres
MOST_POINTS = 300_000
DIRECTIONS = ("forward", "up")


def read_motion(scene: bpy.types.Scene, prop_name: str, label: dict[str, Any]) -> Motion:
    """The scene's frame range. `label` is in the coordinates of the prop's mesh."""
    prop = scene.objects[prop_name]
    skins = {
        side: obj
        for obj in scene.objects
        for side in SIDES
        if obj.type == "MESH" and (rig := obj.find_armature()) and f"{side}_wrist" in rig.pose.bones
    }
    matrices, vertices, bones = [], {side: [] for side in skins}, {side: [] for side in skins}
    for frame in range(scene.frame_start, scene.frame_end + 1):
        scene.frame_set(frame)
        depsgraph = bpy.context.evaluated_depsgraph_get()
        matrices.append(np.array(prop.evaluated_get(depsgraph).matrix_world))
        for side, obj in skins.items():
            skin, rig = obj.evaluated_get(depsgraph), obj.find_armature().evaluated_get(depsgraph)
            posed = [rig.pose.bones[f"{side}_{name}"] for name in BONES]
            vertices[side].append(transform(np.array(skin.matrix_world), vertices_of(skin.data)))
            bones[side].append([[rig.matrix_world @ bone.head, rig.matrix_world @ bone.tail] for bone in posed])
    hands = tuple(Hand(s, np.array(vertices[s]), _bone_of(obj, s), np.array(bones[s])) for s, obj in skins.items())
    return Motion(
        fps=scene.render.fps / scene.render.fps_base,
        surface=transform(matrices[0], _surface(prop.data)),
        poses=matrices @ np.linalg.inv(matrices[0]),
        hands=hands,
        performer=remembered_performer(store.load(scene)[-1]),
        label=placed(label, matrices[0]),
    )


def vertices_of(mesh: bpy.types.Mesh) -> Array:
    """Return (V, 3) in the mesh's own coordinates."""
    vertices = np.empty((len(mesh.vertices), 3), np.float32)
    mesh.attributes["position"].data.foreach_get("vector", vertices.ravel())
    return vertices


def triangles(mesh: bpy.types.Mesh) -> Array:
    """Return (F, 3) indices of vertices."""
    faces = np.empty((len(mesh.loop_triangles), 3), np.int32)
    mesh.loop_triangles.foreach_get("vertices", faces.ravel())
    return faces.astype(np.int64)


def heaviest_groups(skin: bpy.types.Object, mesh: bpy.types.Mesh) -> Array:
    """Return (V,) the name of the vertex group that moves each vertex of an object's mesh most, or ""."""
    names = np.array([*(group.name for group in skin.vertex_groups), ""])
    weighted = (max(vertex.groups, key=lambda entry: entry.weight, default=None) for vertex in mesh.vertices)
    return names[[entry.group if entry else -1 for entry in weighted]]


def _surface(mesh: bpy.types.Mesh) -> Array:
    shape = trimesh.Trimesh(vertices_of(mesh), triangles(mesh), process=False)
    return np.array(
        trimesh.sample.sample_surface(shape, min(int(shape.area / AREA_OF_A_POINT), MOST_POINTS), seed=0)[0]
    )


def _bone_of(skin: bpy.types.Object, side: str) -> Array:
    return np.array([BONES.index(name.removeprefix(f"{side}_")) for name in heaviest_groups(skin, skin.data)])


def placed(label: dict[str, Any], matrix: Array) -> dict[str, Any]:
    """Return a prop's labels, moved by a (4, 4) transform."""
    moved = {}
    for name, value in label.items():
        if isinstance(value, dict):
            value = placed(value, matrix)
        elif isinstance(value, list):
            value = matrix[:3, :3] @ value + (0 if name in DIRECTIONS else matrix[:3, 3])
        moved[name] = value
    return moved
