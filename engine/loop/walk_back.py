"""Walking a loop's performers back to where they stood."""

from __future__ import annotations

import numpy as np

from ..arrays import Array
from ..maths.easing import ease
from ..motion.schedule import Schedule
from ..plan.stances import SHORTEST_WALK, walk
from ..scene.blocking import KEY_STEP, PLACE, TURN, Blocking
from ..scene.performer import Performer
from ..shot.blocked import with_blocking
from ..shot.footwork import LOOKS_FIRST

SAME_STANCE = 0.002  # adult metres, and radians
STANDS = 0.6  # seconds in which a body settles after its last step


def is_elsewhere(performer: Performer, seconds: float) -> bool:
    """Return whether a performer's feet are not as they began, so long into the clip."""
    change = np.diff(performer.blocking.stance_at(np.array([0, seconds])), axis=0)[0]
    change[TURN] = np.angle(np.exp(1j * change[TURN]))
    return bool(np.abs(change).max() > SAME_STANCE)


def walked_back(schedule: Schedule) -> Schedule:
    """Return the shot with each performer that has left its place going back the way that it came."""
    for who, performer in schedule.scene.performers.items():
        if is_elsewhere(performer, performer.blocking.end):
            keys = _way_back(performer, max(schedule.done + LOOKS_FIRST, performer.blocking.moves_until))
            schedule = with_blocking(schedule, who, Blocking(np.r_[keys, [keys[-1] + np.eye(6)[0] * STANDS]]))
    return schedule


def _way_back(performer: Performer, start: float) -> Array:
    """Return the (K, 6) keys of a walk from its last stance to its first."""
    blocking = performer.blocking
    first, last = blocking.stance_at(np.array([0, blocking.end]))
    if performer.legs is None:  # nobody sees it walk
        times = np.arange(0, SHORTEST_WALK + KEY_STEP, KEY_STEP)
        return np.c_[start + times, last + ease(times, 0, times[-1])[:, None] * (first - last)]
    places = blocking.stances[blocking.stances[:, 0] >= 0, 1:][::-1, PLACE]
    return walk(np.r_[[last[PLACE]], places, [first[PLACE]]], last, first[TURN], performer.legs, start)
