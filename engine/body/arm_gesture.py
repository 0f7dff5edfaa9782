"""How a manner has a free arm held: in a fist, hovering, on the hip, at the chest or out for balance."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Array, length, unit
from ..hand.joints import LOWER, UPPER, uniform_degrees
from ..hand.orientation import oriented
from ..hand.skeleton import Side
from ..maths.easing import ease
from ..maths.waves import smoothed_below
from .bearing import Bearing
from .bones import Poses, inverse, rotation_of
from .hand import Hand
from .posed_body import PosedBody
from .scenery import Scenery
from .turns import about, applied

FIST = uniform_degrees((0, 78, 92, 48), (38, 16, 8, 32, 36))
STRAIGHTEST, SOFTLY = 0.93, 0.015  # the share of its length that the arm spans, or its elbow would snap; adult metres
RISEN, ADVANCES = 0.7, 0.38  # shares of the way into it: the hand rises before it goes out over a table
ALONG_HAND = np.array([-0.1, 0.0, 0.08, 0.16])  # adult metres from the wrist, of the points that need room
ROOM, GIVES_WAY = (0.05, 0.09), 0.3  # adult metres from anything, between which it is given up; and seconds


@dataclass(frozen=True, eq=False)
class Gesture:
    """Over T frames."""

    shares: Array  # (T,) of the way into it
    along: Array  # (T, 3) likewise for the wrist, along each axis
    wrist: Array  # (T, 3)
    rotation: Array  # (T, 3, 3) as a Posture's
    outward: Array  # (T, 3) the level way in which the hand clears the trunk
    elbow: Array  # (T, 3) where that is drawn, times the shares
    curl: Array  # (T,) as in `ArmPose`, likewise


def gesture_of(
    side: Side, bearing: Bearing, allowed: Array, shoulder: Array, axes: Array, body: PosedBody, scenery: Scenery
) -> Gesture | None:
    """Return the gesture of a hanging arm, as far as the (T,) shares `allowed` and the other hand's work let it.

    The columns of the (T, 3, 3) `axes` are outwards, forwards and up.
    """
    if not (rows := list(bearing.arm_poses())) or not allowed.any():
        return None
    poses, amounts, stirs = zip(*rows)
    weights = np.array(amounts) + 1e-9
    weights /= weights.sum(axis=0)
    wrist, fingers, palm, elbow = (
        weights.T @ np.array([getattr(pose, name) for pose in poses]) for name in ("wrist", "fingers", "palm", "elbow")
    )
    wrist = wrist + (weights[..., None] * stirs).sum(axis=0)
    span, longest = length(wrist), STRAIGHTEST * sum(body.anatomy.arm_lengths)
    span -= SOFTLY * np.logaddexp(0, (span - longest) / SOFTLY)
    wrist = shoulder + body.size * applied(axes, span[:, None] * unit(wrist))
    fingers, palm, elbow = (applied(axes, each) for each in (unit(fingers), palm, elbow))

    points, frames = wrist[:, None] + body.size * ALONG_HAND[:, None] * fingers[:, None], np.arange(len(wrist))
    within = body.size * ROOM[1]
    gaps = (scenery.hands + scenery.furniture).closest(points, within)[0]
    gaps = np.minimum(gaps, scenery.thing_gaps(frames, points, within))
    room = smoothed_below(ease(gaps.min(axis=1) / body.size, *ROOM), GIVES_WAY * bearing.fps)
    shares = allowed * room * np.minimum(np.sum(amounts, axis=0), 1)
    return Gesture(
        shares,
        np.c_[np.tile(ease(shares, ADVANCES, 1)[:, None], 2), ease(shares, 0, RISEN)],
        wrist,
        oriented(side, fingers, palm),
        unit((wrist - body.spine_at(wrist)) * [1, 1, 0]),
        ease(shares)[:, None] * elbow,
        ease(shares) * (weights.T @ [pose.curl for pose in poses]),
    )


def finger_motions(hand: Hand, poses: Poses, curl: Array) -> Poses:
    """Return the motions that turn a hand's fingers (T,) shares of the way to a fist. Only their turns are true."""
    own = hand.posture(poses)
    angles = own.angles + curl[:, None] * (FIST - own.angles)
    angles = np.clip(angles, np.minimum(LOWER, own.angles), np.maximum(UPPER, own.angles))
    before, after = hand.poses(own), hand.poses(replace(own, angles=angles))
    return {
        bone: about(poses[bone][:, :3, 3], rotation_of(after[bone]) @ inverse(rotation_of(before[bone])))
        for number, bone in hand.bones.items()
        if number
    }
