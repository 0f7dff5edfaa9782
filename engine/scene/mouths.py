"""The mouth of a vessel that something is poured or dipped into."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import UP, Array, length, transform
from .surface import Surface

BELOW_TOP = (0.06, 0.2, 0.4)  # shares of the height at which the rim is looked for, since a handle may rise above it
GRID, SPOKES = 9, 16  # places along each side of the box, and level rays from each
HOLLOW = 0.02  # metres of depth from which an object is a vessel
TOP_SHARE = 0.08  # of the height: the part of an object without a mouth that counts as its top
LONGEST_SPOKE = 1.5  # times the median, so that a ray down a spout does not pull the centre aside
WALL_WITHIN = 1.1  # times the median spoke: what is further from the centre is no part of the rim
GRID_OFFSET = 0.503  # of a cell: just off its middle, so that rays miss the edges of a symmetric mesh
TOP_SAMPLES = 2000  # points on an object without a mouth, from which its top is measured
_ANGLES = (np.arange(SPOKES) + 0.3) * 2 * np.pi / SPOKES
_AROUND = np.c_[np.cos(_ANGLES), np.sin(_ANGLES), np.zeros(SPOKES)]


@dataclass(frozen=True, eq=False)
class Mouth:
    centre: Array  # (3,) at the height of the rim
    radius: float  # of the largest circle that fits in it
    depth: float  # from the rim to the bottom; 0 for an object that has no hollow

    def takes(self, points: Array, scale: float = 1.0) -> bool:
        """Return whether it is a vessel's, and a thing with (N, 3) points fits in. `scale` is the size of the hands."""
        return bool(self.depth > HOLLOW * scale and np.ptp(points[:, :2], axis=0).min() < 2 * self.radius)


def mouth_of(surface: Surface, pose: Array) -> Mouth:
    """Return the mouth of an object in a rigid (4, 4) pose, or its top if it has no hollow."""
    inverse, vertices = np.linalg.inv(pose), transform(pose, surface.vertices)
    low, high = vertices.min(axis=0), vertices.max(axis=0)

    def ray(origins: Array, directions: Array) -> Array:
        origins, directions = np.broadcast_arrays(origins, directions)
        return surface.ray(transform(inverse, origins), directions @ pose[:3, :3])

    shares = (np.indices((GRID, GRID)).reshape(2, -1).T + GRID_OFFSET) / GRID
    for below in BELOW_TOP:
        places = np.c_[low[:2] + shares * (high - low)[:2], np.full(len(shares), high[2] - below * (high - low)[2])]
        places = places[np.isinf(ray(places, UP)) & np.isfinite(ray(places, -UP))]
        walls = ray(places[:, None], _AROUND)
        if not (enclosed := np.isfinite(walls).all(axis=1)).any():
            continue
        centre = places[np.where(enclosed, walls.min(axis=1), 0).argmax()]
        for _ in range(2):
            reach = ray(centre[None], _AROUND)
            centre = centre + 2 * (np.minimum(reach, LONGEST_SPOKE * np.median(reach)) @ _AROUND) / SPOKES
        reach, bottom = ray(centre[None], _AROUND), ray(centre[None], -UP[None])[0]
        if np.isfinite([*reach, bottom]).all():
            wall = vertices[length((vertices - centre)[:, :2]) < WALL_WITHIN * np.median(reach)]
            rim = np.max(wall[:, 2], initial=centre[2]) if below > BELOW_TOP[0] else high[2]
            return Mouth(np.r_[centre[:2], rim], float(reach.min()), float(rim - centre[2] + bottom))
    points = transform(pose, surface.sample(TOP_SAMPLES)[0])
    top = points[points[:, 2] >= points[:, 2].max() - TOP_SHARE * (high - low)[2]]
    middle = (top.min(axis=0) + top.max(axis=0)) / 2
    return Mouth(np.r_[middle[:2], high[2]], float(np.ptp(top, axis=0)[:2].min() / 2), 0.0)
