"""A photo with what was found in it drawn on top. Pictures are (H, W, 3) uint8, top row first."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw
from scipy.ndimage import binary_dilation

from ...engine.arrays import Array
from ...engine.photo.observation import SeenHand
from ...engine.photo.request import PhotoRequest

ORANGE, WHITE, GREY, GREEN, RED = (255, 160, 40), (255, 255, 255), (150, 150, 150), (60, 220, 90), (240, 50, 50)
DIMMED = 0.45  # the brightness that is left to all but the object
LINE = 1 / 400  # of the longer side


def masked(pixels: Array, mask: Array) -> Array:
    """Return the photo with the mask outlined in orange, and all else dimmed."""
    shown = np.where(mask[..., None], pixels, (pixels * np.float32(DIMMED)).astype(np.uint8))
    shown[binary_dilation(mask, iterations=_line_width(pixels)) & ~mask] = ORANGE
    return shown


def with_marks(
    pixels: Array, request: PhotoRequest, shrink: float, hands: Sequence[SeenHand] = (), hand_number: int = 0
) -> Array:
    """Return the photo with the request's box and clicks, and the hands' bones. Several hands are numbered."""
    image, width = Image.fromarray(pixels), _line_width(pixels)
    pen = ImageDraw.Draw(image)
    for number, hand in enumerate(hands, 1):
        colour, wrist = WHITE if number == hand_number else GREY, hand.landmarks[0].tolist()
        for finger in hand.landmarks[1:].reshape(5, 8).tolist():
            pen.line([*wrist, *finger], colour, width)
        if len(hands) > 1:
            pen.text(wrist, str(number), colour, anchor="mm", font_size=20 * width, stroke_width=width, stroke_fill=0)
    if request.box:
        pen.rectangle([edge / shrink for edge in request.box], outline=WHITE, width=width)
    for across, down, inside in request.clicks:
        pen.circle((across / shrink, down / shrink), 4 * width, GREEN if inside else RED, WHITE, width)
    return np.asarray(image)


def _line_width(pixels: Array) -> int:
    return max(1, round(LINE * max(pixels.shape)))
