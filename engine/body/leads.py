"""From a character's own animation into a clip, and out again."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..arrays import UP, Array, Distance, length, unit
from ..hand.joints import Posture, linkage_of
from ..hand.probes import Body
from ..maths.easing import bump, ease
from .turns import mixed, runs

NEAR = 0.035  # to a prop; by then a hand is wholly the clip's
SHORTEST, LONGEST = 0.35, 1.0  # seconds of a lead in or out
ROOM = 0.008
DETOURS = ((0, 0), (0.03, 0.02), (0.06, 0.02), (0.03, 0.06), (0.07, 0.06), (0.11, 0.04), (0.11, 0.1), (0.17, 0.1))
PAUSE = 1.5  # seconds between two takes, in which it is not worth going back


def engagement(acting: Array, holding: Array, gaps: Array, fps: float) -> Array:
    """(T,) from 0, where a hand is the character's own, to 1, where it is the clip's.

    `acting` marks the frames of the hand's takes. It stays engaged after one for as long as it goes on `holding`.
    """
    busy, frames = acting.copy(), np.arange(len(acting))
    for hold in runs(holding):
        busy[hold] |= np.maximum.accumulate(acting[hold])
    for pause in runs(~busy):
        busy[pause] = pause.start > 0 and pause.stop < len(busy) and pause.stop - pause.start < PAUSE * fps
    progress = np.zeros(len(busy))
    for spell in runs(busy):
        first, last = spell.start, spell.stop - 1
        near = frames[spell][gaps[spell] < NEAR] if gaps[spell].min() < NEAR else [(first + last) // 2]
        arrives, departs = min(near[0], first + LONGEST * fps), max(near[-1], last - LONGEST * fps)
        first, last = min(first, int(arrives - SHORTEST * fps)), max(last, int(departs + SHORTEST * fps) + 1)
        share = np.minimum((frames - first) / max(arrives - first, 1), (last - frames) / (last - departs))
        progress = np.maximum(progress, share.clip(0, 1))
    return progress


def led(postures: Posture, own_rotation: Array, own_position: Array, progress: Array) -> Posture:
    """A hand that comes from below rises first."""
    shares = np.repeat(ease(progress)[:, None], 3, axis=1)
    shares[:, 2] = np.where(own_position[:, 2] < postures.position[:, 2], ease(progress, 0, 0.7), shares[:, 2])
    position = own_position + shares * (postures.position - own_position)
    return replace(postures, rotation=mixed(own_rotation, postures.rotation, ease(progress, 0, 0.9)), position=position)


def swerved(body: Body, postures: Posture, progress: Array, furniture: Distance) -> Posture:
    """Each lead takes the least detour, upwards and back towards the body, that clears the edge of a table."""
    position = postures.position.copy()
    for lead in runs((progress > 0) & (progress < 1)):
        centres = body.bulk.centres(linkage_of(body.model).transforms(postures[lead]))
        back = unit((position[lead][progress[lead].argmin()] - position[lead][progress[lead].argmax()]) * [1, 1, 0])
        costs, shifts = [], [bump(progress[lead])[:, None] ** 1.5 * (up * UP + away * back) for up, away in DETOURS]
        for shift in shifts:
            sunk = np.maximum(body.bulk.radii + ROOM - furniture(centres + shift[:, None])[0], 0).max(axis=1)
            costs.append(sunk.sum() + 0.1 * length(shift).max())
            if not sunk.any():
                break
        position[lead] += shifts[int(np.argmin(costs))]
    return replace(postures, position=position)
