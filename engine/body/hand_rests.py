"""Where a hand that has nothing to do comes to rest: on the knee in a crouch, and on the table beside work."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ..arrays import UP, Array, dot, length, unit
from ..hand.orientation import oriented
from ..hand.skeleton import Side
from ..maths.easing import bump, ease
from ..scene.blocking import RISE
from .bones import Poses
from .legs import leg_radii
from .scenery import Scenery
from .staged import StagedBody
from .turns import across, runs

# Lengths are adult metres.
TURNED_IN, FINGERS_UP = 0.3, 0.25  # the slopes of a resting hand, whose fingers are relaxed
CROUCHES, DEEP_ENOUGH = (0.03, 0.4), 0.25  # the depths of a crouch in which a hand gets to the knee, and the least
CROUCH_SMOOTHING = 0.1  # seconds
ALONG_THIGH, ABOVE_THIGH, BESIDE_THIGH = 0.58, 0.05, 0.035  # of the wrist: a share of the thigh, and from its skin
FOLDED, SLIDES = 0.36, 0.03  # from the shoulder, nearer than which the wrist slides on past the knee; and how gently
ROUND_THE_THIGH = 0.05  # by which the way there arches outwards

SHORTEST_REST, SETTLES = 2.2, 0.8  # seconds for which a hand comes down on a table at the least, and in which it does
SPOTS = np.array(
    [(0.06, 0.04), (0.1, 0.1), (0.14, 0.0), (0.04, 0.15), (0.18, 0.06), (0.04, 0.24), (0.02, 0.33)]
)  # outwards and ahead of the shoulder
TABLE_SPANS = (0.68, 0.96)  # shares of the arm's length from the shoulder to a wrist that can rest there
RESTING_WRIST = 0.048  # its height
PALM = np.array(
    [(0, -0.03), (0.05, 0.08), (-0.07, 0.08), (-0.04, 0.18)]
)  # likewise from it: all need the top under them
CLEAR_AROUND, LEVEL = 0.07, 0.004  # that nothing else may come to those, and by which their heights may differ
RISEN, ADVANCES, OVER_THE_EDGE = 0.6, 0.35, 0.06  # shares of the way there, and by how much it arches
LOOKS = 8  # moments of a lean at which the place must be free


@dataclass(frozen=True, eq=False)
class Rest:
    """A place for the hand, over T frames."""

    wrist: Array  # (T, 3)
    rotation: Array  # (T, 3, 3) as a Posture's
    shares: Array  # (T,) of the time that it takes to get there
    along: Array  # (T, 3) shares of the way there, along each axis
    arch: Array  # (T, 3) what is added to the straight way


def on_knee(side: Side, staged: StagedBody, posed: Poses, axes: Array, busy: Array) -> Rest | None:
    """Return a rest on the thigh during each crouch in which the hand is not `busy`.

    The columns of the (T, 3, 3) `axes` are outwards, forwards and up.
    """
    depths, shares, size = -staged.stances[:, RISE], np.zeros(len(busy)), staged.body.size
    for crouch in runs(depths > 0):
        if (deepest := depths[crouch].max()) > DEEP_ENOUGH and not busy[crouch].any():
            shares[crouch] = np.interp(depths[crouch], np.minimum(CROUCHES, deepest), (0, 1))
    if not shares.any():
        return None
    shares, leg = gaussian_filter1d(shares, CROUCH_SMOOTHING * staged.fps), staged.body.anatomy.chains.legs[side]
    (outward, forward, _), (hip, knee) = (
        np.moveaxis(axes, 2, 0),
        (posed[bone][:, :3, 3] for bone in (leg.thigh, leg.shin)),
    )
    along = unit(knee - hip)
    above, skin = unit(across(UP + forward, along)), leg_radii(staged.body, np.array([ALONG_THIGH]))[0]
    wrist = hip + ALONG_THIGH * (knee - hip) + (skin + size * ABOVE_THIGH) * above + size * BESIDE_THIGH * outward
    way, least = wrist - posed[staged.body.anatomy.limbs[side].bones.upper_arm][:, :3, 3], FOLDED * size
    short = np.sqrt(np.maximum(least**2 - length(across(way, along)) ** 2, 0) + SLIDES**2 * size**2) - dot(way, along)
    wrist += np.logaddexp(0, (short / size - SLIDES) / SLIDES)[:, None] * SLIDES * size * along
    rotation = oriented(side, along + FINGERS_UP * above, -above)
    arch = size * ROUND_THE_THIGH * bump(shares)[:, None] * (outward + above)
    return Rest(wrist, rotation, shares, np.tile(ease(shares)[:, None], 3), arch)


def on_table(
    side: Side, staged: StagedBody, shoulder: Array, axes: Array, wanted: Array, scenery: Scenery, busy: Array
) -> Rest | None:
    """Return a rest on a level top during each long run of the (T,) frames `wanted`, if there is one to hand."""
    frames, settles, size = np.arange(len(busy)), round(SETTLES * staged.fps), staged.body.size
    wrist, rotation, shares = shoulder.copy(), np.tile(np.eye(3), (len(busy), 1, 1)), np.zeros(len(busy))
    for lean in runs(wanted & (staged.stances[:, RISE] > -DEEP_ENOUGH)) if scenery.furniture else ():
        around = slice(max(lean.start - settles // 2, 0), lean.stop + settles // 2)
        is_free = np.ptp(staged.footing[around], axis=0).max() < LEVEL and not (
            shares[around].any() or busy[around].any()
        )
        if is_free and lean.stop - lean.start > SHORTEST_REST * staged.fps:
            level = size * axes[lean.start].T[:2]
            if (
                spot := _spot(shoulder, level, size * sum(staged.body.anatomy.arm_lengths), scenery, frames[lean])
            ) is not None:
                wrist[around], rotation[around] = (
                    spot,
                    oriented(side, axes[lean.start] @ [-TURNED_IN, 1, FINGERS_UP], -UP),
                )
                end = np.inf if around.stop > len(busy) else around.stop - 1
                shares[around] = (np.minimum(frames - around.start, end - frames)[around] / settles).clip(0, 1)
    along = np.c_[np.tile(ease(shares, ADVANCES, 1)[:, None], 2), ease(shares, 0, RISEN)]
    return (
        Rest(wrist, rotation, shares, along, size * OVER_THE_EDGE * bump(shares)[:, None] * UP)
        if shares.any()
        else None
    )


def _spot(shoulder: Array, level: Array, arm: float, scenery: Scenery, frames: Array) -> Array | None:
    """Return a (3,) place for the wrist on a top that is free and in reach in some frames, or None.

    The rows of the (2, 3) `level` are an adult metre outwards and forwards.
    """
    size, top, some = float(length(level[0])), scenery.furniture.at(frames[:1]), frames[:: len(frames) // LOOKS + 1]
    for above in shoulder[frames].mean(axis=0) + SPOTS @ level:
        starts = above + PALM @ level
        hits = top.first_hits(starts, starts - 2 * arm * UP)
        wrist, room = np.r_[above[:2], hits[:, 2].max() + RESTING_WRIST * size], CLEAR_AROUND * size
        spans = length(wrist - shoulder[frames]) / arm
        if np.ptp(hits[:, 2]) < LEVEL * size and TABLE_SPANS[0] < spans.min() and spans.max() < TABLE_SPANS[1]:
            points = np.tile(hits + (room + LEVEL * size) * UP, (len(some), 1, 1))
            others = (scenery.furniture + scenery.hands).at(some).closest(points, room)[0]
            if min(others.min(), scenery.thing_gaps(some, points, room).min()) > room:
                return wrist
    return None
