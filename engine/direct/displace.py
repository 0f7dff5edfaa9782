"""Bending a clip's tracks by smooth offsets. Whatever holds a prop, belongs to it or rests on it goes along.

An offset has six numbers for each frame: a shift, and a rotation vector about the track's own centre.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import Array, length, transform
from ..body.turns import runs
from ..clip import Clip, HandTrack
from ..maths.easing import ease
from .channels import Key, centres_of, channels_of, key_of, part_name, poses_of, with_poses, with_rows
from .revision import Revision

Cargo = Sequence[tuple[str, str, float, float]]  # a part, the part that it rests on, and from when to when
CLEARS = (0.18, 0.55)  # the fewest and the most seconds that a hand is taken to need, to get clear of its prop
CLEAR = 0.09  # metres that its wrist goes meanwhile, at a real hand's scale
LETS_GO = 0.75  # seconds in which a hand or a load then comes back to its own path
SEATED = (0.03, 0.15)  # metres from its seat, between which a piece stops going with its prop
AT_REST = 2e-4  # metres within which a prop is where it rests
NONE = 1e-9


def offset_between(old: Array, new: Array) -> Array:
    """Return the (..., 6) offsets that take (..., 4, 4) poses of a centre to others."""
    turns = new[..., :3, :3] @ np.swapaxes(old[..., :3, :3], -1, -2)
    return np.concatenate([(new - old)[..., :3, 3], Rotation.from_matrix(turns).as_rotvec()], axis=-1)


def bent(rows: Array, offsets: Array) -> Array:
    poses = poses_of(rows)
    poses[:, :3, :3] = Rotation.from_rotvec(offsets[:, 3:]).as_matrix() @ poses[:, :3, :3]
    poses[:, :3, 3] += offsets[:, :3]
    return with_poses(rows, poses)


def plateau(times: Array, sets_off: float, arrives: float, leaves: float, returns: float) -> Array:
    """Return (T,) shares that are 1 between two times. Either end may be infinite, and so never fade."""
    rises = ease(times, sets_off, arrives) if -np.inf < sets_off < arrives else 1.0
    falls = ease(times, leaves, returns) if leaves < returns < np.inf else 0.0
    return np.asarray(rises * (1 - falls) * np.ones(len(times)))


def rest_at(clip: Clip, name: str, frame: int) -> slice:
    """Return the frames round one in which a part stays where it is then."""
    motion, centre = next(part.motion for part in clip.parts if part.name == name), centres_of(clip)[name]
    points = transform(motion, centre + SEATED[1] * np.eye(3))
    there = length(points - points[frame]).max(axis=1) < AT_REST
    return next(run for run in runs(there) if run.start <= frame < run.stop)


def displaced(clip: Clip, key: Key, offsets: Array, cargo: Cargo = ()) -> Revision:
    """Return the clip with one track bent by (T, 6) offsets."""
    centres, times = centres_of(clip), np.arange(clip.frame_count) / clip.fps
    old = {each: channels.rows for each, channels in channels_of(clip, centres).items()}
    bends: dict[Key, Array] = {key: offsets}

    def bend_of(key: Key) -> Array:
        return np.asarray(poses_of(bent(old[key], bends[key])) @ np.linalg.inv(poses_of(old[key])))

    def carried(rider: Key, carrier: Key) -> Array:
        return offset_between(poses_of(old[rider]), bend_of(carrier) @ poses_of(old[rider]))

    motions = {part.name: part.motion for part in clip.parts}
    for piece in (part for part in clip.parts if part.piece_of == key):
        ways = transform(piece.motion - motions[piece.piece_of], centres[piece.name][None])[:, 0]
        bends[piece.name] = (1 - ease(length(ways), *SEATED))[:, None] * carried(piece.name, key)
    for upper, lower, since, until in cargo:
        if lower == key and upper in old:
            shares = plateau(times, since - LETS_GO if since else -np.inf, since, until, until + LETS_GO)
            bends[upper] = bends.get(upper, 0) + shares[:, None] * carried(upper, key)
    for hand in clip.hands:
        names = {part_name(clip, contact.part) for contact in hand.contacts} & bends.keys()
        if names:
            bends[key_of(hand)] = following(clip, hand, poses_of(old[key_of(hand)]), {n: bend_of(n) for n in names})
    changed = np.any([np.abs(each).max(axis=1) > NONE for each in bends.values()], axis=0)
    rows = {each: bent(old[each], bend) for each, bend in bends.items()}
    return replace(Revision.of(with_rows(clip, rows, centres)), changed=changed).exact(clip)


def clearing(hand: HandTrack, frame: int, way: int, fps: float) -> float:
    """Return the seconds in which a hand gets clear of the prop that it is on: after a frame for 1, before for -1."""
    gone = length(hand.wrist_position[frame::way] - hand.wrist_position[frame]) > CLEAR * hand.model.scale
    return float(np.clip(gone.argmax() / fps if gone.any() else np.inf, *CLEARS))


def following(clip: Clip, hand: HandTrack, poses: Array, bends: dict[Key, Array]) -> Array:
    """Return the (T, 6) offsets of a hand's poses, from the (T, 4, 4) motions by which some parts are bent."""
    times, offsets = np.arange(clip.frame_count) / clip.fps, np.zeros((clip.frame_count, 6))
    contacts = sorted(hand.contacts, key=lambda contact: contact.first)
    reaches = [b.time for b in clip.beats if b.kind == "reach" and (b.performer, b.side) == key_of(hand)]
    for number, contact in enumerate(contacts):
        if (bend := bends.get(part_name(clip, contact.part))) is None:
            continue
        first, last = times[contact.first], times[contact.last]
        before = times[contacts[number - 1].last] if number else -np.inf
        after = times[contacts[number + 1].first] if number + 1 < len(contacts) else np.inf
        early = min(clearing(hand, contact.first, -1, clip.fps), (first - before) / 3)
        late = min(clearing(hand, contact.last, 1, clip.fps), (after - last) / 3)
        reach = max((time for time in reaches if time < first), default=first - LETS_GO)
        sets_off = max(min(reach, first - early - LETS_GO), before + early, 0.0)
        shares = plateau(times, sets_off, first - early, last + late, min(last + late + LETS_GO, after - late))
        frames = np.arange(len(times))
        near = poses[frames.clip(contact.first - round(early * clip.fps), contact.last + round(late * clip.fps))]
        offsets += shares[:, None] * offset_between(near, bend[frames.clip(contact.first, contact.last)] @ near)
    return offsets
