"""Where the fitted hand and its forearm fall in a picture."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw
from scipy.spatial import ConvexHull

from ...arrays import Array, unit
from ...hand.model import bundled_hand
from ..camera import Camera
from ..hands.landmarks import hand_vertices
from ..observation import HAND_LENGTH, SeenHand

WRIST, THUMB_BASE, THUMB_KNUCKLE, KNUCKLES = 0, 1, 2, [5, 9, 13, 17]  # among the landmarks
FINGERS = [2, 3, 4, *range(5, 21)]
# The forearm's direction is not known, so it is a fan from the wrist: (along, across) in hand lengths.
FOREARM = np.array([[-0.05, -0.2], [-0.05, 0.2], [4, 2.6], [4, -2.6]])
BONE_WEIGHT = 0.3  # the skinning weight above which a vertex belongs to a bone's polygon


@dataclass(frozen=True, eq=False)
class HandOutline:
    """The hand's bones and forearm as convex polygons, each (N, 2) in pixels or cells."""

    bones: list[Array]
    forearm: Array
    landmarks: Array  # (21, 2)
    length: float  # of the flat hand, at this distance

    def placed(self, origin: Array, cell_size: Array) -> HandOutline:
        """Return the outline in the cells of a grid over the picture."""
        forearm, landmarks, *bones = (
            (part - origin) / cell_size for part in (self.forearm, self.landmarks, *self.bones)
        )
        return HandOutline(bones, forearm, landmarks, self.length / float(np.sqrt(cell_size.prod())))


def outline_of(hand: SeenHand, camera: Camera) -> HandOutline:
    model = bundled_hand(hand.side)
    vertices = hand_vertices(hand.side, hand.posture)
    pixels = camera.project(vertices)
    length = camera.focal * HAND_LENGTH / vertices[:, 2].mean()
    wrist = hand.landmarks[WRIST]
    along = unit(wrist - hand.landmarks[KNUCKLES].mean(axis=0))
    forearm = wrist + length * FOREARM @ [along, [-along[1], along[0]]]
    return HandOutline(
        [hull(pixels[weights > BONE_WEIGHT]) for weights in model.weights.T], forearm, hand.landmarks, length
    )


def hull(points: Array) -> Array:
    return points[ConvexHull(points, qhull_options="QJ").vertices]


def filled(polygons: list[Array], shape: tuple[int, ...]) -> Array:
    """Return the (H, W) mask of the polygons' union."""
    image = Image.new("1", (shape[1], shape[0]))
    for polygon in polygons:
        ImageDraw.Draw(image).polygon(polygon.ravel().tolist(), fill=1)
    return np.array(image)
