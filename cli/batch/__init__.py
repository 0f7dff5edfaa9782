"""Run a table of meshes and prompts, or of photos, on all cores. A second run skips what is done."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import Any

from ..checks import positive_number

SHOWN_FAILURES = 5


def count(text: str) -> int:
    if (value := int(text)) < 1:
        raise argparse.ArgumentTypeError(f"must be 1 or more, not {text}")
    return value


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s JOBS.csv [options]"
    parser.epilog = "Each option of `handful animate` and `handful reconstruct` can be a column, such as seed or hand."
    parser.add_argument("jobs", type=Path, metavar="JOBS.csv", help="with the columns mesh and prompt, or photo")
    add = parser.add_argument
    add("-o", "--output", type=Path, metavar="DIR", help="for the outputs and the results table (default: JOBS-out)")
    add("--format", default="npz", metavar="SUFFIX", help="for rows that name none: npz (the default), blend, glb...")
    add("--timeout", type=positive_number, default=900.0, metavar="S", help="seconds for one row (default: 900)")
    add("--again", action="store_true", help="redo the rows that are done too, even over a .blend that was edited")
    add("--dry-run", action="store_true", help="show how each row is read, and write nothing")
    add("--encoding", metavar="NAME", help="of the table, such as cp1251 (default: Unicode, or this machine's)")
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--workers", type=count, metavar="N", help="processes (default: one for each core)")
    add_scheduler(where)


def add_scheduler(parser: argparse._ActionsContainer) -> None:
    parser.add_argument("--scheduler", metavar="ADDRESS", help="of a Dask cluster whose workers see the same files")


def run(arguments: argparse.Namespace) -> dict[str, Any]:
    from .dispatch import run_batch

    return run_batch(arguments)


def summary(result: dict[str, Any]) -> str:
    rows = result["rows"]
    counts = ", ".join(f"{number} {status}" for status, number in result["counts"].items() if number)
    total = f"{len(rows)} row{'s' * (len(rows) != 1)}: {counts}"
    if not result["results"]:
        return "\n".join([*(f"Line {row['line']}: {row['status']}: {_planned(row)}" for row in rows), total])
    failures = [f"Line {row['line']}: {row['message']}" for row in rows if row["status"] == "failed"]
    return "\n".join([*failures[:SHOWN_FAILURES], total, f"Wrote {result['results']}"])


def _planned(row: dict[str, Any]) -> str:
    return row["message"] if row["status"] == "failed" else row["command"]
