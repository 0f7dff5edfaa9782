"""Files into and out of the bpy module's scene, through Blender's own importers and exporters."""

from __future__ import annotations

from functools import partial
from pathlib import Path

import bpy
from mathutils import Matrix

from ..addon.export import export
from ..engine.errors import HandfulError
from ..engine.files import reading, replacing
from ..engine.formats import MESH_FORMATS, METRES_PER_UNIT, Convention

IMPORTERS = {
    ".obj": bpy.ops.wm.obj_import,
    ".ply": bpy.ops.wm.ply_import,
    ".stl": bpy.ops.wm.stl_import,
    ".fbx": bpy.ops.import_scene.fbx,
    **dict.fromkeys((".glb", ".gltf"), bpy.ops.import_scene.gltf),
    **dict.fromkeys((".usd", ".usda", ".usdc", ".usdz"), bpy.ops.wm.usd_import),
    # Without the file's scripts and Python drivers: loading a file must never run its code.
    ".blend": partial(bpy.ops.wm.open_mainfile, load_ui=False, use_scripts=False),
}


def load_scene(path: Path, convention: Convention) -> None:
    """Make the file's contents the scene, upright and at their real size."""
    suffix = path.suffix.lower()
    if suffix == ".blend" and convention.up not in (None, "z"):
        raise HandfulError("A .blend always has Z up, so leave out --up and turn the prop in Blender.")
    bpy.ops.wm.read_factory_settings(use_empty=True)
    with reading(path, f"a {suffix} file that Blender {bpy.app.version_string} can read"):
        if "FINISHED" not in IMPORTERS[suffix](filepath=str(path.absolute())):
            raise RuntimeError("the importer gave up")
    scene = bpy.context.scene
    if suffix != ".blend":
        _correct(scene, convention, MESH_FORMATS.get(suffix, "z"))
    elif convention.units:
        scene.unit_settings.system, scene.unit_settings.scale_length = "METRIC", METRES_PER_UNIT[convention.units]


def save_scene(path: Path) -> list[str]:
    """Write the scene as a .blend, or export all that it shows. Returns notes on what the file could not hold."""
    if path.suffix.lower() != ".blend":
        return export(bpy.context, path.absolute(), "SCENE").notes
    with replacing(path.absolute()) as scratch:
        try:
            bpy.ops.wm.save_as_mainfile(filepath=str(scratch), copy=True, compress=True)
        except RuntimeError as error:
            raise HandfulError(f"Blender could not write {path}; --verbose shows why.") from error
    return []


def _correct(scene: bpy.types.Scene, convention: Convention, assumed_up: str) -> None:
    """Undo the importer's assumptions where the user has overruled them."""
    correction = Matrix(convention.matrix(assumed_up)) @ Matrix(Convention().matrix(assumed_up)).inverted()
    if correction == Matrix.Identity(4):
        return
    # A parent, so that the correction also holds for objects that came with animation.
    holder = bpy.data.objects.new("Axes and Units", None)
    holder.matrix_basis = correction
    for obj in [obj for obj in scene.objects if not obj.parent]:
        if obj.animation_data:
            obj.parent = holder
        else:
            obj.matrix_basis = correction @ obj.matrix_basis
    if holder.children:
        scene.collection.objects.link(holder)
    else:
        bpy.data.objects.remove(holder)
