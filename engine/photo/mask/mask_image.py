"""Deciding which pixels mark the object, in a picture that the user gave as a mask."""

from __future__ import annotations

import numpy as np
from scipy.ndimage import binary_propagation, maximum_filter, minimum_filter

from ...arrays import Array
from ...errors import HandfulError

RIM = 0.02  # of each side: the band that tells the backdrop, wide enough that a stray line at the edge does not
CORNER = 0.1  # of each side: transparency that reaches no further in only rounds the corners or pads the picture
NOISE = 0.08  # of the contrast: how far JPEG's artefacts move a flat colour
LEAST_PLAIN_RIM = 0.4  # the share of the rim that has the backdrop's colour in any mask, and in few photos
MOST_DARK_RIM = 0.25  # a dark or transparent region that covers more of the rim may as well be the backdrop
OTHER_LABEL = 0.15  # of the contrast: how far a flat colour lies from another to be a label of its own
LEAST_LABEL = 0.1  # the share of what is marked that a label covers; less is a slip of the brush
SAME_COLOUR = 20  # of 255: the median difference between a cut-out, saved as a small JPEG, and its photo
MOST_UNSEEN = 0.15  # of a cut-out's area: how much may be lost against its backdrop
WHITE = 250  # of 255


def marked_by_alpha(alpha: Array, name: str) -> Array | None:
    """Return (H, W) bool from (H, W) bytes, or None if the alpha channel marks nothing."""
    opaque = alpha > (int(alpha.min()) + int(alpha.max())) / 2
    if not opaque.any() or (np.mean(_rim(opaque)) > 0.5 and _inside(opaque, CORNER).all()):
        return None
    if np.mean(_rim(opaque)) <= 0.5:
        return opaque
    return _unless_in_doubt(~opaque, name, "opaque or the transparent")


def marked_by_colour(colours: Array, name: str, photos: list[Array]) -> Array:
    """Return (H, W) bool: what differs from the backdrop in (H, W, 3) bytes.

    `photos` are the photo at the same size, each way that it may lie, by which a cut-out is known.
    """
    rim = _rim(colours)
    backdrop = rim[np.argsort(rim.sum(axis=1))[len(rim) // 2]]
    difference = _difference(colours, backdrop)
    contrast = difference.max()
    is_photo = any(_difference(rim, _rim(photo)).mean() < _rim(difference).mean() / 2 for photo in photos)
    if is_photo or np.mean(_rim(difference) <= NOISE * contrast) < LEAST_PLAIN_RIM:
        raise HandfulError(f"{name} has no plain backdrop, so make the object white and all the rest black.")
    marked, touched = difference > contrast / 2, difference > NOISE * contrast
    if not marked.any():
        return marked
    if len(labels := _labels(colours, touched, contrast)) == 1:
        is_darker = labels[0].sum() < backdrop.sum()
        marked = difference > _difference(labels[0], backdrop) / 2
        return _unless_in_doubt(marked, name, "light or the dark") if is_darker else marked
    for photo in photos:
        if np.median(_difference(colours[touched], photo[touched])) < SAME_COLOUR:
            unseen = ~touched & (_difference(photo, backdrop) <= NOISE * contrast)
            return _cut_out(touched, unseen, name)
    if not len(labels):  # soft or speckled all over
        return marked
    if backdrop.max() > 255 - WHITE or labels.min(axis=1).max() < WHITE:
        raise HandfulError(
            f"{name} marks regions in {len(labels)} colours, and any may be the object, so make only the object white "
            "and the rest black."
        )
    others = labels[labels.min(axis=1) < WHITE]
    return colours.min(axis=2) > (WHITE + int(others.min(axis=1).max(initial=0))) / 2


def _cut_out(seen: Array, unseen: Array, name: str) -> Array:
    """Return `seen`, or refuse if much of `unseen`, where the photo has the backdrop's colour, may be object too."""
    if np.count_nonzero(binary_propagation(seen, mask=seen | unseen) & unseen) > MOST_UNSEEN * np.count_nonzero(seen):
        raise HandfulError(
            f"{name} is cut out onto a colour that the object may have too, so give it a transparent backdrop."
        )
    return seen


def _labels(colours: Array, region: Array, contrast: int) -> Array:
    """Return (N, 3): the distinct flat colours that each fill a fair share of the region, the commonest first."""
    even = (maximum_filter(colours, (3, 3, 1)) == minimum_filter(colours, (3, 3, 1))).all(axis=2)
    codes, counts = np.unique(colours[even & region] @ np.array([1 << 16, 1 << 8, 1]), return_counts=True)
    labels: list[Array] = []
    for index in np.argsort(-counts)[: np.count_nonzero(counts > LEAST_LABEL * region.sum())]:
        colour = codes[index] >> np.array([16, 8, 0]) & 255
        if all(_difference(colour, label) > OTHER_LABEL * contrast for label in labels):
            labels.append(colour)
    return np.reshape(labels, (-1, 3))


def _unless_in_doubt(marked: Array, name: str, either: str) -> Array:
    if np.mean(_rim(marked)) > MOST_DARK_RIM:
        raise HandfulError(
            f"In {name} the {either} part may be the object, since both run along its edges, so give a box instead."
        )
    return marked


def _difference(colours: Array, other: Array) -> Array:
    return np.abs(colours.astype(np.int16) - other).max(axis=-1)


def _inside(pixels: Array, share: float) -> Array:
    down, across = (max(round(share * side), 1) for side in pixels.shape[:2])
    return pixels[down:-down, across:-across]


def _rim(pixels: Array) -> Array:
    rim = np.ones(pixels.shape[:2], bool)
    _inside(rim, RIM)[:] = False
    return pixels[rim]
