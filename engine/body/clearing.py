"""The last step for a free hand in a manner: where it has come too near the furniture, it draws back."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..arrays import Array, length, unit
from ..hand.skeleton import Side
from ..maths.smoothing import smoothed_keeping_peaks
from ..scene.world import World
from .bones import inverse
from .character_shot import CharacterShot, median_scale
from .hand import Hand, build_hand, numbered
from .turns import runs

WAYS = unit(np.array([(0, -1, 0), (0, -1, 1), (0, 0, 1), (1, -1, 0), (1, 0, 0)]))  # outwards, forwards and up
DISTANCES = np.array([0.005, 0.01, 0.02, 0.03, 0.045, 0.06, 0.08, 0.11, 0.15])  # metres that are tried along each
ROOM = 0.006  # metres that the spheres keep, since the skin stands a little proud of them
SMOOTHING = 0.12  # seconds
ROUNDS = 3  # each makes up for what the smoothing took from the one before
SYMMETRIC = 0.003  # adult metres between a hand's joints and the other's in a mirror, within which the two are alike


def own_hand(shot: CharacterShot, side: Side, scale: float) -> Hand:
    """Return a character's hand, in a space whose unit is `scale` metres.

    Only the skin of a hand that works is read, so one that never does has the other's in a mirror, if they are alike.
    """
    anatomy, flesh = shot.anatomy, shot.flesh.get(side)
    arm, left = anatomy.limbs[side].bones, anatomy.axes[:, 0]

    def mirrored(points: Array) -> Array:
        return points - 2 * np.outer((points - anatomy.middle) @ left, left)

    for other, skin in shot.flesh.items() if side not in shot.flesh else ():
        ours, theirs = numbered(arm), numbered(anatomy.limbs[other].bones)
        if skin and ours.keys() == theirs.keys():
            here, there = (np.array([anatomy.skeleton[bones[n]].head for n in ours]) for bones in (ours, theirs))
            if length(here - mirrored(there)).max() < SYMMETRIC * anatomy.size:
                flesh = replace(skin, vertices=mirrored(skin.vertices), faces=skin.faces[:, ::-1])
    return build_hand(anatomy.skeleton, arm, side, scale / median_scale(shot.own[arm.hand]), flesh)


def clearing_shifts(furniture: World, centres: Array, radii: Array, axes: Array, wanted: Array, fps: float) -> Array:
    """Return smooth (T, 3) shifts that take (T, N, 3) spheres clear of the furniture in the (T,) frames `wanted`.

    The columns of the (T, 3, 3) `axes` are outwards, forwards and up. A hand leaves each collision by one way, the
    shortest, since a mesh that may be open does not say which side of it is outside.
    """
    shifts, ways = np.zeros((len(centres), 3)), WAYS @ inverse(axes)

    def struck(frames: Array, more: Array | float = 0.0) -> Array:
        return furniture.at(frames).overlap(centres[frames] + (shifts[frames] + more)[:, None], radii + ROOM)[0] > 0

    def distances(frames: Array, way: int) -> Array:
        found, rows = np.zeros(len(frames)), np.arange(len(frames))
        for distance in DISTANCES:
            found[rows] = distance
            if not len(rows := rows[struck(frames[rows], distance * ways[frames[rows], way])]):
                break
        return found

    every = np.arange(len(centres))
    for _ in range(ROUNDS):
        if not (sunk := wanted & struck(every)).any():
            break
        needed = np.zeros_like(shifts)
        for frames in (every[run] for run in runs(sunk)):
            options = (distances(frames, way)[:, None] * ways[frames, way] for way in range(len(WAYS)))
            needed[frames] = min(options, key=lambda option: (length(option) ** 2).sum())
        directions, lengths = smoothed_keeping_peaks(needed, SMOOTHING * fps)
        shifts += lengths[:, None] * directions
    return shifts
