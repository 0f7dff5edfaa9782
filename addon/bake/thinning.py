"""Which frames of an object's channels get keys. Channels that an animator would move together share their frames."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.spatial.transform import Rotation

from ...engine.arrays import Array
from ...engine.clip import Clip
from ...engine.maths.key_curves import Keys, dense_keys, joined, key_frames, sparse_keys
from .rotations import rotation_channels

# Metres by which a wrist or a prop, and a finger, may leave the clip. Together they keep a fingertip within 0.5 mm.
BODY_TOLERANCE, FINGER_TOLERANCE = 0.0003, 0.00022
HAND_LENGTH = 0.19

Channels = dict[str, Array]  # by data path: (T, N) values, a row for each frame


@dataclass(frozen=True, eq=False)
class Group:
    """Channels that are keyed at the same frames."""

    levers: dict[str, float]  # by data path: the metres that a unit of length, or a radian, moves anything
    tolerance: float
    frames: Array | None = None  # that it shares with other objects


def shared_frames(clip: Clip) -> Array:
    """Return the frames at which to key the wrists and the prop.

    Keyed at the same frames they err alike, so the prop does not creep in the hand.
    """
    columns = []
    for track in clip.hands:
        turns = rotation_channels(Rotation.from_rotvec(track.pose[:, 0]).as_matrix(), "QUATERNION", (1, 0, 0, 0))
        columns += [track.wrist_position / track.model.scale, 2 * HAND_LENGTH * turns]
    return key_frames(np.concatenate(columns, axis=1), BODY_TOLERANCE)


def thinned(
    channels: Channels, groups: Sequence[Group] = (), jumps: Sequence[int] = (), exact: Sequence[int] = ()
) -> dict[str, list[Keys]]:
    """Return the keys of each path's channels. Those in no group get one wherever they change.

    At each of the `jumps`, counted from 0, the values change at once. The `exact` frames get keys.
    """
    count = max(len(values) for values in channels.values())
    runs = [_run(channels, groups, first, end, exact) for first, end in pairwise([0, *jumps, count])]
    return {path: [joined(pieces) for pieces in zip(*(run[path] for run in runs))] for path in channels}


def _run(
    channels: Channels, groups: Sequence[Group], first: int, end: int, exact: Sequence[int]
) -> dict[str, list[Keys]]:
    keys: dict[str, list[Keys]] = {}
    for group in groups:
        paths = [path for path in group.levers if path in channels]
        values = np.concatenate([channels[path][first:end] for path in paths], axis=1)
        levers = np.concatenate([_levers(path, channels[path], group.levers[path]) for path in paths])
        frames = None if group.frames is None else np.unique(np.clip(group.frames, first, end - 1)) - first
        fitted = iter(sparse_keys(values, levers, group.tolerance, frames, [frame - first for frame in exact]))
        keys |= {path: [next(fitted) for _ in channels[path].T] for path in paths}
    return keys | {path: dense_keys(values[first:end]) for path, values in channels.items() if path not in keys}


def _levers(path: str, values: Array, lever: float) -> Array:
    turns_twice = path.endswith(("rotation_quaternion", "rotation_axis_angle"))  # as far as a component changes
    return np.full(values.shape[1], 2 * lever if turns_twice else lever)
