"""The object's mask from a photo's alpha channel, without SAM."""

from __future__ import annotations

from typing import Literal

import numpy as np
from scipy.ndimage import binary_dilation, binary_opening, distance_transform_edt, label, uniform_filter

from ...arrays import Array, length
from .colour import colour_distances, likeness
from .hand_region import FIT_ERROR, HEEL
from .outline import FINGERS, THUMB_BASE, HandOutline, filled, hull
from .scorer import SMALLEST
from .view import without_specks

HAND_CELLS = 100  # to a hand length, at the least, in the grid that the work is done on
REACH = 0.15  # in hand lengths, from the fingers
ALL_AROUND = 0.9  # an alpha channel that covers this share of the hand's surroundings cuts nothing out
HAND_COVERED = 0.7  # one that covers this share of the hand and of its heel includes the hand
LARGE_PIECE = 5  # in SMALLESTs: a piece that is kept even if it lies within the hand's outline
MOST_ON_ARM, LEAST_OFF_HAND = 0.6, 0.3  # shares of a piece, or it is a sleeve or a shadow
SPECK = 0.03  # of the largest piece's area
SKIN_REACH = 1.5  # in FIT_ERRORs: how far from the fitted hand skin is sought
SKIN_ALONE = 0.005  # the likeness to the heel that makes skin, if there is no other colour to compare
SKIN_COMPARED = 0.0005  # and that which a colour needs if it is nearer to the heel's than to the others
SURROUNDINGS = 2  # in REACHes from the hand: the band that ALL_AROUND is a share of


class CutOut:
    """An (H, W) bool alpha channel, compared with one fitted hand."""

    def __init__(self, alpha: Array, outline: HandOutline) -> None:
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
        """What is opaque: the object alone, or both it and the hand. None if it is something else, or nearly all."""
        surroundings = (self.away > FIT_ERROR) & (self.away < SURROUNDINGS * REACH)
        if not self._opaque_share(self.grasp) or self._opaque_share(surroundings) > ALL_AROUND:
            return None
        return "both" if self.covers_hand else "object"

    @property
    def covers_hand(self) -> bool:
        return min(self._opaque_share(self.fitted), self._opaque_share(self.heel)) > HAND_COVERED

    def without_hand(self, pixels: Array) -> Array:
        """Return the (H, W) mask of the opaque pieces that reach the fingers and are not skin, sleeve or shadow."""
        skin = self._skin(pixels[:: self.step, :: self.step])
        rest = binary_opening(self.opaque & ~skin)
        labels, _ = label(rest)
        reaching, on_arm, beyond_hand, areas = (
            np.bincount(labels.ravel(), region.ravel()) for region in (self.grasp, self.arm, self.away > 0, rest)
        )
        large = areas > LARGE_PIECE * SMALLEST * self.outline.length**2
        kept = (reaching > 0) & (on_arm < MOST_ON_ARM * areas) & (large | (beyond_hand > LEAST_OFF_HAND * areas))
        if areas[kept].max(initial=0) < SMALLEST * self.outline.length**2:
            return np.zeros_like(self.alpha)
        held = binary_dilation(without_specks(kept[labels] & rest, SPECK)) & ~skin
        rows, columns = (np.arange(size) // self.step for size in self.alpha.shape)
        return held[np.ix_(rows, columns)] & self.alpha

    def _skin(self, colours: Array) -> Array:
        """Return the cells near the fitted hand whose colour is more like its heel's than like what is further off."""
        near = self.opaque & (self.away < SKIN_REACH * FIT_ERROR)
        heel, further = colours[self.heel & self.opaque], colours[self.opaque & ~near & ~self.arm]
        alike = likeness(colours[near], heel)
        votes = np.zeros(near.shape)
        if len(further) < SMALLEST * self.outline.length**2:
            votes[near] = np.where(alike > SKIN_ALONE, 1, -1)
        else:
            nearer = colour_distances(colours[near], heel) < colour_distances(colours[near], further)
            votes[near] = np.where(nearer & (alike > SKIN_COMPARED), 1, -1)
        return near & (uniform_filter(votes, 3) > 0)

    def _opaque_share(self, region: Array) -> float:
        return np.count_nonzero(self.opaque & region) / max(np.count_nonzero(region), 1)
