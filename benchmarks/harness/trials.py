"""Making clips against the clock. Each is saved as a scene, to be reviewed once all the timing is over."""

from __future__ import annotations

import time
import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import bpy

from handful.addon.takes import store

from .props import Case, set_up


@dataclass
class Row:
    """One clip. A list of faults is empty if it passed, and None if nothing looked."""

    case: Case
    method: str  # "handful" or "baseline"
    seed: int
    seconds: float  # of wall time, from the call to keyframes or to a refusal
    refusal: str | None = None
    hands: int = 0
    scene: Path | None = None
    figures: dict[str, object] = field(default_factory=dict)
    faults: dict[str, list[str] | None] = field(default_factory=dict)  # by who found them
    source: str | None = None  # that made it

    def passes(self, reviewer: str) -> bool:
        return self.refusal is None and self.faults.get(reviewer) == []


def refusal_of(error: RuntimeError) -> str:
    """Return the message of an operator's refusal, or the last line of its traceback."""
    lines = [line for line in str(error).strip().splitlines() if not line.startswith("Location:")]
    return lines[-1].removeprefix("Error: ")


def attempt(case: Case, method: str, seed: int, call: Callable[[], object], folder: Path) -> Row:
    """Time a call that bakes a take into the open scene, and save the scene in the folder."""
    start = time.perf_counter()
    try:
        call()
    except RuntimeError as error:  # how an operator's refusal, or its crash, reaches a script
        return Row(case, method, seed, time.perf_counter() - start, refusal=refusal_of(error))
    seconds = time.perf_counter() - start
    scene, path = bpy.context.scene, folder / f"{uuid.uuid4().hex}.blend"
    take = store.load(scene)[-1]
    scene.frame_start, scene.frame_end = take.start, take.end
    bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True, compress=False)
    return Row(
        case,
        method,
        seed,
        seconds,
        None,
        len(take.moved),
        path,
        dict(take.figures),
        {"check": take.faults},
        take.source,
    )


def takes(case: Case, count: int, folder: Path, source: str) -> Iterator[Row]:
    """Generate, then Another Take. After a refusal there may be no take to redraw, so the next seed is generated."""
    set_up(case)
    for seed in range(count):
        if store.load(bpy.context.scene):
            call = partial(bpy.ops.handful.another_take, seed=seed)
        else:
            call = partial(bpy.ops.handful.animate, prompt=case.prompt, seed=seed, source=source.upper())
        yield attempt(case, "handful", seed, call, folder)
