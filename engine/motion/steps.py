"""The loop that takes any source of motion through the steps of one activity."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ..errors import HandfulError
from ..language.describe import action_name
from ..language.plan import Step
from ..manner.style import Style
from ..manner.table import amounts_of
from ..plan.actions import ACTIONS
from ..request import HandChoice
from .builder import MotionBuilder

# Adds the segments of the first of some steps to its builder. The rest of them follow at once, and the second tuple
# comes after other activities, so the grasp should serve those too.
Source = Callable[[tuple[Step, ...], tuple[Step, ...], HandChoice], None]


def perform_steps(
    builder: MotionBuilder, source: Source, steps: tuple[Step, ...], later: tuple[Step, ...], hand: HandChoice
) -> None:
    """Have a source add each step to the builder. A hand that a step names, or hands the prop to, is then kept."""
    for number, step in enumerate(steps):
        _direct(builder, step)
        hand, start = step.hand or hand, builder.time
        source(steps[number:], later, hand)
        if builder.hesitation:
            raise HandfulError(f"'{action_name(step.action)}' has no move here to hesitate in, so leave that out.")
        builder.timeline.steps.append((step, start, builder.time))
        if ACTIONS[step.action].ending == "hand over":
            hand = builder.lead
    builder.finish()


def _direct(builder: MotionBuilder, step: Step) -> None:
    """Give the builder a step's pace and manner, and add the pause or the false start that comes before it."""
    builder.act_in(Style(amounts_of(step.manners, step.hesitation, step.looks), builder.setbacks))
    builder.pace, builder.step = step.pace * float(np.exp(builder.style.force.pace)), step.number
    if step.pause:
        builder.pause(step.pause)
    # A throw or a blow is timed by physics, so it cannot stall on the way.
    if builder.hesitation and builder.grasps and ACTIONS[step.action].family in ("flight", "tool"):
        builder.balk()
