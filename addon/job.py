"""What is read from the scene for one clip. It holds no Blender data, so it outlives an undo or a deletion."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any

import bpy

from ..engine.arrays import Array
from ..engine.clip import Clip
from ..engine.errors import HandfulError
from ..engine.hand.skeleton import Side
from ..engine.request import Request
from ..engine.scene.joint import Joint
from ..engine.scene.mesh import Subject
from .takes import store


@dataclass(frozen=True)
class PropIds:
    """A prop's objects by their `session_uid`."""

    selection: list[int]
    roots: list[int]
    pieces: list[int]
    left_behind: list[int]


@dataclass(frozen=True, eq=False)
class LinkIds:
    """A piece of a prop that has moving parts, as it was at the start."""

    object: int  # that has its faces
    node: int  # the object that moves it, or whose `bone` does
    bone: str
    world: Array  # (4, 4) of that node, in the scene's units
    local: Array  # (4, 4) what the node's channels amount to
    corners: Array  # (8, 3) of a box round it, in metres
    parent: str
    joint: Joint | None


@dataclass(frozen=True, eq=False)
class Earlier:
    """The take that an update revises, as it was read."""

    clip: Clip
    moves: dict[str, Array]  # (4, 4) in metres, by the name of each prop or target that the user has moved
    steady: list[float]  # seconds at which the user has edited keys
    absorbed: list[tuple[int, int]]  # an object and a frame, whose keys of the user's have become a move or a pin
    rigs: list[int]  # of its hands
    is_displaced: bool  # a prop's whole path has been moved, so that none of its keys can stay


@dataclass(frozen=True, eq=False)
class Job:
    """Objects go by their `session_uid`, and performers by the name that a HandTrack gives them."""

    subject: Subject
    request: Request  # with all that the scene adds to it
    options: dict[str, Any]  # Take.options
    start: int
    props: dict[str, PropIds]  # by name: the subject, and then the others that the prompt or a hand involves
    pieces: dict[str, int]  # of all those, by the names that the engine has for them
    bystanders: dict[str, PropIds]  # the other objects that the engine could take for a prop or a target
    matrices: dict[int, Array]  # world matrices at the start, of all those objects
    stamp: int  # of the scene's takes
    notes: list[str]  # sentences for the user on how the scene was read
    links: dict[str, LinkIds] = field(default_factory=dict)  # by the pieces' names
    characters: dict[str, int] = field(default_factory=dict)
    rigs: dict[str, dict[Side, int]] = field(default_factory=dict)  # the hands that go on
    unsampled: dict[int, int] = field(default_factory=dict)  # the clip's frame from which a mover is not as it was read
    follows: bool = False  # the subject has its own motion, and gets no keys
    posed: list[int] = field(default_factory=list)  # the rigs that gave the grasp, which the clip's hands replace
    earlier: Earlier | None = None

    @property
    def subject_ids(self) -> PropIds:
        return next(iter(self.props.values()))

    @property
    def roots(self) -> list[int]:
        """The subject's."""
        return self.subject_ids.roots

    @property
    def left_behind(self) -> list[int]:
        """The subject's."""
        return self.subject_ids.left_behind

    def find(self, name: str) -> PropIds | None:
        """Return the objects of what a clip calls a part or a target."""
        of_piece = (prop for prop in self.props.values() if self.pieces.get(name) in prop.pieces)
        return self.props.get(name) or self.bystanders.get(name) or next(of_piece, None)

    def meshes(self, names: Collection[str]) -> Subject:
        """Return, as they were read, the pieces of all that has one of some names."""
        stage = self.request.stage
        things = (self.subject, *stage.props, *(Subject(mesh.name, (mesh,)) for mesh in stage.objects))
        return Subject("", tuple(piece for thing in things if thing.name in names for piece in thing.pieces))

    def objects(self, scene: bpy.types.Scene, names: Iterable[str] = ()) -> dict[int, bpy.types.Object]:
        """Return the scene's objects, if it still has the subject, the performers and the things of some names."""
        found = {obj.session_uid: obj for obj in scene.objects}
        for name in (self.subject.name, *names):
            if (ids := self.find(name)) and not found.keys() >= {uid for each in vars(ids).values() for uid in each}:
                raise HandfulError(f'"{name}" left the scene before its clip was ready.')
        if gone := [name for name, link in self.links.items() if link.node not in found]:
            raise HandfulError(f'"{gone[0]}" left the scene before its clip was ready.')
        if not found.keys() >= {
            *self.characters.values(),
            *(uid for rigs in self.rigs.values() for uid in rigs.values()),
        }:
            raise HandfulError("A performer or a hand left the scene before the clip was ready.")
        if store.stamp(scene) != self.stamp:
            raise HandfulError("The scene's takes changed before the clip was ready, so generate it again.")
        return found
