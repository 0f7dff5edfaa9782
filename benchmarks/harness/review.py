"""Scoring, judging and picturing saved scenes, in processes of their own so that none of it is measured."""

from __future__ import annotations

import importlib.util
import multiprocessing
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from types import ModuleType

import bpy

from handful.cli.console import reserve_stdout

from .props import PROP
from .trials import Row

Reviewer = Callable[[Row], None]  # looks at the open scene, and writes in its row


@contextmanager
def blender_pool(processes: int, start: Callable[[], object] | None = None) -> Iterator[ProcessPoolExecutor]:
    """Yield new processes that can use bpy. Each runs `start` first, which by default silences Blender."""
    context = multiprocessing.get_context("spawn")
    # A child inherits sys.path, and with Blender's own scripts on it would import their `bpy` instead of the module.
    path, blender = sys.path, bpy.utils.resource_path("LOCAL")
    sys.path = [entry for entry in path if not entry.startswith(blender)]
    try:
        with ProcessPoolExecutor(processes, context, start or partial(reserve_stdout, False)) as pool:
            yield pool
    finally:
        sys.path = path


def review(rows: list[Row], reviewers: Sequence[Reviewer], processes: int) -> list[Row]:
    if not reviewers:
        return rows
    with blender_pool(processes) as pool:
        return list(pool.map(partial(_review, reviewers), rows))


def _review(reviewers: Sequence[Reviewer], row: Row) -> Row:
    if row.scene:
        bpy.ops.wm.open_mainfile(filepath=str(row.scene), load_ui=False, use_scripts=False)
        for reviewer in reviewers:
            reviewer(row)
    return row


def score(scorer: Path, row: Row) -> None:
    """Ask a module with `read_scene(prop_name)` and `score(clip)`, whose result lists its `faults` among figures."""
    module = _module(scorer)
    figures = dict(module.score(module.read_scene(PROP)))
    row.faults["scorer"] = [f"{name} {figures.get(name, '')}".strip() for name in figures.pop("faults")]
    row.figures["scorer"] = figures


@cache
def _module(path: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location("outside_scorer", path)
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
