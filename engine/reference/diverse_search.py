"""A grasp search that is steered away from the grasps found so far."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..grasp.grips import GRIPS
from ..grasp.objective import GraspObjective
from ..grasp.placement import place
from ..grasp.search import GUESSES, Grasp, refine, search_fields
from ..grasp.surroundings import Surroundings
from ..hand.probes import HandBody
from ..hand.skeleton import Side
from ..scene.prop_shape import PropShape
from .similarity import GraspCandidate, GraspSimilarity

SOLVED = 44  # placements in a search
TRUST = replace(GUESSES, weighed=12, polished=2)
SAME_GRIP = 0.55  # the cost of each earlier use of a grip


@dataclass(frozen=True, eq=False)
class DiverseSearch:
    prop: PropShape
    bodies: dict[Side, HandBody]
    similarity: GraspSimilarity
    rng: np.random.Generator

    def search(
        self, side: Side, objective: GraspObjective, surroundings: Surroundings, known: list[GraspCandidate]
    ) -> Iterator[Grasp]:
        """Yield grasps that are good and unlike the `known` ones first. Their costs leave that likeness out."""
        prop, body, uses = self.prop, self.bodies[side], _uses(side, known)
        crowding = partial(self.similarity.crowding, side, known)
        surroundings, aversion = search_fields(prop, objective, surroundings)
        grips = {name: cost + SAME_GRIP * uses[name] for name, cost in objective.grips.items()}
        placed = place(
            prop, body, replace(objective, grips=grips, bias=crowding), surroundings, aversion, self.rng, SOLVED
        )
        if placed is None:
            return
        repeats = SAME_GRIP * np.array([uses[name] for name in GRIPS])[placed.grips]
        placed, redundancy = replace(placed, costs=placed.costs - repeats), repeats + crowding(placed.postures)
        for number, grasp in refine(prop, body, objective, surroundings, aversion, placed, TRUST, np.inf, redundancy):
            yield replace(grasp, cost=grasp.cost - redundancy[number])

    def redundancy(self, candidate: GraspCandidate, known: list[GraspCandidate]) -> float:
        """Return the cost of showing a grasp beside the `known` ones."""
        costs = [
            self.similarity.crowding(side, known, grasp.posture)[0] + SAME_GRIP * _uses(side, known)[grasp.grip.name]
            for side, grasp in candidate.hands.items()
        ]
        return float(np.mean(costs))


def _uses(side: Side, known: list[GraspCandidate]) -> Counter[str]:
    """Return how often each grip is used by one side of the `known` grasps."""
    return Counter(candidate.hands[side].grip.name for candidate in known if side in candidate.hands)
