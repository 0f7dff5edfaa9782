"""Scoring how much one of SAM's masks looks like the object in the hand."""

from __future__ import annotations

from functools import cache, cached_property

import numpy as np
from scipy.ndimage import binary_dilation, binary_erosion, distance_transform_edt, maximum_filter

from ...arrays import Array, length
from .colour import shared_share
from .hand_region import HandRegion
from .outline import FINGERS, KNUCKLES, THUMB_BASE, WRIST, HandOutline, filled, hull
from .view import CELLS, SamMask, SamView, at, bounds

PADS = [3, 4, 7, 8, 11, 12, 15, 16, 19, 20]  # among the landmarks, two to a digit
TOUCH = 0.14  # in hand lengths, from a finger's middle to what it may be touching
SMALLEST = 0.008  # in squared hand lengths: about a coin
BESIDE = 2  # cells within which a mask borders on the hand
HALO = (0.02, 0.06)  # in hand lengths: the band round the hand in which to see what lies behind it
PALM_REACH = 0.3  # in hand lengths, from the landmarks of the palm; beyond it is the arm
HOPELESS = 0.05  # a mask whose plausibility is lower is scored no further, to save time
RIM = np.pad(np.zeros(np.array(CELLS.shape[:2]) - 4, bool), 2, constant_values=True)
BOX_MARGIN = 4  # cells round the user's box in which the rim is not held against a mask
BOX_BASE, BOX_TOUCH = 0.6, 0.4  # in a box: the score of a mask that no finger touches, and what touch adds
GRASP_BASE, GRASP_ENCLOSED = 0.3, 0.7  # with no box: that of a mask outside the grasp, and what enclosure adds
EDGE_BASE, EDGE_GAIN = 0.3, 3  # that of a mask that borders no skin, and what each hand length of border adds
# The share of the rim that halves a score, its growth with the hand hidden, and what fit errors seem to hide.
RIM_ALLOWED, RIM_PER_HIDING, FALSE_HIDING = 0.03, 0.5, 0.05
WEAK_EDGES = 0.25  # an outline is judged by this quantile, since a false one is weak in places
HALF_SHARPNESS = 3  # logits times colour levels per cell squared: the sharpness that scores a half
SIZE_POWER, LARGEST = 0.2, 2.5  # how much size is favoured, and the squared hand lengths that halve the score
SURROUND = 6  # cells round the hand from which the background's colours are taken
THUMB_SHARE, FINGERS_SHARE = 0.35, 0.65  # of the touch score: the thumb counts for more than any one finger
SKIN_LIKENESS = 0.5  # from 0 to 1: divides the cells that show the hand from those that do not
STABILITY_POWER = 0.5  # how much a mask's stability counts, against 1 for SAM's own confidence
HAND_POWER = 2  # how much it counts that the mask leaves the hand out
OVERSIZE_POWER = 4  # by which the score fades beyond LARGEST
TOUCH_POWER = 3  # by which a digit's touch fades beyond TOUCH
TOUCH_CELLS = 500  # the most cells of a mask that touch is measured to, for speed
BRIDGE_SAMPLES = 32  # along the line between two pieces, to see whether the hand lies across it
BRIDGE_POWER = 2  # how much it counts that it does


class MaskScorer:
    """Scores masks in one view. Each score runs from 0 to 1, and more is better."""

    def __init__(self, view: SamView, hand: HandRegion, box: Array | None) -> None:
        """Prepare to score masks. `box` is the user's, as (2, 2) corners in cells."""
        self.view, self.hand, self.box = view, hand, box
        self.rim = RIM if box is None else RIM & ~cells_in(box + np.array([[-BOX_MARGIN], [BOX_MARGIN]]))
        self.plausibility, self.rating = cache(self._plausibility), cache(self._rating)
        self.hand_length = hand.outline.length
        self.smallest = SMALLEST * self.hand_length**2
        self.hand_map = np.maximum(hand.seen.mask, hand.skin * hand.fitted)

    @cached_property
    def beside_hand(self) -> Array:
        return binary_dilation(
            self.hand.seen.mask & ~self.hand.forearm | (self.hand.skin > SKIN_LIKENESS), iterations=BESIDE
        )

    @cached_property
    def hidden(self) -> Array:
        return binary_erosion(self.hand.fitted) & (self.hand_map < SKIN_LIKENESS)

    @cached_property
    def span(self) -> Array:
        return binary_dilation(
            filled([hull(np.concatenate(self.hand.outline.bones))], self.hand_map.shape), iterations=BESIDE
        )

    @cached_property
    def grasp(self) -> Array:
        """The (GRID, GRID) weights of cells that the fingers enclose and that do not show the hand."""
        enclosed = filled([hull(self.hand.outline.landmarks[[1, *FINGERS]])], self.hand_map.shape)
        return enclosed * ~binary_dilation(self.hand.seen.mask) * (1 - self.hand.skin)

    @cached_property
    def round_palm(self) -> Array:
        """A (GRID, GRID) band outside the hand, along the wrist and the knuckles but not along the digits."""
        away = distance_transform_edt(~(self.hand.fitted | self.hand.seen.mask)) / self.hand_length
        band = (HALO[0] < away) & (away < HALO[1])
        gaps = length(CELLS[band][:, None] - self.hand.outline.landmarks) / self.hand_length
        by_palm = np.isin(gaps.argmin(axis=1), [WRIST, THUMB_BASE, *KNUCKLES]) & (gaps.min(axis=1) < PALM_REACH)
        band[band.copy()] = by_palm
        return band

    @cached_property
    def contrast(self) -> Array:
        """The (GRID, GRID) change of colour from cell to cell, in levels of 255."""
        down, across = np.gradient(self.view.colours.astype(np.float32), axis=(0, 1))
        return maximum_filter(np.sqrt((down**2 + across**2).mean(axis=2)), 2)

    def _rating(self, candidate: SamMask) -> float:
        if (plausibility := self.plausibility(candidate)) < HOPELESS:
            return 0.0
        return plausibility * self.outlined(candidate) * self.not_gap(candidate) * self.placed(candidate)

    def _plausibility(self, candidate: SamMask) -> float:
        """Score whether SAM is confident of the mask, and it is neither the hand nor the background."""
        if candidate.area < self.smallest:
            return 0.0
        hand_taken = max(candidate.share_in(self.hand_map), self.hand.seen.share_in(candidate.mask))
        return (
            candidate.quality
            * candidate.stability**STABILITY_POWER
            * (1 - hand_taken) ** HAND_POWER
            * self.not_scene(candidate)
        )

    def placed(self, candidate: SamMask) -> float:
        """Score how well the mask fills the user's box or, with no box, lies in the grasp."""
        if self.box is not None:
            return overlap(bounds(candidate.mask), self.box) * (BOX_BASE + BOX_TOUCH * self.touched(candidate))
        shared_edge = np.count_nonzero(candidate.mask & self.beside_hand) / (BESIDE * self.hand_length)
        grip = self.touched(candidate) * (GRASP_BASE + GRASP_ENCLOSED * self.enclosed(candidate))
        grip *= min(EDGE_BASE + EDGE_GAIN * shared_edge, 1)
        return grip * self.not_arm(candidate) * self.sized(candidate)

    def not_scene(self, candidate: SamMask) -> float:
        """Score how little of the view's rim the mask covers. Background runs to it; what hides the hand may too."""
        allowed = RIM_ALLOWED + RIM_PER_HIDING * max(self.hiding(candidate) - FALSE_HIDING, 0)
        return 1 / (1 + (np.count_nonzero(candidate.mask & self.rim) / RIM.sum() / allowed) ** 2)

    def hiding(self, candidate: SamMask) -> float:
        """Return the share of the hand that the mask hides, which nothing behind the hand can do."""
        return np.count_nonzero(candidate.mask & self.hidden) / max(np.count_nonzero(self.hand.fitted), 1)

    def clear_of_palm(self, candidate: SamMask) -> float:
        """Return the share of `round_palm` that the mask leaves free. A held thing seldom shows there."""
        return 1 - np.count_nonzero(candidate.mask & self.round_palm) / max(np.count_nonzero(self.round_palm), 1)

    def outlined(self, candidate: SamMask) -> float:
        """Score whether the mask's outline is sharp and follows edges in the picture, as an invented one does not."""
        edge = candidate.mask & ~binary_erosion(candidate.mask, border_value=1) & ~self.beside_hand
        if not edge.any():
            return 1.0
        steepness = np.hypot(*np.gradient(candidate.logits))
        sharpness = float(np.quantile(steepness[edge], WEAK_EDGES) * np.quantile(self.contrast[edge], WEAK_EDGES))
        return sharpness / (sharpness + HALF_SHARPNESS)

    def touched(self, candidate: SamMask) -> float:
        return touch(candidate.mask, self.hand.outline)

    def enclosed(self, candidate: SamMask) -> float:
        slack = self.smallest
        return float((self.grasp[candidate.mask].sum() + slack / 2) / (self.grasp.sum() + slack))

    def not_arm(self, candidate: SamMask) -> float:
        return 1 - candidate.share_in(self.hand.forearm) ** 2

    def sized(self, candidate: SamMask) -> float:
        """Score the mask's area, favouring a whole object over its label or lid, up to what a hand can carry."""
        size = candidate.area / self.hand_length**2
        return min(size, 1) ** SIZE_POWER / (1 + (size / LARGEST) ** OVERSIZE_POWER)

    def not_gap(self, candidate: SamMask) -> float:
        """Score whether the mask is more than a gap between the fingers, which has the background's colours."""
        within = candidate.share_in(self.span)
        around = binary_dilation(self.span, iterations=SURROUND) & ~self.span & ~self.hand.seen.mask & ~candidate.mask
        if within < 0.5 or not around.any():
            return 1.0
        return 1 - (2 * within - 1) * shared_share(self.view.colours[candidate.mask], self.view.colours[around])

    def continues(self, piece: SamMask, body: SamMask) -> float:
        """Score whether `piece` is more of the object `body`, showing again on the far side of the fingers."""
        new = piece.mask & ~body.mask
        if new.sum() < self.smallest or not (new & self.beside_hand).any():
            return 0.0
        start, end = (CELLS[mask].mean(axis=0) for mask in (new, body.mask))
        way = np.linspace(start, end, BRIDGE_SAMPLES)
        between = ~at(piece.mask | body.mask, way)
        bridged = at(self.beside_hand, way)[between].mean() if between.sum() > 2 else 0.0
        alike = shared_share(self.view.colours[new], self.view.colours[body.mask])
        return self.plausibility(piece) * self.not_arm(piece) * bridged**BRIDGE_POWER * alike


def touch(mask: Array, outline: HandOutline) -> float:
    """Return from 0 to 1 how near the thumb and the three nearest fingers come to a mask."""
    cells = np.argwhere(mask)[:, ::-1] + 0.5
    offsets = cells[:: 1 + len(cells) // TOUCH_CELLS] - outline.landmarks[PADS, None]
    gaps = length(offsets).min(axis=1, initial=np.inf).reshape(5, 2).min(axis=1)
    near = 1 / (1 + (gaps / (TOUCH * outline.length)) ** TOUCH_POWER)
    return float(THUMB_SHARE * near[0] + FINGERS_SHARE * np.sort(near[1:])[1:].mean())


def cells_in(box: Array) -> Array:
    return ((box[0] <= CELLS) & (box[1] >= CELLS)).all(axis=-1)


def overlap(first: Array, second: Array) -> float:
    """Return the intersection over union of two (2, 2) boxes."""
    shared = (np.minimum(first[1], second[1]) - np.maximum(first[0], second[0])).clip(0).prod()
    return float(shared / (np.diff(first, axis=0).prod() + np.diff(second, axis=0).prod() - shared))
