"""Fill a folder with sittings, on several cores. A second run goes on where the first one stopped."""

from __future__ import annotations

from pathlib import Path

from joblib import Parallel, delayed
from tqdm import tqdm

from ..recording import save_sitting
from .sitting import sitting


def _record(files: tuple[Path, ...], seed: int, number: int, path: Path) -> int:
    made = sitting(files, seed, number)
    save_sitting(made, path)
    return len(made.recordings)


def build_corpus(folder: Path, files: tuple[Path, ...], count: int, seed: int, workers: int) -> list[Path]:
    """The paths of `count` sittings. Each depends only on its number, the seed and the meshes in `files`."""
    paths = [folder / f"{number:06}.npz" for number in range(count)]
    jobs = [delayed(_record)(files, seed, number, path) for number, path in enumerate(paths) if not path.exists()]
    clips = 0
    with tqdm(desc="Corpus", unit=" props", total=count, initial=count - len(jobs), disable=not jobs) as bar:
        for made in Parallel(workers, return_as="generator_unordered", batch_size=1)(jobs):
            clips += made
            bar.set_postfix_str(f"{clips} new clips", refresh=False)
            bar.update()
    return paths
