"""The operator, and the files that it leaves."""

import json
import struct

import bpy
import numpy as np
import pytest
from harness.characters import humanoid, joints, mixamo_name
from harness.round_trip import film_file
from scipy.spatial.transform import Rotation
from small_scenes import add, box, choose, made, perform, snapshot

from handful.addon.bake.shaders import shader_inputs
from handful.addon.export import drift, export, transforms, writers
from handful.addon.ui.export import agreed
from handful.engine.arrays import rigid


@pytest.fixture
def prop(scene):
    prop = box(select=True)
    perform(frames=9)
    return prop


def glb_document(path):
    contents = path.read_bytes()
    return json.loads(contents[20 : 20 + struct.unpack_from("<I", contents, 12)[0]])


def test_a_glb_has_true_seconds_metres_and_the_users_names(scene, prop, tmp_path):
    scene.render.fps_base = 1.001
    choose(add("Lens", bpy.data.cameras.new("Camera")))
    path = tmp_path / "new folder" / "prise #1 {été}.GLB"
    assert bpy.ops.handful.export(filepath=str(path)) == {"FINISHED"}
    document = glb_document(path)
    (animation,) = document["animations"]
    assert animation["name"] == "prise #1 {été}"
    times = [document["accessors"][sampler["input"]] for sampler in animation["samplers"]]
    assert (times[0]["min"], times[0]["max"]) == ([0], [pytest.approx(8 * 1.001 / 30, rel=1e-5)])
    assert {"Box", "Lens", "Right Hand", "right_thumb3"} < {node["name"] for node in document["nodes"]}
    assert (len(document["cameras"]), document["materials"][0]["name"]) == (1, "Handful Skin")
    assert not any("JOINTS_1" in mesh["primitives"][0]["attributes"] for mesh in document["meshes"])


def test_the_objects_and_the_frames_can_be_chosen(scene, prop, tmp_path):
    box("Scenery", location=(1, 0, 0))
    scene.frame_start, scene.frame_end = 3, 5
    scene.frame_set(-4)
    choose(*made("skin"))
    cases = [("HANDFUL", "CLIPS"), ("SELECTED", "CURRENT"), ("SCENE", "SCENE")]
    done = [export(bpy.context, tmp_path / "take.usda", *case) for case in cases]
    hand = ["Right Hand", "Right Hand Skin"]
    assert [result.names for result in done] == [["Box", *hand], hand, ["Box", *hand, "Scenery"]]
    assert [result.frames for result in done] == [range(1, 10), range(-4, -3), range(3, 6)]


def test_a_character_with_a_transfer_takes_the_place_of_the_hands_unasked(scene, tmp_path):
    actor = humanoid("Actor", mixamo_name, joints()).armature
    choose(box(location=(-0.1, -0.42, 1.0)))
    bpy.ops.handful.animate(prompt="pick it up", source="SCRIPTED", seconds=1.5, allow_faults=True)
    bpy.ops.handful.transfer(armature=actor.name)
    choose()
    assert export(bpy.context, tmp_path / "take.usdc").names == ["Actor", "Box"]


def test_a_viewport_stays_in_its_camera_and_the_rig_in_pose_mode(scene, prop, tmp_path):
    scene.camera = add("Camera", bpy.data.cameras.new("Camera"))
    (space,) = [area.spaces.active for area in bpy.context.window.screen.areas if area.type == "VIEW_3D"]
    space.region_3d.view_perspective = "CAMERA"
    choose(*made("rig"))
    bpy.ops.object.mode_set(mode="POSE")
    before = snapshot()
    bpy.ops.handful.export(filepath=str(tmp_path / "take.glb"))
    assert (snapshot(), space.region_3d.view_perspective) == (before, "CAMERA")


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("", "Give the path"),
        ("//take.glb", "save the file first"),
        ("take.abc", "must end in"),
        ("a/b.fbx", "Cannot write"),
    ],
)
def test_a_bad_path_gets_one_sentence_and_changes_nothing(prop, tmp_path, monkeypatch, name, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a").touch()
    before = snapshot()
    with pytest.raises(RuntimeError, match=cause):
        bpy.ops.handful.export(filepath=name)
    assert (snapshot(), [path.name for path in tmp_path.iterdir()]) == (before, ["a"])


def test_an_empty_scene_and_an_endless_one_are_refused(scene, tmp_path):
    with pytest.raises(RuntimeError, match="nothing to export"):
        bpy.ops.handful.export(filepath=str(tmp_path / "take.glb"))
    box(select=True)
    scene.frame_end = 1_000_000
    with pytest.raises(RuntimeError, match="limit of 20,000"):
        bpy.ops.handful.export(filepath=str(tmp_path / "take.glb"), frames="SCENE")


def test_an_exporter_that_fails_half_way_leaves_the_old_file(prop, tmp_path, monkeypatch):
    def fail(path):
        path.write_text("half")
        raise RuntimeError("Error: No space left on device\n")

    monkeypatch.setitem(writers.WRITERS, "FBX", fail)
    (path := tmp_path / "take.fbx").write_text("an earlier take")
    before = snapshot()
    with pytest.raises(RuntimeError, match=r"could not write take\.fbx: No space left on device\."):
        bpy.ops.handful.export(filepath=str(path))
    assert (snapshot(), list(tmp_path.iterdir()), path.read_text()) == (before, [path], "an earlier take")


def test_a_packed_texture_travels_and_never_replaces_another(scene, tmp_path):
    bpy.ops.mesh.primitive_cube_add()
    material, image = bpy.data.materials.new("Label"), bpy.data.images.new("Label", 4, 2)
    image.pixels[0] = 1
    image.pack()
    colour = shader_inputs(material)["Base Color"]
    texture = material.node_tree.nodes.new("ShaderNodeTexImage")
    texture.image = image
    material.node_tree.links.new(texture.outputs["Color"], colour)
    bpy.context.object.data.materials.append(material)
    paths = [tmp_path / suffix / f"take.{suffix}" for suffix in ("gltf", "fbx", "usdc", "usdz")]
    assert [export(bpy.context, path).notes for path in [*paths, paths[2]]] == [[]] * 5
    (mine := tmp_path / "textures" / "Label.png").parent.mkdir()
    mine.write_text("mine")
    assert "Label.png" in export(bpy.context, tmp_path / "take.usda").notes[0]
    assert mine.read_text() == "mine"
    for path in paths:
        film_file(path, range(1, 2), 30)
        assert [tuple(image.size) for image in bpy.data.images] == [(4, 2)], path.name


def test_the_file_browsers_name_and_format_follow_each_other():
    assert agreed("/shots/take.glb", ".fbx", suffix_is_new=True) == ("/shots/take.fbx", ".fbx")
    assert agreed("/shots/take.USDZ", ".fbx", suffix_is_new=False) == ("/shots/take.USDZ", ".usdz")
    assert agreed("/shots/take.v2", ".fbx", suffix_is_new=False) == ("/shots/take.v2.fbx", ".fbx")


def test_any_matrix_splits_into_a_true_rotation_and_one_without_shear_comes_back():
    random = np.random.default_rng(0)
    scales = random.choice([-2, -0.01, 0, 0.5, 100], (300, 1, 3))
    matrices = rigid(Rotation.random(300, random).as_matrix() * scales, random.normal(size=(300, 3)))
    np.testing.assert_allclose(transforms.unsheared(matrices), matrices, atol=1e-9)
    _, rotations, _ = transforms.split(rigid(random.normal(size=(300, 3, 3)), np.zeros(3)))
    np.testing.assert_allclose(np.linalg.det(rotations), 1)


def test_applying_its_stretch_leaves_a_sheared_or_mirrored_object_a_rigid_path():
    random = np.random.default_rng(1)
    for shape in random.normal(size=(30, 3, 3)):
        worlds = rigid(Rotation.random(5, random).as_matrix() @ shape, random.normal(size=(5, 3)))
        path = (worlds @ np.linalg.inv(transforms.stretch(worlds, even=False)))[:, :3, :3]
        np.testing.assert_allclose(Rotation.from_matrix(path).as_matrix(), path, atol=1e-8)


def test_offsets_from_a_few_shapes_are_rebuilt_from_as_few_and_too_many_leave_an_error():
    random = np.random.default_rng(2)
    for rank in (1, 5, drift.MOST_SHAPES + 20):
        offsets = 0.01 * random.normal(size=(150, rank)) @ random.normal(size=(rank, 600))
        basis = drift.Basis(150, 200)
        for row, wanted in enumerate(offsets):
            basis.fit(row, wanted.reshape(-1, 3))
        rebuilt = sum(values[:, None, None] * shape for _, shape, values in basis.shapes())
        error = np.linalg.norm(rebuilt - offsets.reshape(150, -1, 3), axis=2).max()
        assert len(basis.shapes()) == min(rank, drift.MOST_SHAPES)
        assert (error > drift.CLOSE) == (rank > drift.MOST_SHAPES)
        assert basis.error == pytest.approx(error, abs=1e-5)
