"""A floating hand's touches, for a hand of other proportions: its skin lands on the same spots, and its aim holds."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from ..arrays import UP, Array, dot, transform, unit
from ..hand.digit_gaps import DIGITS, EXACT_WITHIN, PALM, DigitGaps, digit_gaps
from ..hand.joints import Posture, linkage_of
from ..hand.paths import difference, offset
from ..hand.probes import HandBody
from ..hand.skinning import blend, bone_ends
from ..hand.touch_grips import KNUCKLES, POINTING, TYPING
from ..maths.easing import ease
from .choices import smoothed
from .hand import FINGERTIPS, Hand
from .regrasp import match_pads
from .scenery import HAND_REACH, Scenery
from .source import PAD_DIGITS, TOUCHING, TouchSpell

AROUND = (0.12, 0.5)  # seconds before and after a touch, between which its changes to the hand fade out
CORRECTIONS = 2  # rounds in which the pads' targets are moved by what the skin's gaps lack
IDLE_WEIGHT, SUPPORT_WEIGHT = 0.12, 0.4  # of a pad on a digit that never touches, and of one behind a tip that does
HINGE_STIFFNESS, TYPING_STIFFNESS = 0.012, 0.004  # metres of a pad's miss for a radian of a hinge
IDLE_ROOM = 0.005  # metres of its gap that a digit keeps which does not touch
NEAR = (0.004, EXACT_WITHIN)  # metres of the floating hand's gap, between which that ceases to be copied
CORRECTION_BLUR, LANDING_BLUR = 0.035, 0.018  # seconds
MOST_CORRECTION = 0.008  # metres in one round
LANDINGS, LANDED = 6, 0.0025  # rounds at most, until none has to shift the hand by so many metres
LOOK_BLUR = 0.15  # seconds over which the place that is looked at is smoothed


@dataclass(frozen=True, eq=False)
class FittedTouch:
    spell: TouchSpell
    places: Array  # (T, 3) that is touched, or pointed at
    depths: Array  # (T,) metres by which the skin is in anything about then, past how far a key has sunk


def fit_touches(
    hand: Hand,
    floating: HandBody,
    source: Posture,
    postures: Posture,
    spells: tuple[TouchSpell, ...],
    scenery: Scenery,
    fps: float,
) -> tuple[Posture, tuple[FittedTouch, ...]]:
    """Return a hand's (T,) `postures`, changed in each spell to touch as the floating hand's `source` ones do."""
    every, fitted = np.arange(len(postures)), []
    for spell in spells:
        away = np.maximum(spell.frames.start - every, every + 1 - spell.frames.stop) / fps
        shares = 1 - ease(away, *AROUND)
        frames = np.flatnonzero(shares)
        depths, sunk = np.zeros(len(every)), np.zeros(len(frames))
        if spell.grip == POINTING:
            solved, places = _aimed(hand.body, floating, source[frames], scenery, frames, away[frames] <= 0)
        else:
            solved, places, sunk = _landed(hand, floating, source[frames], scenery, frames, spell.grip, fps)
        change = np.zeros((len(every), 6 + postures.angles.shape[1]))
        change[frames] = shares[frames, None] * difference(solved, postures[frames])
        postures = offset(postures, change)
        gaps = _gaps(hand.body, postures[frames], scenery, frames).gaps.min(axis=1)
        depths[frames] = -gaps - sunk
        fitted.append(FittedTouch(spell, places[np.clip(every - frames[0], 0, len(frames) - 1)], depths))
    return postures, tuple(fitted)


def _index_lines(body: HandBody, postures: Posture) -> tuple[Array, Array]:
    """Return the (F, 3) knuckles of an index finger, and the directions from there to its tip."""
    bones = bone_ends(body.model, linkage_of(body.model).transforms(postures))
    return bones[:, 1, 0], unit(bones[:, 3, 1] - bones[:, 1, 0])


def _aimed(
    body: HandBody, floating: HandBody, source: Posture, scenery: Scenery, frames: Array, aiming: Array
) -> tuple[Posture, Array]:
    """Return the postures whose index finger lies on the floating one's line, and (F, 3) where that meets a thing."""
    (starts, ways), (knuckles, own) = _index_lines(floating, source), _index_lines(body, source)
    turns = Rotation.from_rotvec(unit(np.cross(own, ways)) * np.arccos(dot(own, ways).clip(-1, 1))[:, None]).as_matrix()
    position = starts + (turns @ (source.position - knuckles)[..., None])[..., 0]
    rows = np.flatnonzero(aiming)[[aiming.sum() // 2]]
    middles = np.array(
        [transform(thing.poses[frames[rows]], thing.prop.centroid[None])[0, 0] for thing in scenery.things]
    )
    reaches = []
    for thing in scenery.things:
        start, ahead = thing.local(frames[rows], np.array([[starts[rows[0]], starts[rows[0]] + ways[rows[0]]]]))[0]
        reaches.append(thing.scale * thing.prop.surface.ray(start[None], unit(ahead - start))[0])
    place = middles[(unit(middles - starts[rows]) @ ways[rows[0]]).argmax()]
    if np.isfinite(min(reaches)):
        place = (starts + min(reaches) * ways)[rows[0]]
    return Posture(turns @ source.rotation, position, source.angles), np.tile(place, (len(frames), 1))


def _to_anything(scenery: Scenery, frames: Array, rows: Array, points: Array) -> tuple[Array, Array]:
    """Return the exact distances of (K, 3) points, each at one of some frames, from the things and all else."""
    frames, gaps, away = frames[rows], points[:, 2] - scenery.floors[frames[rows]], np.tile(UP, (len(points), 1))
    for thing in scenery.things:
        local = thing.local(frames, points[:, None])[:, 0]
        near = np.flatnonzero(thing.box_gaps(local) < np.minimum(gaps, HAND_REACH))
        distances, nearest, _ = thing.prop.surface.closest(local[near])
        nearer = thing.scale * distances < gaps[near]
        near, offsets = near[nearer], (local[near] - nearest)[nearer]
        gaps[near], away[near] = (
            thing.scale * distances[nearer],
            unit((thing.poses[frames[near], :3, :3] @ offsets[..., None])[..., 0]),
        )
    if scenery.obstacles:
        world, shape = (
            (scenery.obstacles.at(frames), (-1, 1, 3)) if scenery.obstacles.moves else (scenery.obstacles, (-1, 3))
        )
        distances, directions, _ = world.closest(points.reshape(shape), HAND_REACH)
        nearer = distances.ravel() < gaps
        gaps[nearer], away[nearer] = distances.ravel()[nearer], directions.reshape(-1, 3)[nearer]
    return gaps, away


def _gaps(body: HandBody, postures: Posture, scenery: Scenery, frames: Array, bare: bool = True) -> DigitGaps:
    return digit_gaps(body, linkage_of(body.model).transforms(postures), partial(_to_anything, scenery, frames), bare)


def _landed(
    hand: Hand, floating: HandBody, source: Posture, scenery: Scenery, frames: Array, grip: str, fps: float
) -> tuple[Posture, Array, Array]:
    """Return the postures in which each digit is as near to things as the floating one.

    With them come the (F, 3) places that are touched, and the (F,) metres by which keys give way to it.
    """
    body, wanted = hand.body, _gaps(floating, source, scenery, frames, bare=False)
    digits, nearness = np.where(PAD_DIGITS < 0, PALM, PAD_DIGITS), 1 - ease(wanted.gaps, *NEAR)
    types = grip == TYPING
    working = (wanted.gaps.min(axis=0) < TOUCHING) | (types & (np.array(DIGITS) != PALM))
    leads = np.not_equal(FINGERTIPS, grip == KNUCKLES) | (digits == PALM)
    weights = np.where(working[digits], np.where(leads, 1, IDLE_WEIGHT if types else SUPPORT_WEIGHT), IDLE_WEIGHT)
    weights = np.tile(weights * hand.pads, (len(frames), 1))
    stiffness = np.full(len(frames), TYPING_STIFFNESS if types else HINGE_STIFFNESS)
    targets = blend(linkage_of(floating.model).transforms(source), floating.pad_points)

    postures = match_pads(body, source, targets, weights, stiffness)
    for _ in range(CORRECTIONS):
        gaps = _gaps(body, postures, scenery, frames).gaps
        gaps = np.where(np.isfinite(gaps), gaps, wanted.gaps)  # of a digit that the hand lacks
        kept_off = np.maximum(np.minimum(wanted.gaps, IDLE_ROOM) - gaps, 0)
        short = np.where(working, nearness * (wanted.gaps - gaps) + (1 - nearness) * kept_off, kept_off)
        shifts = short.clip(-MOST_CORRECTION, MOST_CORRECTION)[..., None] * wanted.normals
        targets = targets + gaussian_filter1d(shifts, CORRECTION_BLUR * fps, axis=0, mode="nearest")[:, digits]
        postures = match_pads(body, postures, targets, weights, stiffness)

    # What is left, the whole hand makes up.
    least = np.arange(len(frames)), wanted.gaps.argmin(axis=1)
    for _ in range(LANDINGS):
        gaps = _gaps(body, postures, scenery, frames).gaps.min(axis=1)
        kept_off = np.maximum(np.minimum(wanted.gaps[least], IDLE_ROOM) - gaps, 0)
        short = nearness[least] * (wanted.gaps[least] - gaps) + (1 - nearness[least]) * kept_off
        shifts = short.clip(-MOST_CORRECTION, MOST_CORRECTION)[:, None] * wanted.normals[least]
        shifts = gaussian_filter1d(shifts, LANDING_BLUR * fps, axis=0, mode="nearest")
        postures = replace(postures, position=postures.position + shifts)
        if np.abs(short).max() < LANDED:
            break
    touched = np.flatnonzero(wanted.gaps[least] <= max(wanted.gaps.min(), TOUCHING))
    places = smoothed(wanted.points[least][touched], touched, len(frames), LOOK_BLUR * fps)
    return postures, places, types * np.maximum(-wanted.gaps[least], 0)
