"""The grasps of two hands on one prop: side by side, or while it goes from one into the other."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Array, transform, unit
from ...errors import DeadEnd
from ...grasp.affordances import objectives, side_objective
from ...grasp.objective import FINGERWARD, PALMWARD, THUMBWARD, Aim, GraspObjective
from ...grasp.search import Grasp
from ...grasp.surroundings import distance_to_spheres
from ...hand.joints import linkage_of
from ...hand.skeleton import Side, other_side
from ..builder import Approach, MotionBuilder
from ..grasp_task import GraspTask

MEETS_AFTER = np.array(
    [0.06, 0.2, 0.35, 0.55, 0.8]
)  # seconds after the prop arrives, at which a second hand may close on it
MEETING_ROOM, MEETING_GIVE = 0.01, 0.0005  # metres that it keeps from the moving prop, or may be nearer than planned
_REACH_SHARES = np.linspace(0.1, 1, 19)  # at which that is tested
PALM_WIDTH = 0.07
FIRST_HAND_SHARE = 0.6  # of a limit on the cost of two grasps, that the first may use
FACE_PULL = 20  # the weight of a prop's faces, against the performer's left and right, in choosing a hand's side
LOW_PROP_SLANT = 0.6  # how far down a palm faces on a low prop, for each unit inwards
LOW_PROP_SLACK = 0.04  # metres, as GraspObjective.slack


@dataclass(frozen=True)
class PairCosts:
    """Costs in the unit of `grasp_cost`. An aim's cost is that of being at right angles to it."""

    slant_to_low_prop: float = 1.0  # aim: the palm faces inwards and down
    mirrored: float = 1.0  # aim: the fingers and the thumb each mirror the other hand's
    same_grip: float = 0.8  # taken off the grip that the other hand has


COSTS = PairCosts()


def in_use(task: GraspTask, side: Side) -> Array:
    """Return the prop's (4, 4) pose at the task's main waypoint."""
    return task.options(side, pair=True)[0].plainest().poses[0]


def own_side(task: GraspTask, side: Side) -> Array:
    """Return the side of the prop that belongs to a hand: as it will be used if that matters, or else as it is now."""
    builder = task.builder
    outward = builder.workspace.performer.outward(side)
    if task.spec.pair:
        return outward @ in_use(task, side)[:3, :3]
    # Of a box that stands askew, the pair of faces that is nearest to left and right.
    prop, across = builder.workspace.prop, outward @ builder.pose[:3, :3]
    facing = prop.normals @ across
    return unit(across + (prop.normals * (np.abs(facing) ** 3 * np.sign(facing))[:, None]).mean(axis=0) * FACE_PULL)


def pair_objective(task: GraspTask, side: Side, at: Array | None, bears_weight: bool) -> GraspObjective:
    """Return the objective for one of two hands that take the prop `at` a pose, or with None have it in the air."""
    workspace, ahead = task.builder.workspace, task.options(side, pair=True)
    objective = side_objective(workspace.prop, workspace.parts, task.spec, own_side(task, side), task.part)
    if task.spec.presses == "index" and side == "left":
        objective = replace(objective, spare=None, touch=None)
    is_low = at is not None and task.builder.resting and workspace.prop.extents[2] < PALM_WIDTH
    if is_low:  # a palm would lie on top, not beside
        objective = replace(objective, grips={name: cost for name, cost in objective.grips.items() if name != "palm"})
        if not task.spec.pair:  # the hands slant down to its edges, level with its middle
            up = task.builder.surroundings(side).up
            objective = replace(
                objective,
                aims=(Aim(PALMWARD, unit(-own_side(task, side) - LOW_PROP_SLANT * up), COSTS.slant_to_low_prop),),
                slack=LOW_PROP_SLACK,
            )
    return task.informed(replace(task.directed(objective), downs=np.ones((int(bears_weight), 3))), side, at, ahead)


def mirroring(task: GraspTask, objective: GraspObjective, side: Side, model: Grasp) -> GraspObjective:
    """Return an objective that mirrors another grasp.

    Two hands look as if they belong together when this one mirrors the other's grasp.
    """
    across = own_side(task, side)
    mirror = np.eye(3) - 2 * np.outer(across, across)
    rotation = mirror @ model.posture.rotation[0] * [1 if side == "left" else -1, 1, 1]
    aims = (*objective.aims, *(Aim(way, rotation @ way, COSTS.mirrored) for way in (FINGERWARD, THUMBWARD)))
    grips = {name: cost - COSTS.same_grip * (name == model.grip.name) for name, cost in objective.grips.items()}
    helping = model.contacts.without(4) if task.spec.presses == "thumb" else model.contacts
    return replace(objective, aims=aims, grips=grips, helping=helping)


def together(task: GraspTask, side: Side, limit: float) -> list[Approach]:
    """Return ways for both hands to reach at once. Empty if there is no way within the limit of cost."""
    builder, other = task.builder, other_side(side)
    surroundings = builder.surroundings(side)
    firsts = builder.search(
        side, pair_objective(task, side, builder.pose, False), surroundings, FIRST_HAND_SHARE * limit
    )
    for _, first in zip(range(2), firsts):
        objective = mirroring(task, pair_objective(task, other, builder.pose, True), other, first)
        beside = builder.beside(surroundings, side, first.posture)
        second = builder.approach(other, builder.search(other, objective, beside, limit - first.cost), beside)
        if second is None:
            continue
        if lead := builder.approach(side, [first], builder.beside(surroundings, other, second.grasp.posture)):
            return [lead, second]
    return []


def join(builder: MotionBuilder, side: Side, objective: GraspObjective, relieves: bool = False) -> bool:
    """Have a free hand take hold beside the one that has the prop.

    If it `relieves` that one, it leaves it a way out.
    """
    surroundings = builder.surroundings(side)
    room = builder.with_way_out(surroundings, other_side(side)) if relieves else surroundings
    if approach := builder.approach(side, builder.search(side, objective, room), surroundings):
        meet(builder, approach)
    return approach is not None


def meet(builder: MotionBuilder, approach: Approach) -> None:
    """Have a free hand set off while the prop is still on its way, and close on it as soon as it can do so cleanly."""
    body, seconds, arrives = builder.bodies[approach.side], builder.reach_seconds(approach), builder.time
    reaching = approach.path(_REACH_SHARES).moved(builder.pose)
    spheres = body.bulk.centres(linkage_of(body.model).transforms(reaching))
    holder = distance_to_spheres(*builder.load().riders)

    def gaps(poses: Array) -> Array:
        points = transform(np.linalg.inv(poses), spheres)
        return np.minimum(builder.workspace.prop.field(points)[0], holder(points)[0]) - body.bulk.radii

    least, starts = np.minimum(gaps(builder.pose) - MEETING_GIVE, MEETING_ROOM), arrives + MEETS_AFTER - seconds
    for start in starts[(builder.timeline.spans[0].start <= starts) & (starts < arrives)]:
        if (gaps(builder.timeline.poses(start + seconds * _REACH_SHARES)) >= least).all():
            builder.skip_to(start, builder.pose)
            break
    builder.take(replace(approach, seconds=seconds))


def taker_objectives(task: GraspTask, taker: Side) -> Iterator[tuple[float, GraspObjective]]:
    """Yield the ways to take the prop from the other hand, the best first, each with its price."""
    builder = task.builder
    workspace = builder.workspace
    for price, objective in sorted(
        objectives(workspace.prop, workspace.parts, task.spec, None), key=lambda way: way[0]
    ):
        yield (
            price,
            task.informed(
                task.directed(replace(objective, slack=2 * objective.slack)), taker, builder.pose, task.options(taker)
            ),
        )


def hand_over(task: GraspTask) -> None:
    """Have the other hand take the prop for the task, and the first let go."""
    builder = task.builder
    giver = builder.lead
    taker = other_side(giver)
    if taker in builder.occupied:
        raise DeadEnd(f"the {taker} hand is holding something else")
    if taker not in builder.grasps:
        for _, objective in taker_objectives(task, taker):
            if join(builder, taker, objective, relieves=True):
                break
        else:
            raise DeadEnd(f"there is no room on the prop for the other hand {task.asked.words}".rstrip())
    builder.release(giver)
    builder.chosen_for = None
