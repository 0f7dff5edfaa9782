"""What the learned source has no input for or does less well, and leaves to the scripted one."""

from __future__ import annotations

import numpy as np

from ...errors import DeadEnd, HandfulError
from ...hand.skeleton import SIDES
from ...language.describe import action_name
from ...language.plan import Step
from ...plan.directions import FIELDS, given
from ...plan.workspace import Workspace
from ...request import HandChoice, Request, SourceChoice
from ..arm_posture import worst_posture
from ..builder import MotionBuilder
from ..grasp_task import GraspTask
from ..scripted.hand_choice import suits
from ..scripted.put_down import resting_place
from .models import Models

# What models of the synthetic corpus do less well than the scripted source that they learned from.
TOO_FINE = ("browse", "clean", "click", "open", "photograph", "play", "switch_on")  # presses and twists hardly show
SOFTER = ("chop", "hammer")  # blows land less hard, so these are learned only on request
ROUNDABOUT = ("see", "wear")  # likewise: the models fetch, join and regrip where two hands could take hold at once
AWKWARD = ("cook", "inspect", "peel", "pour")  # likewise: hardly any sample spares the wrist
OTHER_SIZE = 0.1  # by which a performer may differ from the corpus's
MOST_BEND = np.radians(45)  # of a wrist; a character's own hand adds a few degrees, and from 50 it looks hooked
HIGHEST_ELBOW = -0.04  # adult metres above the shoulder, from which an elbow looks winged
BEND_SPREAD, ELBOW_SPREAD = np.radians(15), 0.05  # by which those differ between samples


class OutOfScope(HandfulError):
    """A request that the learned source does not cover."""

    def __init__(self, what: str) -> None:
        super().__init__(f"The learned source does not cover {what}, so let the scripted one do this.")


def _check_step(step: Step, workspace: Workspace, models: Models, source: SourceChoice) -> None:
    if step.action not in models.actions:
        raise OutOfScope(f"the action '{action_name(step.action)}'")
    if models.synthetic and step.action in {"auto": TOO_FINE + SOFTER + ROUNDABOUT + AWKWARD, "learned": TOO_FINE}.get(
        source, ()
    ):
        raise OutOfScope(f"the fine detail of '{action_name(step.action)}'")
    if step.count or step.seconds:
        raise OutOfScope("a count or a duration")
    if step.manners or step.pause or step.hesitation or not step.looks:
        raise OutOfScope("a manner, a pause, a hesitation or a look elsewhere")
    if directions := given(step):
        raise OutOfScope(FIELDS[directions[0]])
    if step.part:
        raise OutOfScope("a part to hold")
    if step.target and step.action != "put_down":
        raise OutOfScope("a target other than a place to put the prop")
    if step.action == "open" and workspace.parts.loose_joint:
        raise OutOfScope("a cap that comes off")


def check_scope(workspace: Workspace, steps: tuple[Step, ...], models: Models, request: Request) -> None:
    """Raise `OutOfScope` if the learned source does not cover the request."""
    if request.path:
        raise OutOfScope("following the prop's own motion")
    if request.grasp or (request.in_hand and not any(start.holding == "this prop" for start in request.starts)):
        raise OutOfScope("a grasp that it has not drawn")
    if workspace.table_height is None:
        raise OutOfScope("a prop in mid-air")
    if abs(workspace.performer.size - 1) > OTHER_SIZE:
        raise OutOfScope("a performer of another size")
    if workspace.prop.marked("hold_here") is not None:
        raise OutOfScope("a marked place to hold")
    if workspace.ajar:
        raise OutOfScope("a prop whose joint has been worked")
    if workspace.parts.traits.style:
        raise OutOfScope("a weapon or a long tool")
    for step in steps:
        _check_step(step, workspace, models, request.source)


def check_hold(task: GraspTask, hand: HandChoice) -> None:
    """Raise `OutOfScope` if a step needs another grip than the hands have, which the model cannot change to."""
    builder, grasps = task.builder, task.builder.grasps
    if task.asked:
        raise OutOfScope("a grasp that a later step directs")
    if not grasps:
        return
    if (step := task.steps[0]).action == "put_down":
        if resting_place(builder, step.target, step.back) is None:
            raise OutOfScope("putting down a prop that a hand is under")
        return
    wrong_hands = (hand in SIDES and list(grasps) != [hand] and not task.spec.pair) or (
        task.spec.pair or hand == "both"
    ) > (len(grasps) == 2)
    if wrong_hands or (len(grasps) == 1 and not suits(task, builder.lead)):
        raise OutOfScope("a change of grip between steps")


def check_posture(builder: MotionBuilder) -> None:
    """Raise `DeadEnd` if a sampled timeline hooks a wrist or wings an elbow, since the models do not see the body.

    Raise `OutOfScope` if it does so by more than another sample would mend.
    """
    bend, elbow = worst_posture(builder)
    excess = max((bend - MOST_BEND) / BEND_SPREAD, (elbow - HIGHEST_ELBOW) / ELBOW_SPREAD)
    if excess > 1:
        raise OutOfScope("an easy posture of this arm")
    if excess > 0:
        raise DeadEnd("the wrist would be hooked, or the elbow raised")
