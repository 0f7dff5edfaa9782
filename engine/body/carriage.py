"""How a character carries itself: the whole-body problem of a shot, and the motions of the bones that it gives."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.ndimage import gaussian_filter1d

from ..arrays import UP, Array, Distance, frame, length, rigid, transform, unit
from ..maths.easing import ease
from ..scene.blocking import RISE
from .arm import trunk_twist
from .balance import lean_of, support_of, uprightness, weight_leftward
from .bearing import Bearing
from .bones import Poses, rotation_of
from .gaze import Attention, eye_turns, head_turns
from .legs import leg_motions
from .scenery import Scenery
from .staged import StagedBody, Wrist
from .standing import DEEPEST_BOW
from .throwing import trunk_drive
from .turns import about, matrices_of, mixed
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
    segment_motions,
)

RATE = 15.0  # moments a second at which the body is solved
LEADS = 0.1  # seconds by which the trunk anticipates a wrist
TWIST_SMOOTHING = 0.2  # seconds
HIPS_TWIST = 0.3  # the share of a twist that the hips take, if they may
BOWS, HIPS_BOW = 0.65, 0.62  # the power of a crouch's depth with which the trunk bows, and the hips' share of that
SOFT_KNEES = 0.009  # adult metres that the hips settle by
HIP_DROP, CHEST_RIGHTS = np.radians(2.2), 1.3  # of the hip that bears less, and how many times that the back undoes
LOAD_LEAN, MOST_LOAD_LEAN = np.radians(0.7), np.radians(7)  # of the back against a load, for each kilogram and in all
LEAN_BOW, LEAN_LOW = np.radians(9), 1.6  # of the trunk towards a hand that it leans on; times more for a low hand
BOW_SETS_IN = 0.15  # adult metres of crouch
STRIDE_TWIST = 0.2  # radians of the hips for each metre by which one foot is ahead; the chest turns the other way
BREATH, BREATH_SECONDS = np.radians(0.55), 3.9  # of the back
ROOM, LOOKED_FOR = 0.012, 0.15  # adult metres that the body keeps from things, and within which it notices them
HEAD_ROOM = 0.04  # adult metres more that the head keeps from a prop, for the fingers on it
THRUST, MOST_THRUST = np.array([0, -0.7, -0.7]), 1.0  # the way that a wrist takes the back along, and its most m/s
THRUST_SMOOTHING = 0.09  # seconds
PROBE_STRIDE = 5  # of the body's probes, one in so many is used


class Carriage:
    """The whole-body problem of one shot."""

    def __init__(
        self, staged: StagedBody, wrists: Sequence[Wrist], scenery: Scenery, active: Array, bearing: Bearing
    ) -> None:
        """Set it up. Where the (T,) shares `active` are 0, the body has only its own animation and its blocking."""
        self.staged, self.wrists, self.scenery, self.active = staged, wrists, scenery, active
        self.bearing = bearing
        self.standing = staged.acting.legs * uprightness(staged)  # (T,) how much of a manner the legs can show
        body, own = staged.body, staged.own
        anatomy, chains = body.anatomy, body.anatomy.chains
        self.hips, self.head = chains.hips if staged.legs else "", anatomy.mapping["head"]
        self.back = tuple(bone for bone in chains.back if bone != self.hips)
        stride = max(int(staged.fps / RATE), 1)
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
        self.from_own, self.from_world = np.linalg.inv(self.space), np.linalg.inv(staged.footing @ self.space)
        self.joints = transform(self.from_own, np.stack([self.space[:, :3, 3], *joints], axis=1))

    def solve(self, attention: Attention, pinned: Array) -> Poses:
        """Return the (T, 4, 4) motions of the bones that move by themselves, from the character's own animation.

        Where the (T,) shares `pinned` are 1, the head is just where it was planned.
        """
        staged, frames, count = self.staged, self.frames, len(self.active)
        preferred, freedom = self._preferred(), self._freedom()
        mouth = staged.body.physique.face["mouth"][None]
        planned = self.from_world @ staged.planned.head @ np.linalg.inv(staged.body.head) @ self.space
        own_mouth = transform(self.from_own @ staged.body.head, mouth)
        off_balance = self.standing[:, None] * self.bearing.weight()
        problem = PostureProblem(
            (frames[1] - frames[0]) / staged.fps,
            self.joints[frames],
            preferred[frames],
            freedom[frames],
            tuple(map(self._reach, self.wrists)),
            support_of(staged, self.wrists, self.space, self.active, pinned, frames, off_balance),
            mixed(self._facing(attention, planned), planned[:, :3, :3], pinned)[frames],
            float(bool(self.head and staged.acting.gaze)),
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
        return self._by_bone((staged.footing @ self.space)[:, None] @ local @ self.from_own[:, None], attention)

    def _by_bone(self, segments: Array, attention: Attention) -> Poses:
        staged, chains = self.staged, self.staged.body.anatomy.chains
        looks, bends = bool(staged.acting.gaze), bool(staged.acting.trunk)
        bones = (self.hips, *(self.back if self.back and bends else [""] * (segments.shape[1] - 3)))
        bones += (chains.neck, self.head) if looks else ()
        motions = {bone: segments[:, number] for number, bone in enumerate(bones) if bone}
        motions |= dict.fromkeys(staged.body.anatomy.slung, segments[:, CHEST])
        for foot in staged.steps[0].values() if staged.steps else ():
            motions |= leg_motions(foot, segments[:, 0])
        return motions | (self._eyes(segments[:, SKULL], attention) if looks and self.head else {})

    def _eyes(self, motion: Array, attention: Attention) -> Poses:
        staged, chains = self.staged, self.staged.body.anatomy.chains
        head, between = staged.body.head, staged.body.physique.face["eyes"]
        ways = transform(np.linalg.inv(motion @ head), attention.points[:, None])[:, 0] - between
        weights, axes = attention.weights * staged.acting.gaze * self.active, rotation_of(head)
        turns = axes @ eye_turns(ways, weights, staged.fps) @ axes.swapaxes(1, 2)
        pivots = {bone: staged.own[bone][:, :3, 3] for bone in chains.eyes}
        if chains.eye_target:
            pivots[chains.eye_target] = transform(head, between[None])[:, 0]
        return {bone: motion @ about(pivot, turns) for bone, pivot in pivots.items()}

    def _facing(self, attention: Attention, head: Array) -> Array:
        """Return the (T, 3, 3) turns that are wanted of a head that has (T, 4, 4) motions."""
        staged, chains = self.staged, self.staged.body.anatomy.chains
        own = self.from_own @ staged.body.head
        eyes = transform(
            head @ own, (staged.body.physique.face["eyes"] * [0, 0, 1] + staged.body.head_joint * [1, 1, 0])[None]
        )[:, 0]
        ways, has_eyes = self._local(attention.points) - eyes, bool(chains.eyes or chains.eye_target)
        turns = head_turns(ways, attention.weights * staged.acting.gaze, -own[:, :3, 1], has_eyes, staged.fps)
        return turns @ matrices_of(staged.acting.gaze * self.bearing.head()) if self.bearing else turns

    def _local(self, points: Array) -> Array:
        return transform(self.from_world, points[:, None])[:, 0]

    def _marks(self, places: Array, segments: Sequence[int] | Array) -> Marks:
        """Return marks for (T, P, 3) places in the character's own animation."""
        return Marks(transform(self.from_own, places)[self.frames], np.asarray(segments))

    def _preferred(self) -> Array:
        """Return the (T, 15) configurations that the body has if nothing asks for more."""
        staged, acting, active = self.staged, self.staged.acting, self.active
        preferred, twist, drive = np.zeros((len(active), 15)), np.zeros(len(active)), np.zeros((len(active), 2))
        shift, hips, back = (preferred[:, part] for part in (SHIFT, HIPS, BACK))
        chests = self._local(staged.planned.chest[:, :3, 3])
        for wrist in self.wrists:
            sign, (left, behind, _) = 1 if wrist.side == "right" else -1, (self._local(wrist.place) - chests).T
            twist += sign * wrist.weight * trunk_twist(sign * left, -behind)
            drive += wrist.weight[:, None] * [sign, 1] * trunk_drive(-behind, staged.fps)
        drive *= acting.trunk * active[:, None]
        twist = active * gaussian_filter1d(twist, TWIST_SMOOTHING * staged.fps, mode="nearest") + drive[:, 0]
        bends = bool(self.back and acting.trunk)
        back[:, 2] = bends * twist
        if bends and not staged.body.anatomy.skeleton.animated & set(self.back):
            back[:, 0] = acting.trunk * active * BREATH * np.sin(2 * np.pi * staged.seconds / BREATH_SECONDS)
        back[:, 0] += bends * drive[:, 1]
        load = gaussian_filter1d(sum(wrist.kilograms for wrist in self.wrists), TWIST_SMOOTHING * staged.fps)
        back[:, 0] -= bends * acting.trunk * active * np.minimum(LOAD_LEAN * load, MOST_LOAD_LEAN)
        towards = lean_of(self.wrists, self.from_world) * active[:, None]
        tilt = LEAN_BOW * np.cross(UP, towards * [1, 1, 0]) * (1 + LEAN_LOW * np.maximum(-towards[:, 2:], 0))
        back += bends * acting.trunk * tilt * (1 - HIPS_BOW * bool(staged.legs and staged.steps))
        if staged.legs and staged.steps:
            legs, rise, stride = staged.legs, staged.stances[:, RISE], staged.steps[1].stride
            bow = DEEPEST_BOW * (np.maximum(-rise, 0) / (legs.shoulder_height - legs.lowest_shoulders)) ** BOWS
            bow *= ease(-rise, 0, BOW_SETS_IN)
            trunk = transform(self.from_own[0], staged.body.chest[:1, :3, 3])[0, 2]
            shift[:, 2] = rise + trunk * (1 - np.cos(bow)) - SOFT_KNEES * acting.legs * active
            hips[:, 0], hips[:, 1] = (
                bow * (HIPS_BOW if bends else 1),
                -HIP_DROP * weight_leftward(staged, self.wrists, active),
            )
            hips[:, 2] = HIPS_TWIST * acting.legs * twist - STRIDE_TWIST * stride
            back += bends * np.c_[bow - hips[:, 0], -CHEST_RIGHTS * hips[:, 1], STRIDE_TWIST * stride / 3 - hips[:, 2]]
            hips += acting.legs * HIPS_BOW * tilt
        return preferred + self._mannered() if self.bearing else preferred

    def _mannered(self) -> Array:
        """Return what manners add to the (T, 15) configurations. A back leans for hips that are not free to."""
        staged, bearing, added = self.staged, self.bearing, np.zeros((len(self.active), 15))
        acting, hips, thrusts = staged.acting, bearing.hips(), np.zeros(len(added))
        for wrist in self.wrists:
            thrusts += wrist.weight * staged.fps * np.gradient(self._local(wrist.place) @ THRUST)
        thrusts = MOST_THRUST * np.tanh(gaussian_filter1d(thrusts, THRUST_SMOOTHING * staged.fps) / MOST_THRUST)
        legs = self.standing * bool(staged.legs and staged.steps)
        added[:, SHIFT] = legs[:, None] * np.c_[bearing.weight(), -bearing.pose(lambda each: each.knees)]
        added[:, HIPS] = legs[:, None] * hips
        back = bearing.back(thrusts) + hips * np.c_[1 - legs, -CHEST_RIGHTS * legs, 0 * legs]
        # A crouch has bowed the trunk as far as it goes.
        added[:, BACK] = acting.trunk * bool(self.back) * uprightness(staged)[:, None] * back
        if self.head and staged.body.anatomy.chains.neck:
            crane = acting.gaze * np.radians(bearing.pose(lambda each: each.crane))
            added[:, NECK.start], added[:, HEAD.start] = crane, -crane
        return added

    def _freedom(self) -> Array:
        """Return the (T, 15) freedoms. An amount makes its part stiffer, and what an arm cannot do without is kept."""
        acting, chains, amounts = self.staged.acting, self.staged.body.anatomy.chains, np.zeros(15)
        amounts[SHIFT] = amounts[HIPS] = acting.legs * bool(self.hips)
        amounts[BACK] = acting.trunk * bool(self.back)
        amounts[NECK], amounts[HEAD] = bool(acting.gaze and self.head and chains.neck), bool(acting.gaze and self.head)
        return self.active[:, None] * np.sqrt(amounts)

    def _reach(self, wrist: Wrist) -> Reach:
        frames, places = self.frames, self._local(wrist.place)
        soon = np.minimum(frames + round(LEADS * self.staged.fps), len(places) - 1)
        shoulder, fingers = self._marks(wrist.shoulder[:, None], [CHEST]), self._local(wrist.place + wrist.fingers)
        lengths = wrist.lengths[:, frames] / self.staged.body.size
        way = unit(fingers - places)[frames]
        return Reach(shoulder, places[frames], places[soon], way, lengths, wrist.weight[frames], wrist.grips)

    def _probes(self) -> tuple[Marks, Distance]:
        """Return balls under the skin, and their clearance. No more is asked than the planned body has.

        The last is the whole head, which alone keeps clear of the props and the hands.
        """
        staged, frames, scenery = self.staged, self.frames, self.scenery
        body, skull = staged.body.at(frames), staged.body.skull_ball()
        centres, radii, on_head = body.probes(PROBE_STRIDE)
        places = transform(
            self.from_own[frames], np.concatenate([centres, transform(body.head, skull[None, :3])], axis=1)
        )
        below = (self.joints[0, 1:-2, 2] < places[0, :, 2, None]).sum(axis=1)
        world, outward = (scenery.furniture + scenery.large_things()).at(frames), np.linalg.inv(self.from_world[frames])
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

        planned = transform(staged.planned.head[frames], skull[None, :3])
        lacking = np.minimum(clearance_at(np.concatenate([centres, planned], axis=1))[0] - np.r_[0 * radii, ROOM], 0)

        def clearance(points: Array) -> tuple[Array, Array]:
            gaps, normals = clearance_at(transform(outward, points))
            return gaps - lacking, unit(normals @ outward[:, :3, :3])

        return Marks(places, np.where(np.r_[on_head, True], SKULL, below)), clearance
