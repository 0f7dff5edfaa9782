"""Using a weapon, a long tool, or a joint in the hand: one step's segments."""

from __future__ import annotations

from ...errors import HandfulError
from ...language.plan import Step
from ...plan.actions import ACTIONS
from ...plan.primitives import Gesture, Pause
from ...plan.repeats import main_gesture, timed
from ...request import HandChoice
from ..grasp_task import GraspTask
from ..scripted.hand_choice import take
from ..scripted.source import ScriptedSource
from . import blows, shooting
from .fists import working_lead
from .wielding import is_wielded, put_away, wield

CARRIED = ("lift", "hold", "fetch", "draw_back")  # actions that only bring a wielded prop to its ready stance
HANDLED = ("pass", "inspect", "shake", "chop", "hammer", "present")  # and those that go on from its fist as usual
LIFTING_SECONDS = 0.85


def takes_over(source: ScriptedSource, steps: tuple[Step, ...], hand: HandChoice) -> bool:
    """Return whether a step of ordinary handling is done here, since its prop is a weapon or a long tool."""
    step, builder = steps[0], source.builder
    if ACTIONS[step.action].family != "handling" or not is_wielded(GraspTask.starting(builder, steps, hand)):
        return False
    if ACTIONS[step.action].ending in ("put down", "let go"):
        return working_lead(builder) is not None and builder.workspace.table_height is not None and not builder.resting
    return step.action in HANDLED or (step.action in CARRIED and not step.target)


def _gesture(source: ScriptedSource, step: Step) -> Gesture:
    """Return a step's main gesture, with the count or the length that was asked and any time that is to be filled."""
    is_roomiest = step is source.roomiest
    gesture, left = timed(main_gesture(step) or Pause(0.0), step, source.spare_seconds * is_roomiest)
    source.spare_seconds = left if is_roomiest else source.spare_seconds
    return gesture


def _work(source: ScriptedSource, steps: tuple[Step, ...]) -> None:
    """Add what the first of some steps does with a prop that is in the hand."""
    builder, step = source.builder, steps[0]
    gesture, goes_on = _gesture(source, step), len(steps) > 1 and not step.seconds
    count = getattr(gesture, "count", 1)
    if step.action in CARRIED:
        if not (goes_on and step.action == "lift" and ACTIONS[steps[1].action].family == "tool"):
            blows.recover(builder, LIFTING_SECONDS)
        builder.wait(gesture.seconds * (not goes_on or step.action == "hold"))
    elif step.action == "aim":
        shooting.aim(builder, step)
        builder.wait(gesture.seconds * (not goes_on or steps[1].action != "fire"))
    elif step.action == "fire":
        shooting.aim(builder, step)
        shooting.fire(builder, count, gesture.seconds / builder.pace**0.5, builder.workspace.parts.sight is not None)
    elif step.action == "sweep":
        blows.sweep(builder, step, count, gesture.seconds)
    else:
        (blows.swing if step.action == "swing" else blows.stab)(builder, step, count)
        if not goes_on:
            blows.recover(builder)


def perform(source: ScriptedSource, steps: tuple[Step, ...], later: tuple[Step, ...], hand: HandChoice) -> None:
    """Add the first of some steps to the source's builder."""
    builder, step = source.builder, steps[0]
    task = GraspTask.starting(builder, (*steps, *later), hand)
    if ACTIONS[step.action].ending in ("put down", "let go"):
        put_away(task, step.target, step.back)
        builder.release(*builder.grasps)
        return
    if step.action == "fire" and builder.workspace.parts.button is None:
        raise HandfulError(
            f"No trigger was found on '{builder.workspace.handled.name}', so call it a pistol or a rifle."
        )
    (wield if is_wielded(task) else take)(task, hand)
    if step.action in HANDLED:
        source(steps, later, "auto")
    else:
        _work(source, steps)
