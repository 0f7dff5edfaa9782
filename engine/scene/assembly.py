"""The tree of a subject's pieces: what carries what, and which of them move."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..arrays import Array
from .joints.hierarchy import ancestors
from .mesh import Mesh, Subject, joined
from .scale import LARGEST, POLE, snug_sides

# Metres of the three sides of the largest assembly that is a loose thing, such as a laptop or a toolbox.
PORTABLE = np.array([LARGEST, 0.45, 0.3])
HUNG = ("door", "window")  # roles of parts whose base is a frame, however slender


def moves(piece: Mesh) -> bool:
    return bool(piece.joint and piece.joint.moves)


def sides_of(pieces: Collection[Mesh]) -> Array:
    """Return the (3,) sides of a tight box round some pieces, longest first."""
    vertices = joined(tuple(pieces))[0]
    return snug_sides(vertices) if len(vertices) > 1 else np.zeros(3)


@dataclass(frozen=True, eq=False)
class Assembly:
    whole: Subject
    _lineages: dict[Mesh, list[Mesh]] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def named(self) -> dict[str, Mesh]:
        return {piece.name: piece for piece in self.whole.pieces}

    @cached_property
    def moving(self) -> list[Mesh]:
        """The pieces that hang on a hinge or a slide, and have or carry some surface."""
        return [p for p in self.whole.pieces if moves(p) and any(len(each.faces) for each in self.family(p))]

    @cached_property
    def base(self) -> tuple[Mesh, ...]:
        """The pieces that no joint moves."""
        return tuple(piece for piece in self.whole.pieces if len(piece.faces) and self.mover_of(piece) is None)

    @cached_property
    def is_portable(self) -> bool:
        """Whether a person could pick it up, which is not so of a cabinet or a door in its frame."""
        sides = sides_of(self.base) if self.base else np.full(3, np.inf)
        is_a_pole = (sides <= POLE).all() and not any(piece.joint and piece.joint.role in HUNG for piece in self.moving)
        return bool((sides <= PORTABLE).all() or is_a_pole)

    def lineage(self, piece: Mesh) -> list[Mesh]:
        """Return a piece, its parent, and so on up."""
        if piece not in self._lineages:
            self._lineages[piece] = [piece, *(p for p in ancestors(self.whole.pieces, piece.parent) if p is not piece)]
        return self._lineages[piece]

    def family(self, piece: Mesh, without: Collection[Mesh] = ()) -> tuple[Mesh, ...]:
        """Return a piece and then all that it carries, but for the families of some others."""

        def carrier(each: Mesh) -> Mesh | None:
            return next((above for above in self.lineage(each) if above is piece or above in without), None)

        return piece, *(each for each in self.whole.pieces if each is not piece and carrier(each) is piece)

    def mover_of(self, piece: Mesh) -> Mesh | None:
        """Return the piece itself if it moves on a joint, or else the nearest such piece that carries it."""
        return next((each for each in self.lineage(piece) if moves(each)), None)

    def loose_piece_of(self, piece: Mesh) -> Mesh | None:
        """Return the piece itself if it only rests on its parent, or else the nearest such piece that carries it."""
        return next((each for each in self.lineage(piece) if each.joint and each.joint.kind == "loose"), None)

    def split(self, parts: Collection[Mesh]) -> list[Subject]:
        """Return what is left without some pieces and their families, if anything, and then each of those."""
        families = [self.family(part, parts) for part in parts]
        rest = tuple(piece for piece in self.whole.pieces if not any(piece in family for family in families))
        found = [Subject(family[0].name, family) for family in families]
        if not any(len(piece.faces) for piece in rest):
            return found
        name = rest[0].name if any(part.name == self.whole.name for part in parts) else self.whole.name
        return [Subject(name, rest, self.whole.working_end), *found]
