"""What a template has to explain, and by how many metres a batch of them fails to."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from ...arrays import Array, unit
from ..observation import SeenHand
from ..solid.contact import FINGERTIPS
from ..solid.depth import Grip
from ..solid.silhouette import NEAREST, Silhouette
from .library import library
from .poses import Poses, inner

REACH = 0.014  # the radius of the discs that lie against the mask's edge, and that a template must reach
VOXELS = 40  # along the longest side of the grid that gives the nearest point of the clouds
TINY = 1e-6


class Misses(NamedTuple):
    """Each grows as its point of a template moves in its direction."""

    sizes: Array  # (B, N)
    points: Array  # (3, B, N)
    directions: Array  # (3, B, N)


class Evidence:
    def __init__(self, clouds: Array, hand: SeenHand, silhouette: Silhouette, rng: np.random.Generator) -> None:
        self.cloud = rng.permutation(clouds.reshape(-1, 3)).T.astype(np.float32)
        self.middle = self.cloud.mean(axis=1)
        self._grip, self._silhouette = Grip(hand), silhouette
        self._origin = silhouette.places(np.array([0, 0, 1.0]))[::-1].astype(np.float32)[:, None, None]
        self._edge, self._radii, self._inside = self._marks(rng)
        self._to_allowed, self._to_mask = (
            (ndimage.distance_transform_edt(~cells, return_distances=False, return_indices=True)[::-1]).reshape(2, -1)
            for cells in (silhouette.allowed, silhouette.mask)
        )
        self._cover = self._hand_in_front().ravel()
        self._low, self._voxel, self._nearest = self._cloud_grid()

    def misses(self, poses: Poses, count: int) -> dict[str, Misses]:
        """For `count` points of each template, and about a third as many of each sort of evidence."""
        points, spacings, few = poses.points(count), poses.spacings(count), 24 + count // 4
        seen = points[:2] * (self._silhouette.depth / np.maximum(points[2], NEAREST))
        places = np.c_[self.cloud[:, :few], self._grip.centres.T.astype(np.float32)]
        heights = self._heights(places, poses, points, spacings)
        return {
            "short": self._short(self._edge[:, :few], self._radii[:few] + 0.12 * spacings, points, seen),
            "bare": self._short(self._inside[:, : few // 3], 0.7 * spacings, points, seen),
            **self._exposed(points, seen),
            "off the cloud": self._off_cloud(points[..., :few]),
            "cloud left out": Misses(*(values[..., :few] for values in heights)),
            **self._held(Misses(*(values[..., few:] for values in heights))),
        }

    def hidden(self, poses: Poses, count: int) -> Array:
        """(B,) the share of each template's points that are off the mask."""
        return 1 - self._silhouette.mask[self._silhouette.cells(np.moveaxis(poses.points(count), 0, -1))].mean(axis=1)

    def _short(self, centres: Array, radii: Array, points: Array, seen: Array) -> Misses:
        """Of discs in the picture."""
        nearest = _nearest(centres, seen)
        offsets = _taken(seen, nearest) - centres[:, None]
        return self._across(offsets, radii, _taken(points, nearest))

    def _exposed(self, points: Array, seen: Array) -> dict[str, Misses]:
        """Points that would show over the background, and those that would show in front of the hand."""
        cell, (rows, columns) = np.float32(self._silhouette.cell), self._silhouette.shape
        places = seen / cell + self._origin
        cells = (places[1].clip(0, rows - 1) + 0.5).astype(np.intp) * columns
        cells += (places[0].clip(0, columns - 1) + 0.5).astype(np.intp)
        over, off_mask = (
            self._across((places - nearest.take(cells, axis=1).astype(np.float32)) * cell, 0.6 * cell, points)
            for nearest in (self._to_allowed, self._to_mask)
        )
        ahead = np.maximum(self._cover.take(cells) - points[2], 0)
        backwards = np.array([0, 0, -1], np.float32)[:, None, None]
        directions = np.where(ahead < off_mask.sizes, backwards, off_mask.directions)
        return {
            "over the background": over,
            "over the hand": Misses(np.minimum(ahead, off_mask.sizes), points, directions),
        }

    def _across(self, offsets: Array, slack: Array | np.float32, points: Array) -> Misses:
        """For (2, B, N) offsets in the picture, in metres at the hand's depth."""
        distances, depths = np.sqrt(inner(offsets, offsets)) + TINY, np.maximum(points[2], NEAREST)
        sideways = offsets * (self._silhouette.depth / (distances * depths))
        directions = np.concatenate([sideways, -inner(sideways, points[:2])[None] / depths])
        return Misses(np.maximum(distances - slack, 0), points, directions)

    def _off_cloud(self, points: Array) -> Misses:
        last = np.array(self._nearest.shape[1:], np.float32)[:, None, None] - 1
        voxels = np.minimum(np.maximum((points - self._low[:, None, None]) / self._voxel, 0), last).astype(np.intp)
        offsets = points - self._nearest[:, voxels[0], voxels[1], voxels[2]]
        distances = np.sqrt(inner(offsets, offsets)) + TINY
        return Misses(np.maximum(distances - self._voxel / 2, 0), points, offsets / distances)

    def _heights(self, places: Array, poses: Poses, points: Array, spacings: Array) -> Misses:
        """Signed distances of (3, N) places from the templates, whose points stand for small discs."""
        count = points.shape[2]
        nearest = _nearest(places - self.middle[:, None], points - self.middle[:, None, None])
        feet, normals = _taken(points, nearest), _taken(poses.normals(count), nearest)
        thicknesses = library().thicknesses[poses.templates, :count].take(nearest)
        offsets = places[:, None] - feet
        heights = inner(offsets, normals)
        sideways = offsets - heights * normals
        sideways *= np.maximum(1 - 0.7 * spacings / (np.sqrt(inner(sideways, sideways)) + TINY), 0)
        behind = heights < -thicknesses / 2  # nearer to the wall's other side
        heights, normals = np.where(behind, -heights - thicknesses, heights), np.where(behind, -normals, normals)
        aside = np.sqrt(inner(sideways, sideways))
        clear = aside > np.maximum(-heights, 0)
        distances = np.hypot(np.maximum(heights, 0), aside) + TINY
        outward = np.where(clear, (np.maximum(heights, 0) * normals + sideways) / distances, normals)
        return Misses(np.where(clear, distances, heights), feet, -outward)

    def _held(self, spheres: Misses) -> dict[str, Misses]:
        gaps: Array = spheres.sizes - self._grip.radii.astype(np.float32)
        apart, pads = Misses(np.maximum(gaps, 0), *spheres[1:]), self._grip.pads
        return {
            "in the hand": Misses(np.minimum(gaps, 0), *spheres[1:]),
            "off the pads": Misses(*(values[..., pads] for values in apart)),
            "off the fingertips": Misses(*(values[..., pads[FINGERTIPS]] for values in apart)),
        }

    def _marks(self, rng: np.random.Generator) -> tuple[Array, Array, Array]:
        """(2, N) centres and (N,) radii of discs that touch the mask from outside, and (2, M) places inside it."""
        mask, cell = self._silhouette.mask, self._silhouette.cell
        edge = _scattered(np.argwhere(mask & ~ndimage.binary_erosion(mask)), rng)
        slopes = np.array(np.gradient(ndimage.gaussian_filter(mask.astype(float), 1.5)))
        outward = -unit(slopes[:, edge[:, 0], edge[:, 1]].T)
        centres, room = edge + REACH / cell * outward, ndimage.distance_transform_edt(~mask)
        free = ndimage.map_coordinates(room, centres.T, order=1, mode="nearest") * cell
        radii = np.where(free > 0.8 * REACH, REACH, REACH / 4)  # a large disc does not fit in a notch
        centres = edge + (radii[:, None] / cell + 0.5) * outward
        places = (centres, _scattered(np.argwhere(mask), rng))
        centres, inside = (((each.T[::-1] - self._origin[:, 0]) * cell).astype(np.float32) for each in places)
        return centres, radii.astype(np.float32), inside

    def _hand_in_front(self) -> Array:
        """The map of the depth that the object must be behind, where the photo does not show it."""
        depths = self._silhouette.hand_depth
        nearest = ndimage.distance_transform_edt(np.isinf(depths), return_distances=False, return_indices=True)
        return np.nan_to_num(depths[tuple(nearest)] * self._silhouette.in_picture, posinf=0).astype(np.float32)

    def _cloud_grid(self) -> tuple[Array, np.float32, Array]:
        """Its corner, the side of a voxel, and the (3, X, Y, Z) point of the clouds that is nearest to each."""
        sides = np.ptp(self.cloud, axis=1)
        voxel = np.float32(1.3 * sides.max() / VOXELS + TINY)
        low = self.cloud.min(axis=1) - 0.15 * sides.max()
        numbers = np.full(((sides + 0.3 * sides.max()) / voxel + 1).astype(int), -1)
        numbers[tuple(((self.cloud - low[:, None]) / voxel).astype(int))] = np.arange(self.cloud.shape[1])
        nearest = ndimage.distance_transform_edt(numbers < 0, return_distances=False, return_indices=True)
        return low, voxel, self.cloud[:, numbers[tuple(nearest)]]


def _scattered(cells: Array, rng: np.random.Generator, count: int = 160) -> Array:
    """Each of the first `count` is the furthest from those before it."""
    cells = rng.permutation(cells)[:1500]
    chosen, gaps = [], np.full(len(cells), np.inf)
    for _ in range(count):
        chosen.append(cells[gaps.argmax()])
        gaps = np.minimum(gaps, ((cells - chosen[-1]) ** 2).sum(axis=1))
    return np.array(chosen)


def _nearest(places: Array, points: Array) -> Array:
    """(B, N) flat numbers of the (D, B, P) points that are nearest to (D, N) places."""
    _, batch, count = points.shape
    flat = points.reshape(len(points), -1)
    farness = np.r_[-2 * places, np.ones_like(places[:1])].T @ np.r_[flat, inner(flat, flat)[None]]
    return farness.reshape(-1, batch, count).argmin(axis=2).T + count * np.arange(batch)[:, None]


def _taken(vectors: Array, numbers: Array) -> Array:
    return vectors.reshape(len(vectors), -1).take(numbers, axis=1)
