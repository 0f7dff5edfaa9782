"""The photo half of `handful evaluate`."""

from __future__ import annotations

import argparse
import sys
from itertools import product
from pathlib import Path
from typing import Any

from ..engine.errors import HandfulError
from ..engine.formats import MESH_FORMATS, Convention, listed
from .console import muted

ROWS = ("product", "best", "raw", "baseline", "noise")


def run(arguments: argparse.Namespace) -> dict[str, Any]:
    from ..engine.metrics.photo_table import mean_rows
    from ..engine.metrics.photo_trials import PhotoTrial
    from ..engine.metrics.photo_views import read_prop, view_of

    convention, models = Convention(arguments.up, arguments.units), list(dict.fromkeys(arguments.models or [None]))
    for folder in filter(None, models):
        if not folder.is_dir():
            raise HandfulError(f"There is no folder of models at {folder}.")
    cases = list(product(_meshes(arguments.photo), range(arguments.views)))
    rows: list[dict[str, Any]] = []
    skipped = []
    for number, (path, seed) in enumerate(cases, 1):
        case, heading = {"mesh": str(path), "view": seed}, f"{number}/{len(cases)} {path.name}, view {seed}"
        try:
            with muted(arguments.verbose):
                view = view_of(read_prop(path, convention), seed)
        except HandfulError as error:
            skipped.append({**case, "reason": str(error)})
            print(f"{heading}: skipped. {error}", file=sys.stderr)
            continue
        scored = [case | row for row in PhotoTrial(view, seed, models[0]).rows(arguments.rows, models)]
        print(f"{heading}: F-10 {scored[0]['f10']:.2f}", file=sys.stderr)
        rows += scored
    if not rows:
        raise HandfulError("No mesh could be shown in a hand, so check their size with --units.")
    return {"rows": mean_rows(rows), "views": rows, "skipped": skipped}


def summary(result: dict[str, Any]) -> str:
    from ..engine.metrics.photo_table import format_table

    skipped = f"\nViews skipped: {len(result['skipped'])}" if result["skipped"] else ""
    return format_table(result["rows"]) + skipped


def _meshes(path: Path) -> list[Path]:
    if not path.exists():
        raise HandfulError(f"There is no folder of meshes at {path}.")
    files = sorted(path.glob("[!.]*")) if path.is_dir() else [path]
    meshes = [file for file in files if file.suffix.lower() in MESH_FORMATS]
    if not meshes:
        raise HandfulError(f"{path} has no meshes, so give a folder of {listed(MESH_FORMATS, 'or')} files.")
    return meshes
