"""What a template has to match (the outline, the clouds and the hand), and its residuals in metres."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from ...arrays import Array, unit
from ..grids import boundary, nearest_set
from ..hands.landmarks import FINGERTIPS
from ..observation import SeenHand
from ..solid.depth import HandSpheres
from ..solid.silhouette import NEAREST, Silhouette
from .library import library
from .poses import TemplatePoses, inner

REACH = 0.014  # metres: the radius of the discs that lie against the mask's edge, and that a template must reach
VOXELS = 40  # along the longest side of the grid that gives the nearest point of the clouds
TINY = 1e-6  # metres; keeps divisors above zero
FEWEST_TARGETS, POINTS_PER_TARGET = 24, 4  # how many of each kind of target are used; more cost time
EDGE_SLACK = 0.12  # in point spacings: how far sparse points may fall short of the mask's edge
POINT_RADIUS = 0.7  # in point spacings: the disc that a template's point stands for
CELL_SLACK = 0.6  # in cells: the overhang that the map's coarseness alone explains
EDGE_BLUR = 1.5  # in cells: smooths the mask so that its normals are not stepped
DISC_ROOM = 0.8  # the share of REACH that must be free for a full-sized disc
GRID_MARGIN = 0.15  # of the clouds' longest side, at each end of the grid
CANDIDATE_CELLS = 1500  # that farthest point sampling chooses from, for speed


class Residuals(NamedTuple):
    """Residuals in metres. Each grows as its point on the template moves in its direction."""

    sizes: Array  # (B, N)
    points: Array  # (3, B, N)
    directions: Array  # (3, B, N)


class FitTargets:
    def __init__(self, clouds: Array, hand: SeenHand, silhouette: Silhouette, rng: np.random.Generator) -> None:
        self.cloud = rng.permutation(clouds.reshape(-1, 3)).T.astype(np.float32)
        self.middle = self.cloud.mean(axis=1)
        self._grip, self._silhouette = HandSpheres(hand), silhouette
        self._origin = silhouette.places(np.array([0, 0, 1.0]))[::-1].astype(np.float32)[:, None, None]
        self._edge, self._radii, self._inside = self._mask_targets(rng)
        self._to_allowed, self._to_mask = (
            nearest_set(cells)[::-1].reshape(2, -1) for cells in (silhouette.allowed, silhouette.mask)
        )
        self._cover = self._hand_in_front().ravel()
        self._low, self._voxel, self._nearest = self._cloud_grid()

    def residuals(self, poses: TemplatePoses, count: int) -> dict[str, Residuals]:
        """Return the residuals for each of the cost's TERMS, on `count` points of each template."""
        points, spacings, few = poses.points(count), poses.spacings(count), FEWEST_TARGETS + count // POINTS_PER_TARGET
        seen = points[:2] * (self._silhouette.depth / np.maximum(points[2], NEAREST))
        places = np.c_[self.cloud[:, :few], self._grip.centres.T.astype(np.float32)]
        heights = self._heights(places, poses, points, spacings)
        return {
            "short": self._shortfall(self._edge[:, :few], self._radii[:few] + EDGE_SLACK * spacings, points, seen),
            "bare": self._shortfall(self._inside[:, : few // 3], POINT_RADIUS * spacings, points, seen),
            **self._overhang(points, seen),
            "off the cloud": self._off_cloud(points[..., :few]),
            "cloud left out": Residuals(*(values[..., :few] for values in heights)),
            **self._hand_residuals(Residuals(*(values[..., few:] for values in heights))),
        }

    def hidden(self, poses: TemplatePoses, count: int) -> Array:
        """Return the (B,) share of each template's points that project off the mask."""
        return 1 - self._silhouette.mask[self._silhouette.cells(np.moveaxis(poses.points(count), 0, -1))].mean(axis=1)

    def _shortfall(self, centres: Array, radii: Array, points: Array, seen: Array) -> Residuals:
        """Return how far each template falls short of discs in the picture, with (2, N) centres, in metres."""
        nearest = _nearest(centres, seen)
        offsets = _taken(seen, nearest) - centres[:, None]
        return self._across(offsets, radii, _taken(points, nearest))

    def _overhang(self, points: Array, seen: Array) -> dict[str, Residuals]:
        """Return the residuals of points that would show over the background, or in front of the hand."""
        cell, (rows, columns) = np.float32(self._silhouette.cell), self._silhouette.shape
        places = seen / cell + self._origin
        cells = (places[1].clip(0, rows - 1) + 0.5).astype(np.intp) * columns
        cells += (places[0].clip(0, columns - 1) + 0.5).astype(np.intp)
        over, off_mask = (
            self._across((places - nearest.take(cells, axis=1).astype(np.float32)) * cell, CELL_SLACK * cell, points)
            for nearest in (self._to_allowed, self._to_mask)
        )
        ahead = np.maximum(self._cover.take(cells) - points[2], 0)
        backwards = np.array([0, 0, -1], np.float32)[:, None, None]
        directions = np.where(ahead < off_mask.sizes, backwards, off_mask.directions)
        return {
            "over the background": over,
            "over the hand": Residuals(np.minimum(ahead, off_mask.sizes), points, directions),
        }

    def _across(self, offsets: Array, slack: Array | np.float32, points: Array) -> Residuals:
        """Return residuals for (2, B, N) offsets in the picture, in metres at the hand's depth, beyond `slack`."""
        distances, depths = np.sqrt(inner(offsets, offsets)) + TINY, np.maximum(points[2], NEAREST)
        sideways = offsets * (self._silhouette.depth / (distances * depths))
        directions = np.concatenate([sideways, -inner(sideways, points[:2])[None] / depths])
        return Residuals(np.maximum(distances - slack, 0), points, directions)

    def _off_cloud(self, points: Array) -> Residuals:
        last = np.array(self._nearest.shape[1:], np.float32)[:, None, None] - 1
        voxels = np.minimum(np.maximum((points - self._low[:, None, None]) / self._voxel, 0), last).astype(np.intp)
        offsets = points - self._nearest[:, voxels[0], voxels[1], voxels[2]]
        distances = np.sqrt(inner(offsets, offsets)) + TINY
        return Residuals(np.maximum(distances - self._voxel / 2, 0), points, offsets / distances)

    def _heights(self, places: Array, poses: TemplatePoses, points: Array, spacings: Array) -> Residuals:
        """Return the signed distances of (3, N) places from the templates, whose points stand for small discs."""
        count = points.shape[2]
        nearest = _nearest(places - self.middle[:, None], points - self.middle[:, None, None])
        feet, normals = _taken(points, nearest), _taken(poses.normals(count), nearest)
        thicknesses = library().thicknesses[poses.templates, :count].take(nearest)
        offsets = places[:, None] - feet
        heights = inner(offsets, normals)
        sideways = offsets - heights * normals
        sideways *= np.maximum(1 - POINT_RADIUS * spacings / (np.sqrt(inner(sideways, sideways)) + TINY), 0)
        behind = heights < -thicknesses / 2  # nearer to the wall's other side
        heights, normals = np.where(behind, -heights - thicknesses, heights), np.where(behind, -normals, normals)
        aside = np.sqrt(inner(sideways, sideways))
        clear = aside > np.maximum(-heights, 0)
        distances = np.hypot(np.maximum(heights, 0), aside) + TINY
        outward = np.where(clear, (np.maximum(heights, 0) * normals + sideways) / distances, normals)
        return Residuals(np.where(clear, distances, heights), feet, -outward)

    def _hand_residuals(self, spheres: Residuals) -> dict[str, Residuals]:
        gaps: Array = spheres.sizes - self._grip.radii.astype(np.float32)
        apart, pads = Residuals(np.maximum(gaps, 0), *spheres[1:]), self._grip.pads
        return {
            "in the hand": Residuals(np.minimum(gaps, 0), *spheres[1:]),
            "off the pads": Residuals(*(values[..., pads] for values in apart)),
            "off the fingertips": Residuals(*(values[..., pads[FINGERTIPS]] for values in apart)),
        }

    def _mask_targets(self, rng: np.random.Generator) -> tuple[Array, Array, Array]:
        """Return (2, N) centres and (N,) radii of discs that touch the mask from outside, and (2, M) places in it."""
        mask, cell = self._silhouette.mask, self._silhouette.cell
        edge = _farthest_points(np.argwhere(boundary(mask)), rng)
        slopes = np.array(np.gradient(ndimage.gaussian_filter(mask.astype(float), EDGE_BLUR)))
        outward = -unit(slopes[:, edge[:, 0], edge[:, 1]].T)
        centres, room = edge + REACH / cell * outward, ndimage.distance_transform_edt(~mask)
        free = ndimage.map_coordinates(room, centres.T, order=1, mode="nearest") * cell
        radii = np.where(free > DISC_ROOM * REACH, REACH, REACH / 4)  # a large disc does not fit in a notch
        centres = edge + (radii[:, None] / cell + 0.5) * outward
        places = (centres, _farthest_points(np.argwhere(mask), rng))
        centres, inside = (((each.T[::-1] - self._origin[:, 0]) * cell).astype(np.float32) for each in places)
        return centres, radii.astype(np.float32), inside

    def _hand_in_front(self) -> Array:
        """Return the map of the depth, in metres, behind which the object must be where the photo does not show it."""
        depths = self._silhouette.hand_depth
        nearest = nearest_set(~np.isinf(depths))
        return np.nan_to_num(depths[tuple(nearest)] * self._silhouette.in_picture, posinf=0).astype(np.float32)

    def _cloud_grid(self) -> tuple[Array, np.float32, Array]:
        """Return a grid's corner, its voxel size, and the (3, X, Y, Z) cloud point that is nearest to each voxel."""
        sides = np.ptp(self.cloud, axis=1)
        voxel = np.float32((1 + 2 * GRID_MARGIN) * sides.max() / VOXELS + TINY)
        low = self.cloud.min(axis=1) - GRID_MARGIN * sides.max()
        numbers = np.full(((sides + 2 * GRID_MARGIN * sides.max()) / voxel + 1).astype(int), -1)
        numbers[tuple(((self.cloud - low[:, None]) / voxel).astype(int))] = np.arange(self.cloud.shape[1])
        nearest = nearest_set(numbers >= 0)
        return low, voxel, self.cloud[:, numbers[tuple(nearest)]]


def _farthest_points(cells: Array, rng: np.random.Generator, count: int = 160) -> Array:
    """Return (count, 2) of the (N, 2) cells by farthest point sampling."""
    cells = rng.permutation(cells)[:CANDIDATE_CELLS]
    chosen, gaps = [], np.full(len(cells), np.inf)
    for _ in range(count):
        chosen.append(cells[gaps.argmax()])
        gaps = np.minimum(gaps, ((cells - chosen[-1]) ** 2).sum(axis=1))
    return np.array(chosen)


def _nearest(places: Array, points: Array) -> Array:
    """Return the (B, N) flat indices of the (D, B, P) points that are nearest to (D, N) places."""
    _, batch, count = points.shape
    flat = points.reshape(len(points), -1)
    farness = np.r_[-2 * places, np.ones_like(places[:1])].T @ np.r_[flat, inner(flat, flat)[None]]
    return farness.reshape(-1, batch, count).argmin(axis=2).T + count * np.arange(batch)[:, None]


def _taken(vectors: Array, numbers: Array) -> Array:
    return vectors.reshape(len(vectors), -1).take(numbers, axis=1)
