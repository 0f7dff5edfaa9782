"""Model the sample prop, a glazed stoneware mug, and write it to examples/mug.glb.

    python tools/build_mug.py

The body is a profile turned about Z. The handle is a tube bridged into two holes in its wall, so that
subdivision rounds the joins as a potter's thumb would. Needs bpy.
"""

from __future__ import annotations

from itertools import pairwise
from pathlib import Path

import bpy
import numpy as np

OUTPUT = Path(__file__).parents[1] / "examples" / "mug.glb"
SEGMENTS = 24
GLAZE, LINING, CLAY = range(3)
# Name, linear colour and roughness.
MATERIALS = (("Glaze", (0.012, 0.15, 0.19), 0.22), ("Lining", (0.83, 0.77, 0.66), 0.2), ("Clay", (0.5, 0.3, 0.17), 0.8))
# Radius and height in millimetres, and the material of the band that follows: under the foot, up the outside, and in.
PROFILE = (
    (24, 2.5, CLAY), (27.5, 2.5, CLAY), (28.5, 0, CLAY), (30, 0, CLAY), (32, 0, CLAY), (32.5, 3.5, CLAY),
    (36.5, 7, CLAY), (39, 12, CLAY), (39.8, 12.6, GLAZE), (41.4, 18, GLAZE), (42.3, 24, GLAZE), (42.6, 30, GLAZE),
    (42.4, 46, GLAZE), (41.3, 62, GLAZE), (40.6, 74, GLAZE), (40.4, 80, GLAZE), (40.5, 86, GLAZE), (41.5, 93, GLAZE),
    (42.3, 95, LINING), (42.6, 98, LINING), (38.6, 98.4, LINING), (37.6, 94, LINING), (36.3, 82, LINING),
    (37.2, 62, LINING), (38.4, 40, LINING), (37, 20, LINING), (32, 9, LINING), (24, 7, LINING),
)  # fmt: skip
UPPER_JOIN, LOWER_JOIN = 15, 10  # the rows of PROFILE on which the handle's ends are centred
# The handle's middle line from top to bottom, as distance from the axis and height, in millimetres.
HANDLE = ((45, 80.5), (54, 84), (67, 84), (78, 74), (80.5, 58), (75, 42), (64, 30.5), (53, 25.5), (46.5, 24))
HANDLE_HALF_WIDTH, HANDLE_HALF_THICKNESS = 7.5, 4.3
# A 2 x 2 patch's border as (across, up) steps, in order around it.
RING = ((-1, -1), (0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0))

Face = tuple[tuple[int, ...], int]  # vertex numbers and a material


def on_body(row: int, column: int) -> int:
    return row * SEGMENTS + column % SEGMENTS


def body() -> tuple[np.ndarray, list[Face]]:
    """The turned wall with a hole for each end of the handle, closed by a fan at the bottom, outside and in."""
    angles = np.linspace(0, 2 * np.pi, SEGMENTS, endpoint=False)
    vertices = [(radius * np.cos(a), radius * np.sin(a), height) for radius, height, _ in PROFILE for a in angles]
    holes = {(join + row, column) for join in (UPPER_JOIN, LOWER_JOIN) for row in (-1, 0) for column in (-1, 0)}
    faces: list[Face] = [
        (tuple(on_body(row + up, column + on) for up, on in ((0, 0), (0, 1), (1, 1), (1, 0))), PROFILE[row][2])
        for row in range(len(PROFILE) - 1)
        for column in range(-1, SEGMENTS - 1)
        if (row, column) not in holes
    ]
    for row, turn in ((0, -1), (len(PROFILE) - 1, 1)):
        faces += [
            ((len(vertices), on_body(row, column), on_body(row, column + turn)), PROFILE[row][2])
            for column in range(SEGMENTS)
        ]
        vertices.append((0, 0, PROFILE[row][1]))
    return np.array(vertices), faces


def handle(first_vertex: int) -> tuple[np.ndarray, list[Face]]:
    """An oval tube along HANDLE, whose ends are the borders of the body's holes."""
    path = np.insert(np.array(HANDLE, float), 1, 0, axis=1)
    outward = np.cross(np.gradient(path, axis=0), (0, 1, 0))
    outward /= np.linalg.norm(outward, axis=1, keepdims=True)
    section = np.array(RING) / np.linalg.norm(RING, axis=1, keepdims=True) ** 0.7
    across = section[:, :1] * (0, HANDLE_HALF_WIDTH, 0)
    vertices = path[:, None] + across + HANDLE_HALF_THICKNESS * section[:, 1:] * outward[:, None]
    rings = [
        [on_body(UPPER_JOIN + up, on) for on, up in RING],
        *(first_vertex + np.arange(vertices.size // 3).reshape(len(path), -1)).tolist(),
        [on_body(LOWER_JOIN - up, on) for on, up in RING],
    ]
    faces = [((a[k - 1], a[k], b[k], b[k - 1]), GLAZE) for a, b in pairwise(rings) for k in range(len(RING))]
    return vertices.reshape(-1, 3), faces


def main() -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    body_vertices, body_faces = body()
    handle_vertices, handle_faces = handle(len(body_vertices))
    corners, material_numbers = zip(*body_faces, *handle_faces)
    mesh = bpy.data.meshes.new("Mug")
    mesh.from_pydata((np.r_[body_vertices, handle_vertices] / 1000).tolist(), [], corners)
    mesh.polygons.foreach_set("material_index", material_numbers)
    mesh.shade_smooth()
    for name, colour, roughness in MATERIALS:
        material = bpy.data.materials.new(name)
        material.use_nodes, material.diffuse_color = True, (*colour, 1)
        shader = material.node_tree.nodes["Principled BSDF"].inputs
        shader["Base Color"].default_value, shader["Roughness"].default_value = (*colour, 1), roughness
        mesh.materials.append(material)
    mug = bpy.data.objects.new("Mug", mesh)
    mug.modifiers.new("Subdivision", "SUBSURF").levels = 2
    mug.rotation_euler.z = np.radians(160)  # the handle towards the default performer's right hand
    bpy.context.scene.collection.objects.link(mug)
    bpy.ops.export_scene.gltf(filepath=str(OUTPUT), export_apply=True)


if __name__ == "__main__":
    main()
