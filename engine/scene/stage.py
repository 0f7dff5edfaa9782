"""What a request says of the surroundings: the table, the other objects and the performers."""

from __future__ import annotations

from dataclasses import dataclass, field

from .mesh import Mesh, Subject
from .performer import Performer
from .physics import Physics


@dataclass(frozen=True, eq=False)
class Stage:
    table_height: float | None = None  # None: level with the prop's lowest point
    mid_air: bool = False  # no table at all
    performer: Performer | None = None  # None: within easy reach, on the prop's +Y side if there is room
    objects: tuple[Mesh, ...] = ()  # obstacles, which the prompt can name as targets or as further props
    background: tuple[Mesh, ...] = ()  # obstacles that the prompt cannot name
    performer_may_move: bool = False  # the performer is only where it last stood, and steps aside if it must
    props: tuple[Subject, ...] = ()  # as `objects`, for things of several pieces that are handled as one
    partners: tuple[Performer, ...] = ()  # further performers, who act when the prompt names them
    physics: Physics = field(default_factory=Physics)  # for a prop that flies
