"""Strategies for finding reference grasps: by which part, with how many hands, and on the table or off it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice

import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import UP, Array, rigid, transform
from ..grasp.affordances import has_low_loop, objectives
from ..grasp.objective import GraspObjective
from ..grasp.search import Grasp
from ..grasp.specs import ON_STICK, ORDINARY, GraspSpec
from ..grasp.surroundings import OPEN_AIR, Surroundings
from ..hand.joints import Posture
from ..hand.probes import HandBody
from ..hand.skeleton import Side
from ..language.plan import Step
from ..motion.builder import MotionBuilder
from ..motion.grasp_task import LOWEST_FIST, GraspTask
from ..motion.scripted.hand_choice import BULKY, ONE_HAND_BULK
from ..motion.scripted.two_hands import mirroring, pair_objective
from ..plan.actions import ACTIONS
from ..plan.workspace import Workspace
from ..request import HandChoice
from ..scene.prop_shape import PropShape
from .diverse_search import DiverseSearch
from .labels import touched
from .similarity import GraspCandidate

# With no purpose, any grip will do that suits some prop by itself.
NO_PURPOSE = GraspSpec(ORDINARY | {"palm on top": 2.0}, ON_STICK | {"lateral": 0.9, "writing": 0.8}, insist=1.2)
# The degrees by which a performer that nobody has placed may walk round the prop, and what that costs.
STANDPOINTS = {0: 0.0, 60: 0.3, -60: 0.3, 120: 0.5, -120: 0.5, 180: 0.6}
PAIR_STANDPOINTS = {0: 0.0, 90: 0.3, 45: 0.8, -90: 0.8, 180: 0.8}
BY_AN_END = 1.0  # what holding by the rim or the top, unasked, costs more than by the body
ONCE_LIFTED = 2.5  # what a fist that the table is in the way of costs more, so that it comes after the best pinch
MISSED_TOUCH = 2.0  # the cost of a finger that is off its trigger, or off its place in a loop
OVERLOAD = 0.5  # the cost of each e-fold by which a prop is heavier than its grip is meant for
ON_PART = 0.3  # the least share of a hand's contact that lies on a part by which it is said to hold
ELSEWHERE = 1.7  # an objective for one part is at least this averse to the others
SHUNNED, MUCH_TRESPASS = 3.0, 0.2  # no grasp is shown with this share of its contact where the aversion is so high
PAIRS_AT_ONCE = 2  # right hands of one search for which a left one is sought

Search = Callable[[list[GraspCandidate]], Iterator[GraspCandidate]]  # given the grasps that there are already
LENIENCE = 3  # divides the cost of a second-best part, which is worth a look where a clip would not take it
PAIR_LENGTH = 0.12  # metres; a shorter prop is never given a second hand unasked
SECOND_HAND = 3.0  # the cost of two hands on a bulky prop that one might manage
LATER_SLACK = 2  # the factor on a two-handed objective's slack once some grasps are known, to find others


@dataclass(frozen=True, eq=False)
class Strategy:
    """A search that can be repeated, and the cost that it adds to the grasps it finds."""

    cost: float
    search: Search

    def with_extra_cost(self, extra: float) -> Strategy:
        return Strategy(
            self.cost + extra, lambda known: (replace(new, cost=new.cost + extra) for new in self.search(known))
        )


@dataclass(frozen=True, eq=False)
class Strategies:
    """Builds the strategies for one prop and purpose."""

    workspace: Workspace
    searcher: DiverseSearch
    step: Step
    roaming: bool  # whether the performer may stand on any side

    @property
    def spec(self) -> GraspSpec:
        return NO_PURPOSE if self.step.action == "hold" else ACTIONS[self.step.action].spec

    def tiers(self, hand: HandChoice) -> Iterator[list[Strategy]]:
        """Yield the strategies to try first, and then each list to fall back on."""
        workspace, spec = self.workspace, self.spec
        side: Side = "left" if hand == "left" else "right"
        on_table, plain = workspace.table_height is not None, not (workspace.parts.handle or self.step.part)
        is_low = (spec.settles and workspace.lies_flat) or (
            spec.purposeful and has_low_loop(workspace.prop, workspace.parts)
        )
        needs_room = on_table and (spec.pair or is_low)
        for lifted in (True,) if needs_room else (False, True) if on_table else (False,):
            if hand != "auto":
                yield self.two_hands(lifted) if hand == "both" else self.one_hand(side, lifted)
            elif spec.pair or (plain and workspace.prop.bulk > ONE_HAND_BULK):
                yield self.two_hands(lifted)
                if not spec.pair:
                    yield self.one_hand(side, lifted)
            elif plain and workspace.prop.mass > BULKY and not spec.purposeful:
                yield [
                    *self.one_hand(side, lifted),
                    *(strategy.with_extra_cost(SECOND_HAND) for strategy in self.two_hands(lifted)),
                ]
            else:
                yield self.one_hand(side, lifted) + ([] if lifted else self._gathered(side))
                if not spec.settles and workspace.prop.extents.max() > PAIR_LENGTH:
                    yield self.two_hands(lifted)

    def one_hand(self, side: Side, lifted: bool) -> list[Strategy]:
        """Return a strategy for each part that one hand might hold. With `lifted`, the table is not in the way."""
        task = self._task(self.workspace)
        ahead = [] if self.step.action == "hold" else task.options(side)
        strategies = []
        for cost, objective in self._objectives(task):
            objective = task.informed(objective, side, None, ahead) if ahead else objective
            if not (lifted and ahead):
                objective = self._at_rest(objective, side, lifted)
            strategies.append(Strategy(cost, partial(self._singles, side, cost, objective, lifted)))
        return strategies

    def _gathered(self, side: Side) -> list[Strategy]:
        """Return the strategy of a fist round a handle that lies too low for one, as it is held once lifted."""
        workspace, handle = self.workspace, self.workspace.parts.handle
        if self.spec.purposeful or self.step.part or not (handle and handle.shape == "stick"):
            return []
        is_low = workspace.around(np.eye(4)).height(handle.centre) < LOWEST_FIST
        return [self.one_hand(side, lifted=True)[0].with_extra_cost(ONCE_LIFTED)] if is_low else []

    def two_hands(self, lifted: bool) -> list[Strategy]:
        """Return a strategy for each side from which a performer might take the prop in both hands."""
        standpoints = {0: 0.0} if self.spec.pair else self._with_room(PAIR_STANDPOINTS, 1)
        return [Strategy(cost, partial(self._pairs, degrees, cost, lifted)) for degrees, cost in standpoints.items()]

    @cached_property
    def _free_turns(self) -> set[int]:
        """The degrees, from 0 to 359, by which the performer has room to walk round the prop."""
        workspace = self.workspace
        turns = (other.heading - workspace.performer.heading for other in workspace.site(np.eye(4)).standpoints())
        return {round(np.degrees(turn)) % 360 for turn in turns}

    def _with_room(self, standpoints: dict[int, float], sign: int) -> dict[int, float]:
        """Return the standpoints that the performer can get to, by walking `sign` times their degrees."""
        if not self.roaming:
            return {0: 0.0}
        if not self.workspace.scenery:
            return standpoints
        return {turn: cost for turn, cost in standpoints.items() if not turn or sign * turn % 360 in self._free_turns}

    def _task(self, workspace: Workspace) -> GraspTask:
        return GraspTask(MotionBuilder(workspace, self.searcher.bodies, self.searcher.rng, 0), self.spec, (self.step,))

    def _surroundings(self, lifted: bool) -> Surroundings:
        return OPEN_AIR if lifted else self.workspace.around(np.eye(4))

    def _objectives(self, task: GraspTask) -> list[tuple[float, GraspObjective]]:
        """Return the objectives for one hand, each after its cost. With no purpose, the rim or the top is one too."""
        prop, parts, found = self.workspace.prop, self.workspace.parts, task.objectives()
        if self.spec.purposeful or self.step.part or prop.marked("hold_here") is not None:
            return [
                (cost if parts.handle and parts.handle.shape == "stick" else cost / LENIENCE, objective)
                for cost, objective in found
            ]
        end = "rim" if "inside" in parts.regions and "rim" in parts.regions else "top"
        if end == "rim" or not self.workspace.lies_flat:
            found.append((found[-1][0] + BY_AN_END, objectives(prop, parts, self.spec, end)[0][1]))
        return found

    def _turn(self, degrees: float) -> Array:
        """Return the (4, 4) rotation about the vertical through the prop's centroid."""
        rotation, centroid = Rotation.from_rotvec(np.radians(degrees) * UP).as_matrix(), self.workspace.prop.centroid
        return rigid(rotation, centroid - rotation @ centroid)

    def _at_rest(self, objective: GraspObjective, side: Side, lifted: bool) -> GraspObjective:
        """Return the objective with the arm's effort and gravity added for the prop's present pose."""
        standpoints = self._with_room(STANDPOINTS, -1)  # it is the hand that is turned, not the performer
        turns, costs = np.array([self._turn(degrees) for degrees in standpoints]), list(standpoints.values())
        arm, later = self.workspace.arm(side), objective.effort
        arm = replace(arm, table_height=None) if lifted else arm

        def effort(postures: Posture) -> Array:
            held = postures[:, None].moved(turns)
            now = (arm.discomfort(held.rotation, held.position) + costs).min(axis=1)
            return np.maximum(now, later(postures)) if later else now

        return replace(objective, effort=effort, downs=np.unique(np.r_[objective.downs, -UP[None]], axis=0))

    def _singles(
        self, side: Side, cost: float, objective: GraspObjective, lifted: bool, known: list[GraspCandidate]
    ) -> Iterator[GraspCandidate]:
        for grasp in self._suitable(side, objective, self._surroundings(lifted), known):
            yield GraspCandidate({side: grasp}, cost + grasp.cost, lifted)

    def _pairs(
        self, degrees: float, cost: float, lifted: bool, known: list[GraspCandidate]
    ) -> Iterator[GraspCandidate]:
        """Yield grasps of two mirrored hands, for a performer who has walked `degrees` round the prop."""
        performer = self.workspace.performer
        position = transform(self._turn(degrees), performer.position[None])[0]
        performer = replace(performer, position=position, heading=performer.heading + np.radians(degrees))
        task, surroundings = self._task(replace(self.workspace, performer=performer)), self._surroundings(lifted)
        at = None if lifted and task.options("right") else np.eye(4)
        rights = self._suitable(
            "right", self._for_two(pair_objective(task, "right", at, False), known), surroundings, known
        )
        for right in islice(rights, PAIRS_AT_ONCE):
            objective = mirroring(task, pair_objective(task, "left", at, True), "left", right)
            objective = replace(
                self._for_two(objective, known), downs=np.unique(np.r_[objective.downs, -UP[None]], axis=0)
            )
            beside = task.builder.beside(surroundings, "right", right.posture)
            if left := next(self._suitable("left", objective, beside, []), None):
                yield GraspCandidate({"right": right, "left": left}, cost + (right.cost + left.cost) / 2, lifted)

    def _for_two(self, objective: GraspObjective, known: list[GraspCandidate]) -> GraspObjective:
        """Return the objective with a pan's handle ruled out, and with more slack once some grasps are `known`."""
        parts = self.workspace.parts
        if parts.opening and parts.handle and parts.handle.shape == "stick" and not self.step.part:
            objective = replace(objective, aversion=objective.aversion + SHUNNED * parts.regions["handle"])
        return replace(objective, slack=LATER_SLACK * objective.slack) if known else objective

    def _suitable(
        self, side: Side, objective: GraspObjective, surroundings: Surroundings, known: list[GraspCandidate]
    ) -> Iterator[Grasp]:
        """Yield the grasps of a search that hold the right part, the right way round, and keep off shunned parts."""
        prop, regions, body = self.workspace.prop, self.workspace.parts.regions, self.searcher.bodies[side]
        wanted = prop.marked("hold_here")
        if wanted is None and self.step.part:
            wanted = regions.get(self.step.part, regions.get("stem"))
        shunned = objective.aversion >= SHUNNED
        for name in {"spout", "blade", "lens"} & regions.keys() if self.spec.purposeful else ():
            shunned = shunned | regions[name]
        shunned = shunned if wanted is None else shunned & ~wanted
        for grasp in self.searcher.search(side, objective, surroundings, known):
            points = touched(prop, grasp)
            on_part = (objective.aversion < ELSEWHERE if wanted is None else wanted)[points].mean() >= ON_PART
            upright = objective.right_way_round(grasp.posture, body.model.handedness) or not self.spec.purposeful
            if on_part and upright and shunned[points].mean() < MUCH_TRESPASS:
                yield replace(grasp, cost=grasp.cost + _display_cost(prop, body, objective, grasp))


def _display_cost(prop: PropShape, body: HandBody, objective: GraspObjective, grasp: Grasp) -> float:
    """Return the cost of flaws that matter more in a still grasp than in a clip: too light a grip, a missed button."""
    cost = OVERLOAD * max(np.log(prop.mass / grasp.grip.heaviest), 0) if objective.outward is None else 0.0
    return cost + MISSED_TOUCH * objective.misses_touch(body, grasp.posture)
