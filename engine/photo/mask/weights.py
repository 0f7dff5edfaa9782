"""The weights of SAM and of the classifier, which are not bundled: where they are, and fetching them."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import requests
from platformdirs import user_cache_path

from ...errors import HandfulError
from ...files import PathLike, reading, replacing

if TYPE_CHECKING:
    from ...request import Progress

FILE = "model.safetensors"  # of every model on the hub
HUB = "https://huggingface.co"
PATIENCE = 60  # seconds of silence from the server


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


def cache_folder() -> Path:
    root = os.environ.get("HANDFUL_CACHE") or user_cache_path("handful", appauthor=False)
    return Path(root, SAM.model.partition("/")[2])


def find_weights(folder: PathLike | None = None) -> Path | None:
    """SAM's file in the user's folder, or else in the cache. `folder` may be the file itself."""
    chosen = [Path(folder).expanduser(), Path(folder).expanduser() / FILE] if folder else []
    return next((path for path in [*chosen, cache_folder() / FILE] if path.is_file()), None)


def require_weights(folder: PathLike | None = None) -> Path:
    """As `find_weights`, for a file that must be there and be the right one."""
    path = find_weights(folder)
    if path is None:
        raise MissingWeights("SAM's weights are missing, so download them (`handful fetch`) or give a mask.")
    if not _is_intact(path, SAM):
        raise MissingWeights(f"{path} is damaged or is not {SAM.model}, so download it again (`handful fetch`).")
    return path


def find_classifier(folder: PathLike | None = None) -> Path | None:
    """The classifier's file, if it is whole: in the user's folder, beside the file of SAM's, or else in the cache."""
    chosen = [Path(folder).expanduser(), Path(folder).expanduser().parent] if folder else []
    paths = (place / CLASSIFIER.file for place in [*chosen, cache_folder()])
    return next((path for path in paths if _is_intact(path, CLASSIFIER)), None)


def fetch_weights(progress: Progress | None = None, folder: Path | None = None) -> Path:
    """Download what `folder` or the cache lacks, and return SAM's file. To cancel, raise from `progress`."""
    folder, done = folder or cache_folder(), 0
    missing = [weights for weights in (SAM, CLASSIFIER) if not _is_intact(folder / weights.file, weights)]
    for weights in missing:
        with replacing(folder / weights.file) as scratch:
            with scratch.open("wb") as file:
                for chunk in _download(weights, folder):
                    done += file.write(chunk)
                    if progress:
                        progress(min(done / sum(each.size for each in missing), 1), f"Downloading {weights.model}")
            if not _is_intact(scratch, weights):
                raise HandfulError(f"The weights of {weights.model} arrived damaged, so download them again.")
    return folder / SAM.file


def _download(weights: Weights, folder: Path) -> Iterator[bytes]:
    url = f"{os.environ.get('HF_ENDPOINT') or HUB}/{weights.model}/resolve/{weights.revision}/{FILE}"
    try:
        with requests.get(url, stream=True, timeout=PATIENCE) as response:
            response.raise_for_status()
            yield from response.iter_content(2**20)
    except requests.RequestException as error:
        raise HandfulError(
            f"The download of {weights.model} failed, so check the connection and try again, or save its {FILE} as "
            f"{folder / weights.file}."
        ) from error


def _is_intact(path: Path, weights: Weights) -> bool:
    if not path.is_file():
        return False
    status = path.stat()
    return status.st_size == weights.size and _digest(path, status.st_mtime_ns) == weights.sha256


@lru_cache(maxsize=4)
def _digest(path: Path, _modified: int) -> str:
    with reading(path, "a network's weights"), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
