"""The scripted source of motion: a Plan's steps, one after another, from the actions' data."""

from __future__ import annotations

from dataclasses import dataclass, replace

from ...errors import HandfulError
from ...hand.skeleton import other_side
from ...language.plan import Step
from ...plan.actions import ACTIONS, FINGERTIPS, LOWERED, RAISED
from ...plan.primitives import Pause, Waypoint
from ...plan.repeats import main_gesture, roomiest, spelled_out, timed
from ...request import HandChoice
from ..builder import MotionBuilder
from ..grasp_task import GraspTask
from ..timeline import Timeline
from ..waypoint_choice import go_to
from .gestures import perform
from .hand_choice import begin_holding, take
from .put_down import set_down
from .two_hands import hand_over

LAST_MOMENT = 0.12  # seconds of stillness that a clip ends on


def waypoints_of(task: GraspTask) -> tuple[Waypoint, ...]:
    """An action's waypoints, adapted to where the prop is and to what comes next."""
    builder, step = task.builder, task.steps[0]
    waypoints = ACTIONS[step.action].waypoints
    if step.action == "put_down" and not (builder.grasps or step.target):
        return (replace(RAISED, gestures=(Pause(0.15),)),)
    if step.action == "hold" and not builder.resting:
        return (replace(waypoints[0], landmark=LOWERED.landmark, offset=LOWERED.offset),)
    if step.action == "lift" and not builder.resting:
        return (replace(waypoints[0], offset=(0.0, -0.05, 0.3)),)
    if step.action == "lift" and not step.seconds and any(ACTIONS[after.action].waypoints for after in task.steps[1:2]):
        return (replace(waypoints[0], offset=(0.0, -0.03, 0.14), gestures=()),)
    return waypoints


@dataclass
class Director:
    """One draw of one clip."""

    builder: MotionBuilder
    hand: HandChoice  # a hand that a step names is kept for the steps after it
    spare_seconds: float = 0.0  # to be spent on longer holds or more strokes
    in_hand: bool = False  # from the first frame

    def run(self, steps: tuple[Step, ...]) -> Timeline:
        builder, steps = self.builder, spelled_out(steps)
        if self.in_hand and not builder.grasps:
            begin_holding(GraspTask.starting(builder, steps, self.hand), steps[0].hand or self.hand)
        for number, step in enumerate(steps):
            builder.pace, self.hand = step.pace, step.hand or self.hand
            self._step(step, steps[number + 1 :], has_time=step is roomiest(steps))
        builder.wait(LAST_MOMENT + self.spare_seconds)
        builder.timeline.seconds = builder.time
        return builder.timeline

    def _step(self, step: Step, later: tuple[Step, ...], has_time: bool) -> None:
        builder, action = self.builder, ACTIONS[step.action]
        task = GraspTask.starting(builder, (step, *later), self.hand)
        if action.ending == "let go" and not builder.grasps:
            raise HandfulError("No hand is holding the prop, so there is nothing to let go of.")
        waypoints = waypoints_of(task)
        if action.ending in ("keep", "hand over") or not builder.grasps or step.hand:
            take(task, self.hand)
        for waypoint in waypoints:
            chosen = go_to(builder, waypoint, step.target)
            for gesture in waypoint.gestures:
                if gesture is main_gesture(step):
                    gesture, left = timed(gesture, step, self.spare_seconds * has_time)
                    self.spare_seconds = left if has_time else self.spare_seconds
                perform(task, chosen, gesture)
        if not action.waypoints and (step.seconds or action.ending == "keep"):
            builder.wait(step.seconds or 0.3)

        if action.ending == "hand over":
            self._hand_over(later)
        elif action.ending != "keep":
            in_the_air = action.ending == "let go" and builder.workspace.table_height is None
            if step.target or not (builder.resting or in_the_air):
                set_down(task, step.target)
            builder.set_down()
            builder.release(*builder.grasps)

    def _hand_over(self, later: tuple[Step, ...]) -> None:
        builder = self.builder
        self.hand = other_side(builder.lead)
        task = GraspTask.starting(builder, later, self.hand) if later else GraspTask(builder, FINGERTIPS, ())
        hand_over(task)
        if not later:
            go_to(builder, replace(LOWERED, offset=(0.12, 0.26, -0.01)))
