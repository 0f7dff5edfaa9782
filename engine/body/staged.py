"""A character in its own animation with the blocking of its takes, and what its arms ask of it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Array, rigid
from ..hand.skeleton import Side
from ..scene.acting import Acting
from ..scene.blocking import Legs, carriage_of, footing_of, in_world, nodding_of
from .bones import Poses
from .footsteps import Gait
from .legs import Foot, plant_feet
from .posed_body import PosedBody


@dataclass(frozen=True, eq=False)
class Wrist:
    """What one arm asks of the body, in the world."""

    side: Side
    shoulder: Array  # (T, 3) in the character's own animation
    place: Array  # (T, 3)
    fingers: Array  # (T, 3) the direction of the hand
    lengths: Array  # (2, T) of the upper arm and the forearm
    weight: Array  # (T,) from 0, where it asks nothing, to 1
    kilograms: Array  # (T,) that it carries
    leans: Array  # (T,) from 0 to 1, where the body leans on it
    grips: bool  # it holds something, and so cannot choose how its wrist bends


@dataclass(frozen=True, eq=False)
class StagedBody:
    """A character in its own animation, with the blocking of its takes."""

    body: PosedBody
    own: Poses
    acting: Acting
    legs: Legs | None
    stances: Array  # (T, 5)
    nods: Array  # (T, 4)
    seconds: Array  # (T,) of the scene

    @property
    def fps(self) -> float:
        return float(1 / (self.seconds[1] - self.seconds[0]))

    @cached_property
    def footing(self) -> Array:
        """(T, 4, 4) the motion of the feet's middle."""
        return self._in_world(footing_of(self.stances))

    @cached_property
    def carriage(self) -> Array:
        """(T, 4, 4) the motion of the upper body that the hands were planned for."""
        return self._in_world(carriage_of(self.stances))

    @cached_property
    def planned(self) -> PosedBody:
        """The body that the hands were planned for."""
        body, carriage = self.body, self.carriage
        nodding = in_world(rigid(np.eye(3), body.head_joint), nodding_of(self.nods))
        return replace(
            body, waist=carriage @ body.waist, chest=carriage @ body.chest, head=carriage @ body.head @ nodding
        )

    @cached_property
    def steps(self) -> tuple[dict[Side, Foot], Gait] | None:
        chains = self.body.anatomy.chains
        return plant_feet(chains.legs, self.legs, self.own, self.stances, self.fps) if self.legs else None

    def _in_world(self, motions: Array) -> Array:
        return in_world(self.legs.feet, motions) if self.legs else motions
