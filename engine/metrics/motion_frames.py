"""The frames of a clip that are measured, in a space where the prop starts at the origin and hands have real size."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Array, rigid
from ..clip import Clip, HandTrack, PartTrack
from ..errors import HandfulError
from ..scene.mesh import Mesh, Subject

FRAMES = 50


@dataclass(frozen=True, eq=False)
class SampledClip:
    """A clip's tracks at FRAMES frames, in the space in which they are measured."""

    hands: tuple[HandTrack, ...]
    parts: tuple[PartTrack, ...]
    table_height: float | None
    scale: float  # the clip's metres to one of these


def sample(clip: Clip, subject: Subject) -> SampledClip:
    """Return FRAMES evenly spaced frames from the first to the last. A shorter clip has some repeated."""
    tracks = [part.motion for part in clip.parts]
    tracks += [track for hand in clip.hands for track in (hand.pose, hand.wrist_position)]
    if not clip.hands:
        raise HandfulError("The clip has no hands, so there is nothing to measure.")
    if not all(np.isfinite(track).all() for track in tracks):
        raise HandfulError("The clip holds values that are not numbers (NaN or infinite), so it cannot be measured.")
    frames = np.rint(np.linspace(0, clip.frame_count - 1, FRAMES)).astype(int)
    origin, scale, table = _origin(subject), clip.hands[0].model.scale, clip.stage.table_height

    def hand_inward(hand: HandTrack) -> HandTrack:
        return HandTrack(
            hand.model.scaled(1 / scale), hand.pose[frames], (hand.wrist_position[frames] - origin) / scale
        )

    def part_inward(part: PartTrack) -> PartTrack:
        rotation, shift = part.motion[frames, :3, :3], part.motion[frames, :3, 3]
        return PartTrack(part.name, rigid(rotation, (rotation @ origin + shift - origin) / scale))

    hands, parts = tuple(map(hand_inward, clip.hands)), tuple(map(part_inward, clip.parts))
    return SampledClip(hands, parts, None if table is None else (table - origin[2]) / scale, scale)


def pieces_inward(subject: Subject, scale: float) -> list[Mesh]:
    """Return the prop's pieces in the measured space, rounded to a micrometre so that its voxels never vary."""
    origin = _origin(subject)
    return [replace(piece, vertices=((piece.vertices - origin) / scale).round(6)) for piece in subject.pieces]


def _origin(subject: Subject) -> Array:
    """Return the (3,) centre of the underside of the prop's bounding box."""
    low, high = subject.whole.vertices.min(axis=0), subject.whole.vertices.max(axis=0)
    return np.r_[(low + high)[:2] / 2, low[2]]
