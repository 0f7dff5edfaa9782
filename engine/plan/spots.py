"""Places that the planner chooses: a free spot on the table, and where two performers meet."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..arrays import UP, Array, length, rigid, transform, unit
from ..errors import HandfulError
from ..scene.obstacles import box_around
from ..scene.performer import FURTHEST, Performer
from ..scene.prop import Prop
from ..scene.world import Collider
from .workspace import Meeting, Workspace

# Metres for an adult, as (to the left, forwards) from the middle of the body.
SPOTS = np.array([(left, ahead) for left in np.arange(-0.42, 0.43, 0.04) for ahead in np.arange(0.22, 0.63, 0.04)])
EASIEST_SPOT = np.array([0.14, 0.4])  # on the side of the hand that holds
WITHIN_REACH = 0.7  # from the chest to a place that a prop goes back to
HAND_ROOM, CRAMPED_COST = 0.08, 5.0  # round a prop that is put down, and the cost of each metre that is lacking
TOUCHING = 0.004  # between a prop and its neighbour
OVERHEAD = 0.3  # above a place, within which something covers it
FOOT_DEPTH = 0.01  # how far below the table's height something must be for a prop to stand on it
SHORT_OF_MEETING, GLASS_HEIGHT = 0.04, 0.09  # of two rims that are about to touch, and their height above the chest
AIR_GAP = 0.0005  # left between two props that touch
CORE, CORE_GAP = 0.9, 0.002  # the share of a prop that must be this far from other things for its place to be free
COLUMN_FOOT, HEADROOM = 0.02, 0.05  # metres above a place, and above the prop there, between which room is measured
STANCE = 0.7  # the share of a prop's radius that must have the table under it
# Two who stand side by side meet ahead of both: by a share of their summed sizes, less a share of their distance.
AHEAD, AHEAD_PER_METRE, MOST_AHEAD = 0.3, 0.2, 0.17
ARM_ROOM = 0.12  # metres of FURTHEST that two performers must each have to spare


def place_to_rest(workspace: Workspace, leftward: float, own_place: bool, time: float) -> Array:
    """Return a (4, 4) pose: the prop's home if that is its `own_place`, in reach and free, or else a free place.

    `leftward` is 1 for a left hand and -1 for a right one.
    """
    performer, home = workspace.performer, workspace.home
    points, base = _footprint(workspace, home)
    within_reach = length(points - performer.landmark("chest")).min() < WITHIN_REACH * performer.size
    taken = workspace.movers(np.array([time]), workspace.cargo).moved(workspace.from_user).solid_things()
    inner = base + CORE * (points - base) + FOOT_DEPTH * UP
    if own_place and within_reach and taken.closest(inner)[0].min() > CORE_GAP:
        return home
    return next(iter(free_places(workspace, home, leftward, time)), home)


def at_place_of(workspace: Workspace, pose: Array, place: Array) -> Array:
    """Return a (4, 4) resting pose, moved without a turn to where the prop stands in the resting pose `place`."""
    return rigid(np.eye(3), _footprint(workspace, place)[1] - _footprint(workspace, pose)[1]) @ pose


def _footprint(workspace: Workspace, pose: Array) -> tuple[Array, Array]:
    """Return (N, 3) points of the prop in a pose, and the (3,) middle of its base."""
    points = transform(pose, np.r_[workspace.prop.outline, workspace.prop.points[::60]])
    return points, np.r_[box_around(points).mean(axis=0)[:2], points[:, 2].min()]


def free_places(workspace: Workspace, pose: Array, leftward: float, time: float) -> Array:
    """Return (K, 4, 4) copies of a resting pose at places on the table, the handiest and roomiest first.

    `leftward` is 1 for a left hand, -1 for a right one and 0 for both. There are none without a table under them.
    """
    performer, table, (points, base) = workspace.performer, workspace.table_height, _footprint(workspace, pose)
    if table is None:
        return np.zeros((0, 4, 4))
    axes = np.array([performer.outward("left"), performer.forward])
    spots = np.c_[(performer.position + performer.size * SPOTS @ axes)[:, :2], np.full(len(SPOTS), table)]
    radius = length((points - base)[:, :2]).max()
    column = (
        spots[:, None] + np.linspace(radius.clip(max=COLUMN_FOOT), np.ptp(points[:, 2]) + HEADROOM, 4)[:, None] * UP
    )
    things = workspace.barriers(time).solid_things() + workspace.bodies + workspace.reserved
    room = things.closest(column, radius + HAND_ROOM)[0].min(axis=1) - radius
    costs = length(SPOTS - EASIEST_SPOT * [leftward, 1]) + CRAMPED_COST * np.maximum(HAND_ROOM - room, 0)
    costs += (room < TOUCHING) | (things.blocks(spots + FOOT_DEPTH * UP, spots + OVERHEAD * UP) >= 0)
    slab = box_around(spots, radius) * [1, 1, 0] + (table + FOOT_DEPTH * np.array([[-1], [1]])) * UP
    # The underside of a thing that stands on the table is no table, which matters where that has no mesh.
    lowest, highest = workspace.scenery.boxes[:, :, 2].T
    stands = (lowest > table - FOOT_DEPTH / 2) & (highest > table + FOOT_DEPTH)
    if under := workspace.scenery.only(~stands[workspace.scenery.owners]).within(*slab):
        feet = spots[:, None] + STANCE * radius * np.r_[axes, -axes]
        costs[~under.crossings(feet + FOOT_DEPTH * UP, feet - FOOT_DEPTH * UP)[0].all(axis=1)] = np.inf
    return rigid(np.eye(3), spots[np.argsort(costs)[: np.isfinite(costs).sum()]] - base) @ pose


def meeting_of(performer: Performer, partner: Performer, to_touch: bool) -> Meeting:
    """Return a meeting half way between two chests, in their space.

    Props that are `to_touch` stop a little short of it, and higher.
    """
    chests = np.array([each.landmark("chest") for each in (performer, partner)])
    distance, sizes = length(chests[1] - chests[0]), performer.size + partner.size
    if distance > (FURTHEST - ARM_ROOM) * sizes:
        names = " and ".join(f"'{each.name}'" if each.name else "the performer" for each in (performer, partner))
        raise HandfulError(f"{names} are too far apart to reach each other, so move them nearer.")
    towards = unit((chests[1] - chests[0]) * [1, 1, 0])
    lead = np.clip(AHEAD * sizes - AHEAD_PER_METRE * distance, 0, MOST_AHEAD * sizes)
    ahead = (performer.forward + partner.forward) / 2 * lead
    place = (partner.size * chests[0] + performer.size * chests[1]) / sizes + ahead
    return Meeting(place + to_touch * (GLASS_HEIGHT * sizes / 2 * UP - SHORT_OF_MEETING * towards), towards)


def closing(meeting: Meeting, prop: Prop, other: Prop, poses: dict[Prop, Array], scale: float) -> Meeting:
    """Return the meeting with the way and the distance that each of two props in (1, 4, 4) poses goes to touch the
    other.
    """
    first, second = sorted((prop, other), key=lambda each: each.name)  # so that both performers get the same answer
    colliders = [Collider(each.obstacles, poses[each]) for each in (first, second)]
    point = transform(poses[first], first.obstacles.surface.sample(600)[0])
    for collider in (*colliders[::-1] * 3, colliders[1]):
        gaps, away, _ = collider.closest(point, np.full(point.shape[:2], np.inf))
        gap, way, nearest = gaps.min(), -away[0, gaps.argmin()], point[:, gaps.argmin(), None]
        point = nearest + gap * way
    return replace(meeting, towards=way if first is prop else -way, closing=max(gap / scale - AIR_GAP, 0) / 2)
