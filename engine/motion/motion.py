"""The motion of a whole shot, sampled at some times. Lengths are the user's metres, and times the clip's seconds."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..hand.joints import Posture
from ..language.plan import Step
from ..scene.prop import Prop
from ..scene.scene import HandId
from .timeline import Flight

SNAP = 0.15  # seconds round a release or a catch


@dataclass(frozen=True)
class Holding:
    """The interval in which a hand has one grip on a prop."""

    hand: HandId
    prop: Prop
    grip: str
    start: float
    end: float  # infinite if it never lets go

    def during(self, times: Array) -> Array:
        """Return (T,) flags: whether each time is in the interval."""
        return (times >= self.start) & (times <= self.end)


@dataclass(frozen=True)
class TimedStep:
    """A step, with who did it, to which prop, and when."""

    step: Step
    performer: str
    prop: Prop
    start: float
    end: float


@dataclass(frozen=True, eq=False)
class Motion:
    """The poses of every prop and hand, and what the hands are meant to be doing, as the check reads them."""

    times: Array  # (T,)
    poses: dict[Prop, Array]  # (T, 4, 4) from the first frame, for each of the scene's props and each loose link
    hands: dict[HandId, Posture]  # those that the clip moves
    bystanders: dict[HandId, Posture]  # hands that are busy with an earlier clip
    steady: dict[HandId, Array]  # (T,) the frames in which a hand is meant to keep its grip
    holdings: tuple[Holding, ...]
    steps: tuple[TimedStep, ...]
    cargo: tuple[tuple[Prop, Prop, float, float], ...]  # a prop, the prop that it rests on, and from when to when
    given: frozenset[Prop]  # props whose path the user gave, so that what it does by itself is no fault
    flights: tuple[tuple[Prop, Flight], ...] = ()

    def flying(self, prop: Prop) -> Array:
        """Return (T,) flags: whether a prop that a hand has let fly is still on its way at each time."""
        flags = np.zeros(len(self.times), bool)
        for flight in (flight for each, flight in self.flights if each is prop):
            flags |= (self.times >= flight.start) & (self.times <= flight.end)
        return flags

    def leaving(self, prop: Prop) -> Array:
        """Return (T,) flags for the frames in which a prop passes from a hand into free flight."""
        flags = np.zeros(len(self.times), bool)
        for flight in (flight for each, flight in self.flights if each is prop):
            flags |= (np.abs(self.times - flight.start) < SNAP) & (self.times < flight.lands)
        return flags

    def sudden(self, hand: HandId) -> Array:
        """Return (T,) flags for the frames round a release into flight, or a catch, in which fingers snap."""
        moments = [each for _, flight in self.flights for each in (flight.start, flight.end)]
        moments += [timed.start for timed in self.steps if timed.step.action == "catch"]
        own = [each for holding in self.holdings if holding.hand == hand for each in (holding.start, holding.end)]
        moments = [moment for moment in moments if any(abs(moment - each) < SNAP for each in own)]
        return (np.abs(self.times[:, None] - np.array(moments)) < SNAP).any(axis=1)
