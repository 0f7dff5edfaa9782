"""Hierarchies in files, through the operator, the command and the library."""

import bpy
import numpy as np
import pytest
from joint_scenes import add_kind, channels, surface

import handful
from handful.addon import names
from handful.cli.blender_files import load_scene
from handful.cli.main import main
from handful.engine.formats import Convention
from handful.engine.io.mesh_file import read_objects, select

SAVERS = {".glb": bpy.ops.export_scene.gltf, ".usdc": bpy.ops.wm.usd_export, ".blend": bpy.ops.wm.save_as_mainfile}


def saved_chest(path):
    """Return the true joint of the lid."""
    joint = add_kind("chest", place=(0, 0, 0.7))[1]["Lid"]
    SAVERS[path.suffix](filepath=str(path))
    return joint


@pytest.mark.parametrize("suffix", SAVERS)
def test_the_command_keys_the_lid_alone(scene, tmp_path, suffix):
    saved_chest(source := tmp_path / f"chest{suffix}")
    assert main(["animate", str(source), "open the lid", "-o", str(tmp_path / "out.blend")]) == 0
    [keyed] = (obj for obj in bpy.data.objects if channels(obj) and not names.role(obj))
    assert keyed.name.startswith("Lid")
    assert all(path.startswith("rotation") for path, _ in channels(keyed))


def test_a_clip_file_keeps_the_joint_and_its_values(scene, tmp_path):
    true = saved_chest(source := tmp_path / "chest.glb")
    assert select(read_objects(source, Convention()), "open it", ["Lid"], jointed=True).subject.selected == "Lid"
    handful.save_clip(handful.animate(source, "open it", prop="Lid"), tmp_path / "clip.npz")
    [lid] = (part for part in handful.load_clip(tmp_path / "clip.npz").parts if part.joint)
    assert (lid.name, abs(lid.joint.axis @ true.axis)) == ("Lid", pytest.approx(1))
    assert abs(lid.values[-1]) > 1
    assert np.allclose(lid.joint.motion(lid.values), lid.motion, atol=1e-4)


def test_an_export_has_the_open_lid(scene, tmp_path):
    lid = add_kind("chest", place=(0, 0, 0.7))[0]["Lid"]
    bpy.ops.handful.animate(prompt="open it")
    scene.frame_set(scene.frame_end)
    opened = surface(lid)
    bpy.ops.handful.export(filepath=str(tmp_path / "shot.glb"))
    load_scene(tmp_path / "shot.glb", Convention())
    bpy.context.scene.frame_set(1000)
    found = surface(bpy.data.objects["Lid"])
    assert np.allclose([found.min(axis=0), found.max(axis=0)], [opened.min(axis=0), opened.max(axis=0)], atol=0.001)
