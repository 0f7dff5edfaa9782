"""Closing the loop of a finished clip."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..arrays import Array, length, rigid, transform
from ..clip import Clip
from ..errors import HandfulError
from ..maths.seams import brought_back, closed, correction
from ..maths.twists import motions_of, twists_between
from .paths import Paths

RETURN_SECONDS = 1.2  # in which a hand or a prop makes up what it is off its first pose
STILL = 1e-7  # on each entry of a pose's matrix, from one frame to the next
# How far from its first pose a prop may end, and from its first grasp a hand: real metres, and radians.
PROP_SLACK, GRASP_SLACK = (0.05, np.radians(15)), (0.002, np.radians(2))


def close_loop(clip: Clip) -> Clip:
    """Return the clip with its last frame equal to its first, and flowing into it with no jump in speed.

    Only the end of each part's last move and of each hand's is changed, so this can be done again after an edit.
    Raises HandfulError if the clip does not end about as it began.
    """
    paths = Paths.of_clip(clip)
    _check_returns(clip, paths)
    looped = closed_paths(paths).into_clip(clip)
    for hand in looped.hands:
        hand.pose[-1] = hand.pose[0]
    return replace(looped, loop=True)


def closed_paths(paths: Paths) -> Paths:
    frames = round(RETURN_SECONDS * paths.fps)
    returns = [motions_of(correction(part, *_last_move(part, frames))) for part in paths.parts]
    wrists, fingers = [], []
    for wrist, angles, holding in zip(paths.wrists, paths.fingers, paths.holding):
        # From its last grasp on, a hand goes where that prop is taken. Once it has let go, it makes for its start.
        held, end = np.flatnonzero(holding >= 0), len(holding) - 1
        wrist = returns[holding[held[-1]]] @ wrist if len(held) else wrist
        leaves = int(held[-1]) if len(held) and held[-1] < end else max(end - frames, 0)
        way = leaves, min(leaves + frames, end)
        if holding[-1] < 0:  # a free hand turns about its own wrist
            turns = brought_back(rigid(wrist[:, :3, :3], np.zeros(3)), *way)[:, :3, :3]
            wrist = rigid(turns, brought_back(wrist[:, :3, 3], *way))
        wrists.append(wrist)
        fingers.append(brought_back(angles, *way))
    parts = [motion @ part for motion, part in zip(returns, paths.parts)]
    returned = replace(paths, parts=parts, wrists=wrists, fingers=fingers)
    return returned.each(lambda path: closed(path, RETURN_SECONDS, paths.fps))


def _last_move(path: Array, most_frames: int) -> tuple[int, int]:
    """Return the first and the last frame of the end of a (T, 4, 4) path's last move."""
    moves = np.abs(np.diff(path, axis=0)).max(axis=(1, 2)) > STILL
    last = int(np.flatnonzero(moves)[-1]) + 1 if moves.any() else len(moves)
    return max(int(np.flatnonzero(np.r_[True, ~moves[:last]])[-1]), last - most_frames), last


def _is_within(first: Array, last: Array, point: Array, scale: float, slack: tuple[float, float]) -> bool:
    """Return whether two (4, 4) poses are near each other, judged at the (3,) point where the second has its place."""
    shift = transform(first @ np.linalg.inv(last), point[None])[0] - point
    return bool(length(shift) < slack[0] * scale and length(twists_between(last, first)[:3]) < slack[1])


def _check_returns(clip: Clip, paths: Paths) -> None:
    taken = (clip.parts[row[-1]] for row in paths.holding if row[0] < 0 <= row[-1])
    if off := next((part for part in taken if part.piece_of), None):
        raise HandfulError(f"'{off.name}' comes off '{off.piece_of}' and would not sit as it did, so that cannot loop.")
    for hand, wrist, holding in zip(clip.hands, paths.wrists, paths.holding):
        side, scale = hand.model.side, hand.model.scale
        if holding[0] != holding[-1]:
            name, when = clip.parts[max(holding[[0, -1]])].name, "end" if holding[0] < 0 else "start"
            raise HandfulError(f"The {side} hand has '{name}' only at the {when}, so the clip cannot loop.")
        for number in np.unique(holding[holding >= 0]):
            part, place = clip.parts[number], wrist[np.flatnonzero(holding == number)[-1], :3, 3]
            if not _is_within(part.motion[0], part.motion[-1], place, scale, PROP_SLACK):
                raise HandfulError(f"'{part.name}' does not end as it began, so the clip cannot loop.")
        if holding[0] >= 0:
            part = clip.parts[holding[0]]
            carried = part.motion[-1] @ np.linalg.inv(part.motion[0]) @ wrist[0]
            if not _is_within(carried, wrist[-1], wrist[-1, :3, 3], scale, GRASP_SLACK):
                raise HandfulError(
                    f"The {side} hand changes its grip on '{part.name}', so it cannot loop without letting go: "
                    "start from the grip that the action needs, or loop the whole action."
                )
