"""Working a hinge or a slide, as data."""

from __future__ import annotations

from dataclasses import dataclass, field

from ..grasp.specs import ON_STICK, ORDINARY, GraspSpec
from ..language.plan import Step
from ..scene.mechanism import Mechanism
from .primitives import Action

JOINT_VERBS = ("open", "close", "pull", "push", "slide", "turn")  # as the reader gives them
_WORKING = Action(GraspSpec(ORDINARY, ON_STICK), ending="leave", family="joint")
# "open" is taken, by the action that twists a cap off.
JOINT_ACTIONS = dict.fromkeys(("open_up", *JOINT_VERBS[1:]), _WORKING)


@dataclass(frozen=True)
class JointStep(Step):
    """A step whose words have been turned into values of its prop's joint: radians, or the user's metres."""

    start: float = 0.0  # where the earlier steps mean to leave it
    goal: float = 0.0
    enough: float = 0.0  # on the way to the goal, from which a hand that can go no further may leave it
    mechanism: Mechanism = field(kw_only=True, compare=False, repr=False)
    scale: float = 1.0  # the user's metres to one of the mechanism's
    steadied: bool = False  # its base is loose, so a free hand holds that down
