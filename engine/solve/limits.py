"""Hard bounds on a hand's configuration."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..hand.joints import LOWER, UPPER, Posture
from .configuration import HandConfiguration


@dataclass(frozen=True, eq=False)
class JointLimit:
    """Keeps each hinge within its range."""

    lower: Array  # (21,) radians
    upper: Array  # (21,) radians

    def active(self, configuration: HandConfiguration, gradient: Array) -> Array:
        """Return (B, 27) flags: the hinges at an end of their range that a step downhill would push past it."""
        angles, slopes, active = configuration.posture.angles, gradient[:, 6:], np.zeros(gradient.shape, bool)
        active[:, 6:] = ((angles <= self.lower) & (slopes > 0)) | ((angles >= self.upper) & (slopes < 0))
        return active

    def project(self, configuration: HandConfiguration) -> HandConfiguration:
        """Return the configuration with each hinge clipped to its range."""
        posture = configuration.posture
        angles = np.clip(posture.angles, self.lower, self.upper)
        return configuration.with_posture(Posture(posture.rotation, posture.position, angles))


HUMAN_LIMITS = (JointLimit(LOWER, UPPER),)
