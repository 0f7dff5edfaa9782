"""Filling a folder with recordings, on several cores. A second run goes on where the first one stopped."""

from __future__ import annotations

import threading
from pathlib import Path

from joblib import Parallel, delayed
from tqdm import tqdm

from ...errors import HandfulError
from ..recording import save_recordings
from .recorder import record_scenario

_ENGINE = threading.Lock()  # a Dask worker may have several threads, and the engine's memory of props is for one


def _record(files: tuple[Path, ...], seed: int, number: int, path: Path) -> tuple[Path, int]:
    with _ENGINE:
        made = record_scenario(files, seed, number)
    save_recordings(made, path)
    return path, len(made.recordings)


def build_corpus(folder: Path, files: tuple[Path, ...], count: int, seed: int, workers: int) -> list[Path]:
    """Return the paths of `count` files of recordings. Each depends only on its number, the seed and `files`."""
    folder, files = folder.absolute(), tuple(map(Path.absolute, files))  # a cluster's workers stand elsewhere
    paths = [folder / f"{number:06}.npz" for number in range(count)]
    jobs = [delayed(_record)(files, seed, number, path) for number, path in enumerate(paths) if not path.exists()]
    clips = 0
    with tqdm(desc="Corpus", unit=" props", total=count, initial=count - len(jobs), disable=not jobs) as bar:
        for path, made in Parallel(workers, return_as="generator_unordered", batch_size=1)(jobs):
            if not path.exists():
                raise HandfulError(f"A worker wrote {path}, but it is not here: give a --cache that all machines see.")
            clips += made
            bar.set_postfix_str(f"{clips} new clips", refresh=False)
            bar.update()
    return paths
