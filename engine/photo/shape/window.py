"""The space that the shape model works in: a square window on the object, with depth measured from the hand.

A point there is (across, down, deep). The first two are where it shows in the window, from -1 to 1, so projecting it
is only dropping the third. A left hand is seen in a mirror.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

import numpy as np

from ...arrays import Array, frame, length

SIZE = 64  # pixels of the window
MARGIN = 1.22  # the window's side, over that of what it must show
NARROWEST = 0.06  # half the window's side at the hand, in metres
DOWN = np.array([0.0, 1.0, 0.0])
NEAREST = 0.1  # of the grasp's depth: keeps points in front of the camera


@dataclass(frozen=True, eq=False)
class Window:
    axes: Array  # (3, 3) from the camera's space to that of a camera which looks straight at the window
    depth: float  # of the grasp
    half: float  # half the window's side at that depth, in metres

    @staticmethod
    def around(rays: Array, grasp: Array, handedness: int) -> Window:
        """Return the window that shows (N, 3) directions to the object, and (K, 3) points where the hand holds it."""
        rays = np.r_[rays / length(rays)[:, None], grasp / length(grasp)[:, None]]
        ahead = (rays.min(axis=0) + rays.max(axis=0)) / 2
        for _ in range(2):
            looking = frame(ahead, DOWN)
            axes = np.array([-handedness * looking[:, 2], looking[:, 1], looking[:, 0]])
            seen = rays @ axes[:2].T / (rays @ axes[2])[:, None]
            ahead = np.r_[(seen.min(axis=0) + seen.max(axis=0)) / 2, 1] @ axes
        depth = float(grasp.mean(axis=0) @ axes[2])
        return Window(axes, depth, max(MARGIN * depth * float(np.abs(seen).max()), NARROWEST))

    def inward(self, points: Array) -> Array:
        """Return (..., 3) points of the camera's space in the window's. `outward` is the inverse."""
        turned = (self.axes / self.half).astype(points.dtype) @ points.reshape(-1, 3).T  # an axis to a row is quicker
        depth = self.depth / self.half
        turned[:2] *= depth / turned[2]
        turned[2] -= depth
        return turned.T.reshape(points.shape)

    def outward(self, points: Array) -> Array:
        depths = np.maximum(self.depth + self.half * points[..., 2:], NEAREST * self.depth)
        return np.concatenate([points[..., :2] * self.half * depths / self.depth, depths], axis=-1) @ self.axes


@cache
def pixel_centres(size: int = SIZE) -> Array:
    """Return the (size, size, 3) centres of the window's pixels, at the depth of the grasp."""
    steps = (np.arange(size) + 0.5) * 2 / size - 1
    return np.stack([*np.meshgrid(steps, steps), np.zeros((size, size))], axis=-1)


def _closed(depths: Array) -> Array:
    """Return a depth map without its one-pixel border and its pinholes: a grey opening, quicker than SciPy's."""
    for extreme in (np.minimum, np.maximum):
        rows = extreme(depths[1:], depths[:-1])
        depths = extreme(rows[:, 1:], rows[:, :-1])
    return depths


def depth_maps(points: Array, size: int = SIZE) -> tuple[Array, Array]:
    """Return (size, size) maps of the least and greatest depth of (N, 3) window points, infinite where none falls.

    Gaps between the points are closed.
    """
    columns, rows = np.clip(points.T[:2] * (size / 2) + (size / 2 + 1), 0, size + 1).astype(np.intp)
    pixels, depths = rows * (size + 2) + columns, points[:, 2].astype(np.float32)
    near, far = np.full((size + 2) ** 2, np.inf, np.float32), np.full((size + 2) ** 2, -np.inf, np.float32)
    np.minimum.at(near, pixels, depths)
    np.maximum.at(far, pixels, depths)
    return _closed(near.reshape(size + 2, -1)), -_closed(-far.reshape(size + 2, -1))
