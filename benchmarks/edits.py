"""Edit seeded whole shots as an animator would, update them, and judge the result from Blender's evaluated meshes.

    python benchmarks/edits.py MESH_FOLDER CATEGORIES_CSV CHARACTER_FOLDER [--seeds 200:240] [--edits 5] [--most 100]
        [--kinds drag note ...] [--processes N] [--sheets DIR] [--shots DIR]

The shots are those of shots.py, and so are the judges. Only shots that are clean are edited, each from its saved file.
An edit drags a marker, gives a note, redraws a step or its grasp, changes a hand, inserts, deletes or reorders steps,
moves a prop or a target, or pins a wrist, an elbow, a finger or the prop. A refusal is a miss.

An edit is local if no joint or corner moves by 0.02 mm outside the edited steps, the step on either side, and a second
round those. Later frames may all have moved in time. Seeds from 200 on are the reported set; tune on others.
"""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
from harness.command import seed_list, start_maker, workbench
from harness.edits.making import KINDS, Unsuited
from harness.edits.trial import Result, try_edit
from harness.review import blender_pool
from harness.shots.layout import Layout, draw_layout
from harness.shots.material import add_folders, check_folders, read_material
from harness.shots.takes import judge, make

LONG_SHOT = 15.0  # seconds


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add_folders(parser)
    parser.add_argument("--seeds", type=seed_list, default=list(range(200, 240)), help="of the shots")
    parser.add_argument("--edits", type=int, default=5, help="for each shot (default: 5)")
    parser.add_argument("--most", type=int, default=100, help="edits, after which no shot is begun (default: 100)")
    parser.add_argument("--kinds", nargs="+", choices=sorted(set(KINDS)), default=KINDS)
    parser.add_argument("--processes", type=int, default=1, help="shots at a time (default: 1)")
    parser.add_argument("--sheets", type=Path, metavar="DIR", help="write a strip of each edited shot here")
    parser.add_argument("--shots", type=Path, metavar="DIR", help="keep the unedited shots here, and use them again")
    check_folders(parser, options := parser.parse_args())
    return options


def line(result: Result, number: int) -> str:
    outcome, misses = result.outcome, "".join(f", {value:.2f} {unit} off" for unit, value in result.misses.items())
    reach = f"changes {result.changed}{'' if result.is_local else f' BEYOND {result.allowed}'} of {result.frames}"
    words = f"{outcome.layout.seed}.{number} {result.edit.title}: {outcome.seconds:.2f} s, {reach}{misses}"
    return f"{words}; {outcome.verdict}" + "".join(f" [reported: {fault}]" for fault in outcome.reported)


def summary(results: list[Result]) -> Iterator[str]:
    done = [each for each in results if not each.outcome.refusal]
    yield f"{'kind':14}{'edits':>6}{'clean':>6}{'refused':>8}{'local':>6}{'median s':>10}{'changed':>9}"
    for kind in (*sorted({each.kind for each in results}), ""):
        own = [each for each in results if kind in ("", each.kind)]
        made = [each for each in own if each in done]
        counts = len(own), sum(each.outcome.clean for each in own), len(own) - len(made), sum(e.is_local for e in made)
        seconds = np.median([each.outcome.seconds for each in own])
        share = np.median([np.ptp(each.changed or 0) / each.frames for each in made] or [0])
        yield "{:14}{:6}{:6}{:8}{:6}{:10.2f}{:9.0%}".format(kind or "all", *counts, seconds, share)
    for unit, what in (("frames", "times"), ("mm", "poses")):
        if misses := [each.misses[unit] for each in done if unit in each.misses]:
            yield f"{len(misses)} pinned {what}, at most {max(misses):.2f} {unit} off"
    if drags := [e.outcome.seconds for e in done if e.kind == "drag" and e.outcome.length > LONG_SHOT]:
        yield f"One beat of a shot of over {LONG_SHOT:g} s: a median of {np.median(drags):.2f} s in {len(drags)}"


def main() -> None:
    options, results = parse(), list[Result]()
    with workbench() as (folder, say):
        (items, cast), shots = read_material(options, folder, say), options.shots or folder
        for each in filter(None, (shots, options.sheets)):
            each.mkdir(parents=True, exist_ok=True)

        def run(layout: Layout) -> None:
            base, verdict = (shots.absolute() / f"shot_{layout.seed}{suffix}" for suffix in (".blend", ".txt"))
            if len(results) >= options.most:
                return
            if not verdict.exists():
                outcome = reviewers.submit(judge, makers.submit(make, layout, base).result(), base).result()
                verdict.write_text("; ".join([outcome.verdict, *outcome.reported]))
            for number in range(options.edits if verdict.read_text() == "clean" else 0):
                blend = folder / f"edit_{layout.seed}_{number}.blend"
                try:
                    result = makers.submit(try_edit, layout, number, base, blend, tuple(options.kinds)).result()
                except Unsuited:
                    continue
                if not result.outcome.refusal:
                    sheet = options.sheets and options.sheets.absolute() / f"{blend.stem}.png"
                    result = replace(
                        result, outcome=reviewers.submit(judge, result.outcome, blend, False, sheet).result()
                    )
                    blend.unlink()
                results.append(result)
                say(line(result, number))

        with (
            blender_pool(options.processes, start_maker) as makers,
            blender_pool(options.processes) as reviewers,
            ThreadPoolExecutor(options.processes) as threads,
        ):
            list(threads.map(run, [draw_layout(seed, items, cast) for seed in options.seeds]))
        say(*summary(results[: options.most]))


if __name__ == "__main__":
    main()
