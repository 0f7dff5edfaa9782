"""Make seeded table-top shots on characters, each from one prompt, and judge them from Blender's evaluated meshes.

    python benchmarks/shots.py MESH_FOLDER CATEGORIES_CSV CHARACTER_FOLDER [--seeds 100:200] [--processes N]
        [--sheets DIR] [--json FILE] [--save DIR] [--floating] [--scaling]

A shot has 3 to 8 props at random places and yaws, and 3 to 6 steps over at least two of them. A third have both hands
busy at once, and a fifth have two performers. Seeds 100 to 199 are the reported set; tune on others.

A shot is clean if every step reaches its goal, in order and by the hand that is named, and nothing is beyond these
limits. A refusal is a miss.

    4 mm    a hand or an arm in a prop or the table, or a hand in another; 3 mm for a floating hand
    3 mm    a prop in another; 2 mm in the table
    4 mm    a prop in a head, except within 3 cm of the lips
    10 mm   a prop in a trunk, a hand or an arm in a head, or a hand in an arm
    40 mm   a hand or an arm in a trunk
    4 mm    from a prop that moves, or hangs in the air, to the nearest hand
    15 mm   of slip in one grip, except for 1.5 s as a flat prop is taken up or laid down
    2 mm    from a smooth path through five frames, or a speed of 6 m/s: a jump

judges/shots/goals.py has each goal's numbers. Shots are made in processes that judge nothing, so that the time and
the memory are the product's own. For times, use one process on an idle machine.
"""

from __future__ import annotations

import argparse
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness.command import seed_list, start_maker, workbench
from harness.review import blender_pool
from harness.shots import summary
from harness.shots.layout import Layout, draw_layout
from harness.shots.material import add_folders, check_folders, read_material
from harness.shots.takes import Outcome, judge, make

SCALING_STEPS = (5, 10, 20, 30)
SEEDS, SCALING_SEEDS = range(100, 200), range(3)


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add_folders(parser)
    parser.add_argument("--seeds", type=seed_list, nargs="+", help="such as 100:200 (the default) or 3,7,12")
    parser.add_argument("--processes", type=int, default=1, help="shots at a time (default: 1)")
    parser.add_argument("--sheets", type=Path, metavar="DIR", help="write a strip of each shot here")
    parser.add_argument("--json", type=Path, metavar="FILE", help="keep every outcome")
    parser.add_argument("--save", type=Path, metavar="DIR", help="keep each shot's .blend here")
    parser.add_argument("--floating", action="store_true", help="judge the floating hands in place of the characters'")
    parser.add_argument("--scaling", action="store_true", help="only time shots of 5 to 30 steps (default seeds: 0:3)")
    options = parser.parse_args()
    check_folders(parser, options)
    if options.processes < 1:
        parser.error("--processes must be at least 1")
    options.seeds = [x for part in options.seeds or [SCALING_SEEDS if options.scaling else SEEDS] for x in part]
    if min(options.seeds, default=-1) < 0:
        parser.error("--seeds must name at least one seed, and none below 0")
    for folder in filter(None, (options.sheets, options.save, options.json and options.json.parent)):
        folder.mkdir(parents=True, exist_ok=True)
    return options


def main() -> None:
    options = parse()
    with workbench() as (folder, say):
        items, cast = read_material(options, folder, say)

        def run(layout: Layout) -> Outcome:
            stem = f"shot_{layout.seed}" + (f"_{len(layout.tasks)}_steps" if options.scaling else "")
            blend = folder / f"{stem}.blend"
            outcome = makers.submit(make, layout, blend, options.floating).result()
            if not options.scaling:
                sheet = options.sheets and options.sheets.absolute() / f"{stem}.png"
                outcome = reviewers.submit(judge, outcome, blend, options.floating, sheet).result()
            say(summary.line(outcome, judged=not options.scaling))
            if options.save:
                shutil.copy(blend, options.save)
            blend.unlink()
            return outcome

        counts = SCALING_STEPS if options.scaling else (None,)
        layouts = [draw_layout(seed, items, cast, steps) for seed in dict.fromkeys(options.seeds) for steps in counts]
        with (
            blender_pool(options.processes, start_maker) as makers,
            blender_pool(options.processes) as reviewers,
            ThreadPoolExecutor(options.processes) as threads,
        ):
            outcomes = list(threads.map(run, layouts))
        say(*(summary.scaling if options.scaling else summary.summary)(outcomes))
    if options.json:
        summary.save_json(options.json, outcomes)


if __name__ == "__main__":
    main()
