"""EXIF's orientations, and telling which way up a mask was drawn."""

from __future__ import annotations

from itertools import product

import numpy as np
from scipy.ndimage import gaussian_filter

from ...arrays import Array
from ...runtime.offload import runs_networks
from ..hands import find_hands
from ..observation import Photo
from .outline import outline_of
from .scorer import touch

# For each of EXIF's orientations: the anticlockwise quarter turns that make the stored pixels upright, and whether
# they are mirrored from left to right first.
ORIENTATIONS = {
    1: (0, False),
    2: (0, True),
    3: (2, False),
    4: (2, True),
    5: (1, True),
    6: (3, False),
    7: (3, True),
    8: (1, False),
}
SIDE = 400  # pixels, roughly, at which edges are compared
BLUR = 1.5  # pixels at that size, by which a mask's outline may miss the photo's
SAME_MASK = 0.9  # the intersection over union at which the choice no longer matters
# Set on real photos, turned and mirrored, so that neither exact masks nor rough ones were taken the wrong way up.
EDGE_LEAD = 1.25  # how many times stronger the edges along one outline must be than those along the other
EDGE_PEAK, SHIFT = 1.3, 6  # and than those along itself, shifted by these pixels: a rough outline meets edges by chance
TOUCH_LEAD = 0.35  # how much better the fingers must touch one mask than the other, on a scale from 0 to 1


def upright(stored: Array, orientation: int) -> Array:
    turns, mirrored = ORIENTATIONS[orientation]
    return np.rot90(stored[:, ::-1] if mirrored else stored, turns)


def as_stored(shown: Array, orientation: int) -> Array:
    turns, mirrored = ORIENTATIONS[orientation]
    return np.rot90(shown, -turns)[:, :: -1 if mirrored else 1]


def better_fit(masks: list[Array], photo: Photo) -> Array | None:
    """Return whichever of two (H, W) masks follows the photo's edges, or else lies in its hand. None if unclear."""
    if np.count_nonzero(masks[0] & masks[1]) >= SAME_MASK * np.count_nonzero(masks[0] | masks[1]):
        return masks[0]
    step = max(max(photo.pixels.shape) // SIDE, 1)
    slopes, small = _slopes(photo.pixels[::step, ::step]), [mask[::step, ::step] for mask in masks]
    edges = [_edge_strength(mask, slopes) for mask in small]
    best = int(np.argmax(edges))
    beside = [
        _edge_strength(np.roll(small[best], shift, (0, 1)), slopes) for shift in product((-SHIFT, SHIFT), repeat=2)
    ]
    if edges[best] > max(EDGE_LEAD * min(edges), EDGE_PEAK * float(np.mean(beside))):
        return masks[best]
    touches = _touches(masks, photo)
    return masks[int(np.argmax(touches))] if np.ptp(touches) > TOUCH_LEAD else None


@runs_networks
def _touches(masks: list[Array], photo: Photo) -> list[float]:
    outlines = [outline_of(hand, photo.camera) for hand in find_hands(photo)]
    return [max((touch(mask, outline) for outline in outlines), default=0.0) for mask in masks]


def _edge_strength(mask: Array, slopes: Array) -> float:
    """Return how steeply the photo changes across the mask's outline. The root keeps one strong edge from deciding."""
    across = _slopes(mask[..., None])
    weights = np.linalg.norm(across, axis=0)
    steepness = np.linalg.norm((slopes * across).sum(axis=0), axis=-1, keepdims=True)
    return float(np.sqrt(steepness * weights).sum() / max(weights.sum(), 1e-9))


def _slopes(pixels: Array) -> Array:
    """Return the (2, H, W, C) gradients, down and across, of a blurred (H, W, C) picture."""
    return np.array(np.gradient(gaussian_filter(pixels.astype(np.float32), (BLUR, BLUR, 0)), axis=(0, 1)))
