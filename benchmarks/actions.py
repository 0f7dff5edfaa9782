"""Act out each prop's actions through the add-on's operators, and judge what the baked clips show.

    python benchmarks/actions.py MESH_FOLDER CATEGORIES_CSV [--scorer FILE] [--sheets DIR] [--json FILE]

data/action_pairs.json has each category's actions, after LatentHOI's table. A prompt is the action and the category,
as in "pour the teapot", and each has its own random yaw. The judges see only the baked motion, the performer and
data/part_labels.json, which is model-labelled from pictures of the meshes. A refusal is a miss in every figure.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from harness import holds, report, sheets
from harness.command import parse, scorers, timed_pass, workbench
from harness.pairs import cases_of
from harness.review import review
from harness.trials import Row

CARRYING = ("lift", "pass", "offhand")  # actions that do not put the prop to use


def judge(row: Row) -> None:
    from judges.table import judge_clip  # here, so that the judges' libraries are not in the product's memory

    row.faults["action"], row.faults["grasp"] = judge_clip(holds.measure(row), holds.action_of(row))


def summary(rows: list[Row], scored: bool) -> Iterator[str]:
    from judges.handles import has_handle

    yield from report.cleanliness(rows, scored)
    yield report.rate("shows the action", rows, "action")
    yield report.rate("clean, and shows the action", rows, "action", "scorer" if scored else "check")
    handled = [row for row in rows if has_handle(holds.LABELS.get(row.case.mesh.stem, {}))]
    yield report.rate("tools and handled vessels held by the handle, the right way round", handled, "grasp")
    yield report.rate("  when put to use", [row for row in handled if row.case.action not in CARRYING], "grasp")
    yield report.rate("  when only carried", [row for row in handled if row.case.action in CARRYING], "grasp")
    yield from holds.grip_lines(rows)
    yield from holds.length_lines(rows)
    yield from report.learned(rows)
    yield from report.times("all", rows)
    yield from report.times("one hand", [row for row in rows if row.hands == 1])
    yield from report.times("two hands", [row for row in rows if row.hands == 2])
    yield from report.refusals(rows)


def main() -> None:
    options, cases = parse(__doc__, cases_of)
    with workbench() as (folder, say):
        rows, megabytes = timed_pass(cases, options.takes, folder, options.source)
        scripted = [] if options.source == "scripted" else timed_pass(cases, options.takes, folder, "scripted")[0]
        pictures = [partial(sheets.save_strip, options.sheets)] if options.sheets else []
        rows = review(rows, [*scorers(options), judge, *pictures], options.processes)
        if options.json:
            report.save_json(options.json, rows, megabytes)
        say(*report.misses(rows), f"\nHandful, on {len(cases)} pairs", *summary(rows, bool(options.scorer)))
        say(f"peak memory, with Blender: {megabytes:.0f} MB")
        if scripted:
            say("\nThe scripted source, in the same run", *report.times("all", scripted))
            for hands, title in ((1, "one hand"), (2, "two hands")):
                say(*report.times(title, [row for row in scripted if row.hands == hands]))


if __name__ == "__main__":
    main()
