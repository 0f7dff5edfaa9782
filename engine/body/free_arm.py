"""An arm that has nothing to do: it hangs, swings, counterbalances, and keeps clear of the hips and the furniture."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from scipy.ndimage import distance_transform_edt, gaussian_filter1d

from ..arrays import UP, Array, dot, frame, length, unit
from ..hand.joints import Posture
from ..maths.easing import ease
from ..maths.smoothing import smoothed_keeping_peaks
from .anatomy import Limb
from .arm_gesture import Gesture, gesture_of
from .arm_ik import arm_motions
from .balance import uprightness
from .bearing import Bearing
from .bones import Poses, inverse
from .choices import anticipated, cheapest_path, smoothed, telling_frames
from .clearing import clearing_shifts
from .elbow import overlap_cost, sunk_in_trunk
from .hand import Hand, plain_hand
from .hand_rests import RESTING_WRIST, Rest, on_knee, on_table
from .legs import WHOLE_LEG, leg_radii, leg_spheres
from .physique import STATIONS, stations_along
from .posed_body import PosedBody
from .scenery import Scenery
from .staged import StagedBody
from .turns import across, applied, matrices_of, mixed, runs, swing

PLUMB = 0.9  # the share of the trunk's tilt that a hanging arm does not follow
COUNTERBALANCE = 0.22  # radians that it swings back for each that the trunk bows
STRIDE_SWING = 0.55  # radians that it swings for each metre by which the other side's foot is ahead
BENDS, TRAILS = 0.1, 0.5  # for each radian of a swing: the share of its span that it loses, and the hand's tilt
LAG = 0.07  # seconds over which it trails the body
LEANS = np.radians(22)  # the trunk's bow from which it comes down on a table
RESTING_ELBOW = np.array([1.3, -1.7, -0.8])  # outwards, forwards and up: where the elbow is drawn once the hand rests
# Where the wrist goes to keep clear of things, in adult metres outwards, forwards and up.
DETOURS = np.array(
    [(0, 0, 0), (0.01, -0.05, 0.01), (0.02, -0.11, 0.025), (0.04, -0.19, 0.06), (0.06, -0.3, 0.15), (0.1, -0.1, 0.2)]
)
DETOUR_COST, STEADINESS, SMOOTHING = 12.0, 30.0, 0.14  # for a metre, and a metre a second, squared; and seconds
FOREARM_BALLS = np.array([(0.2, 0.04), (0.1, 0.035)])  # adult metres from the wrist towards the shoulder, and radii
HAND_STRIDE = 4  # one in so many of a hand's spheres is used
ROOM, BESIDE_HIPS = 0.02, 0.012  # adult metres that it keeps from things, and from its own hips
ALONG_ARM, ARM_RADIUS = np.array([0.3, 0.5, 0.7]), 0.04  # shares of the way to the wrist, and adult metres
FREE_FOR = (0.2, 1.1)  # seconds from its own work, between which it takes up a gesture
SHORTEST_GESTURE = 3.0  # seconds that a hand must have to spare, before or after its work, to make one
TURNS_FROM = 0.3  # the share of its way into a gesture from which the hand turns, once it is above a table's edge
WINGS = np.linspace(0, 4, 17)  # by how much a gesture's elbow may be drawn further outwards, as in `ArmPose`
USUAL_WRIST, FINGER_RADIUS = 0.03, 0.01  # metres
PUSHES, MOST_PUSH = 3, 0.2  # rounds in which it is moved out from those, and the adult metres that it may be


def hand_spheres(hand: Hand, poses: Poses) -> tuple[Array, Array]:
    """Return the (N, 3) centres, in the wrist's frame, and the (N,) radii of a hand in the first of some poses."""
    angles = hand.posture({bone: poses[bone][:1] for bone in hand.bones.values()}).angles
    centres = hand.centres(Posture(np.eye(3)[None], np.zeros((1, 3)), angles))[0]
    return centres[::HAND_STRIDE], hand.body.bulk.radii[::HAND_STRIDE]


def room_for_hips(limb: Limb, body: PosedBody, poses: Poses, centres: Array, radii: Array, outward: Array) -> Array:
    """Return how far (T, N, 3) spheres must go along (T, 3) `outward` directions to clear the hip and the thigh."""
    leg, pushes = body.anatomy.chains.legs.get(limb.side), np.zeros(len(centres))
    for _ in range(PUSHES):
        moved = centres + (pushes[:, None] * outward)[:, None]
        gaps = body.distance(moved)
        if leg:
            apart = length(moved[:, :, None] - leg_spheres(leg, poses, WHOLE_LEG)[:, None])
            gaps = np.minimum(gaps, (apart - leg_radii(body, WHOLE_LEG)).min(axis=2))
        pushes += np.maximum(radii + BESIDE_HIPS * body.size - gaps, 0).max(axis=1)
    return np.minimum(pushes, MOST_PUSH * body.size)


class FreeArm:
    """An arm that hangs in the character's own animation, on the body as it is `posed`."""

    def __init__(self, limb: Limb, staged: StagedBody, posed: Poses, body: PosedBody, scenery: Scenery) -> None:
        self.limb, self.staged, self.posed, self.body, self.scenery = limb, staged, posed, body, scenery
        self.sign, upright = 1 if limb.side == "left" else -1, (staged.footing @ staged.body.chest)[:, :3, :3]
        self.axes = frame(UP, body.axes[..., 0])[..., [1, 2, 0]] * [self.sign, -1, 1]  # outwards, forwards and up
        self.shoulder = posed[limb.bones.upper_arm][:, :3, 3]
        self.bow = np.arcsin(dot(body.axes[..., 2] - unit(upright[..., 2]), self.axes[..., 1]).clip(-1, 1))
        self.hand = plain_hand(body.anatomy.skeleton, limb.bones, limb.side)

    def gesture(self, bearing: Bearing, busy: Array) -> Gesture | None:
        """Return how manners have it held, if they do, away from the (T,) frames in which it is `busy`."""
        wanted, busy = sum(bearing.gestures.values(), np.zeros(len(busy))) > 0, busy.copy()
        for idle in runs(~busy) if busy.any() else ():
            busy[idle] = wanted[idle].sum() < SHORTEST_GESTURE * self.staged.fps
        frames = distance_transform_edt(~busy) if busy.any() else np.full(len(busy), np.inf)
        shares = self.staged.acting.trunk * uprightness(self.staged) * ease(frames / self.staged.fps, *FREE_FOR)
        return gesture_of(self.limb.side, bearing, shares, self.shoulder, self.axes, self.body, self.scenery)

    def motions(self, active: Array, busy: Array, works: Array, bearing: Bearing, gesture: Gesture | None) -> Poses:
        """Return the motions of its bones. It rests on nothing near the (T,) frames in which it is `busy`.

        `works` marks those in which the other hand works on the table.
        """
        side, staged, outward = self.limb.side, self.staged, self.axes[..., 0]
        own = self.body.anatomy.turn(self.posed, self.limb.bones.hand) @ self._rest.T
        taken = busy | (gesture.shares > 0) if gesture else busy
        found = (
            on_knee(side, staged, self.posed, self.axes, busy),
            on_table(side, staged, self.shoulder, self.axes, works | (self.bow > LEANS), self.scenery, taken),
        )
        rests, (wrist, turn) = list(filter(None, found)), self._hanging(active)
        if bearing and found[1]:  # a slump brings a hand down on the table where a plain step would not
            rests[-1] = self._clear_of_support(found[1], own)
        settled, rotation = np.max([0 * active, *(rest.shares for rest in rests)], axis=0), turn @ own
        elbow = np.zeros(3)
        if gesture:
            wrist, elbow = wrist + gesture.along * (gesture.wrist - wrist), gesture.elbow
            rotation = mixed(rotation, gesture.rotation, ease(gesture.shares, TURNS_FROM, 1))
            outward = unit(outward + gesture.shares[:, None] * (gesture.outward - outward))
        local, radii = hand_spheres(self.hand, self.posed)
        offsets, radii = local @ inverse(rotation), radii + self._plumpness * bool(gesture)
        wrist = wrist + active[:, None] * self._detours(wrist, offsets, radii, (active > 0) & (settled < 1))
        pushes = room_for_hips(self.limb, self.body, self.posed, wrist[:, None] + offsets, radii, outward)
        ribs = self._room_for_ribs(wrist)
        if gesture:
            ribs += ease(gesture.shares) * (self._room_for_forearm(wrist, gesture.elbow) - ribs)
        pushes = np.maximum(pushes, ribs * (1 - settled))
        wrist += outward * (active * smoothed_keeping_peaks(pushes[:, None] * UP, SMOOTHING * staged.fps)[1])[:, None]
        for rest in rests:
            wrist = wrist + rest.along * (rest.wrist - wrist) + rest.arch
            rotation = mixed(rotation, rest.rotation, ease(rest.shares))
        bulge = ease(settled)[:, None] * (self.axes @ RESTING_ELBOW) + elbow
        if gesture:
            bulge = bulge + (ease(gesture.shares) * self._wings(wrist, gesture))[:, None] * self.axes[..., 0]
        return arm_motions(self.body.anatomy, self.limb, self.posed, wrist, rotation @ inverse(own), bulge)

    def cleared(self, hand: Hand, poses: Poses, shares: Array) -> Poses:
        """Return its finished poses with the character's own `hand` out of the furniture, by (T,) shares."""
        anatomy, postures, furniture = self.body.anatomy, hand.posture(poses), self.scenery.furniture
        centres, radii = hand.centres(postures), hand.body.bulk.radii
        shifts = shares[:, None] * clearing_shifts(furniture, centres, radii, self.axes, shares > 0, self.staged.fps)
        if not shifts.any():
            return poses
        unturned = np.tile(np.eye(3), (len(shifts), 1, 1))
        motions = arm_motions(anatomy, self.limb, poses, postures.position + shifts, unturned, np.zeros(3))
        return anatomy.moved(poses, motions)

    @property
    def _rest(self) -> Array:
        """(3, 3) from the armature at rest to the wrist's frame."""
        return self.hand.rests[0] @ self.body.anatomy.skeleton[self.limb.bones.hand].rest[:3, :3].T

    @property
    def _plumpness(self) -> float:
        """By how much its hand is thicker than the bundled one that stands in for it, to judge by its wrist."""
        return max(self.body.size * float(self.body.physique.radii[self.limb.side][-1]) - USUAL_WRIST, 0)

    def _clear_of_support(self, rest: Rest, own: Array) -> Rest:
        """Return a rest raised until the character's own fingertips are on it. `own` is the hand's (T, 3, 3) turn."""
        heads = {bone: self.posed[bone][:, :3, 3] for bone in self.hand.bones.values()}
        chains = (chain for chain in self.limb.bones.fingers.values() if len(chain) > 1)
        tips = np.stack([2 * heads[chain[-1]] - heads[chain[-2]] for chain in chains] + [*heads.values()], axis=1)
        lowest = ((tips - heads[self.limb.bones.hand][:, None]) @ own @ inverse(rest.rotation))[..., 2].min(axis=1)
        lacking = np.maximum(FINGER_RADIUS + self._plumpness - lowest - RESTING_WRIST * self.body.size, 0)
        return replace(rest, wrist=rest.wrist + lacking[:, None] * UP)

    def _hanging(self, active: Array) -> tuple[Array, Array]:
        """Return the (T, 3) wrists of an arm that gravity keeps plumb, and the (T, 3, 3) turns of the hand."""
        staged, arm = self.staged, self.limb.bones
        carried = self.posed[arm.hand][:, :3, 3] - self.shoulder
        heading = frame(UP, self.body.axes[..., 0]) @ inverse(frame(UP, staged.body.chest[:, :3, 0]))
        plumb = applied(heading, (staged.own[arm.hand] - staged.own[arm.upper_arm])[:, :3, 3])
        back = COUNTERBALANCE * np.maximum(self.bow, 0)
        back += STRIDE_SWING * self.sign * staged.steps[1].stride if staged.steps else 0
        back = gaussian_filter1d(back, LAG * staged.fps, mode="nearest")
        swung = applied(matrices_of(self.sign * back[:, None] * self.axes[..., 0]), carried + PLUMB * (plumb - carried))
        way = unit(carried + active[:, None] * (swung - carried))
        span, tilt = length(carried) * (1 - BENDS * active * np.abs(back)), TRAILS * active * np.abs(back)
        return self.shoulder + span[:, None] * way, swing(carried, way + tilt[:, None] * self.axes[..., 1])

    def _room_for_ribs(self, wrist: Array) -> Array:
        """Return how far (T, 3) wrists must go out for the arm to be no deeper in the trunk than in its own pose."""
        staged, arm = self.staged, self.limb.bones
        shoulder, own_wrist = (staged.own[bone][:1, None, :3, 3] for bone in (arm.upper_arm, arm.hand))
        own = staged.body.at(np.zeros(1, int)).distance(shoulder + ALONG_ARM[:, None] * (own_wrist - shoulder))
        gaps = self.body.distance(self.shoulder[:, None] + ALONG_ARM[:, None] * (wrist - self.shoulder)[:, None])
        return np.clip(
            (np.minimum(own, ARM_RADIUS * self.body.size) - gaps) / ALONG_ARM, 0, MOST_PUSH * self.body.size
        ).max(axis=1)

    def _elbows(self, wrist: Array, bulges: Array) -> Array:
        """Return about where the elbow is for (T, 3) wrists, when it is drawn towards each of (T, K, 3) `bulges`."""
        way, whole = (wrist - self.shoulder)[:, None], self.body.size * sum(self.body.anatomy.arm_lengths)
        aside = np.sqrt(np.maximum(whole**2 - dot(way, way), 0)) / 2
        return self.shoulder[:, None] + way / 2 + aside[..., None] * unit(across(bulges, unit(way)))

    def _wings(self, wrist: Array, gesture: Gesture) -> Array:
        """Return the (T,) least of WINGS that brings the upper arm out of the trunk, or as far out as any does."""
        body, bulges = self.body, gesture.elbow[:, None] + WINGS[:, None] * self.axes[:, None, :, 0]
        stations = stations_along(self.shoulder[:, None], self._elbows(wrist, bulges), wrist[:, None])
        depths = sunk_in_trunk(body.size * body.physique.radii[self.limb.side], body, stations)[..., STATIONS <= 1]
        wings = WINGS[depths.max(axis=2).clip(0).argmin(axis=1)] * (gesture.shares > 0)
        return smoothed_keeping_peaks(wings[:, None] * UP, 2 * SMOOTHING * self.staged.fps)[1]

    def _room_for_forearm(self, wrist: Array, bulge: Array) -> Array:
        """Return how far (T, 3) wrists must go out for a bent arm to clear the trunk. Its elbow is towards `bulge`."""
        size, elbow = self.body.size, self._elbows(wrist, bulge[:, None])[:, 0]
        gaps = self.body.distance(elbow[:, None] + ALONG_ARM[:, None] * (wrist - elbow)[:, None])
        return np.clip((ARM_RADIUS * size + self._plumpness - gaps) / ALONG_ARM, 0, MOST_PUSH * size).max(axis=1)

    def _detours(self, wrist: Array, offsets: Array, radii: Array, wanted: Array) -> Array:
        """Return the (T, 3) shifts that keep an arm, with (T, N, 3) spheres about its wrist, clear of things."""
        staged, scenery, size = self.staged, self.scenery, self.body.size
        frames = telling_frames(wrist[:, None], wanted, staged.fps)
        if not len(frames):
            return np.zeros_like(wrist)
        radii, forearm = np.r_[radii, size * FOREARM_BALLS[:, 1]] + ROOM * size, unit(self.shoulder - wrist)
        offsets = np.concatenate([offsets, size * FOREARM_BALLS[:, :1] * forearm[:, None]], axis=1)[frames]

        def depths(detours: Array) -> Array:
            wrists = wrist[frames, None] + size * detours @ inverse(self.axes[frames])
            points = (wrists[:, :, None] + offsets[:, None]).reshape(len(frames), -1, 3)
            gaps = scenery.furniture.at(frames).closest(points, radii.max())[0]
            gaps = np.minimum(gaps, scenery.thing_gaps(frames, points, radii.max()))
            gaps = np.minimum(gaps, points[..., 2] - staged.legs.feet[2, 3]) if staged.legs else gaps
            return (radii - gaps.reshape(len(frames), len(detours), -1)).max(axis=2)

        if depths(DETOURS[:1]).max() <= 0:
            return np.zeros_like(wrist)
        costs, times = overlap_cost(depths(DETOURS)) + DETOUR_COST * length(DETOURS), frames / staged.fps
        chosen = cheapest_path(anticipated(costs, times), times, STEADINESS * length(DETOURS[:, None] - DETOURS) ** 2)
        return size * applied(self.axes, smoothed(DETOURS[chosen], frames, len(wrist), SMOOTHING * staged.fps))
