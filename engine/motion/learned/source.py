"""The learned source of motion: for each step, the model chooses and samples segments until it chooses to end."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, field, replace

import numpy as np

from ...arrays import transform
from ...errors import DeadEnd
from ...hand.skeleton import SIDES, Side
from ...language.plan import Step
from ...plan.actions import ACTIONS
from ...request import HandChoice
from ..builder import MotionBuilder
from ..gathering import gathering
from ..grasp_task import GraspTask
from .carry import carry
from .cleanup import Cleanup
from .context import SegmentContext
from .fingerwork import work
from .models import Models
from .reach import reach, release
from .regrip import regrip
from .scope import check_hold
from .segment import ACTS, END, KINDS, SWAP, State, leading
from .shape import prop_features
from .view import StateView

MOST_SEGMENTS = 10  # in one step
UNLIKELY, LONG_SHOT = 0.1, 0.015  # a segment with lower odds is not tried; the second, for a first reach

LIKELY = 0.4  # the least odds at which a second hand joins an action that needs only one
GRABBED = 0.4  # seconds that a grab lasts when the hand already holds the prop
MOST_TURNS = 2  # times that the prop is set down in one step
ONLY_RAISED = ("lift", "hold")  # nobody turns a thing round on the table just to pick it up
FINAL_GRASPS = ("reach", "reach both", "regrip")

Player = Callable[[SegmentContext], bool]  # adds a segment to the builder, or leaves it as it was and returns False
CHOICE_NOISE, NOISE_PER_SETBACK = 0.25, 0.35  # on the log odds, so that later attempts try other choices


def cleaned(context: SegmentContext) -> bool:
    """Add a sampled segment to the builder with its clean-up, and return whether that succeeded."""
    players: dict[str, Player] = {"reach": reach, "release": release, "regrip": regrip, "carry": carry}
    return work(context) if context.kind.name == "work" else players[context.kind.verb](context)


@dataclass
class LearnedSource:
    """A source, as `perform_steps` takes it, for one attempt."""

    builder: MotionBuilder
    models: Models
    play: Player = cleaned
    hand: HandChoice = "auto"
    cleanup: Cleanup = field(default_factory=Cleanup)

    def __call__(self, steps: tuple[Step, ...], later: tuple[Step, ...], hand: HandChoice) -> None:
        self.hand = hand
        if steps[0].action == "put_down" and not self.builder.grasps:
            lift = replace(steps[0], action="lift", target=None)
            self._step(GraspTask.starting(self.builder, (lift, *steps), hand))
        task = GraspTask.starting(self.builder, (*steps, *later), hand)
        with gathering(task) if self.play is cleaned and self.models.synthetic else nullcontext():
            self._step(task)

    def _state(self, lead: Side, action: str, history: tuple[str, ...]) -> State:
        """Return the builder's present state, as the model sees it."""
        builder, workspace = self.builder, self.builder.workspace
        assert workspace.table_height is not None
        hands = {
            side: grasp.posture
            if (grasp := builder.grasps.get(side))
            else builder.free_posture(side).moved(np.linalg.inv(builder.pose))
            for side in SIDES
        }
        support = float(transform(builder.rest, workspace.prop.hull)[:, 2].min())  # the table, or a tray on it
        return State(
            prop_features(workspace.prop, workspace.parts),
            workspace.performer,
            max(workspace.table_height, support) if builder.resting else workspace.table_height,
            builder.pose,
            builder.rest,
            hands,
            frozenset(builder.grasps),
            lead,
            action,
            history,
        )

    def _allowed(self, state: State, name: str) -> bool:
        """Return whether one of CHOICES may come next."""
        ending, history = ACTIONS[state.action].ending, state.history
        if name == END:
            return not state.holding and bool(history) if ending == "put down" else any(act in history for act in ACTS)
        if name == SWAP:
            return not history and not state.holding and self.hand == "auto"
        kind = KINDS[name]
        if name in ACTS and (any(act in history for act in ACTS) or (self.hand == "both" and len(state.holding) < 2)):
            return False
        grasps = [taken for taken in history if KINDS[taken].verb in ("reach", "regrip")]
        if (name in ACTS and grasps[-1:] == ["fetch"]) or (history[-1:] == ("set down",) and kind.verb != "release"):
            return False
        if name == "regrip" and not ACTIONS[state.action].waypoints:
            return False
        if name == "set down" and history.count(name) == MOST_TURNS:
            return False
        if name == "set down" and state.action in ONLY_RAISED and len(state.holding) < 2 and self.hand != "both":
            return False
        needless = kind.verb == "reach" and kind.moving[1] and self.hand in SIDES and not self._needs_two(state)
        return state.allows(kind) and not needless and not self.builder.occupied & set(state.movers(kind))

    @staticmethod
    def _needs_two(state: State) -> bool:
        return ACTIONS[state.action].takes_two

    def _choices(self, state: State) -> list[tuple[float, str, StateView]]:
        """Return what may come next, each as its probability, its name and the view that it is sampled in."""
        view = self.models.view(state)
        odds = {name: share for name, share in self.models.odds(view).items() if self._allowed(state, name)}
        if self.hand == "both" and not state.history and not state.holding and not self._needs_two(state):
            odds = {"reach both": 1.0}
        if not self._needs_two(state) and self.hand != "both":
            least = 1.0 if self.builder.workspace.parts.handle else LIKELY
            odds = {name: share for name, share in odds.items() if name != "reach both" or share > least}
        total = sum(odds.values())
        choices = [(share / total, name, view) for name, share in odds.items() if name != SWAP]
        if SWAP in odds and state.lead == "right" and odds[SWAP] > LONG_SHOT * total:
            swapped = self._choices(replace(state, lead="left"))
            choices += [(odds[SWAP] / total * share, name, view) for share, name, view in swapped]
        return choices

    def _step(self, task: GraspTask) -> None:
        """Add the segments of one step to the builder, or raise `DeadEnd`."""
        builder = self.builder
        history: tuple[str, ...] = ()
        check_hold(task, self.hand)
        lead = self.hand if self.hand in SIDES else (*builder.free_sides(), *SIDES)[0]
        if builder.grasps:
            lead = leading(builder.grasps)
        # The grasp is drawn for the step that asks most of it.
        taken_for = next((step for step in task.steps if ACTIONS[step.action].spec is task.spec), task.steps[0])
        ready = bool(builder.grasps)
        while len(history) < MOST_SEGMENTS:
            if ready and task.steps[0].action == "grab":  # the prop and the grip are both known
                builder.wait(GRABBED)
                return
            state = self._state(lead, (task.steps[0] if ready else taken_for).action, history)
            long_shots = () if history else ("reach", "fetch") if builder.setbacks else ("reach",)
            choices = [
                way for way in self._choices(state) if way[0] > (LONG_SHOT if way[1] in long_shots else UNLIKELY)
            ]
            luck = builder.rng.gumbel(0, CHOICE_NOISE + NOISE_PER_SETBACK * builder.setbacks, len(choices))
            for number in np.argsort(-np.log([choice[0] for choice in choices]) - luck):
                _, name, view = choices[number]
                if name == END:
                    return
                if self.play(SegmentContext(task, self.models, view, KINDS[name], self.cleanup)):
                    break
            else:
                raise DeadEnd("none of the model's samples could be cleaned up")
            lead, history, ready = view.state.lead, (*history, name), ready or name in FINAL_GRASPS
        raise DeadEnd("the model did not finish the step")
