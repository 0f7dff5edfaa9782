"""Checking a mask that the user gave against their other marks and the hand."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ...arrays import Array
from ...errors import HandfulError
from ...files import PathLike
from ..observation import Photo, SeenHand
from ..request import Box, Click
from .cutout import CutOut
from .held_mask import EmptyHand, object_mask, pieces_in_box
from .hints import hints_of
from .outline import outline_of


def with_marks(mask: Array, photo: Photo, box: Box | None, clicks: Sequence[Click]) -> Array:
    """Return the mask's pieces that reach into the box, if there is one. Clicks must agree with what is left."""
    corners, points, belongs = hints_of(box, clicks, photo.camera)
    mask = mask if corners is None else pieces_in_box(mask, corners)
    if not mask.any():
        raise HandfulError("The mask marks nothing inside the box, so leave out whichever is wrong.")
    columns, rows = points.astype(int).T
    if (mask[rows, columns] != belongs).any():
        raise HandfulError("A click contradicts the mask, so leave out the click or paint the mask again.")
    return mask


def without_hand(mask: Array, photo: Photo, hand: SeenHand, weights: PathLike | None) -> Array:
    """Return the mask itself, unless it takes in the hand too, as a tool that removes backgrounds leaves it."""
    cut_out = CutOut(mask, outline_of(hand, photo.camera))
    if not cut_out.covers_hand:
        return mask
    if cut_out.shows is None:
        raise HandfulError("The mask covers the hand and all around it, so make only the object white.")
    try:
        return object_mask(replace(photo, alpha=mask), hand, weights).mask
    except EmptyHand as error:
        raise HandfulError("The mask seems to cover only the hand, so make the object white instead.") from error
