"""Bringing newly drawn steps to the times that the user has asked for."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..check.check import RATE, check
from ..clip import ClipStep
from ..errors import HandfulError
from ..motion.schedule import Schedule
from ..shot.assemble import beats_of, timed_steps
from ..shot.length import shot_seconds
from ..shot.pins import Knot, clock_for, knots_of, on_clock, schedule_pliancy
from ..shot.retries import Attempt
from .inputs import Inputs


def on_time(
    schedule: Schedule, inputs: Inputs, numbers: range, since: float = 0.0, end: Knot | None = None
) -> Schedule:
    """Return a shot whose steps of some numbers have their lengths and their pinned times.

    Nothing changes before the time `since`. The last step's `end` is brought to that knot's new time.
    """
    request = inputs.request

    def steps() -> Sequence[ClipStep]:
        return timed_steps(schedule, inputs.steps)

    def retimed(knots: list[Knot]) -> Schedule:
        return on_clock(schedule, clock_for(knots, schedule_pliancy(schedule), request, since=since))

    for number in numbers:
        if seconds := inputs.asked.steps[number].within:
            step, name = steps()[number], f"step {number + 1}"
            start = max(step.start, since)
            schedule = retimed(
                [Knot(start, start, f"the start of {name}"), Knot(step.end, start + seconds, f"the end of {name}")]
            )
    timed = steps()
    knots = knots_of(beats_of(schedule), {number: timed[number] for number in numbers})
    if request.seconds and knots:
        knots.append(Knot(schedule.end, min(schedule.end, request.seconds), "the end of the clip"))
    knots += [replace(end, old=max(timed[number].end for number in numbers))] if end else []
    return retimed(knots) if knots else schedule


def timed_shot(shot: Attempt, inputs: Inputs) -> Attempt:
    """Return a whole shot on time, and checked again if that has changed it."""
    request = inputs.request
    if request.path and any(step.pins or asked.within for step, asked in zip(inputs.steps, inputs.asked.steps)):
        raise HandfulError("The prop's own motion sets the clip's times, so use Take At and Let Go At.")
    schedule = on_time(shot.schedule, inputs, range(len(inputs.steps)))
    if schedule is shot.schedule:
        return shot
    frames = np.arange(int(np.ceil(shot_seconds(schedule, request) * RATE - 1e-6)) + 1)
    found = check(schedule.scene, schedule.sample(frames / RATE))
    if found.faults and not request.allow_faults:
        raise HandfulError(f"At those times {' and '.join(found.faults)}, so give the steps other ones.")
    return Attempt(schedule, found, True)
