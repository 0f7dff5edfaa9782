"""Files into and out of the bpy module's scene, through Blender's own importers and exporters."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path

import bpy
import numpy as np
from mathutils import Matrix

from ..addon.export import export
from ..addon.export.clips import Split
from ..addon.scene.geometry import read_meshes
from ..engine.arrays import length
from ..engine.errors import HandfulError
from ..engine.files import reading, replacing
from ..engine.formats import (
    MESH_FORMATS,
    METRES_PER_UNIT,
    UNITLESS_FORMATS,
    Convention,
    check_contents,
    other_fbx_variant,
)
from ..engine.io.mesh_file import Selection
from ..engine.scene.mesh import Mesh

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
SPLITS: dict[str | None, Split] = {None: "WHOLE", "steps": "STEPS", "takes": "TAKES"}
SAME_AREA = 0.02  # the share by which two readers' surfaces may differ, since each splits a bent quad its own way


def load_scene(path: Path, convention: Convention) -> None:
    """Make the file's contents the scene, upright and at their real size."""
    suffix = path.suffix.lower()
    if suffix == ".blend" and convention.up not in (None, "z"):
        raise HandfulError("A .blend always has Z up, so leave out --up and turn the prop in Blender.")
    bpy.ops.wm.read_factory_settings(use_empty=True)
    with reading(path, f"a {suffix} file that Blender {bpy.app.version_string} can read"):
        check_contents(path)
        if suffix == ".fbx" and (variant := other_fbx_variant(path)):
            _import_other_fbx(path, variant)
        elif "FINISHED" not in IMPORTERS[suffix](filepath=str(path.absolute())):
            raise RuntimeError("the importer gave up")
    scene = bpy.context.scene
    if suffix != ".blend":
        _correct(scene, convention, MESH_FORMATS.get(suffix, "z"))
    elif convention.units:
        scene.unit_settings.system, scene.unit_settings.scale_length = "METRIC", METRES_PER_UNIT[convention.units]


def load_selection(path: Path, convention: Convention, selection: Selection) -> None:
    """Make a file that Python has read the scene. Blender's import has the materials, so it is used if it agrees.

    Blender misreads or rejects some OBJ, PLY and STL files, such as those that begin with a byte order mark.
    """
    if path.suffix.lower() not in UNITLESS_FORMATS:
        load_scene(path, convention)
        return
    meshes = (*selection.subject.pieces, *selection.others)
    with suppress(HandfulError):
        load_scene(path, convention)
        imported = read_meshes(bpy.context, list(bpy.context.scene.objects)).values()
        if np.isclose(_area(imported), _area(meshes), rtol=SAME_AREA, atol=0):
            return
    bpy.ops.wm.read_factory_settings(use_empty=True)
    for mesh in meshes:
        data = bpy.data.meshes.new(mesh.name)
        data.from_pydata(mesh.vertices.tolist(), [], mesh.faces.tolist())
        data.validate()
        bpy.context.scene.collection.objects.link(bpy.data.objects.new(mesh.name, data))
    bpy.context.view_layer.update()


def save_scene(path: Path, clips: str | None = None, in_place: bool = False) -> list[str]:
    """Write the scene as a .blend, or export all that it shows. Returns notes on what the file could not hold.

    `clips` is "steps" or "takes", for an export with a named clip for each.
    """
    if path.suffix.lower() != ".blend":
        return export(bpy.context, path.absolute(), "SCENE", clips=SPLITS[clips], in_place=in_place).notes
    with replacing(path.absolute()) as scratch:
        try:
            bpy.ops.wm.save_as_mainfile(filepath=str(scratch), copy=True, compress=True)
        except RuntimeError as error:
            raise HandfulError(f"Blender could not write {path}; --verbose shows why.") from error
    return []


def _import_other_fbx(path: Path, variant: str) -> None:
    """Blender 4.5 gained a second FBX importer, which reads what the first one does not."""
    if bpy.app.version >= (4, 5):
        with suppress(RuntimeError):
            bpy.ops.wm.fbx_import(filepath=str(path.absolute()))
    if not bpy.data.meshes:
        raise HandfulError(
            f"{path.name} is {variant}, in which Blender {bpy.app.version_string} finds no mesh, so export it again as "
            "binary FBX 2011 or later."
        )


def _area(meshes: Iterable[Mesh]) -> float:
    total = 0.0
    for mesh in meshes:
        first, second, third = (mesh.vertices[corner] for corner in mesh.faces.T)
        total += np.nansum(length(np.cross(second - first, third - first))) / 2
    return total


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
