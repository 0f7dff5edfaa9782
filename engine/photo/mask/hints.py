"""Checking the user's box and clicks."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...arrays import Array
from ...errors import HandfulError
from ..camera import Camera
from ..request import Box, Click
from .view import corners_of

SMALLEST_BOX = 4  # pixels


class Hints(NamedTuple):
    box: Array | None  # (2, 2) corners
    points: Array  # (N, 2)
    belongs: Array  # (N,) bool


def hints_of(box: Box | None, clicks: Sequence[Click], camera: Camera) -> Hints:
    return Hints(_corners(box, camera), *_split(clicks, camera))


def _corners(box: Box | None, camera: Camera) -> Array | None:
    """Return the box's (2, 2) least and greatest corners, clipped to the photo, however it was dragged."""
    if box is None:
        return None
    if np.shape(box) != (4,) or not np.isfinite(box).all():
        raise HandfulError("Give the box as four numbers: left, top, right and bottom, in pixels.")
    corners = corners_of(np.reshape(box, (2, 2))).clip(0, [camera.width, camera.height]).astype(float)
    if np.ptp(corners, axis=0).min() < SMALLEST_BOX:
        raise HandfulError("The box is outside the photo or too thin, so draw it round the object.")
    return corners


def _split(clicks: Sequence[Click], camera: Camera) -> tuple[Array, Array]:
    """Return the clicks' (N, 2) pixels, and (N,) whether each is on the object."""
    rows = np.array(clicks, float).reshape(-1, 3)
    if not ((rows[:, :2] >= 0) & (rows[:, :2] < [camera.width, camera.height])).all():
        raise HandfulError("A click is outside the photo, so take it back and click on the object.")
    return rows[:, :2], rows[:, 2] > 0
