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
from ..hand.skinning import bone_ends
from ..prop.prop import Prop

# What a metre, a turn of the vertical and a radian of a hinge each count for. A distance of 1 is plainly another grasp.
PER_METRE, PER_TILT, PER_BEND = 17.0, 1.25, 0.65
LEAST_DISTANCE = 0.55
LEAST_APART = 0.03  # metres, for the mean joint of two hands that are not alike
SAME_PLACE, PLACE_SIZE = 2.0, 0.045  # the cost of a palm where another is, and the metres over which it fades
CROWDING, CROWDED_WITHIN = 3.5, 1.2  # the cost of repeating a grasp, and the distance over which it fades


@dataclass(frozen=True, eq=False)
class Candidate:
    hands: dict[Side, Grasp]
    cost: float
    lifted: bool


class Likeness:
    def __init__(self, prop: Prop, bodies: dict[Side, Body]) -> None:
        self._bodies, self._centroid = bodies, prop.centroid
        variances, axes = np.linalg.eigh(np.cov(prop.points.T))
        self._stretch = axes * np.sqrt(np.abs(variances)) @ axes.T

    def features(self, postures: Posture) -> Array:
        """(B, F) of a batch of one side's hands."""
        to_hand = np.swapaxes(postures.rotation, 1, 2)
        middle = (to_hand @ (self._centroid - postures.position)[..., None])[..., 0]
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
        pairs = {side: Posture.join([first.hands[side].posture, second.hands[side].posture]) for side in first.hands}
        felt = np.mean([length(np.subtract(*self.features(pair))) for pair in pairs.values()])
        apart = np.mean([length(np.subtract(*self._joints(side, pair))).mean() for side, pair in pairs.items()])
        return bool(felt < LEAST_DISTANCE or apart < LEAST_APART)

    def _palms(self, side: Side, postures: Posture) -> Array:
        """(B, 6): the index and the little finger's knuckles."""
        knuckles = self._bodies[side].model.joints[[1, 7]]
        return (postures.position[:, None] + knuckles @ np.swapaxes(postures.rotation, 1, 2)).reshape(-1, 6)

    def _joints(self, side: Side, postures: Posture) -> Array:
        model = self._bodies[side].model
        return bone_ends(model, linkage_of(model).transforms(postures))[:, :, 1]
