"""How a skin meets a prop, from the meshes that Blender evaluates. Nothing here knows of the solver."""

from __future__ import annotations

from dataclasses import dataclass

import bpy
import igl
import numpy as np
import trimesh

from handful.engine.arrays import Array, length, transform

LIFTED = 0.005
SAME = 0.0002  # a skin that has moved less than this over the prop is not measured again
NEAR = 0.012
INSIDE = 0.97  # of the winding number; near 1, so that the air in an open cup is outside it


@dataclass(frozen=True, eq=False)
class Contact:
    depths: Array  # (T,) of the skin in the prop, or of the prop in the skin
    gaps: dict[str, Array]  # by fingertip: (T,) to the prop
    lifted: Array  # (T,) whether the prop is off its table

    def gripping(self, within: float = 0.002) -> dict[str, Array]:
        """By fingertip: the frames in which it touches the lifted prop."""
        return {tip: self.lifted & (gaps < within) for tip, gaps in self.gaps.items()}

    def widest_gap(self, gripping: dict[str, Array]) -> float:
        return max(self.gaps[tip][frames].max(initial=0) for tip, frames in gripping.items() if tip in self.gaps)


def _posed(obj: bpy.types.Object) -> tuple[bpy.types.Mesh, Array]:
    posed = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    vertices = np.empty((len(posed.data.vertices), 3), np.float32)
    posed.data.vertices.foreach_get("co", vertices.ravel())
    return posed.data, transform(np.array(posed.matrix_world), vertices)


def surface(objects: list[bpy.types.Object]) -> tuple[Array, Array]:
    """Vertices in the world, and triangles."""
    vertices, faces = [], []
    for mesh, points in map(_posed, objects):
        triangles = np.empty((len(mesh.loop_triangles), 3), np.int32)
        mesh.loop_triangles.foreach_get("vertices", triangles.ravel())
        faces.append(triangles.astype(np.int64) + sum(map(len, vertices)))
        vertices.append(points)
    return np.concatenate(vertices), np.concatenate(faces)


def _owners(skins: list[bpy.types.Object]) -> Array:
    """The name of each vertex's heaviest group."""
    return np.array(
        [
            skin.vertex_groups[max(vertex.groups, key=lambda member: member.weight).group].name if vertex.groups else ""
            for skin in skins
            for vertex in _posed(skin)[0].vertices
        ]
    )


def _depth(points: Array, vertices: Array, faces: Array) -> float:
    sunk = points[np.abs(igl.fast_winding_number(vertices, faces, points)) > INSIDE] if len(points) else points
    return float(np.sqrt(igl.point_mesh_squared_distance(sunk, vertices, faces)[0].max())) if len(sunk) else 0.0


def measure(skins: list[bpy.types.Object], tips: dict[str, str], prop: bpy.types.Object, frames: range) -> Contact:
    """`tips` names the last bone of each finger. Depth is taken both ways, since a finger may cross a thin wall."""
    scene = bpy.context.scene
    scene.frame_set(frames[0])
    (shape, shape_faces), faces, owners = surface([prop]), surface(skins)[1], _owners(skins)
    start, tree = np.array(prop.matrix_world), igl.AABB()
    tree.init(shape, shape_faces)
    scatter = np.array(trimesh.sample.sample_surface(trimesh.Trimesh(shape, shape_faces), 20_000, seed=0)[0])
    low, high = shape.min(axis=0) - NEAR, shape.max(axis=0) + NEAR
    of_tips = [owners == bone for bone in tips.values()]
    rows, lifted, before = [], [], None
    for frame in frames:
        scene.frame_set(frame)
        motion = np.array(prop.matrix_world) @ np.linalg.inv(start)
        lifted.append(transform(motion, shape)[:, 2].min() > shape[:, 2].min() + LIFTED)
        skin = transform(np.linalg.inv(motion), np.concatenate([_posed(obj)[1] for obj in skins]))
        near = ((low < skin) & (skin < high)).all(axis=1)
        if before is not None and near.any() and length(skin - before)[near].max() < SAME:
            rows.append(rows[-1])
            continue
        before, gaps = skin, np.full(len(skin), NEAR)
        if near.any():
            gaps[near] = np.sqrt(tree.squared_distance(shape, shape_faces, skin[near])[0])
        depth = _depth(skin[gaps < NEAR], shape, shape_faces)
        if gaps.min() < NEAR / 2:
            touching = skin[gaps < NEAR / 2]
            among = ((touching.min(axis=0) - NEAR < scatter) & (scatter < touching.max(axis=0) + NEAR)).all(axis=1)
            around = (length(skin - np.clip(skin, low, high)) < 0.25)[faces].any(axis=1)
            depth = max(depth, _depth(scatter[among], skin, faces[around]))
        rows.append([depth, *(gaps[own].min(initial=NEAR) for own in of_tips)])
    depths, *gaps = np.transpose(rows)
    return Contact(depths, dict(zip(tips, gaps)), np.array(lifted))


def measure_floating(prop: bpy.types.Object, frames: range) -> Contact:
    """Of Handful's own hands."""
    skins = [obj for obj in bpy.context.scene.objects if obj.get("handful_role") == "skin"]
    tips = {group.name: group.name for skin in skins for group in skin.vertex_groups if group.name.endswith("3")}
    return measure(skins, tips, prop, frames)


def fingertips(bones: dict[str, str]) -> dict[str, str]:
    return {part: bone for part, bone in bones.items() if part.endswith("3")}
