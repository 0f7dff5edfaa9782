"""Selecting a diverse set of grasps, by repeated searches with whichever strategy promises most."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import islice

import numpy as np

from .diverse_search import DiverseSearch
from .similarity import GraspCandidate
from .strategies import Strategy

TYPICAL = 3.0  # what a strategy that has not been searched is expected to cost, beyond its own cost
FRUITLESS = 2.5  # added to that after a search that finds nothing new
MOST_MISSES, MOST_BARREN = 2, 4  # such searches in a row, after which a strategy is spent, and after which all are
TRIED, KEPT = 5, 3  # grasps of one search that are looked at, and the most that are kept
WORST, SPREAD = 12.0, 4.5  # no grasp is shown that costs more than this, or this much more than the best
GOOD_SPREAD = 2.5  # nor does searching end early while one costs this much more
MOST_TIERS = 3  # of strategies that are tried to make up the count, once any grasp is found


def select_grasps(
    searcher: DiverseSearch, tiers: Iterable[list[Strategy]], count: int, report: Callable[[int], None]
) -> list[GraspCandidate]:
    """Return up to `count` distinct grasps, from as few tiers as will do. `report` is told how many there are."""
    found: list[GraspCandidate] = []
    for number, strategies in enumerate(tiers, 1):
        found = _fill(searcher, strategies, count, found, report)
        if len(found) == count or (found and number == MOST_TIERS):
            break
    return found


def _fill(
    searcher: DiverseSearch,
    strategies: list[Strategy],
    count: int,
    found: list[GraspCandidate],
    report: Callable[[int], None],
) -> list[GraspCandidate]:
    """Return up to `count` grasps of which no two are alike, the best first. Those `found` before stay ahead."""
    expected, misses = {strategy: strategy.cost + TYPICAL for strategy in strategies}, dict.fromkeys(strategies, 0)
    chosen = list(found)
    pool: list[GraspCandidate] = []
    missing, barren = count - len(found), 0
    for searches in range(2 + 3 * missing // 2):
        good = len(chosen) == count and chosen[-1].cost < _reference_cost(chosen) + GOOD_SPREAD
        enough = len(chosen) == count and searches >= (2 + missing // 2 if good else 1 + missing)
        if enough or not expected or barren == MOST_BARREN:
            break
        report(len(chosen))
        strategy = min(expected, key=expected.__getitem__)
        fresh = _novel(searcher, strategy, chosen)
        pool += fresh
        earlier, chosen = chosen, _choose(searcher, found, pool, count)
        if any(candidate not in earlier for candidate in chosen) and fresh:
            barren = misses[strategy] = 0
            expected[strategy] = float(np.mean([new.cost + searcher.redundancy(new, chosen) / 2 for new in fresh]))
        else:
            barren += 1
            misses[strategy] += 1
            expected[strategy] += FRUITLESS
            if misses[strategy] == MOST_MISSES and len(expected) > 1:
                del expected[strategy]
    floor = found[-1].cost if found else -np.inf
    return [*found, *(replace(new, cost=max(new.cost, floor)) for new in chosen[len(found) :])]


def _novel(searcher: DiverseSearch, strategy: Strategy, known: list[GraspCandidate]) -> list[GraspCandidate]:
    """Return the grasps of one search that are new, or better than the known grasps that they are like."""
    fresh: list[GraspCandidate] = []
    for candidate in islice(strategy.search(known), TRIED):
        rivals = (other for other in [*known, *fresh] if other.cost <= candidate.cost)
        if candidate.cost < WORST and not any(searcher.similarity.alike(candidate, other) for other in rivals):
            fresh.append(candidate)
        if len(fresh) == KEPT:
            break
    return fresh


def _reference_cost(chosen: list[GraspCandidate]) -> float:
    """Return the cost that other grasps are compared with: the best one's, but no less than TYPICAL."""
    return max(chosen[0].cost, TYPICAL) if chosen else np.inf


def _choose(
    searcher: DiverseSearch, found: list[GraspCandidate], pool: list[GraspCandidate], count: int
) -> list[GraspCandidate]:
    """Return `found`, followed by a greedy choice from `pool` by cost and redundancy, up to `count` in all."""
    chosen, alike = list(found), searcher.similarity.alike
    pool = [new for new in pool if not any(alike(new, old) for old in found)]
    while len(chosen) < count and (pool := [new for new in pool if new.cost < _reference_cost(chosen) + SPREAD]):
        chosen.append(min(pool, key=lambda candidate: candidate.cost + searcher.redundancy(candidate, chosen)))
        pool = [other for other in pool if not alike(other, chosen[-1])]
    return [*found, *sorted(chosen[len(found) :], key=lambda candidate: candidate.cost)]
