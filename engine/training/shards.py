"""Tables of training examples, worked out from a corpus in parallel and kept on disk in shards."""

from __future__ import annotations

import hashlib
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from joblib import Parallel, delayed
from torch import Tensor
from tqdm import tqdm

from ..arrays import Array
from ..files import replacing
from .recording import Recordings, load_recordings

SHARD = 200  # corpus files
HELD_OUT = 25  # one corpus file in so many is kept out of training, to watch for overfitting

Rows = Callable[[Recordings, np.random.Generator], list[dict[str, Array]]]
Table = dict[str, Tensor]


def _joined(parts: Sequence[dict[str, Array]]) -> dict[str, Array]:
    names = dict.fromkeys(name for part in parts for name in part)
    return {name: np.concatenate([part[name] for part in parts if name in part]) for name in names}


def _shard(rows: Rows, paths: Sequence[Path], folder: Path) -> dict[str, Array]:
    stamp = "".join(f"{path.parent.name}/{path.name} {path.stat().st_size}" for path in paths)
    cache = folder / f"{hashlib.sha1(stamp.encode(), usedforsecurity=False).hexdigest()}.npz"
    if cache.exists():
        with np.load(cache) as file:
            return dict(file)
    seeded = ((load_recordings(path), np.random.default_rng(zlib.crc32(path.name.encode()))) for path in paths)
    table = _joined([part for recorded, rng in seeded for part in rows(recorded, rng)])
    with replacing(cache) as scratch:
        np.savez(scratch, **table)  # type: ignore[arg-type]
    return table


def split(paths: Sequence[Path]) -> tuple[list[Path], list[Path]]:
    """Return the paths to train on, and those that are held out."""
    return [path for number, path in enumerate(paths) if number % HELD_OUT], list(paths[::HELD_OUT])


def table_of(rows: Rows, paths: Sequence[Path], folder: Path, workers: int, device: torch.device) -> Table:
    """Return the examples that `rows` makes of the files. `folder` caches them, so it must change if `rows` does."""
    folder = folder.absolute()  # a cluster's workers stand elsewhere
    jobs = [delayed(_shard)(rows, paths[first : first + SHARD], folder) for first in range(0, len(paths), SHARD)]
    shards = list(tqdm(Parallel(workers, return_as="generator")(jobs), "Examples", len(jobs), leave=False))
    return as_table(shards, device)


def as_table(rows: Sequence[dict[str, Array]], device: torch.device) -> Table:
    return {name: torch.from_numpy(values).to(device) for name, values in _joined(rows).items()}
