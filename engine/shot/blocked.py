"""What becomes of the hands in a shot when their performer's blocking changes."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import length
from ..maths.tracks import Track
from ..motion.recorded import RecordedStrip
from ..motion.riding import Anchors, Ride
from ..motion.schedule import Schedule
from ..motion.strip import Strip
from ..scene.blocking import Blocking
from ..scene.scene import HandId

LEFT_BEHIND, BEHIND = 0.65, 0.2  # adult metres from a shoulder, and behind it, past which a hand is not that arm's


@dataclass(frozen=True, eq=False)
class _Striding(Anchors):
    """The anchors of an activity that was planned with its own steps, so that only the body's other moves carry it."""

    during: tuple[float, float] = (0.0, 0.0)  # the clip's seconds in which it takes those steps

    def _away_from_plan(self, part: int) -> Track | None:
        motion = self.motion
        assert motion
        return lambda times: motion.at(times)[part] @ np.linalg.inv(motion.at(times.clip(*self.during))[part])


def with_blocking(schedule: Schedule, who: str, later: Blocking, replacing: bool = False) -> Schedule:
    """Return the shot with more or other blocking for a performer, which carries along all that its hands do."""
    scene = schedule.scene
    performer = scene.performers[who].blocked(later if replacing else scene.performers[who].blocking.then(later))

    def carried(strip: Strip) -> Strip:
        if strip.activity.performer == who and isinstance(strip, RecordedStrip):
            return replace(strip, body=performer.motion)
        if strip.activity.performer != who or not (strip.ride or len(later.stances)):
            return strip
        anchors = replace(strip.ride.anchors if strip.ride else Anchors(), motion=performer.motion)
        if strides := strip.builder.strides:
            own = strip.time_of(strides[0].start), strip.time_of(strides[-1].start + strides[-1].seconds)
            anchors = _Striding(performer.motion, anchors.planned, anchors.support, anchors.target, own)
        ride = strip.ride or Ride(strip.timeline, strip.workspace, strip.builder.bodies, anchors, False)
        return replace(strip, ride=ride.with_anchors(anchors))

    scene = replace(scene, performers=scene.performers | {who: performer})
    return replace(schedule, scene=scene, strips=tuple(map(carried, schedule.strips)))


def without_hands_left_behind(schedule: Schedule) -> Schedule:
    """Return the shot without the empty hands of earlier clips that their performer has walked away from."""

    def is_left_behind(hand: HandId) -> bool:
        start, performer = schedule.starts[hand], schedule.scene.performers[hand.performer]
        if start.holding != "nothing" or start.busy or not (performer.motion and performer.blocking.stances.any()):
            return False
        here = performer.moved(performer.motion.at(np.zeros(1))[0][0])
        way = (start.wrist_position - here.landmark(f"{hand.side}_shoulder")) / here.size
        return bool(length(way) > LEFT_BEHIND or way @ here.forward < -BEHIND)

    return replace(
        schedule, starts={hand: start for hand, start in schedule.starts.items() if not is_left_behind(hand)}
    )
