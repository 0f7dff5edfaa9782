"""Where a hand can work a moving part: by its handle, by an edge, or by pushing on its face.

Lengths are metres for a hand of real size.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import cKDTree

from ..arrays import Array, length, transform, unit
from .surface import Surface

STANDS_OUT = 0.007  # from a panel, for a finger to get a purchase
AMPLY_OUT = 0.03  # past which a handle is no likelier for standing out further
SPACING, MOST_SAMPLES = 0.005, 4000  # between the points of a handle, and how many may be taken
WIDEST_HANDLE = 0.13  # on its narrower side; what is wider is a frame or a raised panel
SMALLEST_HANDLE = 0.01  # on its longer side
FLAT_TOP, FLAT_WIDTH = 0.015, 0.05  # what stands out less than the first and is wider than the second is only trim
HAND_SPAN = 0.06  # round the point at which a hand takes hold, the stretch that it covers
END_ROOM = 0.05  # that a hand keeps from the end of a long hold


@dataclass(frozen=True, eq=False)
class Handhold:
    """A region of a part, with the part as the clip finds it."""

    kind: Literal["handle", "edge", "face"]
    points: Array  # (N, 3) on the surface
    normal: Array  # (3,) the side from which a hand comes to it

    @property
    def centre(self) -> Array:
        return self.points.mean(axis=0)

    def moved(self, matrix: Array) -> Handhold:
        """Return it under a (4, 4) transform with a uniform scale."""
        return replace(self, points=transform(matrix, self.points), normal=unit(matrix[:3, :3] @ self.normal))

    def spot(self, handy: Array) -> Array:
        """Return the (3,) place to hold. On a long or wide hold, it is towards a (3,) point that is easy to reach."""
        centre = self.centre
        axes = np.linalg.eigh(np.cov(self.points.T))[1]
        room = np.maximum(np.ptp(self.points @ axes, axis=0) / 2 - 2 * END_ROOM, 0)
        wanted = centre + axes @ np.clip((handy - centre) @ axes, -room, room)
        gaps = length(self.points - wanted)
        if gaps.min() > HAND_SPAN / 2:  # a wheel has nothing at its middle
            wanted = self.points[length(self.points - handy).argmin()]
        return self.points[length(self.points - wanted) < HAND_SPAN].mean(axis=0)


def samples_of(surface: Surface, chosen: Array) -> Array:
    """Return (N, 3) points, about SPACING apart, on the faces that an (F,) mask chooses."""
    if not chosen.any():
        return np.zeros((0, 3))
    some = Surface(surface.vertices, surface.faces[chosen])
    return some.sample(int(np.clip(some.areas.sum() / SPACING**2, 200, MOST_SAMPLES)))[0]


def protrusions(surface: Surface, normal: Array, level: float) -> list[tuple[float, Array]]:
    """Return what stands out of a panel like a bar, a knob or a lip: how likely each is a handle, and its points.

    The panel's face is at `level` along the (3,) `normal`. The likelihood is from 0 to 1.
    """
    heights = surface.vertices @ normal - level
    points = samples_of(surface, (heights[surface.faces] > STANDS_OUT).any(axis=1))
    points = points[points @ normal - level > STANDS_OUT]
    if len(points) < 4:
        return []
    tree = cKDTree(points)
    pairs = tree.query_pairs(4 * max(float(np.median(tree.query(points, 2)[0][:, 1])), SPACING), output_type="ndarray")
    labels = connected_components(coo_array((np.ones(len(pairs)), pairs.T), (len(points),) * 2), directed=False)[1]
    found = []
    for label in np.flatnonzero(np.bincount(labels) > 3):
        cluster = points[labels == label]
        rise = cluster @ normal - level
        flat = cluster - np.outer(rise, normal)
        _, narrow, long = np.sort(np.ptp(flat @ np.linalg.eigh(np.cov(flat.T))[1], axis=0))
        is_trim = rise.max() < FLAT_TOP and narrow > FLAT_WIDTH
        if narrow < WIDEST_HANDLE and long > SMALLEST_HANDLE and not is_trim:
            found.append((min(rise.max() / AMPLY_OUT, 1.0), cluster))
        elif rise.max() > AMPLY_OUT and (outer := rise > max(rise.max() - AMPLY_OUT, np.median(rise))).sum() > 3:
            # A frame or a raised panel may itself carry the handle.
            found += protrusions(surface, normal, level + float(rise[outer].min()))
    return found
