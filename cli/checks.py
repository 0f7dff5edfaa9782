"""Refusing numbers and file names that cannot work, before any slow step."""

from __future__ import annotations

import argparse
import math
from collections.abc import Collection, Iterable
from importlib.util import find_spec
from pathlib import Path

from ..engine.errors import HandfulError
from ..engine.formats import check_suffix


def number(text: str) -> float:
    if not math.isfinite(value := float(text)):
        raise ValueError(text)
    return value


def positive_number(text: str) -> float:
    if (value := number(text)) <= 0:
        raise argparse.ArgumentTypeError(f"must be more than 0, not {text}")
    return value


def check_output(path: Path | None, formats: Collection[str], inputs: Iterable[Path | None]) -> None:
    if path:
        check_suffix(path, formats, "write")
        if path.exists() and any(given and given.exists() and path.samefile(given) for given in inputs):
            raise HandfulError(f"{path} is the input, so give the output another name.")


def needs_blender(paths: Iterable[Path | None]) -> bool:
    """Return whether any of these files, which need Blender, is asked for. Refuses them if there is no bpy."""
    first = next(filter(None, paths), None)
    if first and not find_spec("bpy"):
        raise HandfulError(f"{first.name} needs Blender's Python module: run `pip install bpy` on Python 3.11 or 3.13.")
    return first is not None


def suffix_of(path: Path | None) -> str:
    return path.suffix.lower() if path else ""
