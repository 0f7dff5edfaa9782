"""Getting the prop into both hands, or from one into the other."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import Array, length, rigid, transform, unit
from ..errors import DeadEnd
from ..grasp.search import Grasp
from ..grasp.wish import FINGERWARD, PALMWARD, THUMBWARD, Aim, Wish
from ..grasp.wishing import side_wish, wishes
from ..hand.skeleton import Side, other_side
from .actions import IN_FRONT
from .choosing import best_pose, options_for
from .errand import Errand
from .one_hand import CASUAL
from .performance import PRELUDE, Approach, Performance
from .stations import Options

PALM_WIDTH = 0.07
TOGETHER = 10.0  # if two grasps from the table cost more than this between them, one hand fetches the prop first


def _in_use(errand: Errand, side: Side) -> Array:
    """The prop's rotation at the errand's main station."""
    return errand.options(side, pair=True)[0].plainest().poses[0, :3, :3]


def _outward(errand: Errand, side: Side) -> Array:
    """The side of the prop that belongs to a hand: as it will be used if that matters, or else as it is now."""
    performance = errand.performance
    outward = performance.workspace.performer.outward(side)
    if errand.hold.pair:
        return outward @ _in_use(errand, side)
    # Of a box that stands askew, the pair of faces that is nearest to left and right.
    prop, across = performance.workspace.prop, outward @ performance.pose[:3, :3]
    facing = prop.normals @ across
    return unit(across + (prop.normals * (np.abs(facing) ** 3 * np.sign(facing))[:, None]).mean(axis=0) * 20)


def pair_wish(errand: Errand, side: Side, at: Array | None, bears_weight: bool) -> Wish:
    workspace, ahead = errand.performance.workspace, errand.options(side, pair=True)
    wish = side_wish(workspace.prop, workspace.parts, errand.hold, _outward(errand, side), errand.part)
    if errand.hold.presses == "index" and side == "left":
        wish = replace(wish, spare=None, touch=None)
    if errand.performance.resting and workspace.prop.extents[2] < PALM_WIDTH:  # it would lie on top, not beside
        wish = replace(wish, grips={name: cost for name, cost in wish.grips.items() if name != "palm"})
        if not errand.hold.pair:  # the hands slant down to its edges, level with its middle
            up = errand.performance.surroundings(side).up
            wish = replace(wish, aims=(Aim(PALMWARD, unit(-_outward(errand, side) - 0.6 * up), 1.0),), slack=0.04)
    return errand.informed(replace(wish, downs=np.ones((int(bears_weight), 3))), side, at, ahead)


def mirroring(errand: Errand, wish: Wish, side: Side, model: Grasp) -> Wish:
    """Two hands look as if they belong together when this one mirrors the other's grasp."""
    across = _outward(errand, side)
    mirror = np.eye(3) - 2 * np.outer(across, across)
    rotation = mirror @ model.posture.rotation[0] * [1 if side == "left" else -1, 1, 1]
    aims = (*wish.aims, *(Aim(way, rotation @ way, 1.0) for way in (FINGERWARD, THUMBWARD)))
    grips = {name: cost - 0.8 * (name == model.grip.name) for name, cost in wish.grips.items()}
    helping = model.contacts.without(4) if errand.hold.presses == "thumb" else model.contacts
    return replace(wish, aims=aims, grips=grips, helping=helping)


def together(errand: Errand, side: Side, limit: float) -> list[Approach]:
    """For both hands to reach at once. Empty if there is no way within the limit of cost."""
    performance, other = errand.performance, other_side(side)
    surroundings = performance.surroundings(side)
    firsts = performance.search(side, pair_wish(errand, side, performance.pose, False), surroundings, 0.6 * limit)
    for _, first in zip(range(2), firsts):
        wish = mirroring(errand, pair_wish(errand, other, performance.pose, True), other, first)
        beside = performance.beside(surroundings, side, first.posture)
        second = performance.approach(other, performance.search(other, wish, beside, limit - first.cost), beside)
        if second is None:
            continue
        if lead := performance.approach(side, [first], performance.beside(surroundings, other, second.grasp.posture)):
            return [lead, second]
    return []


def join(performance: Performance, side: Side, wish: Wish, relieves: bool = False) -> bool:
    """A free hand takes hold beside the one that has the prop. If it `relieves` that one, it leaves it a way out."""
    surroundings = performance.surroundings(side)
    room = performance.with_way_out(surroundings, other_side(side)) if relieves else surroundings
    if approach := performance.approach(side, performance.search(side, wish, room), surroundings):
        performance.take(approach)
    return approach is not None


def _on_the_way(errand: Errand, side: Side) -> Options:
    """Poses in front of the chest, from the way that the prop is now to the way that it will be used."""
    performance = errand.performance
    options = options_for(performance, IN_FRONT, side, pair=True)
    if not errand.hold.pair:
        return options.plainest()
    wanted, centroid = _in_use(errand, side), performance.workspace.prop.centroid
    whole = Rotation.from_matrix(wanted @ performance.pose[:3, :3].T).as_rotvec()
    shares = np.linspace(0, 1, 6)[:, None]
    short_by = np.r_[shares * whole, shares[1:-1] * whole * (1 - 2 * np.pi / (length(whole) + 1e-6))]
    rotations = Rotation.from_rotvec(-short_by).as_matrix() @ wanted
    poses = rigid(rotations, transform(options.poses[0], centroid[None]) - rotations @ centroid)
    return replace(options, poses=poses, points=np.tile(centroid, (len(poses), 1)), costs=1.5 * length(short_by))


def _bring_in_front(errand: Errand) -> None:
    """As near to the way that it will be used as the one hand can turn it."""
    performance = errand.performance
    pose = best_pose(performance, _on_the_way(errand, performance.lead)).poses[0]
    if np.abs(pose - performance.pose).max() > 0.15 or performance.resting:
        performance.carry(pose, 0.9)


def take_with_both_hands(errand: Errand, side: Side) -> None:
    performance = errand.performance
    if not performance.grasps:
        fingers_go_under = errand.hold.presses == "thumb" and performance.workspace.lies_flat
        if not fingers_go_under and (both := together(errand, side, TOGETHER if errand.hold.pair else np.inf)):
            performance.take(*both)
            return
        _fetch(errand, side)
    with performance.at_pace(PRELUDE * performance.pace):
        _relay(errand)
    performance.grasps = {hand: performance.grasps[hand] for hand in (side, other_side(side))}


def _relay(errand: Errand) -> None:
    """The other hand joins the one that has the prop, which then takes hold again if the errand needs that."""
    performance = errand.performance
    _bring_in_front(errand)
    fetcher = performance.lead
    helper = other_side(fetcher)
    wish = pair_wish(errand, helper, performance.pose, True)
    if not join(performance, helper, replace(wish, spare=None), errand.hold.purposeful):
        raise DeadEnd("there is no room on the prop for a second hand")
    if errand.hold.purposeful:
        turn_left = np.abs(_on_the_way(errand, helper).plainest().poses[0] - performance.pose).max()
        performance.release(fetcher, briefly=turn_left < 0.4)
        _bring_in_front(errand)
        wish = mirroring(
            errand, pair_wish(errand, fetcher, performance.pose, True), fetcher, performance.grasps[helper]
        )
        if not join(performance, fetcher, wish):
            raise DeadEnd("there is no room on the prop for a second hand")


def _fetch(errand: Errand, side: Side) -> None:
    """One hand picks the prop up in any way that leaves the other's side free."""
    performance = errand.performance
    workspace = performance.workspace
    outward = _outward(errand, side)
    surroundings = performance.surroundings(side)
    wish = wishes(workspace.prop, workspace.parts, CASUAL)[-1][1]
    offsets = (workspace.prop.points - workspace.prop.centroid) @ outward
    wish = replace(
        wish,
        anchor=workspace.prop.centroid + 0.35 * offsets.max() * outward,
        aversion=wish.aversion + 1.5 * (offsets < 0.3 * offsets.min()),
    )
    wish = errand.informed(wish, side, performance.pose, [_on_the_way(errand, side)])
    if approach := performance.approach(side, performance.search(side, wish, surroundings, passing=True), surroundings):
        performance.take(approach)
    else:
        raise DeadEnd("no grip of one or two hands fits the prop and can be reached")


def taker_wishes(errand: Errand, taker: Side) -> Iterator[tuple[float, Wish]]:
    """The ways to take the prop from the other hand, the best first, each with its price."""
    performance = errand.performance
    workspace = performance.workspace
    for price, wish in sorted(wishes(workspace.prop, workspace.parts, errand.hold, None), key=lambda way: way[0]):
        yield (
            price,
            errand.informed(replace(wish, slack=2 * wish.slack), taker, performance.pose, errand.options(taker)),
        )


def hand_over(errand: Errand) -> None:
    """The other hand takes the prop for the errand, and the first lets go."""
    performance = errand.performance
    giver = performance.lead
    taker = other_side(giver)
    if taker in performance.occupied:
        raise DeadEnd(f"the {taker} hand is holding something else")
    if taker not in performance.grasps:
        for _, wish in taker_wishes(errand, taker):
            if join(performance, taker, wish, relieves=True):
                break
        else:
            raise DeadEnd("there is no room on the prop for the other hand")
    performance.release(giver)
    performance.chosen_for = None
