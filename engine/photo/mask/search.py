"""Prompting SAM for the held object, with a box or from the hand alone."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import islice

import numpy as np
from scipy.ndimage import binary_erosion, distance_transform_edt

from ...arrays import Array, length
from .judging import HOPELESS, Judge, cells_in
from .outline import FINGERS, filled, hull
from .view import CELLS, Segment, anchors, bounds, without_specks

SEEDS, SEEDS_IN_A_BOX = 26, 14
REACH = 0.3  # in hand lengths: how far from the fingers seeds are tried
BOXED_AGAIN = 8
STARTS = 2
MOST_PIECES = 3
LEAST_PROMISE = 0.15
LEAST_BELIEF, LEAST_RATING_IN_A_BOX = 0.23, 0.2  # a refusal is mended by a box or a click, so these lean to refusing


def search(judge: Judge) -> Segment | None:
    """The likeliest segment, joined to what the fingers cut off from it. None if nothing looks held."""
    pool = _round_grasp(judge) if judge.box is None else _in_box(judge, judge.box)
    starts = list(islice(_distinct(pool, judge.rating, 0.3), STARTS if judge.box is None else 1))
    if not starts:
        return None
    best = max((_joined(judge, start, pool) for start in starts), key=judge.rating)
    best = _firmed(judge, best)
    if judge.box is not None:
        return best if judge.rating(best) > LEAST_RATING_IN_A_BOX else None
    belief = judge.rating(best) / judge.sized(best) ** 0.5 * (1 - _part_of_scene(judge, best, pool))
    return best if belief > LEAST_BELIEF else None


def _firmed(judge: Judge, segment: Segment) -> Segment:
    """Asked for again by points all over it, which mends a frayed mask."""
    inner = CELLS[binary_erosion(segment.logits > -1) & segment.mask & (judge.flesh < 0.5)]
    if segment.stability > 0.9 or not len(inner):
        return segment
    points = anchors(segment.mask, 1)
    for _ in range(5):
        points.append(inner[length(inner[:, None] - np.array(points)).min(axis=1).argmax()])
    return max([segment, *judge.view.segments(points, judge.limb.points, bounds(segment.mask))], key=judge.rating)


def _part_of_scene(judge: Judge, segment: Segment, pool: list[Segment]) -> float:
    """From 0 to 1: how sure SAM is of something that includes this, leaves the hand out, and leaves the picture."""
    including = (each for each in pool if segment.share_in(each.mask) > 0.8)
    handless = (each for each in including if judge.limb.seen.share_in(each.mask) < 0.3)
    return max(((each.quality * each.stability) ** 2 * (1 - judge.not_scene(each)) for each in handless), default=0)


def _round_grasp(judge: Judge) -> list[Segment]:
    """From one point SAM is sure of a label and unsure of the whole, so rough wholes are asked for again by a box."""
    fingers = filled([hull(judge.limb.outline.landmarks[FINGERS])], judge.flesh.shape)
    nearness = 1 - distance_transform_edt(~fingers) / (REACH * judge.hand_length)
    pool = _sow(judge, nearness.clip(0), SEEDS)

    def promise(segment: Segment) -> float:
        sound = judge.sound(segment)
        return sound**0.3 * judge.not_scene(segment) * judge.placed(segment) if sound > HOPELESS else 0.0

    for rough in islice(_distinct(pool, promise, 0.7), BOXED_AGAIN):
        pool += judge.view.segments(outside=judge.limb.points, box=bounds(without_specks(rough.mask)))
    return pool


def _in_box(judge: Judge, box: Array) -> list[Segment]:
    boxed = judge.view.segments(box=box) + judge.view.segments(outside=judge.limb.points, box=box)
    return boxed + _sow(judge, cells_in(box) * 1.0, SEEDS_IN_A_BOX)


def _sow(judge: Judge, priority: Array, count: int) -> list[Segment]:
    """Prompts of one point each, far from the hand's edge and from each other, and seldom twice on one thing."""
    free = (judge.flesh < 0.5) & (priority > 0)
    priority = priority * np.minimum(distance_transform_edt(judge.flesh < 0.5) / 3, 1) * free
    room, found = np.full(priority.shape, 0.5 * judge.hand_length), []
    for _ in range(count):
        seed = CELLS.reshape(-1, 2)[(priority * room).argmax()]
        segments = judge.view.segments([seed])
        found += segments
        room = np.minimum(room, length(CELLS - seed))
        priority = np.where(min(segments, key=lambda segment: segment.area).mask, 0.6 * priority, priority)
    return found


def _joined(judge: Judge, body: Segment, pool: list[Segment]) -> Segment:
    """SAM is asked again, for the body together with each likely piece."""

    def promise(piece: Segment) -> float:
        if piece.share_in(body.mask) > 0.6 or judge.sound(piece) < LEAST_PROMISE:
            return 0.0
        if judge.box is None:
            return judge.continues(piece, body)
        return judge.sound(piece) * piece.share_in(cells_in(judge.box)) ** 3 * judge.touched(piece) ** 0.5

    for piece in islice(_distinct(pool, promise, 0.5, LEAST_PROMISE), MOST_PIECES):
        both = Segment(np.maximum(body.logits, piece.logits), 0.85 * min(body.quality, piece.quality))
        points = anchors(body.mask, 2) + anchors(piece.mask & ~body.mask, 1)
        options = judge.view.segments(points, judge.limb.points, bounds(both.mask))
        if judge.box is not None:
            options += [both, *judge.view.segments(points, judge.limb.points)]
        body = max([body, *options], key=judge.rating)
    return body


def _distinct(
    segments: Iterable[Segment], worth: Callable[[Segment], float], most_overlap: float, least: float = 0.0
) -> Iterator[Segment]:
    """From the worthiest down, without those that repeat an earlier one."""
    given: list[Array] = []
    for value, segment in sorted(((worth(each), each) for each in segments), key=lambda pair: -pair[0]):
        overlaps = (np.count_nonzero(segment.mask & mask) / np.count_nonzero(segment.mask | mask) for mask in given)
        if value > least and all(overlap < most_overlap for overlap in overlaps):
            given.append(segment.mask)
            yield segment
