"""How a piece of a prop can move against its parent."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import UP, Array, rigid

JointKind = Literal["hinge", "slide", "loose", "fixed"]


@dataclass(frozen=True, eq=False)
class Joint:
    """In the space of its mesh's vertices. Values are radians or metres from the pose that those have."""

    kind: JointKind
    pivot: Array = field(default_factory=lambda: np.zeros(3))  # (3,) a point on the axis
    axis: Array = field(default_factory=UP.copy)  # (3,) of unit length; a hinge turns right-handedly about it
    low: float = 0.0  # the range, which includes 0
    high: float = 0.0
    shut: float = 0.0  # the value at which the piece is closed, off, or not pressed
    opened: float = 0.0  # and that at which it is fully open, on, or pressed
    stated_by: str = ""  # what in the user's file states it, in words for the panel; empty if it was inferred

    @property
    def moves(self) -> bool:
        return self.kind in ("hinge", "slide")

    def motion(self, values: Array) -> Array:
        """Return the (T, 4, 4) motions of the piece at (T,) values."""
        if self.kind != "hinge":
            return rigid(np.eye(3), values[:, None] * self.axis * self.moves)
        turns = Rotation.from_rotvec(values[:, None] * self.axis).as_matrix()
        return rigid(turns, self.pivot - turns @ self.pivot)
