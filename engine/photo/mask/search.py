"""Prompting SAM for the held object, with a box or from the hand alone."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import islice

import numpy as np
from scipy.ndimage import binary_erosion, distance_transform_edt

from ...arrays import Array, length
from .outline import FINGERS, filled, hull
from .scorer import HOPELESS, MaskScorer, cells_in
from .view import CELLS, SamMask, bounds, interior_points, without_specks

SEEDS, SEEDS_IN_A_BOX = 26, 14  # one-point prompts
REACH = 0.3  # in hand lengths: how far from the fingers seeds are tried
BOXED_AGAIN = 8  # masks that are prompted for again by their bounding box
STARTS = 2  # masks to which pieces are joined
MOST_PIECES = 3  # that are tried on each
LEAST_PROMISE = 0.15  # the score that a piece needs to be tried
LEAST_CONFIDENCE, LEAST_RATING_IN_A_BOX = 0.23, 0.2  # these lean to refusing, which a box or a click mends
START_OVERLAP, BOXED_OVERLAP, PIECE_OVERLAP = 0.3, 0.7, 0.5  # intersections over union that make two masks one
STABLE = 0.9  # a mask with more stability is not frayed
REFINING_POINTS = 5  # added to the prompt for one that is
INCLUDED = 0.8  # the share of a mask that a larger one covers if it includes it
HANDLESS = 0.3  # the share of the hand that a mask of the background may cover
PLAUSIBILITY_POWER = 0.3  # low, since SAM is unsure of the rough wholes that are worth boxing
HAND_CLEARANCE = 3  # cells from the hand at which a seed has its full priority
SEED_SPACING = 0.5  # in hand lengths: seeds that are further apart gain nothing
SEEN_AGAIN = 0.6  # the share of its priority that a cell keeps once a mask has covered it
ALREADY_JOINED = 0.6  # the share of a piece in the body above which it adds nothing
UNION_QUALITY = 0.85  # a plain union is trusted by this factor less than SAM's own masks
MOST_HAND = 0.5  # in the hand's map, from 0 to 1: no prompt is put on a cell with this much
SIZE_DISCOUNT = 0.5  # the power of the size score that is divided out of a confidence, so that small things pass
IN_BOX_POWER = 3  # how much it counts that a piece lies in the user's box, against 1 for its plausibility
PIECE_TOUCH_POWER = 0.5  # and that the fingers touch it


def search(scorer: MaskScorer) -> SamMask | None:
    """Return the likeliest mask, joined to the pieces that fingers cut off from it, or None if nothing looks held."""
    pool = _round_grasp(scorer) if scorer.box is None else _in_box(scorer, scorer.box)
    starts = list(islice(_distinct(pool, scorer.rating, START_OVERLAP), STARTS if scorer.box is None else 1))
    if not starts:
        return None
    best = max((_joined(scorer, start, pool) for start in starts), key=scorer.rating)
    best = _refined(scorer, best)
    if scorer.box is not None:
        return best if scorer.rating(best) > LEAST_RATING_IN_A_BOX else None
    confidence = scorer.rating(best) / scorer.sized(best) ** SIZE_DISCOUNT * (1 - _part_of_scene(scorer, best, pool))
    return best if confidence > LEAST_CONFIDENCE else None


def _refined(scorer: MaskScorer, candidate: SamMask) -> SamMask:
    """Return the best mask after prompting again with points spread over this one, which mends a frayed mask."""
    inner = CELLS[binary_erosion(candidate.logits > -1) & candidate.mask & (scorer.hand_map < MOST_HAND)]
    if candidate.stability > STABLE or not len(inner):
        return candidate
    points = interior_points(candidate.mask, 1)
    for _ in range(REFINING_POINTS):
        points.append(inner[length(inner[:, None] - np.array(points)).min(axis=1).argmax()])
    options = scorer.view.candidates(points, scorer.hand.points, bounds(candidate.mask))
    return max([candidate, *options], key=scorer.rating)


def _part_of_scene(scorer: MaskScorer, candidate: SamMask, pool: list[SamMask]) -> float:
    """Return from 0 to 1 how sure SAM is of a larger mask that omits the hand and runs out of the view."""
    including = (each for each in pool if candidate.share_in(each.mask) > INCLUDED)
    handless = (each for each in including if scorer.hand.seen.share_in(each.mask) < HANDLESS)
    return max(((each.quality * each.stability) ** 2 * (1 - scorer.not_scene(each)) for each in handless), default=0)


def _round_grasp(scorer: MaskScorer) -> list[SamMask]:
    """Return masks from points round the fingers. A point tends to give a label, so the best are boxed again."""
    fingers = filled([hull(scorer.hand.outline.landmarks[FINGERS])], scorer.hand_map.shape)
    nearness = 1 - distance_transform_edt(~fingers) / (REACH * scorer.hand_length)
    pool = _point_prompts(scorer, nearness.clip(0), SEEDS)

    def promise(candidate: SamMask) -> float:
        if not (plausibility := scorer.plausibility(candidate)) > HOPELESS:
            return 0.0
        return plausibility**PLAUSIBILITY_POWER * scorer.not_scene(candidate) * scorer.placed(candidate)

    for rough in islice(_distinct(pool, promise, BOXED_OVERLAP), BOXED_AGAIN):
        pool += scorer.view.candidates(outside=scorer.hand.points, box=bounds(without_specks(rough.mask)))
    return pool


def _in_box(scorer: MaskScorer, box: Array) -> list[SamMask]:
    boxed = scorer.view.candidates(box=box) + scorer.view.candidates(outside=scorer.hand.points, box=box)
    return boxed + _point_prompts(scorer, cells_in(box) * 1.0, SEEDS_IN_A_BOX)


def _point_prompts(scorer: MaskScorer, priority: Array, count: int) -> list[SamMask]:
    """Return the masks of `count` one-point prompts, spread out and away from the hand's edge."""
    free = (scorer.hand_map < MOST_HAND) & (priority > 0)
    priority = priority * np.minimum(distance_transform_edt(scorer.hand_map < MOST_HAND) / HAND_CLEARANCE, 1) * free
    room, found = np.full(priority.shape, SEED_SPACING * scorer.hand_length), []
    for _ in range(count):
        seed = CELLS.reshape(-1, 2)[(priority * room).argmax()]
        candidates = scorer.view.candidates([seed])
        found += candidates
        room = np.minimum(room, length(CELLS - seed))
        priority = np.where(min(candidates, key=lambda candidate: candidate.area).mask, SEEN_AGAIN * priority, priority)
    return found


def _joined(scorer: MaskScorer, body: SamMask, pool: list[SamMask]) -> SamMask:
    """Return the best mask after prompting for `body` together with each piece that may belong to it."""

    def promise(piece: SamMask) -> float:
        if piece.share_in(body.mask) > ALREADY_JOINED or scorer.plausibility(piece) < LEAST_PROMISE:
            return 0.0
        if scorer.box is None:
            return scorer.continues(piece, body)
        return (
            scorer.plausibility(piece)
            * piece.share_in(cells_in(scorer.box)) ** IN_BOX_POWER
            * scorer.touched(piece) ** PIECE_TOUCH_POWER
        )

    for piece in islice(_distinct(pool, promise, PIECE_OVERLAP, LEAST_PROMISE), MOST_PIECES):
        both = SamMask(np.maximum(body.logits, piece.logits), UNION_QUALITY * min(body.quality, piece.quality))
        points = interior_points(body.mask, 2) + interior_points(piece.mask & ~body.mask, 1)
        options = scorer.view.candidates(points, scorer.hand.points, bounds(both.mask))
        if scorer.box is not None:
            options += [both, *scorer.view.candidates(points, scorer.hand.points)]
        body = max([body, *options], key=scorer.rating)
    return body


def _distinct(
    candidates: Iterable[SamMask], worth: Callable[[SamMask], float], most_overlap: float, least: float = 0.0
) -> Iterator[SamMask]:
    """Yield masks worth more than `least`, best first, without those that overlap an earlier one too much."""
    given: list[Array] = []
    for value, candidate in sorted(((worth(each), each) for each in candidates), key=lambda pair: -pair[0]):
        overlaps = (np.count_nonzero(candidate.mask & mask) / np.count_nonzero(candidate.mask | mask) for mask in given)
        if value > least and all(overlap < most_overlap for overlap in overlaps):
            given.append(candidate.mask)
            yield candidate
