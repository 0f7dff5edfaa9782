"""The scripted source of motion: a Plan's steps, one after another, from the actions' data."""

from __future__ import annotations

from dataclasses import dataclass, replace

from ..errors import HandfulError
from ..hand.skeleton import other_side
from ..language.plan import Step
from ..request import HandChoice
from .actions import ACTIONS, FINGERTIPS, LOWERED, RAISED
from .beats import Pause, Station
from .choosing import go_to
from .errand import Errand
from .gestures import perform
from .performance import Performance
from .repeats import main_gesture, roomiest, spelled_out, timed
from .setting_down import set_down
from .taking import begin_holding, take
from .timeline import Timeline
from .two_hands import hand_over

LAST_MOMENT = 0.12  # seconds of stillness that a clip ends on


def stations_of(errand: Errand) -> tuple[Station, ...]:
    """An action's stations, adapted to where the prop is and to what comes next."""
    performance, step = errand.performance, errand.steps[0]
    stations = ACTIONS[step.action].stations
    if step.action == "put_down" and not (performance.grasps or step.target):
        return (replace(RAISED, gestures=(Pause(0.15),)),)
    if step.action == "hold" and not performance.resting:
        return (replace(stations[0], landmark=LOWERED.landmark, offset=LOWERED.offset),)
    if step.action == "lift" and not performance.resting:
        return (replace(stations[0], offset=(0.0, -0.05, 0.3)),)
    if (
        step.action == "lift"
        and not step.seconds
        and any(ACTIONS[after.action].stations for after in errand.steps[1:2])
    ):
        return (replace(stations[0], offset=(0.0, -0.03, 0.14), gestures=()),)
    return stations


@dataclass
class Director:
    """One draw of one clip."""

    performance: Performance
    hand: HandChoice  # a hand that a step names is kept for the steps after it
    spare_seconds: float = 0.0  # to be spent on longer holds or more strokes
    in_hand: bool = False  # from the first frame

    def run(self, steps: tuple[Step, ...]) -> Timeline:
        performance, steps = self.performance, spelled_out(steps)
        if self.in_hand and not performance.grasps:
            begin_holding(Errand.starting(performance, steps, self.hand), steps[0].hand or self.hand)
        for number, step in enumerate(steps):
            performance.pace, self.hand = step.pace, step.hand or self.hand
            self._step(step, steps[number + 1 :], has_time=step is roomiest(steps))
        performance.wait(LAST_MOMENT + self.spare_seconds)
        performance.timeline.seconds = performance.time
        return performance.timeline

    def _step(self, step: Step, later: tuple[Step, ...], has_time: bool) -> None:
        performance, action = self.performance, ACTIONS[step.action]
        errand = Errand.starting(performance, (step, *later), self.hand)
        if action.ending == "let go" and not performance.grasps:
            raise HandfulError("No hand is holding the prop, so there is nothing to let go of.")
        stations = stations_of(errand)
        if action.ending in ("keep", "hand over") or not performance.grasps or step.hand:
            take(errand, self.hand)
        for station in stations:
            chosen = go_to(performance, station, step.target)
            for gesture in station.gestures:
                if gesture is main_gesture(step):
                    gesture, left = timed(gesture, step, self.spare_seconds * has_time)
                    self.spare_seconds = left if has_time else self.spare_seconds
                perform(errand, chosen, gesture)
        if not action.stations and (step.seconds or action.ending == "keep"):
            performance.wait(step.seconds or 0.3)

        if action.ending == "hand over":
            self._hand_over(later)
        elif action.ending != "keep":
            in_the_air = action.ending == "let go" and performance.workspace.table_height is None
            if step.target or not (performance.resting or in_the_air):
                set_down(errand, step.target)
            performance.set_down()
            performance.release(*performance.grasps)

    def _hand_over(self, later: tuple[Step, ...]) -> None:
        performance = self.performance
        self.hand = other_side(performance.lead)
        errand = Errand.starting(performance, later, self.hand) if later else Errand(performance, FINGERTIPS, ())
        hand_over(errand)
        if not later:
            go_to(performance, replace(LOWERED, offset=(0.12, 0.26, -0.01)))
