"""What a camera sees that goes with a performer, as in a first-person game."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, length, transform

NEAREST = 1e-3  # metres before the lens, behind which nothing is seen


@dataclass(frozen=True, eq=False)
class View:
    """A perspective camera that looks along its own -Z."""

    pose: Array  # (4, 4) from its own space to the one that it is given in. It may have an even scale
    frame: Array  # (2, 2) the least and the greatest X and Y that it sees, at a depth of 1

    def moved(self, matrix: Array) -> View:
        return View(matrix @ self.pose, self.frame)

    def _projected(self, points: Array) -> tuple[Array, Array]:
        """Return the (..., N, 2) places in the picture of (..., N, 3) points, and their (..., N) depths."""
        local = transform(np.linalg.inv(self.pose), points)
        return local[..., :2] / np.maximum(-local[..., 2:], NEAREST), -local[..., 2]

    def sees(self, points: Array) -> Array:
        """Return (..., N) flags for (..., N, 3) points."""
        places, depths = self._projected(points)
        return ((self.frame[0] <= places) & (places <= self.frame[1])).all(axis=-1) & (depths > NEAREST)

    def framed(self, point: Array, room: float) -> Array:
        """Return the nearest place to a (3,) point, as far from the lens, with so much room to the picture's edges."""
        (place,), _ = self._projected(point[None])
        distance, scale = length(point - self.pose[:3, 3]), length(self.pose[:3, 0])
        margin = np.minimum(room / distance * np.hypot(1, self.frame), np.ptp(self.frame, axis=0) / 2)
        ray = np.r_[np.clip(place, self.frame[0] + margin[0], self.frame[1] - margin[1]), -1]
        return transform(self.pose, ray[None] * distance / scale / length(ray))[0]
