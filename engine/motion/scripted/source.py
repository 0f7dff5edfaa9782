"""The scripted source of motion, which builds each step from its action's data."""

from __future__ import annotations

from dataclasses import dataclass, replace

from ...arrays import Array
from ...errors import HandfulError
from ...hand.skeleton import other_side
from ...language.plan import Step
from ...plan.actions import ACTIONS
from ...plan.directions import given
from ...plan.handling import ASIDE, FINGERTIPS, LOWERED, MOVED, RAISED
from ...plan.primitives import Pause, Waypoint
from ...plan.repeats import main_gesture, timed
from ...request import HandChoice
from ..builder import MotionBuilder
from ..directed_waypoints import directed_waypoint
from ..gathering import gathering
from ..grasp_task import GraspTask
from ..homing import bring_back, must_go_home
from ..waypoint_choice import come_out, go_to
from .gestures import perform
from .hand_choice import as_it_stands, take
from .moves import is_standing, move_over, rest_inverted, rest_moved, rotate
from .put_down import set_down
from .two_hands import hand_over

BOTH_HOLD = 0.15  # seconds for which a giver and a taker have the prop together
GRABBED = 0.3  # seconds for which a prop that stays where it is is held
BRIEFLY_RAISED = 0.15  # seconds for which a prop is held up when it is taken only to be put down
# Waypoints' offsets, in adult metres along the performer's (outwards, forwards, up).
HIGHER_LIFT = (0.0, -0.05, 0.3)  # for a prop that is already in the air
PASSING_LIFT = (0.0, -0.03, 0.14)  # for one that goes straight on to another action
AFTER_HAND_OVER = (0.12, 0.26, -0.01)  # from the chest, where the taker holds it if nothing follows


def waypoints_of(task: GraspTask) -> tuple[Waypoint, ...]:
    """Return an action's waypoints, adapted to where the prop is and to what comes next."""
    builder, step = task.builder, task.steps[0]
    waypoints = ACTIONS[step.action].waypoints
    if step.action == "put_down" and not (builder.grasps or step.target or any(step.offset)):
        return (replace(RAISED, gestures=(Pause(BRIEFLY_RAISED),)),)
    if step.action == "hold" and not builder.resting:
        return (replace(waypoints[0], landmark=LOWERED.landmark, offset=LOWERED.offset),)
    if step.action == "lift" and not builder.resting:
        return (replace(waypoints[0], offset=HIGHER_LIFT),)
    goes_on = any(ACTIONS[after.action].waypoints and after.action not in MOVED for after in task.steps[1:2])
    if step.action == "lift" and not step.seconds and goes_on:
        return (replace(waypoints[0], offset=PASSING_LIFT, gestures=()),)
    return waypoints


def _made_room(waypoint: Waypoint, step: Step) -> Waypoint:
    """Return a waypoint that leaves the other hand room.

    A prop that is only kept while other things happen goes to its own hand's side.
    """
    kept = step.action in ("lift", "hold", "draw_back") or (waypoint.recovers and waypoint.landmark == "chest")
    if not kept or (step.target and waypoint.at_target):
        return waypoint
    return replace(waypoint, landmark=ASIDE.landmark, offset=ASIDE.offset)


@dataclass
class ScriptedSource:
    """A source, as `perform_steps` takes it, for one attempt."""

    builder: MotionBuilder
    spare_seconds: float = 0.0  # to be spent on longer holds or more strokes
    roomiest: Step | None = None  # the step that gets them

    def __call__(self, steps: tuple[Step, ...], later: tuple[Step, ...], hand: HandChoice) -> None:
        builder, step, action = self.builder, steps[0], ACTIONS[steps[0].action]
        task = GraspTask.starting(builder, (*steps, *later), hand)
        if action.ending == "let go" and not builder.grasps:
            raise HandfulError("No hand is holding the prop, so there is nothing to let go of.")
        if step.action == "bring_back":
            bring_back(builder)
            return
        waypoints, start = waypoints_of(task), builder.pose
        if step.action == "receive":
            builder.take(*as_it_stands(task, hand))
            builder.wait(BOTH_HOLD)
            return
        if step.action == "rotate" or (step.action == "move" and is_standing(builder) and step.direction != "up"):
            (rotate if step.action == "rotate" else move_over)(task, hand, is_last=not (steps[1:] or later))
            return
        with gathering(task):
            takes = action.ending in ("keep", "hand over") or not builder.grasps or step.hand or task.asked
            if step.action != "touch" and takes:
                take(task, hand)
            self._visit(task, waypoints, steps[1:], start)
        if step.action == "invert":
            rest_inverted(builder)
        elif step.action == "move":
            rest_moved(builder, step)
        if not action.waypoints and (step.seconds or action.ending == "keep"):
            builder.wait(step.seconds or GRABBED)

        if action.ending == "hand over":
            self._hand_over(step, (*steps[1:], *later))
        elif action.ending == "give up":
            builder.release(*builder.grasps)
        elif action.ending != "keep":
            in_the_air = action.ending == "let go" and builder.workspace.table_height is None
            if step.target or any(step.offset) or must_go_home(builder, step) or not (builder.resting or in_the_air):
                set_down(task, step.target, step.back, step)
            builder.set_down()
            builder.release(*builder.grasps)

    def _visit(
        self, task: GraspTask, waypoints: tuple[Waypoint, ...], following: tuple[Step, ...], start: Array
    ) -> None:
        builder, step = self.builder, task.steps[0]
        if builder.followed and not following and len(builder.grasps) == 1:
            waypoints = tuple(_made_room(waypoint, step) for waypoint in waypoints)
        goes_on = any(
            after.action != step.action and (ACTIONS[after.action].waypoints or after.action == "put_down")
            for after in following[:1]
        )
        if step.metres or step.action in MOVED:
            builder.wait(0.0)  # it is measured from where the last move ends, so the two do not overlap
        for waypoint in (waypoint for waypoint in waypoints if not (waypoint.recovers and goes_on)):
            chosen = go_to(builder, directed_waypoint(builder, waypoint, step, builder.lead, start), step.target)
            for declared, gesture in zip(waypoint.gestures, chosen.waypoint.gestures):
                if declared is main_gesture(step):
                    gesture, left = timed(gesture, step, self.spare_seconds * (step is self.roomiest))
                    self.spare_seconds = left if step is self.roomiest else self.spare_seconds
                perform(task, chosen, gesture)
            if step.target and waypoint.at_target == "in" and (following or builder.followed):
                come_out(builder, step.target)
                if not goes_on:
                    go_to(builder, ASIDE)

    def _hand_over(self, step: Step, following: tuple[Step, ...]) -> None:
        builder, taker = self.builder, other_side(self.builder.lead)
        served = (replace(step, action="receive", hand=None),) * bool(given(step)) + following
        hand_over(GraspTask.starting(builder, served, taker) if served else GraspTask(builder, FINGERTIPS, ()))
        if not following:
            go_to(builder, replace(LOWERED, offset=AFTER_HAND_OVER))
