"""The grasps that samples end in: settled by the contact solver, and ranked as any other grasp is."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...arrays import Array
from ...grasp.affordances import cap_objective
from ...grasp.contact_problem import PostureStiffness
from ...grasp.grips import GRIPS, Grip
from ...grasp.objective import IMPOSSIBLE, GraspObjective
from ...grasp.placement import Placements, as_placements, place_near, promising
from ...grasp.search import Grasp, RefineSettings, refine, search_fields
from ...grasp.specs import PRECISION
from ...grasp.surroundings import Surroundings
from ...hand.joints import Posture
from ...hand.probes import HandBody
from ...hand.skeleton import Side, other_side
from ...plan.actions import ACTIONS
from ...plan.handling import ANY, FINGERTIPS
from ...plan.primitives import Assist
from ...scene.prop_shape import PropShape
from ..builder import VARIETY
from ..grasp_task import GraspTask
from ..scripted.gestures import rub_objective
from ..scripted.one_hand import GOOD, must_settle
from ..scripted.two_hands import mirroring, pair_objective, taker_objectives
from .codec import Decoded
from .context import SegmentContext

SAMPLES = RefineSettings(8, PostureStiffness(position=90.0, rotation=6.0), weighed=5, polished=1, straying=40.0)
SEATED = 14  # placements that are tried in place of the worse half of a batch
WORTH_SEATING = 0.3  # the cost of a hollow palm from which they are
CEILING = 4.8  # a grasp that costs more is dropped
PURPOSEFUL, PAIRED = 2.8, 2.0  # added to that where the action dictates the grasp, and for one of two hands
PER_SETBACK, MOST_SETBACKS = 0.8, 3  # added after each failed attempt, up to so many
SHUNNED, MOSTLY = 1.7, 0.28  # a grasp is dropped if the aversion is this high at this share of its contacts
STRAINING = 1.2  # what the weight may add to the ceiling, for a grasp that an action depends on
FOREIGN = 12.0  # the ceiling for models of other people's motion, whose grasps need not be the scripted source's
# Failed attempts, more than are made where the scripted source can take over. Before them, only a tool that must settle
# is fetched, since the models turn props too readily.
LAST_RESORT = 4
FETCH_SLACK = 0.1  # metres, as GraspObjective.slack, for a grasp that only gets the prop ready


def _second_hand(context: SegmentContext, side: Side, partner: Grasp | None) -> list[tuple[float, GraspObjective]]:
    """Return the objectives for a hand that joins or accompanies another, each after its cost."""
    task, workspace, pose = context.task, context.builder.workspace, context.builder.pose
    action = ACTIONS[context.state.action]
    jobs = [beat.job for waypoint in action.waypoints for beat in waypoint.gestures if isinstance(beat, Assist)]
    if context.kind.name == "join" and action.ending == "hand over":
        return list(taker_objectives(replace(task, spec=FINGERTIPS, steps=task.steps[1:]), side))
    if context.kind.name == "join" and jobs:
        objective = cap_objective(workspace.prop, workspace.parts) if jobs[0] == "twist" else rub_objective(task, side)
        return [(0.0, task.informed(objective, side, pose, []))]
    objective = pair_objective(task, side, pose, partner is not None)
    if context.kind.name == "join":  # it bears the weight alone while the other hand takes hold again
        return [(0.0, replace(objective, spare=None))]
    return [(0.0, mirroring(task, objective, side, partner) if partner else objective)]


def _provisional(task: GraspTask, side: Side, objective: GraspObjective) -> GraspObjective:
    """Return the objective for a grasp to turn the prop by. It eases as it turns, so any possible arm will do."""
    objective = task.informed(
        replace(objective, aims=(), slack=FETCH_SLACK, hollow_palm=0.0), side, task.builder.pose, []
    )
    effort = objective.effort
    assert effort
    return replace(objective, effort=lambda postures: np.where(effort(postures) < IMPOSSIBLE, 0.0, IMPOSSIBLE))


def objectives_of(
    context: SegmentContext, side: Side, partner: Grasp | None = None
) -> list[tuple[float, GraspObjective]]:
    """Return the objectives for the grasp that ends this segment, each after its cost.

    `partner` is the other hand's grasp, where the builder does not have it yet.
    """
    task, builder = context.task, context.builder
    partner = partner or builder.grasps.get(other_side(side))
    if partner or context.kind.name == "reach both":
        return _second_hand(context, side, partner)
    if context.kind.name == "fetch":
        if (
            context.models.synthetic
            and builder.setbacks < LAST_RESORT
            and not must_settle(task, side, task.best_objective)
        ):
            return []
        return [(0.0, _provisional(task, side, objective)) for _, objective in task.objectives(ANY)]
    at = None if context.kind.verb == "regrip" else builder.pose
    return [(price, task.informed(objective, side, at, task.options(side))) for price, objective in task.objectives()]


def _makes_do(context: SegmentContext) -> bool:
    """Return whether any sound grasp will do: the prop is only carried, and the scripted source is not to take over."""
    return not context.task.spec.purposeful and context.builder.setbacks >= LAST_RESORT


def ceiling_of(context: SegmentContext) -> float:
    """Return the most that a grasp may cost in this segment."""
    if not context.models.synthetic or _makes_do(context):
        return FOREIGN
    shared = context.kind.name == "reach both" or (context.kind.verb == "reach" and bool(context.state.holding))
    paired = shared and ACTIONS[context.state.action].ending != "hand over"
    return (
        CEILING
        + PURPOSEFUL * context.task.spec.purposeful
        + PAIRED * paired
        + PER_SETBACK * min(context.builder.setbacks, MOST_SETBACKS)
    )


def _meets_objective(prop: PropShape, body: HandBody, objective: GraspObjective, aversion: Array, grasp: Grasp) -> bool:
    """Return whether a grasp keeps off shunned parts, is the right way round, and reaches its button."""
    if (prop.field.read(aversion, grasp.contacts.points) > SHUNNED).mean() >= MOSTLY:
        return False
    right_way_round = objective.right_way_round(grasp.posture, body.model.handedness)
    return right_way_round and not objective.misses_touch(body, grasp.posture)


def _flexed(postures: Posture, grips: list[Grip]) -> Posture:
    """Return the postures, with their grips' own finger angles for those that hold between the fingertips."""
    angles = [
        grip.pose(np.array(grip.share_of(drawn))) if grip.name in PRECISION else drawn
        for grip, drawn in zip(grips, postures.angles)
    ]
    return replace(postures, angles=np.array(angles))


def _seated(
    context: SegmentContext,
    body: HandBody,
    objective: GraspObjective,
    surroundings: Surroundings,
    aversion: Array,
    ends: Decoded,
) -> tuple[Array, Placements]:
    """Return the samples' last frames as placements, after their (B,) rows.

    On a prop that they have not met, the models of the synthetic corpus stop short, with straight fingers. So their
    fingers are flexed, and where the palm is wanted they are also tried in its grips, where and how the samples hold.
    """
    prop, rows = context.builder.workspace.prop, np.arange(len(ends.grips))
    if not context.models.synthetic:
        return rows, as_placements(prop, body, objective, ends.snapped, ends.grips)
    grips = [list(GRIPS.values())[number] for number in ends.grips]
    drawn = as_placements(prop, body, objective, _flexed(ends.snapped, grips), ends.grips)
    if objective.palm_weight(surroundings) < WORTH_SEATING:
        return rows, drawn
    widths = np.array([grip.width_of(angles) for grip, angles in zip(grips, ends.snapped.angles)])
    seated = place_near(prop, body, objective, surroundings, aversion, context.builder.rng, drawn, widths, SEATED)
    if seated is None:
        return rows, drawn
    rows = promising(body, objective, drawn)[: len(rows) // 2]
    return np.r_[rows, seated[0]], drawn[rows] + seated[1]


def grasps_among(
    context: SegmentContext,
    side: Side,
    ends: Decoded,
    objectives: list[tuple[float, GraspObjective]],
    surroundings: Surroundings,
) -> Iterator[tuple[int, Grasp]]:
    """Yield the samples' last frames that settle into good grasps, about the best first, each after its row."""
    prop, body = context.builder.workspace.prop, context.builder.bodies[side]
    for price, objective in sorted(objectives, key=lambda way: way[0]):
        if price + GOOD > ceiling_of(context):
            return
        around, aversion = search_fields(prop, objective, surroundings)
        rows, placed = _seated(context, body, objective, around, aversion, ends)
        extra = price + context.builder.rng.exponential(VARIETY * (1 + 2 * context.builder.setbacks), len(rows))
        for n, grasp in refine(prop, body, objective, around, aversion, placed, SAMPLES, ceiling_of(context), extra):
            if (
                context.task.spec.purposeful
                and context.kind.name != "fetch"
                and grasp.cost > ceiling_of(context) + STRAINING
            ):
                continue
            if (
                context.kind.name == "fetch"
                or not context.models.synthetic
                or _makes_do(context)
                or _meets_objective(prop, body, objective, aversion, grasp)
            ):
                yield int(rows[n]), grasp
