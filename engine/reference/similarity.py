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
from ..hand.probes import HandBody
from ..hand.skeleton import Side
from ..scene.prop_shape import PropShape

# What a metre, a turn of the vertical and a radian of a hinge each count for. A distance of 1 is plainly another grasp.
PER_METRE, PER_TILT, PER_BEND = 17.0, 1.25, 0.65
LEAST_DISTANCE = 0.55  # between the features of two grasps that are not alike
LEAST_APART, LEAST_RESHAPED, LEAST_GAP, LEAST_HEIGHT = 0.028, 0.008, 0.003, 0.012  # metres, on average over a hand
NEAR = 0.03  # metres; gaps beyond this all count the same
SAME_PLACE, PLACE_SIZE = 2.0, 0.045  # the cost of a palm where another is, and the metres over which it fades
CROWDING, CROWDED_WITHIN = 3.5, 1.2  # the cost of repeating a grasp, and the distance over which it fades


@dataclass(frozen=True, eq=False)
class GraspCandidate:
    """A grasp of one hand or two that may be shown, in the prop's space."""

    hands: dict[Side, Grasp]
    cost: float
    lifted: bool  # whether it was found with the prop off the table


@dataclass(frozen=True, eq=False)
class _Descriptor:
    """What is compared of one hand's grasp."""

    features: Array
    spheres: Array  # (S, 3) that fill the hand
    in_hand: Array  # (S, 3) the same in the wrist's frame
    gaps: Array  # (S,) from each to the prop

    def distances(self, other: _Descriptor) -> tuple[float, float, float]:
        """Return how far apart two grasps are in features, in place, and in the hold, which sliding does not change.

        Each is 1 where two grasps stop being alike.
        """
        hold = max(
            length(self.in_hand - other.in_hand).mean() / LEAST_RESHAPED,
            np.abs(self.gaps - other.gaps).mean() / LEAST_GAP,
            np.abs(self.spheres - other.spheres)[:, 2].mean() / LEAST_HEIGHT,
        )
        whole, place = length(self.features - other.features), length(self.spheres - other.spheres).mean()
        return float(whole) / LEAST_DISTANCE, place / LEAST_APART, hold


class GraspSimilarity:
    """Compares grasps of one prop."""

    def __init__(self, prop: PropShape, bodies: dict[Side, HandBody]) -> None:
        self._prop, self._bodies = prop, bodies
        self._descriptors: dict[Grasp, _Descriptor] = {}
        variances, axes = np.linalg.eigh(np.cov(prop.points.T))
        self._stretch = axes * np.sqrt(np.abs(variances)) @ axes.T

    def features(self, postures: Posture) -> Array:
        """Return (B, F) features of a batch of one side's hands, which do not change round a symmetric prop."""
        to_hand = np.swapaxes(postures.rotation, 1, 2)
        middle = (to_hand @ (self._prop.centroid - postures.position)[..., None])[..., 0]
        stretch = (to_hand @ self._stretch @ postures.rotation).reshape(-1, 9)
        return np.c_[PER_METRE * middle, PER_METRE * stretch, PER_TILT * to_hand @ UP, PER_BEND * postures.angles]

    def crowding(self, side: Side, others: list[GraspCandidate], postures: Posture) -> Array:
        """Return the (B,) costs of being like the grasps in `others`."""
        taken = [other.hands[side].posture for other in others if side in other.hands]
        if not taken:
            return np.zeros(len(postures))
        known = Posture.join(taken)
        in_features = cdist(self.features(postures), self.features(known)).min(axis=1)
        apart = cdist(self._palms(side, postures), self._palms(side, known)).min(axis=1) / np.sqrt(2)
        same_grasp = CROWDING * np.exp(-((in_features / CROWDED_WITHIN) ** 2))
        return same_grasp + SAME_PLACE * np.exp(-((apart / PLACE_SIZE) ** 2))

    def alike(self, first: GraspCandidate, second: GraspCandidate) -> bool:
        """Return whether a viewer would take two grasps for the same one."""
        if first.hands.keys() != second.hands.keys():
            return False
        distances = [
            self._descriptor(side, grasp).distances(self._descriptor(side, second.hands[side]))
            for side, grasp in first.hands.items()
        ]
        return bool(np.mean(distances, axis=0).min() < 1)

    def _descriptor(self, side: Side, grasp: Grasp) -> _Descriptor:
        if grasp not in self._descriptors:
            body, posture = self._bodies[side], grasp.posture
            spheres = body.bulk.centres(linkage_of(body.model).transforms(posture))[0]
            gaps = np.minimum(self._prop.surface.closest(spheres)[0] - body.bulk.radii, NEAR)
            in_hand = (spheres - posture.position) @ posture.rotation[0]
            self._descriptors[grasp] = _Descriptor(self.features(posture)[0], spheres, in_hand, gaps)
        return self._descriptors[grasp]

    def _palms(self, side: Side, postures: Posture) -> Array:
        """Return the (B, 6) positions of the index and little fingers' knuckles."""
        knuckles = self._bodies[side].model.joints[[1, 7]]
        return (postures.position[:, None] + knuckles @ np.swapaxes(postures.rotation, 1, 2)).reshape(-1, 6)
