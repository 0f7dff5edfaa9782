"""Getting the prop into one hand, in the grasp that the task needs.

The hand takes it as it stands if it can. A tool that lies flat is pinched up and settles into its grip.
A prop that faces the wrong way is turned first, or taken by the other hand if the user named neither.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice, product

import numpy as np
from scipy.spatial.transform import Rotation

from ...arrays import UP, Array, length, transform
from ...errors import DeadEnd
from ...grasp.affordances import has_low_loop, objectives
from ...grasp.depth import CLEARANCE
from ...grasp.objective import GraspObjective
from ...grasp.search import Grasp, near
from ...grasp.specs import FIST, ON_LOOP, ON_STICK, ORDINARY, PASSING, GraspSpec
from ...grasp.surroundings import OPEN_AIR, Surroundings
from ...hand.joints import Posture
from ...hand.paths import HandPath
from ...hand.skeleton import Side
from ...plan.actions import ACTIONS
from ...plan.handling import ANY, MOVED, RAISED
from ..aiming import lies_across
from ..builder import PRELUDE, Approach, MotionBuilder
from ..directed_grasps import directed
from ..grasp_task import LOWEST_FIST, GraspTask
from ..regrip import slide_into
from ..transport import Glide
from ..waypoint_choice import go_to
from ..waypoints import overall
from .grip_change import settle
from .orientation import in_the_open, is_round, presented

# What each way round a difficulty costs, on the scale of a grasp's cost.
OTHER_HAND, SETTLING, TURNING, UNSUITED = 2.6, 0.8, 2.2, 3.0
PLANNED_HAND, MOVING = 1.4, 4.5  # among other props: not using the hand that was planned, and moving into the open
GOOD = 1.9  # no grasp costs much less, so a way whose price is within this of the best so far is not searched
IN_A_SHOT = 1.5  # what is added to that among other props, where every grasp costs more
LEAST_TURN, FURTHEST_TURN = np.radians(23), np.radians(105)
FURTHEST_SHOVE, SHIFT_POSES = 0.1, 9  # metres that a prop slides on the table, and poses at which its way is tried
TYPICAL = 5.0  # what pinching up a tool and settling it costs, when it lies well
WELL_PINCHED = 2.2  # the part of that which is not the working grip's own
PURPOSEFUL = 2.2  # what is added to GOOD where the action dictates the grasp
SHOVE_SECONDS, SHIFT_SECONDS = 0.95, 1.1  # to slide a prop into place, and to carry it there
WORKING_GRASPS = 3  # that a slide may choose among
PINCHED_UP = replace(RAISED, offset=(0.02, -0.03, 0.14), seconds=0.55)
CASUAL = GraspSpec(ORDINARY, ON_STICK, insist=0.0)


@dataclass(frozen=True)
class TakingCosts:
    """The weights in the cost of a way to take the prop, on the scale of a grasp's cost."""

    turn_in_hand: float = 0.45  # the weight of `near`, for a working grasp that is turned from the one it slides from
    pinch_share: float = 0.5  # of the cost of a pinch that only gets the prop off the table
    shift_share: float = 0.3  # of the cost of a grasp that only turns or moves the prop
    no_grasp: float = 3  # times TYPICAL, where no grasp is found on the turned prop
    settling_a_vessel: float = 4  # times SETTLING, for a prop that has an opening
    turning_to_handle: float = 1.5  # added to TURNING for a prop with a handle, where any grasp would do
    turning_for_nothing: float = 7  # the same for a prop without one, or that is only raised
    pouring_across: float = 3  # for the hand that would have to carry a vessel past the one that it fills
    turning_again: float = 3  # added for the last turn that is allowed
    noise: float = 0.7  # the mean of a random cost, for each setback, so that a retry takes another way


COSTS = TakingCosts()


@dataclass(frozen=True, eq=False)
class TakingOption:
    cost: float
    act: Callable[[], bool]  # adds itself to the builder, or leaves it as it was and returns False


def _peek(grasps: Iterator[Grasp]) -> tuple[Grasp | None, Iterator[Grasp]]:
    first = next(grasps, None)
    return first, grasps if first is None else chain([first], grasps)


def _take(builder: MotionBuilder, side: Side, grasps: Iterator[Grasp], surroundings: Surroundings) -> bool:
    if approach := builder.approach(side, grasps, surroundings):
        builder.take(approach)
    return approach is not None


def _direct(task: GraspTask, side: Side, objective: GraspObjective) -> TakingOption | None:
    builder = task.builder
    surroundings = builder.surroundings(side)
    first, grasps = _peek(
        builder.search(side, task.informed(objective, side, builder.pose, task.options(side)), surroundings)
    )
    return TakingOption(first.cost, partial(_take, builder, side, grasps, surroundings)) if first else None


def _pinch_objective(task: GraspTask, objective: GraspObjective) -> GraspObjective:
    """Return the same place on the prop, but with any grip that can get it off the table."""
    loose = task.objectives(ANY)[0][1]
    if objective.directions:
        loose = directed(task.builder, loose, objective.directions.passing())
    return replace(loose, anchor=(loose.anchor + objective.anchor) / 2, hollow_palm=0.0)


def _is_low_loop(task: GraspTask, objective: GraspObjective) -> bool:
    """Return whether an objective is for a loop by which a vessel is to be used, too low for an upright hand."""
    workspace = task.builder.workspace
    by_loop = objective.grips.keys() >= ON_LOOP.keys()
    return by_loop and task.spec.purposeful and has_low_loop(workspace.prop, workspace.parts)


def _settling(
    task: GraspTask, side: Side, objective: GraspObjective, working_costs: list[float]
) -> TakingOption | None:
    """Pinch the prop up, and let it slide into its grip. That grip's own cost is added to `working_costs`."""
    builder = task.builder
    surroundings, handedness = builder.surroundings(side), builder.bodies[side].model.handedness
    pinch = replace(_pinch_objective(task, objective), grips=PASSING)
    if _is_low_loop(task, objective):  # a finger goes through from above, and the hand comes upright as it rises
        pinch = replace(objective, aims=objective.aims[1:])
    pinch = task.informed(pinch, side, builder.pose, [])
    first, pinches = _peek(builder.search(side, pinch, surroundings, passing=True))
    if first is None:
        return None
    working = task.informed(near(objective, first, handedness, COSTS.turn_in_hand), side, None, task.options(side))
    best, goals = _peek(builder.search(side, working, OPEN_AIR))
    if best is None:
        return None
    turned, unturned = (each.misfit(best.posture, best.centre[None], handedness)[0] for each in (working, objective))
    working_costs.append(best.cost - turned + unturned)

    def act() -> bool:
        wanted, body = list(islice(goals, WORKING_GRASPS)), builder.bodies[side]
        for _ in range(2):
            approach = builder.approach(side, pinches, surroundings)
            slid = approach and slide_into(
                builder.workspace.prop, body, approach.grasp, wanted, np.r_[working.downs, pinch.downs]
            )
            if approach and slid:
                break
        else:
            return False
        builder.take(approach)
        with builder.at_pace(max(builder.pace, 1.0)):  # no one dawdles over a loose grip
            go_to(builder, PINCHED_UP)
        settle(builder, side, *slid)
        return True

    return TakingOption(best.cost + COSTS.pinch_share * first.cost, act)


def _turning(
    task: GraspTask, sides: tuple[Side, ...], turns_left: int, working_costs: list[float] | None, moves: bool
) -> TakingOption | None:
    """Turn the prop towards the way that suits, as far as a wrist goes at once. If it `moves`, into the open too.

    `working_costs` are those that `_settling` has found, or None for a prop that does not settle.
    """
    builder, side = task.builder, sides[0]
    turned = builder.pose if is_round(builder) else presented(builder, side)
    end = in_the_open(builder, turned, 1 if side == "left" else -1) if moves else turned
    if end is None or not (moves or _angle(builder.pose, end) > LEAST_TURN):
        return None
    afterwards = min(working_costs) + WELL_PINCHED if working_costs else TYPICAL
    if working_costs is None and not moves:  # a prop that is awkward from every side is not worth turning
        price, objective = min(task.objectives(), key=lambda way: way[0])
        objective = task.informed(objective, side, end, task.options(side))
        found = next(builder.search(side, objective, builder.around(end)), None)
        afterwards = price + (found.cost if found else COSTS.no_grasp * TYPICAL)
    shift = next(filter(None, (shifting(builder, each, end) for each in (sides if moves else sides[:1]))), None)

    def act() -> bool:
        assert shift
        if not shift.act():
            return False
        take_with_one_hand(task, (side,), turns_left - 1)
        return True

    return TakingOption(afterwards + COSTS.shift_share * shift.cost, act) if shift else None


def _angle(start: Array, end: Array) -> float:
    return float(Rotation.from_matrix(end[:3, :3] @ start[:3, :3].T).magnitude())


def shifting(builder: MotionBuilder, side: Side, end: Array) -> TakingOption | None:
    """Return the option that a hand takes the prop in any grip, brings it towards a resting pose and lets go."""
    workspace, start = builder.workspace, builder.pose
    arm, surroundings, centroid = workspace.arm(side), builder.surroundings(side), workspace.prop.centroid
    level = bool(end[2, :3] @ start[2, :3] > 1 - 1e-6)
    turned = FURTHEST_TURN / max(_angle(start, end), FURTHEST_TURN) if level else 1.0
    shares = np.linspace(0, 1, SHIFT_POSES)
    glide = Glide(start, end, centroid, lands=True, turning=lambda _: turned * shares)
    poses = glide(shares, np.tile(start, (SHIFT_POSES, 1, 1)))
    points = transform(poses, np.r_[workspace.prop.outline, workspace.prop.points[::100]])
    blocked = workspace.barriers(builder.present).overlap(points + 2 * CLEARANCE * UP, CLEARANCE / 2)[0] > 0
    if blocked[-1]:
        return None
    slides = level and not blocked.any() and length(glide.shift) < FURTHEST_SHOVE

    def effort(postures: Posture) -> Array:
        held = postures[:, None].moved(poses[[0, SHIFT_POSES // 2, -1]])
        blockage = sum(workspace.arm_blockage(side, postures.moved(pose), builder.present) for pose in poses[[0, -1]])
        return overall(arm.discomfort(held.rotation, held.position)) + blockage / 2

    objective = replace(
        objectives(workspace.prop, workspace.parts, CASUAL)[-1][1], effort=effort, aims=(), hollow_palm=0.0
    )
    objective = replace(objective, downs=np.zeros((0, 3)) if slides else -poses[[0, SHIFT_POSES // 2, -1], 2, :3])
    room = surroundings.with_attached(builder.around(poses[-1]))
    if slides and workspace.is_cluttered:
        room = room.with_attached(builder.around(poses[SHIFT_POSES // 2]))
    first, grasps = _peek(builder.search(side, objective, room, passing=True))

    def act() -> bool:
        if not _take(builder, side, grasps, surroundings):
            return False
        with builder.at_pace(PRELUDE * builder.pace):
            if slides:
                builder.shove(poses[-1], SHOVE_SECONDS)
            else:
                builder.carry(poses[-1], SHIFT_SECONDS, lands=True)
                builder.set_down()
            builder.release(side, briefly=True)
        return True

    return TakingOption(first.cost, act) if first else None


def must_settle(task: GraspTask, side: Side, objective: GraspObjective) -> bool:
    """Return whether the prop lies too low for the fingers to go round it, and has to slide into the task's grip."""
    builder = task.builder
    is_low = builder.resting and builder.surroundings(side).height(objective.anchor) < LOWEST_FIST
    return bool(task.spec.settles and builder.workspace.lies_flat and is_low)


def _prospects(
    task: GraspTask, sides: tuple[Side, ...], turns_left: int
) -> Iterator[tuple[float, Callable[[], TakingOption | None]]]:
    """Yield each way that might work, with its price and the search for it."""
    builder, spec = task.builder, task.spec
    workspace = builder.workspace
    on_table = builder.resting and workspace.table_height is not None
    flat = spec.settles and on_table and workspace.lies_flat
    working_costs: list[float] = []
    poured_into = [step.target for step in task.steps if step.action == "pour" and step.target]
    for (rank, side), (price, objective) in product(enumerate(sides), task.objectives()):
        price += (OTHER_HAND if builder.preferred is None else PLANNED_HAND) * rank
        price += COSTS.pouring_across * any(lies_across(workspace, side, name, builder.rest) for name in poured_into)
        is_hooked = on_table and _is_low_loop(task, objective) and not (builder.given or builder.setbacks % 2)
        needs_a_fist = must_settle(task, side, objective) and objective.grips.keys() <= FIST.keys()
        if side in builder.given or not (needs_a_fist or is_hooked):
            yield price, partial(_direct, task, side, objective)
        if flat or is_hooked:
            reluctance = COSTS.settling_a_vessel if workspace.parts.opening and not is_hooked else 1.0
            yield price + SETTLING * reluctance, partial(_settling, task, side, objective, working_costs)
    stays_put = task.asked.quarter or task.usual or any(step.metres or step.action in MOVED for step in task.steps[:1])
    if turns_left and on_table and not stays_put and any(ACTIONS[step.action].waypoints for step in task.steps):
        # Few people would turn a thing round just to pick it up, and fewer would do it twice.
        goes_on = workspace.parts.handle and any(step.action not in ("lift", "hold") for step in task.steps)
        reluctance = 0.0 if spec.purposeful else COSTS.turning_to_handle if goes_on else COSTS.turning_for_nothing
        reluctance += COSTS.turning_again * (turns_left == 1)
        yield (
            TURNING + reluctance + SETTLING * flat,
            partial(_turning, task, sides, turns_left, working_costs if flat else None, False),
        )
        if turns_left > 1 and workspace.has_neighbours:
            yield (
                MOVING + SETTLING * flat,
                partial(_turning, task, sides, turns_left, working_costs if flat else None, True),
            )


def take_with_one_hand(task: GraspTask, sides: tuple[Side, ...], turns_left: int = 2, ceiling: float = np.inf) -> None:
    """Get the prop into one hand, or raise `DeadEnd`.

    `sides` are the hands that may do it, the preferred one first. No way is taken that costs over `ceiling`.
    """
    doubt = partial(task.builder.rng.exponential, COSTS.noise * task.builder.setbacks)
    least = GOOD + PURPOSEFUL * task.spec.purposeful + IN_A_SHOT * (task.builder.preferred is not None)
    prospects = sorted((p for p in _prospects(task, sides, turns_left) if p[0] + least < ceiling), key=lambda p: p[0])
    ways: list[TakingOption] = []
    while ways or prospects:
        if prospects and (not ways or prospects[0][0] + least < ways[0].cost):
            price, prospect = prospects.pop(0)
            if (way := prospect()) and way.cost + price < ceiling:
                ways = sorted([*ways, replace(way, cost=way.cost + price + doubt())], key=lambda way: way.cost)
        elif ways.pop(0).act():
            return
    if task.asked:
        raise task.asked.dead_end(task.builder.workspace, sides)
    raise DeadEnd("no grip of one hand fits the prop and can be reached")


def direct_approach(task: GraspTask, sides: list[Side]) -> list[Approach]:
    """Return the best way in, if any, with the prop as it stands. A grip that suits the task less may have to do."""
    builder = task.builder
    found: list[tuple[float, Approach]] = []
    fallback = _pinch_objective(task, task.best_objective)
    choices = task.objectives() + [(UNSUITED, fallback)] * (task.spec.purposeful and not task.asked.grip)
    prospects = [
        (price + OTHER_HAND * rank, side, objective) for rank, side in enumerate(sides) for price, objective in choices
    ]
    for price, side, objective in sorted(prospects, key=lambda prospect: prospect[0]):
        if found and min(cost for cost, _ in found) < price + GOOD:
            break
        ahead = [] if objective is fallback and task.spec.settles else task.options(side)
        surroundings, objective = builder.surroundings(side), task.informed(objective, side, builder.pose, ahead)
        if approach := builder.approach(side, builder.search(side, objective, surroundings), surroundings):
            found.append(
                (price + approach.grasp.cost + builder.rng.exponential(COSTS.noise * builder.setbacks), approach)
            )
    return [min(found, key=lambda way: way[0])[1]] if found else []


def working_slide(task: GraspTask) -> tuple[Grasp, HandPath] | None:
    """Return the task's grip for a prop that is already in the air, and the slide into it."""
    builder = task.builder
    side = builder.lead
    old, body = builder.grasps[side], builder.bodies[side]
    objective = near(task.best_objective, old, body.model.handedness, COSTS.turn_in_hand)
    objective = task.informed(objective, side, None, task.options(side))
    goals = list(islice(builder.search(side, objective, OPEN_AIR), WORKING_GRASPS))
    return slide_into(builder.workspace.prop, body, old, goals, np.r_[objective.downs, -builder.pose[2:3, :3]])


def adjust_grip(task: GraspTask) -> bool:
    """Change to the task's grip, and return whether that worked.

    A prop that is already in the air slides into the task's grip, if it can.
    """
    if slid := working_slide(task):
        settle(task.builder, task.builder.lead, *slid)
    return slid is not None
