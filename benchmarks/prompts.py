"""How many prompts are read rightly, and how many impossible ones are refused.

    python benchmarks/prompts.py --totals benchmarks/data/held_out_*.jsonl

Each line of a file is one prompt, with the steps that it should give, or null if it must be refused:

    {"prompt": "pour it into Bowl", "prop": "Mug", "objects": ["Bowl"], "steps": [{"action": "pour", "target": "Bowl"}]}

A step may also have any other field of `Step`, with its pace as "slow" or "fast"; a field that is absent must be read
as its default. A hand or part that is stated once may be repeated on later steps or not. A row may also give the prop's
kind, the names of its "pieces", and "performers", with each one's objects from the nearest to the furthest. A length in
frames is at 24 a second. Manners and fingers are objects, as in {"tired": 1}, and so is each cue.

A row with a "note" in place of a prompt has the "step" that the note is given on, and the amended one as its "steps".
"""

from __future__ import annotations

import argparse
import json
import statistics
import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any, Literal

from handful.engine.errors import HandfulError
from handful.engine.language.plan import Plan, Step
from handful.engine.language.read import amended, read_prompt

Row = dict[str, Any]
Outcome = Literal["read rightly", "refused rightly", "refused wrongly", "misread"]
OTHER_HAND = {"left": "right", "right": "left"}
FPS = 24.0
LABELLED = (*(field.name for field in fields(Step) if field.compare), "within", "cues")


def load_rows(paths: Iterable[Path]) -> list[Row]:
    return [
        json.loads(line) for path in paths for line in path.read_text(encoding="utf-8").splitlines() if line.strip()
    ]


def comparable(steps: list[Row]) -> list[Row]:
    """Steps without their defaults, and with each prop's hand and part carried on until another is stated."""
    carried: dict[tuple[str | None, str | None], Row] = {}
    result = []
    for step in steps:
        stated = {field: value for field, value in step.items() if field in LABELLED and value is not None}
        stated = {field: value for field, value in stated.items() if (field, value) != ("together", False)}
        stated |= {field: round(stated[field], 2) for field in ("seconds", "pause") if field in stated}
        holder = step.get("prop"), step.get("performer")
        result.append(carried.get(holder, {}) | stated)
        grasp = carried[holder] = {field: value for field, value in result[-1].items() if field in ("hand", "part")}
        if step["action"] == "offhand" and grasp.get("hand") in OTHER_HAND:
            grasp["hand"] = OTHER_HAND[grasp["hand"]]
    return result


def as_label(step: Step) -> Row:
    """The fields of a step that are not at their defaults, as a row has them."""
    plain = Step("")
    label = {name: getattr(step, name) for name in LABELLED if getattr(step, name) != getattr(plain, name)}
    cues = [{name: value for name, value in asdict(cue).items() if value is not None} for cue in step.cues]
    written = {
        "pace": "slow" if step.pace < 1 else "fast",
        "manners": dict(step.manners),
        "fingers": dict(step.fingers),
        "offset": list(step.offset),
        "cues": [cue | ({"delay": round(cue["delay"], 3)} if "delay" in cue else {}) for cue in cues],
    }
    return {name: written.get(name, value) for name, value in label.items()}


def as_step(label: Row) -> Step:
    pairs = {name: tuple(sorted(label.get(name, {}).items())) for name in ("manners", "fingers")}
    pace = {"slow": 0.7, "fast": 1.4}.get(label.get("pace", ""), 1.0)
    given: Row = {**label, **pairs, "pace": pace, "offset": tuple(label.get("offset", (0.0, 0.0, 0.0)))}
    return Step(**given)


def read_row(row: Row, prompt: str | None = None) -> Plan:
    """Read a row's prompt or note, or else another prompt in its scene."""
    if "note" in row:
        return Plan((amended(as_step(row["step"]), row["note"], FPS),))
    scene = row.get("prop", ""), row.get("objects", ()), FPS, row.get("performers"), row.get("pieces", ())
    return read_prompt(prompt or row["prompt"], *scene)


def outcome(row: Row) -> tuple[Outcome, str]:
    """What became of a prompt, and how it was read or why it was refused."""
    try:
        plan = read_row(row)
    except HandfulError as error:
        return "refused rightly" if row["steps"] is None else "refused wrongly", str(error)
    steps = comparable([as_label(step) for step in plan.steps])
    right = row["steps"] is not None and steps == comparable(row["steps"])
    right = right and row.get("kind", plan.kind) == plan.kind and row.get("loop", False) == plan.loop
    return "read rightly" if right else "misread", f"{json.dumps(steps)}, kind {plan.kind}{', loop' * plan.loop}"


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
            said, scene = row.get("prompt", row.get("note")), row.get("prop", row.get("step", ""))
            print(f"{said!r} on {scene!r}\n  want {json.dumps(row['steps'])}\n  got  {reading}")
    impossible = sum(row["steps"] is None for row in rows)
    print(f"Read rightly: {outcomes['read rightly']} of {len(rows) - impossible}")
    print(f"Refused: {outcomes['refused rightly']} of {impossible}")
    print(f"Accepted with a wrong or partial meaning: {outcomes['misread']} of {len(rows)}")
    if len(milliseconds) > 1:
        print(f"First prompt {milliseconds[0]:.0f} ms, then a median of {statistics.median(milliseconds[1:]):.1f} ms")


if __name__ == "__main__":
    main()
