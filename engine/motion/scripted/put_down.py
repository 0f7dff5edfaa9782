"""Putting the prop back where it stood, or on another object."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np
from scipy.spatial.transform import Rotation

from ...arrays import UP, Array, length, rigid, transform
from ...errors import DeadEnd, HandfulError
from ...grasp.depth import CLEARANCE
from ...grasp.search import near
from ...grasp.stability import MOST_FORCE, grip_force
from ...hand.skeleton import other_side
from ...language.plan import Quarter, Step
from ...plan.directions import quarter_of, shift_of
from ...plan.handling import ANY
from ...plan.spots import FOOT_DEPTH, at_place_of, free_places
from ...scene.obstacles import box_around
from ..builder import CARRY_SECONDS, MotionBuilder
from ..grasp_task import GraspTask
from ..places import STANCE, landing_shift
from ..regrip import slide_out
from ..waypoint_choice import MOST_STRAIN
from .grip_change import settle

SUNK = 0.0017  # a hand further than this into the support is under the prop
RAISED_PART = 0.006  # metres above its base, over which a prop should not touch what it stands on
RESTLESS = 0.15  # the noise on the costs of places, for each failed attempt
TURN_COST, DISCOMFORT_COST = 0.5, 0.5  # of a squared radian from the way that it stood, and of an arm's discomfort
ROTATED_COST = 30.0  # the first of those, once a step has said which way round the prop is to be
CROWDED_COST = 10.0  # of a pose in which a hand or the prop is in something
CRAMPED = 0.01  # metres that a hand would open into something, from which that costs a third as much
KEEPS_TO_GRIP = 0.8  # the weight against turning the hand when it slides out from under the prop
HOMESICK = 3  # failed attempts after which a prop among others no longer goes to its own place first
FAR_ACROSS = 0.15  # adult metres past the middle of the body, from which it does not either
OTHER_PLACES, APART = 3, 5  # free places that are tried, and the ranks between them
HOVERS = np.array([0.16, 0.23, 0.3])  # metres above its place at which a prop may change grip
FAR_FROM_PLACE = 0.15  # metres from there, within which it does so where it is
HOVER_SECONDS, LANDING_SECONDS, SHORT_LANDING_SECONDS = 0.7, 1.0, 0.7
COMES_FROM, COMES_OVER = np.array([0.16, 0.12, 0.09]), 0.035  # metres aside and up, of a way in from one side
YAWS = np.radians([0, -15, 15, -35, 35, -60, 60, -90, 90, -135, 135, 180])


def _noise(builder: MotionBuilder, count: int) -> Array:
    return builder.rng.normal(0, RESTLESS * builder.setbacks, count) if builder.setbacks else np.zeros(count)


def _turned(builder: MotionBuilder, rest: Array) -> Array:
    """Return (K, 4, 4) resting poses: one as it is, and turned further and further from that."""
    centre = transform(rest, builder.workspace.prop.centroid[None])[0]
    turns = Rotation.from_rotvec(YAWS[:, None] * UP).as_matrix()
    return rigid(turns, centre - turns @ centre) @ rest


def resting_places(builder: MotionBuilder, target: str | None, back: bool) -> Iterator[Array]:
    """Yield resting poses: on the target, or else where the prop stood and, unless it must go `back`, elsewhere."""
    workspace, rest, time = builder.workspace, builder.rest, builder.present + CARRY_SECONDS
    if target:
        shift = landing_shift(workspace, target, rest, time, partial(_noise, builder))
        if shift is None:
            raise HandfulError(f"'{target}' has no level place within reach where the prop would stand.")
        yield rigid(np.eye(3), shift) @ rest
        return
    if back:  # also if a hand has moved it to get a better hold
        yield np.eye(4) if workspace.scene.loops else at_place_of(workspace, rest, workspace.home)
        return
    wanders = workspace.has_neighbours
    leftward, performer = sum(1 if side == "left" else -1 for side in builder.grasps), workspace.performer
    offset = transform(rest, workspace.prop.centroid[None])[0] - performer.position
    to_the_left = offset @ performer.outward("left") / performer.size
    across = -leftward * to_the_left if leftward else abs(to_the_left)
    if not (wanders and (builder.setbacks >= HOMESICK or across > FAR_ACROSS)):
        yield rest
    if wanders:
        yield from free_places(workspace, rest, leftward, time)[builder.setbacks :: APART][:OTHER_PLACES]
        yield rest


def _footing(builder: MotionBuilder, pose: Array) -> int:
    """Return how many of some points round the middle of a resting prop have an object just under them."""
    workspace, outline = builder.workspace, transform(pose, builder.workspace.prop.outline)
    base = np.r_[transform(pose, workspace.prop.centroid[None])[0, :2], outline[:, 2].min()]
    feet = base + STANCE * np.ptp(outline[:, :2], axis=0).min()
    ends = feet + FOOT_DEPTH * UP, feet - FOOT_DEPTH * UP
    is_borne = workspace.obstacles(builder.present).blocks(*ends) >= 0
    if scenery := workspace.scenery.within(*box_around(np.concatenate(ends))):
        is_borne |= scenery.crossings(*ends)[0]
    return int(is_borne.sum())


def moved_place(builder: MotionBuilder, place: Array, shift: Array) -> Array:
    """Return a resting pose moved by a level (3,) shift. Raise HandfulError if nothing there would bear the prop."""
    moved = rigid(np.eye(3), shift) @ place
    if _footing(builder, moved) < _footing(builder, place):
        raise HandfulError(f"'{builder.workspace.handled.name}' would have nothing to stand on there, so move it less.")
    return moved


def _best_place(
    builder: MotionBuilder, target: str | None, back: bool, shift: Array | None = None
) -> tuple[Array, Array, Array]:
    """Return the poses at the first place that has room, or else at the least crowded, with their `_costs`.

    With a (3,) `shift`, the only place is that far from the usual one.
    """
    tried, places = [], resting_places(builder, target, back)
    for place in places if shift is None else [moved_place(builder, next(places), shift)]:
        poses = np.tile(place, (len(YAWS), 1, 1)) if back and builder.workspace.scene.loops else _turned(builder, place)
        tried.append((poses, *_costs(builder, poses)))
        if tried[-1][1].min() < CROWDED_COST / 2:
            break
    return min(tried, key=lambda each: each[1].min())


def is_taken(builder: MotionBuilder, poses: Array) -> Array:
    """Return (K,) whether the prop would be in something, in each of some resting poses."""
    barriers = builder.workspace.barriers(builder.present + CARRY_SECONDS)
    points = transform(poses, builder.workspace.prop.points[::40])
    raised = points[:, points[0, :, 2] > points[0, :, 2].min() + RAISED_PART]
    return barriers.overlap(raised, CLEARANCE / 2)[0] > 0 if barriers and raised.size else np.zeros(len(poses), bool)


def _costs(builder: MotionBuilder, poses: Array) -> tuple[Array, Array]:
    """Return the (K,) costs of poses to the arms and for crowding, and how far the hands would be under the prop."""
    workspace, (spheres, radii), time = builder.workspace, builder.load().riders, builder.present + CARRY_SECONDS
    is_rotated = any(step.action == "rotate" for step, _, _ in builder.timeline.steps)
    costs = (ROTATED_COST if is_rotated else TURN_COST) * YAWS**2 + _noise(builder, len(YAWS))
    around = replace(builder.around(np.eye(4), CARRY_SECONDS), table_height=None)
    placed = transform(poses, spheres)
    base = transform(poses[0], workspace.prop.outline)[:, 2].min()
    for side, grasp in builder.grasps.items():
        held = grasp.posture.moved(poses)
        costs += DISCOMFORT_COST * workspace.arm(side).discomfort(held.rotation, held.position)
        costs += workspace.arm_blockage(side, held, time)
        opened, sizes = builder.spheres(side, builder.way_out(side, stays=False))
        costs += (
            np.clip((sizes - around.distance(transform(poses, opened))).max(axis=1) / CRAMPED, 0, 1) * CROWDED_COST / 3
        )
    costs += CROWDED_COST * is_taken(builder, poses)
    blocked = (radii - around.distance(placed)).max(axis=1)
    under = (radii + base - placed[..., 2]).max(axis=1)
    sunk = blocked if workspace.table_height is None else np.maximum(blocked, under + workspace.table_height - base)
    return costs + CROWDED_COST * ((blocked > SUNK) & (under <= SUNK)), sunk


def _hover(builder: MotionBuilder, place: Array) -> None:
    """Carry the prop to above a resting pose if there is room, since a loose grip is for the last stretch only."""
    centre = builder.grasps[builder.lead].centre[None]
    shifts = transform(place, centre) - transform(builder.pose, centre) + HOVERS[:, None] * UP
    poses = rigid(np.eye(3), shifts) @ builder.pose
    possible = (builder.load().intrusion(poses) <= 0) & (builder.arm_strain(poses) < MOST_STRAIN)
    if possible.any() and length(shifts[possible.argmax()]) > FAR_FROM_PLACE:
        builder.carry(poses[possible.argmax()], HOVER_SECONDS)


def _spare_a_hand(builder: MotionBuilder, pose: Array) -> bool:
    """Let go with a hand that cannot follow to a pose, if the other can bear the prop. Return whether one did."""
    for side, grasp in builder.grasps.items() if len(builder.grasps) == 2 else ():
        held, other = grasp.posture.moved(pose), builder.grasps[other_side(side)]
        force = grip_force(builder.workspace.prop, other.contacts, -np.array([builder.pose, pose])[:, 2, :3]).max()
        if builder.workspace.arm(side).strain(held.rotation, held.position)[0] > MOST_STRAIN and force < MOST_FORCE:
            builder.release(side)
            return True
    return False


def _get_out_from_under(task: GraspTask, poses: Array) -> None:
    """Slide the prop into a grasp that leaves its underside free in one of the poses, the likeliest first."""
    builder = task.builder
    workspace, side = builder.workspace, builder.lead
    if helpers := [hand for hand in builder.grasps if hand != side]:
        builder.release(*helpers)
    old, body = builder.grasps[side], builder.bodies[side]
    _hover(builder, poses[0])
    if old in builder.ways_back:
        settle(builder, side, *builder.ways_back[old])
        return
    objective = min(task.objectives(ANY), key=lambda way: way[0])[1]
    objective = near(
        replace(objective, anchor=(objective.anchor + old.centre) / 2, aims=()),
        old,
        body.model.handedness,
        KEEPS_TO_GRIP,
    )
    for pose in poses:
        goals = list(islice(builder.search(side, task.informed(objective, side, pose, []), builder.around(pose)), 4))
        if slid := slide_out(workspace.prop, body, old, goals, -builder.pose[2, :3]):
            settle(builder, side, *slid)
            return
    raise DeadEnd("the hand cannot get out from under the prop to put it down")


def _check_room(builder: MotionBuilder, pose: Array, cost: float) -> None:
    """Raise `DeadEnd` if a resting pose that a step has fixed, with its `_costs`, is out of reach or taken."""
    name = builder.workspace.handled.name
    if builder.arm_strain(pose) > MOST_STRAIN:
        raise DeadEnd(f"the arm cannot take '{name}' to the place that is asked")
    if cost > CROWDED_COST or is_taken(builder, pose[None])[0]:
        raise DeadEnd(f"there is no room for '{name}' at the place that is asked")


def _come_in(builder: MotionBuilder, pose: Array, quarter: Quarter) -> None:
    """Carry the prop to one side of a resting pose, from which it then goes straight in."""
    way = quarter_of(builder.workspace.performer, quarter)
    ways = rigid(np.eye(3), COMES_FROM[:, None] * way + COMES_OVER * UP) @ pose
    possible = (builder.load().intrusion(ways, room=CLEARANCE) <= 0) & (builder.arm_strain(ways) < MOST_STRAIN)
    if not possible.any():
        raise DeadEnd(f"'{builder.workspace.handled.name}' has no room to come in from that side")
    builder.carry(ways[possible.argmax()], HOVER_SECONDS)


def set_down(task: GraspTask, target: str | None, back: bool = False, step: Step | None = None) -> None:
    """Put the prop on a target, or else on the table. If it goes `back`, only its own place will do.

    The offset and the quarter of a `step` are obeyed.
    """
    builder = task.builder
    shift = shift_of(builder.workspace, step.offset) if step and any(step.offset) else None
    poses, costs, sunk = _best_place(builder, target, back, shift)
    if _spare_a_hand(builder, poses[costs.argmin()]):
        poses, costs, sunk = _best_place(builder, target, back, shift)
    seconds = SHORT_LANDING_SECONDS if sunk.min() > SUNK else LANDING_SECONDS
    if sunk.min() > SUNK:
        _get_out_from_under(task, poses[np.argsort(costs)[:2]])
        costs, sunk = _costs(builder, poses)
    best = (costs + CROWDED_COST * (sunk > SUNK)).argmin()
    if shift is not None:
        _check_room(builder, poses[best], costs[best])
    if step and step.quarter:
        _come_in(builder, poses[best], step.quarter)
        seconds = SHORT_LANDING_SECONDS
    builder.carry(poses[best], seconds, lands=True)


def set_at(task: GraspTask, place: Array, may_turn: bool) -> None:
    """Put the prop down in a (4, 4) resting pose, or raise `DeadEnd`. If it `may_turn`, only its place is fixed."""
    builder, poses = task.builder, _turned(task.builder, place)
    allowed = np.where(may_turn | (YAWS == 0), 0.0, np.inf)
    costs, sunk = _costs(builder, poses)
    if (sunk + allowed).min() > SUNK:
        _get_out_from_under(task, poses[np.argsort(costs + allowed)[: 1 + may_turn]])
        costs, sunk = _costs(builder, poses)
    best = (costs + allowed + CROWDED_COST * (sunk > SUNK)).argmin()
    _check_room(builder, poses[best], costs[best])
    builder.carry(poses[best], LANDING_SECONDS, lands=True)


def resting_place(builder: MotionBuilder, target: str | None, back: bool) -> Array | None:
    """Return the easiest pose to put the prop down in with its present grasps, or None if a hand would be under it."""
    poses, costs, sunk = _best_place(builder, target, back)
    return None if sunk.min() > SUNK else poses[(costs + CROWDED_COST * (sunk > SUNK)).argmin()]
