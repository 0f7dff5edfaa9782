"""Run a large batch on a folder of meshes, kill a worker midway, and account for every row.

    python benchmarks/batch.py MESH_FOLDER [--rows 500] [--workers 2] [--baseline 10]

The batch is then run again, to finish it. The baseline gives some of the same rows to `handful animate`, one command
each. Times are those of the processor, with all workers, unless they say wall.
"""

from __future__ import annotations

import argparse
import csv
import json
import os
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import psutil

import handful
from handful.addon.worker.process import THREAD_VARIABLES
from handful.engine.formats import MESH_FORMATS

COMMAND = [sys.executable, "-m", "handful.cli"]
PROMPTS = (*["pick it up"] * 8, "pick it up with the left hand", "pick it up, then put it down")

Row = tuple[Path, str, int]


def rows_of(folder: Path, count: int) -> list[Row]:
    """The meshes take turns, so that it is left to the batch to bring each one's rows together."""
    meshes = sorted(path.resolve() for path in folder.iterdir() if path.suffix.lower() in MESH_FORMATS)
    turns = (divmod(number, len(meshes)) for number in range(count))
    return [(meshes[mesh], PROMPTS[(seed + mesh) % len(PROMPTS)], seed) for seed, mesh in turns]


@contextmanager
def timed(label: str, count: int) -> Iterator[None]:
    before = os.times()
    yield
    after = os.times()
    spent = after.children_user + after.children_system - before.children_user - before.children_system
    print(f"{label}: {spent:.1f} s, {spent / count:.3f} s a row; wall {after.elapsed - before.elapsed:.1f} s")


def run_batch(table: Path, workers: int, kill_after: int | None = None) -> list[dict]:
    command = [*COMMAND, "batch", str(table), "--workers", str(workers), "--json"]
    batch = subprocess.Popen(command, stdout=subprocess.PIPE)
    if kill_after is not None:
        while batch.poll() is None and len(list(table.parent.glob("*-out/[!.]*.npz"))) < kill_after:
            time.sleep(0.5)
        victim = psutil.Process(batch.pid).children()[0]
        print(f"Killing a worker of {victim.memory_info().rss / 1e6:.0f} MB after {kill_after} clips")
        victim.kill()
    return json.loads(batch.communicate()[0])["rows"]


def account(rows: list[Row], results: list[dict], folder: Path) -> None:
    """Every row is in the table once, with a clip that opens and is its own, or with a reason."""
    with next(folder.glob("*-results.csv")).open(encoding="utf-8-sig", newline="") as file:
        table = list(csv.DictReader(file))
    sound = 0
    for (mesh, prompt, seed), result in zip(rows, table, strict=True):
        if result["status"] == "failed":
            print(f"  line {result['line']}, {mesh.name}: {result['message']}")
            sound += bool(result["message"])
        else:
            clip = handful.load_clip(folder / result["output"])
            sound += (clip.prompt, clip.seed, clip.parts[0].name, clip.check.faults) == (prompt, seed, mesh.stem, ())
    strays = {path.name for path in folder.glob("*.npz")} - {result["output"] for result in table}
    counts = dict(Counter(result["status"] for result in results))
    print(f"  {sound} of {len(rows)} rows accounted for: {counts}; {len(strays)} stray files")


def baseline(rows: list[Row], results: list[dict], folder: Path, count: int) -> None:
    chosen = [number for number in np.linspace(0, len(rows) - 1, count, dtype=int) if results[number]["output"]]
    environment = {**os.environ, **dict.fromkeys(THREAD_VARIABLES, "1")}
    with timed(f"Baseline, {len(chosen)} separate commands", len(chosen)):
        for number in chosen:
            mesh, prompt, seed = rows[number]
            command = [*COMMAND, "animate", mesh, prompt, "--seed", str(seed), "-o", folder / f"{number}.npz"]
            subprocess.run(command, env=environment, stdout=subprocess.DEVNULL, check=True)
    pairs = [(folder / f"{number}.npz", folder / "jobs-out" / results[number]["output"]) for number in chosen]
    same = sum(np.array_equal(*(handful.load_clip(path).hands[0].pose for path in pair)) for pair in pairs)
    print(f"  {same} of {len(chosen)} gave exactly the batch's clip")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("meshes", type=Path, metavar="MESH_FOLDER")
    parser.add_argument("--rows", type=int, default=500)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--baseline", type=int, default=10, help="rows to run as separate commands")
    options = parser.parse_args()
    rows = rows_of(options.meshes, options.rows)
    with TemporaryDirectory() as scratch:
        table, outputs = Path(scratch, "jobs.csv"), Path(scratch, "jobs-out")
        with table.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("mesh", "prompt", "seed"), *rows])
        for label, kill_after in (("Batch", len(rows) // 2), ("Second run", None), ("Third run", None)):
            with timed(label, len(rows)):
                results = run_batch(table, options.workers, kill_after)
            account(rows, results, outputs)
        print(f"Median wall time of a row: {median(row['time_s'] for row in results if row['output']):.2f} s")
        baseline(rows, results, Path(scratch), options.baseline)


if __name__ == "__main__":
    main()
