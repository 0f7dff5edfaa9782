"""The units in which a flight is planned.

Lengths are the workspace's. Times are the seconds that the same flight would take on Earth, for a hand of real size,
so one throw serves any gravity, scale and tempo, and is only played slower or faster.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...arrays import Array, length, unit
from ...errors import HandfulError
from ...plan.workspace import Workspace

GRAVITY = 9.81  # m/s²
WEAKEST = 0.01  # the least share of that under which a clip would not take minutes
DOWNWARD = np.cos(np.radians(45))  # between gravity and straight down, at least


@dataclass(frozen=True, eq=False)
class Air:
    gravity: Array  # (3,) of length GRAVITY
    stretch: float  # the timeline's seconds to one of a flight's

    @staticmethod
    def of(workspace: Workspace) -> Air:
        """Raises HandfulError if nothing would fall."""
        pull = np.asarray(workspace.scene.physics.gravity, float) / workspace.scale
        if length(pull) < WEAKEST * GRAVITY:
            raise HandfulError("The scene has too little gravity for a prop to come down, so turn it up.")
        if -unit(pull)[2] < DOWNWARD:
            raise HandfulError("The scene's gravity does not pull downwards, so nothing can be thrown or dropped.")
        return Air(GRAVITY * unit(pull), workspace.speed * float(np.sqrt(GRAVITY / length(pull))))
