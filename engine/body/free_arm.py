"""An arm that has nothing to do: it hangs, swings, counterbalances, and rests on the knee or on the table."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from ..arrays import UP, Array, dot, frame, length, rigid, unit
from ..hand.orientation import oriented
from ..maths.easing import bump, ease
from ..scene.blocking import RISE
from .anatomy import Anatomy, Limb
from .bones import Poses, inverse, rotation_of
from .carriage import Staging
from .choices import anticipated, cheapest_path, smoothed, telling_frames
from .elbow import overlap_cost
from .hand import plain_hand
from .legs import KNEE_RADII, knee_spheres
from .posed_body import PosedBody
from .scenery import Scenery
from .turns import about, across, aiming, applied, matrices_of, mixed, runs, swing

FOREARM_TWIST = 0.6  # of the wrist's, in an arm that has no bone for twisting
PLUMB = 0.9  # the share of the trunk's tilt that a hanging arm does not follow
COUNTERBALANCE = 0.3  # radians that it swings back for each that the trunk bows
STRIDE_SWING = 0.5  # radians that it swings for each metre by which the other side's foot is ahead
BENDS = 0.1  # the share of its length by which the wrist comes nearer for each radian of a swing
LAG = 0.07  # seconds over which it trails the body
# Where the wrist goes to keep clear, in adult metres outwards, back and up.
DETOURS = np.array(
    [
        (0, 0, 0),
        (0.04, 0, 0.01),
        (0.03, 0.09, 0.02),
        (0.11, 0.03, 0.04),
        (0.05, 0.18, 0.06),
        (0.07, 0.3, 0.16),
        (0.14, 0.12, 0.2),
    ]
)
DETOUR_COST, STEADINESS, SMOOTHING = 12.0, 30.0, 0.14  # for a metre, and a metre a second, squared; and seconds
BALLS = np.array([(-0.2, 0.04), (-0.1, 0.035), (0.0, 0.03), (0.07, 0.035), (0.14, 0.03)])  # past the wrist, and radii
ROOM = 0.012  # adult metres that it keeps from things

# On the knee. Lengths are adult metres.
CROUCHES = (0.12, 0.42)  # the depth of a crouch in which the hand gets there
ALONG_THIGH, ABOVE_THIGH, BESIDE_THIGH = 0.72, 0.1, 0.025  # of the wrist: a share of the thigh, and metres
# On the table.
LEANS = np.radians(17)  # the trunk's bow from which a hand comes down on it
SHORTEST_REST, SETTLES = 0.5, 0.65  # seconds of such a bow, and in which the hand gets there
SPOTS = np.array(
    [(0.06, 0.0), (0.1, 0.07), (0.14, -0.04), (0.04, 0.12), (0.18, 0.04)]
)  # outwards, and ahead of the shoulder
TABLE_SPANS = (0.55, 0.96)  # shares of the arm's length from the shoulder to a wrist that can rest there
RESTING_WRIST, FINGERS_UP = 0.042, 0.2  # its height, and the slope of a hand whose fingers are relaxed
PALM = np.array([(0, -0.03), (0.05, 0.08), (-0.05, 0.08), (0, 0.17)])  # sideways and ahead: all must have the top under
CLEAR_AROUND, LEVEL = 0.07, 0.004  # that nothing else may come to those, and by which their heights may differ
RISEN, ADVANCES, OVER_THE_EDGE = 0.6, 0.4, 0.05  # shares of the way there, and the metres by which it arches


@dataclass(frozen=True, eq=False)
class Rest:
    """A place for the hand, over T frames."""

    wrist: Array  # (T, 3)
    rotation: Array  # (T, 3, 3) as a Posture's
    shares: Array  # (T,) of the way there


def arm_motions(anatomy: Anatomy, limb: Limb, poses: Poses, wrist: Array, turn: Array, bulge: Array) -> Poses:
    """Return the motions of an arm's three bones that bring the wrist to (T, 3) places, turned by (T, 3, 3).

    The elbow keeps its way, but is drawn towards the (T, 3) vectors `bulge`: wholly so if they are much longer than 1.
    """
    arm = limb.bones
    shoulder, elbow, own_wrist = (poses[bone][:, :3, 3] for bone in (arm.upper_arm, arm.forearm, arm.hand))
    upper, lower, axis = length(elbow - shoulder), length(own_wrist - elbow), unit(wrist - shoulder)
    own_hinge, own_axis = anatomy.turn(poses, arm.upper_arm) @ anatomy.hinge(limb), unit(own_wrist - shoulder)
    own_bulge = across(elbow - shoulder, own_axis) / upper[:, None] + 0.01 * np.cross(own_axis, own_hinge)
    bulge = unit(across(applied(swing(own_axis, axis), unit(own_bulge)) + bulge, axis))
    span = np.clip(length(wrist - shoulder), np.abs(upper - lower) + 0.1 * lower, upper + lower)
    along = (span**2 + upper**2 - lower**2) / (2 * span)
    elbows = shoulder + along[:, None] * axis + np.sqrt(np.maximum(upper**2 - along**2, 0))[:, None] * bulge
    wrist, hinge, own_hinge = shoulder + span[:, None] * axis, np.cross(bulge, axis), np.cross(own_bulge, own_axis)
    forearm, way = aiming(elbow, own_wrist, elbows, wrist, own_hinge, hinge), unit(wrist - elbows)
    quaternions = Rotation.from_matrix(turn @ inverse(forearm[:, :3, :3])).as_quat(canonical=True)
    twist = 2 * np.arctan2(dot(quaternions[:, :3], way), quaternions[:, 3])
    return {
        arm.upper_arm: aiming(shoulder, elbow, shoulder, elbows, own_hinge, hinge),
        arm.forearm: about(elbows, matrices_of(FOREARM_TWIST * twist[:, None] * way)) @ forearm,
        arm.hand: rigid(turn, wrist - applied(turn, own_wrist)),
    }


class FreeArm:
    """An arm that hangs in the character's own animation, on the body as it is `posed`."""

    def __init__(self, limb: Limb, staging: Staging, posed: Poses, body: PosedBody, scenery: Scenery) -> None:
        self.limb, self.staging, self.posed, self.body, self.scenery = limb, staging, posed, body, scenery
        self.anatomy, self.sign = body.anatomy, 1 if limb.side == "left" else -1
        self.shoulder = posed[limb.bones.upper_arm][:, :3, 3]
        self.axes = frame(UP, (staging.footing @ staging.body.chest)[:, :3, 0])[..., [1, 2, 0]]
        self.outward, self.forward = self.sign * self.axes[..., 0], -self.axes[..., 1]
        self.bow = np.arcsin(
            dot(body.axes[..., 2] - (staging.footing @ staging.body.chest)[:, :3, 2] / body.size, self.forward).clip(
                -1, 1
            )
        )

    def motions(self, active: Array, busy: Array) -> Poses:
        """Return the motions of its bones. It rests on nothing near the (T,) frames in which it is `busy`."""
        hand = self.posed[self.limb.bones.hand]
        own = rotation_of(hand) @ plain_hand(self.anatomy.skeleton, self.limb.bones, self.limb.side).rests[0].T
        rests = [rest for rest in (self._on_knee(busy), self._on_table(busy)) if rest and rest.shares.any()]
        wrist, turn = self._hanging(active)
        settled = np.max([0 * active, *(rest.shares for rest in rests)], axis=0)
        wrist, rotation = wrist + self._detours(wrist, (active > 0) & (settled < 1)) * active[:, None], turn @ own
        for rest in rests:
            shares = np.c_[np.tile(ease(rest.shares, ADVANCES, 1)[:, None], 2), ease(rest.shares, 0, RISEN)]
            shares = np.where((rest.wrist[:, 2] > wrist[:, 2])[:, None], shares, ease(rest.shares)[:, None])
            wrist = (
                wrist + shares * (rest.wrist - wrist) + OVER_THE_EDGE * self.body.size * bump(rest.shares)[:, None] * UP
            )
            rotation = mixed(rotation, rest.rotation, ease(rest.shares))
        bulge = 2 * ease(settled)[:, None] * (0.7 * self.outward - self.forward)
        return arm_motions(self.anatomy, self.limb, self.posed, wrist, rotation @ inverse(own), bulge)

    def _hanging(self, active: Array) -> tuple[Array, Array]:
        """Return the (T, 3) wrists of an arm that gravity keeps plumb, and the (T, 3, 3) turns of the hand."""
        staging, arm = self.staging, self.limb.bones
        carried = self.posed[arm.hand][:, :3, 3] - self.shoulder
        plumb = applied(staging.footing[:, :3, :3], (staging.own[arm.hand] - staging.own[arm.upper_arm])[:, :3, 3])
        back = COUNTERBALANCE * np.maximum(self.bow, 0)
        back += STRIDE_SWING * self.sign * staging.steps[1].stride if staging.steps else 0
        back = gaussian_filter1d(back, LAG * staging.fps, mode="nearest")
        wanted = applied(matrices_of(back[:, None] * self.axes[..., 0]), carried + PLUMB * (plumb - carried))
        way = carried + active[:, None] * (
            unit(wanted) * (length(carried) * (1 - BENDS * np.abs(back)))[:, None] - carried
        )
        return self.shoulder + way, swing(
            carried, way + (active * np.abs(back) * length(way) / 2)[:, None] * self.forward
        )

    def _detours(self, wrist: Array, wanted: Array) -> Array:
        """Return the (T, 3) shifts that keep a hanging arm clear of the furniture, the floor and the legs."""
        fps, size = self.staging.fps, self.body.size
        frames = telling_frames(wrist[:, None], wanted, fps)
        if not len(frames):
            return np.zeros_like(wrist)
        axes = size * self.axes * [self.sign, 1, 1]

        def depths(rows: Array, detours: Array) -> Array:
            wrists = wrist[rows, None] + detours @ axes[rows].swapaxes(1, 2)
            ways = unit(wrists - self.shoulder[rows, None])
            centres = wrists[:, :, None] + size * BALLS[:, :1] * ways[:, :, None]
            gaps = self._gaps(rows, centres.reshape(len(rows), -1, 3)).reshape(centres.shape[:-1])
            return BALLS[:, 1] + ROOM - gaps / size

        # The user's own pose is no nearer to anything than they want it.
        plain = depths(frames, DETOURS[:1])
        allowed = np.maximum(plain[0], 0)
        if (plain - allowed).max() <= 0:
            return np.zeros_like(wrist)
        costs = overlap_cost((depths(frames, DETOURS) - allowed).max(axis=2)) + DETOUR_COST * length(DETOURS)
        moves = STEADINESS * length(DETOURS[:, None] - DETOURS) ** 2
        chosen = cheapest_path(anticipated(costs, frames / fps), frames / fps, moves)
        return applied(axes, smoothed(DETOURS[chosen], frames, len(wrist), SMOOTHING * fps))

    def _gaps(self, frames: Array, points: Array) -> Array:
        scenery, reach, legs = self.scenery, 0.06 * self.body.size, self.staging.legs
        gaps = [scenery.furniture.at(frames).closest(points, reach)[0], scenery.thing_gaps(frames, points, reach)]
        gaps.append(self.body.at(frames).distance(points) + 2 * ROOM * self.body.size)  # its slices are generous
        if legs:
            knees = knee_spheres(self.anatomy.chains.legs[self.limb.side], self.posed)[frames]
            gaps.append((length(points[:, :, None] - knees[:, None]) - self.body.size * KNEE_RADII).min(axis=2))
            gaps.append(points[..., 2] - legs.feet[2, 3])
        return np.min(gaps, axis=0)

    def _on_knee(self, busy: Array) -> Rest | None:
        if not self.staging.legs:
            return None
        shares, leg = ease(-self.staging.stances[:, RISE], *CROUCHES), self.anatomy.chains.legs[self.limb.side]
        for crouch in runs(shares > 0):
            shares[crouch] *= ease(shares[crouch].max(), 0.3, 0.8) / shares[crouch].max() * (not busy[crouch].any())
        hip, knee = (self.posed[bone][:, :3, 3] for bone in (leg.thigh, leg.shin))
        along = unit(knee - hip)
        above = unit(across(UP + self.forward, along))
        offset = self.body.size * (ABOVE_THIGH * above + BESIDE_THIGH * self.outward)
        rotation = oriented(self.limb.side, along - 0.35 * self.outward + FINGERS_UP * above, -above)
        return Rest(hip + ALONG_THIGH * (knee - hip) + offset, rotation, shares)

    def _on_table(self, busy: Array) -> Rest | None:
        staging, frames, fps = self.staging, np.arange(len(busy)), self.staging.fps
        wrist, rotation, shares = self.shoulder.copy(), np.tile(np.eye(3), (len(busy), 1, 1)), np.zeros(len(busy))
        upright = staging.stances[:, RISE] > -CROUCHES[0]
        for bow in runs((self.bow > LEANS) & upright) if self.scenery.furniture else ():
            around = slice(max(bow.start - round(SETTLES * fps), 0), bow.stop + round(SETTLES * fps))
            still = np.ptp(staging.footing[around], axis=0).max() < LEVEL and not shares[around].any()
            if bow.stop - bow.start > SHORTEST_REST * fps and still and not busy[around].any():
                if (spot := self._spot(frames[bow])) is not None:
                    fingers = self.forward[bow.start] - 0.3 * self.outward[bow.start] + FINGERS_UP * UP
                    wrist[around], rotation[around] = spot, oriented(self.limb.side, fingers, -UP)
                    beyond = np.maximum(bow.start - frames, frames - bow.stop)[around] / (SETTLES * fps)
                    shares[around] = np.clip(1 - beyond, 0, 1)
        return Rest(wrist, rotation, shares)

    def _spot(self, frames: Array) -> Array | None:
        """Return a (3,) place for the wrist on a level top that is free and in reach in some frames, if there is one."""
        size, first, arm = self.body.size, frames[0], self.limb.bones
        axes, world = size * np.array([self.outward[first], self.forward[first]]), self.scenery.furniture.at(frames[:1])
        whole = (
            self.anatomy.size**-1
            * size
            * sum(self.anatomy.skeleton.span(*pair) for pair in ((arm.upper_arm, arm.forearm), (arm.forearm, arm.hand)))
        )
        some = frames[:: len(frames) // 8 + 1]
        for above in self.shoulder[frames].mean(axis=0) + SPOTS @ axes:
            starts = above + PALM @ axes
            tops = world.first_hits(starts, starts - whole * UP)
            wrist = np.r_[above[:2], tops[:, 2].max() + RESTING_WRIST * size]
            spans = length(wrist - self.shoulder[frames]) / whole
            if np.ptp(tops[:, 2]) > LEVEL * size or spans.min() < TABLE_SPANS[0] or spans.max() > TABLE_SPANS[1]:
                continue
            points = np.tile(tops + (CLEAR_AROUND + LEVEL) * size * UP, (len(some), 1, 1))
            others = (self.scenery.furniture + self.scenery.hands).at(some).closest(points, CLEAR_AROUND * size)[0]
            if (
                min(others.min(), self.scenery.thing_gaps(some, points, CLEAR_AROUND * size).min())
                > CLEAR_AROUND * size
            ):
                return wrist
        return None
