"""A batch of hands as the optimiser moves them, with the kinematics that tasks share.

The 27 degrees of freedom are a shift of the pivot (metres), a turn about it (a rotation vector), and the 21 hinges
(radians). The shift and the turn are along the world's axes.
"""

from __future__ import annotations

from functools import cached_property

import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import Array, Distance
from ..hand.joints import HINGES, Posture, linkage_of
from ..hand.model import HandModel
from ..hand.probes import Probes, SkinnedPoints

FREEDOMS = 6 + HINGES
AT_WRIST = np.zeros(3)


def per_freedom(shift: float, turn: float, hinge: float) -> Array:
    """Return (27,) values: one for the three shifts, one for the three turns, and one for all the hinges."""
    return np.repeat([shift, turn, hinge], [3, 3, HINGES])


class HandConfiguration:
    """B postures of one hand model. Kinematics and distance queries are computed once, when a task first needs them.

    `local_pivot` is the (3,) point of the flat hand, in metres, about which the wrist's steps turn.
    """

    def __init__(self, model: HandModel, posture: Posture, local_pivot: Array = AT_WRIST) -> None:
        self.model, self.posture, self.local_pivot = model, posture, local_pivot
        self._positions: dict[SkinnedPoints, Array] = {}
        self._clearances: dict[tuple[Probes, Distance], tuple[Array, Array]] = {}

    def with_posture(self, posture: Posture) -> HandConfiguration:
        """Return the same hand in other postures."""
        return HandConfiguration(self.model, posture, self.local_pivot)

    def where(self, chosen: Array, other: HandConfiguration) -> HandConfiguration:
        """Return these postures where (B,) `chosen` is true, and those of `other` elsewhere."""
        return self.with_posture(self.posture.where(chosen, other.posture))

    def integrate(self, step: Array) -> HandConfiguration:
        """Return the batch moved by a (B, 27) step, whatever the joint limits."""
        posture, turn = self.posture, Rotation.from_rotvec(step[:, 3:6]).as_matrix()
        position = self.pivot + step[:, :3] + (turn @ (posture.position - self.pivot)[..., None])[..., 0]
        return self.with_posture(Posture(turn @ posture.rotation, position, posture.angles + step[:, 6:]))

    def difference(self, base: HandConfiguration) -> Array:
        """Return the (B, 27) step that leads here from `base`."""
        turn = Rotation.from_matrix(self.posture.rotation @ np.swapaxes(base.posture.rotation, 1, 2)).as_rotvec()
        return np.concatenate([self.pivot - base.pivot, turn, self.posture.angles - base.posture.angles], axis=1)

    @cached_property
    def pivot(self) -> Array:
        """(B, 3) the pivot in the world, in metres."""
        return self.posture.position + self.posture.rotation @ self.local_pivot

    def positions(self, points: SkinnedPoints) -> Array:
        """Return the (B, N, 3) positions of points on the hand, in metres."""
        if points not in self._positions:
            self._positions[points] = np.ascontiguousarray(points.centres(self._kinematics[0]))
        return self._positions[points]

    def clearances(self, probes: Probes, distance: Distance) -> tuple[Array, Array]:
        """Return each probe's (B, N) gap to a surface in metres, negative inside, and the (B, N, 3) normals there."""
        if (probes, distance) not in self._clearances:
            distances, normals = distance(self.positions(probes))
            self._clearances[probes, distance] = distances - probes.radii, normals
        return self._clearances[probes, distance]

    def jacobian(self, positions: Array, directions: Array, moved_by: Array, scale: float = 1.0) -> Array:
        """Return (B, N, 27): `scale` times how far a unit of each freedom moves points along given directions.

        `positions` and `directions` are (B, N, 3), and `moved_by` is (..., N, 27) as in `SkinnedPoints`. Each row is
        its line's wrench times the freedoms' twists, which is exact for a point that one bone carries and close for
        one that several do.
        """
        wrenches = np.concatenate([directions, _cross(positions - self.pivot[:, None], directions)], axis=2)
        jacobian = np.concatenate([wrenches, wrenches @ self._twists], axis=2)
        jacobian *= scale
        jacobian *= moved_by
        return jacobian

    @cached_property
    def _kinematics(self) -> tuple[Array, Array, Array]:
        return linkage_of(self.model).transforms_and_hinges(self.posture)

    @cached_property
    def _twists(self) -> Array:
        """(B, 6, 21) for each hinge, the velocity that it gives the pivot, and its axis."""
        _, axes, origins = self._kinematics
        return np.swapaxes(np.concatenate([_cross(origins - self.pivot[:, None], axes), axes], axis=2), 1, 2)


_NEXT, _PREVIOUS = np.array([1, 2, 0]), np.array([2, 0, 1])


def _cross(first: Array, second: Array) -> Array:
    """Return np.cross of (..., 3) vectors, without its overhead, which would be most of a step."""
    return first[..., _NEXT] * second[..., _PREVIOUS] - first[..., _PREVIOUS] * second[..., _NEXT]
