"""A character's legs, between its hips and the places of its feet."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import UP, Array, dot, frame, length, rigid, transform, unit
from ..hand.skeleton import Side
from ..maths.easing import ease
from ..scene.blocking import RISE, Legs, in_world
from .bones import Poses, inverse
from .chains import Leg
from .footsteps import Gait, gait_of
from .turns import about, across, applied, matrices_of

BALL = np.array([0, -0.16, 0])  # adult metres from under the ankle to where a foot without toes bends
MOST_HEEL = np.radians(42)  # on tiptoe
SQUAT_HEEL, SQUATS = np.radians(20), (0.4, 0.8)  # a heel in a deep crouch, and the metres of crouch in which it rises
SPLAY, SPLAYS = np.radians(24), (0.15, 0.7)  # of the knees to the sides, likewise
KNEE_SHARES = np.array([0.6, 0.8, 1.0, 1.25, 1.5, 1.8])  # of spheres: 0 is the hip, 1 the knee and 2 the ankle
KNEE_RADII = np.array([0.066, 0.058, 0.052, 0.05, 0.046, 0.036])  # adult metres


@dataclass(frozen=True, eq=False)
class Foot:
    """One leg's lower end over T frames, in the world."""

    leg: Leg
    joints: Array  # (3, 3) the hip, the knee and the ankle, as the user has left them
    sole: Array  # (T, 4, 4) the motion of the toes
    motion: Array  # (T, 4, 4) and of the rest of the foot
    forward: Array  # (3,) the way that it points, as the user has left it
    splay: Array  # (T,) radians by which the knee turns left from there

    @property
    def ankles(self) -> Array:
        return transform(self.motion, self.joints[2:])[:, 0]

    @property
    def lengths(self) -> Array:
        """(2,) of the thigh and the shin."""
        return length(np.diff(self.joints, axis=0))


def plant_feet(
    bones: dict[Side, Leg], legs: Legs, own: Poses, stances: Array, fps: float
) -> tuple[dict[Side, Foot], Gait]:
    """Return the feet for (T, 5) stances."""
    inward, size = np.linalg.inv(legs.feet), length(legs.feet[:3, 0])
    joints = {
        side: np.array([own[bone][0, :3, 3] for bone in (leg.thigh, leg.shin, leg.foot)]) for side, leg in bones.items()
    }
    ankles = {side: transform(inward, joints[side][2:])[0] for side in bones}
    gait, crouch, feet = gait_of(stances, ankles, fps), -stances[:, RISE], {}
    for side, leg in bones.items():
        ball = own[leg.toe][0, :3, 3] if leg.toe else transform(legs.feet, ankles[side][None] * [1, 1, 0] + BALL)[0]
        lever = joints[side][2] - ball
        forward, slope = unit(-lever * [1, 1, 0]), np.arctan2(lever[2], length(lever[:2]))
        raised = np.minimum((lever[2] + size * np.maximum(-crouch, 0)) / length(lever), 1)
        heel = np.minimum(np.arcsin(raised) - slope, MOST_HEEL) + SQUAT_HEEL * ease(crouch, *SQUATS) + gait.heels[side]
        sole, splay = (
            in_world(legs.feet, gait.soles[side]),
            SPLAY * ease(crouch, *SPLAYS) * (1 if side == "left" else -1),
        )
        motion = sole @ about(ball, matrices_of(heel[:, None] * np.cross(UP, forward)))
        feet[side] = Foot(leg, joints[side], sole, motion, forward, splay)
    return feet, gait


def leg_motions(foot: Foot, pelvis: Array) -> Poses:
    """Return the (T, 4, 4) motions of a leg's bones, from where the user has left them, for those of the pelvis."""
    (hip, knee, ankle), (upper, lower) = foot.joints, foot.lengths
    hips, ankles = transform(pelvis, hip[None])[:, 0], foot.ankles
    own_axis, axis, span = unit(ankle - hip), unit(ankles - hips), np.minimum(length(ankles - hips), upper + lower)
    own_left = np.cross(UP, foot.forward)
    left = applied(matrices_of(foot.splay[:, None] * UP) @ foot.sole[:, :3, :3], own_left)
    turn = frame(axis, left) @ frame(own_axis, own_left).T

    # The knee keeps what it had of its own bend, and goes forward by as much more as the span needs.
    along = (span**2 + upper**2 - lower**2) / (2 * span)
    aside, ahead = np.sqrt(np.maximum(upper**2 - along**2, 0)), unit(np.cross(axis, left))
    sideways = across(turn @ across(knee - hip, own_axis), ahead)
    sideways *= np.minimum(aside / np.maximum(length(sideways), 1e-9), 1)[:, None]
    knees = hips + along[:, None] * axis + sideways
    knees += np.sqrt(np.maximum(aside**2 - dot(sideways, sideways), 0))[:, None] * ahead

    def aimed(own_head: Array, own_tail: Array, heads: Array, tails: Array) -> Array:
        rotation = frame(tails - heads, turn @ own_left) @ inverse(frame(own_tail - own_head, own_left))
        return rigid(rotation, heads - rotation @ own_head)

    leg = foot.leg
    motions = {leg.thigh: aimed(hip, knee, hips, knees), leg.shin: aimed(knee, ankle, knees, ankles)}
    return motions | {leg.foot: foot.motion} | ({leg.toe: foot.sole} if leg.toe else {})


def knee_spheres(leg: Leg, poses: Poses) -> Array:
    """Return the (T, len(KNEE_RADII), 3) centres of spheres along a leg."""
    hip, knee, ankle = (poses[bone][:, None, :3, 3] for bone in (leg.thigh, leg.shin, leg.foot))
    upper, lower = np.minimum(KNEE_SHARES, 1)[:, None], np.maximum(KNEE_SHARES - 1, 0)[:, None]
    return hip + upper * (knee - hip) + lower * (ankle - knee)
