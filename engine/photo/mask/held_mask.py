"""Finding the mask of the visible part of what a hand holds."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import binary_propagation

from ...arrays import Array
from ...errors import HandfulError
from ...files import PathLike
from ..observation import Photo, SeenHand
from ..request import Box, Click
from .cleanup import SURE, apply_clicks, cleaned_logits
from .cutout import CutOut
from .hand_region import find_hand_region
from .hints import Hints, hints_of
from .outline import FINGERS, HandOutline, outline_of
from .scorer import MaskScorer, touch
from .search import search
from .segmenter import GRID, Segmenter, segmenter_of
from .view import CELLS, SamMask, SamView, at, interior_points, square_round
from .weights import find_weights, require_weights

SURROUNDINGS = 1.5  # in hand lengths, each way from the fingers
MARGIN = 1.36  # the view's side, to that of the hand and the box
BACKDROP = np.array([110, 160, 170], np.uint8)  # behind a cut-out: unlike skin, and unlike most things
LEAST_KEPT = 0.7  # the share of a cut mask that its extension must include
RATING_POWER = 0.5  # how much a mask's rating counts in its score, against 1 for the fingers' touch


class EmptyHand(HandfulError):
    """Nothing was found in this hand, though another may hold something."""

    @classmethod
    def despite(cls, box: Box | None, clicks: Sequence[Click]) -> EmptyHand:
        """Return the error whose advice is what the user has not tried yet."""
        if box is not None:
            return cls("Nothing in the box seems to be held by the hand, so click on the object, or give a mask.")
        if any(on_object for _, _, on_object in clicks):
            return cls("Nothing was found at the clicks, so draw a box around the object, or give a mask.")
        return cls(
            "The hand seems to be empty, so if it holds something, draw a box around that, click on it, or give a mask."
        )


@dataclass(frozen=True, eq=False)
class HeldMask:
    mask: Array  # (H, W) bool
    score: float  # from 0 to 1, for comparing hands: how surely this one holds it
    hiding: float = 0.0  # the share of the hand that SAM's proposal covers
    clear_of_palm: float = 1.0  # the share of the outline of the wrist and the knuckles that it keeps away from


def object_mask(
    photo: Photo,
    hand: SeenHand,
    weights: PathLike | None = None,
    box: Box | None = None,
    clicks: Sequence[Click] = (),
) -> HeldMask:
    """Return the mask of what the hand holds, or raise EmptyHand.

    `box` and `clicks` are in the photo's pixels. `weights` is SAM's file or folder, if not the cache's.
    """
    hints = hints_of(box, clicks, photo.camera)
    outline = outline_of(hand, photo.camera)
    cut_out = None if photo.alpha is None else CutOut(photo.alpha, outline)
    if cut_out and cut_out.shows:
        held = _of_cut_out(cut_out, photo, outline, weights, hints)
    else:
        held = _segmented(photo, outline, weights, hints)
    if not held.mask.any():
        raise EmptyHand.despite(box, clicks)
    return held


def _of_cut_out(
    cut_out: CutOut, photo: Photo, outline: HandOutline, weights: PathLike | None, hints: Hints
) -> HeldMask:
    """Return the mask for a photo with alpha. SAM parts hand from object if it is here, and colour if it is not."""
    if len(hints.points) or (cut_out.shows == "both" and find_weights(weights)):
        if cut_out.shows == "both":
            photo = replace(photo, pixels=np.where(cut_out.alpha[..., None], photo.pixels, BACKDROP))
        held = _segmented(photo, outline, weights, hints)
        if held.mask.any() or len(hints.points):
            return replace(held, mask=held.mask & cut_out.alpha if cut_out.shows == "both" else held.mask)
    mask = cut_out.alpha if cut_out.shows == "object" else cut_out.without_hand(photo.pixels)
    mask = mask if hints.box is None else pieces_in_box(mask, hints.box)
    return HeldMask(mask, touch(mask, outline))


def _segmented(photo: Photo, outline: HandOutline, weights: PathLike | None, hints: Hints) -> HeldMask:
    segmenter, (box, points, belongs) = segmenter_of(require_weights(weights)), hints
    view = SamView(segmenter, photo, _framing(outline, box))
    scorer = MaskScorer(view, find_hand_region(view, outline), None if box is None else view.to_cells(box))
    best = search(scorer)
    rating = 1.0 if belongs.any() else scorer.rating(best) if best else 0.0
    cues = (scorer.hiding(best), scorer.clear_of_palm(best)) if best else ()
    logits = cleaned_logits(scorer, best) if best else np.full((GRID, GRID), -SURE)
    if view.cuts(logits > 0) or not view.shows(points):
        scorer, logits = _widened(segmenter, photo, outline, view, logits)
    mask = scorer.view.photo_mask(apply_clicks(scorer, logits, scorer.view.to_cells(points), belongs))
    for (column, row), wanted in zip(points.astype(int), belongs):
        mask[row, column] = wanted
    return HeldMask(mask, touch(mask, outline) * float(rating) ** RATING_POWER, *cues)


def _framing(outline: HandOutline, box: Array | None) -> Array:
    if box is None:
        return outline.landmarks[FINGERS].mean(axis=0) + np.array([[-1], [1]]) * SURROUNDINGS * outline.length
    return square_round(np.concatenate([box, *outline.bones]), MARGIN)


def _widened(
    segmenter: Segmenter, photo: Photo, outline: HandOutline, narrow: SamView, logits: Array
) -> tuple[MaskScorer, Array]:
    """Return a scorer and the mask's logits for a view of the whole photo, extended if the narrow view cut it."""
    view = SamView(segmenter, photo, np.array([[0, 0], narrow.photo_size]))
    scorer = MaskScorer(view, find_hand_region(view, outline), None)
    cells = narrow.to_cells(view.to_pixels(CELLS))
    known = SamMask(np.where(((cells >= 0) & (cells < GRID)).all(axis=-1), at(logits, cells), -SURE), 1.0)
    if not known.area or not narrow.cuts(logits > 0):
        return scorer, known.logits
    options = view.candidates(interior_points(known.mask, 3), scorer.hand.points)
    longer = max(
        (each for each in options if known.share_in(each.mask) > LEAST_KEPT), key=scorer.plausibility, default=known
    )
    return scorer, cleaned_logits(scorer, longer)


def pieces_in_box(mask: Array, box: Array) -> Array:
    """Return every connected piece of a mask that reaches into a (2, 2) box, whole, since boxes are rough."""
    (left, top), (right, bottom) = box.astype(int)
    boxed = np.zeros_like(mask)
    boxed[top:bottom, left:right] = True
    return binary_propagation(mask & boxed, mask=mask)
