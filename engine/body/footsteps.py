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
TRACK = 0.07  # adult metres from the line of a walk to each foot
FULL_SPEED = 0.7  # adult metres a second from which the feet keep to that track
SWAY, SWAY_SMOOTHING = 0.3, 0.1  # the share of the way to a lone foot that the weight goes, and seconds


@dataclass(frozen=True, eq=False)
class Gait:
    """Over T frames."""

    soles: dict[Side, Array]  # (T, 4, 4) the motion of each foot, were it kept level
    heels: dict[Side, Array]  # (T,) radians by which each heel is raised about the ball of its foot
    sway: Array  # (T, 3) the shift of the weight towards the foot that bears it, as the moving body sees it
    stride: Array  # (T,) adult metres by which the left foot is further ahead of the right than when it stands


def gait_of(stances: Array, ankles: dict[Side, Array], fps: float) -> Gait:
    """Return the steps for (T, 5) stances, of feet that stand at (3,) `ankles` before the first."""
    frames, path = np.arange(len(stances), dtype=float), stances[:, : TURN + 1]
    speeds = fps * length(np.gradient(path, axis=0))
    moving = binary_closing(np.pad(speeds > MOVES, 2), iterations=2)[2:-2]
    rows = {side: np.tile(path[0], (len(frames), 1)) for side in SIDES}
    lifts, heels, airborne = ({side: np.zeros(len(frames)) for side in SIDES} for _ in range(3))
    for walk in runs(moving):
        count = max(round((walk.stop - walk.start) / fps / STEP_SECONDS), 2)
        period, side = (walk.stop - walk.start) / count, _first_foot(path[walk])
        for number in range(1, count + 1):
            lands = walk.start + number * period
            bears = walk.stop - 1 if number >= count - 1 else int(lands + AHEAD * period)
            start, end = rows[side][-1].copy(), _foothold(stances, bears, ankles[side], fps * (number < count - 1))
            swing = (frames - lands) / (SWING * period) + 1
            ends = transform(footing_of(np.array([start, end])), ankles[side][None])[:, 0]
            share = min(float(length(ends[1] - ends[0])) / FULL_STEP, 1)
            rows[side] += ease(swing, LEAVES, LANDS)[:, None] * (end - start)
            lifts[side] += (LOWEST_LIFT + share * (FULL_LIFT - LOWEST_LIFT)) * np.sin(np.pi * swing.clip(0, 1)) ** 1.5
            rises = ease(swing, -min(PUSH_OFF / SWING, (number - SWING) / SWING), 2 * LEAVES)
            heels[side] += share * HEEL_RISE * (rises - ease(swing, 2 * LEAVES, HEEL_DOWN))
            airborne[side] += bump(swing, -0.4, 1.2)
            side = other_side(side)
    soles = {side: footing_of(rows[side]) for side in SIDES}
    for side in SIDES:
        soles[side][:, :3, 3] += lifts[side][:, None] * UP
    back = np.linalg.inv(footing_of(stances))
    feet = {side: transform(back @ soles[side], ankles[side][None])[:, 0] for side in SIDES}
    sway = SWAY * sum(airborne[other_side(side)][:, None] * feet[side] * [1, 0, 0] for side in SIDES)
    stride = (feet["right"] - ankles["right"] - feet["left"] + ankles["left"])[:, 1]
    return Gait(soles, heels, gaussian_filter1d(sway, SWAY_SMOOTHING * fps, axis=0), stride)


def _first_foot(path: Array) -> Side:
    """Return the foot on the side that a walk of (T, 3) places and turns first goes or turns to."""
    early = path[len(path) // 3] - path[0]
    leftward = early[PLACE] @ [np.cos(path[0, TURN]), np.sin(path[0, TURN])]
    return "left" if leftward + TRACK * 4 * early[TURN] > 0 else "right"


def _foothold(stances: Array, frame: int, ankle: Array, fps: float) -> Array:
    """Return the (3,) place and turn of a foot under the body at a frame. At speed, it is nearer to the middle."""
    place = stances[frame, : TURN + 1].copy()
    speed = fps * length(stances[frame, PLACE] - stances[frame - 1, PLACE])
    inward = (np.copysign(min(TRACK, abs(ankle[0])), ankle[0]) - ankle[0]) * min(speed / FULL_SPEED, 1)
    place[PLACE] += inward * np.array([np.cos(place[TURN]), np.sin(place[TURN])])
    return place
