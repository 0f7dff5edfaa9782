"""What a prompt asks for."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Step:
    action: str  # a key of motion.actions.ACTIONS
    hand: Literal["right", "left", "both"] | None = None
    part: str | None = None  # where to hold: a key of Parts.regions
    pace: float = 1.0  # above 1 is faster
    count: int | None = None  # strokes or repeats
    seconds: float | None = None  # "hold it for three seconds"
    target: str | None = None  # the name of one of the stage's objects


@dataclass(frozen=True)
class Plan:
    steps: tuple[Step, ...]
    kind: str | None = None  # what sort of thing the prop is, where the prompt or its name says
