"""Keeping a character's weight over its feet."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ..arrays import UP, Array, length, transform, unit
from ..maths.easing import ease
from ..maths.smoothing import smoothed_keeping_peaks
from ..scene.blocking import RISE
from .staged import StagedBody, Wrist
from .whole_body import (
    CHEST,
    SKULL,
    Marks,
    Support,
)

# The shares of a body's weight, after Winter: each leg's upper part and the pelvis, the belly, the chest and the head.
HIP_MASS, BELLY_MASS, CHEST_MASS, HEAD_MASS = 0.165, 0.14, 0.27, 0.08
FOOT_MASS, HAND_MASS = 0.065, 0.025  # and what goes with each foot and each hand
BODY_KILOGRAMS, LOAD_SHOWS = 70.0, 2.5  # of an adult; and how many times as far as it must a body leans against a load
# Adult metres, sideways and lengthwise, that the weight may be from where it is wanted: on the soles, and on the toes.
FOOTPRINT, TOEPRINT = (0.06, 0.055), (0.05, 0.004)
HEEL_OFF, TO_THE_TOES = 0.06, 0.14  # radians at which a heel bears nothing, and seconds in which the weight leaves it
WEIGHT_SHIFT = 0.022  # adult metres towards the leg on the side of a reach
LEAN_SHIFT, LOW_LEAN = 0.15, 0.06  # adult metres of the weight towards a hand that bears some; less for a low hand
LOW_HAND = (0.1, 0.35)  # adult metres above the hips, between which such a hand is on a table or on a wall
SHIFT_SMOOTHING, LOAD_SMOOTHING = 0.45, 0.1  # seconds
SQUARE_FROM = 0.3  # adult metres of crouch, from which both legs bear alike
STRAIGHTEST_LEG = 0.993  # the share of its length
DRIFT, DRIFT_SECONDS = 0.004, (7.3, 5.1)  # adult metres of the weight, sideways and lengthwise


def uprightness(staged: StagedBody) -> Array:
    """Return (T,) shares from 0, in a crouch, to 1, where the body stands."""
    return 1 - ease(-staged.stances[:, RISE], 0, SQUARE_FROM)


def weight_leftward(staged: StagedBody, wrists: Sequence[Wrist], active: Array) -> Array:
    """Return (T,) shares from -1 to 1: how far the weight is on the left leg, because the left hand is at work."""
    sides = np.sum([wrist.weight * (1 if wrist.side == "left" else -1) for wrist in wrists], axis=0)
    standing = uprightness(staged)
    return (
        staged.acting.legs * active * standing * gaussian_filter1d(sides, SHIFT_SMOOTHING * staged.fps, mode="nearest")
    )


def lean_of(wrists: Sequence[Wrist], from_world: Array) -> Array:
    """Return (T, 3) the level direction in which the body leans on its hands, and their lowness from 0 to -1.

    Both are in the whole-body problem's space, and times the share of the lean.
    """
    shares = np.array([wrist.leans for wrist in wrists])
    places = np.array([transform(from_world, wrist.place[:, None])[:, 0] for wrist in wrists])
    middle = (shares[..., None] * places).sum(axis=0) / np.maximum(shares.sum(axis=0), 1e-9)[:, None]
    return shares.max(axis=0)[:, None] * (unit(middle * [1, 1, 0]) + (ease(middle[:, 2:], *LOW_HAND) - 1) * UP)


def support_of(
    staged: StagedBody, wrists: Sequence[Wrist], space: Array, active: Array, pinned: Array, frames: Array, off: Array
) -> Support | None:
    """Return what the legs ask of the body at some frames, if they are free.

    `space` is the whole-body problem's, and a manner has the weight (T, 2) `off` its usual place there.
    """
    if not staged.steps:
        return None
    (feet, gait), body = staged.steps, staged.body
    from_own, from_world = np.linalg.inv(space), np.linalg.inv(staged.footing @ space)
    own_hips, _, own_ankles = np.stack([foot.joints for foot in feet.values()], axis=2)
    ankles = transform(from_world, np.stack([foot.ankles for foot in feet.values()], axis=1))
    middle, chest = space[:, :3, 3], body.chest[:, :3, 3]
    head = transform(body.head, body.physique.face["head"][None])[:, 0]
    places = np.concatenate([own_hips, np.stack([(2 * middle + chest) / 3, (middle + 3 * chest) / 4, head], 1)], 1)
    masses = Marks(transform(from_own, places)[frames], np.array([0, 0, 1, CHEST, SKULL]))
    shares = np.array([HIP_MASS, HIP_MASS, BELLY_MASS, CHEST_MASS, HEAD_MASS])

    # The user's own pose is taken to be in balance.
    own_ankles_here = transform(from_own, own_ankles)
    own_centre = shares @ transform(from_own, places) + FOOT_MASS * own_ankles_here.sum(axis=1)
    load = FOOT_MASS * ankles.sum(axis=1)
    for wrist in wrists:
        share = HAND_MASS * wrist.weight + LOAD_SHOWS * wrist.kilograms / BODY_KILOGRAMS
        load += gaussian_filter1d(
            share[:, None] * transform(from_world, wrist.place[:, None])[:, 0], LOAD_SMOOTHING * staged.fps, axis=0
        )
    drift = DRIFT * np.sin(2 * np.pi * staged.seconds[:, None] / DRIFT_SECONDS)
    centre = own_centre[:, :2] + gait.sway[:, :2] + (staged.acting.legs * active)[:, None] * drift + off
    centre[:, 0] += WEIGHT_SHIFT * weight_leftward(staged, wrists, active)

    lean = (staged.acting.legs * active)[:, None] * lean_of(wrists, from_world)
    centre += (LEAN_SHIFT + LOW_LEAN * lean[:, 2:]) * lean[:, :2]

    # The weight is on the balls of the feet before the heels rise.
    raised = ease(np.mean([foot.heel for foot in feet.values()], axis=0), 0, HEEL_OFF)
    on_toes = smoothed_keeping_peaks(raised[:, None] * UP, TO_THE_TOES * staged.fps)[1] * active
    balls = transform(from_world, np.stack([foot.balls for foot in feet.values()], axis=1)).mean(axis=1)
    centre[:, 1] += on_toes * (balls[:, 1] - centre[:, 1])
    footprint = np.add(FOOTPRINT, on_toes[:, None] * np.subtract(TOEPRINT, FOOTPRINT))
    lengths = np.array([foot.lengths.sum() for foot in feet.values()]) / body.size
    own_spans = length(own_hips - own_ankles)[frames] / body.size
    longest = own_spans + (active * (1 - pinned))[frames, None] * (STRAIGHTEST_LEG * lengths - own_spans)
    hips = Marks(transform(from_own, own_hips)[frames], np.array([0, 0]))
    return Support(
        hips, ankles[frames], lengths, longest, masses, shares, load[frames, :2], centre[frames], footprint[frames]
    )
