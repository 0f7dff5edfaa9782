"""The jumps of a loop at its seam, from the places of some points at each frame."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from handful.engine.arrays import Array, length


@dataclass(frozen=True)
class Seam:
    """Of the worst point."""

    gap: float  # millimetres between the last frame and the first
    jump: float  # mm/s between the velocity with which it arrives and that with which it leaves
    usual: float  # the same at the median frame of the clip, since sampling alone gives a fast motion some
    largest: float  # and at its sharpest

    def __str__(self) -> str:
        elsewhere = f"median {self.usual:.1f}, up to {self.largest:.0f} at other frames"
        return f"gap {self.gap:.3f} mm; jump in velocity {self.jump:.1f} mm/s ({elsewhere})"


def measure_seam(points: Array, fps: float) -> Seam:
    """Measure (T, N, 3) places in metres. Velocities are from parabolas through three frames, on either side."""
    steps = 1e3 * fps * np.diff(points, axis=0)
    leaves, arrives = 1.5 * steps[:-1] - 0.5 * steps[1:], 1.5 * steps[1:] - 0.5 * steps[:-1]
    within = length(leaves[2:] - arrives[:-2]).max(axis=1)
    gap, jump = 1e3 * length(points[-1] - points[0]).max(), length(leaves[0] - arrives[-1]).max()
    return Seam(float(gap), float(jump), float(np.median(within)), float(within.max()))
