"""How a piece of a prop can move against its parent."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import UP, Array, length, rigid, transform, unit

JointKind = Literal["hinge", "slide", "loose", "fixed"]
# What a moving part is. A dial is a knob, a key a button, and half of a pair of scissors or pliers a jaw.
Role = Literal["", "door", "lid", "drawer", "window", "knob", "lever", "button", "switch", "trigger", "jaw"]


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
    role: Role = ""

    @property
    def moves(self) -> bool:
        return self.kind in ("hinge", "slide")

    def motion(self, values: Array) -> Array:
        """Return the (T, 4, 4) motions of the piece at (T,) values."""
        if self.kind != "hinge":
            return rigid(np.eye(3), values[:, None] * self.axis * self.moves)
        turns = Rotation.from_rotvec(values[:, None] * self.axis).as_matrix()
        return rigid(turns, self.pivot - turns @ self.pivot)

    def value_of(self, motion: Array) -> Array:
        """Return the (T,) values that are nearest to (T, 4, 4) motions. A turn is counted on from frame to frame."""
        if self.kind != "hinge":
            return motion[:, :3, 3] @ self.axis
        return np.unwrap(Rotation.from_matrix(motion[:, :3, :3]).as_rotvec() @ self.axis)

    def at(self, value: float) -> Joint:
        """Return the same joint for a piece that has moved to a value."""
        low, high = min(self.low - value, 0.0), max(self.high - value, 0.0)
        return replace(self, low=low, high=high, shut=self.shut - value, opened=self.opened - value)

    def moved(self, matrix: Array) -> Joint:
        """Return the joint in another space, given a (4, 4) transform that may scale and mirror."""
        axis = matrix[:3, :3] @ self.axis
        factor = float(length(axis)) if self.kind == "slide" else 1.0
        low, high, shut, opened = (factor * value for value in (self.low, self.high, self.shut, self.opened))
        mirrored = self.kind == "hinge" and np.linalg.det(matrix[:3, :3]) < 0
        pivot, axis = transform(matrix, self.pivot[None])[0], unit(-axis if mirrored else axis)
        return replace(self, pivot=pivot, axis=axis, low=low, high=high, shut=shut, opened=opened)


@dataclass(frozen=True, eq=False)
class Statement:
    """What a user's file says of a joint, in the space and the units of `Joint`. What is None is left to inference."""

    by: str  # as in Joint.stated_by
    kind: JointKind
    axis: Array | None = None
    pivot: Array | None = None
    limits: tuple[float, float] | None = None  # the low and the high value about the axis
    span: float | None = None  # from the shut value to the open one, whichever way that is
    rest: float | None = None  # the value at which the object's channel is zero, which is often the shut end
    is_hint: bool = False  # it counts only if the piece's shape or name agrees, since a cup may be keyed to slide too
