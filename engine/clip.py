"""A finished animation."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from .arrays import Array
from .hand.model import HandModel
from .hand.skeleton import Side
from .hand.skinning import bone_transforms, skin
from .scene.joint import Joint
from .scene.joints.hierarchy import ancestors
from .scene.mesh import Subject
from .scene.stage import Stage
from .sheet import PosePin, TimePin

Source = Literal["scripted", "learned", "mixed"]
BeatKind = Literal["reach", "contact", "lift", "arrive", "regrip", "land", "release"]


@dataclass(frozen=True)
class Contact:
    """Frames `first` to `last`, inclusive and counted from 0, in which a hand holds something."""

    first: int
    last: int
    grip: str
    part: str = ""  # the name of one of the clip's parts; empty for the first


@dataclass(frozen=True, eq=False)
class HandTrack:
    model: HandModel  # at its final scale
    pose: Array  # (T, 16, 3) axis-angle: MANO's global_orient, then hand_pose with flat_hand_mean=True
    wrist_position: Array  # (T, 3)
    contacts: tuple[Contact, ...] = ()
    performer: str = ""  # the name of one of the stage's partners; empty for the stage's performer

    def transforms(self) -> Array:
        """Return the (T, 16, 4, 4) transforms from the flat hand to the world, for each bone."""
        return bone_transforms(self.model, self.pose, self.wrist_position)

    def vertices(self) -> Array:
        """Return (T, V, 3) skin, in world space."""
        return skin(self.model, self.transforms())


@dataclass(frozen=True, eq=False)
class PartTrack:
    """The path of a whole prop, or of a piece that leaves it."""

    name: str  # the Subject's name, or the piece's
    motion: Array  # (T, 4, 4) rigid, in world space, the identity at the first frame
    piece_of: str = ""  # for a piece, the name of its prop
    kilograms: float = 0.0  # as its performer feels it. Clip files do not keep it
    joint: Joint | None = None  # the hinge or slide that it is on, as that lies at the first frame
    values: Array | None = None  # (T,) of that joint, in radians or metres from the first frame


@dataclass(frozen=True)
class Marker:
    name: str  # a BeatKind
    frame: int  # counted from 0


@dataclass(frozen=True)
class Beat:
    """A timed event of one hand."""

    kind: BeatKind
    time: float  # seconds from the clip's first frame
    side: Side
    performer: str = ""  # as in HandTrack
    part: str = ""  # the name of the prop or piece
    step: int = 0  # the number of the prompt's step, counted from 0
    grip: str = ""  # that the hand has from here on
    seed: int = 0  # of the segments that lead to it
    pinned: bool = False  # the user has fixed its time
    action: str = ""  # of its step


@dataclass(frozen=True)
class ClipStep:
    """A step of the prompt, as it was drawn."""

    words: str  # that say all of it, whatever the steps round it are
    action: str
    start: float  # seconds from the clip's first frame, at which a hand or its prop sets off for it
    end: float  # when it has had its effect. The next step may have started by then
    seed: int = 0  # of its motion, beside the clip's
    grasp_seed: int = 0
    pins: tuple[TimePin, ...] = ()
    manners: tuple[tuple[str, float], ...] = ()  # as in `Step`, like the next two: a character's body acts them
    hesitation: float = 0.0
    looks: bool = True


@dataclass(frozen=True)
class Phase:
    """What one performer does with one prop for a step. A step that needs a hand freed, or a partner, has several."""

    step: int
    action: str
    performer: str
    part: str
    target: str  # empty for none
    onset: float  # seconds at which its first move of the prop begins, which may be before the phase before has ended
    start: float
    end: float  # with any hand that has let go back at rest
    flights: tuple[tuple[float, float, float], ...] = ()  # when each begins, first meets anything, and ends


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
    parts: tuple[PartTrack, ...]  # each prop that is handled, in the order of first use, and then pieces
    markers: tuple[Marker, ...]
    check: Check
    stage: Stage  # with the table and the performers filled in, and without its objects
    reading: tuple[str, ...] = ()  # how the prompt was read, a line for each step
    notes: tuple[str, ...] = ()  # sentences for the user, such as that the hands were scaled
    targets: tuple[str, ...] = ()  # the names of the objects that the motion was aimed at
    beats: tuple[Beat, ...] = ()  # in order of time
    steps: tuple[ClipStep, ...] = ()  # by `Beat.step`
    phases: tuple[Phase, ...] = ()  # in the order in which they were planned
    loop: bool = False  # the last frame equals the first. A cycle of strokes begins with the prop already at work
    poses: tuple[PosePin, ...] = ()
    # Some vertices of each part and target at the first frame, by which it is known whether it has since been moved.
    places: dict[str, Array] = field(default_factory=dict)

    @property
    def frame_count(self) -> int:
        return len(self.parts[0].motion)

    def with_joints(self, subjects: Sequence[Subject]) -> Clip:
        """Return the clip with the joint and its values on each track that is a moving part of one of some props."""
        motions, parts = {part.name: part.motion for part in self.parts}, []
        for part in self.parts:
            whole = next((each for each in subjects if ancestors(each.pieces, part.name)), None)
            piece, *above = ancestors(whole.pieces, part.name) if whole else (None,)
            if whole and piece and piece.joint and piece.joint.moves:
                carriers = (name for name in (*(each.name for each in above if each), whole.name) if name != part.name)
                carried = next((motions[name] for name in carriers if name in motions), np.eye(4))
                part = replace(
                    part, joint=piece.joint, values=piece.joint.value_of(np.linalg.inv(carried) @ part.motion)
                )
            parts.append(part)
        return replace(self, parts=tuple(parts))
