"""The shipped few-step sampler under onnxruntime, beside the paper's 1,000-step one in PyTorch, on the same weights.

    python benchmarks/sampler.py MESH_FOLDER CATEGORIES_CSV CHECKPOINT [--every N] [--models DIR]

CHECKPOINT is the motion.pt that training left in its cache. Both samplers get the same cores and the same clean-up.
"Clean" is a learned clip that passes the check at the first draw. Times are of sampling alone.
"""

from __future__ import annotations

import json
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import torch
from harness.command import case_parser, chosen_cases
from harness.pairs import as_pair, cases_of

from handful.engine import animate as pipeline
from handful.engine.errors import HandfulError
from handful.engine.formats import Convention
from handful.engine.maths.diffusion import LEVELS
from handful.engine.metrics.motion_pairs import load_pair
from handful.engine.motion.learned.models import Models, load_models
from handful.engine.motion.learned.view import channels
from handful.engine.request import Request
from handful.engine.runtime.model_folder import ASSETS
from handful.engine.shot import retries as attempts
from handful.engine.training.networks.motion_unet import Denoiser
from handful.engine.training.presets import Preset


def in_torch(checkpoint: Path, folder: Path) -> Denoiser:
    preset = Preset(**json.loads((folder / "motion.json").read_text("utf-8"))["preset"])
    network = Denoiser(channels(preset.code_size), preset.motion_widths, preset.trunk_width, 0.0)
    weights = torch.load(checkpoint, "cpu", weights_only=True)["network"]
    network.load_state_dict({name[9:]: value for name, value in weights.items() if name.startswith("denoiser.")})
    return network.eval()


@torch.inference_mode()
def denoise_in_torch(network: Denoiser, told: dict, noisy: np.ndarray, level: int) -> np.ndarray:
    inputs = {name: torch.tensor(values).float().expand(len(noisy), -1) for name, values in told.items()}
    return network(torch.from_numpy(noisy), torch.full((len(noisy),), float(level)), **inputs).numpy()


def measure(models: Models, folder: Path | None, pairs: list, takes: int) -> tuple[int, list[float]]:
    """How many clips are clean, and the seconds of sampling in each."""
    clean, seconds = 0, []

    def timed_draw(*arguments):
        start = time.perf_counter()
        samples = Models.draw(models, *arguments)
        seconds[-1] += time.perf_counter() - start
        return samples

    models.draw = timed_draw
    for pair in pairs:
        subject = load_pair(pair, Convention()).subject
        for seed in range(takes):
            seconds.append(0.0)
            try:
                pipeline.animate(subject, Request(pair.prompt, seed, source="learned", models=folder))
            except HandfulError:
                continue
            clean += 1
    return clean, seconds


def main() -> None:
    parser = case_parser(__doc__)
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument(
        "--every", type=int, default=1, metavar="N", help="only every Nth pair, as 1,000 steps are slow"
    )
    parser.add_argument("--models", type=Path, metavar="DIR", help="default: the bundled ones")
    options = parser.parse_args()
    pairs = [as_pair(case) for case in chosen_cases(parser, options, cases_of)][:: options.every]
    attempts.ATTEMPTS, models = 1, load_models(options.models)
    results = {"6 to 10 steps, onnxruntime": measure(models, options.models, pairs, options.takes)}
    models.samplings = {name: replace(way, steps=LEVELS, churn=1.0) for name, way in models.samplings.items()}
    models.denoise = partial(denoise_in_torch, in_torch(options.checkpoint, options.models or (ASSETS / "motion")))
    results[f"{LEVELS} steps, PyTorch"] = measure(models, options.models, pairs, options.takes)
    for name, (clean, seconds) in results.items():
        print(f"{name}: {clean}/{len(seconds)} clean, median {np.median(seconds):.3f} s of sampling a clip")


if __name__ == "__main__":
    main()
