"""What the photo says of the object's outline, and bending a shape to agree with it."""

from __future__ import annotations

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage
from scipy.spatial import ConvexHull
from scipy.spatial.distance import cdist

from ...arrays import Array, length
from ...hand.model import bundled_hand
from ..grids import boundary, nearest_set
from ..hands.landmarks import hand_vertices
from ..observation import Observation, SeenHand

CELLS = 150  # along the map's longer side
ROOM = 0.035  # metres of map around the mask and the hand
HAND_ERROR = 0.006  # metres that the true hand may reach beyond the fitted one
NOTCH_REACH = 0.02  # metres: a notch in the mask that is this near to the fitted hand may be a finger
FOREARM_RADIUS, FOREARM_START, FOREARM_LENGTH = 0.035, 0.02, 0.25  # metres: what an arm may hide, from the wrist
NEAREST = 0.01  # metres: the least depth that anything is taken to have
WARP_FADE = 0.02  # the weight of staying put, so that a warp fades with the distance from the outline
HIDDEN_PULL = 0.15  # the weight of an outline that the photo does not show, against 1 for one that it does
LEAST_FILL = 0.42  # of the fullest cell: under a half, to keep lines that are thinner than a cell
HULL_INSET = 0.7  # cells by which the hull is shrunk, since it is taken of the dilated mask
FOREARM_DISCS = 16  # along the forearm, which together make its outline


class Silhouette:
    """Coarse maps of the picture around the hand and the object. Places on them are (row, column), in cells."""

    def __init__(self, observation: Observation) -> None:
        self.camera = camera = observation.camera
        hand = observation.hand
        model = bundled_hand(hand.side)
        vertices = hand_vertices(hand.side, hand.posture)
        self.depth = float(vertices[:, 2].mean())

        rows, columns = (np.flatnonzero(observation.mask.any(axis=axis)) for axis in (1, 0))
        pixels = np.r_[camera.project(vertices), [[columns[0], rows[0]], [columns[-1], rows[-1]]]]
        room = ROOM * camera.focal / self.depth
        self._corner, sides = pixels.min(axis=0) - room, np.ptp(pixels, axis=0) + 2 * room
        self._pixels_per_cell = sides.max() / CELLS
        self.cell = float(self._pixels_per_cell * self.depth / camera.focal)  # in metres, at the hand
        self.shape = tuple(np.ceil(sides[::-1] / self._pixels_per_cell).astype(int))

        self.mask = self._resampled(observation.mask)
        self.hand_depth = self._depth_map(vertices, model.faces)  # infinite where there is no hand
        to_hand = ndimage.distance_transform_edt(np.isinf(self.hand_depth) & ~self._forearm(hand)) * self.cell
        self.notches = self._hull() & (to_hand < NOTCH_REACH) & ~self.mask
        self.in_picture = self._resampled(np.ones_like(observation.mask))
        self.allowed = self.mask | self.notches | (to_hand < HAND_ERROR) | ~self.in_picture
        self._beyond, self._nearest_allowed = ndimage.distance_transform_edt(~self.allowed, return_indices=True)

    def places(self, points: Array) -> Array:
        """Return the (..., 2) places of (..., 3) points. Whole numbers are the centres of cells."""
        pixels = self.camera.project(np.maximum(points, [-np.inf, -np.inf, NEAREST]))
        return ((pixels - self._corner) / self._pixels_per_cell - 0.5)[..., ::-1]

    def points(self, places: Array, depths: Array) -> Array:
        return self.camera.rays((places[..., ::-1] + 0.5) * self._pixels_per_cell + self._corner) * depths[..., None]

    def cells(self, points: Array) -> tuple[Array, Array]:
        """Return the (rows, columns) index into a map for (..., 3) points. Those off the map get its edge."""
        cells = np.clip(np.rint(self.places(points)), 0, np.array(self.shape) - 1).astype(np.intp)
        return cells[..., 0], cells[..., 1]

    def beyond(self, points: Array) -> Array:
        """Return how far (..., 3) points stick out over the background, in metres."""
        return self._beyond[self.cells(points)] * self.cell

    def covered(self, points: Array, gap: float) -> Array:
        """Return the map of what a surface covers, from points that leave holes of a radius up to `gap` metres."""
        empty = np.ones(self.shape, bool)
        empty[self.cells(points)] = False
        radius = max(gap / self.cell, 1.0)
        return ndimage.distance_transform_edt(ndimage.distance_transform_edt(empty) <= radius) > radius

    def front(self, vertices: Array) -> Array:
        """Return the map of the depth of a fine mesh's near side, in metres, and infinite beside the mesh."""
        depths = np.full(self.shape, np.inf)
        np.minimum.at(depths, self.cells(vertices), vertices[:, 2])
        return ndimage.minimum_filter(depths, 3)

    def misfit(self, points: Array, gap: float) -> float:
        """Return the mean metres by which points stick out, plus those by which they fall short of the mask."""
        short = ndimage.distance_transform_edt(~self.covered(points, gap))[self.mask] * self.cell
        return float(self.beyond(points).mean() + short.mean())

    def bent(self, points: Array, gap: float, widths: tuple[float, ...]) -> Array:
        """Return points moved across the view until their outline fits, by a smooth warp of each width in metres.

        Both sides of a thin wall move alike, so a mesh does not come to cross itself.
        """
        for width in widths:
            starts, pulls, weights = self._pulls(self.covered(points, gap))
            sums = np.zeros((3, *self.shape))
            for layer, values in zip(sums, (*pulls.T, 1)):
                np.add.at(layer, tuple(starts.T), weights * values)
            sigma = max(width / self.cell, 1.0)
            sums = ndimage.gaussian_filter(sums, (0, sigma, sigma), mode="constant", truncate=3)
            warp = sums[:2] / (sums[2] + WARP_FADE / sigma)
            places = self.places(points)
            moves = np.stack([ndimage.map_coordinates(part, places.T, order=1, mode="nearest") for part in warp], 1)
            moves /= np.maximum(length(moves) / sigma, 1)[:, None]
            points = self.points(places + moves, points[:, 2])
        return points

    def _pulls(self, covered: Array) -> tuple[Array, Array, Array]:
        """Return (N, 2) cells of a shape's outline, their (N, 2) wanted moves in cells, and their (N,) weights."""
        outline = boundary(covered)
        inwards = self._nearest_allowed[:, outline].T - np.argwhere(outline)
        pinned = ndimage.binary_dilation(self.mask)[outline] | ~self.allowed[outline]
        bare = boundary(self.mask) & ~covered
        nearest = nearest_set(covered)[:, bare].T
        nearest = np.clip(nearest, 0, np.array(self.shape) - 1)
        short = np.zeros(self.shape, bool)
        short[tuple(nearest.T)] = True
        weights = np.r_[np.where(pinned, 1.0, HIDDEN_PULL) * ~short[outline], np.ones(len(nearest))]
        return np.r_[np.argwhere(outline), nearest], np.r_[inwards, np.argwhere(bare) - nearest], weights

    def _resampled(self, mask: Array) -> Array:
        """Return the map of a photo's (H, W) mask."""
        size = np.array(self.shape[::-1])
        extent = (*self._corner, *(self._corner + size * self._pixels_per_cell))
        picture = Image.fromarray(mask).convert("L")
        fine = picture.transform(tuple(3 * size), Image.Transform.EXTENT, extent, Image.Resampling.BILINEAR)
        shares = np.asarray(fine.reduce(3))
        return shares >= LEAST_FILL * shares.max()

    def _depth_map(self, vertices: Array, faces: Array) -> Array:
        corners = vertices[faces]
        facing = np.linalg.det(corners) < 0
        depths, triangles = corners[facing, :, 2].mean(axis=1), self.places(corners[facing])[..., ::-1] + 0.5
        picture = Image.new("F", self.shape[::-1], np.inf)
        draw = ImageDraw.Draw(picture)
        order = np.argsort(-depths)
        for triangle, depth in zip(triangles[order].reshape(-1, 6).tolist(), depths[order].tolist()):
            draw.polygon(triangle, fill=depth)
        return np.array(picture)

    def _forearm(self, hand: SeenHand) -> Array:
        along = hand.posture.rotation[0, :, 0] * bundled_hand(hand.side).handedness
        axis = hand.posture.position + np.linspace(FOREARM_START, FOREARM_LENGTH, FOREARM_DISCS)[:, None] * along
        apart = cdist(np.argwhere(np.ones(self.shape)), self.places(axis)) * self.cell * axis[:, 2] / self.depth
        return (apart < FOREARM_RADIUS)[:, axis[:, 2] > NEAREST].any(axis=1).reshape(self.shape)

    def _hull(self) -> Array:
        cells = np.argwhere(ndimage.binary_dilation(self.mask))
        planes = ConvexHull(cells).equations
        return (np.moveaxis(np.indices(self.shape), 0, -1) @ planes[:, :2].T + planes[:, 2]).max(axis=-1) < -HULL_INSET
