"""Making a sparse and noisy cloud into a dense and smooth one."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.spatial import cKDTree

from ...arrays import Array, dot, length

GAP = 1.5  # in spacings: the radius of the largest gaps between a cloud's points
PATCH_RADIUS = 0.012  # metres: well over the noise, or a patch would have no plane
NEIGHBOURS = (28, 64)  # the fewest and the most in a patch
STRAY = 2.6  # a point whose neighbours are this many times further off than is usual is on no surface
MOST_NOISE = 0.003  # metres: more than this is the thickness of a thin part
NOISE_GAIN = 1.2  # a plane fitted to few points absorbs some of their noise, and this puts it back
ROD = 0.6  # a patch with less variance across than this share of that along is on a rod
HOLE_REACH = 0.9, 2.2  # in spacings: the nearest and furthest places round a point that are tried
HOLE_CELL = 0.5  # in spacings: one place is kept in each such cube
HOLE_RADIUS = 0.35  # in spacings: a place with no point this near is in a gap
SURROUNDED = 0.8  # squared standard deviations from its patch's mean: further off, a place is beyond an edge
FLAT = 0.16  # a patch with less variance through it than this share of that across is flat
LEAST_SPACING = 1e-4  # metres, for a cloud whose points coincide
MIDPOINT_SPAN = 0.5  # in spacings: a longer line between neighbours gets a point at its middle
QUARTERS_SPAN = 1.4  # in spacings: and a longer one than this, at its quarters too
GOLDEN_ANGLE = 2.4  # radians between the places on a spiral, which spreads them evenly
SPIRAL_PLACES = 12  # round each point, that are tried for a gap


@dataclass(frozen=True)
class NeighbourCounts:
    """How many of the nearest points each step looks at. A point of the cloud is its own nearest."""

    stray: int = 6  # the last of which tells whether a point is a stray
    linked: int = 9  # towards which points are added
    tangent: int = 16  # to which a point's tangent plane is fitted
    hole: int = 20  # that must surround a place in a gap


NEAREST = NeighbourCounts()


@dataclass(frozen=True, eq=False)
class Patches:
    """The neighbourhoods of N places in a cloud, with their principal axes."""

    near: Array  # (N, K) numbers of its points
    weights: Array  # (N, K), which sum to 1
    means: Array  # (N, 3)
    variances: Array  # (N, 3), the least first
    axes: Array  # (N, 3, 3) as columns, the normal first

    @staticmethod
    def around(places: Array, points: Array, count: int) -> Patches:
        distances, near = cKDTree(points).query(places, count)
        weights = np.exp(-((distances / (distances[:, -1:] + 1e-9)) ** 2))
        weights /= weights.sum(axis=1, keepdims=True)
        means = (weights[:, None] @ points[near])[:, 0]
        offsets = points[near] - means[:, None]
        return Patches(near, weights, means, *np.linalg.eigh(np.swapaxes(offsets * weights[..., None], 1, 2) @ offsets))


def without_strays(points: Array) -> Array:
    reach = cKDTree(points).query(points, [NEAREST.stray])[0][:, 0]
    return points[reach <= STRAY * np.median(reach)]


def spacing_of(points: Array) -> float:
    """Return the side, in metres, of the square of surface that each of (N, 3) points has to itself."""
    reach = cKDTree(points).query(points[::4], [13])[0]
    return max(float(np.median(reach) * np.sqrt(np.pi / 12)), LEAST_SPACING)


def roughness(points: Array) -> float:
    """Return the standard deviation of a cloud's noise across its surface, in metres."""
    variances = Patches.around(points[::4], points, NEIGHBOURS[0]).variances
    return min(NOISE_GAIN * float(np.sqrt(abs(np.median(variances[:, 0])))), MOST_NOISE)


def denoised(points: Array, noise: float, rounds: int = 3) -> Array:
    """Return the points moved onto their patches' planes, less each patch's mean move, so that nothing shrinks."""
    count = int(np.clip(np.pi * (PATCH_RADIUS / spacing_of(points)) ** 2, *NEIGHBOURS))
    for number in range(rounds):
        patches = Patches.around(points, points, count)
        normals, across = patches.axes[..., 0], patches.axes[..., 1]
        moves = dot(patches.means - points, normals)[:, None] * normals
        moves -= dot((patches.weights[:, None] @ moves[patches.near])[:, 0], normals)[:, None] * normals
        if number == 0:  # a thin rod is also widened by the noise
            excess = 1 - np.sqrt(np.clip(1 - noise**2 / (patches.variances[:, 1] + 1e-12), 0, 1))
            narrow = patches.variances[:, 1] < ROD * patches.variances[:, 2]
            moves += (narrow * excess * dot(patches.means - points, across))[:, None] * across
        points = points + moves
    return points


def filled(points: Array, spacing: float) -> Array:
    """Return the cloud with more points in its gaps, and none beyond an edge."""
    dense = np.r_[points, _between_neighbours(points, spacing)]
    return np.r_[dense, _in_holes(points, dense, spacing)]


def _between_neighbours(points: Array, spacing: float) -> Array:
    near = cKDTree(points).query(points, NEAREST.linked)[1][:, 1:]
    pairs = np.sort(np.c_[np.repeat(np.arange(len(points)), near.shape[1]), near.ravel()], axis=1)
    first, second = (points[ends] for ends in np.divmod(np.unique(pairs @ [len(points), 1]), len(points)))
    span = length(second - first) / spacing
    # How far along, and on lines of what least length.
    steps = ((1 / 2, MIDPOINT_SPAN), (1 / 4, QUARTERS_SPAN), (3 / 4, QUARTERS_SPAN))
    return np.concatenate([(first + share * (second - first))[span > least] for share, least in steps])


def _in_holes(points: Array, dense: Array, spacing: float) -> Array:
    """Return (M, 3) new points on the cloud's tangent planes, in gaps that have a flat patch on all sides."""
    turns = GOLDEN_ANGLE * np.arange(SPIRAL_PLACES)
    spiral = spacing * np.linspace(*HOLE_REACH, SPIRAL_PLACES)[:, None] * np.c_[np.cos(turns), np.sin(turns)]
    tangents = Patches.around(points, points, NEAREST.tangent).axes[..., 1:]
    places = (points[:, None] + spiral @ np.swapaxes(tangents, 1, 2)).reshape(-1, 3)
    cells = ((places - places.min(axis=0)) / (HOLE_CELL * spacing)).astype(np.int64)
    places = places[np.unique(np.ravel_multi_index(cells.T, cells.max(axis=0) + 1), return_index=True)[1]]
    places = places[np.isinf(cKDTree(dense).query(places, distance_upper_bound=HOLE_RADIUS * spacing)[0])]
    patches = Patches.around(places, points, NEAREST.hole)
    offsets = ((places - patches.means)[:, None] @ patches.axes)[:, 0]
    surrounded = (offsets[:, 1:] ** 2 / (patches.variances[:, 1:] + 1e-12)).sum(axis=1) < SURROUNDED
    flat = patches.variances[:, 0] < FLAT * patches.variances[:, 1]
    return (places - offsets[:, :1] * patches.axes[..., 0])[surrounded & flat]
