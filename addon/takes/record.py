"""What a take remembers. Saved files hold these fields: a new one needs a default, and a change an upgrade."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import bpy

from ...engine.clip import BeatKind
from ...engine.hand.skeleton import Side
from ...engine.request import SourceChoice

Matrix = list[list[float]]


@dataclass(eq=False)
class Binding:
    """The Action that a take gave to one object, and what the object had before."""

    object: bpy.types.Object | None  # None once it is deleted; the Actions likewise
    action: bpy.types.Action | None
    slot: str
    before: bpy.types.Action | None
    before_slot: str
    values: dict[str, list[float]]  # by data path: what each keyed property was before
    fingerprint: str = ""  # of the object and its keys as they were baked
    action_name: str = ""  # as it was baked
    bones: list[str] = field(default_factory=list)  # a hand's, as the data paths name them; empty for Handful's names
    frames: list[float] = field(default_factory=list)  # at which a hand's wrist keys played when last looked at
    offset: float = 0.0  # frames by which a strip then delayed them
    layered: bool = False  # the Action is on an NLA strip that Handful laid, and is not the active one
    edited: bool = False  # the user has changed what the object plays
    users_own: bool = False  # the Action is one that the user has put in place of the take's


@dataclass(eq=False)
class Hold:
    """Frames, inclusive, in which one hand holds a prop, or a piece that has come off one."""

    side: Side
    first: int
    last: int
    objects: list[bpy.types.Object | None]  # the prop's roots and then its selection, or the piece
    home: Matrix | None = None  # the first object's world matrix where it last rested; None if it never has
    piece: bpy.types.Object | None = None
    piece_of: list[bpy.types.Object | None] = field(default_factory=list)  # the roots of the prop that it came off
    resumes: int | None = None  # the frame at which the prop's own animation takes it out of the hand
    kilograms: float = 0.0
    part: str = ""  # the name of a piece that is held where it is mounted, such as a door. It is the first object


@dataclass(eq=False)
class KeptJoint:
    """The joint that a take's object or bone had, so that later takes know its range and its shut end."""

    object: bpy.types.Object | None
    bone: str
    joint: dict[str, Any]  # as addon/scene/kept_joints.py writes it


@dataclass(eq=False)
class KeyedBeat:
    """A clip's Beat on the scene's timeline."""

    kind: BeatKind
    frame: float
    side: Side
    prop: bpy.types.Object | None
    step: int
    grip: str
    seed: int
    pinned: bool
    action: str = ""


@dataclass(eq=False)
class KeyedStep:
    """A clip's ClipStep on the scene's timeline."""

    words: str
    action: str
    first: float
    last: float
    manners: dict[str, float] = field(default_factory=dict)
    hesitation: float = 0.0
    looks: bool = True


@dataclass(eq=False)
class Thing:
    """What stands in the scene for a part or a target of a clip."""

    name: str  # the clip's
    object: bpy.types.Object | None
    bone: str
    matrix: Matrix  # of the object in the world, at the take's start
    is_named_so: bool  # the object had that name
    kilograms: float = 0.0


@dataclass(eq=False)
class Actor:
    """One performer's share of a take."""

    character: bpy.types.Object | None  # the armature that is keyed; None for floating hands
    place: list[float] | None  # position in metres, heading and size
    hands: dict[Side, bpy.types.Object | None] = field(default_factory=dict)  # with the idle ones of earlier takes
    moved: list[Side] = field(default_factory=list)  # the sides that act in this take
    holds: list[Hold] = field(default_factory=list)
    beats: list[KeyedBeat] = field(default_factory=list)
    name: str = ""  # that the performer had in the prompt, if any
    key: str = ""  # HandTrack.performer
    # The keys of a character's Blocking, each with a frame in place of its time.
    stances: list[list[float]] = field(default_factory=list)
    nods: list[list[float]] = field(default_factory=list)

    def is_same(self, other: Actor) -> bool:
        """Return whether two are the same character, or floating hands of the same name."""
        return self.character == other.character and (self.character is not None or self.name == other.name)

    @property
    def rigs(self) -> set[bpy.types.Object]:
        return {rig for rig in self.hands.values() if rig}

    @property
    def moved_rigs(self) -> set[bpy.types.Object]:
        return {rig for side in self.moved if (rig := self.hands.get(side))}


@dataclass(eq=False)
class Take:
    prompt: str
    seed: int
    source: str  # that made the clip
    options: dict[str, Any]  # the rest of what was asked, for Another Take
    start: int
    end: int
    cleared: int  # earlier takes' keys were cleared up to this frame
    scene_end: int  # the scene's end frame before
    selection: list[bpy.types.Object | None]  # what "it" stands for in the prompt, which need not be handled
    props: list[list[bpy.types.Object | None]]  # for each prop that is handled, a selection that stands for it
    roots: list[bpy.types.Object | None]  # of all those props
    actors: list[Actor]
    table_height: float | None  # metres; None in mid-air
    source_choice: SourceChoice = "auto"
    targets: list[bpy.types.Object | None] = field(default_factory=list)  # the roots of what the motion is aimed at
    created: list[bpy.types.Object | None] = field(default_factory=list)  # rigs and carriers
    bindings: list[Binding] = field(default_factory=list)
    markers: list[tuple[str, int]] = field(default_factory=list)
    cut_markers: list[tuple[str, int]] = field(default_factory=list)  # of the takes that this one cut short
    users_markers: list[tuple[str, int]] = field(default_factory=list)  # others of the same names, as it found them
    reading: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    figures: dict[str, float] = field(default_factory=dict)
    faults: list[str] = field(default_factory=list)
    other_face: bool = False  # a prop goes to the face of a performer who is no character
    first_start: int | None = None  # of the first take in this one's place, if the user has since moved the keys
    space: Matrix | None = None  # of the first root's parent, to which the table and the actors' places belong
    joints: list[KeptJoint] = field(default_factory=list)  # of all the moving parts of its props
    steps: list[KeyedStep] = field(default_factory=list)  # by `KeyedBeat.step`. Takes of earlier versions have none
    summary: dict[str, Any] = field(default_factory=dict)  # of the clip, as its file has it. Earlier takes have none
    things: list[Thing] = field(default_factory=list)
    updated: list[int] = field(default_factory=list)  # the first and the last frame that an update has keyed again
    loops: bool = False  # its last frame equals its first
    kept: bool = False
    shelved: bool = False  # set aside for another take

    @property
    def place(self) -> int:
        """The frame that a take and its alternatives have in common."""
        return self.start if self.first_start is None else self.first_start

    @property
    def character(self) -> bpy.types.Object | None:
        """The first actor's."""
        return self.actors[0].character

    @property
    def hands(self) -> dict[Side, bpy.types.Object | None]:
        """The first actor's."""
        return self.actors[0].hands

    @property
    def moved(self) -> list[Side]:
        """The first actor's."""
        return self.actors[0].moved

    @property
    def holds(self) -> list[Hold]:
        """Those of all the actors."""
        return [hold for actor in self.actors for hold in actor.holds]

    @property
    def rigs(self) -> set[bpy.types.Object]:
        """Those of all the actors."""
        return {rig for actor in self.actors for rig in actor.rigs}

    @property
    def keyed(self) -> set[bpy.types.Object]:
        return {binding.object for binding in self.bindings if binding.object}

    @property
    def parted(self) -> set[bpy.types.Object]:
        """The pieces that come off a prop, such as a cap."""
        return {hold.piece for hold in self.holds if hold.piece}

    @property
    def handled(self) -> set[bpy.types.Object]:
        """The roots and the selections of all the props."""
        return {obj for objects in (self.roots, *self.props) for obj in objects if obj}

    def moves(self, roots: Iterable[bpy.types.Object | None]) -> bool:
        """Return whether this take handles any of some roots."""
        return any(root and (root in self.roots or root in self.parted) for root in roots)
