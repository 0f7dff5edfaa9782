"""Looking for hands many ways, and keeping those on which the looks agree.

The palm detector misses many hands that hold something, and one reading by the landmarker is often wrong. So both
are tried on turned, zoomed and mirrored crops, and each lead is put to a poll of crops round it.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from ...arrays import Array, length
from .crops import Crop, Pyramid, crop_round
from .networks import Reading, find_palms, read_hand

Box = tuple[float, float, float, float]

AGREEMENT = 0.11  # the gap between two readings of one pose
SURE, ENOUGH = 0.8, 0.3  # support at which the search ends early, and at which a hand counts
MOST_READINGS = 100  # for as long as no hand is sure
READINGS_PER_HAND = 20  # more, for each one that is
# Zoom, turn and mirror. The first four decide whether the rest are worth their time.
POLL = (
    *((1.0, 0.0, True), (1.2, 0.25, False), (1.15, -0.25, True), (0.92, -0.15, False)),
    *((0.95, 0.2, True), (1.3, -0.1, False), (1.35, 0.1, True), (1.05, 0.05, False)),
)


@dataclass(frozen=True, eq=False)
class Sighting:
    """One hand, by the readings that agree on it."""

    votes: tuple[Reading, ...]
    consensus: Reading
    support: float  # from 0 to 1: how much of the poll saw this pose


def _consensus(votes: list[Reading]) -> Reading:
    weights = [vote.presence for vote in votes]
    parts = [np.average([getattr(vote, name) for vote in votes], 0, weights) for name in Reading.__annotations__]
    return Reading(*parts)


def _tally(readings: list[Reading]) -> Sighting:
    """The largest party of readings with like landmarks."""
    presence = np.array([reading.presence for reading in readings]) + 1e-6
    gaps = np.array([[one.gap(other) for other in readings] for one in readings])
    shares = presence / (1 + (gaps / AGREEMENT) ** 4)
    leader = int((shares.sum(axis=1) * presence**0.25).argmax())
    votes = [reading for reading, gap in zip(readings, gaps[leader]) if gap < 1.3 * AGREEMENT]
    return Sighting(tuple(votes), _consensus(votes), float(shares[leader].mean()))


def _same_hand(one: Reading, other: Reading) -> bool:
    """Whether the first lies on the second. A lone thumb is often read as a whole hand seen edge on."""
    nearest = length(one.landmarks[:, None] - other.landmarks).min(axis=1)
    near = length(one.centre - other.centre) < 0.3 * max(one.span, other.span)
    return bool(near or np.median(nearest) < 0.15 * other.span)


class _Search:
    def __init__(self, pixels: Array) -> None:
        self.pyramid = Pyramid(pixels)
        self.sightings: list[Sighting] = []
        self.readings = 0

    @property
    def sure(self) -> list[Reading]:
        return [sighting.consensus for sighting in self.distinct() if sighting.support >= SURE]

    @property
    def spent(self) -> bool:
        return self.readings >= MOST_READINGS + READINGS_PER_HAND * max(len(self.sure) - 1, 0)

    def distinct(self) -> list[Sighting]:
        kept: list[Sighting] = []
        for sighting in sorted(self.sightings, key=lambda sighting: -sighting.support):
            if not any(_same_hand(sighting.consensus, other.consensus) for other in kept):
                kept.append(sighting)
        return kept

    def read(self, crop: Crop) -> Reading:
        self.readings += 1
        return read_hand(self.pyramid, crop)

    def is_settled(self, lead: Reading) -> bool:
        polled = any(lead.gap(sighting.consensus) < 0.7 * AGREEMENT for sighting in self.sightings)
        return polled or any(_same_hand(lead, hand) for hand in self.sure)

    def follow(self, lead: Reading) -> None:
        """Frame a lead until it holds still, and poll it if it lasts."""
        for least_presence in (0.1, 0.3, 0.5):
            if lead.presence < least_presence or self.is_settled(lead) or self.spent:
                return
            before, lead = lead, self.read(crop_round(lead.landmarks))
            if lead.gap(before) < 0.6 * AGREEMENT:
                break
        if lead.presence >= 0.5 and not self.is_settled(lead):
            self.poll(lead)

    def poll(self, lead: Reading) -> None:
        crop = crop_round(lead.landmarks)
        readings = [lead, *(self.read(crop.varied(*change)) for change in POLL[:4])]
        if _tally(readings).support >= ENOUGH:
            readings += [self.read(crop.varied(*change)) for change in POLL[4:]]
        self.sightings.append(_tally(readings))

    def recount(self, sighting: Sighting) -> Sighting:
        """With more votes, from crops that the consensus frames better than the lead did."""
        crop = crop_round(sighting.consensus.landmarks)
        readings = [self.read(crop.varied(zoom, turn, not mirrored)) for zoom, turn, mirrored in POLL]
        return replace(_tally([*sighting.votes, *readings]), support=(sighting.support + _tally(readings).support) / 2)

    def try_palms(self, view: Crop) -> None:
        for palm in find_palms(self.pyramid, view):
            known = any(length(palm.centre - hand.centre) < 0.35 * hand.span for hand in self.sure)
            if not known and not self.spent:
                self.follow(self.read(palm))

    def try_blindly(self, crops: Iterator[Crop]) -> None:
        for lead in sorted(map(self.read, crops), key=lambda lead: -lead.presence):
            self.follow(lead)

    def has_found(self, box: Box | None) -> bool:
        """Whether a sure hand is near enough to the box, if there is one, to hold what is in it."""
        if box is None:
            return bool(self.sure)
        outside = [length(hand.landmarks - np.clip(hand.landmarks, box[:2], box[2:])) / hand.span for hand in self.sure]
        return any(distances.min() < 0.1 for distances in outside)


def _turns(view: Crop, zoom: float, count: int, offset: float = 0.0) -> Iterator[Crop]:
    return (view.varied(zoom, 2 * np.pi * (step + offset) / count, step % 2 == 1) for step in range(count))


def _tiles(whole: Crop, extent: Array) -> Iterator[Crop]:
    """Overlapping closer views, for hands that are small in the picture."""
    size = 0.58 * whole.size
    across, down = (np.unique(np.array([-0.5, 0.5]) * max(side - size, 0)) for side in extent)
    return (Crop(whole.centre + offset, size) for offset in product(across, down))


def search(pixels: Array, box: Box | None = None) -> list[Sighting]:
    """The distinct hands in (H, W, 3) pixels."""
    extent = np.array(pixels.shape[1::-1], float)
    whole = focus = Crop(extent / 2, float(extent.max()))
    if box is not None:
        low, high = np.reshape(box, (2, 2))
        focus = Crop((low + high) / 2, float(np.clip(2 * (high - low).max(), 0.15 * whole.size, whole.size)))
    state = _Search(pixels)
    for view in (whole, whole.varied(1.5, np.pi / 2, True), focus.varied(1.1, np.pi, False), *_tiles(whole, extent)):
        state.try_palms(view)
    for view in (*_turns(focus, 1.0, 4, 0.5), *_turns(focus, 1.8, 3, 0.25)):
        if not state.has_found(box) and not state.spent:
            state.try_palms(view)
    for zoom, offset in ((1.0, 0.0), (0.7, 0.5), (1.4, 0.25)):
        if not state.has_found(box) and not state.spent:
            state.try_blindly(_turns(focus, zoom, 8, offset))
    return [state.recount(sighting) for sighting in state.distinct() if sighting.support >= ENOUGH]
