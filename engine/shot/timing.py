"""When an activity happens, and how its hands pass to it from what they did before."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, length, transform
from ..errors import HandfulError
from ..hand.skeleton import SIDES, Side, other_side
from ..motion.builder import CARRY_SECONDS, FIRST_CONTACT
from ..motion.flight.interception import interception
from ..motion.schedule import Schedule
from ..motion.strip import Strip, Takeover
from ..plan.activities import Activity, aims_at
from ..plan.flight_actions import FROM_AFAR
from ..scene.obstacles import box_around
from ..scene.scene import HandId

LONGEST_REACH = 1.7  # seconds before it touches its prop that an activity begins
LAG = 0.15  # seconds by which the second of two things that are done together is behind
FINGERS_CLEAR = 0.35  # seconds after a hand lets go at which the prop can move again
TURNS_AWAY, SLOWS_IN = 0.5, 0.15  # the share of its way back at which a hand can set off anew, and seconds to slow
FROM_REST = 1.3  # how many times as long a carry takes if the prop must first be gripped and lifted
LONGEST_HOVER = 0.4  # seconds that a hand would rather wait there than go back to rest
AT_HAND, NEARLY = 0.6, 0.05  # metres from an adult's chest; and over the nearest that a thing ever comes
SETS_OFF = 0.6  # seconds before it touches its prop from which a hand is out over the table
CARRIES_EARLY, REACHES_LATE = (
    -0.3,
    0.1,
)  # seconds after a performer's last move: a carry begins, and a hand has its prop
FIRST_SEEN_CONTACT = 1.25  # seconds into a clip: a character first looks, and brings its hand up from its side
LOOK_STEP, CATCH_STEP = 0.1, 1 / 120  # seconds between the moments that are tried for a reach, and for a catch
PAST_A_DOOR = 0.85  # seconds after a part on a joint has been let go at which a hand has its next prop
QUICKEST_CATCH = 0.1  # seconds into a clip
WATCHES = 0.45  # seconds after a prop has come to rest at which a hand can have it again


@dataclass(frozen=True)
class Timing:
    """In the clip's seconds."""

    start: float  # of the activity's own time
    ready: float  # before which the prop is left alone
    taken: float  # about when the hand has the prop
    arrives: float  # about when the prop is at its target
    posed: float  # the moment of the performer's own motion that the activity is planned for
    takeovers: dict[Side, Takeover]
    holding: bool  # the performer has the prop already


def timing_of(schedule: Schedule, activity: Activity, speed: float) -> Timing:
    """Return when an activity happens.

    An activity touches its prop as the step before has its effect, so its reach overlaps the end of that step.
    """
    who, prop = activity.performer, activity.prop
    if activity.steps[0].action == "catch":
        return _catching(schedule, activity, speed)
    holding = any(hand.performer == who and held is prop for hand, held in schedule.held.items())
    earlier = schedule.strips_of(prop)
    free = _prop_free(earlier[-1], activity) if earlier else 0.0
    ready = max(_ready(schedule, activity, holding, speed), free)
    if schedule.scene.performers[who].mobility and not holding:
        ready = max(ready, FIRST_SEEN_CONTACT / speed)
    arrived = schedule.scene.performers[who].blocking.moves_until
    if arrived and not activity.together:
        ready = max(ready, arrived + (CARRIES_EARLY if holding else REACHES_LATE) / speed)
    aims = holding and any(step.target for step in activity.steps[:1])
    taken = ready if holding else max(ready, FIRST_CONTACT / speed)
    wait = _wait(schedule, activity, taken + aims * CARRY_SECONDS / speed, holding)
    ready, taken = (taken + wait, taken + wait) if wait else (ready, taken)
    if holding:
        start = ready if earlier else 0.0
    else:
        soonest = earlier[-1].start if activity.steps[0].action == "receive" else free
        start = max(ready - LONGEST_REACH / speed, soonest) if schedule.strips else 0.0
    arrives = taken + CARRY_SECONDS * (1 if holding else FROM_REST) / speed
    takeovers = _takeovers(schedule, who, start, ready + activity.steps[0].pause / speed, speed)
    posed = arrives if aims or (activity.steps[0].action in FROM_AFAR and holding) else taken
    return Timing(start, ready, taken, arrives, max(posed, arrived), takeovers, holding)


def _takeovers(schedule: Schedule, who: str, start: float, ready: float, speed: float) -> dict[Side, Takeover]:
    return {
        side: _takeover(schedule, HandId(who, side), start, ready, speed)
        for side in SIDES
        if schedule.strips_of(HandId(who, side)) or (HandId(who, side) in schedule.starts and start > 0)
    }


def _catching(schedule: Schedule, activity: Activity, speed: float) -> Timing:
    """Return the timing of a catch, which the prop's flight sets."""
    earlier = schedule.strips_of(activity.prop)
    if earlier and earlier[-1].activity.steps[-1].recipient is None:
        raise HandfulError(f"'{activity.prop.name}' is no longer in flight, so say who tosses it before the catch.")
    moment = earlier[-1].flights[-1].end if earlier else _passes_by(schedule, activity)
    start = max(moment - LONGEST_REACH / speed, 0.0)
    takeovers = _takeovers(schedule, activity.performer, start, start, speed)
    return Timing(start, moment, moment, moment, moment, takeovers, False)


def _passes_by(schedule: Schedule, activity: Activity) -> float:
    """Return the time at which a prop that the user's keys send flying is best caught."""
    scene, times = schedule.scene, np.arange(max(schedule.done, QUICKEST_CATCH), schedule.settles, CATCH_STEP)
    performer, middles = scene.performers[activity.performer], schedule.middle(activity.prop, times)
    if performer.motion and len(times):
        middles = transform(np.linalg.inv(performer.motion.at(times)[0]), middles[:, None])[:, 0]
    if (moment := interception(performer, times, middles, scene.table_height)) is None:
        who = f"'{performer.name}'" if performer.name else "the performer"
        raise HandfulError(f"'{activity.prop.name}' never flies within reach of {who}, so move them into its way.")
    return moment


def _prop_free(strip: Strip, activity: Activity) -> float:
    """Return when the last strip of a prop has finished with it."""
    let_go = not strip.builder.grasps and activity.steps[0].action != "receive"
    if let_go and strip.flights:
        return strip.flights[-1].end + WATCHES / strip.speed
    return strip.done + let_go * FINGERS_CLEAR / strip.speed


def _ready(schedule: Schedule, activity: Activity, holding: bool, speed: float) -> float:
    step = activity.steps[0]
    if not activity.together:
        # A hand sets off for what a door or a drawer hides only once that has stopped.
        opened = (s.done + PAST_A_DOOR / speed for s in schedule.strips[-1:] if s.activity.prop.joint and not holding)
        return max(schedule.done, *opened, _uncrossed_at(schedule, activity) + (not holding) * SETS_OFF / speed)
    if step.action == "touch":
        return schedule.strips[-1].start
    beside = next(strip for strip in schedule.strips[::-1] if strip.activity.steps[-1].number < step.number)
    ready = beside.time_of(beside.timeline.spans[-1].start) + LAG / speed
    for strip in schedule.strips:  # what it aims at must be in place when it gets there
        if aims_at(activity, strip.activity.prop, schedule.scene):
            ready = max(ready, strip.done - CARRY_SECONDS / speed)
    return ready


def _uncrossed_at(schedule: Schedule, activity: Activity) -> float:
    """Return when a hand that has let go is back on its own side, or minus infinity.

    If the other hand must reach over to that side, it is when the first is at rest.
    """
    strip = next((each for each in schedule.strips[::-1] if each.activity.performer == activity.performer), None)
    if strip is None or strip.end <= schedule.done:
        return -np.inf
    performer, side = strip.workspace.performer, strip.timeline.spans[-1].side
    place = transform(strip.workspace.from_user, schedule.middle(activity.prop, np.array([strip.end])))[0]
    if activity.named_hand == other_side(side) and (place - performer.position) @ performer.outward(side) > 0:
        return strip.end
    times = np.arange(strip.done, strip.end, LOOK_STEP)
    wrists = strip.workspace.posture_from_user(strip.postures(side, times)).position
    return float(times[(wrists - performer.position) @ performer.outward(side) < 0].max(initial=-np.inf))


def _wait(schedule: Schedule, activity: Activity, time: float, holding: bool) -> float:
    """Return the seconds from a time until a moving prop or target is at hand, or the performer has walked up to it."""
    scene, name = schedule.scene, activity.steps[0].target
    performer = scene.performers[activity.performer]
    if holding and (not name or activity.steps[0].action in FROM_AFAR):
        return 0.0
    mover = scene.targets[name].prop if holding and name else activity.prop
    if not (performer.walks or (mover and schedule.is_keyed(mover))):
        return 0.0
    times = time + np.arange(0, max(schedule.settles - time, performer.moves_until - time, 0) + LOOK_STEP, LOOK_STEP)
    chests: Array = np.tile(performer.landmark("chest"), (len(times), 1, 1))
    if performer.motion:
        chests = transform(performer.motion.at(times)[0], chests)
    if mover:
        chests = transform(np.linalg.inv(schedule.poses(mover, times)), chests)
    box = box_around(scene.targets[name].mesh.vertices) if holding and name else activity.prop.box
    distances = length(chests - np.clip(chests, *box))[:, 0] / performer.size
    return float(times[np.argmax(distances <= max(AT_HAND, distances.min() + NEARLY))] - time)


def _takeover(schedule: Schedule, hand: HandId, start: float, ready: float, speed: float) -> Takeover:
    """Return when a hand passes to a new activity.

    A hand that is on its way back from letting go turns towards its next prop, if that is due.
    """
    strips = schedule.strips_of(hand)
    if not strips or hand in schedule.held:
        return Takeover(start, start)
    last = strips[-1].timeline.hand_segments[hand.side][-1]
    at_rest = strips[-1].time_of(last.start + last.seconds)
    turns = strips[-1].time_of(last.start + TURNS_AWAY * last.seconds)
    if ready - FIRST_CONTACT / speed < turns + LONGEST_HOVER / speed and not strips[-1].ride:
        return Takeover(turns - SLOWS_IN / speed, turns)
    return Takeover(max(at_rest, start), max(at_rest, start))
