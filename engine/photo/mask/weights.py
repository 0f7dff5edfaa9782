"""The weights of SAM and of the classifier, which are not bundled: where they are, and fetching them."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import requests
from platformdirs import user_cache_path

from ...errors import HandfulError
from ...files import PathLike, reading, writing
from . import hub

if TYPE_CHECKING:
    from ...request import Progress

FILE = "model.safetensors"  # of every model on the hub


@dataclass(frozen=True)
class Weights:
    model: str
    revision: str
    size: int
    sha256: str
    file: str  # its name on this machine


SAM = Weights(
    "facebook/sam2.1-hiera-tiny",
    "de431c4043854a71d8101e17995dfe596bf101a5",
    155_908_064,
    "48c14467e5cf9e51870511feb72c89688e82dd74523142c0538b663e193ac2a7",
    FILE,
)
CLASSIFIER = Weights(
    "timm/resnet50.a1_in1k",
    "767268603ca0cb0bfe326fa87277f19c419566ef",
    102_469_840,
    "773525d5821de224f8f30c33377b7a795d7863e08522698200d3217d3f2a41bb",
    "resnet50.a1_in1k.safetensors",
)


class MissingWeights(HandfulError):
    """SAM is needed, and its weights are not on this machine."""


def cache_root() -> Path:
    return Path(os.environ.get("HANDFUL_CACHE") or user_cache_path("handful", appauthor=False))


def cache_folder() -> Path:
    return Path(cache_root(), SAM.model.partition("/")[2])


def find_weights(folder: PathLike | None = None) -> Path | None:
    """Return SAM's file from the user's folder or a cache, without reading it. `folder` may be the file itself."""
    return next((path for path in _places(SAM, folder) if path.is_file()), None)


def require_weights(folder: PathLike | None = None) -> Path:
    """Return SAM's file, or raise MissingWeights if it is absent or its checksum is wrong."""
    if path := _find_intact(SAM, folder):
        return path
    if path := find_weights(folder):
        raise MissingWeights(f"{path} is damaged or is not {SAM.model}, so download it again (`handful fetch`).")
    raise MissingWeights("SAM's weights are missing, so download them (`handful fetch`) or give a mask.")


def find_classifier(folder: PathLike | None = None) -> Path | None:
    """Return the classifier's file, if it is whole: from the user's folder, beside SAM's file, or from a cache."""
    return _find_intact(CLASSIFIER, folder)


def fetch_weights(progress: Progress | None = None, folder: Path | None = None) -> Path:
    """Download what this machine lacks, into `folder` or else a cache, and return SAM's file.

    To cancel, raise from `progress`. The next call goes on from where this one stopped.
    """
    missing = [weights for weights in (SAM, CLASSIFIER) if not _find_intact(weights, folder)]
    if missing and folder:  # a classifier in this folder is found only by way of SAM's file beside it
        missing = [weights for weights in (SAM, CLASSIFIER) if not _is_intact(folder / weights.file, weights)]
    done, total = 0, sum(weights.size for weights in missing)
    for weights in missing:
        for size in _download(weights, _destination(weights, folder)):
            if progress:
                progress((done + size) / total, f"Downloading {weights.model}")
        done += weights.size
    return require_weights(folder)


def _places(weights: Weights, folder: PathLike | None) -> Iterator[Path]:
    """Yield each path at which the file may be, the user's own choice first."""
    if folder:
        chosen = Path(folder).expanduser()
        yield chosen / weights.file
        yield chosen if weights is SAM else chosen.parent / weights.file
    yield cache_folder() / weights.file
    if hub.chosen_cache() or not os.environ.get("HANDFUL_CACHE"):
        yield from sorted(hub.snapshots(weights.model).glob(f"*/{FILE}"))


def _find_intact(weights: Weights, folder: PathLike | None) -> Path | None:
    return next((path for path in _places(weights, folder) if _is_intact(path, weights)), None)


def _destination(weights: Weights, folder: Path | None) -> Path:
    if hub.chosen_cache() and not (folder or os.environ.get("HANDFUL_CACHE")):
        return hub.snapshots(weights.model) / weights.revision / FILE
    return (folder or cache_folder()) / weights.file


def _download(weights: Weights, path: Path) -> Iterator[int]:
    """Yield the count of bytes so far. They gather in a .part file, which becomes `path` once it is proved whole."""
    by_hand = f"or save its {FILE} as {path}"
    if hub.is_offline():
        raise HandfulError(
            f"{weights.model} is not on this machine and HF_HUB_OFFLINE is set, so unset that, {by_hand}."
        )
    part = path.with_name(f"{path.name}.part")
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        for _ in range(2 if part.exists() else 1):  # an earlier part may be what is wrong
            try:
                yield from hub.download(weights.model, weights.revision, FILE, weights.size, part)
            except requests.RequestException as error:
                cause = "" if error.response is None else f" with HTTP status {error.response.status_code}"
                raise HandfulError(
                    f"The download of {weights.model} failed{cause}, so check the connection and try again, {by_hand}."
                ) from error
            with suppress(FileNotFoundError):  # another process has finished the same download
                if _is_intact(part, weights):
                    part.replace(path)
                else:
                    part.unlink()
            if _is_intact(path, weights):
                return
    raise HandfulError(f"The weights of {weights.model} arrived damaged, so download them again.")


def _is_intact(path: Path, weights: Weights) -> bool:
    if not path.is_file():
        return False
    status = path.stat()
    return status.st_size == weights.size and _digest(path, status.st_mtime_ns) == weights.sha256


@lru_cache(maxsize=4)
def _digest(path: Path, _modified: int) -> str:
    with reading(path, "a network's weights"), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
