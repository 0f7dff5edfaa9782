"""A beat sheet: the steps of a shot, and the times and poses that the user has pinned. It loads nothing heavy."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from .hand.skeleton import Side
from .language.plan import Digit, Moment

Pinnable = Literal["wrist", "elbow", "prop"] | Digit
Numbers = tuple[tuple[float, ...], ...]


@dataclass(frozen=True)
class TimePin:
    """The time at which a moment of a step must be."""

    moment: Moment
    time: float  # seconds from the clip's first frame
    index: int = 0  # among the step's beats of that kind; -1 is the last


@dataclass(frozen=True)
class PosePin:
    """A pose that the motion must pass through. Lengths are metres in the world."""

    of: Pinnable
    frame: int  # counted from 0
    # For a wrist, its (4, 4) pose; for a prop, that of `PartTrack.motion`; for a digit, its joints' (3, 3) rows of
    # `HandTrack.pose`; and for an elbow, its (1, 3) place.
    pose: Numbers
    side: Side = "right"
    performer: str = ""  # as in HandTrack
    part: str = ""  # the prop's name
    bones: tuple[tuple[str, Numbers], ...] = ()  # the (4, 4) poses of a character's bones, if it was posed on one


@dataclass(frozen=True)
class SheetStep:
    words: str  # any prompt. It may say several steps
    notes: tuple[str, ...] = ()  # such as "slower", which amend the last of those in turn
    seed: int = 0  # another one gives other motion
    grasp_seed: int = 0  # and another grasp
    pins: tuple[TimePin, ...] = ()


@dataclass(frozen=True)
class BeatSheet:
    steps: tuple[SheetStep, ...]
    poses: tuple[PosePin, ...] = ()


def as_numbers(rows: Iterable[Iterable[float]]) -> Numbers:
    return tuple(tuple(map(float, row)) for row in rows)


def hand_note(hand: str) -> str:
    """Return the note that asks for "left", "right" or "both"."""
    return "with both hands" if hand == "both" else f"with the {hand} hand"


def grip_note(grip: str) -> str:
    """Return the note that asks for one of NAMED_GRIPS."""
    return f"{grip} grip"
