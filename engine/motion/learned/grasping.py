"""The grasps that samples end in: settled by the contact solver, and ranked as any other grasp is."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...arrays import Array, length
from ...grasp.affordances import cap_objective
from ...grasp.contact_problem import PostureStiffness
from ...grasp.objective import IMPOSSIBLE, GraspObjective
from ...grasp.placement import as_placements
from ...grasp.search import Grasp, Trust, refined
from ...grasp.surroundings import Surroundings
from ...hand.joints import linkage_of
from ...hand.probes import PAD_NAMES, Body
from ...hand.skeleton import Side, other_side
from ...hand.skinning import blend
from ...plan.actions import ACTIONS, ANY, FINGERTIPS
from ...plan.primitives import Assist
from ...scene.prop_shape import PropShape
from ..builder import VARIETY
from ..grasp_task import GraspTask
from ..scripted.gestures import rub_objective
from ..scripted.one_hand import GOOD
from ..scripted.two_hands import mirroring, pair_objective, taker_objectives
from .codec import Decoded
from .context import SegmentContext

SAMPLES = Trust(8, PostureStiffness(position=90.0, rotation=6.0), weighed=5, polished=1, straying=40.0)
CEILING, PURPOSEFUL, PAIRED = 3.9, 2.1, 2.0  # a grasp that costs more than these together is not shown
RESIGNED = 0.8  # added after each failed draw, up to three
SHUNNED, MOSTLY = 1.7, 0.28  # nor is one with this share of its contact where the aversion is so high
ON_THE_SPOT = 0.02  # nor one whose finger is further than this from a trigger, or from the inside of a loop
STRAINING = 1.2  # what the weight may add to the ceiling, for a grasp that an action depends on
FOREIGN = 12.0  # the ceiling for models of other people's motion, whose grasps need not be the scripted source's


def _second_hand(context: SegmentContext, side: Side, partner: Grasp | None) -> list[tuple[float, GraspObjective]]:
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
    """A grasp to turn the prop by is awkward at first and eases as it turns, so only an impossible one is ruled out."""
    objective = task.informed(replace(objective, aims=(), slack=0.1), side, task.builder.pose, [])
    effort = objective.effort
    assert effort
    return replace(objective, effort=lambda postures: np.where(effort(postures) < IMPOSSIBLE, 0.0, IMPOSSIBLE))


def objectives_of(
    context: SegmentContext, side: Side, partner: Grasp | None = None
) -> list[tuple[float, GraspObjective]]:
    """What the grasp at the end of this phrase is for, with each objective's price. `partner` is the other hand's."""
    task, builder = context.task, context.builder
    partner = partner or builder.grasps.get(other_side(side))
    if partner or context.kind.name == "reach both":
        return _second_hand(context, side, partner)
    if context.kind.name == "fetch":
        return [(0.0, _provisional(task, side, objective)) for _, objective in task.objectives(ANY)]
    at = None if context.kind.verb == "regrip" else builder.pose
    return [(price, task.informed(objective, side, at, task.options(side))) for price, objective in task.objectives()]


def ceiling_of(context: SegmentContext) -> float:
    if not context.models.synthetic:
        return FOREIGN
    shared = context.kind.name == "reach both" or (context.kind.verb == "reach" and bool(context.state.holding))
    paired = shared and ACTIONS[context.state.action].ending != "hand over"
    return (
        CEILING
        + PURPOSEFUL * context.task.spec.purposeful
        + PAIRED * paired
        + RESIGNED * min(context.builder.setbacks, 3)
    )


def _as_wished(prop: PropShape, body: Body, objective: GraspObjective, aversion: Array, grasp: Grasp) -> bool:
    """A search can trade these against other faults, since it has many grasps to choose from. A batch has few."""
    if (prop.field.read(aversion, grasp.contacts.points) > SHUNNED).mean() >= MOSTLY:
        return False
    if not objective.right_way_round(grasp.posture, body.model.handedness):
        return False
    if objective.touch is None:
        return True
    pads = blend(linkage_of(body.model).transforms(grasp.posture)[0], body.pad_points)
    return bool(length(pads[PAD_NAMES.index(objective.touch[0])] - objective.touch[1]) < ON_THE_SPOT)


def grasps_among(
    context: SegmentContext,
    side: Side,
    ends: Decoded,
    objectives: list[tuple[float, GraspObjective]],
    surroundings: Surroundings,
) -> Iterator[tuple[int, Grasp]]:
    """The samples that settle into grasps worth showing, about the best first, each with its row."""
    prop, body = context.builder.workspace.prop, context.builder.bodies[side]
    for price, objective in sorted(objectives, key=lambda way: way[0]):
        if price + GOOD > ceiling_of(context):
            return
        around = surroundings.with_attached(objective.keep_out) if objective.keep_out else surroundings
        aversion, placed = (
            prop.field.paint(prop.points, objective.aversion),
            as_placements(prop, body, objective, ends.snapped, ends.grips),
        )
        extra = price + context.builder.rng.exponential(VARIETY * (1 + 2 * context.builder.setbacks), len(ends.grips))
        for row, grasp in refined(prop, body, objective, around, aversion, placed, SAMPLES, ceiling_of(context), extra):
            if (
                context.task.spec.purposeful
                and context.kind.name != "fetch"
                and grasp.cost > ceiling_of(context) + STRAINING
            ):
                continue
            if (
                context.kind.name == "fetch"
                or not context.models.synthetic
                or _as_wished(prop, body, objective, aversion, grasp)
            ):
                yield row, grasp
