"""All that one grasp has to serve: the steps until the hand next lets go."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import UP, Array, distinct, length
from ..grasp.holds import Hold
from ..grasp.wish import Wish
from ..grasp.wishing import wishes
from ..hand.joints import Posture
from ..hand.skeleton import Side
from ..language.plan import Step
from ..request import HandChoice
from .actions import ACTIONS, ANY
from .choosing import options_for
from .performance import Performance
from .stations import Options, overall

MOST_STATIONS, MOST_POSES = 3, 13  # that a grasp is tried against while it is being chosen


def _at_odds(first: Hold, second: Hold) -> bool:
    """Whether no one grasp would do for both."""
    needs = [(hold.stick_grips, hold.clear, hold.pair) for hold in (first, second)]
    return first.purposeful and second.purposeful and needs[0] != needs[1]


def _near_end(performance: Performance, wish: Wish) -> Wish:
    """A grip that would be on the prop's middle goes towards the end that is lower and nearer to the performer."""
    prop, performer = performance.workspace.prop, performance.workspace.performer
    if length(wish.anchor - prop.centroid) > 0.015:
        return wish
    nearer = (-performer.forward - 0.7 * UP + 0.5 * performer.outward("right")) @ performance.pose[:3, :3]
    end = prop.outline[((prop.outline - prop.centroid) @ nearer).argmax()]
    return replace(wish, anchor=(prop.centroid + end) / 2, slack=0.6 * wish.slack)


@dataclass(frozen=True, eq=False)
class Errand:
    performance: Performance
    hold: Hold
    steps: tuple[Step, ...]

    @staticmethod
    def starting(performance: Performance, steps: tuple[Step, ...], hand: HandChoice) -> Errand:
        """As many of the steps as one grasp can serve, with the hold that the most demanding of them needs."""
        served: list[Step] = []
        hold = ANY
        for step in steps:
            action = ACTIONS[step.action]
            if served and (step.hand not in (None, hand) or _at_odds(hold, action.hold)):
                break
            if hold is ANY or (action.hold.purposeful and not hold.purposeful):
                hold = action.hold
            served.append(step)
            if action.ending != "keep":
                break
        return Errand(performance, hold, tuple(served))

    @property
    def part(self) -> str | None:
        return next((step.part for step in self.steps if step.part), None)

    @property
    def needs_a_free_hand(self) -> bool:
        return any(ACTIONS[step.action].needs_a_free_hand for step in self.steps)

    def wishes(self, hold: Hold | None = None) -> list[tuple[float, Wish]]:
        workspace = self.performance.workspace
        hold = hold or self.hold
        found = wishes(workspace.prop, workspace.parts, hold, self.part)
        if not hold.leaves_room or self.part:
            return found
        return [(price, _near_end(self.performance, wish)) for price, wish in found]

    @property
    def best_wish(self) -> Wish:
        return min(self.wishes(), key=lambda way: way[0])[1]

    def options(self, side: Side, pair: bool = False) -> list[Options]:
        """The stations that matter most to a grasp, the most particular first."""
        visits = [(station, step.target) for step in self.steps for station in ACTIONS[step.action].stations]
        visits.sort(key=lambda visit: (visit[0].axis is None, not visit[0].gestures))
        found = [
            options_for(self.performance, station, side, pair, target) for station, target in visits[:MOST_STATIONS]
        ]
        if pair and not self.hold.pair:  # both hands must mean the same pose
            return [options.plainest() for options in found]
        return [options[:: len(options.costs) // MOST_POSES + 1] for options in found]

    def informed(self, wish: Wish, side: Side, at: Array | None, ahead: list[Options]) -> Wish:
        """A wish that also minds the arm and the weight: with the prop `at` a pose, and at the stations `ahead`."""
        arm, body = self.performance.workspace.arm(side), self.performance.bodies[side]
        ahead = [replace(options, coming_from=at) for options in ahead[:1]] + ahead[1:]

        def effort(postures: Posture) -> Array:
            costs = [options.effort(body, postures).min(axis=1) for options in ahead]
            if at is not None:
                held = postures.moved(at)
                costs.append(arm.discomfort(held.rotation, held.position))
            return overall(np.stack(costs, axis=1)) * (1.3 if len(costs) > 1 else 1)

        poses = [options.plainest().extremes()[0] for options in ahead] + ([] if at is None else [at[None]])
        downs = distinct(-np.concatenate(poses)[:, 2, :3], 0.2)
        return replace(wish, effort=effort, downs=downs if len(wish.downs) else wish.downs)
