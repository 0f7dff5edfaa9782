"""How a character carries itself: the whole-body problem of a shot, and the motions of the bones that it gives."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.ndimage import gaussian_filter1d

from ..arrays import UP, Array, Distance, frame, length, rigid, transform, unit
from ..hand.skeleton import Side
from ..maths.easing import ease
from ..maths.smoothing import smoothed_keeping_peaks
from ..scene.acting import Acting
from ..scene.blocking import RISE, Legs, carriage_of, footing_of, in_world, nodding_of
from .arm import trunk_twist
from .bones import Poses, rotation_of
from .footsteps import Gait
from .gaze import Attention, eye_turns, head_turns
from .legs import Foot, leg_motions, plant_feet
from .posed_body import PosedBody
from .scenery import Scenery
from .standing import DEEPEST_BOW
from .turns import about, mixed
from .whole_body import (
    BACK,
    CHEST,
    HEAD,
    HIPS,
    NECK,
    SHIFT,
    SKULL,
    Marks,
    PostureProblem,
    Reach,
    Support,
    segment_motions,
)

RATE = 15.0  # moments a second at which the body is solved
LEADS = 0.1  # seconds by which the trunk anticipates a wrist
TWIST_SMOOTHING = 0.2  # seconds
HIPS_TWIST = 0.3  # the share of a twist that the hips take, if they may
BOWS, HIPS_BOW = 0.65, 0.62  # the power of a crouch's depth with which the trunk bows, and the hips' share of that
SOFT_KNEES, STRAIGHTEST_LEG = 0.009, 0.993  # adult metres that the hips settle by, and the share of a leg's length
# The shares of a body's weight, after Winter: each leg's upper part and the pelvis, the belly, the chest and the head.
HIP_MASS, BELLY_MASS, CHEST_MASS, HEAD_MASS = 0.165, 0.14, 0.27, 0.08
FOOT_MASS, HAND_MASS = 0.065, 0.025  # and what goes with each foot and each hand
BODY_KILOGRAMS, LOAD_SHOWS = 70.0, 2.5  # of an adult; and how many times as far as it must a body leans against a load
# Adult metres, sideways and lengthwise, that the weight may be from where it is wanted: on the soles, and on the toes.
FOOTPRINT, TOEPRINT = (0.06, 0.055), (0.05, 0.004)
HEEL_OFF, TO_THE_TOES = 0.06, 0.14  # radians at which a heel bears nothing, and seconds in which the weight leaves it
WEIGHT_SHIFT, HIP_DROP = 0.022, np.radians(2.2)  # towards the leg on the side of a reach, and the other hip's drop
SHIFT_SMOOTHING = 0.45  # seconds
STRIDE_TWIST = 0.2  # radians of the hips for each metre by which one foot is ahead; the chest turns the other way
BREATH, BREATH_SECONDS = np.radians(0.55), 3.9  # of the back
DRIFT, DRIFT_SECONDS = 0.004, (7.3, 5.1)  # adult metres of the weight, sideways and lengthwise
ROOM, LOOKED_FOR = 0.012, 0.15  # adult metres that the body keeps from things, and within which it notices them
HEAD_ROOM = 0.04  # adult metres more that the head keeps from a prop, for the fingers on it
PROBE_STRIDE = 5  # of the body's probes, one in so many is used


@dataclass(frozen=True, eq=False)
class Wrist:
    """What one arm asks of the body, in the world."""

    side: Side
    shoulder: Array  # (T, 3) in the character's own animation
    place: Array  # (T, 3)
    span: Array  # (T,) the arm's length
    weight: Array  # (T,) from 0, where it asks nothing, to 1
    kilograms: Array  # (T,) that it carries


@dataclass(frozen=True, eq=False)
class Staging:
    """A character in its own animation, with the blocking of its takes."""

    body: PosedBody
    own: Poses
    acting: Acting
    legs: Legs | None
    stances: Array  # (T, 5)
    nods: Array  # (T, 4)
    seconds: Array  # (T,) of the scene

    @property
    def fps(self) -> float:
        return float(1 / (self.seconds[1] - self.seconds[0]))

    @cached_property
    def footing(self) -> Array:
        """(T, 4, 4) the motion of the feet's middle."""
        return self._in_world(footing_of(self.stances))

    @cached_property
    def carriage(self) -> Array:
        """(T, 4, 4) the motion of the upper body that the hands were planned for."""
        return self._in_world(carriage_of(self.stances))

    @cached_property
    def planned(self) -> PosedBody:
        """The body that the hands were planned for."""
        body, carriage = self.body, self.carriage
        nodding = in_world(rigid(np.eye(3), body.head_joint), nodding_of(self.nods))
        return replace(
            body, waist=carriage @ body.waist, chest=carriage @ body.chest, head=carriage @ body.head @ nodding
        )

    @cached_property
    def steps(self) -> tuple[dict[Side, Foot], Gait] | None:
        chains = self.body.anatomy.chains
        return plant_feet(chains.legs, self.legs, self.own, self.stances, self.fps) if self.legs else None

    def _in_world(self, motions: Array) -> Array:
        return in_world(self.legs.feet, motions) if self.legs else motions


class Carriage:
    """The whole-body problem of one shot."""

    def __init__(self, staging: Staging, wrists: Sequence[Wrist], scenery: Scenery, active: Array) -> None:
        """Set it up. Where the (T,) shares `active` are 0, the body has only its own animation and its blocking."""
        self.staging, self.wrists, self.scenery, self.active = staging, wrists, scenery, active
        body, own = staging.body, staging.own
        anatomy, chains = body.anatomy, body.anatomy.chains
        self.hips, self.head = chains.hips if staging.legs else "", anatomy.mapping["head"]
        self.back = tuple(bone for bone in chains.back if bone != self.hips)
        stride = max(int(staging.fps / RATE), 1)
        self.frames = np.minimum(np.arange(0, len(active) + stride - 1, stride), len(active) - 1)

        bones = (
            *(self.back or (anatomy.chest,)),
            chains.neck or self.head or anatomy.chest,
            self.head or anatomy.chest,
        )
        joints = [own[bone][:, :3, 3] for bone in bones]
        hips = [own[leg.thigh][:, :3, 3] for leg in chains.legs.values()] if self.hips else joints[:1]
        left = anatomy.turn(own, self.hips or anatomy.chest) @ anatomy.axes[:, 0]
        self.space = rigid(body.size * frame(UP, left)[..., [1, 2, 0]], np.mean(hips, axis=0))
        self.from_own, self.from_world = np.linalg.inv(self.space), np.linalg.inv(staging.footing @ self.space)
        self.joints = transform(self.from_own, np.stack([self.space[:, :3, 3], *joints], axis=1))

    def solve(self, attention: Attention, pinned: Array) -> Poses:
        """Return the (T, 4, 4) motions of the bones that move by themselves, from the character's own animation.

        Where the (T,) shares `pinned` are 1, the head is just where it was planned.
        """
        staging, frames, count = self.staging, self.frames, len(self.active)
        preferred, freedom = self._preferred(), self._freedom()
        mouth = staging.body.physique.face["mouth"][None]
        planned = self.from_world @ staging.planned.head @ np.linalg.inv(staging.body.head) @ self.space
        own_mouth = transform(self.from_own @ staging.body.head, mouth)
        problem = PostureProblem(
            (frames[1] - frames[0]) / staging.fps,
            self.joints[frames],
            preferred[frames],
            freedom[frames],
            tuple(map(self._reach, self.wrists)),
            self._support(pinned),
            mixed(self._facing(attention, planned), planned[:, :3, :3], pinned)[frames],
            float(bool(self.head and staging.acting.gaze)),
            np.zeros(len(frames), bool),
            Marks(own_mouth[frames], np.array([SKULL])),
            np.zeros((len(frames), 3)),
            *self._probes(),
        )

        def motions_of(departures: Array) -> Array:
            every = CubicSpline(frames, departures)(np.arange(count))
            return segment_motions(self.joints, preferred + freedom * every)

        # The first solve says where the eyes are, and where the mouth would be if no prop came to it.
        departures = problem.solve(np.zeros((len(frames), 15)))
        head = motions_of(departures)[:, SKULL]
        facing = self._facing(attention, head) if problem.looks else head[:, :3, :3]
        unpinned, wanted = (transform(each, own_mouth)[:, 0] for each in (head, planned))
        problem = replace(
            problem,
            facing=mixed(facing, planned[:, :3, :3], pinned)[frames],
            pinned=pinned[frames] > 0,
            mouth_goal=(unpinned + pinned[:, None] * (wanted - unpinned))[frames],
        )
        local = motions_of(problem.solve(departures))
        return self._by_bone((staging.footing @ self.space)[:, None] @ local @ self.from_own[:, None], attention)

    def _by_bone(self, segments: Array, attention: Attention) -> Poses:
        staging, chains = self.staging, self.staging.body.anatomy.chains
        looks, bends = bool(staging.acting.gaze), bool(staging.acting.trunk)
        bones = (self.hips, *(self.back if self.back and bends else [""] * (segments.shape[1] - 3)))
        bones += (chains.neck, self.head) if looks else ()
        motions = {bone: segments[:, number] for number, bone in enumerate(bones) if bone}
        motions |= dict.fromkeys(staging.body.anatomy.slung, segments[:, CHEST])
        for foot in staging.steps[0].values() if staging.steps else ():
            motions |= leg_motions(foot, segments[:, 0])
        return motions | (self._eyes(segments[:, SKULL], attention) if looks and self.head else {})

    def _eyes(self, motion: Array, attention: Attention) -> Poses:
        staging, chains = self.staging, self.staging.body.anatomy.chains
        head, between = staging.body.head, staging.body.physique.face["eyes"]
        ways = transform(np.linalg.inv(motion @ head), attention.points[:, None])[:, 0] - between
        weights, axes = attention.weights * staging.acting.gaze * self.active, rotation_of(head)
        turns = axes @ eye_turns(ways, weights, staging.fps) @ axes.swapaxes(1, 2)
        pivots = {bone: staging.own[bone][:, :3, 3] for bone in chains.eyes}
        if chains.eye_target:
            pivots[chains.eye_target] = transform(head, between[None])[:, 0]
        return {bone: motion @ about(pivot, turns) for bone, pivot in pivots.items()}

    def _facing(self, attention: Attention, head: Array) -> Array:
        """Return the (T, 3, 3) turns that are wanted of a head that has (T, 4, 4) motions."""
        staging, chains = self.staging, self.staging.body.anatomy.chains
        own = self.from_own @ staging.body.head
        eyes = transform(
            head @ own, (staging.body.physique.face["eyes"] * [0, 0, 1] + staging.body.head_joint * [1, 1, 0])[None]
        )[:, 0]
        ways, has_eyes = self._local(attention.points) - eyes, bool(chains.eyes or chains.eye_target)
        return head_turns(ways, attention.weights * staging.acting.gaze, -own[:, :3, 1], has_eyes, staging.fps)

    def _local(self, points: Array) -> Array:
        return transform(self.from_world, points[:, None])[:, 0]

    def _marks(self, places: Array, segments: Sequence[int] | Array) -> Marks:
        """Return marks for (T, P, 3) places in the character's own animation."""
        return Marks(transform(self.from_own, places)[self.frames], np.asarray(segments))

    @cached_property
    def _leftward(self) -> Array:
        """(T,) from -1 to 1: how far the weight is on the left leg, because the left hand is at work."""
        sides = sum((wrist.weight * (1 if wrist.side == "left" else -1) for wrist in self.wrists), 0 * self.active)
        staging = self.staging
        standing = 1 - ease(-staging.stances[:, RISE], 0, 0.3)
        shares = gaussian_filter1d(sides, SHIFT_SMOOTHING * staging.fps, mode="nearest")
        return staging.acting.legs * self.active * standing * shares

    def _preferred(self) -> Array:
        """Return the (T, 15) configurations that the body has if nothing asks for more."""
        staging, acting, active = self.staging, self.staging.acting, self.active
        preferred, twist = np.zeros((len(active), 15)), np.zeros(len(active))
        shift, hips, back = (preferred[:, part] for part in (SHIFT, HIPS, BACK))
        chests = self._local(staging.planned.chest[:, :3, 3])
        for wrist in self.wrists:
            sign, (left, behind, _) = 1 if wrist.side == "right" else -1, (self._local(wrist.place) - chests).T
            twist += sign * wrist.weight * trunk_twist(sign * left, -behind)
        twist = active * gaussian_filter1d(twist, TWIST_SMOOTHING * staging.fps, mode="nearest")
        bends = bool(self.back and acting.trunk)
        back[:, 2] = bends * twist
        if bends and not staging.body.anatomy.skeleton.animated & set(self.back):
            back[:, 0] = acting.trunk * active * BREATH * np.sin(2 * np.pi * staging.seconds / BREATH_SECONDS)
        if staging.legs and staging.steps:
            legs, rise, stride = staging.legs, staging.stances[:, RISE], staging.steps[1].stride
            bow = DEEPEST_BOW * (np.maximum(-rise, 0) / (legs.shoulder_height - legs.lowest_shoulders)) ** BOWS
            bow *= ease(-rise, 0, 0.15)
            trunk = transform(self.from_own[0], staging.body.chest[:1, :3, 3])[0, 2]
            shift[:, 2] = rise + trunk * (1 - np.cos(bow)) - SOFT_KNEES * acting.legs * active
            hips[:, 0], hips[:, 1] = bow * (HIPS_BOW if bends else 1), -HIP_DROP * self._leftward
            hips[:, 2] = HIPS_TWIST * acting.legs * twist - STRIDE_TWIST * stride
            back += bends * np.c_[bow - hips[:, 0], -1.3 * hips[:, 1], STRIDE_TWIST * stride / 3 - hips[:, 2]]
        return preferred

    def _freedom(self) -> Array:
        """Return the (T, 15) freedoms. An amount makes its part stiffer, and what an arm cannot do without is kept."""
        acting, chains, amounts = self.staging.acting, self.staging.body.anatomy.chains, np.zeros(15)
        amounts[SHIFT] = amounts[HIPS] = acting.legs * bool(self.hips)
        amounts[BACK] = acting.trunk * bool(self.back)
        amounts[NECK], amounts[HEAD] = bool(acting.gaze and self.head and chains.neck), bool(acting.gaze and self.head)
        return self.active[:, None] * np.sqrt(amounts)

    def _reach(self, wrist: Wrist) -> Reach:
        frames, places = self.frames, self._local(wrist.place)
        soon = np.minimum(frames + round(LEADS * self.staging.fps), len(places) - 1)
        shoulder, span = self._marks(wrist.shoulder[:, None], [CHEST]), wrist.span[frames] / self.staging.body.size
        return Reach(shoulder, places[frames], places[soon], span, wrist.weight[frames])

    def _support(self, pinned: Array) -> Support | None:
        staging, frames = self.staging, self.frames
        if not staging.steps:
            return None
        (feet, gait), body = staging.steps, staging.body
        own_hips, _, own_ankles = np.stack([foot.joints for foot in feet.values()], axis=2)
        ankles = transform(self.from_world, np.stack([foot.ankles for foot in feet.values()], axis=1))
        middle, chest = self.space[:, :3, 3], body.chest[:, :3, 3]
        head = transform(body.head, body.physique.face["head"][None])[:, 0]
        places = np.concatenate([own_hips, np.stack([(2 * middle + chest) / 3, (middle + 3 * chest) / 4, head], 1)], 1)
        masses = self._marks(places, [0, 0, 1, CHEST, SKULL])
        shares = np.array([HIP_MASS, HIP_MASS, BELLY_MASS, CHEST_MASS, HEAD_MASS])

        # The user's own pose is taken to be in balance.
        own_ankles_here = transform(self.from_own, own_ankles)
        own_centre = shares @ transform(self.from_own, places) + FOOT_MASS * own_ankles_here.sum(axis=1)
        load = FOOT_MASS * ankles.sum(axis=1)
        for wrist in self.wrists:
            share = HAND_MASS * wrist.weight + LOAD_SHOWS * wrist.kilograms / BODY_KILOGRAMS
            load += gaussian_filter1d(share[:, None] * self._local(wrist.place), LEADS * staging.fps, axis=0)
        drift = DRIFT * np.sin(2 * np.pi * staging.seconds[:, None] / DRIFT_SECONDS)
        centre = own_centre[:, :2] + gait.sway[:, :2] + (staging.acting.legs * self.active)[:, None] * drift
        centre[:, 0] += WEIGHT_SHIFT * self._leftward

        # The weight is on the balls of the feet before the heels rise.
        raised = ease(np.mean([foot.heel for foot in feet.values()], axis=0), 0, HEEL_OFF)
        on_toes = smoothed_keeping_peaks(raised[:, None] * UP, TO_THE_TOES * staging.fps)[1] * self.active
        balls = self._local(np.mean([foot.balls for foot in feet.values()], axis=0))
        centre[:, 1] += on_toes * (balls[:, 1] - centre[:, 1])
        footprint = np.add(FOOTPRINT, on_toes[:, None] * np.subtract(TOEPRINT, FOOTPRINT))
        lengths = np.array([foot.lengths.sum() for foot in feet.values()]) / body.size
        own_spans = length(own_hips - own_ankles)[frames] / body.size
        longest = own_spans + (self.active * (1 - pinned))[frames, None] * (STRAIGHTEST_LEG * lengths - own_spans)
        hips = self._marks(own_hips, [0, 0])
        return Support(
            hips, ankles[frames], lengths, longest, masses, shares, load[frames, :2], centre[frames], footprint[frames]
        )

    def _probes(self) -> tuple[Marks, Distance]:
        """Return balls under the skin, and their clearance. No more is asked than the planned body has.

        The last is the whole head, which alone keeps clear of the props and the hands.
        """
        staging, frames, scenery = self.staging, self.frames, self.scenery
        body, skull = staging.body.at(frames), staging.body.skull_ball()
        centres, radii, on_head = body.probes(PROBE_STRIDE)
        places = transform(
            self.from_own[frames], np.concatenate([centres, transform(body.head, skull[None, :3])], axis=1)
        )
        below = (self.joints[0, 1:-2, 2] < places[0, :, 2, None]).sum(axis=1)
        world, outward = scenery.furniture.at(frames), np.linalg.inv(self.from_world[frames])
        things = np.concatenate(
            [transform(thing.poses[frames], thing.prop.outline[::4]) for thing in scenery.things], 1
        )
        things = np.concatenate([things, *(wrist.place[frames, None] for wrist in self.wrists)], axis=1)

        def clearance_at(points: Array) -> tuple[Array, Array]:
            gaps, normals, _ = world.closest(points[:, :-1], LOOKED_FOR * body.size)
            ways = points[:, -1:] - things
            nearest = np.take_along_axis(ways, length(ways).argmin(axis=1)[:, None, None], axis=1)
            gaps = np.c_[np.minimum((gaps - radii) / body.size, 1), length(nearest) / body.size - skull[3] - HEAD_ROOM]
            return gaps - ROOM, np.concatenate([normals, unit(nearest)], axis=1)

        planned = transform(staging.planned.head[frames], skull[None, :3])
        lacking = np.minimum(clearance_at(np.concatenate([centres, planned], axis=1))[0] - np.r_[0 * radii, ROOM], 0)

        def clearance(points: Array) -> tuple[Array, Array]:
            gaps, normals = clearance_at(transform(outward, points))
            return gaps - lacking, unit(normals @ outward[:, :3, :3])

        return Marks(places, np.where(np.r_[on_head, True], SKULL, below)), clearance
