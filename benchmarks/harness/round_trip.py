"""How far an exported file, imported again, strays from the scene that it came from."""

from __future__ import annotations

import re
from pathlib import Path

import bpy
import numpy as np
from scipy.spatial import KDTree

from handful.addon.scene.geometry import read_meshes
from handful.cli.blender_files import IMPORTERS
from handful.engine.arrays import Array
from handful.engine.formats import EXPORT_FORMATS

Film = dict[str, Array]  # by name: (T, V, 3) vertices in metres


def film(objects: list[bpy.types.Object], frames: Array | range) -> Film:
    rows = []
    for frame in frames:
        bpy.context.scene.frame_set(int(frame // 1), subframe=frame % 1)
        rows.append(read_meshes(bpy.context, objects))
    return {plain(obj.name): np.array([row[obj].vertices for row in rows], np.float32) for obj in rows[0]}


def plain(name: str) -> str:
    """USD's names have no spaces or dots, and no digit comes first."""
    return re.sub(r"\W|^(?=\d)", "_", name)


def film_file(path: Path, frames: range, rate: float) -> Film:
    """Import a file into an empty scene, and film its meshes at the times at which `frames` were exported."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene, kind = bpy.context.scene, EXPORT_FORMATS[path.suffix.lower()]
    scene.render.fps = round(rate)
    options = {"GLTF": {"disable_bone_shape": True}, "FBX": {"anim_offset": 0}, "USD": {}}[kind]
    IMPORTERS[path.suffix.lower()](filepath=str(path), **options)
    # glTF and FBX hold seconds, which Blender's importers turn into frames at the whole rate.
    times = np.array(frames, float) - (frames[0] if kind == "GLTF" else min(frames[0], 0))
    times *= 1 if kind == "USD" else scene.render.fps / rate
    meshes = [obj for obj in scene.objects if obj.type == "MESH"]
    for obj in meshes:  # an importer may give a mesh's name to an empty above it
        if obj.name != obj.data.name and obj.data.name in bpy.data.objects:
            bpy.data.objects[obj.data.name].name += " Node"
            obj.name = obj.data.name
    return film(meshes, times)


def worst_error(before: Array, after: Array) -> float:
    """Metres between a vertex and its counterpart, at the worst frame. Formats split vertices and change their order.

    So a vertex's counterpart is the one whose path is most like its own, and both meshes are asked.
    """
    some = np.unique(np.linspace(0, len(before) - 1, 3).astype(int))
    errors = []
    for one, other in ((before, after), (after, before)):
        _, twins = KDTree(np.hstack(other[some])).query(np.hstack(one[some]))
        errors.append(np.linalg.norm(one - other[:, twins], axis=2).max())
    return float(max(errors))
