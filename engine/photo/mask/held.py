"""The visible part of what a hand holds."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import binary_propagation

from ...arrays import Array
from ...errors import HandfulError
from ...files import PathLike
from ..observation import Photo, SeenHand
from .cutout import CutOut
from .hints import Box, Click, Hints, hints_of
from .judging import Judge, touch
from .limb import find_limb
from .outline import FINGERS, Outline, outline_of
from .search import search
from .segmenter import GRID, Segmenter, segmenter_of
from .tidying import SURE, clicked, tidied
from .view import CELLS, Segment, View, anchors, at, square_round
from .weights import find_weights, require_weights

SURROUNDINGS = 1.5  # in hand lengths, each way from the fingers
MARGIN = 1.36  # the view's side, to that of the hand and the box
BACKDROP = np.array([110, 160, 170], np.uint8)  # behind a cut-out: unlike skin, and unlike most things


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
    """`box` and `clicks` are in the photo's pixels. `weights` is SAM's file or folder, if not the cache's."""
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


def _of_cut_out(cut_out: CutOut, photo: Photo, outline: Outline, weights: PathLike | None, hints: Hints) -> HeldMask:
    """SAM is better than colour at parting a hand from its object, so it is used if it is here. Clicks need it."""
    if len(hints.points) or (cut_out.shows == "both" and find_weights(weights)):
        if cut_out.shows == "both":
            photo = replace(photo, pixels=np.where(cut_out.alpha[..., None], photo.pixels, BACKDROP))
        held = _segmented(photo, outline, weights, hints)
        if held.mask.any() or len(hints.points):
            return replace(held, mask=held.mask & cut_out.alpha if cut_out.shows == "both" else held.mask)
    mask = cut_out.alpha if cut_out.shows == "object" else cut_out.without_hand(photo.pixels)
    mask = mask if hints.box is None else pieces_in_box(mask, hints.box)
    return HeldMask(mask, touch(mask, outline))


def _segmented(photo: Photo, outline: Outline, weights: PathLike | None, hints: Hints) -> HeldMask:
    segmenter, (box, points, belongs) = segmenter_of(require_weights(weights)), hints
    view = View(segmenter, photo, _framing(outline, box))
    judge = Judge(view, find_limb(view, outline), None if box is None else view.to_cells(box))
    best = search(judge)
    rating = 1.0 if belongs.any() else judge.rating(best) if best else 0.0
    cues = (judge.hiding(best), judge.clear_of_palm(best)) if best else ()
    logits = tidied(judge, best) if best else np.full((GRID, GRID), -SURE)
    if view.cuts(logits > 0) or not view.shows(points):
        judge, logits = _widened(segmenter, photo, outline, view, logits)
    mask = judge.view.photo_mask(clicked(judge, logits, judge.view.to_cells(points), belongs))
    for (column, row), wanted in zip(points.astype(int), belongs):
        mask[row, column] = wanted
    return HeldMask(mask, touch(mask, outline) * float(rating) ** 0.5, *cues)


def _framing(outline: Outline, box: Array | None) -> Array:
    if box is None:
        return outline.landmarks[FINGERS].mean(axis=0) + np.array([[-1], [1]]) * SURROUNDINGS * outline.length
    return square_round(np.concatenate([box, *outline.bones]), MARGIN)


def _widened(segmenter: Segmenter, photo: Photo, outline: Outline, narrow: View, logits: Array) -> tuple[Judge, Array]:
    """The same mask in a view of the whole photo, and followed to its end if the narrow view cut it."""
    view = View(segmenter, photo, np.array([[0, 0], narrow.photo_size]))
    judge = Judge(view, find_limb(view, outline), None)
    cells = narrow.to_cells(view.to_pixels(CELLS))
    known = Segment(np.where(((cells >= 0) & (cells < GRID)).all(axis=-1), at(logits, cells), -SURE), 1.0)
    if not known.area or not narrow.cuts(logits > 0):
        return judge, known.logits
    options = view.segments(anchors(known.mask, 3), judge.limb.points)
    longer = max((each for each in options if known.share_in(each.mask) > 0.7), key=judge.sound, default=known)
    return judge, tidied(judge, longer)


def pieces_in_box(mask: Array, box: Array) -> Array:
    """Boxes are rough, so this keeps every piece that reaches into it."""
    (left, top), (right, bottom) = box.astype(int)
    boxed = np.zeros_like(mask)
    boxed[top:bottom, left:right] = True
    return binary_propagation(mask & boxed, mask=mask)
