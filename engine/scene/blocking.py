"""Blocking: where a character stands, how low, and how its head meets a prop, over the time of a shot.

It lies on top of the character's own animation. Lengths are adult metres, and angles radians.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.spatial.transform import Rotation

from ..arrays import UP, Array, length, rigid
from .acting import Acting

# The columns of a stance, in the space of the feet as the user has left them: X to their left, and Y behind them.
PLACE, TURN = slice(0, 2), 2  # of the feet
AHEAD, RISE = 3, 4  # of the shoulders, from where they are when it stands there
# The columns of a nod, about the head's joint: the face and the left ear go down; the head comes forward and down.
PITCH, ROLL, POKE, DROP = 0, 1, 2, 3
KEY_STEP = 1 / 15  # seconds between the keys of a move
WALKS_UP_TO = 3.0  # metres to a prop


@dataclass(frozen=True, eq=False)
class Blocking:
    """Keys, as rows of a time in seconds and the columns above. Before the first and after the last, nothing moves."""

    stances: Array = field(default_factory=lambda: np.zeros((0, 6)))
    nods: Array = field(default_factory=lambda: np.zeros((0, 5)))

    def __bool__(self) -> bool:
        return bool(self.stances[:, 1:].any() or self.nods[:, 1:].any())

    @property
    def end(self) -> float:
        """The time after which nothing moves."""
        return float(np.r_[0, self.stances[:, 0], self.nods[:, 0]].max())

    @property
    def moves_until(self) -> float:
        """The time after which only the head does."""
        return float(np.r_[0, self.stances[:, 0]].max())

    def stance_at(self, times: Array) -> Array:
        """Return the (T, 5) stances at (T,) times."""
        return self._curves[0](np.clip(times, *self._curves[0].x[[0, -1]]))

    def nod_at(self, times: Array) -> Array:
        """Return the (T, 4) nods at (T,) times."""
        return self._curves[1](np.clip(times, *self._curves[1].x[[0, -1]]))

    @cached_property
    def _curves(self) -> tuple[PchipInterpolator, PchipInterpolator]:
        return _curve(self.stances), _curve(self.nods)

    def then(self, later: Blocking) -> Blocking:
        """Return the blocking with each kind of key replaced from the first of `later`'s on."""
        pairs = (self.stances, later.stances), (self.nods, later.nods)
        return Blocking(
            *(np.r_[old[old[:, 0] < new[:1, 0].min(initial=np.inf) - KEY_STEP / 2], new] for old, new in pairs)
        )

    def frozen(self, time: float, since: float) -> Blocking:
        """Return a blocking that keeps, from a moment on, what this one has at a time."""
        return Blocking(*(np.c_[since, values(np.array([time]))] for values in (self.stance_at, self.nod_at)))

    def from_its_start(self) -> Blocking:
        """Return the blocking for a character whose own pose already has the first keys."""
        stances, nods = (np.c_[keys[:, 0], keys[:, 1:] - keys[:1, 1:]] for keys in (self.stances, self.nods))
        if len(stances):
            stances[:, 1:3] = stances[:, 1:3] @ footing_of(self.stances[:1, 1:])[0, :2, :2]
        return Blocking(stances, nods)


@dataclass(frozen=True, eq=False)
class Legs:
    """Those of a character that stands, and that the user has not animated. Heights are above the floor."""

    feet: Array  # (4, 4) from the space of stances to the world. Its origin is on the floor, between the ankles
    length: float  # from the hip to the ankle
    shoulder_height: float
    lowest_shoulders: float  # their height in the deepest crouch

    @property
    def size(self) -> float:
        """The world's units to an adult metre."""
        return float(length(self.feet[:3, 0]))


@dataclass(frozen=True, eq=False)
class Mobility:
    """What Handful may move of a character besides its arms."""

    acting: Acting
    head: Array | None = None  # (4, 4) from the space of nods to the world
    pokes: tuple[bool, bool] = (False, False)  # whether the head can come forward, and down
    legs: Legs | None = None


def footing_of(stances: Array) -> Array:
    """Return the (T, 4, 4) motions of the feet's middle, in the space of (T, 5) stances."""
    turns = Rotation.from_rotvec(stances[:, TURN, None] * UP).as_matrix()
    return rigid(turns, np.c_[stances[:, PLACE], np.zeros(len(stances))])


def carriage_of(stances: Array) -> Array:
    """Likewise of the shoulders, which are taken to stay upright."""
    return footing_of(stances) @ rigid(np.eye(3), np.c_[np.zeros(len(stances)), -stances[:, AHEAD], stances[:, RISE]])


def nodding_of(nods: Array) -> Array:
    """Return the (T, 4, 4) motions of the head, in the space of (T, 4) nods."""
    turns = Rotation.from_rotvec(nods[:, :3] * [1, 1, 0]).as_matrix()
    return rigid(turns, -np.c_[np.zeros(len(nods)), nods[:, POKE], nods[:, DROP]])


def in_world(space: Array, motions: Array) -> Array:
    """Return (T, 4, 4) motions of a space, as the world sees them. `space` leads from it to the world."""
    return space @ motions @ np.linalg.inv(space)


def _curve(keys: Array) -> PchipInterpolator:
    if len(keys) < 2:
        return PchipInterpolator([0, 1], np.tile(keys[:, 1:].sum(axis=0), (2, 1)))
    return PchipInterpolator(keys[:, 0], keys[:, 1:])
