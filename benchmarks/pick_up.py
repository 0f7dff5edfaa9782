"""Pick up every mesh of a folder through the add-on's operators, beside a plain baseline.

    python benchmarks/pick_up.py MESH_FOLDER CATEGORIES_CSV [--scorer FILE] [--sheets DIR] [--json FILE]

Each prop stands alone in a scene at 30 fps, and gets "pick up the <category>" and then Another Take. A refusal is a
miss. Nothing is warmed up, so the first clip's time includes loading the language model.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from harness import holds, report, sheets
from harness.command import parse, scorers, timed_pass, workbench
from harness.props import Case, set_up
from harness.review import review
from harness.trials import Row, attempt


def cases_of(mesh: Path, category: str) -> list[Case]:
    return [Case(mesh, category, "lift", f"pick up the {category}")]


def baseline_pass(cases: list[Case], count: int, folder: Path) -> Iterator[Row]:
    from harness.baseline import pick_up  # here, so that it loads none of the engine on the product's behalf

    for case in cases:
        for seed in range(count):
            set_up(case)
            yield attempt(case, "baseline", seed, partial(pick_up, case.prompt, seed), folder)


def main() -> None:
    options, cases = parse(__doc__, cases_of)
    with workbench() as (folder, say):
        rows, megabytes = timed_pass(cases, options.takes, folder, options.source)
        rows += baseline_pass(cases, options.takes, folder)
        pictures = [sheets.picture_grasp] if options.sheets else []
        rows = review(rows, [*scorers(options), holds.measure, *pictures], options.processes)
        if options.sheets:
            sheets.save_grasp_sheets(rows, options.sheets)
        if options.json:
            report.save_json(options.json, rows, megabytes)
        product, baseline = ([row for row in rows if row.method == method] for method in ("handful", "baseline"))
        say(*report.misses(product), f"\nHandful, on {len(cases)} props")
        say(*report.cleanliness(product, bool(options.scorer)), *report.times("time", product))
        say(*holds.grip_lines(product))
        say(*report.learned(product), *report.refusals(product), f"peak memory, with Blender: {megabytes:.0f} MB")
        say("\nBaseline", *report.cleanliness(baseline, bool(options.scorer)), *report.times("time", baseline))


if __name__ == "__main__":
    main()
