"""The command's scene holds what Python reads from the same file, with Blender's importers as the reference."""

import bpy
import numpy as np
import pytest
import trimesh
from mesh_samples import AREA, ASCII_FBX, VERTICES, obj_text, ply_bytes

from handful import HandfulError
from handful.addon.scene.geometry import read_meshes
from handful.cli.blender_choice import imported_twins
from handful.cli.blender_files import load_scene, load_selection
from handful.engine.formats import Convention
from handful.engine.io.mesh_file import read_objects, select
from handful.engine.scene.mesh import joined


def shown():
    objects = [obj for obj in bpy.context.scene.objects if obj.visible_get()]
    return trimesh.Trimesh(*joined(tuple(read_meshes(bpy.context, objects).values())), process=False)


def morph(can):
    can.shape_key_add()
    key = can.shape_key_add()
    key.value, key.data[0].co.z = 0.7, -0.2


def pose(can):
    bpy.ops.object.armature_add(location=(0.1, 0.2, 0.25))
    rig = can.parent = can.modifiers.new("Armature", "ARMATURE").object = bpy.context.object
    can.vertex_groups.new(name="Bone").add(range(len(can.data.vertices)), 1, "REPLACE")
    rig.scale, rig.pose.bones[0].rotation_quaternion = [0.5] * 3, (0.9, 0.3, 0, 0.1)


def instance(can):
    can.parent = bpy.data.objects.new("Shelf", None)
    other = can.copy()
    other.location.x += 0.2
    for obj in (can.parent, other):
        bpy.context.scene.collection.objects.link(obj)


@pytest.mark.parametrize(
    ("name", "change"),
    [("can.ply", None), ("can.obj", None), ("ma boîte.gltf", morph), ("can.glb", pose), ("can.glb", instance)],
)
def test_python_reads_blenders_exports_as_blender_does(tmp_path, name, change):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.mesh.primitive_cylinder_add(radius=0.03, depth=0.1, location=(0.1, 0.2, 0.3), rotation=(0.3, 0, 0))
    path = tmp_path / name
    if change:
        change(bpy.context.object)
        form = "GLB" if path.suffix == ".glb" else "GLTF_SEPARATE"
        options = {"export_rest_position_armature": False, "export_gpu_instances": True}
        bpy.ops.export_scene.gltf(filepath=str(path), export_format=form, **options)
    else:
        getattr(bpy.ops.wm, f"{path.suffix[1:]}_export")(filepath=str(path))
    selection = select(read_objects(path, Convention()), "", ["*"])
    ours = trimesh.Trimesh(selection.subject.whole.vertices, selection.subject.whole.faces, process=False)
    load_scene(path, Convention())
    np.testing.assert_allclose(ours.bounds, shown().bounds, atol=1e-5)
    assert (ours.area, ours.volume) == pytest.approx((shown().area, shown().volume), rel=1e-4)
    [pieces] = imported_twins(path, [selection.subject]).values()
    assert [len(twins) for twins in pieces.values()] == [1] * len(selection.subject.pieces)


@pytest.mark.parametrize(
    ("name", "contents"),
    [
        ("BOM.obj", obj_text().encode("utf-8-sig")),
        ("UTF-16.obj", obj_text().encode("utf-16")),
        ("BOM.ply", b"\xef\xbb\xbf" + ply_bytes("ascii")),
    ],
    ids=["BOM.obj", "UTF-16.obj", "BOM.ply"],
)
def test_a_file_that_blender_misreads_comes_into_the_scene_right(tmp_path, name, contents):
    (tmp_path / name).write_bytes(contents)
    selection = select(read_objects(tmp_path / name, Convention()), "")
    load_selection(tmp_path / name, Convention(), selection)
    assert shown().area == pytest.approx(AREA, rel=1e-5)
    assert len(imported_twins(tmp_path / name, [selection.subject])[selection.subject.name]) == 1


def test_an_obj_keeps_its_material(tmp_path):
    (tmp_path / "wood.mtl").write_text("newmtl Oak\nKd 0.5 0.3 0.1\n")
    (path := tmp_path / "mallet.obj").write_text(f"mtllib wood.mtl\nusemtl Oak\n{obj_text(1000 * VERTICES)}")
    convention = Convention(units="mm")
    load_selection(path, convention, select(read_objects(path, convention), ""))
    assert [obj.active_material.name for obj in bpy.context.scene.objects] == ["Oak"]


@pytest.mark.skipif(bpy.app.version < (4, 5), reason="Blender has no importer for it")
def test_an_ascii_fbx_comes_in_upright_and_at_its_real_size(tmp_path):
    (tmp_path / "wedge.fbx").write_text(ASCII_FBX)
    load_scene(tmp_path / "wedge.fbx", Convention())
    np.testing.assert_allclose(shown().bounds, [[0, 0, 0], [0.04, 0.06, 0.1]], atol=1e-6)


def test_an_ascii_fbx_that_gives_no_mesh_is_named_as_one(tmp_path):
    (tmp_path / "wedge.fbx").write_text(ASCII_FBX[:200])
    with pytest.raises(HandfulError, match=r"wedge.fbx is an ASCII FBX.* binary FBX"):
        load_scene(tmp_path / "wedge.fbx", Convention())
