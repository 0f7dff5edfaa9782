"""Finished reference grasps, in the user's space: metres, Z up, with the prop where it stands."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import overload

from ..arrays import Array
from ..clip import Contact, HandTrack
from ..hand.model import HandModel
from ..hand.skeleton import Side


@dataclass(frozen=True, eq=False)
class PosedHand:
    """One hand in a single pose."""

    model: HandModel  # at its final scale
    pose: Array  # (16, 3) axis-angle, as one frame of a HandTrack
    wrist_position: Array  # (3,)
    grip: str  # a key of GRIPS

    @property
    def side(self) -> Side:
        """The hand's side. With it, this is also a `HandPose`, which `animate` takes as its grasp."""
        return self.model.side

    @property
    def track(self) -> HandTrack:
        """The hand as a track of one frame."""
        return HandTrack(self.model, self.pose[None], self.wrist_position[None], (Contact(0, 0, self.grip),))

    def vertices(self) -> Array:
        """Return the skin's (V, 3) vertices."""
        return self.track.vertices()[0]


@dataclass(frozen=True, eq=False)
class ReferenceGrasp:
    hands: tuple[PosedHand, ...]  # one or two
    part: str  # where it holds the prop: "handle", "body", "rim"...
    approach: str  # "from above", "from the side" or "from below"
    lifted: bool  # it fits only once the prop is off the table
    cost: float  # by which it is ranked; 1 is a thing that a viewer would notice
    figures: dict[str, float]  # at the scale of a real hand: depth_mm and squeeze_newtons

    @property
    def grip(self) -> str:
        """The grip's name. For two hands it is like "two-handed palm" or "two-handed palm and edge"."""
        grips = " and ".join(dict.fromkeys(hand.grip for hand in self.hands))
        return grips if len(self.hands) == 1 else f"two-handed {grips}"

    @property
    def place(self) -> str:
        return f"by the {self.part}, {'once lifted' if self.lifted else self.approach}"

    @property
    def name(self) -> str:
        """A title, such as "Large wrap: by the body, from the side"."""
        return f"{self.grip.capitalize()}: {self.place}"


@dataclass(frozen=True, eq=False)
class GraspSet:
    """A sequence of grasps, the best first."""

    grasps: tuple[ReferenceGrasp, ...]
    prop: str  # its name
    prompt: str
    seed: int
    reading: str  # how the prompt was read
    notes: tuple[str, ...] = ()  # sentences for the user

    def __len__(self) -> int:
        return len(self.grasps)

    def __iter__(self) -> Iterator[ReferenceGrasp]:
        return iter(self.grasps)

    @overload
    def __getitem__(self, index: int) -> ReferenceGrasp: ...

    @overload
    def __getitem__(self, index: slice) -> tuple[ReferenceGrasp, ...]: ...

    def __getitem__(self, index: int | slice) -> ReferenceGrasp | tuple[ReferenceGrasp, ...]:
        return self.grasps[index]
