"""One step of touching: its hands, its time, and the loop that finds each hand its work."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import islice
from typing import TypeVar

import numpy as np

from ...arrays import Array
from ...errors import DeadEnd, HandfulError
from ...hand.skeleton import Side
from ...language.plan import Step
from ...plan.touch_actions import STYLES, TouchStyle
from ..builder import MotionBuilder
from .room import Room
from .travel import Work, add_work, ways_of

Choice = TypeVar("Choice")

TRIED_CHOICES = 5
QUICKEST = 0.7  # the least share of its usual time in which a stroke can be made
BETWEEN_HANDS = (0.05, 0.2)  # the least and the most metres from the middle of a thing to each of two hands on it


@dataclass(frozen=True, eq=False)
class Gesture:
    builder: MotionBuilder
    step: Step
    sides: tuple[Side, ...]
    spare_seconds: float  # to be spent on a longer hold or more strokes
    repeats: bool  # another touch follows at once, so the hand stays near

    @property
    def style(self) -> TouchStyle:
        step = self.step
        return replace(
            STYLES[step.action], digit=step.digit or "index", offset=step.offset if any(step.offset) else None
        )

    @property
    def name(self) -> str:
        return self.builder.workspace.handled.name

    @property
    def aside(self) -> float:
        """Metres from the thing's middle towards its own side at which each hand goes."""
        workspace = self.builder.workspace
        width = np.ptp(workspace.prop.outline @ self.builder.pose[:3, :3].T @ workspace.performer.outward("left"))
        return float(np.clip(width / 4, *BETWEEN_HANDS)) * (len(self.sides) > 1)

    def noise(self, count: int) -> Array:
        """Return so many random costs, which grow with each attempt that has failed."""
        return (1 + 2 * self.builder.setbacks) * self.builder.rng.normal(size=count)

    def hold_seconds(self, usual: float | None = None) -> float:
        """Return the length of a touch that stays."""
        return (self.step.seconds or self.builder.lasting(usual or self.style.seconds)) + self.spare_seconds

    def strokes(self) -> tuple[int, float]:
        """Return the number of strokes and the seconds of each, from the step's count and seconds."""
        step, usual = self.step, self.style.seconds
        period = max(self.builder.lasting(usual), QUICKEST * usual)
        seconds = (step.seconds or (step.count or self.style.count) * period) + self.spare_seconds
        count = step.count or max(round(seconds / period), 1)
        if seconds / count < QUICKEST * usual - 1e-9:
            least = np.ceil(10 * count * QUICKEST * usual) / 10
            raise HandfulError(f"To {step.action} {count} times takes at least {least:g} seconds, not {seconds:g}.")
        return count, seconds / count

    def perform(
        self,
        choices: Callable[[Room], Iterable[Choice]],
        work_from: Callable[[Room, Choice], Work],
        seconds: float,
    ) -> float:
        """Give each hand the work of its first choice that has a way in and out. Return when that work starts."""
        works, ways = list[Work](), []
        for side in self.sides:
            room, reason = (
                Room.of(self.builder, side),
                DeadEnd(f"the hand has no room at '{self.name}' within the arm's reach"),
            )
            for other in works:
                room = room.beside(other.room.body, other.path(np.zeros(1)))
            for choice in islice(choices(room), TRIED_CHOICES):
                try:
                    work = work_from(room, choice)
                    ways.append(ways_of(self.builder, work, self.repeats))
                except DeadEnd as dead_end:
                    reason = dead_end
                else:
                    works.append(work)
                    break
            else:
                raise reason
        return add_work(self.builder, works, ways, seconds)
