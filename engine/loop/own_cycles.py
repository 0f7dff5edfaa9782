"""The length at which a loop is in step with its performers' own animation, such as an idle that repeats."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from ..arrays import Array, length, transform
from ..errors import HandfulError
from ..scene.blocking import Blocking
from ..scene.performer import Performer

LONGEST_WAIT = 6.0  # seconds that a loop may go on for its performers to come round
COMPARED = 0.5  # seconds from the first frame that must come again
SAME_POSE = 0.002  # adult metres


def frames_in_step(performers: Iterable[Performer], frames: int, fps: float, may_wait: bool) -> int:
    """Return the frame count, from `frames` up, at which every performer is back at its first pose.

    Raises HandfulError if there is none.
    """
    animated = [each for each in performers if each.motion and len(each.motion.times) > 1]
    if not animated:
        return frames
    ends = frames - 1 + np.arange(round(LONGEST_WAIT * fps) * may_wait + 1)
    misses = np.array([_misses(each, ends, fps) for each in animated])
    worst = np.r_[misses.max(axis=0), np.inf]
    best = np.flatnonzero((worst[:-1] <= min(SAME_POSE, worst.min() + SAME_POSE / 10)) & (worst[:-1] <= worst[1:]))
    if len(best):
        return int(ends[best[0]]) + 1
    name, when = animated[int(misses.min(axis=1).argmax())].name, "soon after" if may_wait else "at"
    raise HandfulError(
        f"'{name}' has its own animation, which is not back at its first pose {when} {ends[0] / fps:.1f} seconds, "
        "so make that repeat, or set Seconds to a length at which it does."
    )


def _misses(performer: Performer, ends: Array, fps: float) -> Array:
    """Return the (N,) adult metres by which its chest and its eyes, after each of some frames, are off their start."""
    unblocked = performer.blocked(Blocking()).motion
    assert unblocked
    after = np.arange(round(COMPARED * fps) + 1)
    body, head = unblocked.at(np.arange(ends[-1] + len(after)) / fps)
    chest, eyes = (performer.landmark(name)[None] for name in ("chest", "eyes"))
    points = np.c_[transform(body, chest)[:, 0], transform(head, eyes)[:, 0]]
    return length(points[ends[:, None] + after] - points[after]).max(axis=1) / performer.size
