"""Training the learned source of motion, from the corpus to a folder of models."""

from __future__ import annotations

import json
import shutil
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

import torch

from ..errors import HandfulError
from ..files import replacing
from ..motion.learned.models import FORMAT_VERSION
from .grasp_data import grasp_rows
from .loop import Course
from .motion_data import ACTIONS, motion_rows
from .presets import Preset
from .shards import Rows, Table, table_of
from .sources import Gathered, digest
from .train_grasp import train_grasp
from .train_motion import train_motion

GRASP_LEARNING_RATE = 2e-3


@dataclass(frozen=True)
class Run:
    """A run that is started again with the same values goes on from its checkpoints."""

    data: Gathered
    preset: Preset
    seed: int
    cache: Path
    device: torch.device
    workers: int

    def tables(self, rows: Rows, name: str) -> tuple[Table, Table]:
        training, held_out = (
            table_of(rows, paths, self.cache / name, self.workers, self.device)
            for paths in (self.data.training, self.data.held_out)
        )
        if not training:
            raise HandfulError("No clip in the training data has a hand that takes hold of its prop.")
        return training, training | held_out  # a small corpus may hold out no example of some sort

    def folder(self, name: str, *settings: object) -> Path:
        return self.cache / f"{name}-{digest([path.parts[-2:] for path in self.data.training], self.seed, settings)}"


def _grasp_vae(run: Run) -> tuple[Path, float]:
    preset = run.preset
    folder = run.folder("grasp", preset.grasp_width, preset.grasp_steps, preset.grasp_batch, preset.code_size)
    course = Course("grasp", folder, preset.grasp_steps, GRASP_LEARNING_RATE, run.seed, run.device)
    return folder, train_grasp(run.tables(grasp_rows, "grasp-rows"), preset, course, folder)


def publish(files: list[Path], description: Path, facts: dict[str, Any]) -> None:
    """The description goes last, since a folder is read again when that changes."""
    for path in files:
        with replacing(description.with_name(path.name)) as scratch:
            shutil.copyfile(path, scratch)
    with replacing(description) as scratch:
        scratch.write_text(json.dumps(facts, indent=1) + "\n", encoding="utf-8")


def train(run: Run, out: Path, latent: bool = True) -> dict[str, Any]:
    """Export to `out`, and return what its motion.json says. Without `latent` it is the baseline that has no VAE."""
    vae, grasp_seconds = _grasp_vae(run) if latent else (None, 0.0)
    tables = run.tables(partial(motion_rows, vae), f"{vae.name}/motion-rows" if vae else "motion-rows")
    folder, preset = run.folder("motion", run.preset, latent), run.preset
    course = Course("motion", folder, preset.motion_steps, preset.learning_rate, run.seed, run.device)
    seconds = train_motion(tables, preset, course, folder)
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
        for path in made.iterdir()
        if path.suffix in (".onnx", ".npz", ".png")
    ]
    publish(files, out / "motion.json", facts)
    return facts
