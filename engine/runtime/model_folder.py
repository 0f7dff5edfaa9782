"""A folder that `handful train` exported: its description, and its networks, which are loaded once."""

from __future__ import annotations

import json
from collections.abc import Callable, Hashable
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from ..errors import HandfulError
from ..files import reading
from ..libraries import LibraryError, loading_libraries

ASSETS = Path(__file__).parents[2] / "assets"

Loaded = TypeVar("Loaded")


def load_folder(
    kind: str, formats: range, folder: str | Path | None, build: Callable[[Path, dict[str, Any]], Loaded]
) -> Loaded:
    """Return what `build` makes of a folder and its KIND.json. None is the bundled one.

    A folder is read again once something new has been exported to it.
    """
    description = (ASSETS / kind if folder is None else Path(folder)) / f"{kind}.json"
    if not description.is_file():
        raise HandfulError(f"There are no {kind} models in {description.parent}: choose a folder that training wrote.")
    return _loaded(description, formats, build, description.stat().st_mtime)


@lru_cache(4)
def _loaded(description: Path, formats: range, build: Any, exported: Hashable) -> Any:
    folder = description.parent
    with reading(description, f"a description of {description.stem} models"):
        facts = json.loads(description.read_text(encoding="utf-8"))
        if facts["format"] not in formats:
            raise HandfulError(f"The models in {folder} are for another version of Handful, so train them again.")
    try:
        with loading_libraries():
            return build(folder, facts)
    except LibraryError:
        raise
    except Exception as error:  # onnxruntime has a type of its own for each way that a file can be wrong
        raise HandfulError(f"A file of the models in {folder} is missing or damaged, so export them again.") from error
