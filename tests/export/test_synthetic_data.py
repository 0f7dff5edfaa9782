"""examples/synthetic_data.py: its labels against its pictures."""

import json
import runpy
from pathlib import Path

import bpy
import numpy as np
import pytest
import trimesh
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector
from PIL import Image
from small_scenes import add

import handful
from handful.addon.preview.camera import camera_matrices
from handful.engine.arrays import transform
from handful.engine.hand.skinning import bone_ends, bone_transforms

SCRIPT = Path(__file__).parents[2] / "examples" / "synthetic_data.py"


def test_projected_joints_land_on_the_rendered_hand_and_the_prop_on_the_prop(tmp_path):
    carton = trimesh.creation.box(bounds=[[0.1, 0.2, 0.0], [0.15, 0.26, 0.12]])
    carton.export(tmp_path / "carton.ply")
    main, folder = runpy.run_path(str(SCRIPT))["main"], tmp_path / "frames"
    arguments = [str(tmp_path / "carton.ply"), "pick it up", str(folder), "--draft", "--size", "320", "200"]
    main([*arguments, "--step", "24"])
    clip = handful.load_clip(folder / "clip.npz")
    frames = range(0, clip.frame_count, 24)
    assert sorted(path.stem for path in folder.glob("*.png")) == [f"{frame:05}" for frame in frames]

    on_skin = []
    for frame in frames:
        labels = json.loads((folder / f"{frame:05}.json").read_text())
        picture = np.asarray(Image.open(folder / f"{frame:05}.png"), int)
        warmth, hand = picture[..., 0] - picture[..., 2], labels["hands"]["right"]
        columns, rows = np.array(hand["joints_pixels"], int).T
        # A joint is under skin or behind the blue prop. A fingertip is on the outline.
        assert (np.abs(warmth[rows, columns][:16]) > 15).all()
        on_skin.append((warmth[rows, columns] > 15).mean())

        to_camera = np.array(labels["props"]["carton"]["object_to_camera"])
        x, y, depth = np.array(labels["camera"]["intrinsics"]) @ transform(to_camera, carton.centroid[None])[0]
        assert abs(warmth[int(y / depth), int(x / depth)]) > 15
        np.testing.assert_allclose(labels["props"]["carton"]["object_to_world"], labels["prop_motion"], atol=1e-4)

        mano, model = hand["mano"], clip.hands[0].model
        pose = np.r_[mano["global_orient"], mano["hand_pose"]].reshape(16, 3)
        heads = bone_ends(model, bone_transforms(model, pose, mano["transl"] + model.joints[0]))[:, 0]
        np.testing.assert_allclose(heads, hand["joints_world"][:16], atol=1e-5)
    assert max(on_skin) > 0.75
    with pytest.raises(SystemExit):
        main(arguments)


def test_the_cameras_matrices_project_as_blender_does(scene):
    random = np.random.default_rng(0)
    camera = scene.camera = add("Camera", bpy.data.cameras.new("Camera"))
    scene.unit_settings.scale_length = 0.01
    for _ in range(20):
        size = scene.render.resolution_x, scene.render.resolution_y = random.integers(100, 2000, 2).tolist()
        camera.location, camera.rotation_euler = random.normal(size=(2, 3))
        camera.data.lens, camera.data.shift_x, camera.data.shift_y = random.uniform([20, -0.3, -0.3], [90, 0.3, 0.3])
        intrinsics, to_camera = camera_matrices(scene)
        point = camera.matrix_world @ Vector(random.uniform([-1, -1, -9], [1, 1, -3]))
        x, y, depth = intrinsics @ transform(to_camera, 0.01 * np.array([point]))[0]
        across, up, ahead = world_to_camera_view(scene, camera, point)
        np.testing.assert_allclose([x / depth, y / depth], [across * size[0], (1 - up) * size[1]], atol=0.05)
        assert depth == pytest.approx(0.01 * ahead, rel=1e-4)
