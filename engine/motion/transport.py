"""The prop's way from one pose to another: an arc, over the table and round what is in the way."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import UP, Array, length, rigid, transform
from ..grasp.surroundings import distance_to_spheres
from ..hand.skeleton import Side
from ..maths.easing import PEAK_AT, arrive, bump, ease
from ..plan.workspace import Workspace
from ..scene.performer import Performer
from ..scene.world import World

ROOM = 0.008  # left between the prop and what it passes
SKIN_GIVE = 0.002  # how far a face or a chest gives way
JUDGED_POSES = 25  # of a path, evenly spaced in time
# By metre of travel, but the second in metres. People carry a cup to the lips straight, give or take BOW_NOISE.
BOW_UP, BOW_UP_BETWEEN_RESTS, BOW_OUT, BOW_NOISE = 0.12, 0.04, 0.02, 0.035
# Ways round an obstacle, in metres: bulges as (up, sideways, towards the performer), and heights above the higher end.
BULGES = np.array(
    [
        *((up, 0, 0) for up in (0.03, 0.07)),
        *((up, 0, back) for up, back in ((0.0, 0.06), (0.05, 0.12), (-0.05, 0.1), (0.2, 0.25))),
        *((up, side * way, 0) for up, side in ((0.02, 0.08), (0.05, 0.15), (0.1, 0.25)) for way in (1, -1)),
    ]
)
CRESTS = (0.0, 0.03, 0.06, 0.1, 0.14, 0.19, 0.25, 0.33)
STEEPNESS = (0.16, 0.3)  # the share of the time for which the prop only rises, and likewise only sinks
# A prop that rises or sinks by more metres than this may pass a shelf's edge: (sideways, towards the performer).
SHELF_RISE, SHELF_BULGES = (
    0.2,
    np.array([(side, back) for side in (0, 0.16, -0.16) for back in (0.08, 0.13, 0.18, 0.24, 0.33)]),
)
SHELF_CRESTS = (0.045, 0.08)  # metres by which it is then lifted off the shelf
SHELF_SWAYS = np.radians([0, 22, 42])  # by which it then tips towards the performer, whose forearm is upright
SCRAPING_COST = 20.0  # metres of path for each by which it is lifted less than the first of those crests
FACE_ROOM, FACE_COST = 0.3, 5.0  # adult metres from the middle of the head, and likewise for each that is lacking
SWAY_COST = 0.2  # metres of path that a radian of that is as bad as
EASY_STRAIN, STRAIN_COST = 0.8, 4.0  # the share of an arm's range past which a whole range is as bad as so many metres
STEEP_COST = 0.15  # metres of path that a steepness of 1 is as bad as
TABLE_GIVE = 0.001  # metres that a hand's spheres may sink into the table
NEAR_START, NEAR_END = 0.25, 0.75  # shares of the time before and after which a path may be as deep as that end is
DEPTH_TOLERANCE = 2e-4  # metres more that it may be anywhere
LONGEST_DETOUR = 3  # times the plain way's length, past which a detour takes no longer

# The shape of a glide. Moments and durations are shares of its time.
OVERSHOOT, MOST_OVERSHOOT = 0.005, 0.03  # metres by which it passes its end, and the most as a share of its travel
LIFT_OFF, TOUCH_DOWN = 0.07, 0.14  # for how long it does not travel across as it leaves its support, and as it lands
TOP_AT = 0.5  # when it is highest, if it both rises to a crest and sinks
RISEN_AT, SINKS_AT = 0.7, 0.3  # when the rise ends if it only rises, and the descent begins if it only sinks
TURN_LAG, LIFT_OFF_LAG = 0.04, 0.08  # before the turn begins, and how much more if the prop leaves its support
LANDING_LEAD = 0.2  # by which the turn ends before a landing


@dataclass(frozen=True, eq=False)
class Glide:
    """A move between two poses, as the path of a segment."""

    start: Array
    end: Array
    pivot: Array  # the prop's point that follows the arc
    turn: Array | None = None  # a rotation vector; None is the short way round
    bulge: Array | float = 0.0  # of the arc, half way
    leaves: bool = False  # its support, straight upwards
    lands: bool = False  # straight downwards, with no overshoot
    turning: Callable[[Array], Array] | None = None  # the timing of the turn, where it must match another move's
    crest: float | None = None  # it first rises to this height above its higher end, and comes down last
    steepness: float = 0.0  # as in STEEPNESS
    peak_at: float = PEAK_AT  # the share of the time at which it is fastest
    sway: Array | None = None  # a rotation vector that it has half way, and not at either end
    final_speed: float = 0.0  # with which it lands, as a share of its mean speed
    clock: Callable[[Array], Array] | None = None  # a manner's: from shares of the time to those that the rest go by

    @property
    def shift(self) -> Array:
        return (transform(self.end, self.pivot[None]) - transform(self.start, self.pivot[None]))[0]

    def __call__(self, time: Array, poses: Array) -> Array:
        shift, turn, time = self.shift, self.turn, self.clock(time) if self.clock else time
        if turn is None:
            turn = Rotation.from_matrix(self.end[:3, :3] @ self.start[:3, :3].T).as_rotvec()
        overshoot = 0.0 if self.lands else min(MOST_OVERSHOOT, OVERSHOOT / (float(length(shift)) + 1e-6))
        first, last = LIFT_OFF * self.leaves, 1 - TOUCH_DOWN * self.lands
        progress = partial(arrive, peak_at=self.peak_at, final_speed=self.final_speed)
        gone, height = progress(time), shift[2] * progress(time, overshoot)
        if self.crest is not None:
            up, down = self.crest + max(shift[2], 0), self.crest + max(-shift[2], 0)
            first, last = self.steepness * (up > 0), 1 - self.steepness * (down > 0)
            risen, sinks = TOP_AT if down else RISEN_AT, TOP_AT if up else SINKS_AT
            height = up * arrive(time / risen) - down * progress((time - sinks) / (1 - sinks))
        across = arrive((time - first) / (last - first), overshoot, self.peak_at)
        moved = np.c_[across * shift[0], across * shift[1], height] + (4 * gone * (1 - gone))[:, None] * self.bulge
        # The turn trails the travel a little, as a wrist trails its arm.
        turned = (
            self.turning(time)
            if self.turning
            else ease(time, TURN_LAG + LIFT_OFF_LAG * self.leaves, 1 - LANDING_LEAD * self.lands)
        )
        rotation = Rotation.from_rotvec(turned[:, None] * turn).as_matrix() @ poses[:, :3, :3]
        if self.sway is not None:
            rotation = Rotation.from_rotvec(bump(ease(time))[:, None] * self.sway).as_matrix() @ rotation
        return rigid(rotation, transform(poses, self.pivot[None])[:, 0] + moved - rotation @ self.pivot)


@dataclass(frozen=True, eq=False)
class Load:
    """The prop with the hands on it, and all that they could run into."""

    workspace: Workspace
    riders: tuple[Array, Array]  # centres and radii of the holding hands' spheres, in the prop's space
    bystanders: tuple[Array, Array]  # of the free hands', in the world
    time: float = 0.0  # at which the obstacles are taken, unless others are given
    idle: tuple[Side, ...] = ()  # hands that earlier activities still move

    def intrusion(self, poses: Array, times: Array | None = None, room: float = ROOM, in_a_row: bool = False) -> Array:
        """Return (T,) how far it is into something in each pose, counting the `room` that it should leave."""
        return self.depths(poses, *self.worlds(self.time if times is None else times), room, in_a_row)

    def worlds(self, times: Array | float) -> tuple[World, World]:
        """Return what the hands and what the prop must keep out of."""
        workspace, hands = self.workspace, sum((self.workspace.idle(side, times) for side in self.idle), World())
        return workspace.obstacles(times) + hands, workspace.barriers(times) + hands

    def depths(
        self, poses: Array, obstacles: World, barriers: World, room: float = ROOM, in_a_row: bool = False
    ) -> Array:
        """Return the `intrusion` into the hands' obstacles and the prop's barriers. Poses `in_a_row` are a path."""
        workspace, (spheres, radii), prop = self.workspace, self.riders, self.workspace.prop
        centres, points = transform(poses, spheres), transform(poses, np.r_[prop.outline, prop.points[::100]])
        depths = [np.zeros(len(poses)), workspace.bodies.overlap(points, 0.0)[0] - SKIN_GIVE]
        if (table := workspace.table_height) is not None:
            depths.append(table - points[..., 2].min(axis=1))
        if len(radii) and table is not None:
            depths.append(table - TABLE_GIVE - (centres[..., 2] - radii).min(axis=1))
        if len(radii):
            padded = radii + workspace.performer.hand_padding
            depths += [obstacles.overlap(centres, padded)[0], workspace.bodies.overlap(centres, padded)[0] - SKIN_GIVE]
        depths.append(barriers.overlap(points, room)[0])
        for crossing in barriers.swept(points) if in_a_row else ():  # a thin wall can lie between two poses
            np.maximum.at(depths[-1], crossing.frames + (crossing.frames == 0), 2 * ROOM)
        if len(self.bystanders[0]):
            others = transform(np.linalg.inv(poses), self.bystanders[0])
            gaps = np.minimum(prop.field(others)[0], distance_to_spheres(spheres[::2], radii[::2])(others)[0])
            depths.append((ROOM + self.bystanders[1] - gaps).max(axis=1))
        return np.max(depths, axis=0)


def cleared(
    load: Load, glide: Glide, before: Array, times: Array, rng: np.random.Generator, strain: Callable[[Array], Array]
) -> tuple[Glide, float]:
    """Return the shortest way that is clear, and the factor by which it takes longer than the plain one.

    `before` is where the prop would be without it, at evenly spaced `times`. `strain` gives the share of its range that
    an arm uses, with the prop in (..., 4, 4) poses.
    """
    shift, forward = glide.shift, load.workspace.performer.forward
    sideways, shares = np.cross(UP, forward), np.linspace(0, 1, len(before))
    # Things swing about the elbow, so they bow upwards when they travel and outwards when they rise.
    level = max(length(shift[:2]) - abs(shift[2]), 0)
    bow = (BOW_UP * level + BOW_UP_BETWEEN_RESTS * (glide.leaves and glide.lands)) * UP
    bow += BOW_OUT * abs(shift[2]) * forward + length(shift) * rng.normal(0, BOW_NOISE, 2) @ [sideways, forward]
    (obstacles, barriers), ends = load.worlds(times), np.array([0, -1])
    unavoidable = load.depths(np.array([before[0], glide.end]), obstacles.at(ends), barriers.at(ends))
    allowed = np.maximum(unavoidable[0] * (shares < NEAR_START), unavoidable[1] * (shares > NEAR_END)) + DEPTH_TOLERANCE

    def excess(poses: Array, frames: Array) -> Array:
        return np.maximum(
            load.depths(poses[frames], obstacles.at(frames), barriers.at(frames), in_a_row=len(frames) == len(before))
            - allowed[frames],
            0,
        )

    plain, everywhere = replace(glide, bulge=bow), np.arange(len(before))
    if not (misses := excess(plain(shares, before), everywhere)).any():
        return plain, 1.0
    ways = [plain, *(replace(glide, bulge=bow + bulge) for bulge in BULGES @ np.array([UP, sideways, -forward]))]
    ways += [replace(glide, crest=crest, steepness=steepness) for crest in CRESTS for steepness in STEEPNESS]
    if passes_a_shelf := abs(shift[2]) > SHELF_RISE:
        rounds = SHELF_BULGES @ np.array([sideways, -forward])
        ways += [
            replace(glide, bulge=bulge, crest=crest, steepness=STEEPNESS[0], sway=-sway * sideways)
            for bulge, crest, sway in product(rounds, SHELF_CRESTS, SHELF_SWAYS[: 1 if load.workspace.cargo else None])
        ]
    paths = np.array([way(shares, before) for way in ways])
    lengths = length(np.diff(transform(paths, glide.pivot[None])[..., 0, :], axis=1)).sum(axis=1)
    best, least, tight = 0, misses.sum(), {int(misses.argmax())}
    costs = lengths + [
        STEEP_COST * way.steepness + SWAY_COST * np.linalg.norm(0 if way.sway is None else way.sway) for way in ways
    ]
    if passes_a_shelf:
        costs += _shelf_costs(load.workspace.performer, glide, paths, strain)
    for number in 1 + np.argsort(costs[1:]):
        # A way is first tried where earlier ones failed, which rules most of them out at little cost.
        if excess(paths[number], np.array(sorted(tight))).sum() >= least:
            continue
        misses = excess(paths[number], everywhere)
        tight.add(int(misses.argmax()))
        if misses.sum() < least:
            best, least = number, misses.sum()
        if least == 0:
            break
    return ways[best], float(np.clip(lengths[best] / max(lengths[0], 1e-6), 1, LONGEST_DETOUR) ** 0.5) * (
        1 + ways[best].steepness / 2
    )


def _shelf_costs(performer: Performer, glide: Glide, paths: Array, strain: Callable[[Array], Array]) -> Array:
    """Return the (N,) costs, in metres of path, of (N, T, 4, 4) ways that scrape, pass the face or strain an arm."""
    places = transform(paths, glide.pivot[None])[..., 0, :]
    rises, from_head = places[..., 2].max(axis=1) - places[:, 0, 2], length(places - performer.landmark("head"))
    return (
        SCRAPING_COST * glide.leaves * np.maximum(SHELF_CRESTS[0] - rises, 0)
        + FACE_COST * np.maximum(FACE_ROOM - from_head.min(axis=1) / performer.size, 0)
        + STRAIN_COST * np.maximum(strain(paths[:, ::2]).max(axis=1) - EASY_STRAIN, 0)
    )
