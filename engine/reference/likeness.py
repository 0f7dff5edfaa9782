"""Whether two grasps are the same to a viewer.

A hand that has only gone round a can has not found another grasp. So a grasp is described by what its hand meets:
where the prop's bulk lies and which way it stretches, which way is up, and how the fingers are bent.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from ..arrays import UP, Array, length
from ..grasp.search import Grasp
from ..hand.joints import Posture, linkage_of
from ..hand.probes import Body
from ..hand.skeleton import Side
from ..scene.prop_shape import PropShape

# What a metre, a turn of the vertical and a radian of a hinge each count for. A distance of 1 is plainly another grasp.
PER_METRE, PER_TILT, PER_BEND = 17.0, 1.25, 0.65
LEAST_DISTANCE = 0.55
LEAST_APART, LEAST_RESHAPED, LEAST_GAP, LEAST_HEIGHT = 0.028, 0.008, 0.003, 0.012  # metres, on average over a hand
NEAR = 0.03  # gaps beyond this all count the same
SAME_PLACE, PLACE_SIZE = 2.0, 0.045  # the cost of a palm where another is, and the metres over which it fades
CROWDING, CROWDED_WITHIN = 3.5, 1.2  # the cost of repeating a grasp, and the distance over which it fades


@dataclass(frozen=True, eq=False)
class Candidate:
    hands: dict[Side, Grasp]
    cost: float
    lifted: bool


@dataclass(frozen=True, eq=False)
class _Look:
    features: Array
    spheres: Array  # (S, 3) that fill the hand
    in_hand: Array  # (S, 3) the same in the wrist's frame
    gaps: Array  # (S,) from each to the prop

    def distances(self, other: _Look) -> tuple[float, float, float]:
        """As a whole, in place, and in the hold itself, which stays the same if it slides along a handle.

        Each is 1 where two grasps stop being alike.
        """
        spec = max(
            length(self.in_hand - other.in_hand).mean() / LEAST_RESHAPED,
            np.abs(self.gaps - other.gaps).mean() / LEAST_GAP,
            np.abs(self.spheres - other.spheres)[:, 2].mean() / LEAST_HEIGHT,
        )
        whole, place = length(self.features - other.features), length(self.spheres - other.spheres).mean()
        return float(whole) / LEAST_DISTANCE, place / LEAST_APART, spec


class Likeness:
    def __init__(self, prop: PropShape, bodies: dict[Side, Body]) -> None:
        self._prop, self._bodies = prop, bodies
        self._looks: dict[Grasp, _Look] = {}
        variances, axes = np.linalg.eigh(np.cov(prop.points.T))
        self._stretch = axes * np.sqrt(np.abs(variances)) @ axes.T

    def features(self, postures: Posture) -> Array:
        """(B, F) of a batch of one side's hands."""
        to_hand = np.swapaxes(postures.rotation, 1, 2)
        middle = (to_hand @ (self._prop.centroid - postures.position)[..., None])[..., 0]
        stretch = (to_hand @ self._stretch @ postures.rotation).reshape(-1, 9)
        return np.c_[PER_METRE * middle, PER_METRE * stretch, PER_TILT * to_hand @ UP, PER_BEND * postures.angles]

    def crowding(self, side: Side, others: list[Candidate], postures: Posture) -> Array:
        """(B,) costs of being like grasps that there are already."""
        taken = [other.hands[side].posture for other in others if side in other.hands]
        if not taken:
            return np.zeros(len(postures))
        known = Posture.join(taken)
        felt = cdist(self.features(postures), self.features(known)).min(axis=1)
        apart = cdist(self._palms(side, postures), self._palms(side, known)).min(axis=1) / np.sqrt(2)
        return CROWDING * np.exp(-((felt / CROWDED_WITHIN) ** 2)) + SAME_PLACE * np.exp(-((apart / PLACE_SIZE) ** 2))

    def alike(self, first: Candidate, second: Candidate) -> bool:
        if first.hands.keys() != second.hands.keys():
            return False
        distances = [
            self._look(side, grasp).distances(self._look(side, second.hands[side]))
            for side, grasp in first.hands.items()
        ]
        return bool(np.mean(distances, axis=0).min() < 1)

    def _look(self, side: Side, grasp: Grasp) -> _Look:
        if grasp not in self._looks:
            body, posture = self._bodies[side], grasp.posture
            spheres = body.bulk.centres(linkage_of(body.model).transforms(posture))[0]
            gaps = np.minimum(self._prop.surface.closest(spheres)[0] - body.bulk.radii, NEAR)
            in_hand = (spheres - posture.position) @ posture.rotation[0]
            self._looks[grasp] = _Look(self.features(posture)[0], spheres, in_hand, gaps)
        return self._looks[grasp]

    def _palms(self, side: Side, postures: Posture) -> Array:
        """(B, 6): the index and the little finger's knuckles."""
        knuckles = self._bodies[side].model.joints[[1, 7]]
        return (postures.position[:, None] + knuckles @ np.swapaxes(postures.rotation, 1, 2)).reshape(-1, 6)
