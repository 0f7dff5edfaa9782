"""The object's mask from a photo's alpha channel, without SAM."""

from __future__ import annotations

from typing import Literal

import numpy as np
from scipy.ndimage import binary_dilation, binary_opening, distance_transform_edt, label, uniform_filter

from ...arrays import Array, length
from .colour import likeness, remoteness
from .judging import SMALLEST
from .limb import FIT_ERROR, HEEL
from .outline import FINGERS, THUMB_BASE, Outline, filled, hull
from .view import without_specks

HAND_CELLS = 100  # to a hand length, at the least, in the grid that the work is done on
REACH = 0.15  # in hand lengths, from the fingers


class CutOut:
    """An (H, W) bool alpha channel, set against one hand."""

    def __init__(self, alpha: Array, outline: Outline) -> None:
        self.alpha, self.step = alpha, max(1, int(outline.length / HAND_CELLS))
        self.opaque = alpha[:: self.step, :: self.step]
        self.outline = outline = outline.placed(np.zeros(2), np.full(2, self.step))
        shape = self.opaque.shape
        self.fitted = filled(outline.bones, shape)
        self.away = distance_transform_edt(~self.fitted) / outline.length
        fingers = filled([hull(outline.landmarks[FINGERS])], shape)
        self.grasp = distance_transform_edt(~fingers) < REACH * outline.length
        cells = np.stack(np.meshgrid(np.arange(shape[1]), np.arange(shape[0])), axis=-1)
        self.heel = self.fitted & (length(cells - outline.landmarks[THUMB_BASE]) < HEEL * outline.length)
        self.arm = self.heel | filled([outline.forearm], shape)

    @property
    def shows(self) -> Literal["object", "both"] | None:
        """None for an alpha channel that cuts out something else, or only rounds the corners."""
        surroundings = (self.away > FIT_ERROR) & (self.away < 2 * REACH)
        if not self._opaque_share(self.grasp) or self._opaque_share(surroundings) > 0.9:
            return None
        return "both" if self.covers_hand else "object"

    @property
    def covers_hand(self) -> bool:
        return min(self._opaque_share(self.fitted), self._opaque_share(self.heel)) > 0.7

    def without_hand(self, pixels: Array) -> Array:
        """(H, W) bool: of what is not skin, the pieces that come to the fingers and are not sleeve or shadow."""
        skin = self._skin(pixels[:: self.step, :: self.step])
        rest = binary_opening(self.opaque & ~skin)
        labels, _ = label(rest)
        reaching, on_arm, beyond_hand, areas = (
            np.bincount(labels.ravel(), region.ravel()) for region in (self.grasp, self.arm, self.away > 0, rest)
        )
        large = areas > 5 * SMALLEST * self.outline.length**2
        kept = (reaching > 0) & (on_arm < 0.6 * areas) & (large | (beyond_hand > 0.3 * areas))
        if areas[kept].max(initial=0) < SMALLEST * self.outline.length**2:
            return np.zeros_like(self.alpha)
        held = binary_dilation(without_specks(kept[labels] & rest, 0.03)) & ~skin
        rows, columns = (np.arange(size) // self.step for size in self.alpha.shape)
        return held[np.ix_(rows, columns)] & self.alpha

    def _skin(self, colours: Array) -> Array:
        """Near the fitted hand, and more like its heel in colour than like what is opaque further off."""
        near = self.opaque & (self.away < 1.5 * FIT_ERROR)
        heel, further = colours[self.heel & self.opaque], colours[self.opaque & ~near & ~self.arm]
        alike = likeness(colours[near], heel)
        votes = np.zeros(near.shape)
        if len(further) < SMALLEST * self.outline.length**2:
            votes[near] = np.where(alike > 0.005, 1, -1)
        else:
            nearer = remoteness(colours[near], heel) < remoteness(colours[near], further)
            votes[near] = np.where(nearer & (alike > 0.0005), 1, -1)
        return near & (uniform_filter(votes, 3) > 0)

    def _opaque_share(self, region: Array) -> float:
        return np.count_nonzero(self.opaque & region) / max(np.count_nonzero(region), 1)
