"""The actions of loops, as data."""

from __future__ import annotations

from .handling import ANY
from .primitives import Action, Pause, Waypoint

IDLE_SECONDS = 4.0  # about one breath

LOOP_ACTIONS = {
    "idle": Action(ANY, (Waypoint("here", gestures=(Pause(IDLE_SECONDS),)),), between_repeats=(), watched=False),
    "bring_back": Action(ANY, between_repeats=()),  # in the hand, to its pose at the clip's first frame
}
