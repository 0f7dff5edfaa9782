"""Shots' outcomes as lines of text, and as JSON."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from .takes import Outcome

USUAL_LENGTH, NEAR_USUAL = 20.0, 5.0  # seconds of animation


def line(outcome: Outcome, judged: bool = True) -> str:
    layout = outcome.layout
    who = " + ".join(f"{x.actor.name} ({x.actor.source}, {'idle' if x.idle else 'rest'})" for x in layout.stands)
    times = f"{outcome.length:.1f} s in {outcome.seconds:.1f} s"
    verdict = outcome.verdict if judged or outcome.refusal else "not judged"
    return f'{layout.seed} {layout.kind} | {who} | {times} | {verdict} | "{layout.prompt}"'


def _rate(title: str, outcomes: Sequence[Outcome]) -> str:
    clean = sum(outcome.clean for outcome in outcomes)
    return f"{title}: {clean}/{len(outcomes)} ({clean / len(outcomes):.0%})"


def summary(outcomes: Sequence[Outcome]) -> Iterator[str]:
    yield _rate("\nclean, with every goal reached", outcomes)
    for kind in sorted({outcome.layout.kind for outcome in outcomes}):
        yield _rate(f"  {kind}", [outcome for outcome in outcomes if outcome.layout.kind == kind])
    for source in sorted({stand.actor.source for outcome in outcomes for stand in outcome.layout.stands}):
        yield _rate(f"  {source}", [x for x in outcomes if any(s.actor.source == source for s in x.layout.stands)])
    made = [outcome for outcome in outcomes if not outcome.refusal]
    yield f"refused: {len(outcomes) - len(made)}"
    kinds = Counter(kind for outcome in made for kind in {fault.kind for fault in outcome.faults})
    yield "shots with each fault: " + (", ".join(f"{kind} {count}" for kind, count in kinds.most_common()) or "none")
    passed = [outcome for outcome in made if not outcome.reported]
    yield f"clean by Handful's own report: {len(passed)}, of which the judges fault {sum(not x.clean for x in passed)}"
    if made:
        yield from _times(made)
        yield from _detours(made)
    yield f"peak memory: {max(outcome.megabytes for outcome in outcomes):.0f} MB"


def _times(made: Sequence[Outcome]) -> Iterator[str]:
    wall, cpu, judging = (
        np.median([getattr(outcome, name) * USUAL_LENGTH / outcome.length for outcome in made])
        for name in ("seconds", "cpu_seconds", "judging_seconds")
    )
    figures = f"{wall:.2f} s ({cpu:.2f} s of CPU; judging takes {judging:.1f} s)"
    yield f"median time, scaled to a {USUAL_LENGTH:.0f} s shot: {figures}"
    if near := [outcome.seconds for outcome in made if abs(outcome.length - USUAL_LENGTH) <= NEAR_USUAL]:
        lengths = f"{USUAL_LENGTH - NEAR_USUAL:.0f} to {USUAL_LENGTH + NEAR_USUAL:.0f} s"
        yield f"median time of the {len(near)} shots of {lengths}: {np.median(near):.2f} s"


def _detours(made: Sequence[Outcome]) -> Iterator[str]:
    for kind in ("reach", "set-down"):
        if found := [(x.ratio, 100 * x.rise) for outcome in made for x in outcome.detours if x.kind == kind]:
            (ratio, rise), (long, high) = np.percentile(found, [50, 95], axis=0)
            yield (
                f"{kind} paths ({len(found)}): median {ratio:.2f} times the straight way, 95th percentile {long:.2f}; "
                f"needless rise {rise:.1f} cm and {high:.1f} cm"
            )


def scaling(outcomes: Sequence[Outcome]) -> Iterator[str]:
    """Yield the median time for each number of steps, among the shots that were not refused."""
    for steps in sorted({len(outcome.layout.tasks) for outcome in outcomes}):
        tried = [outcome for outcome in outcomes if len(outcome.layout.tasks) == steps]
        made = [(x.length, x.seconds, x.cpu_seconds) for x in tried if not x.refusal]
        text = f"{steps} steps: {len(made)}/{len(tried)} made"
        if made:
            length, wall, cpu = np.median(made, axis=0)
            text += f", {length:.0f} s of animation in {wall:.2f} s ({cpu:.2f} s of CPU), {wall / steps:.2f} s a step"
        yield text
    yield f"peak memory: {max(outcome.megabytes for outcome in outcomes):.0f} MB"


def save_json(path: Path, outcomes: Sequence[Outcome]) -> None:
    """Frames in the file are counted from the shot's first, which is 0."""
    entries = [
        asdict(replace(outcome, layout=None))
        | {
            "clean": outcome.clean,
            "layout": {
                "seed": outcome.layout.seed,
                "kind": outcome.layout.kind,
                "prompt": outcome.layout.prompt,
                "characters": {stand.actor.name: stand.actor.source for stand in outcome.layout.stands},
                "props": {placing.name: placing.item.mesh.stem for placing in outcome.layout.props},
                "steps": [asdict(task) for task in outcome.layout.tasks],
            },
        }
        for outcome in outcomes
    ]
    path.write_text(json.dumps(entries, indent=1) + "\n")
