"""How directly wrists reach and props are set down. These figures are reported, and make no shot faulty."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from handful.engine.arrays import Array, length

from ..motion import STILL
from .contacts import TOUCH, Contacts
from .footage import Task, runs
from .goals import RISES

SHORTEST = 0.10  # metres between the ends of a move that is worth measuring
STOP_SECONDS = 0.2  # of stillness, which ends one move and starts the next


@dataclass(frozen=True)
class Detour:
    kind: str  # "reach" or "set-down"
    name: str
    frame: int  # its last, counted from the shot's first
    ratio: float  # of its length to the straight way
    rise: float  # metres that it climbs beyond what its ends call for


def detours(contacts: Contacts, tasks: Sequence[Task], reached: Sequence[Array]) -> Iterator[Detour]:
    """Yield each empty hand's way to a prop, and each prop's way from its last action or stop to its rest."""
    footage = contacts.footage
    for limb in footage.limbs:
        empty = np.all([contacts.grips[limb, name].gaps >= TOUCH for name in footage.props], axis=0)
        for run in runs(empty):
            if run[-1] < footage.frame_count - 1:
                yield from _last_move("reach", limb.hand.name, limb.joints[:, 0], run, footage.fps)
    for name, prop in footage.props.items():
        travelling = ~contacts.supported(name)
        for task, frames in zip(tasks, reached):
            if task.prop == name and task.action not in RISES and not task.action.startswith("put"):
                travelling[frames] = False
        landings = [run[0] for run in runs(contacts.supported(name)) if not contacts.held(name)[run].all()]
        for run in runs(travelling):
            if run[-1] + 1 in landings:
                yield from _last_move("set-down", name, prop.centre, run, footage.fps)


def _last_move(kind: str, name: str, path: Array, frames: Array, fps: float) -> Iterator[Detour]:
    path = path[frames]
    steps, to_go = length(np.diff(path, axis=0)), length(path - path[-1])
    stops = [run[-1] for run in runs(steps * fps < STILL) if len(run) >= STOP_SECONDS * fps]
    start = max((stop for stop in stops if to_go[stop] >= SHORTEST), default=0)
    if to_go[start] >= SHORTEST:
        heights = path[start:, 2]
        rise = (heights - np.minimum.accumulate(heights)).max() - max(heights[-1] - heights[0], 0)
        yield Detour(kind, name, int(frames[-1]), float(steps[start:].sum() / to_go[start]), float(rise))
