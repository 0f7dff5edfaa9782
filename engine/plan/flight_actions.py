"""Letting a prop fly, and catching it, as data."""

from __future__ import annotations

from ..grasp.specs import ORDINARY, GraspSpec
from .primitives import Action

# Fingers must come off the prop at once, so they neither go through a loop nor close into a fist.
OPEN_GRIPS = ORDINARY | {"sphere": -1.0, "fingertips": -0.4, "small wrap": 0.5, "tool": 0.5, "rim": 0.8}
ON_STICK = {"fingertips": -0.2, "tripod": 0.0, "large wrap": 0.0, "tool": 0.3, "small wrap": 0.3, "pinch": 0.6}
THROWN = GraspSpec(OPEN_GRIPS, ON_STICK, insist=-3.0, clear=("inside",))
CAUGHT = GraspSpec(ORDINARY | {"sphere": -1.2, "pinch": 1.5, "lateral": 3.0}, ON_STICK, insist=-3.0, clear=("inside",))

FLIGHT_ACTIONS = {
    "drop": Action(THROWN, ending="leave", family="flight"),
    **dict.fromkeys(("toss", "throw"), Action(THROWN, ending="leave", family="flight", watched=False)),
    "catch": Action(CAUGHT, family="flight"),
}
LAUNCHES = tuple(name for name, action in FLIGHT_ACTIONS.items() if action.ending == "leave")
FROM_AFAR = ("toss", "throw", "aim", "fire")  # their target need not be within reach
