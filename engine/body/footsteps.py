"""Steps that keep a character's feet under it as it turns and walks. All is in the space of its stances."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import binary_closing, gaussian_filter1d

from ..arrays import UP, Array, length, transform
from ..hand.skeleton import SIDES, Side, other_side
from ..maths.easing import bump, ease
from ..scene.blocking import PLACE, TURN, footing_of
from .turns import runs

MOVES = 1e-4  # adult metres or radians a second, from which the feet's middle is on its way
STEP_SECONDS = 0.53  # from one foot's landing to the other's
SWING = 0.74  # the share of that for which a foot is in the air
AHEAD = 0.5  # a foot lands where the body will be so many steps later, which is when it bears most
PUSH_OFF, HEEL_RISE = 0.55, np.radians(34)  # steps before it leaves the floor in which the heel rises, and how far
HEEL_DOWN = 0.75  # the share of a swing by which the foot is level again
FULL_STEP = 0.8  # adult metres that a foot travels in a step whose heel rises fully
LOWEST_LIFT, FULL_LIFT = 0.022, 0.05  # adult metres of a foot above the floor, in the shortest step and a full one
LEAVES, LANDS = 0.06, 0.94  # the shares of a swing between which a foot travels, so that it does not scuff
TRACK = 0.08  # adult metres from the line of a walk to each foot
FULL_SPEED = 0.7  # adult metres a second from which the feet keep to that track
SWAY, SWAY_SMOOTHING = 0.3, 0.1  # the share of the way to a lone foot that the weight goes, and seconds
UNLOADED = (-0.4, 1.2)  # the shares of a swing between which the other foot takes the weight
SOLE = np.array([-0.04, 0.03, 0.1, 0.17])  # adult metres ahead of the ankle, of points along a foot
FEET_APART = 0.15  # adult metres between those of the two feet
SHIFTS, SHARES = np.arange(0, 0.26, 0.025), np.linspace(0, 1, 9)[:, None]  # outwards, to keep that; and along a step
SECOND_BEST = 0.012  # adult metres of clash that a plan must save to be preferred to a more natural one


@dataclass(frozen=True, eq=False)
class Gait:
    """Over T frames."""

    soles: dict[Side, Array]  # (T, 4, 4) the motion of each foot, were it kept level
    heels: dict[Side, Array]  # (T,) radians by which each heel is raised about the ball of its foot
    sway: Array  # (T, 3) the shift of the weight towards the foot that bears it, as the moving body sees it
    stride: Array  # (T,) adult metres by which the left foot is further ahead of the right than when it stands


@dataclass(frozen=True, eq=False)
class _Step:
    side: Side
    swing: Array  # (T,) shares of its time in the air, which go on before 0 and past 1
    push_off: float  # the share before that in which the heel rises
    start: Array  # (3,) the place and the turn of the foot
    end: Array
    aside: Array  # (3,) by which its way arches round the other foot
    clash: float  # adult metres by which it still comes too near to that


def gait_of(stances: Array, ankles: dict[Side, Array], fps: float) -> Gait:
    """Return the steps for (T, 5) stances, of feet that stand at (3,) `ankles` before the first."""
    path = stances[:, : TURN + 1]
    moving = binary_closing(np.pad(fps * length(np.gradient(path, axis=0)) > MOVES, 2), iterations=2)[2:-2]
    rows = {side: np.tile(path[0], (len(path), 1)) for side in SIDES}
    lifts, heels, airborne = ({side: np.zeros(len(path)) for side in SIDES} for _ in range(3))
    for step in (step for walk in runs(moving) for step in _best_steps(path, walk, ankles, fps)):
        side, swing = step.side, step.swing
        ends = transform(footing_of(np.array([step.start, step.end])), ankles[side][None])[:, 0]
        share, gone = min(float(length(ends[1] - ends[0])) / FULL_STEP, 1), ease(swing, LEAVES, LANDS)[:, None]
        rows[side] += gone * (step.end - step.start) + 4 * gone * (1 - gone) * step.aside
        lifts[side] += (LOWEST_LIFT + share * (FULL_LIFT - LOWEST_LIFT)) * np.sin(np.pi * swing.clip(0, 1)) ** 1.5
        heels[side] += (
            share * HEEL_RISE * (ease(swing, -step.push_off, 2 * LEAVES) - ease(swing, 2 * LEAVES, HEEL_DOWN))
        )
        airborne[side] += bump(swing, *UNLOADED)
    soles = {side: footing_of(rows[side]) for side in SIDES}
    for side in SIDES:
        soles[side][:, :3, 3] += lifts[side][:, None] * UP
    back = np.linalg.inv(footing_of(stances))
    feet = {side: transform(back @ soles[side], ankles[side][None])[:, 0] for side in SIDES}
    sway = SWAY * sum(airborne[other_side(side)][:, None] * feet[side] * [1, 0, 0] for side in SIDES)
    stride = (feet["right"] - ankles["right"] - feet["left"] + ankles["left"])[:, 1]
    return Gait(soles, heels, gaussian_filter1d(sway, SWAY_SMOOTHING * fps, axis=0), stride)


def _best_steps(path: Array, walk: slice, ankles: dict[Side, Array], fps: float) -> list[_Step]:
    """Return the steps of one walk along (T, 3) places and turns. It sets off with the foot that avoids a tangle."""
    count, first = max(round((walk.stop - walk.start) / fps / STEP_SECONDS), 2), _first_foot(path[walk])
    plans = [
        _steps(path, walk, ankles, side, steps, fps)
        for steps in (count, count + 1)
        for side in (first, other_side(first))
    ]
    return plans[
        int(np.argmin([sum(step.clash for step in plan) + SECOND_BEST * rank for rank, plan in enumerate(plans)]))
    ]


def _steps(path: Array, walk: slice, ankles: dict[Side, Array], side: Side, count: int, fps: float) -> list[_Step]:
    period, places, steps = (walk.stop - walk.start) / count, dict.fromkeys(SIDES, path[walk.start]), []
    for number in range(1, count + 1):
        lands, is_last = walk.start + number * period, number >= count - 1
        end = path[walk.stop - 1] if is_last else _foothold(path, int(lands + AHEAD * period), ankles[side], fps)
        start, other = places[side], _sole(places[other_side(side)][None], ankles[other_side(side)])
        turn = (places[other_side(side)][TURN] + end[TURN]) / 2
        outward = np.sign(ankles[side][0]) * np.array([np.cos(turn), np.sin(turn), 0])
        apart = min(FEET_APART, float(length(ankles["left"] - ankles["right"])))
        if not is_last:
            end = (
                end + outward * SHIFTS[_first_clear(_sole(end + SHIFTS[:, None] * outward, ankles[side]), other, apart)]
            )
        ways = start + SHARES * (end - start) + 4 * SHARES * (1 - SHARES) * SHIFTS[:, None, None] * outward
        soles = _sole(ways.reshape(-1, 3), ankles[side]).reshape(len(SHIFTS), -1, 3)
        row = _first_clear(soles, other, apart)
        clash = max(apart - length(soles[row, :, None] - other[0]).min(), 0) + SHIFTS[row] / 4
        swing = (np.arange(len(path)) - lands) / (SWING * period) + 1
        steps.append(
            _Step(side, swing, min(PUSH_OFF, number - SWING) / SWING, start, end, SHIFTS[row] * outward, clash)
        )
        places[side], side = end, other_side(side)
    return steps


def _sole(places: Array, ankle: Array) -> Array:
    """Return (N, len(SOLE), 3) points along a foot at (N, 3) places and turns."""
    return transform(footing_of(places), ankle + SOLE[:, None] * [0, -1, 0])


def _first_clear(options: Array, other: Array, apart: float) -> int:
    """Return the first of (K, N, 3) sets of points that is far enough from (1, M, 3) others, or else the furthest."""
    return int(np.minimum(length(options[:, :, None] - other[0]).min(axis=(1, 2)), apart - 1e-6).argmax())


def _first_foot(path: Array) -> Side:
    """Return the foot on the side that a walk of (T, 3) places and turns first goes or turns to."""
    early = path[len(path) // 3] - path[0]
    leftward = early[PLACE] @ [np.cos(path[0, TURN]), np.sin(path[0, TURN])]
    return "left" if leftward + TRACK * 4 * early[TURN] > 0 else "right"


def _foothold(path: Array, frame: int, ankle: Array, fps: float) -> Array:
    """Return the (3,) place and turn of a foot under the body at a frame. At speed, it is nearer to the middle."""
    speed, turn = fps * length(path[frame, PLACE] - path[frame - 1, PLACE]), path[frame, TURN]
    inward = (np.copysign(min(TRACK, abs(ankle[0])), ankle[0]) - ankle[0]) * min(speed / FULL_SPEED, 1)
    return path[frame] + inward * np.array([np.cos(turn), np.sin(turn), 0])
