"""A clip's beats as the timeline shows them, where one marker stands for what two hands do together."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from .clip import Beat, BeatKind, Marker

SAME_MOMENT = 0.2  # seconds within which two hands' beats share a marker
ON_THE_FRAME = 1e-4  # frames by which a time may be past one and still fall on it


@dataclass(frozen=True)
class Mark:
    step: int
    kind: BeatKind
    index: int  # among the step's marks of that kind
    time: float


def frame_at(time: float, fps: float) -> int:
    """Return the first frame, counted from 0, that shows what happens at a time."""
    return int(np.ceil(time * fps - ON_THE_FRAME))


def marks_of(beats: Iterable[Beat]) -> list[Mark]:
    """Return the marks of some beats, in order of time."""
    marks: list[Mark] = []
    last: dict[tuple[int, str, str], Beat] = {}
    for beat in sorted(beats, key=lambda beat: beat.time):
        earlier = last.get((beat.step, beat.kind, beat.part))
        if earlier is None or beat.time - earlier.time > SAME_MOMENT:
            last[beat.step, beat.kind, beat.part] = beat
            index = sum((mark.step, mark.kind) == (beat.step, beat.kind) for mark in marks)
            marks.append(Mark(beat.step, beat.kind, index, beat.time))
    return marks


def markers_of(beats: Iterable[Beat], fps: float, frames: int) -> tuple[Marker, ...]:
    return tuple(Marker(mark.kind, min(frame_at(mark.time, fps), frames - 1)) for mark in marks_of(beats))
