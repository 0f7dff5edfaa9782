"""What is found in a photo before any shape is sampled: its pixels, its hands and the object's mask."""

from __future__ import annotations

from dataclasses import dataclass

from ..arrays import Array
from ..hand.joints import Posture
from ..hand.skeleton import Side
from .camera import Camera

HAND_LENGTH = 0.189  # metres: the bundled hand, from wrist to fingertip


@dataclass(frozen=True, eq=False)
class Photo:
    """A photo made upright, sRGB and of limited size. All pixel positions in the engine refer to these pixels."""

    name: str
    pixels: Array  # (H, W, 3) uint8
    camera: Camera
    shrink: float = 1.0  # the file's pixels to one of these
    alpha: Array | None = None  # (H, W) bool, if part of the picture is transparent
    focal_known: bool = False  # from the file, and not a guess
    orientation: int = 1  # EXIF's, by which the file's pixels were made upright


@dataclass(frozen=True, eq=False)
class SeenHand:
    """The bundled hand, at its real size, fitted to a hand in the picture."""

    side: Side
    posture: Posture  # a batch of one, in the camera's space
    landmarks: Array  # (21, 2) pixels: the wrist, then four from base to tip for the thumb, index, middle, ring, pinky
    confidence: float = 1.0  # from 0 to 1


@dataclass(frozen=True, eq=False)
class Observation:
    camera: Camera
    hand: SeenHand
    mask: Array  # (H, W) bool: what can be seen of the held object
