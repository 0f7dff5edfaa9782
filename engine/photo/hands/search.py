"""Hand detection with test-time augmentation: many crops vote, and hands on which they agree are kept.

The palm detector misses many hands that hold something, and one landmark prediction is often wrong. So both
are run on rotated, zoomed and mirrored crops, and each lead is put to a poll of crops round it.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from ...arrays import Array, length
from ..request import Box
from .crops import Pyramid, RotatedCrop, crop_round
from .networks import LandmarkPrediction, find_palms, predict_landmarks

AGREEMENT = 0.11  # in hand spans: the gap between two predictions of one pose
SURE, ENOUGH = 0.8, 0.3  # support at which the search ends early, and at which a hand counts
MOST_PREDICTIONS = 100  # for as long as no hand is sure
PREDICTIONS_PER_HAND = 20  # more, for each one that is
# Zoom, turn and mirror. The first four decide whether the rest are worth their time.
POLL = (
    *((1.0, 0.0, True), (1.2, 0.25, False), (1.15, -0.25, True), (0.92, -0.15, False)),
    *((0.95, 0.2, True), (1.3, -0.1, False), (1.35, 0.1, True), (1.05, 0.05, False)),
)
VOTE_SHARPNESS = 4  # the power by which a vote fades beyond AGREEMENT
PRESENCE_POWER = 0.25  # how much its own presence counts in choosing the leading prediction
VOTING_GAP = 1.3  # in AGREEMENTs from the leader: a prediction that still votes for it
POLLED_GAP = 0.7  # in AGREEMENTs: a lead this near to a detection has had its poll
STILL_GAP = 0.6  # in AGREEMENTs: a lead that moves less has converged
SAME_CENTRE = 0.3  # in spans: hands with nearer centres are one
SAME_LANDMARKS = 0.15  # in spans: and so are those whose landmarks lie this near to each other's
SAME_PALM = 0.35  # in spans: a palm this near to a sure hand is that hand's
AT_BOX = 0.1  # in spans: a hand this near to the box may hold what is in it
# Before each new crop of a lead, so that faint ones get one chance; the last, for a poll.
LEAST_PRESENCES = (0.1, 0.3, 0.5)
TILE_SIDE = 0.58  # of the photo's longer side, so that two tiles overlap
FOCUS_SCALE, LEAST_FOCUS = 2, 0.15  # the crop round a box: in its longer sides, and at least of the photo's
# Zoom, and offset in turns' steps, of crops tried with no palm found.
BLIND_PASSES = ((1.0, 0.0), (0.7, 0.5), (1.4, 0.25))


@dataclass(frozen=True)
class CropSettings:
    """The crops that `search` tries. A zoom multiplies a crop's side, and an offset is in steps between its turns."""

    quarter_turn_zoom: float = 1.5  # of the whole picture, mirrored and on its side
    half_turn_zoom: float = 1.1  # of the focus, upside down
    close_turns: int = 4  # of the focus at its own size, while no hand is found
    close_offset: float = 0.5  # so that they fall between the turns already tried
    wide_zoom: float = 1.8  # of the crops after those, for a hand that fills the focus
    wide_turns: int = 3  # of those crops
    wide_offset: float = 0.25  # so that they fall at new angles too
    blind_turns: int = 8  # in each of BLIND_PASSES


CROPS = CropSettings()


@dataclass(frozen=True, eq=False)
class HandDetection:
    """One detected hand, with the predictions that agree on it."""

    votes: tuple[LandmarkPrediction, ...]
    consensus: LandmarkPrediction
    support: float  # from 0 to 1: how much of the poll saw this pose


def _consensus(votes: list[LandmarkPrediction]) -> LandmarkPrediction:
    weights = [vote.presence for vote in votes]
    parts = [
        np.average([getattr(vote, name) for vote in votes], 0, weights) for name in LandmarkPrediction.__annotations__
    ]
    return LandmarkPrediction(*parts)


def _tally(predictions: list[LandmarkPrediction]) -> HandDetection:
    """Return the detection made of the largest group of predictions with similar landmarks."""
    presence = np.array([prediction.presence for prediction in predictions]) + 1e-6
    gaps = np.array([[one.gap(other) for other in predictions] for one in predictions])
    shares = presence / (1 + (gaps / AGREEMENT) ** VOTE_SHARPNESS)
    leader = int((shares.sum(axis=1) * presence**PRESENCE_POWER).argmax())
    votes = [prediction for prediction, gap in zip(predictions, gaps[leader]) if gap < VOTING_GAP * AGREEMENT]
    return HandDetection(tuple(votes), _consensus(votes), float(shares[leader].mean()))


def _same_hand(one: LandmarkPrediction, other: LandmarkPrediction) -> bool:
    """Return whether the first lies on the second. A lone thumb is often taken for a whole hand seen edge on."""
    nearest = length(one.landmarks[:, None] - other.landmarks).min(axis=1)
    near = length(one.centre - other.centre) < SAME_CENTRE * max(one.span, other.span)
    return bool(near or np.median(nearest) < SAME_LANDMARKS * other.span)


class _HandSearch:
    def __init__(self, pixels: Array) -> None:
        self.pyramid = Pyramid(pixels)
        self.detections: list[HandDetection] = []
        self.predictions = 0  # made so far

    @property
    def sure(self) -> list[LandmarkPrediction]:
        return [detection.consensus for detection in self.distinct() if detection.support >= SURE]

    @property
    def spent(self) -> bool:
        return self.predictions >= MOST_PREDICTIONS + PREDICTIONS_PER_HAND * max(len(self.sure) - 1, 0)

    def distinct(self) -> list[HandDetection]:
        kept: list[HandDetection] = []
        for detection in sorted(self.detections, key=lambda detection: -detection.support):
            if not any(_same_hand(detection.consensus, other.consensus) for other in kept):
                kept.append(detection)
        return kept

    def predict(self, crop: RotatedCrop) -> LandmarkPrediction:
        self.predictions += 1
        return predict_landmarks(self.pyramid, crop)

    def is_settled(self, lead: LandmarkPrediction) -> bool:
        polled = any(lead.gap(detection.consensus) < POLLED_GAP * AGREEMENT for detection in self.detections)
        return polled or any(_same_hand(lead, hand) for hand in self.sure)

    def follow(self, lead: LandmarkPrediction) -> None:
        """Crop round a lead again until its landmarks stop moving, and poll it if it is still a hand."""
        for least_presence in LEAST_PRESENCES:
            if lead.presence < least_presence or self.is_settled(lead) or self.spent:
                return
            before, lead = lead, self.predict(crop_round(lead.landmarks))
            if lead.gap(before) < STILL_GAP * AGREEMENT:
                break
        if lead.presence >= LEAST_PRESENCES[-1] and not self.is_settled(lead):
            self.poll(lead)

    def poll(self, lead: LandmarkPrediction) -> None:
        crop = crop_round(lead.landmarks)
        predictions = [lead, *(self.predict(crop.varied(*change)) for change in POLL[:4])]
        if _tally(predictions).support >= ENOUGH:
            predictions += [self.predict(crop.varied(*change)) for change in POLL[4:]]
        self.detections.append(_tally(predictions))

    def recount(self, detection: HandDetection) -> HandDetection:
        """Return the detection with more votes, from crops that its consensus frames better than the lead did."""
        crop = crop_round(detection.consensus.landmarks)
        predictions = [self.predict(crop.varied(zoom, turn, not mirrored)) for zoom, turn, mirrored in POLL]
        return replace(
            _tally([*detection.votes, *predictions]), support=(detection.support + _tally(predictions).support) / 2
        )

    def try_palms(self, view: RotatedCrop) -> None:
        for palm in find_palms(self.pyramid, view):
            known = any(length(palm.centre - hand.centre) < SAME_PALM * hand.span for hand in self.sure)
            if not known and not self.spent:
                self.follow(self.predict(palm))

    def try_blindly(self, crops: Iterator[RotatedCrop]) -> None:
        for lead in sorted(map(self.predict, crops), key=lambda lead: -lead.presence):
            self.follow(lead)

    def has_found(self, box: Box | None) -> bool:
        """Return whether there is a sure hand, and one near enough to the box, if given, to hold what is in it."""
        if box is None:
            return bool(self.sure)
        outside = [length(hand.landmarks - np.clip(hand.landmarks, box[:2], box[2:])) / hand.span for hand in self.sure]
        return any(distances.min() < AT_BOX for distances in outside)


def _turns(view: RotatedCrop, zoom: float, count: int, offset: float = 0.0) -> Iterator[RotatedCrop]:
    return (view.varied(zoom, 2 * np.pi * (step + offset) / count, step % 2 == 1) for step in range(count))


def _tiles(whole: RotatedCrop, extent: Array) -> Iterator[RotatedCrop]:
    """Return overlapping closer crops, for hands that are small in the picture."""
    size = TILE_SIDE * whole.size
    across, down = (np.unique(np.array([-0.5, 0.5]) * max(side - size, 0)) for side in extent)
    return (RotatedCrop(whole.centre + offset, size) for offset in product(across, down))


def search(pixels: Array, box: Box | None = None) -> list[HandDetection]:
    """Return the distinct hands in (H, W, 3) pixels, looking harder round `box`."""
    extent = np.array(pixels.shape[1::-1], float)
    whole = focus = RotatedCrop(extent / 2, float(extent.max()))
    if box is not None:
        low, high = np.reshape(box, (2, 2))
        focus = RotatedCrop(
            (low + high) / 2, float(np.clip(FOCUS_SCALE * (high - low).max(), LEAST_FOCUS * whole.size, whole.size))
        )
    state = _HandSearch(pixels)
    for view in (
        whole,
        whole.varied(CROPS.quarter_turn_zoom, np.pi / 2, True),
        focus.varied(CROPS.half_turn_zoom, np.pi, False),
        *_tiles(whole, extent),
    ):
        state.try_palms(view)
    for view in (
        *_turns(focus, 1.0, CROPS.close_turns, CROPS.close_offset),
        *_turns(focus, CROPS.wide_zoom, CROPS.wide_turns, CROPS.wide_offset),
    ):
        if not state.has_found(box) and not state.spent:
            state.try_palms(view)
    for zoom, offset in BLIND_PASSES:
        if not state.has_found(box) and not state.spent:
            state.try_blindly(_turns(focus, zoom, CROPS.blind_turns, offset))
    return [state.recount(detection) for detection in state.distinct() if detection.support >= ENOUGH]
