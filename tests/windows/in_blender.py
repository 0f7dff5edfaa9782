"""What Blender does under Wine. $STEP names a function here, whose result is saved as STEP.json."""

import importlib
import json
import os
import sys
import tempfile
from pathlib import Path

import bpy

PACKAGE = "bl_ext.user_default.handful"


def install():
    [archive] = Path.cwd().glob("handful-*.zip")
    bpy.ops.extensions.package_install_files(filepath=str(archive), repo="user_default", enable_on_install=True)
    return {"platform": sys.platform, "enabled": PACKAGE in bpy.context.preferences.addons}


def use():
    bpy.ops.preferences.addon_enable(module=PACKAGE)
    facts = {"clip": _animate(), "grasps": _find_grasps(), "photos": _reconstruct(), "faces": _read_ngon()}
    libraries = ("igl", "PIL", "mapbox_earcut", "pi_heif", "safetensors", "scipy", "trimesh")
    return facts | {"libraries": {name: importlib.import_module(name).__file__ for name in libraries}}


def command():
    """As `blender --command handful $ARGUMENTS`."""
    bpy.ops.preferences.addon_enable(module=PACKAGE)
    return importlib.import_module(f"{PACKAGE}.cli.batch.in_blender").run(json.loads(os.environ["ARGUMENTS"]))


def _animate():
    mug, scene, heights = _only_the_mug(), bpy.context.scene, []
    bpy.ops.handful.animate(prompt="pick up the mug", seed=0)
    for suffix in ("glb", "fbx", "usdc"):
        bpy.ops.handful.export(filepath=str(Path(f"prise à table.{suffix}").resolve()))
    for frame in range(1, 250, 5):
        scene.frame_set(frame)
        heights.append(mug.matrix_world.translation.z)
    scene.frame_set(1)
    [rig] = _made("rig")
    return {"lift": max(heights), "prompt": rig["handful_prompt"], "source": rig["handful_source"]}


def _find_grasps():
    _only_the_mug()
    bpy.ops.handful.grasps(count=3, prompt="to drink")
    grips = [rig["handful_grip"] for rig in _made("rig")]
    _only_the_mug()
    bpy.ops.handful.add_hand()
    return {"grips": grips, "snap": list(bpy.ops.handful.snap())}  # which runs libigl and SciPy in this process


def _reconstruct():
    _clear()
    bpy.ops.handful.reconstruct(filepath=str(Path("tasse tenue.jpg").resolve()), mask="masque é.png", alternatives=1)
    heic = importlib.import_module(f"{PACKAGE}.engine.photo.image_file").read_photo("carrés.heic")
    [mesh] = [obj for obj in bpy.context.scene.objects if obj.type == "MESH" and "handful_role" not in obj]
    return {"length": max(mesh.dimensions), "hands": len(_made("rig")), "heic": heic.pixels.tolist()}


def _read_ngon():
    """The triangles of an arrowhead, which a fan from its first corner would get wrong."""
    Path("flèche.obj").write_text("v 0 0 0\nv .1 .05 0\nv .2 0 0\nv .1 .2 0\nf 1 2 3 4\n", "ascii")
    convention = importlib.import_module(f"{PACKAGE}.engine.formats").Convention("z", "m")
    [item] = importlib.import_module(f"{PACKAGE}.engine.io.mesh_file").read_objects("flèche.obj", convention)
    return item.mesh.vertices[item.mesh.faces].tolist()


def _only_the_mug():
    _clear()
    bpy.ops.import_scene.gltf(filepath=str(Path("tasse à café.glb").resolve()))
    return bpy.data.objects["Mug"]


def _clear():
    bpy.ops.wm.read_homefile(use_empty=True)


def _made(role):
    return [obj for obj in bpy.context.scene.objects if obj.get("handful_role") == role]


os.environ["TEMP"] = os.environ["TMP"] = tempfile.tempdir = str(Path("Temp").resolve())  # Wine sets them as it starts
try:
    result = globals()[os.environ["STEP"]]()
    Path(f"{os.environ['STEP']}.json").write_text(json.dumps(result), "utf-8")
finally:
    sys.modules[PACKAGE].unregister()  # or bpy 4.5 would not exit; to disable it would also remove its wheels
