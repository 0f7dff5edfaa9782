"""Training and fine-tuning the photo model, at the trial's size."""

import json
import shutil

import numpy as np
import pytest
import trimesh

torch = pytest.importorskip("torch")
pytest.importorskip("onnx")

from handful.cli.main import build_parser  # noqa: E402
from handful.cli.train import run  # noqa: E402
from handful.engine.errors import HandfulError  # noqa: E402
from handful.engine.photo.held_object import observe  # noqa: E402
from handful.engine.photo.request import PhotoRequest  # noqa: E402
from handful.engine.photo.shape import sample_clouds  # noqa: E402
from handful.engine.training.networks.point_voxel import PointDenoiser, PointVoxel  # noqa: E402
from handful.engine.training.photo.annotations import annotated_rows  # noqa: E402
from handful.engine.training.photo.train import _posterior_mean, projected  # noqa: E402


def train(*words):
    common = ["train", "--photo", "--preset", "trial", "--cores", "1", "--synthetic", "4"]
    return run(build_parser().parse_args([*common, *map(str, words)]))


@pytest.fixture
def annotated(tmp_path, example_photo, reconstruction):
    """The example photo, annotated with its own reconstruction."""
    folder, solid = tmp_path / "photos", reconstruction.alternatives[0]
    folder.mkdir()
    photo, mask = (shutil.copy(path, folder) for path in example_photo)
    trimesh.Trimesh(solid.vertices - [0, 0, 0.5], solid.faces).export(folder / "mug.obj")
    hand = {"side": reconstruction.hand.side, "pose": solid.hand_pose.tolist(), "wrist": solid.wrist_position.tolist()}
    pose = trimesh.transformations.translation_matrix([0, 0, 0.5]).tolist()
    (folder / "mug.json").write_text(
        json.dumps({"photo": photo, "mask": mask, "mesh": "mug.obj", "pose": pose, "hand": hand})
    )
    return folder


def test_an_annotated_object_lands_on_its_mask(annotated):
    rows = annotated_rows(annotated, 0)
    assert len(rows) == 2
    for row in rows:
        mask, whole = row["maps"][0, 0, ::2, ::2] > 64, row["hull"][0, 0] > 0
        assert whole[mask].mean() > 0.9 and mask[whole].mean() > 0.4  # the hand hides some


def test_a_bad_annotation_is_named(annotated):
    (annotated / "other.json").write_text('{"photo": "held_mug.jpg"}')
    with pytest.raises(HandfulError, match=r"other\.json"):
        annotated_rows(annotated, 0)


def test_training_and_fine_tuning_export_models_that_sample(tmp_path, annotated, example_photo, reconstruction):
    cache = ("--cache", tmp_path / "cache")
    tuned = train("-o", tmp_path / "tuned", "--annotated", annotated, *cache)
    assert set(tuned["training_seconds"]) == {"views", "photos"}
    history = torch.load(next((tmp_path / "cache").glob("photo-*/photo.pt")), weights_only=True)["history"]
    assert history["hull"][-1][1] < 0.9 * history["hull"][0][1]
    parts = [word for part in ("centroid-fixing", "second-stream", "mask-loss") for word in ("--without", part)]
    assert not train("-o", tmp_path / "bare", "--steps", 2, *parts, *cache)["second_stream"]
    seen = observe(reconstruction.photo, PhotoRequest(mask=example_photo[1]))
    for name in ("tuned", "bare"):
        assert np.isfinite(sample_clouds(seen, 2, 0, tmp_path / name).points).all()


@pytest.mark.parametrize("grid", [1, 3, 4])
def test_no_voxel_grid_is_smaller_than_its_kernel(grid):
    blocks = [block for block in PointDenoiser(8, 32, 24, grid, 1, True).modules() if isinstance(block, PointVoxel)]
    assert len(blocks) == 2 and all(block.size >= max(block.convolve.kernel_size) for block in blocks)


def test_the_target_is_the_nearest_point_at_low_noise_and_the_centroid_at_high():
    cloud = torch.randn(1, 50, 3, generator=torch.Generator().manual_seed(0))
    assert torch.allclose(_posterior_mean(cloud + 0.01, cloud, torch.tensor(0.9999)), cloud, atol=1e-3)
    assert torch.allclose(_posterior_mean(cloud, cloud, torch.tensor(1e-8)), cloud.mean(dim=1), atol=1e-3)


def test_a_projected_mask_is_where_the_points_are():
    picture = projected(torch.tensor([[[0.5, -0.5, 9.0]]]), 100)[0]
    assert picture[5:7, 17:19].min() > 0.99 and picture[12:].max() == picture[:, :12].max() == 0
