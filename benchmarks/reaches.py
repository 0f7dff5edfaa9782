"""Have characters pick props up from the floor, a high shelf and a table up to 3 m away, and judge their legs.

    python benchmarks/reaches.py MESH_FOLDER CATEGORIES_CSV CHARACTER_FOLDER [--seeds 200:260]
        [--kinds floor shelf table] [--processes N] [--sheets DIR] [--json FILE] [--save DIR]

Seeds take the three kinds in turn, and each kind takes the folder's characters and the bundled body in turn. The
character is unposed, and only the prop is selected. Half of the tables have a crate in the way, and a fifth of the
scenes have no mesh for the floor. Seeds 200 to 259 are the reported set; tune on others.

A pick-up is clean if the prop rises 3 cm in a hand, it is within the limits of benchmarks/shots.py, and nothing is
beyond these. They are read from Blender's evaluated meshes and bones. A refusal is a miss.

    5 mm    of slide by the part of a sole that is on the floor; a heel may lift, and a foot may step
    10 mm   the centre of mass outside the soles that are on the floor, or around a step, outside the feet's places
    10 mm   the body in furniture or in the floor, or the prop in a leg
    20 mm   a shin in the other, or an arm in a shin
    2 mm    a leg's joint from a smooth path through five frames

One foot must always be on the floor.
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
from harness.props import categorised
from harness.reaches.layout import KINDS, draw_reach, is_easy_to_hold
from harness.reaches.trial import Trial, run_trial
from harness.review import blender_pool
from harness.shots.cast import bundled_actor, import_cast
from harness.shots.catalogue import read_item

SEEDS = range(200, 260)


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("meshes", type=Path, help="folder of meshes, in metres with Z up")
    parser.add_argument("categories", type=Path, help="CSV with the columns name and category")
    parser.add_argument("characters", type=Path, help="folder of rigged .fbx, .glb or .gltf files, which may be empty")
    parser.add_argument("--seeds", type=seed_list, default=list(SEEDS), help="such as 200:260 (the default) or 3,7,12")
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS, help="only the seeds of these kinds")
    parser.add_argument("--processes", type=int, default=1, help="pick-ups at a time (default: 1)")
    parser.add_argument("--sheets", type=Path, metavar="DIR", help="write a strip of each pick-up here")
    parser.add_argument("--json", type=Path, metavar="FILE", help="keep every outcome")
    parser.add_argument("--save", type=Path, metavar="DIR", help="keep each pick-up's .blend here")
    options = parser.parse_args()
    for folder in (options.meshes, options.characters):
        if not folder.is_dir():
            parser.error(f"{folder} is not a folder")
    if not options.categories.is_file():
        parser.error(f"{options.categories} is not a file")
    if options.processes < 1:
        parser.error("--processes must be at least 1")
    options.seeds = [seed for seed in dict.fromkeys(options.seeds) if KINDS[seed % len(KINDS)] in options.kinds]
    if min(options.seeds, default=-1) < 0:
        parser.error("--seeds must name at least one seed of those kinds, and none below 0")
    for folder in filter(None, (options.sheets, options.save, options.json and options.json.parent)):
        folder.mkdir(parents=True, exist_ok=True)
    return options


def summary(trials: Sequence[Trial]) -> Iterator[str]:
    for kind in (*KINDS, "all"):
        if chosen := [trial for trial in trials if kind in (trial.kind, "all")]:
            clean, refused = sum(trial.clean for trial in chosen), sum(bool(trial.refusal) for trial in chosen)
            yield f"{kind}: {clean}/{len(chosen)} clean ({clean / len(chosen):.0%}), {refused} refused"
    if made := [trial for trial in trials if not trial.refusal]:
        for title, name, factor, unit in (
            ("worst slide of a planted foot", "slide", 1000, "mm"),
            ("centre of mass outside its support, at worst", "overhang", 1000, "mm"),
            ("length", "length", 1, "s"),
            ("CPU time", "cpu_seconds", 1, "s"),
        ):
            values = factor * np.array([getattr(trial, name) for trial in made])
            yield f"{title}: median {np.median(values):.1f} {unit}, most {values.max():.1f} {unit}"
    kinds = Counter(kind for trial in trials for kind in {fault.kind for fault in trial.faults})
    yield "pick-ups with each fault: " + (", ".join(f"{kind} {count}" for kind, count in kinds.most_common()) or "none")


def main() -> None:
    options, trials = parse(), []
    with workbench() as (folder, say):
        items = [read_item(*entry) for entry in categorised(options.meshes, options.categories).items()]
        if not (items := list(filter(is_easy_to_hold, items))):
            raise SystemExit(f"{options.meshes} has no prop for one hand")
        cast = [*import_cast(options.characters, folder), bundled_actor(folder)]
        say(f"{len(items)} props and {len(cast)} characters")
        sheets, blends = (path and path.absolute() for path in (options.sheets, options.save))
        reaches = [draw_reach(seed, items, cast) for seed in options.seeds]
        with blender_pool(options.processes, start_maker) as pool:
            for trial in pool.map(partial(run_trial, sheets=sheets, blends=blends), reaches):
                say(f"{trial.title}: {trial.verdict}")
                trials.append(trial)
        say(*summary(trials))
    if options.json:
        options.json.write_text(json.dumps(list(map(asdict, trials)), indent=1) + "\n")


if __name__ == "__main__":
    main()
