"""Tasks about surfaces: keeping clear of them, keeping the fingers out of each other, and touching them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, Distance, dot, length, unit
from ..hand.probes import Probes, SkinnedPoints
from .configuration import HandConfiguration
from .optimiser import Evaluation, JacobianRows

MILLIMETRES = 1e3  # in a metre


@dataclass(frozen=True)
class CollisionSettings:
    """The penalty on overlap, which is the square of its weighted depth."""

    weight: float = MILLIMETRES  # per metre, so that by default costs are in square millimetres
    activation_distance: float = 0.0015  # metres; a gap under this already stiffens the step, so it does not overshoot


@dataclass(frozen=True)
class ContactSettings:
    """The attraction of a pad to a surface, under Cauchy's loss."""

    weight: float = 0.45  # per millimetre of gap; under a collision's 1, so that staying out wins over touching
    compression: float = 0.0008  # metres that a pad is drawn into the surface, as flesh would flatten
    loss_scale: float = 9.0  # millimetres; a pad much further off than this gives up


@dataclass(frozen=True, eq=False)
class ClearanceTask:
    """Keeps probes out of obstacles. Its errors are the (B, rows) least gaps beyond the margin, in metres."""

    probes: Probes
    obstacles: tuple[Distance, ...]
    rows: int  # only this many of the nearest pairs of a probe and an obstacle count
    margin: Array | float = 0.0  # metres of gap wanted; broadcasts to (B, obstacles * probes), obstacle by obstacle
    settings: CollisionSettings = CollisionSettings()

    def evaluate(self, configuration: HandConfiguration) -> Evaluation:
        gaps, normals = zip(*(configuration.clearances(self.probes, obstacle) for obstacle in self.obstacles))
        room = np.concatenate(gaps, axis=1) - self.margin
        batch, nearest = np.arange(len(room))[:, None], np.argpartition(room, self.rows, axis=1)[:, : self.rows]
        errors = room[batch, nearest]
        depths = _weighted_depths(errors, self.settings)

        def derivatives() -> JacobianRows:
            obstacle, probe = np.divmod(nearest, len(self.probes.radii))
            directions = normals[0][batch, probe]
            for number, others in enumerate(normals[1:], 1):
                directions = np.where((obstacle == number)[..., None], others[batch, probe], directions)
            positions, moved_by = configuration.positions(self.probes)[batch, probe], self.probes.moved_by[probe]
            jacobian = configuration.jacobian(positions, directions, moved_by, self.settings.weight)
            return JacobianRows(jacobian, depths, _activations(errors, self.settings))

        return Evaluation(dot(depths, depths), errors, derivatives)


@dataclass(frozen=True, eq=False)
class SelfCollisionTask:
    """Keeps points of the hand apart. Its errors are the (B, rows) least gaps to a nearest neighbour, in metres.

    Two points that are each other's nearest neighbour count twice.
    """

    points: SkinnedPoints
    least_distances: Array  # (N, N) metres between two points; negative for a pair that may overlap
    rows: int = 12  # only this many of the most crowded points count
    settings: CollisionSettings = CollisionSettings()

    def evaluate(self, configuration: HandConfiguration) -> Evaluation:
        wrist = configuration.posture.position[:, None]
        # Single precision is faster, and is enough for offsets from the wrist.
        offsets = (configuration.positions(self.points) - wrist).astype(np.float32)
        squares = dot(offsets, offsets)
        room = np.sqrt(np.abs(squares[:, :, None] + squares[:, None] - 2 * offsets @ np.swapaxes(offsets, 1, 2)))
        room -= self.least_distances
        batch, neighbours = np.arange(len(room))[:, None], room.argmin(axis=2)
        least = room[batch, np.arange(room.shape[1]), neighbours]
        point = np.argpartition(least, self.rows, axis=1)[:, : self.rows]
        errors = least[batch, point].astype(float)
        depths = _weighted_depths(errors, self.settings)

        def derivatives() -> JacobianRows:
            neighbour, offset = neighbours[batch, point], offsets[batch, point]
            directions = unit(offset - offsets[batch, neighbour])
            moved_by = self.points.moved_by[point] - self.points.moved_by[neighbour]
            jacobian = configuration.jacobian(offset + wrist, directions, moved_by, self.settings.weight)
            return JacobianRows(jacobian, depths, _activations(errors, self.settings))

        return Evaluation(dot(depths, depths), errors, derivatives)


@dataclass(frozen=True, eq=False)
class ContactTask:
    """Draws pads onto a surface, each by its nearest probe. Its errors are the (B, pads) gaps, in metres."""

    probes: Probes
    surface: Distance
    strengths: Array  # (B, pads) factors on the weight; 0 leaves a pad free
    pinned: tuple[int, Array] | None = None  # one pad's number, and a (3,) point that it is drawn to instead
    settings: ContactSettings = ContactSettings()

    def evaluate(self, configuration: HandConfiguration) -> Evaluation:
        probes, settings = self.probes, self.settings
        all_gaps, normals = configuration.clearances(probes, self.surface)
        batch, centres = np.arange(len(all_gaps))[:, None], configuration.positions(probes)
        probe = probes.patches[np.arange(len(probes.patches)), all_gaps[:, probes.patches].argmin(axis=2)]
        gaps, directions, positions = all_gaps[batch, probe], normals[batch, probe], centres[batch, probe]
        if self.pinned:
            pad, target = self.pinned
            away = positions[:, pad] - target
            gaps[:, pad], directions[:, pad] = length(away) - probes.radii[probe[:, pad]], unit(away)
        residuals = MILLIMETRES * (gaps + settings.compression)
        strengths, softening = (settings.weight * self.strengths) ** 2, 1 + (residuals / settings.loss_scale) ** 2

        def derivatives() -> JacobianRows:
            jacobian = configuration.jacobian(positions, directions, probes.moved_by[probe], MILLIMETRES)
            weights = strengths / softening
            return JacobianRows(jacobian, weights * residuals, weights)

        return Evaluation(dot(strengths, settings.loss_scale**2 * np.log(softening)), gaps, derivatives)


def _weighted_depths(gaps: Array, settings: CollisionSettings) -> Array:
    """Return the residual of each gap: its weighted size where it is negative, and 0 elsewhere."""
    return settings.weight * np.minimum(gaps, 0)


def _activations(gaps: Array, settings: CollisionSettings) -> Array:
    """Return each gap's weight in the Hessian: 1 where it is closed, falling to 0 at the activation distance."""
    return np.clip(1 - gaps / settings.activation_distance, 0, 1) ** 3
