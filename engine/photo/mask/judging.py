"""How much a segment looks like the thing in the hand."""

from __future__ import annotations

from functools import cache, cached_property

import numpy as np
from scipy.ndimage import binary_dilation, binary_erosion, distance_transform_edt, maximum_filter

from ...arrays import Array, length
from .colour import shared_share
from .limb import Limb
from .outline import FINGERS, KNUCKLES, THUMB_BASE, WRIST, Outline, filled, hull
from .view import CELLS, Segment, View, at, bounds

PADS = [3, 4, 7, 8, 11, 12, 15, 16, 19, 20]  # among the landmarks, two to a digit
TOUCH = 0.14  # in hand lengths, from a finger's middle to what it may be touching
SMALLEST = 0.008  # in squared hand lengths: about a coin
BESIDE = 2  # cells
HALO = (0.02, 0.06)  # in hand lengths: the band round the hand in which to see what lies behind it
PALM_REACH = 0.3  # in hand lengths, from the landmarks of the palm; beyond it is the arm
HOPELESS = 0.05
RIM = np.pad(np.zeros(np.array(CELLS.shape[:2]) - 4, bool), 2, constant_values=True)


class Judge:
    """Each measure runs from 0 to 1, and more is better."""

    def __init__(self, view: View, limb: Limb, box: Array | None) -> None:
        """`box` is the user's, as (2, 2) corners in cells."""
        self.view, self.limb, self.box = view, limb, box
        self.rim = RIM if box is None else RIM & ~cells_in(box + np.array([[-4], [4]]))
        self.sound, self.rating = cache(self._sound), cache(self._rating)
        self.hand_length = limb.outline.length
        self.smallest = SMALLEST * self.hand_length**2
        self.flesh = np.maximum(limb.seen.mask, limb.skin * limb.fitted)

    @cached_property
    def beside_hand(self) -> Array:
        return binary_dilation(self.limb.seen.mask & ~self.limb.forearm | (self.limb.skin > 0.5), iterations=BESIDE)

    @cached_property
    def hidden(self) -> Array:
        return binary_erosion(self.limb.fitted) & (self.flesh < 0.5)

    @cached_property
    def span(self) -> Array:
        return binary_dilation(
            filled([hull(np.concatenate(self.limb.outline.bones))], self.flesh.shape), iterations=BESIDE
        )

    @cached_property
    def grasp(self) -> Array:
        """(GRID, GRID) weights: where the fingers enclose or lie behind something that is not hand."""
        enclosed = filled([hull(self.limb.outline.landmarks[[1, *FINGERS]])], self.flesh.shape)
        return enclosed * ~binary_dilation(self.limb.seen.mask) * (1 - self.limb.skin)

    @cached_property
    def round_palm(self) -> Array:
        """A band outside the hand, where it runs along the wrist and the knuckles and not along a digit."""
        away = distance_transform_edt(~(self.limb.fitted | self.limb.seen.mask)) / self.hand_length
        band = (HALO[0] < away) & (away < HALO[1])
        gaps = length(CELLS[band][:, None] - self.limb.outline.landmarks) / self.hand_length
        by_palm = np.isin(gaps.argmin(axis=1), [WRIST, THUMB_BASE, *KNUCKLES]) & (gaps.min(axis=1) < PALM_REACH)
        band[band.copy()] = by_palm
        return band

    @cached_property
    def contrast(self) -> Array:
        """(GRID, GRID) change of colour from cell to cell."""
        down, across = np.gradient(self.view.colours.astype(np.float32), axis=(0, 1))
        return maximum_filter(np.sqrt((down**2 + across**2).mean(axis=2)), 2)

    def _rating(self, segment: Segment) -> float:
        if (sound := self.sound(segment)) < HOPELESS:
            return 0.0
        return sound * self.outlined(segment) * self.not_gap(segment) * self.placed(segment)

    def _sound(self, segment: Segment) -> float:
        """A thing that SAM believes in, and that is not the hand."""
        if segment.area < self.smallest:
            return 0.0
        hand_taken = max(segment.share_in(self.flesh), self.limb.seen.share_in(segment.mask))
        return segment.quality * segment.stability**0.5 * (1 - hand_taken) ** 2 * self.not_scene(segment)

    def placed(self, segment: Segment) -> float:
        """Filling the box, or else lying in the grasp."""
        if self.box is not None:
            return overlap(bounds(segment.mask), self.box) * (0.6 + 0.4 * self.touched(segment))
        shared_edge = np.count_nonzero(segment.mask & self.beside_hand) / (BESIDE * self.hand_length)
        grip = self.touched(segment) * (0.3 + 0.7 * self.enclosed(segment)) * min(0.3 + 3 * shared_edge, 1)
        return grip * self.not_arm(segment) * self.sized(segment)

    def not_scene(self, segment: Segment) -> float:
        """What is behind the hand runs on to the edge of the picture. What hides the hand is let run further."""
        allowed = 0.03 + 0.5 * max(self.hiding(segment) - 0.05, 0)
        return 1 / (1 + (np.count_nonzero(segment.mask & self.rim) / RIM.sum() / allowed) ** 2)

    def hiding(self, segment: Segment) -> float:
        """The share of the hand that it covers, which nothing behind the hand can do."""
        return np.count_nonzero(segment.mask & self.hidden) / max(np.count_nonzero(self.limb.fitted), 1)

    def clear_of_palm(self, segment: Segment) -> float:
        """A held thing comes out between the digits. What is behind the hand shows past its wrist and back as well."""
        return 1 - np.count_nonzero(segment.mask & self.round_palm) / max(np.count_nonzero(self.round_palm), 1)

    def outlined(self, segment: Segment) -> float:
        """A patch that SAM makes up has a frayed outline, which follows no edge in the picture."""
        edge = segment.mask & ~binary_erosion(segment.mask, border_value=1) & ~self.beside_hand
        if not edge.any():
            return 1.0
        steepness = np.hypot(*np.gradient(segment.logits))
        sharpness = float(np.quantile(steepness[edge], 0.25) * np.quantile(self.contrast[edge], 0.25))
        return sharpness / (sharpness + 3)

    def touched(self, segment: Segment) -> float:
        return touch(segment.mask, self.limb.outline)

    def enclosed(self, segment: Segment) -> float:
        slack = self.smallest
        return float((self.grasp[segment.mask].sum() + slack / 2) / (self.grasp.sum() + slack))

    def not_arm(self, segment: Segment) -> float:
        return 1 - segment.share_in(self.limb.forearm) ** 2

    def sized(self, segment: Segment) -> float:
        """A whole rather than its label or lid, up to what a hand can carry."""
        size = segment.area / self.hand_length**2
        return min(size, 1) ** 0.2 / (1 + (size / 2.5) ** 4)

    def not_gap(self, segment: Segment) -> float:
        """The scene shows between fingers as a patch within the hand's span, in the colours that surround it."""
        within = segment.share_in(self.span)
        around = binary_dilation(self.span, iterations=6) & ~self.span & ~self.limb.seen.mask & ~segment.mask
        if within < 0.5 or not around.any():
            return 1.0
        return 1 - (2 * within - 1) * shared_share(self.view.colours[segment.mask], self.view.colours[around])

    def continues(self, piece: Segment, body: Segment) -> float:
        """Whether a piece is more of the same object, showing again on the far side of the fingers."""
        new = piece.mask & ~body.mask
        if new.sum() < self.smallest or not (new & self.beside_hand).any():
            return 0.0
        start, end = (CELLS[mask].mean(axis=0) for mask in (new, body.mask))
        way = np.linspace(start, end, 32)
        between = ~at(piece.mask | body.mask, way)
        bridged = at(self.beside_hand, way)[between].mean() if between.sum() > 2 else 0.0
        alike = shared_share(self.view.colours[new], self.view.colours[body.mask])
        return self.sound(piece) * self.not_arm(piece) * bridged**2 * alike


def touch(mask: Array, outline: Outline) -> float:
    """From 0 to 1: how near the thumb and the three nearest fingers come to a mask."""
    cells = np.argwhere(mask)[:, ::-1] + 0.5
    offsets = cells[:: 1 + len(cells) // 500] - outline.landmarks[PADS, None]
    gaps = length(offsets).min(axis=1, initial=np.inf).reshape(5, 2).min(axis=1)
    near = 1 / (1 + (gaps / (TOUCH * outline.length)) ** 3)
    return float(0.35 * near[0] + 0.65 * np.sort(near[1:])[1:].mean())


def cells_in(box: Array) -> Array:
    return ((box[0] <= CELLS) & (box[1] >= CELLS)).all(axis=-1)


def overlap(first: Array, second: Array) -> float:
    """Intersection over union of two (2, 2) boxes."""
    shared = (np.minimum(first[1], second[1]) - np.maximum(first[0], second[0])).clip(0).prod()
    return float(shared / (np.diff(first, axis=0).prod() + np.diff(second, axis=0).prod() - shared))
