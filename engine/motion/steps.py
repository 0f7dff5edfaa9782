"""The loop that takes any source of motion through the steps of one activity."""

from __future__ import annotations

from collections.abc import Callable

from ..language.plan import Step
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
        builder.pace, builder.step, hand, start = step.pace, step.number, step.hand or hand, builder.time
        source(steps[number:], later, hand)
        builder.timeline.steps.append((step, start, builder.time))
        if ACTIONS[step.action].ending == "hand over":
            hand = builder.lead
    builder.finish()
