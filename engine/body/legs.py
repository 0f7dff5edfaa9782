"""A character's legs, between its hips and the places of its feet."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import UP, Array, dot, frame, length, transform, unit
from ..hand.skeleton import Side
from ..maths.easing import ease
from ..scene.blocking import RISE, Legs, in_world
from .bones import Poses, inverse
from .chains import Leg
from .footsteps import Gait, gait_of
from .posed_body import PosedBody
from .turns import about, across, aiming, applied, matrices_of

BALL = np.array([0, -0.16, 0])  # adult metres from under the ankle to where a foot without toes bends
MOST_HEEL = np.radians(42)  # on tiptoe
SQUAT_HEEL, SQUATS = np.radians(16), (0.35, 0.75)  # a heel in a deep crouch, and the metres of crouch in which it rises
SPLAY, SPLAYS = np.radians(28), (0.05, 0.6)  # of the knees to the sides, likewise
# Places of spheres along a leg: 0 is the hip, 1 the knee and 2 the ankle.
KNEES, WHOLE_LEG = np.array([0.6, 0.8, 1.0, 1.25, 1.5, 1.8]), np.linspace(0, 1.2, 13)
GIRTHS = np.array([[0, 0.35, 1, 1.3, 2], [1, 0.95, 0.62, 0.62, 0.4]])  # such places, and shares of the hip's radius
HIP_RADII = (0.06, 0.13)  # adult metres, the least and the most
HIPS_BELOW = -0.4  # adult metres above the shoulders, under which the trunk's widest slice is at the hips


@dataclass(frozen=True, eq=False)
class Foot:
    """One leg's lower end over T frames, in the world."""

    leg: Leg
    joints: Array  # (3, T, 3) the hip, the knee and the ankle, in the character's own animation
    sole: Array  # (T, 4, 4) the motion of the toes
    motion: Array  # (T, 4, 4) and of the rest of the foot
    balls: Array  # (T, 3) about which the heel rises
    heel: Array  # (T,) radians by which that is raised, but for its steps
    left: Array  # (T, 3) the level direction across the foot, in its own animation
    splay: Array  # (T,) radians by which the knee turns left from there

    @property
    def ankles(self) -> Array:
        return transform(self.motion, self.joints[2, :, None])[:, 0]

    @property
    def lengths(self) -> Array:
        """(2,) of the thigh and the shin."""
        return length(np.diff(self.joints[:, 0], axis=0))


def plant_feet(
    bones: dict[Side, Leg], legs: Legs, own: Poses, stances: Array, fps: float
) -> tuple[dict[Side, Foot], Gait]:
    """Return the feet for (T, 5) stances."""
    inward, size = np.linalg.inv(legs.feet), legs.size
    ankles = {side: transform(inward, own[leg.foot][:, :3, 3]) for side, leg in bones.items()}
    sets_off = np.diff(stances, axis=0).any(axis=1).argmax()
    gait = gait_of(stances, {side: each[sets_off] for side, each in ankles.items()}, fps)
    crouch, feet = -stances[:, RISE], {}
    for side, leg in bones.items():
        joints = np.array([own[bone][:, :3, 3] for bone in (leg.thigh, leg.shin, leg.foot)])
        ball = own[leg.toe][:, :3, 3] if leg.toe else transform(legs.feet, ankles[side] * [1, 1, 0] + BALL)
        lever = joints[2] - ball
        raised = np.minimum((lever[:, 2] + size * np.maximum(-crouch, 0)) / length(lever), 1)
        heel = np.minimum(np.arcsin(raised) - np.arcsin(unit(lever)[:, 2]), MOST_HEEL) + SQUAT_HEEL * ease(
            crouch, *SQUATS
        )
        sole, left = in_world(legs.feet, gait.soles[side]), unit(np.cross(lever, UP))
        motion = sole @ about(ball, matrices_of((heel + gait.heels[side])[:, None] * left))
        splay = SPLAY * ease(crouch, *SPLAYS) * (1 if side == "left" else -1)
        feet[side] = Foot(leg, joints, sole, motion, transform(sole, ball[:, None])[:, 0], heel, left, splay)
    return feet, gait


def leg_motions(foot: Foot, pelvis: Array) -> Poses:
    """Return the (T, 4, 4) motions of a leg's bones, from the character's own animation, for those of the pelvis."""
    (hip, knee, ankle), (upper, lower) = foot.joints, foot.lengths
    hips, ankles = transform(pelvis, hip[:, None])[:, 0], foot.ankles
    own_axis, axis, span = unit(ankle - hip), unit(ankles - hips), np.minimum(length(ankles - hips), upper + lower)
    left = applied(matrices_of(foot.splay[:, None] * UP) @ foot.sole[:, :3, :3], foot.left)
    turn = frame(axis, left) @ inverse(frame(own_axis, foot.left))

    # The knee keeps what it had of its own bend, and goes forward by as much more as the span needs.
    along = (span**2 + upper**2 - lower**2) / (2 * span)
    aside, ahead = np.sqrt(np.maximum(upper**2 - along**2, 0)), unit(np.cross(axis, left))
    sideways = across(applied(turn, across(knee - hip, own_axis)), ahead)
    sideways *= np.minimum(aside / np.maximum(length(sideways), 1e-9), 1)[:, None]
    knees = hips + along[:, None] * axis + sideways
    knees += np.sqrt(np.maximum(aside**2 - dot(sideways, sideways), 0))[:, None] * ahead

    leg, hinges = foot.leg, (foot.left, applied(turn, foot.left))
    motions = {
        leg.thigh: aiming(hip, knee, hips, knees, *hinges),
        leg.shin: aiming(knee, ankle, knees, ankles, *hinges),
    }
    return motions | {leg.foot: foot.motion} | ({leg.toe: foot.sole} if leg.toe else {})


def leg_spheres(leg: Leg, poses: Poses, places: Array) -> Array:
    """Return the (T, N, 3) centres of spheres at (N,) places along a leg."""
    hip, knee, ankle = (poses[bone][:, None, :3, 3] for bone in (leg.thigh, leg.shin, leg.foot))
    return hip + np.minimum(places, 1)[:, None] * (knee - hip) + np.maximum(places - 1, 0)[:, None] * (ankle - knee)


def leg_radii(body: PosedBody, places: Array) -> Array:
    """Return the (N,) radii of those spheres, in the world. They are guessed from the width of the hips."""
    anatomy, torso = body.anatomy, body.torso
    joints = np.array([anatomy.skeleton[leg.thigh].head for leg in anatomy.chains.legs.values()])
    width = np.abs(torso.rings[torso.heights < HIPS_BELOW][..., 0]).max(initial=0)
    return (
        body.size
        * np.clip(width - length(joints[1] - joints[0]) / anatomy.size / 2, *HIP_RADII)
        * np.interp(places, *GIRTHS)
    )
