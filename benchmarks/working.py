"""Open, close, pull and turn the parts of assemblies whose joints are not stated, and judge each clip.

    python benchmarks/working.py JOINTED_FOLDER [--characters FOLDER] [--seeds 0:3] [--only door laptop]
        [--errands] [--processes N] [--sheets DIR] [--json FILE]

The folder has glTF files and a joints.csv. Each seed takes every file, and one procedural assembly of each kind, at a
size, yaw and origins of its own. Seeds from 1000 on were kept out of tuning. With characters, one of the folder's
stands 0.7 to 1.5 m from the thing, unposed. `--errands` takes a knife out of a drawer and puts a can into a cupboard.

A clip passes if Handful reports no fault, it is within the limits of benchmarks/shots.py and benchmarks/reaches.py, and
all of these hold. They are read from Blender's evaluated objects. A refusal is a miss.

    the part stays within 1 mm of its true joint, moves only while a hand touches it, and nothing else moves
    "open" goes 70% of the way to its stop, or to a right angle; "halfway" goes 35% to 65% of the way
    an amount, and shutting, are right to 2 degrees or 3 mm
"""

from __future__ import annotations

import argparse
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path

import numpy as np
from harness.command import seed_list, start_maker, workbench
from harness.jointed.files import labels, load_assembly
from harness.jointed.procedural import assembly
from harness.review import blender_pool
from harness.shots.cast import Actor, import_cast
from harness.working.cases import Case, draw_case, draw_errand, with_true_ends, worked_parts
from harness.working.trial import Trial, run_trial

KINDS = ("room_door", "cabinet", "drawers", "chest", "laptop", "oven", "sliding_window", "tap", "knob", "lever")
ERRANDS = ("drawers", "cabinet")


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("jointed", type=Path, help="folder of .glb files, with their joints.csv")
    parser.add_argument("--characters", type=Path, help="folder of rigged files; without it, floating hands")
    parser.add_argument(
        "--seeds", type=seed_list, default=[1000, 1001, 1002], help="such as 1000:1003 (the default) or 3,7"
    )
    parser.add_argument("--only", nargs="+", default=[""], help="words, of which an assembly's name must have one")
    parser.add_argument("--errands", action="store_true", help="shots of three steps, in place of the others")
    parser.add_argument("--processes", type=int, default=1, help="clips at a time (default: 1)")
    parser.add_argument("--sheets", type=Path, metavar="DIR", help="write a strip of each clip here")
    parser.add_argument("--json", type=Path, metavar="FILE", help="keep every outcome")
    options = parser.parse_args()
    if not (options.jointed / "joints.csv").is_file():
        parser.error(f"{options.jointed} has no joints.csv")
    if options.characters and not options.characters.is_dir():
        parser.error(f"{options.characters} is not a folder")
    if options.processes < 1:
        parser.error("--processes must be at least 1")
    for folder in filter(None, (options.sheets, options.json and options.json.parent)):
        folder.mkdir(parents=True, exist_ok=True)
    return options


def cases(folder: Path, seeds: Sequence[int], errands: bool, cast: Sequence[Actor]) -> Iterator[Case]:
    files = (
        {}
        if errands
        else {path.stem: with_true_ends(load_assembly(path, joints)) for path, joints in labels(folder).items()}
    )
    for seed in seeds:
        if errands:
            yield from (draw_errand(kind, assembly(kind, seed, named=True, opened=0), seed, cast) for kind in ERRANDS)
            continue
        for title, subject in (files | {kind: assembly(kind, seed) for kind in KINDS}).items():
            if worked_parts(subject):
                yield draw_case(title, subject, seed, cast)


def summary(trials: Sequence[Trial]) -> Iterator[str]:
    passed, made = sum(trial.passes for trial in trials), [trial for trial in trials if not trial.refusal]
    yield f"clean, at their goal and on their joint: {passed}/{len(trials)} ({passed / len(trials):.0%})"
    for title, some in (("clips", made), ("refusals", [trial for trial in trials if trial.refusal])):
        if seconds := [trial.cpu_seconds for trial in some]:
            yield f"{len(some)} {title}: median {np.median(seconds):.2f} s of CPU time, most {max(seconds):.2f} s"
    kinds = Counter(kind for trial in trials for kind in {fault.kind for fault in trial.faults})
    yield "clips with each fault: " + (", ".join(f"{kind} {count}" for kind, count in kinds.most_common()) or "none")


def main() -> None:
    options, trials = parse(), []
    with workbench() as (folder, say):
        cast = import_cast(options.characters, folder) if options.characters else []
        drawn = cases(options.jointed, options.seeds, options.errands, cast)
        if not (chosen := [case for case in drawn if any(word in case.title for word in options.only)]):
            raise SystemExit("no assembly has such a name")
        with blender_pool(options.processes, start_maker) as pool:
            for trial in pool.map(partial(run_trial, sheets=options.sheets and options.sheets.absolute()), chosen):
                say(f"{trial.title}: {trial.verdict}")
                trials.append(trial)
        say(*summary(trials))
    if options.json:
        options.json.write_text(json.dumps(list(map(asdict, trials)), indent=1) + "\n")


if __name__ == "__main__":
    main()
