"""The ways to go about holding a prop: by which part, with how many hands, on the table or off it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice

import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import UP, Array, length, rigid, transform
from ..grasp.affordances import objectives
from ..grasp.objective import GraspObjective
from ..grasp.search import Grasp
from ..grasp.specs import ON_STICK, ORDINARY, GraspSpec
from ..grasp.surroundings import OPEN_AIR, Surroundings
from ..hand.joints import Posture, linkage_of
from ..hand.probes import PAD_NAMES, Body
from ..hand.skeleton import Side
from ..hand.skinning import blend
from ..language.plan import Step
from ..motion.builder import MotionBuilder
from ..motion.grasp_task import GraspTask
from ..motion.scripted.two_hands import mirroring, pair_objective
from ..plan.actions import ACTIONS
from ..plan.workspace import Workspace
from ..scene.prop_shape import PropShape
from .likeness import Candidate
from .naming import touched
from .seeking import Seeker

# With no purpose, any grip will do that suits some prop by itself.
OPEN_MINDED = GraspSpec(ORDINARY | {"palm on top": 2.0}, ON_STICK | {"lateral": 0.9, "writing": 0.8}, insist=1.2)
# The degrees by which a performer that nobody has placed may walk round the prop, and what that costs.
STANDPOINTS = {0: 0.0, 60: 0.3, -60: 0.3, 120: 0.5, -120: 0.5, 180: 0.6}
PAIR_STANDPOINTS = {0: 0.0, 90: 0.3, 45: 0.8, -90: 0.8, 180: 0.8}
BY_AN_END = 1.0  # what holding by the rim or the top, unasked, costs more than by the body
ON_THE_SPOT, OFF_THE_SPOT = 0.02, 2.0  # metres from its trigger or its place in a loop, and the cost of a finger beyond
DAINTY = 0.5  # the cost of each e-fold by which a prop is heavier than its grip is meant for
ON_PART = 0.3  # the least share of a hand's contact that lies on a part by which it is said to hold
ELSEWHERE = 1.7  # an objective for one part is at least this averse to the others
SHUNNED, MUCH_TRESPASS = 3.0, 0.2  # no grasp is shown with this share of its contact where the aversion is so high
PAIRS_AT_ONCE = 2

Search = Callable[[list[Candidate]], Iterator[Candidate]]  # given the grasps that there are already


@dataclass(frozen=True, eq=False)
class Way:
    price: float
    search: Search

    def dearer(self, extra: float) -> Way:
        return Way(
            self.price + extra, lambda known: (replace(new, cost=new.cost + extra) for new in self.search(known))
        )


@dataclass(frozen=True, eq=False)
class Ways:
    workspace: Workspace
    seeker: Seeker
    step: Step
    roaming: bool  # whether the performer may stand on any side

    @property
    def spec(self) -> GraspSpec:
        return OPEN_MINDED if self.step.action == "hold" else ACTIONS[self.step.action].spec

    def one_hand(self, side: Side, lifted: bool) -> list[Way]:
        task = self._task(self.workspace)
        ahead = [] if self.step.action == "hold" else task.options(side)
        ways = []
        for price, objective in self._objectives(task):
            objective = task.informed(objective, side, None, ahead) if ahead else objective
            if not (lifted and ahead):
                objective = self._from_where_it_stands(objective, side, lifted)
            ways.append(Way(price, partial(self._singles, side, price, objective, lifted)))
        return ways

    def two_hands(self, lifted: bool) -> list[Way]:
        standpoints = {0: 0.0} if self.spec.pair else self._with_room(PAIR_STANDPOINTS, 1)
        return [Way(price, partial(self._pairs, degrees, price, lifted)) for degrees, price in standpoints.items()]

    @cached_property
    def _free_turns(self) -> set[int]:
        """The degrees, from 0 to 359, by which the performer has room to walk round the prop."""
        workspace = self.workspace
        turns = (other.heading - workspace.performer.heading for other in workspace.site(np.eye(4)).standpoints())
        return {round(np.degrees(turn)) % 360 for turn in turns}

    def _with_room(self, standpoints: dict[int, float], sign: int) -> dict[int, float]:
        """The standpoints that the performer can get to, by walking `sign` times their degrees."""
        if not self.roaming:
            return {0: 0.0}
        if not self.workspace.scenery:
            return standpoints
        return {turn: price for turn, price in standpoints.items() if not turn or sign * turn % 360 in self._free_turns}

    def _task(self, workspace: Workspace) -> GraspTask:
        return GraspTask(MotionBuilder(workspace, self.seeker.bodies, self.seeker.rng, 0), self.spec, (self.step,))

    def _surroundings(self, lifted: bool) -> Surroundings:
        return OPEN_AIR if lifted else self.workspace.around(np.eye(4))

    def _objectives(self, task: GraspTask) -> list[tuple[float, GraspObjective]]:
        prop, parts, found = self.workspace.prop, self.workspace.parts, task.objectives()
        if self.spec.purposeful or self.step.part or prop.marked("hold_here") is not None:
            # Any sensible grasp is worth a look, where a clip would insist on the best.
            return [
                (price if parts.handle and parts.handle.shape == "stick" else price / 3, objective)
                for price, objective in found
            ]
        end = "rim" if "inside" in parts.regions and "rim" in parts.regions else "top"
        if end == "rim" or not self.workspace.lies_flat:
            found.append((found[-1][0] + BY_AN_END, objectives(prop, parts, self.spec, end)[0][1]))
        return found

    def _turn(self, degrees: float) -> Array:
        """(4, 4) about the upright through the prop."""
        rotation, centroid = Rotation.from_rotvec(np.radians(degrees) * UP).as_matrix(), self.workspace.prop.centroid
        return rigid(rotation, centroid - rotation @ centroid)

    def _from_where_it_stands(self, objective: GraspObjective, side: Side, lifted: bool) -> GraspObjective:
        """An objective that also minds the arm and the weight with the prop as it now is."""
        standpoints = self._with_room(STANDPOINTS, -1)  # it is the hand that is turned, not the performer
        turns, prices = np.array([self._turn(degrees) for degrees in standpoints]), list(standpoints.values())
        arm, later = self.workspace.arm(side), objective.effort
        arm = replace(arm, table_height=None) if lifted else arm

        def effort(postures: Posture) -> Array:
            held = postures[:, None].moved(turns)
            now = (arm.discomfort(held.rotation, held.position) + prices).min(axis=1)
            return np.maximum(now, later(postures)) if later else now

        return replace(objective, effort=effort, downs=np.unique(np.r_[objective.downs, -UP[None]], axis=0))

    def _singles(
        self, side: Side, price: float, objective: GraspObjective, lifted: bool, known: list[Candidate]
    ) -> Iterator[Candidate]:
        for grasp in self._suitable(side, objective, self._surroundings(lifted), known):
            yield Candidate({side: grasp}, price + grasp.cost, lifted)

    def _pairs(self, degrees: float, price: float, lifted: bool, known: list[Candidate]) -> Iterator[Candidate]:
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
                yield Candidate({"right": right, "left": left}, price + (right.cost + left.cost) / 2, lifted)

    def _for_two(self, objective: GraspObjective, known: list[Candidate]) -> GraspObjective:
        """Once the middles of the sides have been shown, hands may go anywhere but the end of a pan's handle."""
        parts = self.workspace.parts
        if parts.opening and parts.handle and parts.handle.shape == "stick" and not self.step.part:
            objective = replace(objective, aversion=objective.aversion + SHUNNED * parts.regions["handle"])
        return replace(objective, slack=2 * objective.slack) if known else objective

    def _suitable(
        self, side: Side, objective: GraspObjective, surroundings: Surroundings, known: list[Candidate]
    ) -> Iterator[Grasp]:
        """A search trades these against other faults. A grasp that is shown as fit for a purpose may not."""
        prop, regions, body = self.workspace.prop, self.workspace.parts.regions, self.seeker.bodies[side]
        wanted = prop.marked("hold_here")
        if wanted is None and self.step.part:
            wanted = regions.get(self.step.part, regions.get("stem"))
        shunned = objective.aversion >= SHUNNED
        for name in {"spout", "blade", "lens"} & regions.keys() if self.spec.purposeful else ():
            shunned = shunned | regions[name]
        shunned = shunned if wanted is None else shunned & ~wanted
        for grasp in self.seeker.seek(side, objective, surroundings, known):
            points = touched(prop, grasp)
            on_part = (objective.aversion < ELSEWHERE if wanted is None else wanted)[points].mean() >= ON_PART
            upright = objective.right_way_round(grasp.posture, body.model.handedness) or not self.spec.purposeful
            if on_part and upright and shunned[points].mean() < MUCH_TRESPASS:
                yield replace(grasp, cost=grasp.cost + _unbecoming(prop, body, objective, grasp))


def _unbecoming(prop: PropShape, body: Body, objective: GraspObjective, grasp: Grasp) -> float:
    """What matters more in a grasp that is there to be looked at than in one that passes in a clip."""
    cost = DAINTY * max(np.log(prop.mass / grasp.grip.heaviest), 0) if objective.outward is None else 0.0
    if objective.touch is None:
        return cost
    pads = blend(linkage_of(body.model).transforms(grasp.posture)[0], body.pad_points)
    return cost + OFF_THE_SPOT * bool(
        length(pads[PAD_NAMES.index(objective.touch[0])] - objective.touch[1]) > ON_THE_SPOT
    )
