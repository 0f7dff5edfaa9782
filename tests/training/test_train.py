"""The training loop, the export and the command, at the trial's size."""

import json
import shutil

import numpy as np
import pytest

torch = pytest.importorskip("torch")
pytest.importorskip("onnx")

import handful  # noqa: E402
from handful.cli.main import build_parser  # noqa: E402
from handful.cli.train import run  # noqa: E402
from handful.engine.errors import HandfulError  # noqa: E402
from handful.engine.io.clip_file import save_clip  # noqa: E402
from handful.engine.runtime.sessions import open_session  # noqa: E402
from handful.engine.training import loop, motion_data  # noqa: E402
from handful.engine.training.export import export  # noqa: E402
from handful.engine.training.networks.motion_unet import Denoiser  # noqa: E402


def train(*words):
    return run(build_parser().parse_args(["train", "--preset", "trial", "--cores", "1", *map(str, words)]))


@pytest.fixture(scope="module")
def trained(tmp_path_factory, mug_path):
    """On a few synthetic props, a clip of the user's own, and a damaged one."""
    folder = tmp_path_factory.mktemp("training with é and spaces")
    save_clip(handful.animate(mug_path, "toast with the mug", source="scripted"), folder / "clips" / "mug.npz")
    shutil.copy(mug_path, folder / "clips")
    (folder / "clips" / "broken.npz").write_bytes(b"PK")
    words = ("--synthetic", 5, "--clips", folder / "clips", "--cache", folder / "cache")
    return folder, words, train("-o", folder / "models", *words)


def test_training_writes_models_and_plots_and_reports_a_bad_clip(trained):
    folder, _, result = trained
    assert {"denoiser.onnx", "grasp_decoder.onnx", "motion_losses.png"} <= {
        p.name for p in (folder / "models").iterdir()
    }
    assert len(result["skipped"]) == 1 and "broken.npz" in result["skipped"][0]
    facts = json.loads((folder / "models" / "motion.json").read_text())
    assert "toast" in facts["actions"] and not facts["synthetic"]
    assert all(str(folder).encode() not in path.read_bytes() for path in (folder / "models").iterdir())


def test_training_lowers_the_losses(trained):
    for checkpoint in (trained[0] / "cache").glob("*/*.pt"):
        history = torch.load(checkpoint, weights_only=True)["history"]
        assert sum(rows[-1][1] for rows in history.values()) < 0.9 * sum(rows[0][1] for rows in history.values())


def test_the_engine_samples_retrained_models_and_still_gives_a_clean_clip(trained, mug_path):
    models = trained[0] / "models"
    assert not handful.animate(mug_path, "toast with the mug", models=models).check.faults
    with pytest.raises(HandfulError, match="does not cover the action 'look through'"):
        handful.animate(mug_path, "look through it", models=models, source="learned")


def test_a_second_run_trains_nothing_again(trained, monkeypatch):
    folder, words, first = trained
    monkeypatch.setattr(torch.Tensor, "backward", lambda *_: pytest.fail("it trained"))
    assert train("-o", folder / "again", *words)["training_seconds"] == first["training_seconds"]
    assert (folder / "again" / "denoiser.onnx").read_bytes() == (folder / "models" / "denoiser.onnx").read_bytes()


def test_the_baseline_has_no_vae(trained):
    folder, words, _ = trained
    assert not train("-o", folder / "baseline", "--baseline", "--steps", 3, *words)["latent"]
    assert not list((folder / "baseline").glob("grasp*"))


def test_a_run_that_is_stopped_and_resumed_ends_as_one_that_never_was(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0.0)
    monkeypatch.setattr(loop, "_plot", lambda *_: None)

    def weights(folder, stop_after=np.inf):
        torch.manual_seed(0)
        network, calls = torch.nn.Linear(3, 1), []

        def losses(held_out):
            calls.extend([held_out] * network.training)
            if len(calls) > stop_after:
                raise KeyboardInterrupt
            inputs = torch.randn(8, 3)
            return {"error": (network(inputs).float() - inputs.sum(dim=1, keepdim=True)).square().mean()}

        loop.fit(network, losses, loop.TrainConfig("line", tmp_path / folder, 20, 0.1, 0, torch.device("cpu")))
        return network.weight.tolist(), len(calls)

    with pytest.raises(KeyboardInterrupt):
        weights("stopped", stop_after=8)
    assert weights("stopped") == (weights("straight")[0], 12)


def test_a_gradient_that_overflows_is_skipped_and_one_that_always_does_is_an_error(tmp_path):
    def weights(folder, bad_steps):
        network, calls = torch.nn.Linear(3, 1), []

        def losses(held_out):
            calls.extend([held_out] * network.training)
            return {"error": network(torch.ones(3) * (np.nan if len(calls) in bad_steps else 1)).float().square().sum()}

        loop.fit(network, losses, loop.TrainConfig("line", tmp_path / folder, 30, 0.1, 0, torch.device("cpu")))
        return network.weight

    assert weights("once", [5]).isfinite().all()
    with pytest.raises(HandfulError, match="not numbers at step 24"):
        weights("always", range(5, 31))
    assert not (tmp_path / "always" / "line.pt").exists()


@pytest.mark.parametrize(("batch", "frames"), [(1, 16), (5, 96)])
def test_onnx_agrees_with_torch_at_other_sizes_than_it_was_exported_at(tmp_path, batch, frames):
    torch.manual_seed(0)
    network = Denoiser(7, (16, 24, 32), 32, 0.1).eval()
    for parameter in network.parameters():
        torch.nn.init.normal_(parameter, std=0.1)

    def inputs(batch, frames):
        shapes = {"noisy": (frames, 7), "level": (), "context": (32,), "kind": (14,), "end_known": (1,)}
        return {name: torch.rand(batch, *shape) for name, shape in shapes.items()}

    export(network, network, inputs(3, 32), tmp_path / "net.onnx")
    other = inputs(batch, frames)
    found = open_session(tmp_path / "net.onnx").run(None, {name: values.numpy() for name, values in other.items()})[0]
    assert found == pytest.approx(network(*other.values()).detach().numpy(), abs=2e-3)


@pytest.mark.parametrize(
    ("words", "message"),
    [(("--props", "nowhere"), "There is no .obj"), (("--synthetic", 0), "too little to learn from")],
)
def test_bad_arguments_are_refused_before_any_work(tmp_path, words, message):
    with pytest.raises(HandfulError, match=message):
        train("-o", tmp_path / "models", "--cache", tmp_path / "cache", *words)
    assert not list(tmp_path.iterdir())


def test_actions_keep_the_numbers_that_cached_examples_of_the_first_release_have():
    assert [motion_data.ACTIONS.index(name) for name in ("click", "cook", "lift", "write")] == [5, 6, 15, 31]
