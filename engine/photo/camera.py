"""A pinhole camera. Its space has X to the right, Y down and Z ahead, in metres."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import Array


@dataclass(frozen=True)
class Camera:
    """Pixels count from the picture's top left corner, so the centre of the first one is (0.5, 0.5)."""

    width: int
    height: int
    focal: float  # in pixels

    def project(self, points: Array) -> Array:
        """Return the (..., 2) pixels at which (..., 3) points appear."""
        return self.focal * points[..., :2] / points[..., 2:] + [self.width / 2, self.height / 2]

    def rays(self, pixels: Array) -> Array:
        """Return the (..., 3) points at a depth of 1 that appear at (..., 2) pixels."""
        across = (pixels - np.array([self.width / 2, self.height / 2])) / self.focal
        return np.concatenate([across, np.ones_like(across[..., :1])], axis=-1)
