"""Using a weapon, a long tool, or a joint in the hand: one step's segments."""

from __future__ import annotations

from ...errors import HandfulError
from ...language.plan import Step
from ...plan.actions import ACTIONS
from ...plan.directions import given
from ...plan.handling import MOVED
from ...plan.primitives import Gesture, Pause, Press
from ...plan.repeats import main_gesture, timed
from ...plan.workspace import Workspace
from ...request import HandChoice
from ..directed_grasps import Asked
from ..finger_poses import hold_off
from ..grasp_task import GraspTask
from ..scripted.hand_choice import take
from ..scripted.source import ScriptedSource
from . import blows, jaws, shooting
from .caps import screw_on
from .fists import working_lead
from .lids import flip_lid
from .wielding import is_wielded, put_away, wield

CARRIED = ("lift", "hold", "fetch", "draw_back")  # actions that only bring a wielded prop to its ready stance
HANDLED = ("pass", "inspect", "shake", "chop", "hammer", "present")  # and those that go on from its fist as usual
DIRECTED = ("aim", "fire", "swing", "stab", "sweep")  # those that obey a direction
LIFTING_SECONDS = 0.85
RHYTHM_POWER = 0.5  # of a step's pace, since a rhythm varies less than a reach


def takes_over(source: ScriptedSource, steps: tuple[Step, ...], hand: HandChoice) -> bool:
    """Return whether a step of ordinary handling is done here, since its prop is a weapon or a long tool."""
    step, builder = steps[0], source.builder
    if ACTIONS[step.action].family != "handling" or not is_wielded(task := GraspTask.starting(builder, steps, hand)):
        return False
    if set(given(step)) - {"fingers", "grip"} or step.action in MOVED or task.asked.overrules_a_fist:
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
    builder, step, parts = source.builder, steps[0], source.builder.workspace.parts
    gesture, following = _gesture(source, step), steps[1].action if len(steps) > 1 and not step.seconds else None
    count, seconds = 1 if isinstance(gesture, Pause) else gesture.count, gesture.seconds / builder.pace**RHYTHM_POWER
    match step.action:
        case "aim":
            shooting.aim(builder, step)
            builder.wait(gesture.seconds * (following != "fire"))
        case "cut" | "squeeze" if parts.traits.has_jaws:
            blows.recover(builder, LIFTING_SECONDS)
            jaws.snip(builder, count, seconds, advances=step.action == "cut")
        case "flip_open" | "flip_shut":
            blows.recover(builder, LIFTING_SECONDS)
            jaws.set_to(builder, step)
        case "fire" | "squeeze":
            shooting.aim(builder, step)
            shooting.fire(builder, count, seconds)
        case "sweep":
            blows.sweep(builder, step, count, seconds)
        case "swing" | "stab":
            (blows.swing if step.action == "swing" else blows.stab)(builder, step, count)
            if following is None:
                blows.recover(builder)
        case _:
            if not (step.action == "lift" and following and ACTIONS[following].family == "tool"):
                blows.recover(builder, LIFTING_SECONDS)
            builder.wait(gesture.seconds * (following is None or step.action == "hold"))


def _check(workspace: Workspace, step: Step) -> None:
    """Raise `HandfulError` if a step asks for what its prop or its action does not have."""
    parts, name = workspace.parts, f"'{workspace.handled.name}'"
    if ACTIONS[step.action].family != "tool":
        return
    has_jaws, is_flipped = parts.traits.has_jaws and parts.handle, step.action in ("flip_open", "flip_shut")
    if step.action == "cut" and not has_jaws:
        raise HandfulError(f'No blades that close were found on {name}, so call it scissors, or say "chop".')
    if parts.button is None and (step.action == "fire" or (step.action == "squeeze" and not has_jaws)):
        raise HandfulError(f"No trigger was found on {name}, so say what it is, such as a pistol, pliers or a spray.")
    if step.metres or (not is_flipped and (step.degrees or step.share)) or (is_flipped and (step.count or 1) > 1):
        raise HandfulError(f"{name} cannot be worked by that amount, so leave it out.")
    if step.direction and step.action not in DIRECTED:
        raise HandfulError(f'{name} cannot be worked in a direction, so leave out "{step.direction}".')
    if step.target and not ACTIONS[step.action].takes_target:
        raise HandfulError(f"{name} cannot be worked on another object, so leave '{step.target}' out.")


def perform(source: ScriptedSource, steps: tuple[Step, ...], later: tuple[Step, ...], hand: HandChoice) -> None:
    """Add the first of some steps to the source's builder."""
    builder, step = source.builder, steps[0]
    task = GraspTask.starting(builder, (*steps, *later), hand)
    _check(builder.workspace, step)
    if is_wielded(task) and (asked := Asked.by(steps[:1], builder.workspace)).overrules_a_fist:
        name = builder.workspace.handled.name
        raise HandfulError(f"'{name}' is worked in a fist on its grip, so it cannot be taken {asked.words} for that.")
    if ACTIONS[step.action].ending in ("put down", "let go"):
        hold_off(builder, step.fingers)
        put_away(task, step.target, step.back)
        builder.release(*builder.grasps)
    elif step.action == "recap":
        twists = _gesture(source, step)
        assert isinstance(twists, Press)
        screw_on(task, hand, twists.count, twists.seconds / builder.pace**RHYTHM_POWER)
    elif step.action in ("flip_open", "flip_shut") and not builder.workspace.parts.traits.has_jaws:
        flip_lid(task, hand)
    else:
        (wield if is_wielded(task) else take)(task, hand)
        hold_off(builder, step.fingers)
        source(steps, later, "auto") if step.action in HANDLED else _work(source, steps)
