"""Measure clips with LatentHOI's metrics, or reconstructions with D-SCo's."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..engine.errors import HandfulError
from ..engine.formats import METRES_PER_UNIT, TURN_TO_Z_UP, Convention
from . import evaluate_photo
from .console import muted

if TYPE_CHECKING:
    from ..engine.metrics.motion_pairs import Pair
    from ..engine.metrics.motion_trials import Trial
    from ..engine.request import SourceChoice

SOURCES = ("auto", "learned", "scripted", "raw")
DEFAULT_SOURCES: tuple[SourceChoice, ...] = ("raw", "auto", "scripted")


def count(text: str) -> int:
    if (value := int(text)) < 1:
        raise argparse.ArgumentTypeError(f"must be 1 or more, not {text}")
    return value


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = '%(prog)s (MESH "PROMPT" | PAIRS.csv | --photo MESH_FOLDER) [options]'
    add = parser.add_mutually_exclusive_group(required=True).add_argument
    add("file", nargs="?", type=Path, metavar="MESH", help="an OBJ, PLY, STL or glTF file, or a CSV of pairs")
    add("--photo", type=Path, metavar="MESH_FOLDER", help="reconstruct views of these meshes, or of one, in a hand")
    add = parser.add_argument
    add("prompt", nargs="?", metavar="PROMPT", help='what the hands do, such as "pick up the mug"')
    add(
        "--models",
        type=Path,
        nargs="+",
        action="extend",
        metavar="DIR",
        help="a folder that `handful train` exported (default: the bundled ones); with --photo, each gets a raw row",
    )

    add = parser.add_argument_group("the clips").add_argument
    add("--takes", type=count, default=2, metavar="N", help="clips for each pair, from seed 0; SD needs 2 (default: 2)")
    add(
        "--source",
        nargs="+",
        action="extend",
        choices=SOURCES,
        metavar="SOURCE",
        help=f"one or more of {', '.join(SOURCES)} (default: {' '.join(DEFAULT_SOURCES)})",
    )

    add = parser.add_argument_group("the reconstructions").add_argument
    add("--views", type=count, default=2, metavar="N", help="grasps and cameras for each mesh (default: 2)")
    rows = evaluate_photo.ROWS
    add("--rows", nargs="+", choices=rows, default=rows, metavar="ROW", help=f"of {', '.join(rows)} (default: all)")

    add = parser.add_argument_group("the meshes").add_argument
    add("--up", type=str.lower, choices=TURN_TO_Z_UP, help="the axis that points up (default: the format's)")
    add("--units", type=str.lower, choices=METRES_PER_UNIT, help="the length of one unit (default: m)")


def run(arguments: argparse.Namespace) -> dict[str, Any]:
    return evaluate_photo.run(arguments) if arguments.photo else _run_clips(arguments)


def summary(result: dict[str, Any]) -> str:
    from ..engine.metrics.motion_table import format_table

    return format_table(result["sources"]) if "sources" in result else evaluate_photo.summary(result)


def _run_clips(arguments: argparse.Namespace) -> dict[str, Any]:
    from ..engine.metrics.motion_table import clip_row, source_rows
    from ..engine.metrics.motion_trials import run_trials

    models, *others = arguments.models or [None]
    if others:
        raise HandfulError("Clips are measured with one folder of models at a time, so give only one.")
    convention = Convention(arguments.up, arguments.units)
    with muted(arguments.verbose):
        pairs = _pairs(arguments.file, arguments.prompt, convention)
    sources = list(dict.fromkeys(arguments.source or DEFAULT_SOURCES))
    total = len(pairs) * len(sources) * arguments.takes
    pending = run_trials(pairs, sources, arguments.takes, models, convention)
    trials = []
    for number in range(1, total + 1):
        with muted(arguments.verbose):
            trials.append(next(pending))
        print(f"{number}/{total} {_progress(trials[-1])}", file=sys.stderr)
    return {"sources": source_rows(trials), "clips": [clip_row(trial) for trial in trials]}


def _pairs(path: Path, prompt: str | None, convention: Convention) -> list[Pair]:
    from ..engine.metrics.motion_pairs import Pair, load_pair, read_pairs

    if path.suffix.lower() in (".csv", ".tsv"):
        if prompt is not None:
            raise HandfulError(f"{path.name} has its own prompts, so leave out {prompt!r}.")
        return read_pairs(path)
    if prompt is None:
        raise HandfulError(f"Give a prompt after {path.name}, or a .csv file of meshes and prompts in its place.")
    pair = Pair(path, prompt)
    load_pair(pair, convention)  # the only mesh must be readable, where one of many would count as a refusal
    return [pair]


def _progress(trial: Trial) -> str:
    if trial.clip is None:
        outcome = f"refused. {trial.refusal}"
    else:
        outcome = f"{'; '.join(trial.clip.check.faults) or 'clean'}, {trial.clip.made_by}, {trial.clip.seconds:.2f} s"
    return f'{trial.pair.mesh.name} "{trial.pair.prompt}", {trial.source}, seed {trial.seed}: {outcome}'
