"""All that one grasp has to serve: the steps until the hand next lets go."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..arrays import UP, Array, Distance, distinct, length, rigid
from ..grasp.affordances import objectives
from ..grasp.objective import GraspObjective
from ..grasp.search import Grasp
from ..grasp.specs import GraspSpec
from ..grasp.surroundings import Surroundings
from ..hand.joints import Posture
from ..hand.skeleton import Side
from ..language.plan import Step
from ..plan.actions import ACTIONS
from ..plan.handling import ANY
from ..request import HandChoice
from .builder import MotionBuilder
from .directed_grasps import Asked, directed, shifted, spec_in
from .directed_waypoints import directed_waypoint
from .places import first_landing
from .waypoint_choice import options_for
from .waypoints import WaypointPoses, overall

RECKLESS_EVERY = 3  # attempts, of which one chooses its grasp without regard to the target that the prop goes on
SHARES_FOR = 3  # attempts, after which a directed grasp no longer has to serve an action with demands of its own
MOST_WAYPOINTS, MOST_POSES = 3, 13  # that a grasp is tried against while it is being chosen
AT_THE_MIDDLE = 0.015  # metres from the centroid within which an anchor is on the prop's middle
NEAR_DOWN, NEAR_RIGHT = 0.7, 0.5  # weights in the direction of the near end, against 1 towards the performer
NEAR_SLACK = 0.6  # the share of its slack that an objective keeps once it is moved there
SEVERAL_POSES_WEIGHT = 1.3  # on the arm's mean effort, where a grasp must serve more than one pose
LOWEST_FIST = 0.022  # metres from the table to the middle of a handle, under which fingers cannot pass
GRAVITY_SPACING = 0.2  # between the unit directions of gravity that a grasp is tested against


def _at_odds(first: GraspSpec, second: GraspSpec) -> bool:
    """Return whether no one grasp would do for both."""
    needs = [(spec.stick_grips, spec.clear, spec.pair) for spec in (first, second)]
    return first.purposeful and second.purposeful and needs[0] != needs[1]


def _near_end(builder: MotionBuilder, objective: GraspObjective) -> GraspObjective:
    """Return an objective that leaves the prop's far end free.

    A grip that would be on the prop's middle goes towards the end that is lower and nearer to the performer.
    """
    prop, performer = builder.workspace.prop, builder.workspace.performer
    if length(objective.anchor - prop.centroid) > AT_THE_MIDDLE:
        return objective
    nearer = (-performer.forward - NEAR_DOWN * UP + NEAR_RIGHT * performer.outward("right")) @ builder.pose[:3, :3]
    end = prop.outline[((prop.outline - prop.centroid) @ nearer).argmax()]
    return replace(objective, anchor=(prop.centroid + end) / 2, slack=NEAR_SLACK * objective.slack)


def _off_the_table(objective: GraspObjective, surroundings: Surroundings) -> GraspObjective:
    """Return the objective without its fists, if the hold lies too low for one. It would rest on its knuckles."""
    others = {name: cost for name, cost in objective.grips.items() if name not in ("tool", "small wrap")}
    is_low = surroundings.height(objective.anchor) < LOWEST_FIST
    return replace(objective, grips=others) if is_low and "fingertips" in others else objective


@dataclass(frozen=True, eq=False)
class GraspTask:
    builder: MotionBuilder
    spec: GraspSpec
    steps: tuple[Step, ...]
    room: Distance | None = field(default=None, kw_only=True)  # air that the grasp leaves free, as for a lid
    usual: tuple[Side, Grasp] | None = field(default=None, kw_only=True)  # from which an offset moves the hold

    @staticmethod
    def starting(builder: MotionBuilder, steps: tuple[Step, ...], hand: HandChoice) -> GraspTask:
        """Return the task of as many steps as one grasp can serve, with the spec of the most demanding."""
        served: list[Step] = []
        spec = ANY
        for step in steps:
            action = ACTIONS[step.action]
            if served and (step.hand not in (None, hand) or _at_odds(spec, action.spec)):
                break
            asked = Asked.by(tuple(served), builder.workspace)
            hinders = asked and action.spec.purposeful and builder.setbacks >= SHARES_FOR
            if served and (asked.conflicts(step) or hinders):
                break
            if spec is ANY or (action.spec.purposeful and not spec.purposeful):
                spec = action.spec
            served.append(step)
            if action.ending != "keep":
                break
        return GraspTask(builder, spec_in(spec, Asked.by(tuple(served), builder.workspace).grip), tuple(served))

    @cached_property
    def asked(self) -> Asked:
        return Asked.by(self.steps, self.builder.workspace)

    def directed(self, objective: GraspObjective) -> GraspObjective:
        """Return an objective that obeys the steps' directions, for the prop as it now is."""
        builder, asked = self.builder, self.asked
        if not asked:
            return objective
        objective = directed(builder, objective, asked.on(builder, builder.pose))
        if not (self.usual and asked.offset):
            return objective
        side, grasp = self.usual
        return shifted(builder, objective, grasp, builder.bodies[side].model.handedness, asked.offset)

    @property
    def part(self) -> str | None:
        return next((step.part for step in self.steps if step.part), None)

    @property
    def needs_a_free_hand(self) -> bool:
        return any(ACTIONS[step.action].needs_a_free_hand for step in self.steps)

    def objectives(self, spec: GraspSpec | None = None) -> list[tuple[float, GraspObjective]]:
        """Return the ways to hold the prop, each after its price. Those of another `spec` ignore the directions."""
        workspace, is_own, named = self.builder.workspace, spec is None, self.asked.named
        spec = spec or self.spec
        found = objectives(
            workspace.prop, workspace.parts, spec, self.part or ("handle" if named and named.handles else None)
        )
        if self.room:
            found = [(price, replace(way, keep_out=self.room)) for price, way in found]
        if spec.leaves_room and not self.part:
            found = [(price, _near_end(self.builder, objective)) for price, objective in found]
        return [(price, self.directed(objective)) for price, objective in found] if is_own else found

    @property
    def best_objective(self) -> GraspObjective:
        return min(self.objectives(), key=lambda way: way[0])[1]

    def options(self, side: Side, pair: bool = False) -> list[WaypointPoses]:
        """Return the waypoints that matter most to a grasp, the most particular first."""
        visits = [
            (directed_waypoint(self.builder, waypoint, step, side, self.builder.pose), step.target)
            for step in self.steps
            for waypoint in ACTIONS[step.action].waypoints
        ]
        visits = [visit for visit in visits if visit[0].landmark != "here"]
        visits.sort(key=lambda visit: (visit[0].axis is None and visit[0].spot is None, not visit[0].gestures))
        found = [
            options_for(self.builder, waypoint, side, pair, target) for waypoint, target in visits[:MOST_WAYPOINTS]
        ]
        if pair and not self.spec.pair:  # both hands must mean the same pose
            return [options.plainest() for options in found]
        return [options[:: len(options.costs) // MOST_POSES + 1] for options in found]

    def informed(
        self, objective: GraspObjective, side: Side, at: Array | None, ahead: list[WaypointPoses]
    ) -> GraspObjective:
        """Add the arm and the weight to an objective: with the prop `at` a pose, and at the waypoints `ahead`."""
        workspace, body = self.builder.workspace, self.builder.bodies[side]
        arm = workspace.arm(side)
        ahead = [replace(options, coming_from=at) for options in ahead[:1]] + ahead[1:]

        def effort(postures: Posture) -> Array:
            costs = [options.effort(body, postures).min(axis=1) for options in ahead]
            if at is not None:
                held = postures.moved(at)
                blockage = workspace.arm_blockage(side, held, self.builder.present)
                costs.append(arm.discomfort(held.rotation, held.position) + blockage)
            return overall(np.stack(costs, axis=1)) * (SEVERAL_POSES_WEIGHT if len(costs) > 1 else 1)

        poses = [options.plainest().extremes()[0] for options in ahead] + ([] if at is None else [at[None]])
        downs = distinct(-np.concatenate(poses)[:, 2, :3], GRAVITY_SPACING)
        downs = downs if len(objective.downs) else objective.downs
        if at is None and objective.directions:
            objective = replace(objective, directions=objective.directions.in_the_air())
        objective = objective if at is None else _off_the_table(objective, self.builder.around(at))
        return replace(objective, effort=effort, downs=downs, keep_out=self._with_footing(objective.keep_out, at))

    def _with_footing(self, keep_out: Distance | None, at: Array | None) -> Distance | None:
        """Add what the prop will be put down on to the air that a hand leaves free."""
        builder, workspace, last = self.builder, self.builder.workspace, self.steps[-1:]
        lands = bool(last) and ACTIONS[last[0].action].ending == "put down"
        if at is None or not (lands or (builder.followed and not workspace.lies_flat)):
            return keep_out
        is_reckless, footing = builder.setbacks % RECKLESS_EVERY == RECKLESS_EVERY - 1, None
        if lands and last[0].target in workspace.targets and not is_reckless:
            shift = first_landing(workspace, str(last[0].target), tuple(builder.rest.flat))
            if shift is not None:
                footing = workspace.around(rigid(np.eye(3), shift) @ builder.rest, workspace.settles)
        # A flat prop may have no room for two hands on its top, so every other attempt does without.
        elif not builder.resting and (builder.setbacks % 2 if workspace.lies_flat else not is_reckless):
            footing = Surroundings(builder.rest, workspace.table_height)
        return footing.with_attached(keep_out) if footing and keep_out else footing or keep_out
