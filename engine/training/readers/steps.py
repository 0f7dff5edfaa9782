"""Where each step of a recording starts.

Only two kinds of boundary show in the motion itself: all hands leave the prop, and the prop starts down to where it
is left. So a recording is a row of bouts, each with one action and perhaps an ending.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ...arrays import Array, length, transform
from ...errors import HandfulError
from ...motion.timeline import Span
from ..recording import Recording

ENDINGS = ("put_down", "let_go")
PRELUDES = ("grab", "lift")  # every other action starts with these anyway
AWAY = 0.03  # metres from where the prop is left, within which a pause is part of the landing
PAUSED = 0.1  # the share of its greatest speed at which the prop has yet to start down

Steps = tuple[tuple[str, float], ...]


@dataclass(frozen=True)
class Bout:
    """A stretch of time, in seconds, in which at least one hand holds the prop."""

    start: float
    end: float


@dataclass(frozen=True)
class BoutAction:
    """What is done in one bout."""

    action: str
    ending: str = "put_down"  # the step that the release belongs to, if there is one


def bouts_of(spans: Sequence[Span]) -> list[Bout]:
    """Return the bouts into which ordered spans merge."""
    bouts: list[Bout] = []
    for span in spans:
        if bouts and span.start <= bouts[-1].end:
            bouts[-1] = Bout(bouts[-1].start, max(bouts[-1].end, span.end))
        else:
            bouts.append(Bout(span.start, span.end))
    return bouts


def tasks_of(actions: Sequence[str]) -> list[BoutAction]:
    """Return a plan's actions grouped into bouts, parted wherever the hands let go."""
    tasks: list[BoutAction] = []
    current: str | None = None
    for action in actions:
        if action in ENDINGS:
            tasks.append(BoutAction(current or action, action))
            current = None
        elif current is None or (current in PRELUDES and action not in (current, "grab")):
            current = action
        else:
            raise HandfulError(
                f"Nothing in the clip shows where '{current}' ends and '{action}' starts, so make a clip of each."
            )
    return [*tasks, BoutAction(current)] if current else tasks


def _starts_down(recording: Recording, points: Array, bout: Bout) -> float:
    """Return the second of the last pause before the prop goes to where it is left, or else of its release."""
    first, last = round(bout.start * recording.fps), round(bout.end * recording.fps) - 1
    path = transform(recording.prop[first : last + 1][::-1], points)  # backwards in time
    away = length(path - path[0]).mean(axis=1)
    speeds = np.diff(away)
    pauses = np.flatnonzero((away[:-1] > AWAY) & (speeds < PAUSED * np.maximum.accumulate(speeds)))
    if len(pauses):
        return (last - int(pauses[0])) / recording.fps
    # A prop that only goes from one place to another is on its way down from its highest.
    highest = int(path[..., 2].mean(axis=1).argmax()) if away.max() > AWAY else 0
    return (last - highest) / recording.fps


def timed_steps(recording: Recording, points: Array, tasks: Sequence[BoutAction]) -> Steps:
    """Return each step's action and starting second. `points` are a few on the prop.

    A lone task may take several bouts, as when the hand first sets the prop upright.
    """
    bouts = bouts_of(recording.spans)
    if len(tasks) == 1:
        bouts = bouts[-1:]
    if len(bouts) != len(tasks):
        raise HandfulError(
            f"The steps cannot be timed: the prompt has {len(tasks)} pick-ups, and the contacts have {len(bouts)}."
        )
    starts = [0.0, *((before.end + after.start) / 2 for before, after in pairwise(bouts))]
    steps = []
    for task, bout, start in zip(tasks, bouts, starts):
        steps.append((task.action, start))
        if bout.end < np.inf and task.action != task.ending:
            steps.append((task.ending, _starts_down(recording, points, bout)))
    return tuple(steps)
