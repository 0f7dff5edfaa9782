"""The last touches to SAM's mask: skin and specks out, pinholes shut, and the user's clicks obeyed."""

from __future__ import annotations

import numpy as np
from scipy.ndimage import binary_dilation, binary_opening, binary_propagation, gaussian_filter, label

from ...arrays import Array, length
from .judging import PADS, Judge
from .view import CELLS, Segment, anchors, at, without_specks

SURE = 4.0  # a logit
BRUSH = 2.5  # in cells: what a click marks where SAM sees nothing that suits


def tidied(judge: Judge, segment: Segment) -> Array:
    """(GRID, GRID) logits."""
    logits = np.minimum(segment.logits, segment.logits - judge.limb.seen.logits)
    logits = np.where(_stray_fingers(judge, logits > 0), -SURE, logits)
    unsure = gaussian_filter(np.abs(logits), 1) < 1.5
    logits = np.where(unsure, gaussian_filter(logits, 1), logits)
    mask = logits > 0
    kept = without_specks(mask, 0.15) | binary_propagation(judge.beside_hand & without_specks(mask, 0.005), mask=mask)
    labels, _ = label(~mask)
    pinholes = ~mask & (np.bincount(labels.ravel()) < judge.smallest / 2)[labels] & (judge.flesh < 0.5)
    return np.select([pinholes, mask & ~kept], [SURE, -SURE], logits)


def _stray_fingers(judge: Judge, mask: Array) -> Array:
    """Fingertips that come round the object, apart from the hand. Colour finds them, unless the object has it too."""
    skin = binary_opening(judge.limb.skin > 0.3)
    tips = np.zeros_like(mask)
    for pad in judge.limb.outline.landmarks[PADS]:
        tips |= length(CELLS - pad) < 2
    fingers = binary_propagation(tips & skin, mask=skin)
    within_reach = mask & judge.span
    return fingers & ((fingers & within_reach).sum() < 0.3 * within_reach.sum())


def clicked(judge: Judge, logits: Array, points: Array, belongs: Array) -> Array:
    """Each click that the mask disagrees with adds or takes away the thing under it."""
    for point, wanted in zip(points, belongs):
        if (at(logits, point) > 0) == wanted:
            continue
        patch = _patch(judge, logits > 0, point, wanted, points[belongs != wanted])
        logits = np.maximum(logits, patch) if wanted else np.where(binary_dilation(patch > 0), -SURE, logits)
        logits = logits if wanted else np.where(without_specks(logits > 0, 0.02), logits, np.minimum(logits, -1))
    return logits


def _patch(judge: Judge, mask: Array, point: Array, wanted: bool, contrary: Array) -> Array:
    """The logits of what lies under a click, and under none of the opposite kind."""
    options = judge.view.segments([point])
    options += judge.view.segments([point], [*contrary, *(judge.limb.points if wanted else anchors(mask, 1))])
    suitable = [each for each in options if at(each.mask, point) and not at(each.mask, contrary).any()]

    def worth(segment: Segment) -> float:
        if wanted:
            return segment.quality * judge.not_scene(segment) * (1 - judge.limb.seen.share_in(segment.mask))
        return segment.quality * (1.5 - segment.mask[mask].mean())

    return max(suitable, key=worth).logits if suitable else BRUSH - length(CELLS - point)
