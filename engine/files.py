"""Reading and writing the user's files without tracebacks or half-written results."""

from __future__ import annotations

import io
import os
import time
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

from .errors import HandfulError
from .libraries import loading_libraries

PathLike = str | os.PathLike[str]
IN_USE = (5, 32)  # Windows' codes for a file that another program has open
SPARE_BYTES = 1 << 16
PAUSES = (0.02, 0.1, 0.4)  # seconds


@contextmanager
def reading(path: Path, kind: str) -> Iterator[None]:
    """Turn whatever goes wrong while parsing `path` into one sentence. `kind` is what it should be, as in "a clip"."""
    if not path.is_file():
        raise HandfulError(f"There is no file at {path}.")
    try:
        with loading_libraries():
            yield
    except HandfulError:
        raise
    except PermissionError as error:
        raise HandfulError(f"There is no permission to read {path}.") from error
    except FileNotFoundError as error:
        raise HandfulError(f"{path.name} refers to another file that is not beside it.") from error
    except Exception as error:  # parsers raise every type there is on a damaged file
        raise HandfulError(f"{path.name} is damaged, cut short or not {kind}.") from error


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn whatever the system has against writing `path` into one sentence."""
    try:
        yield
    except OSError as error:
        reason = error.strerror.lower().rstrip(".") if error.strerror else error
        hint = ", so close any program that has it open" if getattr(error, "winerror", None) in IN_USE else ""
        raise HandfulError(f"Cannot write {path}: {reason}{hint}.") from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` once the block has ended well.

    It lies in the same folder, so the move is atomic and relative paths inside the file stay right.
    """
    scratch = path.with_name(f"{_scratch_prefix(path)}-{uuid4().hex[:8]}{path.suffix.lower()}")
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield scratch
            confirm_whole(scratch)
            _move(scratch, path)
        finally:
            with suppress(OSError):  # which would hide the first error
                scratch.unlink()


def confirm_whole(path: Path) -> None:
    """Raise OSError if there is no room for a file to grow. Some of Blender's writers do not say that they ran out."""
    with path.open("r+b", buffering=0) as file:
        size = file.seek(0, os.SEEK_END)
        try:
            for _ in range(2):  # the first write may only be cut short
                file.write(bytes(SPARE_BYTES))
        finally:
            file.truncate(size)


def save_arrays(path: Path, arrays: Mapping[str, Any]) -> None:
    """Write an .npz. It is packed in memory, since numpy leaves a zip open that it could not finish."""
    import numpy as np

    np.savez_compressed(packed := io.BytesIO(), **arrays)
    with replacing(path) as scratch:
        scratch.write_bytes(packed.getvalue())


def discard_unfinished(paths: Iterable[Path]) -> None:
    """Remove the scratch files that a killed process left while it was replacing these files."""
    wanted = {(path.parent, _scratch_prefix(path)) for path in paths}
    for folder in {folder for folder, _ in wanted}:
        with suppress(OSError):
            for scratch in folder.glob(".handful-*"):
                if (folder, scratch.name.rpartition("-")[0]) in wanted:
                    scratch.unlink()


def _scratch_prefix(path: Path) -> str:
    """Short, since a path on Windows ends at 260 characters."""
    return f".handful-{zlib.crc32(os.fsencode(path.name)):08x}"


def _move(scratch: Path, path: Path) -> None:
    """Windows moves no file that is open, and a virus scanner or an indexer opens each new one for a moment."""
    for pause in PAUSES:
        with suppress(PermissionError):
            scratch.replace(path)
            return
        time.sleep(pause)
    scratch.replace(path)
