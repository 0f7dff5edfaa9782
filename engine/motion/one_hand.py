"""Getting the prop into one hand, in the grasp that the errand needs.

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

from ..arrays import Array
from ..errors import DeadEnd
from ..grasp.holds import FIST, ON_STICK, ORDINARY, Hold
from ..grasp.search import Grasp
from ..grasp.surroundings import OPEN_AIR, Surroundings
from ..grasp.wish import Wish
from ..grasp.wishing import wishes
from ..hand.joints import Posture
from ..hand.skeleton import Side
from .actions import ACTIONS, ANY, RAISED
from .carrying import Glide
from .choosing import go_to
from .errand import Errand
from .performance import PRELUDE, Approach, Performance
from .presenting import presented
from .regrip import slide_into
from .settling import near, settle
from .stations import overall
from .timeline import HandPath

# What each way round a difficulty costs, on the scale of a grasp's cost.
OTHER_HAND, SETTLING, TURNING, UNSUITED = 2.6, 0.8, 2.2, 3.0
GOOD = 1.9  # no grasp costs much less, so a way whose price is within this of the best so far is not searched
FURTHEST_TURN = np.radians(115)
TYPICAL = 3.6  # what pinching up a tool and settling it costs, when it lies well
ROOM_FOR_A_FIST = 0.022  # the height of a handle's middle under which fingers cannot pass
PINCHED_UP = replace(RAISED, offset=(0.02, -0.03, 0.14), seconds=0.55)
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
    return Way(first.cost, partial(_take, performance, side, grasps, surroundings)) if first else None


def _pinch_wish(errand: Errand, wish: Wish) -> Wish:
    """The same place on the prop, but with any grip that can get it off the table."""
    loose = errand.wishes(ANY)[0][1]
    return replace(loose, anchor=(loose.anchor + wish.anchor) / 2)


def _settling(errand: Errand, side: Side, wish: Wish) -> Way | None:
    performance = errand.performance
    surroundings, handedness = performance.surroundings(side), performance.bodies[side].model.handedness
    pinch = errand.informed(_pinch_wish(errand, wish), side, performance.pose, [])
    first, pinches = _peek(performance.search(side, pinch, surroundings, passing=True))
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
            slid = approach and slide_into(
                performance.workspace.prop, body, approach.grasp, wanted, np.r_[working.downs, pinch.downs]
            )
            if approach and slid:
                break
        else:
            return False
        performance.take(approach)
        with performance.at_pace(max(performance.pace, 1.0)):  # no one dawdles over a loose grip
            go_to(performance, PINCHED_UP)
        settle(performance, side, *slid)
        return True

    return Way(best.cost + 0.5 * first.cost, act)


def _turning(errand: Errand, side: Side, turns_left: int, flat: bool) -> Way | None:
    """Turn the prop towards the way that suits, as far as a wrist goes at once."""
    performance = errand.performance
    workspace, start, end = performance.workspace, performance.pose, presented(performance, side)
    arm, surroundings, centroid = workspace.arm(side), performance.surroundings(side), workspace.prop.centroid
    slides = bool(end[2, :3] @ start[2, :3] > 1 - 1e-6)
    angle = Rotation.from_matrix(end[:3, :3] @ start[:3, :3].T).magnitude()
    if angle < 0.4:
        return None
    afterwards = TYPICAL
    if not flat:  # a prop that is awkward from every side is not worth turning
        price, wish = min(errand.wishes(), key=lambda way: way[0])
        found = next(
            performance.search(side, errand.informed(wish, side, end, errand.options(side)), workspace.around(end)),
            None,
        )
        afterwards = price + (found.cost if found else 3 * TYPICAL)
    shares = np.array([0, 0.5, 1]) * (min(1, FURTHEST_TURN / angle) if slides else 1)
    poses = Glide(start, end, centroid, lands=True, turning=lambda _: shares)(shares, np.tile(start, (3, 1, 1)))

    def effort(postures: Posture) -> Array:
        held = postures[:, None].moved(poses)
        return overall(arm.discomfort(held.rotation, held.position))

    wish = replace(wishes(workspace.prop, workspace.parts, CASUAL)[-1][1], effort=effort, aims=())
    wish = replace(wish, downs=np.zeros((0, 3)) if slides else -poses[:, 2, :3])
    first, grasps = _peek(
        performance.search(side, wish, surroundings.with_attached(workspace.around(poses[-1])), passing=True)
    )

    def act() -> bool:
        if not _take(performance, side, grasps, surroundings):
            return False
        with performance.at_pace(PRELUDE * performance.pace):
            if slides:
                performance.shove(poses[-1], 0.95)
            else:
                performance.carry(end, 1.1, lands=True)
                performance.set_down()
            performance.release(side, briefly=True)
        take_with_one_hand(errand, (side,), turns_left - 1)
        return True

    return Way(afterwards + 0.3 * first.cost, act) if first else None


def _prospects(
    errand: Errand, sides: tuple[Side, ...], turns_left: int
) -> Iterator[tuple[float, Callable[[], Way | None]]]:
    """Each way that might work, with its price and the search for it."""
    performance, hold = errand.performance, errand.hold
    workspace = performance.workspace
    on_table = performance.resting and workspace.table_height is not None
    flat = hold.settles and on_table and workspace.lies_flat
    for (rank, side), (price, wish) in product(enumerate(sides), errand.wishes()):
        price += OTHER_HAND * rank
        no_room = performance.surroundings(side).height(wish.anchor) < ROOM_FOR_A_FIST
        if side in performance.given or not (flat and no_room and wish.grips.keys() <= FIST.keys()):
            yield price, partial(_direct, errand, side, wish)
        if flat:
            yield price + SETTLING * (4 if workspace.parts.opening else 1), partial(_settling, errand, side, wish)
    if turns_left and on_table and any(ACTIONS[step.action].stations for step in errand.steps):
        # Few people would turn a thing round just to pick it up, and fewer would do it twice.
        reluctance = (0 if hold.purposeful else 1.5 if workspace.parts.handle else 5) + 3 * (turns_left == 1)
        yield TURNING + reluctance + SETTLING * flat, partial(_turning, errand, sides[0], turns_left, flat)


def take_with_one_hand(errand: Errand, sides: tuple[Side, ...], turns_left: int = 2, ceiling: float = np.inf) -> None:
    """`sides` are the hands that may do it, the preferred one first. No way is taken that costs over `ceiling`."""
    doubt = partial(errand.performance.rng.exponential, 0.7 * errand.performance.setbacks)
    least = GOOD + errand.hold.purposeful
    prospects = sorted((p for p in _prospects(errand, sides, turns_left) if p[0] + least < ceiling), key=lambda p: p[0])
    ways: list[Way] = []
    while ways or prospects:
        if prospects and (not ways or prospects[0][0] + least < ways[0].cost):
            price, prospect = prospects.pop(0)
            if (way := prospect()) and way.cost + price < ceiling:
                ways = sorted([*ways, replace(way, cost=way.cost + price + doubt())], key=lambda way: way.cost)
        elif ways.pop(0).act():
            return
    raise DeadEnd("no grip of one hand fits the prop and can be reached")


def direct_approach(errand: Errand, sides: list[Side]) -> list[Approach]:
    """The best way in, if any, with the prop as it stands. A grip that suits the errand less may have to do."""
    performance = errand.performance
    found: list[tuple[float, Approach]] = []
    fallback = _pinch_wish(errand, errand.best_wish)
    choices = errand.wishes() + [(UNSUITED, fallback)] * errand.hold.purposeful
    prospects = [(price + OTHER_HAND * rank, side, wish) for rank, side in enumerate(sides) for price, wish in choices]
    for price, side, wish in sorted(prospects, key=lambda prospect: prospect[0]):
        if found and min(cost for cost, _ in found) < price + GOOD:
            break
        ahead = [] if wish is fallback and errand.hold.settles else errand.options(side)
        surroundings, wish = performance.surroundings(side), errand.informed(wish, side, performance.pose, ahead)
        if approach := performance.approach(side, performance.search(side, wish, surroundings), surroundings):
            found.append(
                (price + approach.grasp.cost + performance.rng.exponential(0.7 * performance.setbacks), approach)
            )
    return [min(found, key=lambda way: way[0])[1]] if found else []


def working_slide(errand: Errand) -> tuple[Grasp, HandPath] | None:
    """The errand's grip for a prop that is already in the air, and the slide into it."""
    performance = errand.performance
    side = performance.lead
    old, body = performance.grasps[side], performance.bodies[side]
    wish = near(errand.best_wish, old, body.model.handedness, 0.45)
    wish = errand.informed(wish, side, None, errand.options(side))
    goals = list(islice(performance.search(side, wish, OPEN_AIR), 3))
    return slide_into(performance.workspace.prop, body, old, goals, np.r_[wish.downs, -performance.pose[2:3, :3]])


def adjust_grip(errand: Errand) -> bool:
    """A prop that is already in the air slides into the errand's grip, if it can."""
    if slid := working_slide(errand):
        settle(errand.performance, errand.performance.lead, *slid)
    return slid is not None
