"""Searching again and again, each time where a fresh grasp is likeliest, until there are enough."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from itertools import islice

import numpy as np

from .likeness import Candidate
from .seeking import Seeker
from .ways import Way

TYPICAL = 3.0  # what a way that has not been searched is expected to cost, beyond its price
FRUITLESS = 2.5  # added to that after a search that finds nothing new
MOST_MISSES, MOST_BARREN = 2, 4  # such searches in a row, after which a way is spent, and after which all are
TRIED, KEPT = 5, 3  # grasps of one search
WORST, SPREAD = 12.0, 4.5  # no grasp is shown that costs more than this, or this much more than the best
GOOD_SPREAD = 2.5  # nor does searching end early while one costs this much more


def gather(
    seeker: Seeker, ways: list[Way], count: int, found: list[Candidate], report: Callable[[int], None]
) -> list[Candidate]:
    """Up to `count` grasps of which no two are alike, the best first. Those `found` before stay ahead."""
    expected, misses = {way: way.price + TYPICAL for way in ways}, dict.fromkeys(ways, 0)
    chosen = list(found)
    pool: list[Candidate] = []
    missing, barren = count - len(found), 0
    for searches in range(2 + 3 * missing // 2):
        good = len(chosen) == count and chosen[-1].cost < _best(chosen) + GOOD_SPREAD
        enough = len(chosen) == count and searches >= (2 + missing // 2 if good else 1 + missing)
        if enough or not expected or barren == MOST_BARREN:
            break
        report(len(chosen))
        way = min(expected, key=expected.__getitem__)
        fresh = _fresh(seeker, way, chosen)
        pool += fresh
        earlier, chosen = chosen, _choose(seeker, found, pool, count)
        if any(candidate not in earlier for candidate in chosen) and fresh:
            barren = misses[way] = 0
            expected[way] = float(np.mean([new.cost + seeker.staleness(new, chosen) / 2 for new in fresh]))
        else:
            barren, misses[way], expected[way] = barren + 1, misses[way] + 1, expected[way] + FRUITLESS
            if misses[way] == MOST_MISSES and len(expected) > 1:
                del expected[way]
    floor = found[-1].cost if found else -np.inf
    return [*found, *(replace(new, cost=max(new.cost, floor)) for new in chosen[len(found) :])]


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


def _best(chosen: list[Candidate]) -> float:
    """The cost that the others are held to. One lucky grasp does not raise the bar."""
    return max(chosen[0].cost, TYPICAL) if chosen else np.inf


def _choose(seeker: Seeker, found: list[Candidate], pool: list[Candidate], count: int) -> list[Candidate]:
    """After those `found`, each time the best that is left, counting its likeness to those before."""
    chosen, alike = list(found), seeker.likeness.alike
    pool = [new for new in pool if not any(alike(new, old) for old in found)]
    while len(chosen) < count and (pool := [new for new in pool if new.cost < _best(chosen) + SPREAD]):
        chosen.append(min(pool, key=lambda candidate: candidate.cost + seeker.staleness(candidate, chosen)))
        pool = [other for other in pool if not alike(other, chosen[-1])]
    return [*found, *sorted(chosen[len(found) :], key=lambda candidate: candidate.cost)]
