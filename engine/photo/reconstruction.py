"""The result of the photo pipeline."""

from __future__ import annotations

from dataclasses import dataclass

from ..arrays import Array
from ..hand.model import HandModel
from .observation import Photo

CLOUD_POINTS = 16_384


@dataclass(frozen=True, eq=False)
class Solid:
    """One alternative for the object, with the hand's pose on it. In metres, in the camera's space."""

    points: Array  # (CLOUD_POINTS, 3), all distinct and on the mesh
    point_colours: Array  # (CLOUD_POINTS, 3) sRGB, from 0 to 1
    confidence: Array  # (CLOUD_POINTS,) from 0 to 1
    vertices: Array  # (V, 3)
    faces: Array  # (F, 3): closed, and wound outwards
    vertex_colours: Array  # (V, 3) sRGB, from 0 to 1
    hand_pose: Array  # (16, 3), as in a clip's HandTrack
    wrist_position: Array  # (3,)


@dataclass(frozen=True, eq=False)
class Reconstruction:
    photo: Photo
    mask: Array  # (H, W) bool
    hand: HandModel  # at its final scale
    alternatives: tuple[Solid, ...]  # the likeliest first
    seed: int
    hands_seen: int  # in the photo
    hand_number: int  # which of them this is, counted from 1 and from the left
    notes: tuple[str, ...] = ()  # sentences for the user
