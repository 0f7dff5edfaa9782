"""Gathering all that a run learns from, as files of recordings."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from joblib import Parallel, delayed
from tqdm import tqdm

from ..errors import HandfulError
from ..formats import MESH_FORMATS, listed
from .corpus.build import build_corpus
from .readers import ReadJob, read_clips, read_dexycb, read_grab
from .recording import save_recordings
from .shards import split


@dataclass(frozen=True)
class Sources:
    synthetic: int  # how many props the scripted source animates
    props: tuple[Path, ...] = ()  # folders of meshes, for it to use beside the procedural ones
    clips: tuple[Path, ...] = ()
    grab: Path | None = None
    dexycb: Path | None = None
    mano: Path | None = None


@dataclass(frozen=True)
class Dataset:
    training: list[Path]
    held_out: list[Path]
    synthetic: bool  # all of it
    skipped: tuple[str, ...]  # why, for each file that could not be used


def digest(*things: object) -> str:
    """Return a short name for a folder whose contents follow from these things."""
    return hashlib.sha1(repr(things).encode(), usedforsecurity=False).hexdigest()[:12]


def _is_mesh(path: Path) -> bool:
    """Return whether a file is a mesh, and not the hidden "._" twin that macOS leaves beside it."""
    return path.suffix.lower() in MESH_FORMATS and not path.name.startswith("._")


def mesh_files(folders: Iterable[Path]) -> tuple[Path, ...]:
    files: list[Path] = []
    for folder in folders:
        found = sorted(filter(_is_mesh, folder.glob("*")), key=Path.as_posix)  # the same order on Windows
        if not found:
            raise HandfulError(f"There is no {listed(MESH_FORMATS, 'or')} file in {folder}.")
        files += found
    return tuple(files)


def synthetic_corpus(files: tuple[Path, ...], count: int, seed: int, cache: Path, workers: int) -> list[Path]:
    name = digest(seed, [(path.name, path.stat().st_size) for path in files])
    return build_corpus(cache / f"corpus-{name}", files, count, seed, workers)


def _convert(job: ReadJob, path: Path) -> str | None:
    try:
        save_recordings(job.load(), path)
    except HandfulError as error:
        return str(error)
    return None


def gather(sources: Sources, seed: int, cache: Path, workers: int) -> Dataset:
    files, cache = mesh_files(sources.props), cache.absolute()  # a cluster's workers stand elsewhere
    readers = [read_clips(folder.absolute(), sources.mano and sources.mano.absolute()) for folder in sources.clips]
    readers += [read_grab(sources.grab.absolute())] if sources.grab else []
    mano = sources.mano and sources.mano.absolute()
    readers += [read_dexycb(sources.dexycb.absolute(), mano)] if sources.dexycb else []
    jobs = {cache / "recorded" / f"{job.key}.npz": job for job in chain(*readers)}
    fresh = [delayed(_convert)(job, path) for path, job in jobs.items() if not path.exists()]
    reasons = tqdm(Parallel(workers, return_as="generator")(fresh), "Reading", len(fresh), disable=not fresh)
    skipped = tuple(filter(None, reasons))
    usable = [path for path in jobs if path.exists()]
    if readers and not usable:
        raise HandfulError(f"None of the recorded motion could be used. {skipped[0]}")

    made = synthetic_corpus(files, sources.synthetic, seed, cache, workers)
    training, held_out = split(made + [path for path in usable if not jobs[path].held_out])
    if not training:
        raise HandfulError("There is too little to learn from: give more clips, or let there be synthetic ones.")
    return Dataset(training, held_out + [path for path in usable if jobs[path].held_out], not usable, skipped)
