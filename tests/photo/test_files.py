"""Reconstructions as files, read back by others' readers."""

import json
import struct
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

import handful
from handful.engine.arrays import transform
from handful.engine.formats import Convention
from handful.engine.io.mesh_file import read_objects
from handful.engine.photo.files import describe
from handful.engine.photo.placement import LEVEL


def saved(result, path, alternative=1):
    handful.save_reconstruction(result, path, alternative)
    return path


def test_an_npz_gives_back_everything(reconstruction, tmp_path):
    result = replace(reconstruction, hand=reconstruction.hand.mirrored().scaled(0.9), notes=("A note.",))
    loaded = handful.load_reconstruction(saved(result, tmp_path / "mug.npz"))
    assert describe(loaded) == describe(result)
    np.testing.assert_equal(*([asdict(solid) for solid in each.alternatives] for each in (loaded, result)))
    np.testing.assert_equal((loaded.photo.pixels, loaded.mask), (result.photo.pixels, result.mask))
    np.testing.assert_allclose(loaded.hand.vertices, result.hand.vertices)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"format_version": 2}, "newer version"),
        ({"faces_1": np.array([[0, 1, 10**7]])}, "damaged"),
        ({"wrist_position_2": np.full(3, np.nan)}, "damaged"),
        ({"info": np.array({}, object)}, "damaged"),
    ],
)
def test_a_bad_npz_gets_a_sentence(reconstruction, tmp_path, change, words):
    with np.load(saved(reconstruction, tmp_path / "good.npz")) as arrays:
        np.savez(tmp_path / "bad.npz", **{**arrays, **change})
    with pytest.raises(handful.HandfulError, match=words):
        handful.load_reconstruction(tmp_path / "bad.npz")


def test_a_ply_is_the_upright_cloud_with_its_colours_and_confidence(reconstruction, tmp_path):
    solid, cloud = reconstruction.alternatives[1], trimesh.load(saved(reconstruction, tmp_path / "mug.ply", 2))
    assert cloud.shape == (16_384, 3)
    np.testing.assert_allclose(
        cloud.vertices, transform(handful.camera_to_world(reconstruction), solid.points), atol=1e-6
    )
    np.testing.assert_allclose(cloud.colors[:, :3] / 255, solid.point_colours, atol=0.002)
    np.testing.assert_allclose(cloud.metadata["_ply_raw"]["vertex"]["data"]["confidence"], solid.confidence, atol=1e-6)


@pytest.mark.parametrize(("suffix", "others"), [(".obj", 0), (".glb", 1)])
def test_animate_reads_the_mesh_standing_on_the_origin(reconstruction, tmp_path, suffix, others):
    *rest, prop = read_objects(saved(reconstruction, tmp_path / f"mug{suffix}"), Convention())
    upright = transform(handful.camera_to_world(reconstruction), reconstruction.alternatives[0].vertices)
    np.testing.assert_allclose(prop.mesh.vertices, upright, atol=1e-6)
    assert (len(rest), upright[:, 2].min()) == (others, pytest.approx(0))


def test_a_glb_has_the_photos_camera(reconstruction, tmp_path):
    contents, solid = saved(reconstruction, tmp_path / "mug.glb").read_bytes(), reconstruction.alternatives[0]
    tree = json.loads(contents[20 : 20 + struct.unpack_from("<I", contents, 12)[0]])
    [node], lens = [node for node in tree["nodes"] if "camera" in node], tree["cameras"][0]["perspective"]
    points = trimesh.load(tmp_path / "mug.glb").geometry["Points"].vertices
    seen = transform(np.linalg.inv(np.reshape(node["matrix"], (4, 4)).T), points)
    frame = seen[:, :2] / -seen[:, 2:] / np.tan(lens["yfov"] / 2) / [lens["aspectRatio"], -1]
    np.testing.assert_allclose((frame + 1) * [320, 240], reconstruction.photo.camera.project(solid.points), atol=0.01)


@pytest.mark.parametrize(("lean", "remaining"), [(20, 0), (45, 45)])
def test_only_an_object_that_is_nearly_upright_is_made_so(reconstruction, lean, remaining):
    carton = trimesh.creation.box([0.04, 0.06, 0.2]).subdivide().subdivide()
    to_camera = LEVEL.T @ Rotation.from_euler("x", lean, degrees=True).as_matrix()
    corners = carton.vertices @ to_camera.T + [0, 0, 0.5]
    result = replace(
        reconstruction, alternatives=(replace(reconstruction.alternatives[0], points=corners, vertices=corners),)
    )
    long_axis = handful.camera_to_world(result)[:3, :3] @ to_camera[:, 2]
    assert long_axis[2] == pytest.approx(np.cos(np.radians(remaining)), abs=1e-3)


@pytest.mark.parametrize(("name", "alternative"), [("mug.blend", 1), ("mug.ply", 0), ("mug.ply", 3)])
def test_a_refusal_writes_nothing(reconstruction, tmp_path, name, alternative):
    with pytest.raises(handful.HandfulError):
        saved(reconstruction, tmp_path / name, alternative)
    assert not list(tmp_path.iterdir())


def test_a_reconstruction_of_format_1_still_opens():
    result = handful.load_reconstruction(Path(__file__).parents[1] / "data" / "reconstruction_version_1.npz")
    (solid,) = result.alternatives
    assert (result.hand.side, result.photo.pixels.shape, solid.faces.shape) == ("right", (240, 320, 3), (14404, 3))
    assert np.ptp(solid.vertices, axis=0) == pytest.approx([0.1152, 0.1196, 0.1067], abs=1e-4)
