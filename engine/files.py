"""Reading and writing the user's files without tracebacks or half-written results."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from .errors import HandfulError

PathLike = str | os.PathLike[str]


@contextmanager
def reading(path: Path, kind: str) -> Iterator[None]:
    """Turn whatever goes wrong while parsing `path` into one sentence. `kind` is what it should be, as in "a clip"."""
    if not path.is_file():
        raise HandfulError(f"There is no file at {path}.")
    try:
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
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` once the block has ended well.

    It lies in the same folder, so the move is atomic and relative paths inside the file stay right.
    """
    scratch = path.with_name(f".handful-{uuid4().hex}{path.suffix.lower()}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield scratch
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise HandfulError(f"Cannot write {path}: {error.strerror.lower() if error.strerror else error}.") from error
