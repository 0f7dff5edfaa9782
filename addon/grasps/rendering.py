"""Pictures of grasps from another Blender, so that this one never waits for a render.

The set and its prop go there as a .blend. `serve`, `sheet` and `thumbnails` run on that side.
"""

from __future__ import annotations

import sys
from dataclasses import dataclass
from pathlib import Path
from tempfile import gettempdir

import bpy
import numpy as np
from mathutils import Matrix

from ...engine.arrays import Array
from ...engine.request import Progress
from .. import names
from ..preview.encode import save_picture
from ..worker.server import run_jobs
from . import record
from .assets import render_thumbnails
from .pictures import grasp_sheet


@dataclass(frozen=True, eq=False)
class PackedSet:
    path: Path  # of the .blend
    collection: str
    unit_system: str
    scale_length: float
    matrices: dict[str, Array]  # of the prop's pieces, by their keys in the set's record


def pack(context: bpy.types.Context, collection: bpy.types.Collection, folder: Path) -> PackedSet:
    """Write a set, with all that it needs, into a folder."""
    path, units, present = (
        folder / "grasps.blend",
        context.scene.unit_settings,
        record.pieces(context.scene, collection),
    )
    context.view_layer.update()
    bpy.data.libraries.write(str(path), {collection}, path_remap="ABSOLUTE")
    pieces = collection[names.GRASPS]["prop"].items()
    matrices = {key: np.array(obj.matrix_world) for key, obj in pieces if obj in present}
    return PackedSet(path, collection.name, units.system, units.scale_length, matrices)


def serve(scratch: str) -> None:
    run_jobs(sys.stdout)


def sheet(packed: PackedSet, draft: bool, size: int, suffix: str, progress: Progress) -> bytes:
    """Return the content of a sheet's file."""
    path = Path(gettempdir(), "sheet").with_suffix(suffix)
    save_picture(grasp_sheet(bpy.context, _unpack(packed), draft, size, progress), path)
    return path.read_bytes()


def thumbnails(packed: PackedSet, numbers: list[int], draft: bool, progress: Progress) -> dict[int, Array]:
    return render_thumbnails(bpy.context, _unpack(packed), numbers, draft, progress)


def _unpack(packed: PackedSet) -> bpy.types.Collection:
    """Return the set in an otherwise empty scene, with all as it stood when it was packed, keyed there or not."""
    scene = bpy.context.scene
    bpy.data.batch_remove(list(bpy.data.objects))
    scene.unit_settings.system, scene.unit_settings.scale_length = packed.unit_system, packed.scale_length
    with bpy.data.libraries.load(str(packed.path)) as (_, loaded):
        loaded.collections = [packed.collection]
    [collection] = loaded.collections
    scene.collection.children.link(collection)
    for obj in bpy.data.objects:
        obj.animation_data_clear()
    for key, matrix in packed.matrices.items():
        piece = collection[names.GRASPS]["prop"][key]
        scene.collection.objects.link(piece)
        bpy.context.view_layer.update()
        if not np.allclose(piece.matrix_world, matrix, atol=1e-6):  # a simulation had moved it
            piece.matrix_world = Matrix(matrix)
    return collection
