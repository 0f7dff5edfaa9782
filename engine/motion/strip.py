"""One activity's timeline, placed in the shot."""

from __future__ import annotations

from dataclasses import astuple, dataclass, field
from functools import cached_property

import numpy as np

from ..arrays import Array
from ..hand.joints import Posture
from ..hand.skeleton import Side
from ..maths.clock import Clock
from ..plan.activities import Activity
from ..plan.workspace import Workspace
from ..scene.prop import Prop
from .builder import MotionBuilder
from .riding import Ride
from .timeline import Flight, Timeline

SETTLING = 1 / 15  # seconds after a hand has moved over the prop, from which its grip counts as steady


@dataclass(frozen=True)
class Takeover:
    """The moment at which a hand passes from its earlier motion to a new strip."""

    time: float
    planned_from: float  # the earlier motion's time whose posture the strip starts in. That motion slows to rest there


@dataclass(frozen=True, eq=False)
class Strip:
    """An activity's timeline with a start and a speed. After its end, everything stays as it was left.

    Times are the clip's seconds and lengths the user's metres, unless they are called the timeline's own.
    """

    activity: Activity
    builder: MotionBuilder  # as the activity left it
    source: str  # "learned" or "scripted"
    seed: int  # the number of the attempt
    start: float = 0.0
    speed: float = 1.0
    takeovers: dict[Side, Takeover] = field(default_factory=dict)  # for hands that were in the shot before
    ride: Ride | None = None
    figures: dict[str, float] = field(default_factory=dict)  # what the source measured of itself
    clock: Clock = field(default_factory=Clock)  # from the times that it was planned for to those that pins give it

    @property
    def timeline(self) -> Timeline:
        return self.builder.timeline

    @property
    def workspace(self) -> Workspace:
        return self.builder.workspace

    def time_of(self, own_time: float) -> float:
        """Return the clip's time for one of the timeline's own."""
        return float(self.clock(self.start + own_time / self.speed))

    def own_times(self, times: Array) -> Array:
        """Return the timeline's own times for (T,) of the clip's."""
        return (self.clock.inverse(times) - self.start) * self.speed

    @property
    def end(self) -> float:
        return self.time_of(self.timeline.seconds)

    @cached_property
    def done(self) -> float:
        """The time at which its last step has had its effect, though a hand may still be on its way back."""
        ends = [*(span.end for span in self.timeline.spans), *(flight.lands for flight in self.timeline.flights)]
        return self.time_of(min(max(ends), self.timeline.seconds)) if ends else self.end

    @cached_property
    def flights(self) -> tuple[Flight, ...]:
        """Its timeline's, in the clip's seconds."""
        return tuple(Flight(*map(self.time_of, astuple(flight))) for flight in self.timeline.flights)

    @cached_property
    def sides(self) -> tuple[Side, ...]:
        """The hands that it moves or keeps on the prop."""
        hands = self.timeline.hand_segments.items()
        return tuple(side for side, own in hands if len(own) > 1 or own[0].kind != "free" or side not in self.takeovers)

    @cached_property
    def props(self) -> dict[Prop, tuple[int | None, float]]:
        """The prop and each link that leaves it, with the link's number and the time from which the strip moves it."""
        prop = self.activity.prop
        links = {prop.pieces[link]: (link, self.time_of(time)) for link, time in self.timeline.parted.items()}
        return {prop: (None, self.time_of(self.timeline.since)), **links}

    def poses(self, prop: Prop, times: Array) -> Array:
        """Return the (T, 4, 4) poses of one of `props` at (T,) times."""
        own_times, link = self.own_times(times), self.props[prop][0]
        poses = whole = self.timeline.poses(own_times)
        if link is not None:
            poses = self.timeline.poses(own_times, link)
        return self.workspace.motion_to_user(self.ride.of_prop(times, own_times, whole) @ poses if self.ride else poses)

    def postures(self, side: Side, times: Array) -> Posture:
        """Return a hand's postures at (T,) rising times."""
        own_times = self.own_times(times)
        poses = self.timeline.poses(own_times)
        postures = self.timeline.postures(side, own_times, poses)
        if self.ride:
            carried = self.ride.of_prop(times, own_times, poses)
            postures = postures.moved(self.ride.of_hand(side, times, own_times, carried, postures.position))
        return self.workspace.posture_to_user(postures)

    def steady(self, side: Side, times: Array) -> Array:
        """Return (T,) flags: whether the hand is meant to keep its grip at each time."""
        own_times, segments = self.own_times(times), self.timeline.hand_segments[side]
        numbers = self.timeline.segment_numbers(side, own_times)
        kinds, ends = (np.array(each)[numbers] for each in zip(*((s.kind, s.start + s.seconds) for s in segments)))
        return (kinds == "held") | ((kinds == "touching") & (own_times > ends + SETTLING))
