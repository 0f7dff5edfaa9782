"""Getting the prop into both hands.

They take it together where they can, and shift into their working grasps as it rises. If it lies too far round for
that, one hand brings it up and the other meets it. Only if it faces away does the first let go and take hold again.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
from scipy.spatial.transform import Rotation

from ...arrays import UP, Array, length, rigid, transform
from ...errors import DeadEnd
from ...grasp.affordances import objectives
from ...grasp.objective import IMPOSSIBLE, GraspObjective
from ...grasp.search import Grasp, near
from ...grasp.specs import ORDINARY, PASSING
from ...grasp.stability import NO_CONTACTS
from ...grasp.surroundings import OPEN_AIR, Surroundings
from ...hand.joints import Posture, linkage_of
from ...hand.paths import HandPath
from ...hand.skeleton import Side, other_side
from ...plan.handling import IN_FRONT
from ..builder import PRELUDE, Approach, MotionBuilder
from ..grasp_task import GraspTask
from ..reseat import reseat_path
from ..waypoint_choice import best_pose, options_for
from ..waypoints import WaypointPoses
from .one_hand import CASUAL, shifting
from .orientation import in_the_open
from .two_hands import in_use, join, meet, mirroring, own_side, pair_objective, together

OFF_CENTRE = 0.2  # adult metres from the middle of the body, beyond which the far hand cannot get round a prop
ASKEW = np.radians(30)  # the turn that is worth making on the table first
TURNED_BY_BOTH, TURNED_BY_ONE = np.radians([75, 125])  # how far round a prop may lie for both hands to take it, and one
# The most that two grasps may cost together, to be kept from the table on: if the hands cannot shift, and if they can.
TOGETHER, TOGETHER_BY_CHOICE = 20.0, 17.0
STEEPEST_SIDE = 0.5  # sine of the slope of a hand's side, above which no turn on the table brings it round
# Differences between two poses, as the largest in any entry of their matrices: about radians, or metres.
WORTH_CARRYING = 0.15  # above which the prop is carried to the pose in front
BRIEF_RELEASE_WITHIN = 0.4  # under which the hand that fetched it stays near while the other turns it
IN_FRONT_SECONDS = 0.8  # that the carry to the front takes
RISES = np.array([0.0, 0.45, 0.85])  # shares of the way from there to near its use, at which the hands may shift
SHORT_OF_USE = 0.1  # adult metres in front of where it is used, at which that way ends
TIPS = np.radians([0, 22, -22])  # by which the prop may be tipped away from the performer meanwhile
STAGING_POSES = 10  # of those, that a grasp from the table is tried against
SQUARES_FROM = 3  # failed attempts, after which every other one first turns the prop on the table
RELAY_EVERY = 3  # attempts, of which one does without shifting
TRIED_STARTS = 3  # grasps from the table, for one from which the hand can shift into its working grasp
RESEAT_ROOM = 0.01  # metres over the table that a hand keeps while it shifts
RESEAT_STARTS = np.arange(-0.7, 0.01, 0.05)  # seconds from the prop's arrival in front, at which it may begin to
RESEAT_LEAD = 0.15  # the share of the last shift after which the prop goes on
EASY_STRAIN = 0.85  # the share of its range that an arm may use meanwhile, without the shift being put off
_SHARES = np.linspace(0.2, 1, 7)  # of a shift, at which that and its room are tested


@dataclass(frozen=True)
class Share:
    """The part of a prop by which a hand takes it. Both are shares of the way from the centroid to a side."""

    anchor: float  # towards the hand's own side, where it holds
    far_side: float  # towards the other side, from where it leaves the prop free
    grips: dict[str, float]


# For a hand that fetches the prop and lets go later, for one that shifts instead, and for each of two.
FETCHED, MOST, HALF = Share(0.35, 0.3, ORDINARY), Share(0.35, 0.3, PASSING), Share(0.7, -0.15, PASSING)


@dataclass(frozen=True)
class FetchCosts:
    """Costs in the unit of `grasp_cost`."""

    turn_left: float = 1.5  # for each radian that the prop is short of the way that it will be used
    far_side: float = 1.5  # for a hand that takes the prop from the table, touching the other hand's side
    turn_in_hand: float = 0.7  # the weight of `near`, for a grasp from the table that is turned from the working one
    in_front: float = 0.15  # the weight of a working grasp's discomfort before the chest, which keeps the shift short
    tipped: float = 0.8  # for each radian that the prop is tipped while the hands shift
    later_grasps: float = 0.7  # the weight of the discomfort of the grasps that the hands shift into, where they do
    worst_start: float = 13.0  # the most that a grasp from the table may cost
    worth_shifting: float = 1.2  # how much better the working grasp must suit the action, for the hand to shift to it


COSTS = FetchCosts()


@dataclass(frozen=True, eq=False)
class Reseat:
    """One hand's shift into another grasp."""

    side: Side
    grasp: Grasp
    path: HandPath  # in the prop's space
    seconds: float


@dataclass(frozen=True, eq=False)
class Pickup:
    """How one hand takes the prop, and the shift that follows, if it needs one."""

    approach: Approach
    reseat: Reseat | None

    @property
    def grasps(self) -> list[Grasp]:
        return [self.approach.grasp, self.reseat.grasp] if self.reseat else [self.approach.grasp]


def _on_the_way(task: GraspTask, side: Side) -> WaypointPoses:
    """Return poses in front of the chest, from the way that the prop is now to the way that it will be used."""
    builder = task.builder
    options = options_for(builder, IN_FRONT, side, pair=True)
    if not task.spec.pair:
        return options.plainest()
    wanted, centroid = in_use(task, side)[:3, :3], builder.workspace.prop.centroid
    whole = Rotation.from_matrix(wanted @ builder.pose[:3, :3].T).as_rotvec()
    shares = np.linspace(0, 1, 6)[:, None]
    short_by = np.r_[shares * whole, shares[1:-1] * whole * (1 - 2 * np.pi / (length(whole) + 1e-6))]
    rotations = Rotation.from_rotvec(-short_by).as_matrix() @ wanted
    poses = rigid(rotations, transform(options.poses[0], centroid[None]) - rotations @ centroid)
    return replace(
        options, poses=poses, points=np.tile(centroid, (len(poses), 1)), costs=COSTS.turn_left * length(short_by)
    )


def _staging(task: GraspTask, grasps: Sequence[tuple[Side, Grasp]]) -> WaypointPoses:
    """Return the poses of `_on_the_way`, some raised or tipped, that are easiest for some (side, grasp) pairs."""
    builder, performer, side = task.builder, task.builder.workspace.performer, grasps[0][0]
    options, centroid = _on_the_way(task, side), builder.workspace.prop.centroid
    front, used = transform(np.array([options.poses[0], in_use(task, side)]), centroid[None])[:, 0]
    places = front + RISES[:, None] * (used + SHORT_OF_USE * performer.size * performer.forward - front)
    tips = Rotation.from_rotvec(TIPS[:, None] * performer.outward("left")).as_matrix()
    rotations = (tips[:, None] @ options.poses[:, :3, :3]).reshape(-1, 3, 3)
    poses = np.concatenate([rigid(rotations, place - rotations @ centroid) for place in places])
    costs = np.tile((options.costs + COSTS.tipped * np.abs(TIPS)[:, None]).ravel(), len(places))
    for hand, grasp in grasps:
        held = grasp.posture.moved(poses)
        costs += COSTS.later_grasps * builder.workspace.arm(hand).discomfort(held.rotation, held.position)
    # What all of them cost says nothing of a grasp from the table, unless it is that none is possible.
    costs -= min(costs.min(), IMPOSSIBLE / 2)
    options = replace(options, poses=poses, points=np.tile(centroid, (len(poses), 1)), costs=costs)
    return options[np.argsort(costs)[:STAGING_POSES]]


def _bring_in_front(task: GraspTask, later: Sequence[tuple[Side, Grasp]] = ()) -> None:
    """Carry the prop in front, as near to the way that it will be used as its grasps and some `later` ones allow."""
    builder = task.builder
    pose = best_pose(builder, _staging(task, later) if later else _on_the_way(task, builder.lead)).poses[0]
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


def _askew(task: GraspTask, side: Side) -> float:
    """Return the radians about the vertical that would bring each hand's side of the prop towards that hand."""
    builder = task.builder
    now, wanted = builder.pose[:3, :3] @ own_side(task, side), builder.workspace.performer.outward(side)
    return 0.0 if abs(now[2]) > STEEPEST_SIDE else float(np.arctan2(np.cross(now, wanted)[2], now[:2] @ wanted[:2]))


def _square_up(task: GraspTask, side: Side) -> None:
    """Turn a resting prop on the table, as far as one hand can, so that each side of it is towards its own hand."""
    builder = task.builder
    if abs(angle := _askew(task, side)) < ASKEW:
        return
    turn = Rotation.from_rotvec(angle * UP).as_matrix()
    centre = transform(builder.pose, builder.workspace.prop.centroid[None])[0]
    turned = rigid(turn, centre - turn @ centre) @ builder.pose
    end = in_the_open(builder, turned, 0)
    if shift := shifting(builder, side, turned if end is None else end):
        shift.act()


def take_with_both_hands(task: GraspTask, side: Side) -> None:
    """Get the prop into both hands, with `side` leading, or raise `DeadEnd`."""
    builder = task.builder
    shifts = task.spec.pair and not builder.given and builder.setbacks % RELAY_EVERY < RELAY_EVERY - 1
    working = _working_pair(task, side) if shifts and not builder.grasps else {}
    if builder.grasps or not _from_the_table(task, side, working):
        if not builder.grasps:
            _fetch(task, side)
        with builder.at_pace(PRELUDE * builder.pace):
            _bring_in_front(task)
            if not (working and _in_turn(task, working, [other_side(builder.lead)])):
                _relay(task)
    builder.grasps = {hand: builder.grasps[hand] for hand in (side, other_side(side))}


def _from_the_table(task: GraspTask, side: Side, working: dict[Side, Grasp]) -> bool:
    """Take the prop without letting go of it again, and return whether there was a way to."""
    builder, forward = task.builder, task.builder.workspace.performer.forward
    fingers_go_under = task.spec.presses == "thumb" and builder.workspace.lies_flat
    if task.spec.pair and builder.resting and builder.setbacks >= SQUARES_FROM and builder.setbacks % 2:
        _square_up(task, side)
    if not fingers_go_under:
        _bring_to_the_middle(task)
    askew = abs(_askew(task, side)) if working else 0.0
    if working and askew < TURNED_BY_BOTH and _at_once(task, working):
        return True
    limit = (TOGETHER_BY_CHOICE if working else TOGETHER) if task.spec.pair else np.inf
    if askew < TURNED_BY_BOTH and not fingers_go_under and (both := together(task, side, limit)):
        builder.take(*both)
        return True
    # The hand whose side of the prop is further away pulls it round towards itself, which a wrist does most easily.
    sides = sorted(working, key=lambda hand: -builder.pose[:3, :3] @ own_side(task, hand) @ forward)
    return askew < TURNED_BY_ONE and _in_turn(task, working, sides)


def _working_pair(task: GraspTask, side: Side) -> dict[Side, Grasp]:
    """Return the two grasps that suit the action best, whatever the table allows, or none. Each could bear the prop."""
    builder, other = task.builder, other_side(side)

    in_front = _on_the_way(task, side).plainest().poses[0]

    def alone(objective: GraspObjective, hand: Side) -> GraspObjective:
        in_action, arm = objective.effort, builder.workspace.arm(hand)
        assert in_action

        def effort(postures: Posture) -> Array:
            held = postures.moved(in_front)
            on_the_way = np.minimum(arm.discomfort(held.rotation, held.position), IMPOSSIBLE)
            return in_action(postures) + COSTS.in_front * on_the_way

        downs = np.r_[objective.downs, -builder.pose[2:3, :3]]
        return replace(objective, spare=None, helping=NO_CONTACTS, downs=downs, effort=effort)

    for first in islice(builder.search(side, alone(pair_objective(task, side, None, True), side), OPEN_AIR), 2):
        objective = alone(mirroring(task, pair_objective(task, other, None, True), other, first), other)
        if second := next(builder.search(other, objective, builder.beside(OPEN_AIR, side, first.posture)), None):
            return {side: first, other: second}
    return {}


def _fetch_objective(task: GraspTask, side: Side, share: Share, ahead: WaypointPoses) -> GraspObjective:
    """Return the objective of taking the prop off the table in any grip, by the hand's share of it."""
    workspace, outward = task.builder.workspace, own_side(task, side)
    objective = objectives(workspace.prop, workspace.parts, CASUAL)[-1][1]
    offsets = (workspace.prop.points - workspace.prop.centroid) @ outward
    objective = replace(
        objective,
        anchor=workspace.prop.centroid + share.anchor * offsets.max() * outward,
        aversion=objective.aversion + COSTS.far_side * (offsets < share.far_side * offsets.min()),
        hollow_palm=0.0,
        grips=share.grips,
    )
    return task.informed(objective, side, task.builder.pose, [ahead])


def _will_do(task: GraspTask, side: Side, grasp: Grasp, working: Grasp) -> bool:
    """Return whether a grasp suits the action nearly as well as the working one."""
    objective, body = pair_objective(task, side, None, False), task.builder.bodies[side]
    assert objective.effort
    if grasp.grip.name not in objective.grips or objective.touch or objective.spare is not None:
        return False
    postures, centres = Posture.join([grasp.posture, working.posture]), np.array([grasp.centre, working.centre])
    costs = objective.effort(postures) + objective.misfit(postures, centres, body.model.handedness)
    palm = objective.hollow_palm * (working.grip.uses_palm > grasp.grip.uses_palm)
    return bool(costs[0] + palm < costs[1] + COSTS.worth_shifting)


def _reseat(task: GraspTask, side: Side, surroundings: Surroundings, old: Grasp, working: Grasp) -> Reseat | None:
    builder = task.builder
    found = reseat_path(builder.workspace.prop, builder.bodies[side], surroundings, old, working)
    return Reseat(side, working, *found) if found else None


def _pickup(
    task: GraspTask, side: Side, objective: GraspObjective, working: Grasp, others: list[Grasp]
) -> Pickup | None:
    """Return a way for a hand to take the prop and end in its working grasp, clear of the other hand's grasps."""
    builder, body, other = task.builder, task.builder.bodies[side], other_side(side)
    in_air = builder.beside(OPEN_AIR, other, Posture.join([grasp.posture for grasp in others]))
    surroundings = builder.surroundings(side).with_attached(in_air)
    room = builder.with_way_out(surroundings, other) if builder.grasps else surroundings
    objective = near(objective, working, body.model.handedness, COSTS.turn_in_hand)
    for grasp in islice(builder.search(side, objective, room, COSTS.worst_start), TRIED_STARTS):
        stays = _will_do(task, side, grasp, working)
        reseat = None if stays else _reseat(task, side, in_air, grasp, working)
        if (stays or reseat) and (approach := builder.approach(side, [grasp], surroundings)):
            return Pickup(approach, reseat)
    return None


def _at_once(task: GraspTask, working: dict[Side, Grasp]) -> bool:
    """Have both hands take the prop, and shift one after the other as it rises. Return whether there was a way to."""
    builder, (side, other), grasps = task.builder, working, list(working.items())
    objective = _fetch_objective(task, other, HALF, _staging(task, grasps))
    second = _pickup(task, other, objective, working[other], [working[side]])
    if second is None:
        return False
    objective = _fetch_objective(task, side, HALF, _staging(task, [*grasps, (other, second.approach.grasp)]))
    objective = objective if second.reseat else replace(objective, helping=second.approach.grasp.contacts)
    first = _pickup(task, side, objective, working[side], second.grasps)
    if first is None:
        return False
    builder.take(first.approach, second.approach)
    if reseats := [pickup.reseat for pickup in (first, second) if pickup.reseat]:
        _bring_in_front(task, [(reseat.side, reseat.grasp) for reseat in reseats])
        _shift(builder, reseats, builder.time + RESEAT_STARTS)
    return True


def _in_turn(task: GraspTask, working: dict[Side, Grasp], sides: list[Side]) -> bool:
    """Have one of `sides` bring the prop up, and the other hand meet it in its working grasp.

    If the other hand has the prop now, it hands it over first. Return whether there was a way to.
    """
    builder, grasps = task.builder, list(working.items())
    for side in sides:
        helper, objective = other_side(side), _fetch_objective(task, side, MOST, _staging(task, grasps))
        if pickup := _pickup(task, side, objective, working[side], [working[helper]]):
            break
    else:
        return False
    if builder.grasps:
        meet(builder, pickup.approach)
        builder.release(helper, briefly=True)
    else:
        builder.take(pickup.approach)
    _bring_in_front(task, grasps)
    if approach := builder.approach(helper, [working[helper]] * 2, builder.surroundings(helper)):
        meet(builder, approach)
        _shift(builder, [pickup.reseat] if pickup.reseat else [], np.array([builder.time]))
    else:
        _relay(task)
    return True


def _trouble(builder: MotionBuilder, reseat: Reseat, starts: Array) -> Array:
    """Return the (K,) costs of beginning a shift at each of some times: for the arm, and for the table."""
    body, arm, postures = builder.bodies[reseat.side], builder.workspace.arm(reseat.side), reseat.path(_SHARES)
    poses = builder.timeline.poses((starts[:, None] + reseat.seconds * _SHARES).ravel()).reshape(len(starts), -1, 4, 4)
    held, spheres = postures.moved(poses), body.bulk.centres(linkage_of(body.model).transforms(postures))
    floor = transform(builder.rest, builder.workspace.prop.outline)[:, 2].min() + RESEAT_ROOM
    is_low = (transform(poses, spheres)[..., 2] - body.bulk.radii).min(axis=(1, 2)) < floor
    return is_low + np.maximum(arm.strain(held.rotation, held.position).max(axis=1) - EASY_STRAIN, 0)


def _shift(builder: MotionBuilder, reseats: list[Reseat], starts: Array) -> None:
    """Shift hands into their working grasps in turn, from the first of (K,) times that gives the least trouble."""
    goes_on = builder.time
    for reseat in reseats:
        start = float(starts[_trouble(builder, reseat, starts).argmin()])
        builder.slide(reseat.side, reseat.path, start, reseat.seconds, reseat.grasp)
        starts, goes_on = np.array([start + reseat.seconds]), max(goes_on, start + RESEAT_LEAD * reseat.seconds)
    if builder.time > goes_on:
        builder.skip_to(goes_on, builder.pose)


def _relay(task: GraspTask) -> None:
    """Have the other hand join the one that has the prop, which then takes hold again if the task needs that."""
    builder = task.builder
    fetcher = builder.lead
    helper = other_side(fetcher)
    objective = pair_objective(task, helper, builder.pose, True)
    if not join(builder, helper, replace(objective, spare=None), task.spec.purposeful):
        raise DeadEnd("there is no room on the prop for a second hand")
    if not task.spec.purposeful:
        return
    turn_left = np.abs(_on_the_way(task, helper).plainest().poses[0] - builder.pose).max()
    if turn_left < BRIEF_RELEASE_WITHIN and _reseated(task, fetcher):
        return
    builder.release(fetcher, briefly=turn_left < BRIEF_RELEASE_WITHIN)
    _bring_in_front(task)
    objective = mirroring(task, pair_objective(task, fetcher, builder.pose, True), fetcher, builder.grasps[helper])
    if not join(builder, fetcher, objective):
        raise DeadEnd("there is no room on the prop for a second hand")


def _reseated(task: GraspTask, side: Side) -> bool:
    """Shift a hand into a working grasp beside the other's, without letting go. Return whether there was a way to."""
    builder, old = task.builder, task.builder.grasps[side]
    objective = mirroring(task, pair_objective(task, side, builder.pose, True), side, builder.grasps[other_side(side)])
    surroundings = builder.surroundings(side)
    for grasp in islice(builder.search(side, objective, surroundings), TRIED_STARTS):
        if reseat := _reseat(task, side, surroundings, old, grasp):
            _shift(builder, [reseat], np.array([builder.time]))
            return True
    return False


def _fetch(task: GraspTask, side: Side) -> None:
    """Pick the prop up with one hand, in any way that leaves the other's side free."""
    builder, objective = task.builder, _fetch_objective(task, side, FETCHED, _on_the_way(task, side))
    surroundings = builder.surroundings(side)
    if approach := builder.approach(side, builder.search(side, objective, surroundings, passing=True), surroundings):
        builder.take(approach)
    else:
        raise DeadEnd("no grip of one or two hands fits the prop and can be reached")
