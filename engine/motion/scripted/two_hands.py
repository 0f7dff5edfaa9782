"""Getting the prop into both hands, or from one into the other."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from ...arrays import UP, Array, length, rigid, transform, unit
from ...errors import DeadEnd
from ...grasp.affordances import objectives, side_objective
from ...grasp.objective import FINGERWARD, PALMWARD, THUMBWARD, Aim, GraspObjective
from ...grasp.search import Grasp
from ...hand.skeleton import Side, other_side
from ...plan.actions import IN_FRONT
from ..builder import PRELUDE, Approach, MotionBuilder
from ..grasp_task import GraspTask
from ..waypoint_choice import best_pose, options_for
from ..waypoints import WaypointPoses
from .one_hand import CASUAL, shifting
from .orientation import in_the_open

OFF_CENTRE = 0.2  # adult metres from the middle of the body, beyond which the far hand cannot get round a prop
ASKEW, SQUARINGS = np.radians(30), 2  # the turn that is worth making on the table first, and how many it may take
PALM_WIDTH = 0.07
TOGETHER = 10.0  # if two grasps from the table cost more than this between them, one hand fetches the prop first
FIRST_HAND_SHARE = 0.6  # of a limit on the cost of two grasps, that the first may use
FACE_PULL = 20  # the weight of a prop's faces, against the performer's left and right, in choosing a hand's side
STEEPEST_SIDE = 0.5  # sine of the slope of a hand's side, above which no turn on the table brings it round
LOW_PROP_SLANT = 0.6  # how far down a palm faces on a low prop, for each unit inwards
LOW_PROP_SLACK = 0.04  # metres, as GraspObjective.slack
# Differences between two poses, as the largest in any entry of their matrices: about radians, or metres.
WORTH_CARRYING = 0.15  # above which the prop is carried to the pose in front
BRIEF_RELEASE_WITHIN = 0.4  # under which the hand that fetched it stays near while the other turns it
IN_FRONT_SECONDS = 0.9  # that the carry to the front takes
FETCH_OFFSET = 0.35  # share of the way from the centroid to its own side at which one hand fetches the prop
FAR_SIDE_FROM = 0.3  # share of the way to the other side from which it leaves the prop free


@dataclass(frozen=True)
class PairCosts:
    """Costs in the unit of `grasp_cost`. An aim's cost is that of being at right angles to it."""

    slant_to_low_prop: float = 1.0  # aim: the palm faces inwards and down
    mirrored: float = 1.0  # aim: the fingers and the thumb each mirror the other hand's
    same_grip: float = 0.8  # taken off the grip that the other hand has
    turn_left: float = 1.5  # for each radian that the prop is short of the way that it will be used
    far_side: float = 1.5  # for the hand that fetches the prop, touching the other hand's side


COSTS = PairCosts()


def _in_use(task: GraspTask, side: Side) -> Array:
    """Return the prop's rotation at the task's main waypoint."""
    return task.options(side, pair=True)[0].plainest().poses[0, :3, :3]


def _outward(task: GraspTask, side: Side) -> Array:
    """Return the side of the prop that belongs to a hand: as it will be used if that matters, or else as it is now."""
    builder = task.builder
    outward = builder.workspace.performer.outward(side)
    if task.spec.pair:
        return outward @ _in_use(task, side)
    # Of a box that stands askew, the pair of faces that is nearest to left and right.
    prop, across = builder.workspace.prop, outward @ builder.pose[:3, :3]
    facing = prop.normals @ across
    return unit(across + (prop.normals * (np.abs(facing) ** 3 * np.sign(facing))[:, None]).mean(axis=0) * FACE_PULL)


def pair_objective(task: GraspTask, side: Side, at: Array | None, bears_weight: bool) -> GraspObjective:
    workspace, ahead = task.builder.workspace, task.options(side, pair=True)
    objective = side_objective(workspace.prop, workspace.parts, task.spec, _outward(task, side), task.part)
    if task.spec.presses == "index" and side == "left":
        objective = replace(objective, spare=None, touch=None)
    if task.builder.resting and workspace.prop.extents[2] < PALM_WIDTH:  # it would lie on top, not beside
        objective = replace(objective, grips={name: cost for name, cost in objective.grips.items() if name != "palm"})
        if not task.spec.pair:  # the hands slant down to its edges, level with its middle
            up = task.builder.surroundings(side).up
            objective = replace(
                objective,
                aims=(Aim(PALMWARD, unit(-_outward(task, side) - LOW_PROP_SLANT * up), COSTS.slant_to_low_prop),),
                slack=LOW_PROP_SLACK,
            )
    return task.informed(replace(objective, downs=np.ones((int(bears_weight), 3))), side, at, ahead)


def mirroring(task: GraspTask, objective: GraspObjective, side: Side, model: Grasp) -> GraspObjective:
    """Return an objective that mirrors another grasp.

    Two hands look as if they belong together when this one mirrors the other's grasp.
    """
    across = _outward(task, side)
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
        builder.take(approach)
    return approach is not None


def _on_the_way(task: GraspTask, side: Side) -> WaypointPoses:
    """Poses in front of the chest, from the way that the prop is now to the way that it will be used."""
    builder = task.builder
    options = options_for(builder, IN_FRONT, side, pair=True)
    if not task.spec.pair:
        return options.plainest()
    wanted, centroid = _in_use(task, side), builder.workspace.prop.centroid
    whole = Rotation.from_matrix(wanted @ builder.pose[:3, :3].T).as_rotvec()
    shares = np.linspace(0, 1, 6)[:, None]
    short_by = np.r_[shares * whole, shares[1:-1] * whole * (1 - 2 * np.pi / (length(whole) + 1e-6))]
    rotations = Rotation.from_rotvec(-short_by).as_matrix() @ wanted
    poses = rigid(rotations, transform(options.poses[0], centroid[None]) - rotations @ centroid)
    return replace(
        options, poses=poses, points=np.tile(centroid, (len(poses), 1)), costs=COSTS.turn_left * length(short_by)
    )


def _bring_in_front(task: GraspTask) -> None:
    """Carry the prop in front, turned as near to the way that it will be used as one hand can."""
    builder = task.builder
    pose = best_pose(builder, _on_the_way(task, builder.lead)).poses[0]
    if np.abs(pose - builder.pose).max() > WORTH_CARRYING or builder.resting:
        builder.carry(pose, IN_FRONT_SECONDS)


def _bring_to_the_middle(task: GraspTask) -> None:
    """Move a prop that stands off to one side in front of the performer, where both hands can get at it."""
    builder, performer = task.builder, task.builder.workspace.performer
    middle = transform(builder.pose, builder.workspace.prop.centroid[None])[0]
    leftward = (middle - performer.position) @ performer.outward("left") / performer.size
    if builder.resting and abs(leftward) > OFF_CENTRE / (1 + builder.setbacks):
        end = in_the_open(builder, builder.pose, 0)
        if end is not None and (shift := shifting(builder, "left" if leftward > 0 else "right", end)):
            shift.act()


def _square_up(task: GraspTask, side: Side) -> None:
    """Turn a resting prop on the table until the side that each hand is to hold is towards that hand."""
    builder, wanted = task.builder, task.builder.workspace.performer.outward(side)
    for _ in range(SQUARINGS):
        now = builder.pose[:3, :3] @ _outward(task, side)
        angle = np.arctan2(np.cross(now, wanted)[2], now[:2] @ wanted[:2])
        if abs(angle) < ASKEW or abs(now[2]) > STEEPEST_SIDE:
            return
        turn = Rotation.from_rotvec(angle * UP).as_matrix()
        centre = transform(builder.pose, builder.workspace.prop.centroid[None])[0]
        turned = rigid(turn, centre - turn @ centre) @ builder.pose
        end = in_the_open(builder, turned, 0)
        if not ((shift := shifting(builder, side, turned if end is None else end)) and shift.act()):
            return


def take_with_both_hands(task: GraspTask, side: Side) -> None:
    builder = task.builder
    if not builder.grasps:
        fingers_go_under = task.spec.presses == "thumb" and builder.workspace.lies_flat
        if not fingers_go_under and task.spec.pair and builder.resting and builder.setbacks % 2:
            _square_up(task, side)
        if not fingers_go_under:
            _bring_to_the_middle(task)
        if not fingers_go_under and (both := together(task, side, TOGETHER if task.spec.pair else np.inf)):
            builder.take(*both)
            return
        _fetch(task, side)
    with builder.at_pace(PRELUDE * builder.pace):
        _relay(task)
    builder.grasps = {hand: builder.grasps[hand] for hand in (side, other_side(side))}


def _relay(task: GraspTask) -> None:
    """Have the other hand join the one that has the prop, which then takes hold again if the task needs that."""
    builder = task.builder
    _bring_in_front(task)
    fetcher = builder.lead
    helper = other_side(fetcher)
    objective = pair_objective(task, helper, builder.pose, True)
    if not join(builder, helper, replace(objective, spare=None), task.spec.purposeful):
        raise DeadEnd("there is no room on the prop for a second hand")
    if task.spec.purposeful:
        turn_left = np.abs(_on_the_way(task, helper).plainest().poses[0] - builder.pose).max()
        builder.release(fetcher, briefly=turn_left < BRIEF_RELEASE_WITHIN)
        _bring_in_front(task)
        objective = mirroring(task, pair_objective(task, fetcher, builder.pose, True), fetcher, builder.grasps[helper])
        if not join(builder, fetcher, objective):
            raise DeadEnd("there is no room on the prop for a second hand")


def _fetch(task: GraspTask, side: Side) -> None:
    """Pick the prop up with one hand, in any way that leaves the other's side free."""
    builder = task.builder
    workspace = builder.workspace
    outward = _outward(task, side)
    surroundings = builder.surroundings(side)
    objective = objectives(workspace.prop, workspace.parts, CASUAL)[-1][1]
    offsets = (workspace.prop.points - workspace.prop.centroid) @ outward
    objective = replace(
        objective,
        anchor=workspace.prop.centroid + FETCH_OFFSET * offsets.max() * outward,
        aversion=objective.aversion + COSTS.far_side * (offsets < FAR_SIDE_FROM * offsets.min()),
    )
    objective = task.informed(objective, side, builder.pose, [_on_the_way(task, side)])
    if approach := builder.approach(side, builder.search(side, objective, surroundings, passing=True), surroundings):
        builder.take(approach)
    else:
        raise DeadEnd("no grip of one or two hands fits the prop and can be reached")


def taker_objectives(task: GraspTask, taker: Side) -> Iterator[tuple[float, GraspObjective]]:
    """Yield the ways to take the prop from the other hand, the best first, each with its price."""
    builder = task.builder
    workspace = builder.workspace
    for price, objective in sorted(
        objectives(workspace.prop, workspace.parts, task.spec, None), key=lambda way: way[0]
    ):
        yield (
            price,
            task.informed(replace(objective, slack=2 * objective.slack), taker, builder.pose, task.options(taker)),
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
            raise DeadEnd("there is no room on the prop for the other hand")
    builder.release(giver)
    builder.chosen_for = None
