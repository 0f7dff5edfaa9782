"""How many prompts are read rightly, and how many impossible ones are refused.

    python benchmarks/prompts.py --totals benchmarks/data/held_out_*.jsonl

Each line of a file is one prompt, with the steps that it should give, or null if it must be refused:

    {"prompt": "pour it into Bowl", "prop": "Mug", "objects": ["Bowl"], "steps": [{"action": "pour", "target": "Bowl"}]}

A step may also have any other field of `Step`, with its pace as "slow" or "fast"; a field that is absent must be read
as its default. A hand or part that is stated once may be repeated on later steps or not. A row may also give the prop's
kind, the names of its "pieces", and "performers", with each one's objects from the nearest to the furthest. A length in
frames is at 24 a second.
"""

from __future__ import annotations

import argparse
import json
import statistics
import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path
from typing import Any, Literal

from handful.engine.errors import HandfulError
from handful.engine.language.read import read_prompt

Row = dict[str, Any]
Outcome = Literal["read rightly", "refused rightly", "refused wrongly", "misread"]
OTHER_HAND = {"left": "right", "right": "left"}


def load_rows(paths: Iterable[Path]) -> list[Row]:
    return [
        json.loads(line) for path in paths for line in path.read_text(encoding="utf-8").splitlines() if line.strip()
    ]


def comparable(steps: list[Row]) -> list[Row]:
    """Steps without their defaults, and with each prop's hand and part carried on until another is stated."""
    carried: dict[tuple[str | None, str | None], Row] = {}
    result = []
    for step in steps:
        stated = {field: value for field, value in step.items() if value is not None and value is not False}
        stated |= {"seconds": round(stated["seconds"], 2)} if "seconds" in stated else {}
        holder = step.get("prop"), step.get("performer")
        result.append(carried.get(holder, {}) | stated)
        grasp = carried[holder] = {field: value for field, value in result[-1].items() if field in ("hand", "part")}
        if step["action"] == "offhand" and grasp.get("hand") in OTHER_HAND:
            grasp["hand"] = OTHER_HAND[grasp["hand"]]
    return result


def outcome(row: Row) -> tuple[Outcome, str]:
    """What became of a prompt, and how it was read or why it was refused."""
    try:
        plan = read_prompt(
            row["prompt"],
            row.get("prop", ""),
            row.get("objects", ()),
            performers=row.get("performers"),
            pieces=row.get("pieces", ()),
        )
    except HandfulError as error:
        return "refused rightly" if row["steps"] is None else "refused wrongly", str(error)
    steps = comparable(
        [
            {field.name: getattr(step, field.name) for field in fields(step) if field.compare}
            | {"pace": "slow" if step.pace < 1 else "fast" if step.pace > 1 else None}
            for step in plan.steps
        ]
    )
    right = row["steps"] is not None and steps == comparable(row["steps"]) and row.get("kind", plan.kind) == plan.kind
    return "read rightly" if right else "misread", f"{json.dumps(steps)}, kind {plan.kind}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--totals", action="store_true", help="show no prompts, so that held-out ones stay unseen")
    options = parser.parse_args()
    rows, outcomes, milliseconds = load_rows(options.files), Counter[Outcome](), []
    for row in rows:
        start = time.perf_counter()
        result, reading = outcome(row)
        milliseconds.append(1000 * (time.perf_counter() - start))
        outcomes[result] += 1
        if not (options.totals or result.endswith("rightly")):
            print(f"{row['prompt']!r} on {row.get('prop', '')!r}\n  want {json.dumps(row['steps'])}\n  got  {reading}")
    impossible = sum(row["steps"] is None for row in rows)
    print(f"Read rightly: {outcomes['read rightly']} of {len(rows) - impossible}")
    print(f"Refused: {outcomes['refused rightly']} of {impossible}")
    print(f"Accepted with a wrong or partial meaning: {outcomes['misread']} of {len(rows)}")
    if len(milliseconds) > 1:
        print(f"First prompt {milliseconds[0]:.0f} ms, then a median of {statistics.median(milliseconds[1:]):.1f} ms")


if __name__ == "__main__":
    main()
