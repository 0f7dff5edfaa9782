"""Getting a fist round a grip that lies on the table, and out from under it again.

The fingertips raise the grip while the far end stays down and bears the weight, and the fingers curl underneath.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

import numpy as np
from scipy.spatial.transform import Rotation

from ...arrays import UP, Array, length, rigid, transform, unit
from ...grasp.holds import IN_LOOPS, Hold
from ...grasp.loops import drawn_out
from ...grasp.objective import FINGERWARD, THUMBWARD, Aim
from ...grasp.search import Grasp, search_at
from ...hand.joints import Posture, linkage_of, uniform_degrees
from ...hand.paths import HandPath, backwards, offset
from ...hand.skeleton import Side
from ...maths.easing import bump, ease
from ..builder import MotionBuilder
from ..finger_paths import on_surface
from ..path_check import is_sound
from ..regrip import direct_route, progress

PINCHES = {"fingertips": 0.0, "large wrap": 0.0, "rim": 0.3, "tripod": 0.6}  # the grips that raise a handle
ROLLS = np.radians([0, -25, 25, -50, 50])  # about the handle, from the fist's wrist, at which they are looked for
KEEPS_TO_FIST, SLACK = 2.5, 0.03  # the cost of a right angle from that wrist, and the metres from its place that cost 1
TRIED_PINCHES, TRIED_WAYS = 4, 3
# Changes of angle that make room midway: the thumb steps aside, less or more, and the fingers may ease off.
MAKING_ROOM = [
    uniform_degrees(fingers, thumb)
    for fingers in ((0, 0, 0, 0), (0, -8, -16, -10))
    for thumb in ((0, 0, 0, 0, 0), (5, -16, 0, -12, -14), (-18, -22, 0, -12, -18))
]
BLOCKAGE_SCALE = 0.002  # metres in the prop on a way that is not yet solved, which cost as much as a flaw in its pinch
NODES, FRAMES = 13, 14  # at which the fingers' way is solved, and about how long it lasts
SECONDS, OVERLAP = 0.55, 0.1  # that a scoop takes, and that the carry which follows may share with it
RISEN_AT, CURLS_FROM = 0.7, 0.15  # shares of that time
RISES = np.array([0.02, 0.035, 0.05, 0.07, 0.1])  # metres by which the grip may be raised
MOST_TILT = np.radians(40)
TABLE_GIVE, TABLE_ROOM = 0.001, 0.004  # metres that the hand may dip under its first height, and that it ends clear by
_SHARES = np.linspace(0, 1, 12)


@dataclass(frozen=True, eq=False)
class Scoop:
    """One hand's way between a pinch on the resting prop and its fist."""

    side: Side
    pinch: Grasp
    fist: Grasp
    path: HandPath  # in the prop's space, from the pinch to the fist
    rest: Array  # (4, 4) the prop's pose
    outline: Array  # (N, 3) of the prop
    rise: float  # metres, of the grip

    def poses(self, shares: Array) -> Array:
        """Return the prop's (T, 4, 4) poses at (T,) shares of the way up. Its lowest point stays down."""
        outline, grip = transform(self.rest, self.outline), transform(self.rest, self.fist.centre[None])[0]
        far = outline[length((outline - grip)[:, :2]).argmax()]
        angle = min(self.rise / float(length((far - grip)[:2])), MOST_TILT)
        turns = Rotation.from_rotvec(shares[:, None] * angle * unit(np.cross(UP, far - grip))).as_matrix()
        tilts = rigid(turns, far - turns @ far)
        tilts[:, 2, 3] += outline[:, 2].min() - transform(tilts, outline)[..., 2].min(axis=1)
        return tilts @ self.rest

    @property
    def raised(self) -> Array:
        return np.asarray(self.poses(np.ones(1))[0])

    def up(self, builder: MotionBuilder) -> None:
        """Add the scoop to a builder whose hand has the pinch."""
        seconds = SECONDS / max(builder.pace, 1.0) ** 0.5
        start = builder.move_prop(lambda time, _: self.poses(ease(time, 0, RISEN_AT)), seconds, OVERLAP)
        builder.slide(self.side, self.path, start + CURLS_FROM * seconds, (1 - CURLS_FROM) * seconds - 1e-6, self.fist)
        builder.beat("lift", self.side, start + CURLS_FROM * seconds)

    def down(self, builder: MotionBuilder) -> None:
        """Add the scoop backwards, to a builder whose prop is `raised`."""
        start = builder.move_prop(lambda time, _: self.poses(ease(1 - time, 0, RISEN_AT)), SECONDS)
        builder.slide(self.side, backwards(self.path), start, (1 - CURLS_FROM) * SECONDS, self.pinch)


def _pinches(builder: MotionBuilder, side: Side, hold: Hold, fist: Grasp, rest: Array) -> Iterator[Grasp]:
    """Yield grasps of the resting prop that are like a fist but for its fingers, which end at the table."""
    workspace, body, wrist = builder.workspace, builder.bodies[side], fist.posture.rotation[0]
    if hold.style is IN_LOOPS:
        return drawn_out(builder.shape, body, fist, replace(builder.surroundings(side), prop_pose=rest))
    prop, handle, arm = builder.shape, hold.handle, workspace.arm(side)

    def effort(postures: Posture) -> Array:
        held = postures.moved(rest)
        return arm.discomfort(held.rotation, held.position) / 2

    mirrored = wrist * [body.model.handedness, 1, 1]
    objective = replace(
        hold.objective(prop, np.zeros((0, 3))),
        grips=PINCHES,
        slack=SLACK,
        aims=tuple(Aim(way, mirrored @ way, KEEPS_TO_FIST) for way in (FINGERWARD, THUMBWARD)),
        effort=effort,
    )
    offsets = prop.points - handle.centre
    section = offsets[np.argsort(length(offsets) + 2 * np.abs(offsets @ handle.axis))[: len(offsets) // 100]]
    width = max(float(np.ptp(section @ unit(np.cross(rest[2, :3], handle.axis)))), 2 * handle.radius)
    wrists = Rotation.from_rotvec(ROLLS[:, None] * handle.axis).as_matrix() @ wrist
    builder.work["search"] += 1
    surroundings = replace(builder.surroundings(side), prop_pose=rest)
    return search_at(prop, body, objective, surroundings, builder.rng, wrists, np.full(len(wrists), width))


def _route(pinch: Grasp, fist: Grasp, room: Array, time: Array) -> Posture:
    share = progress(time)
    return offset(direct_route(pinch, fist)(share), bump(share)[:, None] * np.r_[np.zeros(6), room])


def _curlings(
    builder: MotionBuilder, side: Side, pinches: list[Grasp], fist: Grasp
) -> Iterator[tuple[Grasp, HandPath]]:
    """Yield some pinches, each with the fingers' way from it into a fist over the prop's surface."""
    prop, body, times = builder.shape, builder.bodies[side], np.linspace(0, 1, NODES)
    in_the_air = replace(builder.surroundings(side), table_height=None, obstacles=())
    ways = [(pinch, partial(_route, pinch, fist, room)) for pinch in pinches for room in MAKING_ROOM]
    spheres = body.bulk.centres(linkage_of(body.model).transforms(Posture.join([route(times) for _, route in ways])))
    blockage = (body.bulk.radii - prop.field(spheres)[0]).reshape(len(ways), -1).clip(0)
    costs = (blockage.max(axis=1) + length(blockage) / NODES) / BLOCKAGE_SCALE + [pinch.cost for pinch, _ in ways]
    for pinch, route in (ways[number] for number in np.argsort(costs)[:TRIED_WAYS]):
        shares = progress(times)[:, None]
        path = on_surface(prop, body, in_the_air, route, pinch.pads * (1 - shares) ** 3 + fist.pads * shares**3)
        if is_sound(prop, body, in_the_air, path, FRAMES):
            yield pinch, path


def scoops(builder: MotionBuilder, side: Side, hold: Hold, fist: Grasp, rest: Array) -> Iterator[Scoop]:
    """Yield ways into a fist, for a prop that lies in a (4, 4) pose."""
    body, outline = builder.bodies[side], builder.shape.outline
    support = transform(rest, outline)[:, 2].min()
    pinches = list(islice(_pinches(builder, side, hold, fist, rest), TRIED_PINCHES))
    for pinch, path in _curlings(builder, side, pinches, fist) if pinches else ():
        curled = path(np.clip((_SHARES - CURLS_FROM) / (1 - CURLS_FROM), 0, 1))
        spheres = body.bulk.centres(linkage_of(body.model).transforms(curled))
        for rise in RISES:
            scoop = Scoop(side, pinch, fist, path, rest, outline, float(rise))
            heights = transform(scoop.poses(ease(_SHARES, 0, RISEN_AT)), spheres)[..., 2] - body.bulk.radii - support
            lowest = heights.min(axis=1)
            if lowest.min() > min(lowest[0], 0) - TABLE_GIVE and lowest[-1] > TABLE_ROOM:
                yield scoop
                break
