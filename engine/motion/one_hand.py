"""Getting the prop into one hand, in the grasp that the errand needs.

The hand takes it as it stands if it can. A tool that lies flat is pinched up and settles into its grip.
A prop that faces the wrong way is turned first, or taken by the other hand if the user named neither.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice

import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import UP, Array, rigid, transform
from ..errors import DeadEnd
from ..grasp.holds import FIST, ON_STICK, ORDINARY, Hold, wishes
from ..grasp.search import Grasp
from ..grasp.surroundings import OPEN_AIR, Surroundings
from ..grasp.wish import FINGERWARD, THUMBWARD, Aim, Wish
from ..hand.joints import Posture
from ..hand.skeleton import Side
from .actions import ACTIONS, RAISED
from .carrying import Glide
from .errand import Errand, best_pose, options_for
from .performance import Performance
from .regrip import progress, slide_into
from .stations import overall, performer_vector
from .timeline import HandPath

# What each way round a difficulty costs, on the scale of a grasp's cost.
OTHER_HAND, SETTLING, TURNING = 2.6, 0.8, 2.8
GOOD = 1.9  # no grasp costs much less, so a way whose price is within this of the best so far is not searched
FURTHEST_TURN = np.radians(115)
TYPICAL = 3.6  # what the grasp after a turn is expected to cost
ROOM_FOR_A_FIST = 0.022  # the height of a handle's middle under which fingers cannot pass
CASUAL = Hold(ORDINARY, ON_STICK, insist=0.0)


@dataclass(frozen=True, eq=False)
class Way:
    cost: float
    act: Callable[[], bool]  # adds itself to the performance, or leaves it as it was and returns False


def _peek(grasps: Iterator[Grasp]) -> tuple[Grasp | None, Iterator[Grasp]]:
    first = next(grasps, None)
    return first, grasps if first is None else chain([first], grasps)


def _take(performance: Performance, side: Side, grasps: Iterator[Grasp], surroundings: Surroundings) -> bool:
    if approach := performance.approach(side, grasps, surroundings):
        performance.take(approach)
    return approach is not None


def _direct(errand: Errand, side: Side, wish: Wish) -> Way | None:
    performance = errand.performance
    surroundings = performance.surroundings(side)
    first, grasps = _peek(
        performance.search(side, errand.informed(wish, side, performance.pose, errand.options(side)), surroundings)
    )
    return first and Way(first.cost, lambda: _take(performance, side, grasps, surroundings))


def near(wish: Wish, grasp: Grasp, handedness: int, weight: float) -> Wish:
    """A wish that would rather not move far from a grasp."""
    rotation = grasp.posture.rotation[0] * [handedness, 1, 1]
    return replace(wish, aims=(*wish.aims, *(Aim(way, rotation @ way, weight) for way in (FINGERWARD, THUMBWARD))))


def regrip(performance: Performance, side: Side, grasp: Grasp, path: HandPath) -> None:
    """The prop slides into another grasp, in the air, while the wrist stays about where it is."""
    workspace, old = performance.workspace, performance.grasps[side]
    wrists = [rigid(held.posture.rotation[0], held.posture.position[0]) for held in (old, grasp)]
    target = performance.pose @ wrists[0] @ np.linalg.inv(wrists[1])
    turn = Rotation.from_matrix(wrists[0][:3, :3].T @ wrists[1][:3, :3]).magnitude()
    if workspace.parts.opening:  # it would spill, so the hand moves instead
        target = performance.pose.copy()
    if workspace.table_height is not None:
        swing = Glide(performance.pose, target, old.centre, turning=progress)
        poses = swing(np.linspace(0.4, 1, 6), np.tile(performance.pose, (6, 1, 1)))
        lowest = transform(poses, workspace.prop.outline)[..., 2].min()
        target[2, 3] += 2 * max(workspace.table_height + 0.02 - lowest, 0)
    seconds = 0.5 + 0.13 * turn
    start = performance.move_prop(Glide(performance.pose, target, old.centre, turning=progress), seconds, 0.15, 0.2)
    performance.slide(side, path, start, seconds, grasp)


def _pinch_wish(errand: Errand, wish: Wish) -> Wish:
    """The same place on the prop, but with any grip that can get it off the table."""
    workspace = errand.performance.workspace
    loose = wishes(workspace.prop, workspace.parts, replace(CASUAL, insist=2.0), errand.part)[0][1]
    return replace(loose, anchor=(loose.anchor + wish.anchor) / 2)


def _settling(errand: Errand, side: Side, wish: Wish) -> Way | None:
    performance = errand.performance
    surroundings, handedness = performance.surroundings(side), performance.bodies[side].model.handedness
    pinch = errand.informed(_pinch_wish(errand, wish), side, performance.pose, [])
    first, pinches = _peek(performance.search(side, pinch, surroundings))
    if first is None:
        return None
    working = errand.informed(near(wish, first, handedness, 0.45), side, None, errand.options(side))
    best, goals = _peek(performance.search(side, working, OPEN_AIR))
    if best is None:
        return None

    def act() -> bool:
        wanted, body = list(islice(goals, 3)), performance.bodies[side]
        for _ in range(2):
            approach = performance.approach(side, pinches, surroundings)
            slid = approach and slide_into(performance.workspace.prop, body, approach.grasp, wanted, working.downs)
            if approach and slid:
                break
        else:
            return False
        performance.take(approach)
        pace, performance.pace = performance.pace, max(performance.pace, 1.0)  # no one dawdles over a loose grip
        raised = options_for(
            performance, replace(RAISED, offset=(0.02, -0.03, 0.14)), errand.steps[0], side, False, np.zeros(3)
        )
        performance.carry(best_pose(performance, raised).poses[0], 0.55)
        regrip(performance, side, *slid)
        performance.pace = pace
        return True

    return Way(best.cost + 0.5 * first.cost, act)


def _presented(performance: Performance, side: Side) -> Array:
    """The prop where it is, but upright if it is a vessel, and turned so that this hand can take it properly."""
    workspace, rotation = performance.workspace, performance.pose[:3, :3]
    prop, parts = workspace.prop, workspace.parts
    if parts.opening and (rotation @ parts.up)[2] < 0.7:
        rotation = Rotation.align_vectors(UP, rotation @ parts.up)[0].as_matrix() @ rotation
    pointer, wanted = parts.forward, (-0.35, 1.0, 0.0)
    if parts.handle and parts.handle.shape == "loop":
        pointer, wanted = parts.handle.centre - prop.centroid, (0.8, -0.6, 0.0)
    elif parts.handle and abs((rotation @ parts.handle.axis)[2]) < 0.7:
        pointer, wanted = parts.handle.axis, (-0.8, 0.6, 0.0)
    now, then = rotation @ pointer, performer_vector(workspace, side, wanted)
    yaw = np.arctan2(np.cross(now, then)[2], now[:2] @ then[:2])
    rotation = Rotation.from_rotvec(yaw * UP).as_matrix() @ rotation
    pose = rigid(rotation, transform(performance.pose, prop.centroid[None])[0] - rotation @ prop.centroid)
    pose[2, 3] += transform(performance.pose, prop.hull)[:, 2].min() - transform(pose, prop.hull)[:, 2].min()
    return pose


def _turning(errand: Errand, side: Side, turns_left: int) -> Way | None:
    """Turn the prop towards the way that suits, as far as a wrist goes at once."""
    performance = errand.performance
    workspace, start, end = performance.workspace, performance.pose, _presented(performance, side)
    arm, surroundings, centroid = workspace.arm(side), performance.surroundings(side), workspace.prop.centroid
    slides = bool(end[2, :3] @ start[2, :3] > 1 - 1e-6)
    angle = Rotation.from_matrix(end[:3, :3] @ start[:3, :3].T).magnitude()
    if angle < 0.4:
        return None
    shares = np.array([0, 0.5, 1]) * (min(1, FURTHEST_TURN / angle) if slides else 1)
    poses = Glide(start, end, centroid, lands=True, turning=lambda _: shares)(shares, np.tile(start, (3, 1, 1)))

    def effort(postures: Posture) -> Array:
        held = postures[:, None].moved(poses)
        return overall(arm.discomfort(held.rotation, held.position))

    wish = replace(wishes(workspace.prop, workspace.parts, CASUAL)[-1][1], effort=effort, aims=())
    wish = replace(wish, downs=np.zeros((0, 3)) if slides else -poses[:, 2, :3])
    first, grasps = _peek(performance.search(side, wish, surroundings.with_attached(workspace.around(poses[-1]))))

    def act() -> bool:
        if not _take(performance, side, grasps, surroundings):
            return False
        if slides:
            performance.shove(poses[-1], 0.95)
        else:
            performance.carry(end, 1.1, lands=True)
            performance.set_down()
        performance.release(side, briefly=True)
        take_with_one_hand(errand, (side,), turns_left - 1)
        return True

    return first and Way(TYPICAL + 0.3 * first.cost, act)


def take_with_one_hand(errand: Errand, sides: tuple[Side, ...], turns_left: int = 2, ceiling: float = np.inf) -> None:
    """`sides` are the hands that may do it, the preferred one first. No way is taken that costs over `ceiling`."""
    performance, hold = errand.performance, errand.hold
    workspace = performance.workspace
    on_table = performance.resting and workspace.table_height is not None
    flat = hold.settles and on_table and workspace.prop.lies_flat
    prospects: list[tuple[float, Callable[[], Way | None]]] = []
    for rank, side in enumerate(sides):
        for price, wish in wishes(workspace.prop, workspace.parts, hold, errand.part):
            price += OTHER_HAND * rank
            if not (
                flat
                and wish.grips.keys() <= FIST.keys()
                and performance.surroundings(side).height(wish.anchor) < ROOM_FOR_A_FIST
            ):
                prospects.append((price, partial(_direct, errand, side, wish)))
            if flat:
                prospects.append(
                    (price + SETTLING * (4 if workspace.parts.opening else 1), partial(_settling, errand, side, wish))
                )
    if turns_left and on_table and any(ACTIONS[step.action].stations for step in errand.steps):
        price = (
            TURNING
            + (0 if hold.purposeful else 1.5 if workspace.parts.handle else 5)
            + 3 * (turns_left == 1)
            + SETTLING * flat
        )
        prospects.append((price, partial(_turning, errand, sides[0], turns_left)))
    prospects = sorted(
        (prospect for prospect in prospects if prospect[0] + GOOD < ceiling), key=lambda prospect: prospect[0]
    )

    ways: list[Way] = []
    while ways or prospects:
        if prospects and (not ways or prospects[0][0] + GOOD + hold.purposeful < ways[0].cost):
            price, prospect = prospects.pop(0)
            if (way := prospect()) and way.cost + price < ceiling:
                ways = sorted([*ways, replace(way, cost=way.cost + price)], key=lambda way: way.cost)
        elif ways.pop(0).act():
            return
    raise DeadEnd("no grip of one hand fits the prop and can be reached")
