"""Rows as lines of text, and as JSON."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

import numpy as np

from .trials import Row


def rate(title: str, rows: list[Row], *reviewers: str) -> str:
    """The share of rows that all the reviewers pass. A refusal is a miss."""
    passed = sum(all(map(row.passes, reviewers)) for row in rows)
    return f"{title}: {passed}/{len(rows)} ({passed / len(rows):.1%})" if rows else f"{title}: no clips"


def cleanliness(rows: list[Row], scored: bool) -> Iterator[str]:
    yield rate("clean by Handful's check", rows, "check")
    if scored:
        yield rate("clean by the outside scorer", rows, "scorer")


def times(title: str, rows: list[Row]) -> Iterator[str]:
    """Wall time from the call to keyframes, on a new prop and for a later take."""
    for kind, first in (("new prop", True), ("another take", False)):
        if seconds := [row.seconds for row in rows if row.refusal is None and (row.seed == 0) == first]:
            median, slow = np.percentile(seconds, [50, 95])
            figures = f"median {median:.2f} s, 95th percentile {slow:.2f} s, mean {np.mean(seconds):.2f} s"
            yield f"{title}, {kind}: {figures} ({len(seconds)} clips)"


def learned(rows: list[Row]) -> Iterator[str]:
    """How many clips the learned source made, and the medians of the largest change that clean-up made in each."""
    made = [row for row in rows if row.source == "learned"]
    yield f"from the learned source: {len(made)}/{len(rows)} ({len(made) / len(rows):.1%})"
    if made:
        names = ("cleanup_wrist_mm", "cleanup_prop_mm", "cleanup_fingers_deg")
        wrist, prop, fingers = (np.median([row.figures[name] for row in made]) for name in names)
        yield f"median clean-up: wrist {wrist:.1f} mm, prop {prop:.1f} mm, fingers {fingers:.1f} degrees"


def refusals(rows: list[Row]) -> Iterator[str]:
    if seconds := [row.seconds for row in rows if row.refusal]:
        yield f"refused: {len(seconds)}, after a median of {np.median(seconds):.2f} s"


def misses(rows: list[Row]) -> Iterator[str]:
    for row in rows:
        found = [f"[{reviewer}] {'; '.join(faults)}" for reviewer, faults in row.faults.items() if faults]
        if row.refusal or found:
            yield f"{row.case}, seed {row.seed}: " + (f"[refused] {row.refusal}" if row.refusal else " ".join(found))


def save_json(path: Path, rows: list[Row], megabytes: float) -> None:
    entries = [asdict(row) for row in rows]
    for row, entry in zip(rows, entries):
        entry["case"]["mesh"] = row.case.mesh.name
        del entry["scene"]
    path.write_text(json.dumps({"peak_megabytes": megabytes, "rows": entries}, indent=1) + "\n")
