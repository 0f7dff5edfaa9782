"""Touch props and furniture without a grasp, with floating hands and with characters, and judge what Blender evaluates.

    python benchmarks/touches.py MESH_FOLDER CATEGORIES_CSV CHARACTER_FOLDER [--seeds 0:60] [--kinds tap button ...]
        [--processes N] [--sheets DIR] [--json FILE] [--save DIR]

Seeds take the 20 kinds in turn. Half are done by floating hands, and half by one of the folder's characters or the
bundled body. Furniture, buttons, switches and keyboards are procedural, with no joint stated. Seeds 0 to 59 are the
reported set; tune on others.

A touch is clean if the product reports no fault, nothing is beyond the limits of benchmarks/shots.py, nothing moves
that should not, and it reaches its goal. A refusal is a miss. Skin within 3 mm touches.

    tap, knock, pat    so many separate touches, by the hand that is named
    press              likewise; a button sinks 1 mm each time and returns; a held press lasts its seconds to 0.2 s
    flip               the switch ends 6 mm from where it was
    wipe, feel, lean   0.8 s on the surface; a wiping wrist travels 3 cm, and a leaning head comes 6 cm nearer
    shove              it ends within 1 cm of its place or 4 cm of its target, and moves only under a hand
    point              for 0.8 s the index finger's line passes within 3 degrees of the thing
    type               the keys that sink, or are touched, spell the text, with shift down for its capitals
"""

from __future__ import annotations

import argparse
import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path

import numpy as np
from harness.command import seed_list, start_maker, workbench
from harness.props import categorised
from harness.review import blender_pool
from harness.shots.cast import bundled_actor, import_cast
from harness.shots.catalogue import LARGEST, read_item
from harness.touches.layout import KINDS, draw_touch, kind_of
from harness.touches.trial import Trial, run_trial

SEEDS = range(60)


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("meshes", type=Path, help="folder of meshes, in metres with Z up")
    parser.add_argument("categories", type=Path, help="CSV with the columns name and category")
    parser.add_argument("characters", type=Path, help="folder of rigged .fbx, .glb or .gltf files, which may be empty")
    parser.add_argument("--seeds", type=seed_list, default=list(SEEDS), help="such as 0:60 (the default) or 3,7,12")
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS, help="only the seeds of these kinds")
    parser.add_argument("--processes", type=int, default=1, help="touches at a time (default: 1)")
    parser.add_argument("--sheets", type=Path, metavar="DIR", help="write a strip of each touch here")
    parser.add_argument("--json", type=Path, metavar="FILE", help="keep every outcome")
    parser.add_argument("--save", type=Path, metavar="DIR", help="keep each touch's .blend here")
    options = parser.parse_args()
    for folder in (options.meshes, options.characters):
        if not folder.is_dir():
            parser.error(f"{folder} is not a folder")
    if not options.categories.is_file():
        parser.error(f"{options.categories} is not a file")
    if options.processes < 1:
        parser.error("--processes must be at least 1")
    options.seeds = [seed for seed in dict.fromkeys(options.seeds) if kind_of(seed) in options.kinds]
    if min(options.seeds, default=-1) < 0:
        parser.error("--seeds must name at least one seed of those kinds, and none below 0")
    for folder in filter(None, (options.sheets, options.save, options.json and options.json.parent)):
        folder.mkdir(parents=True, exist_ok=True)
    return options


def summary(trials: Sequence[Trial]) -> Iterator[str]:
    for title, sorts in (("floating hands", {False}), ("characters", {True}), ("all", {False, True})):
        if chosen := [trial for trial in trials if trial.has_character in sorts]:
            clean, refused = sum(trial.clean for trial in chosen), sum(bool(trial.refusal) for trial in chosen)
            seconds = [trial.cpu_seconds for trial in chosen]
            yield (
                f"{title}: {clean}/{len(chosen)} clean ({clean / len(chosen):.0%}), {refused} refused; "
                f"CPU time median {np.median(seconds):.2f} s, most {max(seconds):.1f} s"
            )


def main() -> None:
    options, trials = parse(), []
    with workbench() as (folder, say):
        items = [read_item(*entry) for entry in categorised(options.meshes, options.categories).items()]
        if len({item.noun for item in items}) < 2 or not (
            items := [each for each in items if each.size.max() < LARGEST]
        ):
            raise SystemExit(f"{options.meshes} needs table-top props of at least two categories")
        cast = [*import_cast(options.characters, folder), bundled_actor(folder)]
        say(f"{len(items)} props and {len(cast)} characters")
        sheets, blends = (path and path.absolute() for path in (options.sheets, options.save))
        touches = [draw_touch(seed, items, cast) for seed in options.seeds]
        with blender_pool(options.processes, start_maker) as pool:
            for trial in pool.map(partial(run_trial, sheets=sheets, blends=blends), touches):
                say(f"{trial.title}: {trial.verdict}")
                trials.append(trial)
        say(*summary(trials))
    if options.json:
        options.json.write_text(json.dumps(list(map(asdict, trials)), indent=1) + "\n")


if __name__ == "__main__":
    main()
