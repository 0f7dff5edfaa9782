"""A folder of meshes with their categories, and one of them alone in a scene."""

from __future__ import annotations

import csv
from dataclasses import dataclass
from pathlib import Path

import bpy

from handful.cli.blender_files import IMPORTERS, load_scene
from handful.engine.formats import Convention

FPS = 30
PROP = "Prop"  # the object's name, which must not hint at what it is


@dataclass(frozen=True)
class Case:
    """One prop and what is asked of it."""

    mesh: Path
    category: str
    action: str
    prompt: str
    yaw: float = 0.0  # radians

    def __str__(self) -> str:
        return f"{self.mesh.stem}: {self.prompt}"


def categorised(folder: Path, table: Path) -> dict[Path, str]:
    """The folder's meshes that have a row in a CSV with the columns name and category."""
    with table.open(newline="", encoding="utf-8") as file:
        categories = {row["name"]: row["category"] for row in csv.DictReader(file)}
    meshes = (path for path in sorted(folder.iterdir()) if path.suffix.lower() in IMPORTERS)
    return {path: categories[path.stem] for path in meshes if path.stem in categories}


def set_up(case: Case) -> None:
    """A new scene that holds only the prop, as one selected object in the mesh's own coordinates."""
    load_scene(case.mesh, Convention())
    scene = bpy.context.scene
    scene.render.fps, scene.render.fps_base, scene.frame_end = FPS, 1, 1
    meshes = [obj for obj in scene.objects if obj.type == "MESH"]
    for obj in scene.objects:
        obj.select_set(obj in meshes)
    prop = bpy.context.view_layer.objects.active = meshes[0]
    bpy.ops.object.parent_clear(type="CLEAR_KEEP_TRANSFORM")
    if len(meshes) > 1:
        bpy.ops.object.join()
    bpy.ops.object.transform_apply()
    bpy.data.batch_remove([obj for obj in scene.objects if obj != prop])
    prop.name, prop.rotation_mode, prop.rotation_euler = PROP, "XYZ", (0, 0, case.yaw)
    bpy.context.view_layer.update()
