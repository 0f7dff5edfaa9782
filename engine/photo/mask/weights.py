"""SAM's weights, which are not bundled: where they are, and fetching them from their makers."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import requests
from platformdirs import user_cache_path

from ...errors import HandfulError
from ...files import PathLike, reading, replacing

if TYPE_CHECKING:
    from ...request import Progress

MODEL = "facebook/sam2.1-hiera-tiny"
REVISION = "de431c4043854a71d8101e17995dfe596bf101a5"
FILE = "model.safetensors"
SIZE = 155_908_064
SHA256 = "48c14467e5cf9e51870511feb72c89688e82dd74523142c0538b663e193ac2a7"
HUB = "https://huggingface.co"
PATIENCE = 60  # seconds of silence from the server


class MissingWeights(HandfulError):
    """SAM is needed, and its weights are not on this machine."""


def cache_folder() -> Path:
    root = os.environ.get("HANDFUL_CACHE") or user_cache_path("handful", appauthor=False)
    return Path(root, MODEL.partition("/")[2])


def find_weights(folder: PathLike | None = None) -> Path | None:
    """The file in the user's folder, or else in the cache. `folder` may be the file itself."""
    chosen = [Path(folder).expanduser(), Path(folder).expanduser() / FILE] if folder else []
    return next((path for path in [*chosen, cache_folder() / FILE] if path.is_file()), None)


def require_weights(folder: PathLike | None = None) -> Path:
    """As `find_weights`, for a file that must be there and be the right one."""
    path = find_weights(folder)
    if path is None:
        raise MissingWeights("SAM's weights are missing, so download them (`handful fetch`) or give a mask.")
    if not _is_intact(path):
        raise MissingWeights(f"{path} is damaged or is not {MODEL}, so download it again (`handful fetch`).")
    return path


def fetch_weights(progress: Progress | None = None, folder: Path | None = None) -> Path:
    """Download the file into `folder` or the cache, unless it is there. To cancel, raise from `progress`."""
    path = (folder or cache_folder()) / FILE
    if path.is_file() and _is_intact(path):
        return path
    with replacing(path) as scratch:
        with scratch.open("wb") as file:
            for chunk in _download():
                file.write(chunk)
                if progress:
                    progress(min(file.tell() / SIZE, 1), "Downloading SAM's weights")
        if not _is_intact(scratch):
            raise HandfulError("SAM's weights arrived damaged, so download them again.")
    return path


def _download() -> Iterator[bytes]:
    url = f"{os.environ.get('HF_ENDPOINT') or HUB}/{MODEL}/resolve/{REVISION}/{FILE}"
    try:
        with requests.get(url, stream=True, timeout=PATIENCE) as response:
            response.raise_for_status()
            yield from response.iter_content(2**20)
    except requests.RequestException as error:
        raise HandfulError(
            f"The download of {MODEL} failed, so check the connection and try again, or put its {FILE} in "
            f"{cache_folder()}."
        ) from error


def _is_intact(path: Path) -> bool:
    status = path.stat()
    return status.st_size == SIZE and _digest(path, status.st_mtime_ns) == SHA256


@lru_cache(maxsize=4)
def _digest(path: Path, _modified: int) -> str:
    with reading(path, "SAM's weights"), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
