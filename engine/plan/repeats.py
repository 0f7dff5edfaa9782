"""Repeating and lengthening steps, for a prompt's counts and seconds and for time that a clip has to fill."""

from __future__ import annotations

from dataclasses import replace

from ..language.plan import Step
from .actions import ACTIONS
from .primitives import Gesture, Pause, Stroke

BETWEEN_SECONDS = 0.05  # the pause of a step that only separates two repeats


def implied_by(step: Step, action: str) -> Step:
    """Return a step that the planner adds for another, at that one's pace and in its manner."""
    return Step(action, pace=step.pace, manners=step.manners, looks=step.looks, number=step.number)


def spelled_out(steps: tuple[Step, ...]) -> tuple[Step, ...]:
    """Return the steps, with each that is repeated as a whole written out that many times."""
    written: list[Step] = []
    for step in steps:
        between = ACTIONS[step.action].between_repeats
        if between is None or not step.count:
            written.append(step)
            continue
        written.append(replace(step, count=None))
        for _ in range(step.count - 1):
            written += [replace(implied_by(step, action), seconds=BETWEEN_SECONDS) for action in between]
            written.append(replace(step, count=None, hand=None, pause=0.0, hesitation=0.0))
    return tuple(written)


def _rank(gesture: Gesture | None) -> tuple[int, float]:
    if gesture is None:
        return -1, 0.0
    return 0 if isinstance(gesture, Pause) else gesture.count, gesture.seconds


def main_gesture(step: Step) -> Gesture | None:
    """Return the gesture that a step's count or seconds apply to: the most repeated, or else the longest."""
    gestures = [gesture for waypoint in ACTIONS[step.action].waypoints for gesture in waypoint.gestures]
    return max(gestures, key=_rank, default=None)


def roomiest(steps: tuple[Step, ...]) -> Step:
    """Return the step that spare time is best spent on."""
    return max(reversed(steps), key=lambda step: (not step.count and not step.seconds, _rank(main_gesture(step))))


def timed(gesture: Gesture, step: Step, spare_seconds: float) -> tuple[Gesture, float]:
    """Return a step's main gesture with the count or length that was asked, and the spare seconds that remain."""
    if isinstance(gesture, Pause) or (isinstance(gesture, Stroke) and gesture.profile == "dwell" and not step.count):
        return replace(gesture, seconds=(step.seconds or gesture.seconds) + spare_seconds), 0.0
    if step.count:
        return replace(gesture, count=step.count), spare_seconds
    count = max(1, round(step.seconds / gesture.seconds)) if step.seconds else gesture.count
    more, left = divmod(spare_seconds, gesture.seconds)
    return replace(gesture, count=count + int(more)), left
