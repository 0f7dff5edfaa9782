"""Secondary motion over a whole shot: a hold drifts and breathes, a load sags, and idle fingers trail the wrist.

It is laid over the planned motion, as far as there is room at each moment, so planning never has to allow for it.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.spatial.transform import Rotation

from ..arrays import UP, Array, dot, length, rigid, transform, unit
from ..grasp.objective import PALMWARD
from ..hand.joints import FINGER_OF, LOWER, UPPER, Posture, linkage_of, uniform_degrees
from ..hand.probes import HandBody, Probes
from ..hand.touch_grips import TOUCH_GRIPS
from ..maths.easing import ease
from ..maths.waves import smoothed_below, sprung, wander
from ..scene.obstacles import box_around
from ..scene.prop import Prop
from ..scene.scene import HandId, Scene
from ..scene.world import Spheres, World
from .durations import heaviness
from .motion import Holding, Motion
from .unrest import Restlessness

RATE = 15.0  # samples a second at which it is worked out
WARM_UP, LOOK_AHEAD = 3.0, 1.0  # seconds before and after a moment that bear on it
FADE_IN = 0.5  # seconds from a clip's first frame, which is as the scene has it
IDLE_CURL = uniform_degrees((0, 0.9, 1, 0.6), (0, 0, 0, 0.5, 0.8))  # how the hinges share one degree of a digit's bend
FIST_SHARES = np.array([1, 1, 1, 1, 0.15])  # of a manner's bend, in the order of FINGERS: the thumb stays outside
OUTLINE_POINTS, HAND_STRIDE = 20, 4  # about so many points of a prop, and every so many of a hand's, measure the room
LEAST_LOAD = 0.05  # the heaviness under which a sag could not be seen
KNOT_TOLERANCE = 1e-4  # metres by which two digits that press on each other may come nearer


@dataclass(frozen=True)
class HoldSettings:
    """How a prop moves in hands that mean to keep it still. Lengths are at the scale of a real hand."""

    drift: float = 0.0022  # metres, as a standard deviation along each axis
    turn: float = np.radians(0.6)  # likewise, about the wrist
    periods: tuple[float, float] = (1.6, 5.0)  # seconds
    breath: float = 0.002  # metres up and down
    breath_periods: tuple[float, float] = (3.4, 4.4)  # seconds
    room: tuple[float, float] = (0.004, 0.035)  # metres from anything, between which the drift fades in
    on_the_face: float = 0.15  # the share of the drift that is left against a body, which gives
    fade: float = 0.12  # seconds over which a change of room is blurred
    sag: float = 0.028  # metres that a crushing load sinks once it has been raised
    sag_spring: tuple[float, float] = (0.45, 0.75)  # hertz, and the ratio to critical damping
    droop: float = np.radians(9)  # by which it bends the wrist down
    droop_spring: tuple[float, float] = (1.5, 0.45)
    droop_gravity: float = 4.0  # m/s² of the wrist's acceleration that bend it as much again
    full_lever: float = 0.06  # level metres from the wrist to the load, from which it droops in full
    load_room: tuple[float, float] = (0.01, 0.12)  # as `room`, for the sag and the droop, and a manner's sway
    long_prop: float = 0.16  # metres from the wrist, past which a prop is turned less by a manner


@dataclass(frozen=True)
class FingerSettings:
    """How digits that touch nothing move. Angles are degrees of IDLE_CURL."""

    breath: float = 1.5  # as a standard deviation, of which the digits share the most
    own_share: float = 0.45  # that each digit has to itself
    periods: tuple[float, float] = (1.8, 4.5)  # seconds
    trail: float = 3.0  # for each m/s² of the wrist's acceleration
    spring: tuple[float, float] = (2.4, 0.5)  # hertz, and the ratio to critical damping
    looseness: tuple[float, ...] = (0.7, 0.85, 1.15, 1.0, 0.6)  # factors on the trail, in the order of FINGERS
    tension: float = 2.0  # by which they bend while the hand bears a prop
    heavy_tension: float = 6.0  # more, for a crushing one
    tension_spring: tuple[float, float] = (1.2, 0.9)
    most: float = 7.0  # of all that together
    room: tuple[float, float] = (0.005, 0.019)  # metres from anything, between which it fades in
    fist_room: tuple[float, float] = (0.02, 0.08)  # as `room`, for what a manner adds
    fade: float = 0.1  # seconds over which a change of room is blurred


HOLD, FINGERS = HoldSettings(), FingerSettings()


@dataclass(frozen=True, eq=False)
class Life:
    """The secondary motion of a stretch of a shot, as functions of the clip's seconds."""

    sways: dict[
        Prop, PchipInterpolator
    ]  # of a rotation vector, a shift and the point that it turns about, as 9 columns
    curls: dict[HandId, PchipInterpolator]  # of five digits' bends, in degrees of IDLE_CURL
    strays: dict[HandId, PchipInterpolator]  # of an empty hand's rotation vector and shift, as 6 columns

    def over(self, motion: Motion) -> Motion:
        """Return a motion with this added. Whatever holds a prop, belongs to it or rests on it goes with it."""
        times, poses, hands = motion.times, dict(motion.poses), dict(motion.hands)
        for prop, spline in self.sways.items():
            turns, shifts, pivots = np.split(spline(times), 3, axis=1)
            rotations = Rotation.from_rotvec(turns).as_matrix()
            sway = rigid(rotations, pivots + shifts - (rotations @ pivots[..., None])[..., 0])
            for rider, rides in _riders(motion, prop).items():
                poses[rider] = np.where(rides[:, None, None], sway @ poses[rider], poses[rider])
            for hand, holds in _holders(motion, prop).items():
                hands[hand] = hands[hand].moved(sway).where(holds, hands[hand])
        for hand, spline in self.strays.items():
            turns, shifts = np.split(spline(times), 2, axis=1)
            rotations = Rotation.from_rotvec(turns).as_matrix() @ hands[hand].rotation
            hands[hand] = replace(hands[hand], rotation=rotations, position=hands[hand].position + shifts)
        for hand, spline in self.curls.items():
            hands[hand] = _curled(hands[hand], spline(times))
        return replace(motion, poses=poses, hands=hands)


def life_of(scene: Scene, planned: Callable[[Array], Motion], first: float, last: float, seed: int) -> Life:
    """Return the secondary motion between two times. `planned` samples the shot without it."""
    frames = np.arange(max(int((first - WARM_UP) * RATE), 0), int((last + LOOK_AHEAD) * RATE))
    shot = _Shot(scene, planned(frames / RATE))
    motion, fade = shot.motion, ease(frames / RATE, 0, FADE_IN)[:, None]
    sways, curls, strays = {}, {}, {}  # a spline that rang would stir a prop at rest, so these are monotone
    for number, prop in enumerate(shot.handled):
        is_free = prop not in motion.given and not prop.is_borne_by_joint
        unrest = Restlessness.of_prop(motion, prop, (seed, 2, number))
        if is_free and (sway := shot.sway(prop, np.random.default_rng([seed, 0, number]), unrest)) is not None:
            sways[prop] = PchipInterpolator(motion.times, np.c_[fade * sway[:, :6], sway[:, 6:]])
    for number, hand in enumerate(motion.hands):
        fist = None
        if unrest := Restlessness.of_hand(motion, hand, (seed, 3, number)):
            stray, fist = shot.stray(hand, unrest)
            strays[hand] = PchipInterpolator(motion.times, fade * stray)
        bends = fade * shot.bends(hand, np.random.default_rng([seed, 1, number]), fist)
        curls[hand] = PchipInterpolator(motion.times, bends)
    return Life(sways, curls, strays)


def _grasps(motion: Motion) -> list[Holding]:
    """Return the holdings but for touches, whose props do not drift with the hand."""
    return [holding for holding in motion.holdings if holding.grip not in TOUCH_GRIPS]


def _holders(motion: Motion, prop: Prop) -> dict[HandId, Array]:
    """Return (T,) flags for each hand that ever holds a prop: whether it does then."""
    found: dict[HandId, Array] = {}
    for holding in (holding for holding in _grasps(motion) if holding.prop is prop):
        found[holding.hand] = found.get(holding.hand, False) | holding.during(motion.times)
    return found


def _riders(motion: Motion, prop: Prop) -> dict[Prop, Array]:
    """Return (T,) flags for a prop, its links and what it ever carries: whether each goes with it then."""
    times, found = motion.times, {prop: np.ones(len(motion.times), bool)}
    for link in (link for link in motion.poses if link.parent is prop):
        found[link] = times < min(
            (holding.start for holding in motion.holdings if holding.prop is link), default=np.inf
        )
    for upper, lower, since, until in motion.cargo:
        if lower is prop:
            found[upper] = found.get(upper, False) | ((times >= since) & (times < until))
    return found


def _curled(posture: Posture, bends: Array) -> Posture:
    """Return (T,) postures with their digits bent by (T, 5) degrees more, within the joints' limits."""
    angles = posture.angles + bends[:, FINGER_OF] * IDLE_CURL
    return replace(
        posture, angles=np.clip(angles, np.minimum(LOWER, posture.angles), np.maximum(UPPER, posture.angles))
    )


def _digits_of(probes: Probes) -> Array:
    """Return (5, N) flags: whether bending each digit moves each probe."""
    moves = probes.moved_by[:, 6:] * (IDLE_CURL > 0) > 0.5
    return np.array([moves[:, digit == FINGER_OF].any(axis=1) for digit in range(5)])


def _crowding(body: HandBody, posture: Posture) -> Array:
    """Return the (T, N) metres by which each of a hand's knots is in another."""
    centres = body.knots.centres(linkage_of(body.model).transforms(posture)) - posture.position[:, None]
    squares = dot(centres, centres)
    distances = np.sqrt(np.abs(squares[:, :, None] + squares[:, None] - 2 * centres @ centres.swapaxes(1, 2)))
    return np.maximum(body.knot_gaps - distances, 0).max(axis=2)


def _acceleration(points: Array) -> Array:
    """Return the (T, 3) acceleration of (T, 3) points at RATE."""
    return np.pad(np.diff(points, 2, axis=0), ((1, 1), (0, 0))) * RATE**2


class _Shot:
    """The planned motion at RATE, and the room that it leaves. Lengths are the user's metres unless they are gaps."""

    def __init__(self, scene: Scene, motion: Motion) -> None:
        self.scene, self.motion = scene, motion
        self.handled = list(dict.fromkeys(holding.prop for holding in _grasps(motion)))
        self.spheres: dict[HandId, Spheres] = {}
        for hand, posture in (motion.hands | motion.bystanders).items():
            body, scale = scene.hands[hand.side], scene.scale_of(hand.performer)
            transforms = linkage_of(body.model).transforms(replace(posture, position=posture.position / scale))
            self.spheres[hand] = Spheres(("a hand",), scale * body.bulk.centres(transforms), scale * body.bulk.radii)
        self.bodies = scene.bodies(motion.times)
        self.loads = {hand: np.zeros(len(motion.times)) for hand in motion.hands}  # degrees of tension, from `sway`

    def _gaps(self, points: Array, radii: Array | float, within: float, props: list[Prop], wanted: Array) -> Array:
        """Return the (T, N) gaps of spheres to the table, the scenery and all props but some, as `_distances`."""
        table, reach = self.scene.table_height, within + float(np.max(radii))
        world = self.scene.still(box_around(points, reach)) + self.scene.movable(self.motion.poses, props)
        heights = np.inf if table is None else points[..., 2] - table
        return np.minimum(_distances(world, points, reach, wanted), heights) - radii

    def _gaps_to(self, prop: Prop, scale: float, points: Array, radii: Array, within: float) -> Array:
        """Return the (T, N) gaps of spheres to a prop, exact up to `within`."""
        shape = prop.shape(scale)
        local = transform(prop.to_own(scale) @ np.linalg.inv(self.motion.poses[prop]), points)
        distances = length(local - np.clip(local, *shape.bounds))
        near = scale * distances < within + radii
        distances[near] = np.maximum(shape.field(local[near])[0], distances[near])
        return np.asarray(scale * distances - radii)

    def _room(self, prop: Prop, scale: float, holders: dict[HandId, Array], within: float) -> tuple[Array, Array]:
        """Return the (T,) gaps of a prop and the hands on it to everything else, and those to the performers.

        They are exact up to `within`, while it is held.
        """
        motion, shape, held = self.motion, prop.shape(scale), np.any(list(holders.values()), axis=0)
        own = np.r_[
            shape.outline[:: len(shape.outline) // OUTLINE_POINTS + 1],
            shape.points[:: len(shape.points) // OUTLINE_POINTS],
        ]
        outline = transform(motion.poses[prop], prop.origin + scale * own)
        hands = [
            np.where(holds[:, None, None], self.spheres[hand].centres[:, ::HAND_STRIDE], outline[:, :1])
            for hand, holds in holders.items()
        ]
        radii = np.concatenate([np.zeros(len(own)), *(self.spheres[hand].radii[::HAND_STRIDE] for hand in holders)])
        points = np.concatenate([outline, *hands], axis=1)
        riders = _riders(motion, prop)
        gaps = self._gaps(points, radii, scale * within, list(riders), held).min(axis=1)
        reach, held = scale * within + radii.max(), held & (gaps > scale * HOLD.room[0])
        for hand, spheres in self.spheres.items():  # the few points of a long prop could miss a hand, so ask its field
            if (loose := held & ~np.asarray(holders.get(hand, False))).any():
                to_prop = self._gaps_to(prop, scale, spheres.centres, spheres.radii, scale * within).min(axis=1)
                to_hands = _distances(World((spheres,)), points[:, len(own) :], reach, loose) - radii[len(own) :]
                gaps = np.where(loose, np.min([gaps, to_prop, to_hands.min(axis=1)], axis=0), gaps)
        for rider, rides in riders.items():
            if not rides.all():
                world = self.scene.movable(motion.poses, [other for other in motion.poses if other is not rider])
                gaps = np.minimum(gaps, (_distances(world, points, reach, held & ~rides) - radii).min(axis=1))
        return gaps / scale, (_distances(self.bodies, points, reach, held) - radii).min(axis=1) / scale

    def sway(self, prop: Prop, rng: np.random.Generator, unrest: Restlessness) -> Array | None:
        """Return a held prop's (T, 9) drift and sag, as in `Life.sways`, or None if it has none."""
        motion, holders = self.motion, _holders(self.motion, prop)
        times, scale = motion.times, self.scene.scale_of(next(iter(holders)).performer)
        counts = np.sum(list(holders.values()), axis=0)
        if not np.any(counts):
            return None
        shares = np.array([heaviness(prop.mass(scale), count, False) for count in range(len(holders) + 1)])
        shares *= shares > LEAST_LOAD
        gaps, to_bodies = self._room(prop, scale, holders, (HOLD.load_room if shares.any() or unrest else HOLD.room)[1])
        gaps = np.where(counts, gaps, 0)
        is_lifted = np.maximum.accumulate(gaps < HOLD.room[1]) | (times[0] > 0)  # else it sags already
        wrists = sum(holds[:, None] * motion.hands[hand].position for hand, holds in holders.items())
        centres = transform(motion.poses[prop], prop.origin + scale * prop.shape(scale).centroid[None])[:, 0]
        wrists = np.where(counts[:, None], wrists / np.maximum(counts, 1)[:, None], centres)

        free = ease(gaps, *HOLD.room) * np.maximum(ease(to_bodies, *HOLD.room), HOLD.on_the_face)
        drift = wander(rng, times, 6, HOLD.periods) * np.repeat([HOLD.turn, HOLD.drift], 3)
        drift[:, 5] += HOLD.breath * np.sin(2 * np.pi * (times / rng.uniform(*HOLD.breath_periods) + rng.random()))
        free = smoothed_below(free, HOLD.fade * RATE)
        drift *= (free * np.maximum(1 - unrest.of(lambda each: each.steadiness), 0))[:, None]

        borne, load = ease(gaps, *HOLD.room), shares[counts] * is_lifted
        for hand, holds in holders.items():
            self.loads[hand] += holds * borne * (FINGERS.tension + FINGERS.heavy_tension * load)
        room = smoothed_below(ease(np.minimum(gaps, to_bodies), *HOLD.load_room), HOLD.fade * RATE)
        levers = np.cross(UP, centres - wrists) / scale
        pull = load * borne * (1 + _acceleration(centres)[:, 2] / scale / HOLD.droop_gravity).clip(0, 2)
        droop = HOLD.droop * ease(length(levers), 0, HOLD.full_lever) * sprung(pull, RATE, *HOLD.droop_spring)
        drift[:, :3] += (room * droop / np.maximum(counts, 1) ** 2)[:, None] * unit(levers)
        drift[:, 5] -= room * HOLD.sag * sprung(load * room, RATE, *HOLD.sag_spring)
        if unrest:
            radius = length(centres - wrists).max() / scale + length(prop.shape(scale).extents) / 2
            levers = unit(levers) * (ease(length(levers), 0, HOLD.full_lever) / np.maximum(counts, 1) ** 2)[:, None]
            near = smoothed_below(ease(np.minimum(gaps, to_bodies), *HOLD.room), HOLD.fade * RATE)
            drift += unrest.moves(near, room, levers, min(HOLD.long_prop / float(radius), 1))
        return np.c_[drift[:, :3], scale * drift[:, 3:], wrists]

    def stray(self, hand: HandId, unrest: Restlessness) -> tuple[Array, Array]:
        """Return an empty hand's (T, 6) unrest, as in `Life.strays`, and the (T, 5) degrees that its digits add."""
        motion, scale, spheres = self.motion, self.scene.scale_of(hand.performer), self.spheres[hand]
        empty = ~np.any([each.during(motion.times) for each in motion.holdings if each.hand == hand], axis=0)
        points, radii = spheres.centres[:, ::HAND_STRIDE], spheres.radii[::HAND_STRIDE]
        others = self.bodies + World(tuple(each for other, each in self.spheres.items() if other != hand))
        within = scale * HOLD.load_room[1]
        gaps = np.minimum(
            self._gaps(points, radii, within, [], empty),
            _distances(others, points, within + radii.max(), empty) - radii,
        )
        near, wide, fist = (
            smoothed_below(ease(np.where(empty, gaps.min(axis=1), 0) / scale, *room), HOLD.fade * RATE)
            for room in (HOLD.room, HOLD.load_room, FINGERS.fist_room)
        )
        moves = unrest.moves(near, wide, np.cross(UP, unit(points.mean(axis=1) - motion.hands[hand].position)))
        return np.c_[moves[:, :3], scale * moves[:, 3:]], fist[:, None] * unrest.bends()

    def _digit_gaps(self, hand: HandId) -> Array:
        """Return the (T, 5) gaps of a hand's digits to everything but itself."""
        scene, scale, spheres = self.scene, self.scene.scale_of(hand.performer), self.spheres[hand]
        digits = _digits_of(scene.hands[hand.side].bulk)
        moved = digits.any(axis=0)
        points, radii, within = spheres.centres[:, moved], spheres.radii[moved], scale * FINGERS.room[1]
        own = list(dict.fromkeys(each.prop for each in _grasps(self.motion) if each.hand.performer == hand.performer))
        others = self.bodies + World(tuple(each for other, each in self.spheres.items() if other != hand))
        gaps = np.full(points.shape[:-1], np.inf)
        for each in (each for each in self.motion.holdings if each.hand == hand and each.grip in TOUCH_GRIPS):
            gaps[each.during(self.motion.times)] = 0  # a touch shapes every finger itself
        for prop in own:
            gaps = np.minimum(gaps, self._gaps_to(prop, scale, points, radii, within))
        # A frame in which every digit is on a prop needs no more.
        idle = np.any([gaps[:, flags[moved]].min(axis=1) > scale * FINGERS.room[0] for flags in digits], axis=0)
        gaps = np.minimum(gaps, self._gaps(points, radii, within, own, idle))
        gaps = np.minimum(gaps, _distances(others, points, within + radii.max(), idle) - radii)
        return np.stack([gaps[:, flags[moved]].min(axis=1) for flags in digits], axis=1) / scale

    def bends(self, hand: HandId, rng: np.random.Generator, manner: Array | None) -> Array:
        """Return the (T, 5) degrees by which a hand's digits bend, with a `manner`'s. Call it after every `sway`."""
        body, posture = self.scene.hands[hand.side], self.motion.hands[hand]
        waves = FINGERS.breath * wander(rng, self.motion.times, 6, FINGERS.periods)
        bends = np.sqrt(1 - FINGERS.own_share**2) * waves[:, :1] + FINGERS.own_share * waves[:, 1:]
        # Fingers are left behind by a wrist that speeds up towards its palm, and so straighten.
        acceleration = _acceleration(posture.position) / self.scene.scale_of(hand.performer)
        trail = -FINGERS.trail * sprung(dot(acceleration, posture.rotation @ PALMWARD), RATE, *FINGERS.spring)
        bends += trail[:, None] * FINGERS.looseness + sprung(self.loads[hand], RATE, *FINGERS.tension_spring)[:, None]
        bends = FINGERS.most * np.tanh(bends / FINGERS.most)
        if manner is not None:
            bends += manner * FIST_SHARES
        room, digits = ease(self._digit_gaps(hand), *FINGERS.room), _digits_of(body.knots)
        allowed = _crowding(body, posture) + KNOT_TOLERANCE
        for _ in range(2):  # a digit that is held back may then be in its neighbour's way
            tried = bends * smoothed_below(room, FINGERS.fade * RATE)
            crowded = _crowding(body, _curled(posture, tried)) > allowed
            if not crowded.any():
                return tried
            room = room * ~(crowded[:, None] & digits).any(axis=2)
        return bends * smoothed_below(room, FINGERS.fade * RATE)


def _distances(world: World, points: Array, within: float, wanted: Array) -> Array:
    """Return the (T, N) distances of points to a world, exact up to `within` in the (T,) `wanted` frames.

    They are infinite in the other frames, and where nothing comes that near.
    """
    distances, frames = np.full(points.shape[:-1], np.inf), np.flatnonzero(wanted)
    middles = points[frames].mean(axis=1, keepdims=True)
    reach = length(points[frames] - middles).max(axis=1) + within
    for member in world.at(frames).members if len(frames) else ():
        near = np.flatnonzero(World((member,)).closest(middles, float(reach.max()))[0][:, 0] < reach)
        if len(near):
            gaps = World((member.at(near),)).closest(points[frames[near]], within)[0]
            distances[frames[near]] = np.minimum(distances[frames[near]], gaps)
    return distances
