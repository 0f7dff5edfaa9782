"""Getting the prop into both hands, or from one into the other."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import Array, transform, unit
from ..errors import DeadEnd
from ..grasp.holds import side_wish, wishes
from ..grasp.wish import Wish
from ..hand.skeleton import Side, other_side
from .actions import IN_FRONT
from .errand import Errand, best_pose, options_for
from .one_hand import CASUAL
from .performance import Performance
from .stations import Options

TOGETHER = 9.0  # if two grasps from the table cost more than this between them, one hand fetches the prop first


def _outward(errand: Errand, side: Side, ahead: list[Options]) -> Array:
    """The side of the prop that belongs to a hand: as it will be used if that matters, or else as it is now."""
    performance = errand.performance
    outward = performance.workspace.performer.outward(side)
    if errand.hold.pair:
        choices = ahead[0].poses[ahead[0].costs == ahead[0].costs.min(), :3, :3]
        return max(
            (outward @ rotation for rotation in choices), key=lambda way: outward @ performance.pose[:3, :3] @ way
        )
    # Of a box that stands askew, the pair of faces that is nearest to left and right.
    prop, across = performance.workspace.prop, outward @ performance.pose[:3, :3]
    facing = prop.normals @ across
    return unit(across + (prop.normals * (np.abs(facing) ** 3 * np.sign(facing))[:, None]).mean(axis=0) * 20)


def _wish(errand: Errand, side: Side, at: Array | None, bears_weight: bool) -> Wish:
    workspace, ahead = errand.performance.workspace, errand.options(side, pair=True)
    wish = side_wish(workspace.prop, workspace.parts, errand.hold, _outward(errand, side, ahead))
    if errand.hold.presses == "index" and side == "left":
        wish = replace(wish, spare=None, touch=None)
    return errand.informed(replace(wish, downs=np.ones((int(bears_weight), 3))), side, at, ahead)


def _together(errand: Errand, side: Side, limit: float) -> bool:
    """Both hands reach at once."""
    performance, other = errand.performance, other_side(side)
    surroundings = performance.surroundings(side)
    firsts = performance.search(side, _wish(errand, side, performance.pose, False), surroundings)
    for _, first in zip(range(2), firsts):
        if first.cost > 0.6 * limit:
            return False
        helping = first.contacts if errand.hold.presses != "thumb" else first.contacts.without(4)
        wish = replace(_wish(errand, other, performance.pose, True), helping=helping)
        beside = performance.beside(surroundings, side, first.posture)
        second = performance.approach(other, performance.search(other, wish, beside), beside)
        if second and first.cost + second.grasp.cost < limit:
            if lead := performance.approach(
                side, [first], performance.beside(surroundings, other, second.grasp.posture)
            ):
                performance.take(lead, second)
                return True
    return False


def join(performance: Performance, side: Side, wish: Wish, relieves: bool = False) -> bool:
    """A free hand takes hold beside the one that has the prop. If it `relieves` that one, it leaves it a way out."""
    surroundings = performance.surroundings(side)
    room = performance.with_way_out(surroundings, other_side(side)) if relieves else surroundings
    if approach := performance.approach(side, performance.search(side, wish, room), surroundings):
        performance.take(approach)
    return approach is not None


def _bring_in_front(errand: Errand) -> None:
    """Towards the way that it will be used, as far as the fetching hand can turn it."""
    performance = errand.performance
    side = performance.lead
    options = options_for(performance, IN_FRONT, errand.steps[0], side, True, np.zeros(3))
    if errand.hold.pair:
        wanted = errand.options(side, pair=True)[0].poses[0, :3, :3]
        whole = Rotation.from_matrix(wanted @ performance.pose[:3, :3].T).as_rotvec()
        other_way = whole * (1 - 2 * np.pi / max(np.linalg.norm(whole), 1e-6))
        shares = np.linspace(0, 1, 8)[:, None]
        short_by = np.r_[shares * whole, shares[1:] * other_way]
        centroid = performance.workspace.prop.centroid
        poses = np.tile(np.eye(4), (len(short_by), 1, 1))
        poses[:, :3, :3] = Rotation.from_rotvec(-short_by).as_matrix() @ wanted
        poses[:, :3, 3] = transform(options.poses[0], centroid[None])[0] - poses[:, :3, :3] @ centroid
        options = replace(
            options, poses=poses, points=np.tile(centroid, (len(poses), 1)), costs=2.2 * (short_by**2).sum(axis=1)
        )
    performance.carry(best_pose(performance, options).poses[0], 1.0)


def take_with_both_hands(errand: Errand, side: Side) -> None:
    performance = errand.performance
    if not performance.grasps:
        if _together(errand, side, TOGETHER) or (not errand.hold.pair and _together(errand, side, np.inf)):
            return
        _fetch(errand, side)
    _bring_in_front(errand)
    fetcher = performance.lead
    helper = other_side(fetcher)
    wish = _wish(errand, helper, performance.pose, True)
    if not join(performance, helper, replace(wish, spare=None), errand.hold.pair):
        raise DeadEnd("there is no room on the prop for a second hand")
    if errand.hold.pair:
        performance.release(fetcher, briefly=True)
        _bring_in_front(errand)
        wish = replace(
            _wish(errand, fetcher, performance.pose, True), helping=performance.grasps[helper].contacts.without(4)
        )
        if not join(performance, fetcher, wish):
            raise DeadEnd("there is no room on the prop for a second hand")
    performance.grasps = {hand: performance.grasps[hand] for hand in (side, other_side(side))}


def _fetch(errand: Errand, side: Side) -> None:
    """One hand picks the prop up in any way that leaves the other's side free."""
    performance = errand.performance
    workspace = performance.workspace
    outward = _outward(errand, side, errand.options(side, pair=True))
    surroundings = performance.surroundings(side)
    wish = wishes(workspace.prop, workspace.parts, CASUAL)[-1][1]
    offsets = (workspace.prop.points - workspace.prop.centroid) @ outward
    wish = replace(
        wish,
        anchor=workspace.prop.centroid + 0.35 * offsets.max() * outward,
        aversion=wish.aversion + 1.5 * (offsets < 0.3 * offsets.min()),
    )
    wish = errand.informed(wish, side, performance.pose, [])
    if approach := performance.approach(side, performance.search(side, wish, surroundings), surroundings):
        performance.take(approach)
    else:
        raise DeadEnd("no grip of one or two hands fits the prop and can be reached")


def hand_over(errand: Errand) -> None:
    """The other hand takes the prop for the errand, and the first lets go."""
    performance = errand.performance
    workspace, giver = performance.workspace, performance.lead
    taker = other_side(giver)
    if taker in performance.occupied:
        raise DeadEnd(f"the {taker} hand is holding something else")
    if taker not in performance.grasps:
        for _, wish in sorted(wishes(workspace.prop, workspace.parts, errand.hold, None), key=lambda way: way[0]):
            wish = errand.informed(replace(wish, slack=2 * wish.slack), taker, performance.pose, errand.options(taker))
            if join(performance, taker, wish, relieves=True):
                break
        else:
            raise DeadEnd("there is no room on the prop for the other hand")
    performance.release(giver)
