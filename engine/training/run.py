"""What every training run has: its data, its cache, and a folder to publish to."""

from __future__ import annotations

import json
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from ..errors import HandfulError
from ..files import replacing
from .shards import Rows, Table, table_of
from .sources import Dataset, digest


@dataclass(frozen=True)
class Run:
    """One training run. If it is started again with the same values, it goes on from its checkpoints."""

    data: Dataset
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
        """Return the cache folder for these settings, as an absolute path that a cluster's workers can read."""
        key = digest([path.parts[-2:] for path in self.data.training], self.seed, settings)
        return self.cache.absolute() / f"{name}-{key}"


def publish(files: list[Path], description: Path, facts: dict[str, Any]) -> None:
    """Copy a model's files and write its description: last, since a folder is reloaded when that changes."""
    for path in files:
        with replacing(description.with_name(path.name)) as scratch:
            shutil.copyfile(path, scratch)
    with replacing(description) as scratch:
        scratch.write_text(json.dumps(facts, indent=1) + "\n", encoding="utf-8")
