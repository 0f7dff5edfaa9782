"""Whether a prop in flight hits an object, and whether it ends on or in it."""

from __future__ import annotations

import numpy as np

from ..arrays import UP, Array, length, transform, unit
from .mouths import Mouth
from .obstacles import OFF_THE_GRID, box_around
from .surface import Surface

GRAZING = 0.004  # metres, for a hand of real size, within which a prop touches what it passes
BELOW_RIM = 0.005  # likewise, of the lowest point of a prop that lies in a vessel


def is_over(surface: Surface, pose: Array, point: Array) -> bool:
    """Return whether a surface in a rigid (4, 4) pose is somewhere straight under a (3,) point."""
    local = transform(np.linalg.inv(pose), point[None]) + OFF_THE_GRID
    return bool(np.isfinite(surface.ray(local, -UP @ pose[:3, :3]))[0])


def lies_in(surface: Surface, pose: Array, mouth: Mouth, points: Array, scale: float = 1.0) -> bool:
    """Return whether a prop with (N, 3) points lies in a vessel. `mouth` is that of the vessel in its (4, 4) pose."""
    lowest = points[points[:, 2].argmin()]
    inside = lowest + (points.mean(axis=0) - lowest) / 2
    return bool(lowest[2] < mouth.centre[2] - BELOW_RIM * scale) and is_over(surface, pose, inside)


def hits(surface: Surface, paths: Array, scale: float = 1.0) -> bool:
    """Return whether a prop meets a surface, or goes through the middle of it, as through a hoop.

    `paths` are (T, N, 3) points of the prop in the surface's space. An impact may lie between two frames, so each
    frame's motion is also carried on to the next.
    """
    low, high = box_around(surface.vertices)
    steps = np.diff(paths, axis=0, prepend=paths[:1])
    ahead = steps + np.diff(steps, axis=0, prepend=steps[:1])
    near = (length(paths - np.clip(paths, low, high)) < length(ahead) + GRAZING * scale).any(axis=1)
    points, ahead = paths[near].reshape(-1, 3), ahead[near].reshape(-1, 3)
    if not len(points):
        return False
    if surface.closest(points)[0].min() < GRAZING * scale or (surface.ray(points, unit(ahead)) < length(ahead)).any():
        return True
    middles, centre = paths.mean(axis=1), (low + high) / 2
    strides = np.diff(middles, axis=0)
    shares = (((centre - middles[:-1]) * strides).sum(axis=1) / (length(strides) ** 2 + 1e-12)).clip(0, 1)
    return bool(length(middles[:-1] + shares[:, None] * strides - centre).min() < np.median(high - low) / 4)
