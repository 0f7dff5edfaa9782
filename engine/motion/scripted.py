"""The scripted source of motion: a Plan's steps, one after another, from the actions' data."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..errors import DeadEnd, HandfulError
from ..grasp.holds import Hold
from ..hand.skeleton import SIDES, Side, other_side
from ..language.plan import Step
from ..request import HandChoice
from .actions import ACTIONS, IN_FRONT, LOWERED, RAISED
from .beats import Gesture, Pause, Station
from .errand import Errand, best_pose, options_for
from .gestures import perform, period
from .one_hand import take_with_one_hand
from .performance import Performance
from .setting_down import set_down
from .timeline import Timeline
from .two_hands import hand_over, take_with_both_hands

ONE_HAND_BULK = 2.4  # kg at the props' usual density: about a football
WIDEST_CUP = 0.058  # the radius of a vessel that one hand can go round, leaving its mouth free
BULKY, AWKWARD = 0.2, 5.6  # over so many kg, two hands are better than one whose grasp costs this much
WANDER = 0.014  # how far a station's place differs between takes


class Director:
    """One draw of one clip."""

    def __init__(self, performance: Performance, hand: HandChoice, resourceful: bool, spare_seconds: float = 0) -> None:
        """A `resourceful` draw puts down a prop that it finds in the hand, and may use both hands unasked."""
        self.performance, self.hand, self.resourceful, self.spare_seconds = (
            performance,
            hand,
            resourceful,
            spare_seconds,
        )
        self._hold: Hold | None = None  # that the present grasp was chosen for

    def run(self, steps: tuple[Step, ...]) -> Timeline:
        performance = self.performance
        busiest = max(reversed(steps), key=lambda step: _rank(_main(step)))
        for number, step in enumerate(steps):
            performance.pace = step.pace
            self.hand = step.hand or self.hand
            self._step(steps[number:], stretches=step is busiest)
        performance.wait(0.1 + self.spare_seconds + (0.3 if steps[-1].action == "grab" else 0))
        performance.timeline.seconds = performance.time
        return performance.timeline

    def _errand(self, steps: tuple[Step, ...]) -> Errand:
        """The run of steps that one grasp can serve, and the hold that the most demanding of them needs."""
        served: list[Step] = []
        hold = ACTIONS[steps[0].action].hold
        for step in steps:
            action = ACTIONS[step.action]
            if served and (step.hand not in (None, self.hand) or (hold.purposeful and _differ(action.hold, hold))):
                break
            if action.hold.purposeful or (action.stations and hold is ACTIONS["lift"].hold):
                hold = action.hold
            served.append(step)
            if action.ending != "keep":
                break
        return Errand(self.performance, hold, tuple(served))

    def _step(self, steps: tuple[Step, ...], stretches: bool) -> None:
        performance, step, errand = self.performance, steps[0], self._errand(steps)
        action, was_held = ACTIONS[step.action], bool(performance.grasps)
        if action.ending == "let go" and not was_held:
            raise HandfulError("No hand is holding the prop, so there is nothing to let go of.")
        if action.ending in ("keep", "hand over") or not was_held:
            self._take(errand)
        stations = action.stations
        if action.ending == "put down" and performance.resting and not was_held and not step.target:
            stations = (RAISED,)
        elif step.action in ("lift", "hold") and not performance.resting and was_held:
            stations = (
                (replace(stations[0], landmark="chest", offset=LOWERED.offset),)
                if step.action == "hold"
                else (replace(stations[0], offset=(0.0, -0.05, 0.27)),)
            )
        elif step.action == "lift" and len(errand.steps) > 1:  # on the way to the next thing
            stations = (
                (replace(stations[0], offset=(0.0, -0.03, 0.13), gestures=()),)
                if ACTIONS[steps[1].action].stations
                else stations
            )
        for station in stations:
            self._visit(errand, station, step, stretches)
        if not stations and step.seconds:
            performance.wait(step.seconds)

        if action.ending == "hand over":
            self._hand_over(steps[1:])
        elif action.ending != "keep":
            if step.target or not (
                performance.resting or (action.ending == "let go" and performance.workspace.table_height is None)
            ):
                set_down(errand, step.target)
            performance.set_down()
            performance.release(*performance.grasps)

    def _take(self, errand: Errand) -> None:
        """See that the right hands hold the prop in a way that suits the errand."""
        performance, hold = self.performance, errand.hold
        workspace, free = performance.workspace, [side for side in SIDES if side not in performance.occupied]
        opening = workspace.parts.opening
        bowl = "inside" in hold.clear and opening is not None and opening.radius > WIDEST_CUP
        large = (workspace.prop.bulk > ONE_HAND_BULK or bowl) and workspace.parts.handle is None and not errand.part
        alone = errand.steps[0].action in ("offhand", "open", "clean", "peel")
        both = hold.pair or (not alone and (self.hand == "both" or (self.hand == "auto" and large)))
        if performance.grasps and not both:
            if self.hand in SIDES and self.hand != performance.lead and self.hand not in performance.grasps:
                self._visit(errand, IN_FRONT, Step("offhand"), stretches=False)
                hand_over(errand)
            elif hold.purposeful and (
                _differ(hold, self._hold) if self._hold else self.resourceful or not self._suits(errand)
            ):
                set_down(errand, None)
                performance.release(*performance.grasps, briefly=True)
        sides: list[Side] = [side for side in free if self.hand in (side, "auto", "both")]
        if not sides or (both and len(free) < 2):
            raise HandfulError("The hand that this needs is holding another prop, so put that down first.")
        if both and (len(performance.grasps) < 2):
            take_with_both_hands(errand, sides[0])
        elif not performance.grasps:
            sides.sort(key=lambda side: side not in performance.timeline.hand_moves)
            may_use_both = self.hand == "auto" and not alone and len(free) == 2
            bulky = (
                may_use_both
                and not hold.purposeful
                and not workspace.parts.handle
                and workspace.prop.mass > BULKY
                and not workspace.prop.lies_flat
            )
            try:
                take_with_one_hand(errand, tuple(sides), ceiling=AWKWARD if bulky and not self.resourceful else np.inf)
            except DeadEnd:
                if not may_use_both or performance.grasps:
                    raise
                take_with_both_hands(errand, sides[0])
        if hold.purposeful or self._hold is None or not performance.grasps:
            self._hold = hold

    def _suits(self, errand: Errand) -> bool:
        """Whether the grasp that the clip began with will do."""
        performance = self.performance
        side, parts = performance.lead, performance.workspace.parts
        grasp = performance.grasps[side]
        if (
            parts.handle
            and parts.handle.shape == "stick"
            and np.linalg.norm(grasp.centre - parts.handle.centre) > parts.handle.length
        ):
            return False
        return all(options.effort(side, grasp.posture).min() < 3 for options in errand.options(side))

    def _visit(self, errand: Errand, station: Station, step: Step, stretches: bool) -> None:
        performance = self.performance
        jitter = performance.rng.normal(0, WANDER, 3).clip(-1.6 * WANDER, 1.6 * WANDER)
        options = options_for(performance, station, step, performance.lead, len(performance.grasps) == 2, jitter)
        chosen = best_pose(performance, options)
        if station.rests and station.landmark == "home" and performance.resting:
            performance.shove(chosen.poses[0], station.seconds)
        else:
            performance.carry(chosen.poses[0], station.seconds, lands=station.rests)
        for gesture in station.gestures:
            perform(errand, chosen, self._timed(gesture, step, stretches) if gesture is _main(step) else gesture)

    def _timed(self, gesture: Gesture, step: Step, stretches: bool) -> Gesture:
        """A step's main gesture, as many times or for as long as was asked."""
        spare = self.spare_seconds if stretches else 0.0
        if isinstance(gesture, Pause):
            self.spare_seconds -= spare
            return Pause((step.seconds or gesture.seconds) + spare)
        each = period(gesture)
        if each is None:
            return gesture
        if step.count:
            return replace(gesture, count=step.count)
        more = int(spare / each)
        self.spare_seconds -= spare if more else 0
        return replace(gesture, count=(max(1, round(step.seconds / each)) if step.seconds else gesture.count) + more)

    def _hand_over(self, steps: tuple[Step, ...]) -> None:
        performance = self.performance
        self.hand = other_side(performance.lead)
        errand = self._errand(steps or (Step("hold"),))
        hand_over(errand if steps else replace(errand, hold=ACTIONS["inspect"].hold))
        self._hold = errand.hold
        if not steps:
            self._visit(errand, replace(LOWERED, offset=(0.12, 0.26, -0.01)), Step("offhand"), stretches=False)


def _rank(gesture: Gesture | None) -> tuple[int, float]:
    if gesture is None or isinstance(gesture, Pause):
        return 0, gesture.seconds if gesture else -1.0
    each = period(gesture)
    return (0, 0.0) if each is None else (gesture.count, each)


def _main(step: Step) -> Gesture | None:
    """The gesture that a step's count or seconds are about: the one most repeated, or else the longest."""
    gestures = [gesture for station in ACTIONS[step.action].stations for gesture in station.gestures]
    return max(gestures, key=_rank, default=None)


def _differ(first: Hold, second: Hold) -> bool:
    """Whether a grasp for the second would not do for the first."""
    return first.purposeful and (first.stick_grips, first.clear, first.pair) != (
        second.stick_grips,
        second.clear,
        second.pair,
    )
