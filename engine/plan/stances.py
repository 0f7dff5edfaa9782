"""The stance that puts a place within a character's easy reach, and the moves from one stance to the next.

Lengths are adult metres in the space of its stances, whose columns `scene/blocking.py` names.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ..arrays import Array, length
from ..maths.easing import ease
from ..scene.blocking import AHEAD, KEY_STEP, PLACE, RISE, TURN, Legs
from ..scene.floor_plan import BODY_ROOM, FloorPlan

# Heights of a place above the shoulders.
CROUCHES_BELOW, CROUCHED_AT = -0.8, -0.58  # under the first it crouches, until the place is at the second
TIPTOES_ABOVE, TIPTOE_RISE = 0.36, 0.06
CROUCH_AHEAD, FULLY_AHEAD = 0.13, 0.4  # of the shoulders in a crouch, and the depth from which they are
SAME_RISE = 0.12  # within which a crouch will do for another
# Level distances from between the feet to a place.
EASY, EASY_HIGH, EASY_LOW = 0.44, (0.38, 0.5), 0.46
STRETCH = 0.65  # from between the shoulders to a high place
NEAREST_LOW, FURTHEST_EASY, FURTHEST_HIGH, FURTHEST_LOW = 0.36, 0.7, 0.54, 0.6
WIDEST, WIDEST_LOW = np.radians(62), np.radians(32)  # from straight ahead
LEANS_TO = 0.85  # the furthest place that a lean will do for
WORTH_A_STEP = 0.14  # by which a step must bring a place nearer
ASIDE = 0.1  # of a place, towards the hand that will go there; in a crouch, that goes between the knees
HEADINGS, BACK_OFF = np.radians(np.arange(0, 360, 10)), np.arange(0, 0.55, 0.04)  # of the standpoints that are tried
CROUCH_ROOM = np.array([(0.3, 0.08), (-0.22, 0.16)])  # ahead of the feet, and the room that is needed there
DIFFERENT = np.radians(25)  # between the headings of two standpoints that are both worth trying

WALKING_SPEED, TURNING_SPEED = 1.1, np.radians(120)  # legs' lengths a second, and radians a second
SETS_OFF, SHORTEST_WALK = 0.6, 1.06  # seconds in which a walk gets up to speed, and of the least: two steps
SIDESTEPS, SIDESTEP_SPEED = 0.75, 0.5  # the longest way on which it does not face where it goes, and its share of speed
TURNS_OUT, TURNS_IN = 0.3, 0.5  # lengths of the way over which it turns to go, and turns to its goal
CROUCH_SECONDS, CROUCH_PER_METRE, CROUCHES_EARLY = 0.6, 0.75, 0.3  # and the seconds before its last step ends


@dataclass(frozen=True)
class StandpointCosts:
    """In metres of walking."""

    reach: tuple[float, float] = (3.0, 25.0)  # for each metre past an easy reach, and for its square
    staying: float = 0.55  # the share of that which counts if it does not move at all
    blocked: float = 14.0  # for each metre of room that a crouch lacks
    turn: float = 0.25  # for each radian
    cramped: float = 5.0  # for each metre of room that is lacking of `ample_room`
    ample_room: float = 0.3
    askew: float = 2.5  # for each metre by which one shoulder has more room than the other
    shoulder: float = 0.15  # from the middle, where that is measured

    def of_reach(self, further: Array) -> Array:
        return self.reach[0] * further + self.reach[1] * further**2


COSTS = StandpointCosts()


def height_for(legs: Legs, place: Array) -> Array:
    """Return the (2,) AHEAD and RISE of the shoulders for a (3,) place."""
    above = place[2] - legs.shoulder_height
    rise = TIPTOE_RISE * (above > TIPTOES_ABOVE)
    if above < CROUCHES_BELOW:
        rise = max(above - CROUCHED_AT, legs.lowest_shoulders - legs.shoulder_height)
    return np.array([CROUCH_AHEAD * min(max(-rise, 0) / FULLY_AHEAD, 1), rise])


def suits_height(legs: Legs, stance: Array, place: Array | None) -> bool:
    """Return whether a (5,) stance is as low as a place needs. None is anywhere, for which it stands."""
    rise = 0.0 if place is None else height_for(legs, place)[1]
    return bool(np.sign(rise) == np.sign(round(stance[RISE], 3)) and abs(rise - stance[RISE]) < SAME_RISE)


def is_handy(legs: Legs, stance: Array, place: Array) -> bool:
    """Return whether a place is within easy reach of where a (5,) stance has the feet."""
    rise, way = height_for(legs, place)[1], place[:2] - stance[PLACE]
    nearest, furthest, widest = 0.0, FURTHEST_HIGH if rise else FURTHEST_EASY, WIDEST
    if rise < 0:
        nearest, furthest, widest = NEAREST_LOW, FURTHEST_LOW, WIDEST_LOW
    return bool(nearest < length(way) < furthest and way @ _forward(stance[TURN]) > np.cos(widest) * length(way))


def standpoints(plan: FloorPlan, legs: Legs, stance: Array, place: Array, leftward: float) -> list[Array]:
    """Return the (3,) places and turns from which to reach a place, the best first, that beat a (5,) stance.

    `leftward` is 1 for a left hand, -1 for a right one and 0 for both.
    """
    rise = height_for(legs, place)[1]
    easy = EASY_LOW if rise < 0 else EASY
    if rise > 0:  # as far back as the arm allows, so that a prop can come down between a shelf and the face
        above = place[2] - legs.shoulder_height - rise
        easy = float(np.sqrt(max(STRETCH**2 - above**2, 0)).clip(*EASY_HIGH))
    headings, further = (each.ravel() for each in np.meshgrid(stance[TURN] + HEADINGS, BACK_OFF))
    forward, left = _forward(headings), _forward(headings + np.pi / 2)
    spots = place[:2] - (easy + further)[:, None] * forward - ASIDE * leftward * (rise >= 0) * left
    room, turns = plan.room_at(spots), _wrapped(headings - stance[TURN])
    costs = plan.effort(spots) + COSTS.of_reach(further) + COSTS.turn * np.abs(turns)
    costs += COSTS.cramped * np.maximum(COSTS.ample_room - room, 0)
    costs += COSTS.askew * np.abs(np.diff(plan.room_at(spots + COSTS.shoulder * np.array([left, -left])), axis=0)[0])
    possible = np.isfinite(costs) & (room > BODY_ROOM)
    for ahead, needed in CROUCH_ROOM if rise < 0 else ():
        costs += COSTS.blocked * np.maximum(needed - plan.room_at(spots + ahead * forward), 0)
    way = place[:2] - stance[PLACE]
    if length(way) > easy and way @ _forward(stance[TURN]) > np.cos(WIDEST_LOW if rise < 0 else WIDEST) * length(way):
        possible &= easy + further < length(way) - WORTH_A_STEP * (rise == 0)
        if not rise and length(way) < LEANS_TO:  # it would rather lean than walk round the table
            possible &= costs - COSTS.of_reach(further) < COSTS.staying * COSTS.of_reach(length(way) - easy)
    found: list[Array] = []
    for row in np.flatnonzero(possible)[np.argsort(costs[possible], kind="stable")]:
        if all(abs(_wrapped(headings[row] - other[TURN])) > DIFFERENT for other in found):
            found.append(np.r_[spots[row], stance[TURN] + turns[row]])
    return found


def walk(way: Array, stance: Array, turn: float, legs: Legs, start: float) -> Array:
    """Return the (K, 6) keys of a walk from a (5,) stance along (N, 2) places, at the end of which it has a turn."""
    along = np.cumsum(np.r_[0, length(np.diff(way, axis=0))]) + np.linspace(0, 1e-6, len(way))
    even = np.linspace(0, along[-1], 60)
    places, speed = np.transpose([np.interp(even, along, x) for x in way.T]), WALKING_SPEED * legs.length
    if along[-1] < SIDESTEPS:
        turns, speed = np.linspace(stance[TURN], turn, len(even)), SIDESTEP_SPEED * speed
    else:
        left, back = np.gradient(places, axis=0).T
        turns = np.unwrap(np.r_[stance[TURN], np.arctan2(left, -back)])[1:]
        turns += (1 - even / TURNS_OUT).clip(0, 1) ** 2 * (stance[TURN] - turns[0])
        turns += (1 - (along[-1] - even) / TURNS_IN).clip(0, 1) ** 2 * _wrapped(turn - turns[-1])
    path = np.c_[places, turns]
    clock = np.cumsum(np.r_[0, length(np.diff(path, axis=0) / [speed, speed, TURNING_SPEED])])
    times = _times(max(clock[-1] + SETS_OFF, SHORTEST_WALK))
    speeds = ease(times, 0, SETS_OFF) * (1 - ease(times, times[-1] - SETS_OFF, times[-1]))
    gone = np.cumsum(speeds) / speeds.sum() * clock[-1]
    keys = np.transpose([np.interp(gone, clock, column) for column in path.T])
    keys[1:-1] = gaussian_filter1d(keys, 1, axis=0, mode="nearest")[1:-1]
    return np.c_[start + times, keys, np.tile(stance[AHEAD:], (len(times), 1))]


def bend(keys: Array, height: Array, start: float) -> Array:
    """Return (K, 6) keys, from a time on, that take the shoulders to a (2,) AHEAD and RISE as the given keys play."""
    times = _times(CROUCH_SECONDS + CROUCH_PER_METRE * abs(height[1] - keys[-1, 1 + RISE]))
    stances = np.transpose([np.interp(start + times, keys[:, 0], column) for column in keys[:, 1:].T])
    stances[:, AHEAD:] += ease(times, 0, times[-1])[:, None] * (height - stances[:, AHEAD:])
    return np.c_[start + times, stances]


def _times(seconds: float) -> Array:
    return KEY_STEP * np.arange(round(seconds / KEY_STEP) + 1)


def _forward(turns: Array) -> Array:
    return np.stack([np.sin(turns), -np.cos(turns)], axis=-1)


def _wrapped(angles: Array) -> Array:
    return (angles + np.pi) % (2 * np.pi) - np.pi
