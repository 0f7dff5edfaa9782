"""The options and the timed pass that the clip benchmarks have in common."""

from __future__ import annotations

import argparse
import atexit
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import handful
from handful.cli.console import reserve_stdout

from .memory import peak_megabytes
from .props import Case, categorised
from .review import Reviewer, score
from .trials import Row, takes

CasesOf = Callable[[Path, str], list[Case]]  # from a mesh and its category


def seed_list(text: str) -> list[int]:
    """Read seeds and half-open ranges, such as "3,7,1000:1010"."""
    spans = [[int(end) for end in part.split(":", 1)] for part in text.split(",")]
    return [seed for span in spans for seed in (range(*span) if len(span) == 2 else span)]


def case_parser(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("meshes", type=Path, help="folder of meshes, in metres")
    parser.add_argument("categories", type=Path, help="CSV with the columns name and category")
    parser.add_argument("--only", nargs="+", metavar="TEXT", help="cases whose mesh name or prompt has one of these")
    parser.add_argument("--takes", type=int, default=2, help="seeds for each case (default: 2)")
    parser.add_argument("--json", type=Path, metavar="FILE", help="keep every row")
    return parser


def chosen_cases(parser: argparse.ArgumentParser, options: argparse.Namespace, cases_of: CasesOf) -> list[Case]:
    if not options.meshes.is_dir():
        parser.error(f"{options.meshes} is not a folder")
    if not options.categories.is_file():
        parser.error(f"{options.categories} is not a file")
    if options.takes < 1:
        parser.error("--takes must be at least 1")
    cases = [case for entry in categorised(options.meshes, options.categories).items() for case in cases_of(*entry)]
    cases = [case for case in cases if any(text in str(case) for text in options.only or [""])]
    if not cases:
        parser.error(f"no mesh in {options.meshes} has a category and is chosen")
    if options.json:
        options.json.parent.mkdir(parents=True, exist_ok=True)
    return cases


def parse(description: str, cases_of: CasesOf) -> tuple[argparse.Namespace, list[Case]]:
    """The options of a benchmark of baked clips, and the cases that they choose."""
    parser = case_parser(description)
    parser.add_argument("--source", choices=("auto", "learned", "scripted"), default="auto")
    parser.add_argument("--scorer", type=Path, metavar="FILE", help="a module with read_scene(name) and score(clip)")
    parser.add_argument("--sheets", type=Path, metavar="DIR", help="write labelled pictures here")
    parser.add_argument("--processes", type=int, default=min(os.cpu_count() or 1, 8), help="for all but the timing")
    options = parser.parse_args()
    if options.scorer and not options.scorer.is_file():
        parser.error(f"{options.scorer} is not a file")
    if options.processes < 1:
        parser.error("--processes must be at least 1")
    cases = chosen_cases(parser, options, cases_of)
    if options.sheets:
        options.sheets.mkdir(parents=True, exist_ok=True)
    return options, cases


@contextmanager
def workbench() -> Iterator[tuple[Path, Callable[..., None]]]:
    """With the add-on registered and Blender quiet: a folder for scenes, and a function that prints lines."""
    with reserve_stdout(verbose=False) as output, tempfile.TemporaryDirectory() as folder:
        handful.register()
        try:
            yield Path(folder), partial(print, sep="\n", file=output, flush=True)
        finally:
            handful.unregister()


def start_maker() -> None:
    """Make a process of `blender_pool` ready to animate."""
    reserve_stdout(verbose=False)
    handful.register()
    atexit.register(handful.unregister)


def timed_pass(cases: list[Case], count: int, folder: Path, source: str) -> tuple[list[Row], float]:
    """The product's rows, and the peak megabytes of Blender and the product together, before anything else runs."""
    rows: list[Row] = []
    for number, case in enumerate(cases, 1):
        rows += takes(case, count, folder, source)
        if sys.stderr.isatty():
            print(f"{number}/{len(cases)}", end="\r", file=sys.stderr)
    return rows, peak_megabytes()


def scorers(options: argparse.Namespace) -> list[Reviewer]:
    return [partial(score, options.scorer)] if options.scorer else []
