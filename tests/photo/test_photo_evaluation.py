"""D-SCo's metrics on known answers, the views, and `handful evaluate --photo`."""

import argparse

import known
import numpy as np
import pytest
import trimesh

from handful.cli import evaluate
from handful.engine.errors import HandfulError
from handful.engine.hand.joints import LOWER, UPPER
from handful.engine.metrics import photo_trials, photo_views
from handful.engine.metrics.photo_scores import compare, surface_points
from handful.engine.metrics.photo_views import hand_mesh, view_of, with_noise
from handful.engine.scene.mesh import Mesh
from handful.engine.scene.surface import Surface


def ball(radius):
    sphere = trimesh.creation.icosphere(4, radius)
    return surface_points(Mesh("ball", np.array(sphere.vertices), np.array(sphere.faces)))


def run(*arguments):
    parser = argparse.ArgumentParser()
    evaluate.add_arguments(parser)
    return evaluate.run(parser.parse_args(["--photo", *map(str, arguments)], argparse.Namespace(verbose=True)))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HANDFUL_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(photo_trials, "sample_clouds", known.sampler("can"))
    known.SHAPES["can"]().export(tmp_path / "can.ply")
    return tmp_path


def test_balls_seven_millimetres_apart():
    assert len(ball(0.03)) == 30_000
    assert compare(ball(0.03), ball(0.03)) == {"f5": 1, "f10": 1, "chamfer_cm2": 0}
    assert compare(ball(0.03), ball(0.037)) == pytest.approx({"f5": 0, "f10": 1, "chamfer_cm2": 2 * 0.7**2}, abs=0.01)


def test_half_of_the_truth_has_full_precision_and_half_the_recall():
    truth = np.array([[0.0, 0, 0], [0.1, 0, 0]])
    assert compare(truth[:1], truth) == pytest.approx({"f5": 2 / 3, "f10": 2 / 3, "chamfer_cm2": 50})


def test_nothing_is_aligned():
    assert compare(ball(0.03)[::30] + np.array([0.1, 0, 0]), ball(0.03)[::30])["f10"] == 0


def test_a_views_mask_is_where_the_object_is_met_first():
    view = known.view("box")
    seen, pixels = view.observation, np.argwhere(np.ones((48, 48))) * 8
    rays = seen.camera.rays(pixels + 0.5)
    meshes = (view.truth, hand_mesh(seen.hand.side, seen.hand.posture))
    to_object, to_hand = (Surface(mesh.vertices, mesh.faces).ray(0 * rays, rays) for mesh in meshes)
    assert np.array_equal(seen.mask[pixels[:, 1], pixels[:, 0]], to_object < to_hand)
    assert (to_object < to_hand).sum() > 0.3 * np.isfinite(to_object).sum()
    assert Surface(view.truth.vertices, view.truth.faces).closest(meshes[1].vertices)[0].min() < 0.002


def test_views_are_cached_and_a_damaged_cache_is_made_again(folder, monkeypatch):
    mesh = photo_views.read_prop(folder / "can.ply")
    first = view_of(mesh, 1)
    next(folder.rglob("*.npz")).write_bytes(b"PK")
    assert np.array_equal(view_of(mesh, 1).observation.mask, first.observation.mask)
    monkeypatch.delattr(photo_views, "animate")
    assert np.array_equal(view_of(mesh, 1).truth.vertices, first.truth.vertices)


def test_hand_noise_keeps_to_the_joints_limits():
    seen = known.view("box").observation
    noisy = with_noise(seen, 0.5, np.random.default_rng(0)).hand
    assert ((noisy.posture.angles >= LOWER) & (noisy.posture.angles <= UPPER)).all()
    assert not np.allclose(noisy.landmarks, seen.hand.landmarks)


def test_the_table_has_every_row_and_skips_a_damaged_mesh(folder):
    (folder / "damaged.ply").write_bytes(b"ply")
    result = run(folder, "--views", 1)
    rows = {row["row"]: row for row in result["rows"]}
    baselines = ["baseline", "baseline with templates"]
    assert list(rows) == ["product", "best of 5", "raw", *baselines, "hand noise 0.1", "hand noise 0.5"]
    assert rows["best of 5"]["f10"] >= rows["product"]["f10"] > rows["baseline"]["f10"]
    assert rows["hand noise 0.1"]["hand_before_f5"] > rows["hand noise 0.5"]["hand_before_f5"]
    assert evaluate.summary(result).endswith("Views skipped: 1")


def test_each_folder_of_models_gets_a_raw_row(folder):
    result = run(folder, "--views", 1, "--rows", "raw", "--models", folder, folder.parent)
    assert [row["row"] for row in result["rows"]] == [f"raw {folder}", f"raw {folder.parent}"]


def test_a_folder_without_meshes_is_refused(tmp_path):
    with pytest.raises(HandfulError, match="has no meshes"):
        run(tmp_path)
    with pytest.raises(HandfulError, match="no folder of meshes"):
        run(tmp_path / "missing")
