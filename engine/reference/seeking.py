"""One search for grasps that are unlike those found so far."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..grasp.grips import GRIPS
from ..grasp.objective import GraspObjective
from ..grasp.placement import place
from ..grasp.search import GUESSES, Grasp, refined
from ..grasp.surroundings import Surroundings
from ..hand.probes import Body
from ..hand.skeleton import Side
from ..scene.prop_shape import PropShape
from .likeness import Candidate, Likeness

SOLVED = 44  # placements in a search
TRUST = replace(GUESSES, weighed=12, polished=2)
SAME_GRIP = 0.55  # the cost of each earlier use of a grip


@dataclass(frozen=True, eq=False)
class Seeker:
    prop: PropShape
    bodies: dict[Side, Body]
    likeness: Likeness
    rng: np.random.Generator

    def seek(
        self, side: Side, objective: GraspObjective, surroundings: Surroundings, known: list[Candidate]
    ) -> Iterator[Grasp]:
        """The freshest good grasps first. Their costs are their own, whatever is `known`."""
        prop, body, uses = self.prop, self.bodies[side], _uses(side, known)
        crowding = partial(self.likeness.crowding, side, known)
        if objective.keep_out:
            surroundings = surroundings.with_attached(objective.keep_out)
        aversion = prop.field.paint(prop.points, objective.aversion)
        grips = {name: cost + SAME_GRIP * uses[name] for name, cost in objective.grips.items()}
        placed = place(
            prop, body, replace(objective, grips=grips, bias=crowding), surroundings, aversion, self.rng, SOLVED
        )
        if placed is None:
            return
        repeats = SAME_GRIP * np.array([uses[name] for name in GRIPS])[placed.grips]
        placed, staleness = replace(placed, costs=placed.costs - repeats), repeats + crowding(placed.postures)
        for number, grasp in refined(prop, body, objective, surroundings, aversion, placed, TRUST, np.inf, staleness):
            yield replace(grasp, cost=grasp.cost - staleness[number])

    def staleness(self, candidate: Candidate, known: list[Candidate]) -> float:
        """The cost of showing a grasp beside others."""
        costs = [
            self.likeness.crowding(side, known, grasp.posture)[0] + SAME_GRIP * _uses(side, known)[grasp.grip.name]
            for side, grasp in candidate.hands.items()
        ]
        return float(np.mean(costs))


def _uses(side: Side, known: list[Candidate]) -> Counter[str]:
    return Counter(candidate.hands[side].grip.name for candidate in known if side in candidate.hands)
