"""Drop, toss, throw and catch varied props, with floating hands or with characters, and judge each flight.

    python benchmarks/throws.py MESH_FOLDER CATEGORIES_CSV [--characters FOLDER] [--seeds 0:60] [--sheets DIR]
        [--json FILE]

Seeds take ten kinds in turn: a drop, and one into a basket; a toss into a bin, and onto a crate; a throw at a wall or
a crate, and into a bin; a drop and a second pick-up; and a catch by the same hand, the other hand and a partner.
Floating hands have no partner, and catch with both hands instead. Seeds 0 to 59 are the reported set; tune on others.

A throw is clean if it reaches its goal, is within the limits of benchmarks/shots.py, and meets these. They are read
from Blender's evaluated meshes and bones. A refusal is a miss.

    1.35 m/s²       between gravity and the acceleration of the prop's centre, in every frame of free flight
    0.3 m/s + 15%   of a sudden change in the prop's velocity at the release
    70%             of the prop's speed at the release, that the hand has
    2 cm            that a caught prop goes on, as the hand gives

Within four frames of a release or a catch, only the wrist must be smooth, and a hand may go 16 m/s. A prop that hits
its target must be seen to touch it on some frame.
"""

from __future__ import annotations

import argparse
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
from harness.command import seed_list, workbench
from harness.props import categorised
from harness.shots.cast import bundled_actor, import_cast
from harness.shots.catalogue import read_item
from harness.throws.layout import draw_throw, is_throwable
from harness.throws.trial import Trial, run_trial

from handful.engine.animate import warm_up

SEEDS = range(60)


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("meshes", type=Path, help="folder of meshes, in metres with Z up")
    parser.add_argument("categories", type=Path, help="CSV with the columns name and category")
    parser.add_argument("--characters", type=Path, metavar="FOLDER", help="rigged files; without it, floating hands")
    parser.add_argument("--seeds", type=seed_list, default=list(SEEDS), help="such as 0:60 (the default) or 3,7,12")
    parser.add_argument("--sheets", type=Path, metavar="DIR", help="write a strip of each throw here")
    parser.add_argument("--json", type=Path, metavar="FILE", help="keep every outcome")
    options = parser.parse_args()
    for folder in filter(None, (options.meshes, options.characters)):
        if not folder.is_dir():
            parser.error(f"{folder} is not a folder")
    if not options.categories.is_file():
        parser.error(f"{options.categories} is not a file")
    if min(options.seeds, default=-1) < 0:
        parser.error("--seeds must name at least one seed, and none below 0")
    for folder in filter(None, (options.sheets, options.json and options.json.parent)):
        folder.mkdir(parents=True, exist_ok=True)
    return options


def summary(trials: Sequence[Trial]) -> Iterator[str]:
    for kind in (*dict.fromkeys(trial.kind for trial in trials), "all"):
        chosen = [trial for trial in trials if kind in (trial.kind, "all")]
        clean, refused = sum(trial.clean for trial in chosen), sum(bool(trial.refusal) for trial in chosen)
        yield f"{kind}: {clean}/{len(chosen)} clean ({clean / len(chosen):.0%}), {refused} refused"
    seconds = [trial.cpu_seconds for trial in trials]
    yield f"CPU time: median {np.median(seconds):.1f} s, most {max(seconds):.1f} s"
    kinds = Counter(kind for trial in trials for kind in {fault.kind for fault in trial.faults})
    yield "throws with each fault: " + (", ".join(f"{kind} {count}" for kind, count in kinds.most_common()) or "none")


def main() -> None:
    options, trials = parse(), []
    warm_up()  # the networks then run in this process, so that its CPU time has all the work
    with workbench() as (folder, say):
        items = [read_item(*entry) for entry in categorised(options.meshes, options.categories).items()]
        if not (items := list(filter(is_throwable, items))):
            raise SystemExit(f"{options.meshes} has no prop for one hand")
        cast = [*(import_cast(options.characters, folder) if options.characters else ()), bundled_actor(folder)]
        if options.characters and len(cast) < 2:
            raise SystemExit(f"{options.characters} has no character, and a throw to a partner takes two")
        say(f"{len(items)} props")
        for seed in options.seeds:
            throw = draw_throw(seed, items, cast, floating=not options.characters)
            trials.append(trial := run_trial(throw, options.sheets and options.sheets.absolute()))
            say(f"{trial.title}: {trial.verdict} ({trial.cpu_seconds:.1f} s)")
        say(*summary(trials))
    if options.json:
        options.json.write_text(json.dumps(list(map(asdict, trials)), indent=1, default=int) + "\n")


if __name__ == "__main__":
    main()
