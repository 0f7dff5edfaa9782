"""Searching again and again, each time where a fresh grasp is likeliest, until there are enough."""

from __future__ import annotations

from collections.abc import Callable
from itertools import islice

import numpy as np

from .likeness import Candidate
from .seeking import Seeker
from .ways import Way

TYPICAL = 3.0  # what a way that has not been searched is expected to cost, beyond its price
FRUITLESS = 2.5  # added to that after a search that finds nothing new
MOST_MISSES = 2  # in a row, after which a way is spent
TRIED, KEPT = 5, 3  # grasps of one search
WORST, SPREAD = 13.0, 4.5  # no grasp is shown that costs more than this, or this much more than the best
GOOD_SPREAD = 2.5  # nor does searching end early while one costs this much more


def gather(
    seeker: Seeker, ways: list[Way], count: int, found: list[Candidate], report: Callable[[int], None]
) -> list[Candidate]:
    """Up to `count` grasps of which no two are alike, the best first. It adds to those `found` before."""
    expected, misses = {way: way.price + TYPICAL for way in ways}, dict.fromkeys(ways, 0)
    pool, chosen = list(found), list(found)
    least, most = 2 + count // 2, 2 + 3 * count // 2
    for searches in range(most):
        good = len(chosen) == count and chosen[-1].cost < max(chosen[0].cost, TYPICAL) + GOOD_SPREAD
        if not expected or (len(chosen) == count and searches >= (least if good else 2 + count)):
            break
        report(len(chosen))
        way = min(expected, key=expected.__getitem__)
        fresh = _fresh(seeker, way, chosen)
        pool += fresh
        earlier, chosen = chosen, _choose(seeker, pool, count)
        misses[way] = 0 if any(candidate not in earlier for candidate in chosen) else misses[way] + 1
        if misses[way] == MOST_MISSES and (len(chosen) == count or not fresh):
            del expected[way]
        elif misses[way]:
            expected[way] += FRUITLESS
        else:
            expected[way] = float(np.mean([new.cost + seeker.staleness(new, chosen) / 2 for new in fresh]))
    return chosen


def _fresh(seeker: Seeker, way: Way, known: list[Candidate]) -> list[Candidate]:
    """Those of one search that are new, or better than the known grasps that they are like."""
    fresh: list[Candidate] = []
    for candidate in islice(way.search(known), TRIED):
        rivals = (other for other in [*known, *fresh] if other.cost <= candidate.cost)
        if candidate.cost < WORST and not any(seeker.likeness.alike(candidate, other) for other in rivals):
            fresh.append(candidate)
        if len(fresh) == KEPT:
            break
    return fresh


def _choose(seeker: Seeker, pool: list[Candidate], count: int) -> list[Candidate]:
    """Each time the best that is left, counting its likeness to those before."""
    chosen: list[Candidate] = []
    while pool and len(chosen) < count:
        chosen.append(min(pool, key=lambda candidate: candidate.cost + seeker.staleness(candidate, chosen)))
        ceiling = max(chosen[0].cost, TYPICAL) + SPREAD
        pool = [other for other in pool if other.cost < ceiling and not seeker.likeness.alike(other, chosen[-1])]
    return sorted(chosen, key=lambda candidate: candidate.cost)
