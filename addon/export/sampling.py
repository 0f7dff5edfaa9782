"""What the scene plays, frame by frame, whatever moves it: keys, strips, constraints or drivers."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass

import bpy
import numpy as np

from ...engine.arrays import Array, transform
from ..scene.geometry import read_meshes

PROBED_FRAMES = 16
PROBED_POINTS = 5000


@dataclass(frozen=True, eq=False)
class Samples:
    """Matrices are in the scene's units."""

    frames: range
    worlds: dict[bpy.types.Object, Array]  # (T, 4, 4)
    poses: dict[bpy.types.Object, Array]  # (T, bones, 4, 4) in the armature's space, in the order of its pose's bones
    shapes: dict[bpy.types.Object, Array]  # (T, shape keys), the basis included
    probes: dict[int, dict[bpy.types.Object, Array]]  # at a few frames: `probe` of all that may change its shape
    carried: Array | None = None  # (T, 4, 4) in metres: from the scene to these, if they are not where it has them

    def placed(self, row: int, points: Array) -> Array:
        """Return (N, 3) points of the scene at a frame, counted from 0, where the samples have them."""
        return points if self.carried is None else transform(self.carried[row], points)


def sample(context: bpy.types.Context, objects: list[bpy.types.Object], frames: range) -> Samples:
    """Sample objects over some frames. The scene must be at the first frame, and is left there."""
    worlds, poses, shapes, probes = defaultdict(list), defaultdict(list), defaultdict(list), {}
    probed = {frames[row] for row in np.linspace(0, len(frames) - 1, PROBED_FRAMES).astype(int)}
    pliable = [obj for obj in objects if obj.modifiers or obj.is_instancer or shape_keys_of(obj)]
    for frame in frames:
        _go_to(context.scene, frame, frames)
        depsgraph = context.evaluated_depsgraph_get()
        for obj in objects:
            evaluated = obj.evaluated_get(depsgraph)
            worlds[obj].append(np.array(evaluated.matrix_world, float))
            if obj.type == "ARMATURE":
                poses[obj].append(read_matrices(evaluated.pose.bones, "matrix"))
            if keys := shape_keys_of(obj):
                shapes[obj].append(_read(keys.evaluated_get(depsgraph).key_blocks, "value"))
        if frame in probed:
            probes[frame] = probe(context, pliable)
    _go_to(context.scene, frames[0], frames)
    return Samples(frames, _stacked(worlds), _stacked(poses), _stacked(shapes), probes)


def probe(context: bpy.types.Context, objects: list[bpy.types.Object]) -> dict[bpy.types.Object, Array]:
    """Return each object's (N, 3) vertices, in metres."""
    meshes = read_meshes(context, objects).items()
    return {obj: mesh.vertices[:: 1 + len(mesh.vertices) // PROBED_POINTS].copy() for obj, mesh in meshes}


def shape_keys_of(obj: bpy.types.Object) -> bpy.types.Key | None:
    """Return an object's shape keys, if they can be exported.

    Only a mesh's relative keys have a counterpart in files.
    """
    keys = obj.data.shape_keys if obj.type == "MESH" else None
    return keys if keys and keys.use_relative and not obj.show_only_shape_key else None


def read_matrices(bones: bpy.types.bpy_prop_collection, attribute: str) -> Array:
    return _read(bones, attribute, 4, 4).swapaxes(1, 2)


def _go_to(scene: bpy.types.Scene, frame: int, frames: range) -> None:
    if len(frames) > 1:  # a still shows the pose as the user has it, keyed or not
        scene.frame_set(frame)


def _read(items: bpy.types.bpy_prop_collection, attribute: str, *shape: int) -> Array:
    values = np.empty((len(items), *shape), np.float32)
    items.foreach_get(attribute, values.ravel())
    return values


def _stacked(rows: dict[bpy.types.Object, list[Array]]) -> dict[bpy.types.Object, Array]:
    return {obj: np.array(values) for obj, values in rows.items()}
