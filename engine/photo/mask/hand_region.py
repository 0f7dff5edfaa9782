"""Finding the visible hand and forearm, which are never part of the object."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.ndimage import binary_erosion, distance_transform_edt

from ...arrays import Array, length
from .colour import likeness
from .outline import KNUCKLES, THUMB_BASE, THUMB_KNUCKLE, WRIST, HandOutline, filled
from .view import CELLS, SamMask, SamView, corners_of, interior_points

FIT_ERROR = 0.06  # in hand lengths: how far real skin may lie outside the fitted hand
HEEL = 0.2  # in hand lengths round the thumb's base, which an object seldom hides
HEEL_WRIST, HEEL_KNUCKLES = 0.8, 0.2  # the weights of the wrist and the knuckles in a prompt on the heel
ASTRAY_COST = 2  # of a cell off the hand and the arm, against about 1 gained for a cell of skin
QUALITY_WEIGHT = 0.3  # of SAM's confidence, against 1 for covering the whole hand
HAND_GAIN, HEEL_GAIN = 0.3, 2.0  # before the skin's colour is known: a cell of the hand, and more for one of its heel
SKIN_GAIN, FOREIGN_COST = 1.4, 0.4  # once it is known: a cell's gain for each unit of likeness, and its cost with none
FOREIGN = 0.05  # a likeness under which a cell of the hand's mask is prompted away
SKIN_LIKENESS = 0.5  # a likeness above which a cell is prompted for as skin


@dataclass(frozen=True, eq=False)
class HandRegion:
    """Where the hand and its arm are in a view. The arrays are (GRID, GRID)."""

    outline: HandOutline
    fitted: Array  # the fitted hand's silhouette, hidden parts and all
    forearm: Array  # where the arm may be
    seen: SamMask  # the hand, by SAM
    skin: Array  # from 0 to 1: near the fitted hand, and of its colour

    @cached_property
    def points(self) -> list[Array]:
        """A point on the visible hand, if there is one, as a negative prompt for SAM."""
        return interior_points(self.seen.mask & self.fitted, 1)


def find_hand_region(view: SamView, outline: HandOutline) -> HandRegion:
    """Segment the hand with SAM. The object may hide any landmark, so colour decides where to prompt."""
    outline = outline.placed(view.corners[0], view.cell_size)
    fitted, forearm = filled(outline.bones, view.colours.shape), filled([outline.forearm], view.colours.shape)
    near = distance_transform_edt(~fitted) < FIT_ERROR * outline.length
    astray = ~near & ~forearm
    marks = outline.landmarks
    heel = HEEL_WRIST * marks[WRIST] + HEEL_KNUCKLES * marks[KNUCKLES].mean(axis=0)
    options = view.candidates([heel]) + view.candidates([marks[THUMB_KNUCKLE]])
    options += view.candidates([marks[WRIST]], box=corners_of(np.concatenate(outline.bones)).clip(0, len(fitted)))

    def best(candidates: list[SamMask], worth: Array) -> SamMask:
        gain = (worth * fitted - ASTRAY_COST * astray) / max(fitted.sum(), 1)
        return max(candidates, key=lambda candidate: gain[candidate.mask].sum() + QUALITY_WEIGHT * candidate.quality)

    least_hidden = fitted & (length(CELLS - marks[THUMB_BASE]) < HEEL * outline.length)
    rough = best(options, HAND_GAIN + HEEL_GAIN * least_hidden)
    alike = likeness(view.colours, view.colours[rough.mask & least_hidden])
    seen = best(options, SKIN_GAIN * alike - FOREIGN_COST)
    missed = interior_points(binary_erosion((alike > SKIN_LIKENESS) & fitted & ~seen.mask), 4)
    foreign = interior_points(binary_erosion((alike < FOREIGN) & seen.mask & ~forearm), 2)
    if missed or foreign:
        options = view.candidates(interior_points((alike > SKIN_LIKENESS) & fitted & seen.mask, 2) + missed, foreign)
        seen = best([seen, *options], SKIN_GAIN * alike - FOREIGN_COST)
    return HandRegion(outline, fitted, forearm, seen, likeness(view.colours, view.colours[seen.mask & near]) * near)
