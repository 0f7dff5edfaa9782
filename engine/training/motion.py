"""Training the learned source of motion, from the corpus to a folder of models."""

from __future__ import annotations

from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from ..motion.learned.models import FORMAT_VERSION
from .grasp_data import grasp_rows
from .loop import TrainConfig
from .motion_data import ACTIONS, motion_rows
from .presets import Preset
from .run import Run, publish
from .train_grasp import train_grasp
from .train_motion import train_motion

GRASP_LEARNING_RATE = 2e-3


def _grasp_vae(run: Run, preset: Preset) -> tuple[Path, float]:
    folder = run.folder("grasp", preset.grasp_width, preset.grasp_steps, preset.grasp_batch, preset.code_size)
    config = TrainConfig("grasp", folder, preset.grasp_steps, GRASP_LEARNING_RATE, run.seed, run.device)
    return folder, train_grasp(run.tables(grasp_rows, "grasp-rows"), preset, config, folder)


def train(run: Run, preset: Preset, out: Path, latent: bool = True) -> dict[str, Any]:
    """Train, export to `out`, and return what its motion.json says. Without `latent` it is the baseline with no VAE."""
    vae, grasp_seconds = _grasp_vae(run, preset) if latent else (None, 0.0)
    tables = run.tables(partial(motion_rows, vae), f"{vae.name}/motion-rows" if vae else "motion-rows")
    folder = run.folder("motion", preset, latent)
    config = TrainConfig("motion", folder, preset.motion_steps, preset.learning_rate, run.seed, run.device)
    seconds = train_motion(tables, preset, config, folder)
    facts = {
        "format": FORMAT_VERSION,
        "latent": latent,
        "synthetic": run.data.synthetic,
        "actions": [ACTIONS[number] for number in tables[0]["text"][:, 0].unique().tolist()],
        "props": len(run.data.training),
        "preset": asdict(preset),
        "seed": run.seed,
        "training_seconds": {"grasp": round(grasp_seconds), "motion": round(seconds)},
    }
    files = [
        path
        for made in filter(None, (vae, folder))
        for path in made.glob("[!.]*")
        if path.suffix in (".onnx", ".npz", ".png")
    ]
    publish(files, out / "motion.json", facts)
    return facts
