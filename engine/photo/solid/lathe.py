"""Bowls, cups and bottles: a cloud that is mostly a surface of revolution is made truly round."""

from __future__ import annotations

import numpy as np
from scipy.spatial import cKDTree
from scipy.spatial.transform import Rotation

from ...arrays import Array, dot, frame, length, unit

SAMPLES, STEPS = 384, 7
STRETCH = 1 / 24  # the share of the points that make up one stretch of the profile
HOPELESS = 0.35  # a share of round points that no more steps will mend
TOLERANCE = 0.0036  # metres above the profile, beyond which a point loses its pull
NEAR_AXIS = 0.006  # metres: this near to the axis, the profile has too few points to be trusted
OBLIQUE = (0.3, 0.5, 0.8)  # a direction that no axis is likely to have, to complete a frame with
GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))
OVER_RELAXATION = 1.5  # steps are lengthened by this factor, since the profile follows the axis
DAMPING = np.diag([1, 1, 0.003, 0.003])  # per square metre of shift and square radian of turn
# Shares of its neighbours that are round: a point moves from the first, fully by the sum.
LEAST_MEETING, MEETING_RANGE = 0.35, 0.3


class Lathe:
    """A cloud, seen as a profile about an axis."""

    def __init__(self, points: Array, centre: Array, axis: Array) -> None:
        self.points, self.centre, self.axis = points, centre, axis
        along = (points - centre) @ axis
        radial = points - centre - along[:, None] * axis
        self._radii = length(radial)
        profile = np.c_[self._radii, along]
        self._near = near = cKDTree(profile).query(profile, max(int(STRETCH * len(points)), 4))[1]
        means = profile[near].mean(axis=1)
        across, up = np.moveaxis(profile[near] - means[:, None], -1, 0)
        slope = np.arctan2(2 * dot(across, up), dot(across, across) - dot(up, up)) / 2
        self._heights = dot(profile - means, np.c_[-np.sin(slope), np.cos(slope)])
        self._normals = np.cos(slope)[:, None] * axis - np.sin(slope)[:, None] * unit(radial)

    def improved(self) -> Lathe:
        """Return the fit after one Gauss-Newton step on the axis's place and direction, with Cauchy weights."""
        sideways = frame(self.axis, OBLIQUE)[:, 1:]
        levers = np.cross(self.points - self.centre, self._normals)
        jacobian = np.c_[self._normals @ sideways, levers @ sideways]
        weighted = jacobian.T / (1 + (self._heights / TOLERANCE) ** 2)
        step = OVER_RELAXATION * np.linalg.solve(weighted @ jacobian + DAMPING, weighted @ self._heights)
        axis = Rotation.from_rotvec(sideways @ step[2:]).apply(self.axis)
        return Lathe(self.points, self.centre + sideways @ step[:2], axis)

    def meets(self, cloud: cKDTree, spacing: float) -> Array:
        """Return (N,) whether each point, turned about the axis by an angle of its own, is on the cloud again."""
        return np.isfinite(cloud.query(self._spun(self.points), distance_upper_bound=spacing)[0])

    def rounded(self, meets: Array) -> tuple[Array, Array]:
        """Return the cloud moved onto the surface, and more points on that, which close its holes and level its rim."""
        belonging = np.clip((meets[self._near].mean(axis=1) - LEAST_MEETING) / MEETING_RANGE, 0, 1)
        belonging *= np.clip(self._radii / NEAR_AXIS - 1, 0, 1)
        points = self.points - (belonging * self._heights)[:, None] * self._normals
        return points, self._spun(np.repeat(points[belonging == 1], 4, axis=0))

    def _spun(self, points: Array) -> Array:
        turns = Rotation.from_rotvec(GOLDEN_ANGLE * np.arange(len(points))[:, None] * self.axis)
        return self.centre + turns.apply(points - self.centre)


def fit_lathe(points: Array, spacing: float) -> tuple[Lathe, Array]:
    """Return the best surface of revolution, and (N,) which points are on the cloud again when turned about it."""
    few, cloud = points[:: max(len(points) // SAMPLES, 1)], cKDTree(points)
    axes = np.linalg.eigh(np.cov(points.T))[1].T
    starts = [*axes, *unit(axes + np.roll(axes, 1, axis=0)), *unit(axes - np.roll(axes, 1, axis=0))]
    fits = [Lathe(few, points.mean(axis=0), axis) for axis in starts]
    for step in range(STEPS):
        fits = [fit.improved() for fit in fits]
        shares = np.array([fit.meets(cloud, spacing).mean() for fit in fits])
        fits = [fits[number] for number in np.argsort(-shares)[: max(4 - step, 1)]]
        if step and shares.max() < HOPELESS:
            break
    lathe = Lathe(points, fits[0].centre, fits[0].axis)
    return lathe, lathe.meets(cloud, spacing)
