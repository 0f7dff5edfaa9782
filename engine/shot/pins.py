"""Meeting pinned times: which moment each pin means, the clock that takes them there, and a schedule on that clock."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d

from ..arrays import Array, length, transform
from ..clip import Beat, ClipStep
from ..errors import HandfulError
from ..language.plan import Moment
from ..marks import frame_at, marks_of
from ..maths.clock import Clock, OutOfTimeError, Pliancy, fitted_clock
from ..maths.easing import ease
from ..maths.tracks import Track
from ..motion.recorded import RecordedStrip
from ..motion.riding import Anchors
from ..motion.schedule import Schedule
from ..motion.strip import Strip, Takeover
from ..request import Request
from ..scene.blocking import Blocking
from ..scene.prop import Prop
from ..sheet import TimePin
from .blocked import with_blocking

RATE = 30.0  # samples a second of how pliant a motion is
STILL = (0.02, 0.07)  # metres a second of a real hand, between which it stops counting as still
SWINGS, GIVES, EASES = 0.3, 0.1, 0.15  # seconds before and after a flight that keep their pace, and to let go of that
LEVER = 0.1  # metres from a wrist, at which its turning is measured
LAST_OF_A_STEP = ("arrive", "land", "release")  # the others are meant at their first


@dataclass(frozen=True)
class Knot:
    """A moment that must come at a new time."""

    old: float
    new: float
    name: str  # for a refusal, as in "the contact of step 2"
    step: int = -1  # the number of the step that it is a pin of


def usual_index(moment: Moment) -> int:
    """Return which of a step's beats of one kind a prompt means."""
    return -1 if moment in LAST_OF_A_STEP else 0


def knots_of(beats: Sequence[Beat], steps: Mapping[int, ClipStep]) -> list[Knot]:
    """Return a knot for each pin of some steps, by their numbers."""
    marks, knots = marks_of(beats), []
    for number, step in steps.items():
        for pin in step.pins:
            times = [mark.time for mark in marks if (mark.step, mark.kind) == (number, pin.moment)]
            if pin.moment in ("start", "end") or (pin.moment == "arrive" and not times):
                times = [step.start if pin.moment == "start" else step.end]
            if not times:
                raise HandfulError(f"Step {number + 1} has no {pin.moment} to time, so pin another of its beats.")
            name = f"the {pin.moment} of step {number + 1}"
            knots.append(Knot(times[min(pin.index, len(times) - 1)], pin.time, name, number))
    return knots


def with_pins_marked(beats: Sequence[Beat], steps: Sequence[ClipStep], fps: float) -> tuple[Beat, ...]:
    """Return the beats, each flagged if a pin of its step holds it."""
    pins = {(number, pin.moment, frame_at(pin.time, fps)) for number, step in enumerate(steps) for pin in step.pins}
    return tuple(replace(beat, pinned=(beat.step, beat.kind, frame_at(beat.time, fps)) in pins) for beat in beats)


def pinned(pins: Sequence[TimePin], pin: TimePin) -> tuple[TimePin, ...]:
    """Return some pins with another, which replaces any of the same kind of beat."""
    return (*(each for each in pins if each.moment != pin.moment), pin)


def pliancy_of(times: Array, wrists: Sequence[Array], flights: Sequence[tuple[float, float]]) -> Pliancy:
    """Return the pliancy at (T,) even times, from each hand's (T, 4, 4) wrist poses at a real hand's scale."""
    step, points = times[1] - times[0], [transform(each, LEVER * np.eye(3)) for each in wrists]
    speeds = length(np.gradient(np.concatenate(points, axis=1), step, axis=0)).max(axis=1)
    still = gaussian_filter1d(1 - ease(maximum_filter1d(speeds, 3), *STILL), 1.0, mode="nearest")
    free = np.ones(len(times))
    for start, end in flights:
        free *= ease(np.maximum(start - SWINGS - times, times - end - GIVES), 0, EASES)
    return Pliancy(times, free, np.where(times < step, 1, still))


def clock_for(
    knots: Sequence[Knot],
    pliancy: Pliancy,
    request: Request,
    stops: Sequence[float] = (),
    limit: float = 1.0,
    since: float = 0.0,
) -> Clock:
    """Return the clock that meets some knots, as `fitted_clock` does, or refuse them by name."""
    fps = request.fps
    ordered = sorted({(round(knot.old, 6), round(knot.new, 6)): knot for knot in knots}.values(), key=lambda k: k.old)
    ordered = [knot for knot in ordered if knot.old > since or abs(knot.new - knot.old) * fps >= 1]

    def placed(knot: Knot) -> str:
        return f"{knot.name} on frame {request.first_frame + frame_at(knot.new, fps)}"

    try:
        return fitted_clock([(knot.old, knot.new) for knot in ordered], pliancy, stops, limit, since, 1 / fps)
    except OutOfTimeError as error:
        later = ordered[error.later]
        earlier = "the clip's start" if error.earlier is None else placed(ordered[error.earlier])
        amount, remedy = ("little", "later") if error.hurried else ("much", "earlier")
        other = "" if error.earlier is None else ", or unpin the other"
        raise HandfulError(
            f"There is too {amount} time from {earlier} to {placed(later)}, so put that {remedy}{other}."
        ) from None


def schedule_pliancy(schedule: Schedule) -> Pliancy:
    times, wrists = np.arange(int(schedule.end * RATE) + 2) / RATE, []
    for hand in (hand for hand in schedule.hands if schedule.strips_of(hand)):
        posture = schedule.postures(hand, times)
        wrists.append(replace(posture, position=posture.position / schedule.scene.scale_of(hand.performer)).wrist)
    return pliancy_of(times, wrists, [(flight.start, flight.end) for _, flight in schedule.flights])


def on_clock(schedule: Schedule, clock: Clock) -> Schedule:
    """Return a shot with its drawn strips and its blocking retimed. What the user has keyed keeps its own time."""
    if not clock:
        return schedule
    scene = schedule.scene

    def retimed_track(track: Track | None, thing: Prop | None) -> Track | None:
        is_keyed = thing and (scene.supports.get(thing, thing).motion is not None or thing.motion is not None)
        return track if track is None or is_keyed else lambda times: track(clock.inverse(times))

    def retimed(strip: Strip) -> Strip:
        if isinstance(strip, RecordedStrip):
            return strip
        takeovers = {
            side: Takeover(float(clock(each.time)), float(clock(each.planned_from)))
            for side, each in strip.takeovers.items()
        }
        strip = replace(strip, clock=strip.clock.then(clock), takeovers=takeovers)
        if strip.ride is None:
            return strip
        old, targets = strip.ride.anchors, (scene.targets[s.target].prop for s in strip.activity.steps if s.target)
        support, target = (
            retimed_track(old.support, strip.activity.prop),
            retimed_track(old.target, next(targets, None)),
        )
        return replace(strip, ride=strip.ride.with_anchors(Anchors(old.motion, old.planned, support, target)))

    schedule = replace(schedule, strips=tuple(map(retimed, schedule.strips)))
    for who, performer in scene.performers.items():
        if blocking := performer.blocking:
            schedule = with_blocking(schedule, who, retimed_blocking(blocking, clock), replacing=True)
    return schedule


def retimed_blocking(blocking: Blocking, clock: Clock) -> Blocking:
    return Blocking(*(np.c_[clock(keys[:, 0]), keys[:, 1:]] for keys in (blocking.stances, blocking.nods)))
