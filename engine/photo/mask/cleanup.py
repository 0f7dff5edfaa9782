"""Cleaning up SAM's mask: skin and specks are removed, pinholes filled, and the user's clicks applied."""

from __future__ import annotations

import numpy as np
from scipy.ndimage import binary_dilation, binary_opening, binary_propagation, gaussian_filter, label

from ...arrays import Array, length
from .scorer import PADS, MaskScorer
from .view import CELLS, SamMask, at, interior_points, without_specks

SURE = 4.0  # the logit of a cell that is certainly in the mask
BRUSH = 2.5  # in cells: what a click marks where SAM sees nothing that suits
UNSURE = 1.5  # weaker logits are smoothed, since they fray the outline
SPECK = 0.15  # of the largest piece's area: a smaller piece is dropped
SPECK_BY_HAND = 0.005  # or this, beside the hand, where fingers cut the object up
SPECK_AFTER_CLICK = 0.02  # or this, after a click has removed something
SKIN = 0.3  # the likeness that is enough for a fingertip
PAD_RADIUS = 2  # cells round a pad's landmark in which its skin is sought
MOST_FINGERS = 0.3  # if more of the mask near the hand looks like fingers, the object is skin-coloured
REMOVAL_BASE = 1.5  # less the share of the mask that a click removes, so that small removals win
MOST_HAND = 0.5  # in the hand's map, from 0 to 1: a pinhole with this much is a finger, and stays open


def cleaned_logits(scorer: MaskScorer, candidate: SamMask) -> Array:
    """Return a mask's (GRID, GRID) logits, smoothed and without skin, specks or pinholes."""
    logits = np.minimum(candidate.logits, candidate.logits - scorer.hand.seen.logits)
    logits = np.where(_stray_fingers(scorer, logits > 0), -SURE, logits)
    unsure = gaussian_filter(np.abs(logits), 1) < UNSURE
    logits = np.where(unsure, gaussian_filter(logits, 1), logits)
    mask = logits > 0
    by_hand = binary_propagation(scorer.beside_hand & without_specks(mask, SPECK_BY_HAND), mask=mask)
    kept = without_specks(mask, SPECK) | by_hand
    labels, _ = label(~mask)
    pinholes = ~mask & (np.bincount(labels.ravel()) < scorer.smallest / 2)[labels] & (scorer.hand_map < MOST_HAND)
    return np.select([pinholes, mask & ~kept], [SURE, -SURE], logits)


def _stray_fingers(scorer: MaskScorer, mask: Array) -> Array:
    """Return the cells of fingertips that show apart from the hand; none if the object has the skin's colour."""
    skin = binary_opening(scorer.hand.skin > SKIN)
    tips = np.zeros_like(mask)
    for pad in scorer.hand.outline.landmarks[PADS]:
        tips |= length(CELLS - pad) < PAD_RADIUS
    fingers = binary_propagation(tips & skin, mask=skin)
    within_reach = mask & scorer.span
    return fingers & ((fingers & within_reach).sum() < MOST_FINGERS * within_reach.sum())


def apply_clicks(scorer: MaskScorer, logits: Array, points: Array, belongs: Array) -> Array:
    """Return the logits after each click that they disagree with has added or removed the thing under it."""
    for point, wanted in zip(points, belongs):
        if (at(logits, point) > 0) == wanted:
            continue
        patch = _patch(scorer, logits > 0, point, wanted, points[belongs != wanted])
        logits = np.maximum(logits, patch) if wanted else np.where(binary_dilation(patch > 0), -SURE, logits)
        if not wanted:
            logits = np.where(without_specks(logits > 0, SPECK_AFTER_CLICK), logits, np.minimum(logits, -1))
    return logits


def _patch(scorer: MaskScorer, mask: Array, point: Array, wanted: bool, contrary: Array) -> Array:
    """Return the logits of what lies under a click and under none of the `contrary` clicks."""
    options = scorer.view.candidates([point])
    options += scorer.view.candidates(
        [point], [*contrary, *(scorer.hand.points if wanted else interior_points(mask, 1))]
    )
    suitable = [each for each in options if at(each.mask, point) and not at(each.mask, contrary).any()]

    def worth(candidate: SamMask) -> float:
        if wanted:
            return candidate.quality * scorer.not_scene(candidate) * (1 - scorer.hand.seen.share_in(candidate.mask))
        return candidate.quality * (REMOVAL_BASE - candidate.mask[mask].mean())

    return max(suitable, key=worth).logits if suitable else BRUSH - length(CELLS - point)
