"""A clip's tracks as rows of numbers, which can be resampled, mixed and bent alike.

A row has a centre, a quaternion (x, y, z, w) and, for a hand, its 15 joints' rotation vectors. A prop's centre is where
a wrist first holds it, so that the two err alike between frames.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.interpolate import CubicSpline, PchipInterpolator
from scipy.spatial.transform import Rotation

from ..arrays import Array, dot, rigid, transform, unflipped
from ..clip import Clip, HandTrack, PartTrack
from ..scene.scene import HandId

Key = HandId | str  # a hand, or the name of a part
COASTS = 0.3  # seconds in which a track that is cut off comes to rest
RESTS = 1e-7  # the change from frame to frame, under which a number is at rest


@dataclass(frozen=True, eq=False)
class Channels:
    rows: Array  # (T, 7) or (T, 52)
    fps: float

    @cached_property
    def _curves(self) -> tuple[CubicSpline, PchipInterpolator]:
        times = np.arange(len(self.rows)) / self.fps
        return CubicSpline(times, self.rows), PchipInterpolator(times, self.rows)

    def at(self, times: Array) -> Array:
        """Return the rows at (K,) times. Beside a rest they do not overshoot, so that rest stays rest."""
        times, (smooth, monotone) = np.clip(times, 0, (len(self.rows) - 1) / self.fps), self._curves
        rests = np.pad(np.abs(np.diff(self.rows[:, :7], axis=0)).max(axis=1) < RESTS, 1)
        beside = (rests[:-2] | rests[1:-1] | rests[2:])[np.minimum((times * self.fps).astype(int), len(self.rows) - 2)]
        return np.where(beside[:, None], monotone(times), smooth(times))

    def until(self, cut: float, times: Array) -> Array:
        """Return the rows at (K,) times, as if the track coasted to rest from a time."""
        return self._coasting(cut, times, 1)

    def since(self, cut: float, times: Array) -> Array:
        """Return the rows at (K,) times, as if the track had set off from rest just before a time."""
        return self._coasting(cut, times, -1)

    def _coasting(self, cut: float, times: Array, sign: int) -> Array:
        if not 0 < cut < (len(self.rows) - 1) / self.fps:
            return self.at(np.minimum(times, cut) if sign > 0 else np.maximum(times, cut))
        inside, there = self.at(np.array([cut - sign / self.fps / 2, cut]))
        past = np.clip(sign * (times - cut) / COASTS, 0, 1)[:, None]
        coasting = there + 2 * self.fps * (there - inside) * COASTS / 3 * (1 - (1 - past) ** 3)
        return np.where(past > 0, coasting, self.at(times))


def key_of(hand: HandTrack) -> HandId:
    return HandId(hand.performer, hand.model.side)


def part_name(clip: Clip, name: str) -> str:
    """Return the name of the part that a Contact means."""
    return name or clip.parts[0].name


def centres_of(clip: Clip) -> dict[str, Array]:
    """Return each part's (3,) centre at the first frame."""
    parts = {part.name: part for part in clip.parts}
    centres: dict[str, Array] = {}
    for hand in clip.hands:
        for contact in hand.contacts:
            part, frame = parts[part_name(clip, contact.part)], (contact.first + contact.last) // 2
            centres.setdefault(part.name, transform(np.linalg.inv(part.motion[frame]), hand.wrist_position[[frame]])[0])
    return dict.fromkeys(parts, clip.hands[0].wrist_position[0]) | centres


def channels_of(clip: Clip, centres: Mapping[str, Array]) -> dict[Key, Channels]:
    found: dict[Key, Array] = {
        part.name: rows_of(part.motion @ rigid(np.eye(3), centres[part.name])) for part in clip.parts
    }
    for hand in clip.hands:
        turns = unflipped(Rotation.from_rotvec(hand.pose[:, 0]).as_quat())
        found[key_of(hand)] = np.c_[hand.wrist_position, turns, hand.pose[:, 1:].reshape(-1, 45)]
    return {key: Channels(rows, clip.fps) for key, rows in found.items()}


def rows_of(poses: Array) -> Array:
    """Return (T, 7) rows for (T, 4, 4) poses."""
    return np.c_[poses[:, :3, 3], unflipped(Rotation.from_matrix(poses[:, :3, :3]).as_quat())]


def poses_of(rows: Array) -> Array:
    """Return the (T, 4, 4) poses of rows' centres."""
    return rigid(Rotation.from_quat(rows[:, 3:7]).as_matrix(), rows[:, :3])


def with_poses(rows: Array, poses: Array) -> Array:
    return np.c_[rows_of(poses), rows[:, 7:]]


def mixed(first: Array, second: Array, shares: Array) -> Array:
    """Return rows that lie at (T,) shares of the way from the first to the second."""
    second = second.copy()
    second[:, 3:7] *= np.where(dot(first[:, 3:7], second[:, 3:7]) < 0, -1, 1)[:, None]
    rows = first + shares[:, None] * (second - first)
    rows[:, 3:7] = unflipped(rows[:, 3:7])
    return rows


def hand_with(hand: HandTrack, rows: Array) -> HandTrack:
    pose = np.c_[Rotation.from_quat(rows[:, 3:7]).as_rotvec(), rows[:, 7:]].reshape(-1, 16, 3)
    return replace(hand, pose=pose, wrist_position=rows[:, :3])


def motion_of(rows: Array, centre: Array) -> Array:
    """Return a part's (T, 4, 4) motion from its rows."""
    return np.asarray(poses_of(rows) @ rigid(np.eye(3), -centre))


def part_with(part: PartTrack, rows: Array, centre: Array) -> PartTrack:
    return replace(part, motion=motion_of(rows, centre), values=None)


def with_rows(clip: Clip, rows: Mapping[Key, Array], centres: Mapping[str, Array]) -> Clip:
    """Return the clip with other rows for some of its tracks."""
    return replace(
        clip,
        hands=tuple(hand_with(hand, rows[key_of(hand)]) if key_of(hand) in rows else hand for hand in clip.hands),
        parts=tuple(
            part_with(part, rows[part.name], centres[part.name]) if part.name in rows else part for part in clip.parts
        ),
    )
