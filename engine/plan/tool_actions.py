"""Using a weapon, a long tool, or a joint in the hand, as data.

An action's waypoint here only guides the choice of a grasp, and its gesture gives the usual count and rhythm. The
poses themselves depend on the prop, and are in `wielding.py`.
"""

from __future__ import annotations

from dataclasses import replace

from ..grasp.specs import GraspSpec
from .handling import AIMED, EDGED, FINGERTIPS, NAMED, TOOL
from .primitives import FORWARD, UPWARD, Action, Assist, Gesture, Pause, Press, Stroke, Waypoint

JAW_WORK = ("cut", "squeeze", "flip_open", "flip_shut")  # actions that work the joint of scissors or pliers
SIGHTED = ("aim", "fire")  # actions in which the eye goes to a gun's sights
LEVELLED = Waypoint("chest", (0.14, 0.36, -0.03), "grip", "pointing", AIMED, at_target="towards")
AT_HAND = replace(LEVELLED, at_target=None)
# The hand holds a thing low, as for a cap, and the other works its lid.
FLIPPING = Action(
    NAMED["open"].spec, (replace(NAMED["open"].waypoints[0], gestures=(Assist("flip", 1, 0.7),)),), family="tool"
)
SCREWING = Waypoint("here", at_target="on", gestures=(Press(3, seconds=0.62),))
RAISED = replace(LEVELLED, along=((-0.15, 0.6, 0.8),))


def _wielded(waypoint: Waypoint, gesture: Gesture, spec: GraspSpec = TOOL) -> Action:
    return Action(spec, (replace(waypoint, gestures=(gesture,)),), family="tool")


TOOL_ACTIONS: dict[str, Action] = {
    "aim": replace(_wielded(LEVELLED, Pause(1.1)), watched=False),
    "fire": replace(
        _wielded(replace(LEVELLED, axis="forward"), Press(seconds=0.62), NAMED["drill"].spec), watched=False
    ),
    "swing": _wielded(RAISED, Stroke("blow", 1.3, shift=(UPWARD, 0.05)), EDGED),
    "stab": _wielded(LEVELLED, Stroke("blow", 0.9, shift=(FORWARD, 0.1))),
    "sweep": _wielded(replace(LEVELLED, at_target=None), Stroke("wave", 1.0, 4, shift=(FORWARD, 0.05))),
    "cut": _wielded(AT_HAND, Press(4, seconds=0.62)),
    "squeeze": _wielded(AT_HAND, Press(seconds=1.0)),
    "flip_open": FLIPPING,
    "flip_shut": FLIPPING,
    "recap": Action(FINGERTIPS, (SCREWING,), ending="leave", family="tool"),
}
