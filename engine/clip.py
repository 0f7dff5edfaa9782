"""A finished animation."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from .arrays import Array
from .hand.model import HandModel
from .hand.skinning import bone_transforms, skin
from .stage import Stage

Source = Literal["scripted", "learned"]


@dataclass(frozen=True)
class Contact:
    """Frames `first` to `last`, inclusive and counted from 0, in which a hand holds the prop."""

    first: int
    last: int
    grip: str


@dataclass(frozen=True, eq=False)
class HandTrack:
    model: HandModel  # at its final scale
    pose: Array  # (T, 16, 3) axis-angle: MANO's global_orient, then hand_pose with flat_hand_mean=True
    wrist_position: Array  # (T, 3)
    contacts: tuple[Contact, ...] = ()

    def transforms(self) -> Array:
        """(T, 16, 4, 4): from the flat hand to the world, for each bone."""
        return bone_transforms(self.model, self.pose, self.wrist_position)

    def vertices(self) -> Array:
        """(T, V, 3) skin, in world space."""
        return skin(self.model, self.transforms())


@dataclass(frozen=True, eq=False)
class PartTrack:
    """The path of the whole prop, or of a piece that leaves it."""

    name: str  # the Subject's name, or the piece's
    motion: Array  # (T, 4, 4) rigid, in world space, the identity at the first frame


@dataclass(frozen=True)
class Marker:
    name: str  # "contact", "lift" or "release"
    frame: int  # counted from 0


@dataclass(frozen=True)
class Check:
    """What the check measured, at the scale of a real hand."""

    figures: dict[str, float]  # the unit ends each name, as in "depth_mm"
    faults: tuple[str, ...] = ()  # a short phrase each; none for a clean clip


@dataclass(frozen=True, eq=False)
class Clip:
    prompt: str
    seed: int
    source: Source
    fps: float
    hands: tuple[HandTrack, ...]
    parts: tuple[PartTrack, ...]  # the whole prop comes first
    markers: tuple[Marker, ...]
    check: Check
    stage: Stage  # with the table and the performer filled in, and without its objects
    reading: tuple[str, ...] = ()  # how the prompt was read, a line for each step
    notes: tuple[str, ...] = ()  # sentences for the user, such as that the hands were scaled
    targets: tuple[str, ...] = ()  # the names of the objects that the motion was aimed at

    @property
    def frame_count(self) -> int:
        return len(self.parts[0].motion)
