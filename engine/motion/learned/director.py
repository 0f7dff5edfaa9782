"""The learned source of motion: for each step, phrases that the model chooses and draws, until it says it is done."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from ...arrays import transform
from ...errors import DeadEnd
from ...hand.skeleton import SIDES, Side
from ...language.plan import Step
from ...request import HandChoice
from ..actions import ACTIONS
from ..errand import Errand
from ..performance import Performance
from ..timeline import Timeline
from .carrying import carry
from .cleanup import Cleanup
from .cue import Cue
from .fingerwork import work
from .models import Models
from .phrase import ACTS, END, KINDS, SWAP, Situation, leading
from .reaching import reach, release
from .regripping import regrip
from .scope import check_hold
from .shape import shape_of
from .view import View

MOST_PHRASES = 10  # in one step
UNLIKELY, LONG_SHOT = 0.1, 0.015  # a phrase with lower odds is not tried; the second, for a first reach

LIKELY = 0.4  # and a second hand is brought in for an action of one hand only at these
GRABBED = 0.4  # seconds
MOST_TURNS = 2
FINAL_GRASPS = ("reach", "reach both", "regrip")

Player = Callable[[Cue], bool]  # adds a phrase to the performance, or leaves it as it was and returns False


def cleaned(cue: Cue) -> bool:
    players: dict[str, Player] = {"reach": reach, "release": release, "regrip": regrip, "carry": carry}
    return work(cue) if cue.kind.name == "work" else players[cue.kind.verb](cue)


@dataclass
class Director:
    """One draw of one clip."""

    performance: Performance
    hand: HandChoice  # a hand that a step names is kept for the steps after it
    models: Models
    play: Player = cleaned
    cleanup: Cleanup = field(default_factory=Cleanup)

    def run(self, steps: tuple[Step, ...]) -> Timeline:
        performance = self.performance
        if steps[0].action == "put_down" and not performance.grasps:
            steps = (replace(steps[0], action="lift", target=None), *steps)
        for number, step in enumerate(steps):
            performance.pace, self.hand = step.pace, step.hand or self.hand
            self._step(Errand.starting(performance, steps[number:], self.hand))
            if ACTIONS[step.action].ending == "hand over":
                self.hand = performance.lead
        performance.timeline.seconds = performance.time
        return performance.timeline

    def _situation(self, lead: Side, action: str, history: tuple[str, ...]) -> Situation:
        performance, workspace = self.performance, self.performance.workspace
        assert workspace.table_height is not None
        hands = {
            side: grasp.posture
            if (grasp := performance.grasps.get(side))
            else performance.free_posture(side).moved(np.linalg.inv(performance.pose))
            for side in SIDES
        }
        support = float(transform(performance.rest, workspace.prop.hull)[:, 2].min())  # the table, or a tray on it
        return Situation(
            shape_of(workspace.prop, workspace.parts),
            workspace.performer,
            max(workspace.table_height, support) if performance.resting else workspace.table_height,
            performance.pose,
            performance.rest,
            hands,
            frozenset(performance.grasps),
            lead,
            action,
            history,
        )

    def _allowed(self, situation: Situation, name: str) -> bool:
        ending, history = ACTIONS[situation.action].ending, situation.history
        if name == END:
            return (
                not situation.holding and bool(history) if ending == "put down" else any(act in history for act in ACTS)
            )
        if name == SWAP:
            return not history and not situation.holding and self.hand == "auto"
        kind = KINDS[name]
        if name in ACTS and (
            any(act in history for act in ACTS) or (self.hand == "both" and len(situation.holding) < 2)
        ):
            return False
        grasps = [taken for taken in history if KINDS[taken].verb in ("reach", "regrip")]
        if (name in ACTS and grasps[-1:] == ["fetch"]) or (history[-1:] == ("set down",) and kind.verb != "release"):
            return False
        if name == "regrip" and not ACTIONS[situation.action].stations:
            return False
        if name == "set down" and history.count(name) == MOST_TURNS:
            return False
        needless = kind.verb == "reach" and kind.moving[1] and self.hand in SIDES and not self._needs_two(situation)
        return situation.allows(kind) and not needless and not self.performance.occupied & set(situation.movers(kind))

    @staticmethod
    def _needs_two(situation: Situation) -> bool:
        return ACTIONS[situation.action].takes_two

    def _choices(self, situation: Situation) -> list[tuple[float, str, View]]:
        """What might come next, with its odds and the view that it is drawn in."""
        view = self.models.view(situation)
        odds = {name: share for name, share in self.models.odds(view).items() if self._allowed(situation, name)}
        if self.hand == "both" and not situation.history and not situation.holding and not self._needs_two(situation):
            odds = {"reach both": 1.0}
        if not self._needs_two(situation) and self.hand != "both":
            least = 1.0 if self.performance.workspace.parts.handle else LIKELY
            odds = {name: share for name, share in odds.items() if name != "reach both" or share > least}
        total = sum(odds.values())
        choices = [(share / total, name, view) for name, share in odds.items() if name != SWAP]
        if SWAP in odds and situation.lead == "right" and odds[SWAP] > LONG_SHOT * total:
            swapped = self._choices(replace(situation, lead="left"))
            choices += [(odds[SWAP] / total * share, name, view) for share, name, view in swapped]
        return choices

    def _step(self, errand: Errand) -> None:
        performance = self.performance
        history: tuple[str, ...] = ()
        check_hold(errand, self.hand)
        in_shot = sorted(
            SIDES, key=lambda side: (side in performance.occupied, side not in performance.timeline.hand_moves)
        )
        lead = in_shot[0] if self.hand not in SIDES else self.hand
        if performance.grasps:
            lead = leading(performance.grasps)
        # The grasp is drawn for the step that asks most of it.
        taken_for = next((step for step in errand.steps if ACTIONS[step.action].hold is errand.hold), errand.steps[0])
        ready = bool(performance.grasps)
        while len(history) < MOST_PHRASES:
            if ready and errand.steps[0].action == "grab":  # the prop and the grip are both known
                performance.wait(GRABBED)
                return
            situation = self._situation(lead, (errand.steps[0] if ready else taken_for).action, history)
            long_shots = () if history else ("reach", "fetch") if performance.setbacks else ("reach",)
            choices = [
                way for way in self._choices(situation) if way[0] > (LONG_SHOT if way[1] in long_shots else UNLIKELY)
            ]
            luck = performance.rng.gumbel(0, 0.25 + 0.35 * performance.setbacks, len(choices))
            for number in np.argsort(-np.log([choice[0] for choice in choices]) - luck):
                _, name, view = choices[number]
                if name == END:
                    return
                if self.play(Cue(errand, self.models, view, KINDS[name], self.cleanup)):
                    break
            else:
                raise DeadEnd("none of the model's samples could be cleaned up")
            lead, history, ready = view.situation.lead, (*history, name), ready or name in FINAL_GRASPS
        raise DeadEnd("the model did not finish the step")
