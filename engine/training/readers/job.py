"""The job of reading one recorded sequence, which can be sent to another process."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ...errors import HandfulError
from ...files import PathLike
from ..recording import Recordings

LONGEST_STEM = 80


@dataclass(frozen=True)
class ReadJob:
    key: str  # unique, and safe as a file name
    held_out: bool  # its object is in the test split
    name: str  # its path within the folder that was read
    convert: Callable[[], Recordings]

    def load(self) -> Recordings:
        """Return the recordings, or raise a HandfulError that starts with the job's name."""
        try:
            return self.convert()
        except HandfulError as error:
            raise HandfulError(f"{self.name}: {error}") from error


def key_of(source: str, name: str, contents: bytes = b"") -> str:
    """Return a key that is safe as a file name. Its digest keeps apart names that would otherwise become one."""
    digest = hashlib.sha1(ascii(name).encode() + contents, usedforsecurity=False).hexdigest()[:10]
    stem = re.sub(r"[^a-z0-9_]+", "-", name.lower().removesuffix(".npz"))[-LONGEST_STEM:]
    return f"{source}-{stem}-{digest}"


def files_in(folder: PathLike, pattern: str, expected: str) -> list[Path]:
    """Return the matching files in order, without hidden ones such as those that macOS adds to an archive."""
    folder = Path(folder)
    if not folder.is_dir():
        raise HandfulError(f"There is no folder at {folder}, where {expected} were expected.")
    paths = [
        path for path in folder.glob(pattern) if not any(p.startswith(".") for p in path.relative_to(folder).parts)
    ]
    if not paths:
        raise HandfulError(f"Nothing in {folder} can be read: {expected} were expected.")
    return sorted(paths, key=Path.as_posix)
