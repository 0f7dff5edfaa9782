"""What can be seen of the hand and its arm, which is never part of the object."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.ndimage import binary_erosion, distance_transform_edt

from ...arrays import Array, length
from .colour import likeness
from .outline import KNUCKLES, THUMB_BASE, THUMB_KNUCKLE, WRIST, Outline, filled
from .view import CELLS, Segment, View, anchors, corners_of

FIT_ERROR = 0.06  # in hand lengths: how far real skin may lie outside the fitted hand
HEEL = 0.2  # in hand lengths round the thumb's base, which an object seldom hides


@dataclass(frozen=True, eq=False)
class Limb:
    """All are (GRID, GRID), in the cells of a view."""

    outline: Outline
    fitted: Array  # the fitted hand's silhouette, hidden parts and all
    forearm: Array  # where the arm may be
    seen: Segment  # the hand, by SAM
    skin: Array  # from 0 to 1: near the fitted hand, and of its colour

    @cached_property
    def points(self) -> list[Array]:
        """To tell SAM what to leave out."""
        return anchors(self.seen.mask & self.fitted, 1)


def find_limb(view: View, outline: Outline) -> Limb:
    """The object may hide any landmark, so colour decides which of them are prompts for the hand."""
    outline = outline.placed(view.corners[0], view.cell_size)
    fitted, forearm = filled(outline.bones, view.colours.shape), filled([outline.forearm], view.colours.shape)
    near = distance_transform_edt(~fitted) < FIT_ERROR * outline.length
    astray = ~near & ~forearm
    marks = outline.landmarks
    heel = 0.8 * marks[WRIST] + 0.2 * marks[KNUCKLES].mean(axis=0)
    options = view.segments([heel]) + view.segments([marks[THUMB_KNUCKLE]])
    options += view.segments([marks[WRIST]], box=corners_of(np.concatenate(outline.bones)).clip(0, len(fitted)))

    def best(segments: list[Segment], worth: Array) -> Segment:
        gain = (worth * fitted - 2 * astray) / max(fitted.sum(), 1)
        return max(segments, key=lambda segment: gain[segment.mask].sum() + 0.3 * segment.quality)

    least_hidden = fitted & (length(CELLS - marks[THUMB_BASE]) < HEEL * outline.length)
    rough = best(options, 0.3 + 2.0 * least_hidden)
    alike = likeness(view.colours, view.colours[rough.mask & least_hidden])
    seen = best(options, 1.4 * alike - 0.4)
    missed = anchors(binary_erosion((alike > 0.5) & fitted & ~seen.mask), 4)
    foreign = anchors(binary_erosion((alike < 0.05) & seen.mask & ~forearm), 2)
    if missed or foreign:
        options = view.segments(anchors((alike > 0.5) & fitted & seen.mask, 2) + missed, foreign)
        seen = best([seen, *options], 1.4 * alike - 0.4)
    return Limb(outline, fitted, forearm, seen, likeness(view.colours, view.colours[seen.mask & near]) * near)
