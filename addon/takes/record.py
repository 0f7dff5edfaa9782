"""What a take remembers. Saved files hold these fields: a new one needs a default, and none may be renamed."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import bpy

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
    """Scene frames, inclusive, in which one hand holds the prop, or a piece that has come off it."""

    side: Side
    first: int
    last: int
    home: Matrix  # the first root's world matrix where the prop last rested; for a piece, its own on the table
    piece: bpy.types.Object | None = None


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
    selection: list[bpy.types.Object | None]
    roots: list[bpy.types.Object | None]
    hands: dict[Side, bpy.types.Object | None]  # by side: the rigs of this take and of those that it continues
    table_height: float | None  # metres; None in mid-air
    performer: list[float] | None  # position in metres, heading and size
    source_choice: SourceChoice = "auto"  # not among `options`, where an earlier Handful would trip over it
    holds: list[Hold] = field(default_factory=list)
    moved: list[Side] = field(default_factory=list)  # the sides that act in this take
    created: list[bpy.types.Object | None] = field(default_factory=list)  # rigs and carriers
    bindings: list[Binding] = field(default_factory=list)
    markers: list[tuple[str, int]] = field(default_factory=list)
    cut_markers: list[tuple[str, int]] = field(default_factory=list)  # of the take that this one cut short
    resumes: int | None = None  # the frame at which the prop's own animation takes it out of the hand
    reading: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    figures: dict[str, float] = field(default_factory=dict)
    faults: list[str] = field(default_factory=list)
    other_face: bool = False  # the prop goes to the face of a performer who is no character
    first_start: int | None = None  # of the first take in this one's place, if the user has since moved the keys
    space: Matrix | None = None  # of the first root's parent, to which the places above belong
    kept: bool = False
    shelved: bool = False  # set aside for another take

    @property
    def place(self) -> int:
        """The frame that a take and its alternatives have in common."""
        return self.start if self.first_start is None else self.first_start

    @property
    def rigs(self) -> set[bpy.types.Object]:
        return {rig for rig in self.hands.values() if rig}

    @property
    def keyed(self) -> set[bpy.types.Object]:
        return {binding.object for binding in self.bindings if binding.object}

    @property
    def parted(self) -> set[bpy.types.Object]:
        """The pieces that come off the prop, such as a cap."""
        return {hold.piece for hold in self.holds if hold.piece}

    def carried(self, hold: Hold) -> list[bpy.types.Object]:
        """What a hand has in one of this take's holds. The hold's `home` is the first one's."""
        if hold.piece:
            return [hold.piece]
        return [obj for obj in (*self.roots, *self.selection) if obj and obj not in self.parted]

    def moves(self, roots: list[bpy.types.Object | None]) -> bool:
        """Whether this is a take of the prop that has these roots."""
        return any(root and (root in self.roots or root in self.parted) for root in roots)
