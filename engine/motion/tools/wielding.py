"""Which hands wield a prop for a step, whatever holds it now."""

from __future__ import annotations

from ...errors import HandfulError
from ...hand.skeleton import SIDES, other_side
from ...plan.tool_actions import JAW_WORK
from ...request import HandChoice
from ..grasp_task import GraspTask
from ..scripted.put_down import set_down
from .fists import hold_of, put_first, working_lead
from .laying import lay_down
from .taking import Taking, take_up


def is_wielded(task: GraspTask) -> bool:
    """Return whether the prop has a grip that a person would take it by, and the user has chosen no other hold."""
    builder, parts = task.builder, task.builder.workspace.parts
    is_worked = parts.traits.has_jaws and any(step.action in JAW_WORK for step in task.steps)
    is_held = parts.traits.has_jaws and working_lead(builder) is not None
    return bool(
        (parts.traits.style or is_worked or is_held)
        and parts.handle
        and task.part in (None, "handle")
        and not builder.given
    )


def put_away(task: GraspTask, target: str | None = None, back: bool = False) -> None:
    """Put the prop down from any grasp, and leave the hands on it."""
    builder = task.builder
    if (lead := working_lead(builder)) and builder.workspace.lies_flat:
        put_first(builder, lead)
        lay_down(builder, target, back)
    else:
        set_down(task, target, back)
    builder.set_down()


def _takings(task: GraspTask, hand: HandChoice) -> list[Taking]:
    """Return the ways in which hands may end on the prop, the likeliest first."""
    builder, alone, actions = task.builder, task.needs_a_free_hand, tuple(step.action for step in task.steps)
    free = builder.free_sides()
    if hand not in (*free, "auto", "both") or not free or (hand == "both" and len(free) < 2):
        raise HandfulError("A hand that this needs is holding another prop, so put that down first.")
    helps = len(free) == 2 and hand not in SIDES
    if hand == "both" and builder.workspace.parts.second_grip is None:
        raise HandfulError(f"'{builder.workspace.handled.name}' has a grip for only one hand, so leave the other out.")
    both = hand == "both" or (helps and not alone and builder.workspace.parts.second_grip is not None)
    leads = sorted(free, key=SIDES.index) if both or builder.workspace.parts.traits.style == "gun" else free
    return [Taking(builder, side, both, helps, actions) for side in leads if hand in (side, "auto", "both")]


def wield(task: GraspTask, hand: HandChoice) -> None:
    """See that the prop is in the fists that work it."""
    builder, lead = task.builder, working_lead(task.builder)
    takings = _takings(task, hand)
    taking = next((each for each in takings if each.lead == lead), None)
    if taking and not builder.resting:
        put_first(builder, taking.lead)
        hold, grasp = hold_of(builder, taking.other, taking.lead), builder.grasps.get(taking.other)
        if grasp and not (taking.both and (hold is None or builder.chosen_for or hold.is_met_by(grasp))):
            builder.release(taking.other, briefly=taking.both)
        taking.completed()
    elif (
        len(builder.grasps) == 1
        and not (builder.resting or lead)
        and (taking := next((each for each in takings if each.lead == other_side(builder.lead)), None))
    ):
        taking.relieved()
    else:
        if builder.grasps:
            if not builder.resting:
                put_away(task)
            builder.release(*builder.grasps, briefly=True)
        take_up(takings)
    builder.chosen_for = task.spec
