"""Tasks with a target: a posture, points in space, or landmarks in an image."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, dot
from ..hand.probes import SkinnedPoints
from .configuration import HandConfiguration
from .optimiser import Evaluation, JacobianRows, Quadratic

NEAREST_DEPTH = 0.02  # metres; a point that a poor start puts behind the camera is projected as if from here


@dataclass(frozen=True, eq=False)
class PostureTask:
    """A quadratic prior about a posture. Its errors are the (B, 27) step from that posture, in metres and radians.

    The gradient is exact if the stiffness is the same for turns about every axis.
    """

    target: HandConfiguration  # B postures or one, with the pivot of the configuration that is solved
    stiffness: Array  # (27, 27) or (B, 27, 27) cost per square metre or radian

    def evaluate(self, configuration: HandConfiguration) -> Evaluation:
        errors, stiffness = configuration.difference(self.target), self.stiffness
        gradient = errors @ stiffness if stiffness.ndim == 2 else (errors[:, None] @ stiffness)[:, 0]
        return Evaluation(dot(errors, gradient), errors, lambda: Quadratic(gradient, stiffness))


@dataclass(frozen=True, eq=False)
class PointTask:
    """Draws N points of the hand to targets. Its errors are the (B, 3 N) coordinates less the targets', in metres."""

    points: SkinnedPoints
    targets: Array  # (N, 3) or (B, N, 3) metres
    weights: Array  # (N,) or (B, N) per metre

    def evaluate(self, configuration: HandConfiguration) -> Evaluation:
        positions = configuration.positions(self.points)
        errors = positions - self.targets
        weights = np.broadcast_to(self.weights[..., None] ** 2, errors.shape).reshape(len(errors), -1)
        errors = errors.reshape(weights.shape)

        def derivatives() -> JacobianRows:
            axes = np.broadcast_to(np.eye(3), (*positions.shape, 3))
            return JacobianRows(_jacobian_along(configuration, self.points, axes), weights * errors, weights)

        return Evaluation(dot(weights, errors**2), errors, derivatives)


@dataclass(frozen=True, eq=False)
class LandmarkTask:
    """Draws N points of the hand onto landmarks in an image, from a camera at the origin that looks along Z.

    Image coordinates are (x / z, y / z), in focal lengths. Its errors are the (B, 2 N) reprojection errors in them.
    """

    points: SkinnedPoints
    landmarks: Array  # (N, 2) focal lengths from the image's centre
    weights: Array | float  # (N,) per focal length
    loss_scale: float | None = None  # of Cauchy's loss: the weighted error beyond which a landmark loses its pull

    def evaluate(self, configuration: HandConfiguration) -> Evaluation:
        positions = configuration.positions(self.points)
        depths = np.maximum(positions[..., 2:], NEAREST_DEPTH)
        projected = positions[..., :2] / depths
        errors = projected - self.landmarks
        losses: Array = self.weights**2 * dot(errors, errors)
        softening = np.ones_like(losses)
        if self.loss_scale is not None:
            softening += losses / self.loss_scale**2
            losses = self.loss_scale**2 * np.log(softening)
        errors = errors.reshape(len(errors), -1)

        def derivatives() -> JacobianRows:
            gradients = (np.eye(2, 3) - projected[..., None] * [0, 0, 1]) / depths[..., None]
            weights = np.repeat(self.weights**2 / softening, 2, axis=1)
            return JacobianRows(_jacobian_along(configuration, self.points, gradients), weights * errors, weights)

        return Evaluation(losses.sum(axis=1), errors, derivatives)


@dataclass(frozen=True, eq=False)
class DepthTask:
    """Matches N points' depths along a line of sight. Its errors are the (B, N) depths less the targets, in metres."""

    points: SkinnedPoints
    direction: Array  # (3,) unit vector
    targets: Array  # (N,) metres along it
    whitening: Array  # (M, N) per metre, from errors to residuals; rows that sum to 0 ask only for relative depths

    def evaluate(self, configuration: HandConfiguration) -> Evaluation:
        positions = configuration.positions(self.points)
        errors: Array = positions @ self.direction - self.targets
        residuals = errors @ self.whitening.T

        def derivatives() -> JacobianRows:
            directions = np.broadcast_to(self.direction, positions.shape)
            jacobian = self.whitening @ configuration.jacobian(positions, directions, self.points.moved_by)
            return JacobianRows(jacobian, residuals, np.ones(residuals.shape))

        return Evaluation(dot(residuals, residuals), errors, derivatives)


def _jacobian_along(configuration: HandConfiguration, points: SkinnedPoints, directions: Array) -> Array:
    """Return the (B, N K, 27) Jacobian of N points, each along K directions that are given as (B, N, K, 3)."""
    each = directions.shape[2]
    positions = np.repeat(configuration.positions(points), each, axis=1)
    moved_by = np.repeat(points.moved_by, each, axis=0)
    return configuration.jacobian(positions, directions.reshape(positions.shape), moved_by)
