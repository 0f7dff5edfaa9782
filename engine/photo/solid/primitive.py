"""The box, cylinder or ball that most of a cloud lies on, if there is one. All are boxes with rounded edges."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.spatial import cKDTree
from scipy.spatial.transform import Rotation

from ...arrays import Array, frame, unit
from .lathe import OBLIQUE

SAMPLES, STEPS = 320, 12
LEAST_SHARE = 0.75  # of the points that must lie on it
LEAST_COVERED = 0.66  # of its surface, which must have points on it
LEAST_TOLERANCE = 0.0022  # metres from the surface within which a point is on it, however little the noise
THINNEST = 0.005  # metres, half of a side; under this, noise hides which face a point is on
NUDGE = 1e-5  # metres: the step of finite differences
# Its eleven numbers: a turn (a radian is TURN), the centre, half of each side, and the radii of the four edges
# along Z and of the two rims.
TURN = 0.05
NUMBERS = 11
SNAP_REACH = 4  # in tolerances: a point that is further off is not snapped
ON_REACH, ON_UNIT = 3, 0.75  # a patch stops counting as on it at this many units, each this share of a tolerance
FOLLOW_REACH = 3.6  # in tolerances: a patch that is further off does not follow it
BOX_QUANTILES = [0.06, 0.94]  # of the points, at which a start's sides lie, so that a handle is left out
RIM_ROUNDNESS = 0.2  # a start's rim radius, as a share of its least half side
DAMPING = 0.5  # per square metre of each number
LEAST_SIZE = 0.001  # metres: of any half side or radius
EDGE_ROUNDNESS = 0.5  # the radius of a starting box's edges along Z, where 1 makes a cylinder
CAUCHY_SCALE = 2  # in tolerances: the residual at which a point's weight is halved
PATCH_POINTS = 16  # of the cloud, over which a point's misfit is measured
SNAP_POINTS = 5  # of the cloud, that say whether a place near them follows it


def _distance(numbers: Array, points: Array) -> Array:
    """Return the (B, N) signed distances from (B, 11) primitives of points that broadcast to (B, N, 3)."""
    turns = Rotation.from_rotvec(numbers[:, :3] / TURN).as_matrix()
    halves, edge, rim = numbers[:, None, 6:9], numbers[:, 9:10], numbers[:, 10:]
    across, along, up = np.moveaxis(np.abs((points - numbers[:, None, 3:6]) @ turns) - halves, -1, 0)
    return _corner(_corner(across, along, edge), up, rim)


def _corner(first: Array, second: Array, radius: Array) -> Array:
    first, second = first + radius, second + radius
    outside = np.sqrt(np.maximum(first, 0) ** 2 + np.maximum(second, 0) ** 2)
    return outside + np.minimum(np.maximum(first, second), 0) - radius


@dataclass(frozen=True, eq=False)
class Primitive:
    numbers: Array  # (11,)
    tolerance: float
    share: float  # of the cloud that lies on it
    cloud: cKDTree
    belonging: Array  # (N,) from 0 to 1: whether the cloud follows it around each point, as a mug's handle does not

    @property
    def axes(self) -> Array:
        return Rotation.from_rotvec(self.numbers[:3] / TURN).as_matrix()

    def measure(self, points: Array) -> tuple[Array, Array]:
        """Return the (N,) signed distances of (N, 3) points in metres, and the (N, 3) directions in which they grow."""
        distance, *nudged = _distance(self.numbers[None], points + NUDGE * np.eye(4, 3, -1)[:, None])
        return distance, unit((nudged - distance).T)

    def samples(self) -> Array:
        """Return (SAMPLES, 3) points spread about evenly over the surface."""
        rng, halves = np.random.default_rng(0), self.numbers[6:9]
        corners, sides = rng.uniform(-1, 1, (SAMPLES, 3)), rng.choice(3, SAMPLES, p=(1 / halves) / (1 / halves).sum())
        corners[np.arange(SAMPLES), sides] = rng.choice([-1, 1], SAMPLES)
        points = self.numbers[3:6] + (corners * halves) @ self.axes.T
        distance, outward = self.measure(points)
        return points - distance[:, None] * outward

    def snapped(self, points: Array, shares: Array | float = 1.0) -> Array:
        distance, outward = self.measure(points)
        shares = shares * self.belonging[self.cloud.query(points, SNAP_POINTS)[1]].mean(axis=1)
        shares = shares * np.clip(SNAP_REACH - np.abs(distance) / self.tolerance, 0, 1)
        return points - (shares * distance)[:, None] * outward


def fit_primitive(points: Array, noise: float, spacing: float, axis: Array) -> Primitive | None:
    """Return the primitive that (N, 3) points lie on, or None. They are most nearly round about `axis`."""
    tolerance = max(noise, LEAST_TOLERANCE)
    numbers = _fitted(points[:: max(len(points) // SAMPLES, 1)], tolerance, axis)
    distance, tree = _distance(numbers[None], points)[0], cKDTree(points)
    around = distance[tree.query(points, PATCH_POINTS)[1]]
    misfits = np.sqrt(np.mean(around**2, axis=1)) / tolerance
    share = float(np.clip(ON_REACH - misfits / ON_UNIT, 0, 1).mean())
    primitive = Primitive(numbers, tolerance, share, tree, np.clip(FOLLOW_REACH - misfits, 0, 1))
    covered = np.mean(tree.query(primitive.samples())[0] < spacing + tolerance)
    fits = share >= LEAST_SHARE and covered >= LEAST_COVERED and numbers[6:9].min() >= THINNEST
    return primitive if fits else None


def _starts(points: Array, axis: Array) -> Array:
    """Return (7, 11) starts: a cylinder, and two boxes 45 degrees apart about each principal axis."""
    axes = np.linalg.eigh(np.cov(points.T))[1]
    axes *= np.linalg.det(axes)
    frames = [Rotation.from_matrix(np.roll(axes, shift, axis=1)) for shift in range(3)]
    frames += [turn * Rotation.from_rotvec([0, 0, np.pi / 4]) for turn in frames]
    cylinder = _around(points, Rotation.from_matrix(np.roll(frame(axis, OBLIQUE), -1, axis=1)), 1.0)
    return np.array([cylinder, *(_around(points, turn, EDGE_ROUNDNESS) for turn in frames)])


def _around(points: Array, turn: Rotation, roundness: float) -> Array:
    low, high = np.quantile(turn.inv().apply(points), BOX_QUANTILES, axis=0)
    halves, middle = (high - low) / 2, turn.apply((low + high) / 2)
    return np.r_[TURN * turn.as_rotvec(), middle, halves, roundness * halves[:2].min(), RIM_ROUNDNESS * halves.min()]


def _fitted(points: Array, tolerance: float, axis: Array) -> Array:
    """Return the (11,) best primitive, by Gauss-Newton with Cauchy weights from all starts, then the best three."""
    numbers = _starts(points, axis)
    for step in range(STEPS):
        nudged = numbers[:, None] + NUDGE * np.eye(NUMBERS + 1, NUMBERS, -1)
        distances = _distance(nudged.reshape(-1, NUMBERS), points).reshape(len(numbers), NUMBERS + 1, -1)
        residuals, jacobian = distances[:, 0], (distances[:, 1:] - distances[:, :1]) / NUDGE
        softening = 1 + (residuals / (CAUCHY_SCALE * tolerance)) ** 2
        weighted = jacobian / softening[:, None]
        curvature = weighted @ np.swapaxes(jacobian, 1, 2) + DAMPING * np.eye(NUMBERS)
        numbers = numbers - np.linalg.solve(curvature, weighted @ residuals[..., None])[..., 0]
        numbers[:, 6:] = np.maximum(numbers[:, 6:], LEAST_SIZE)
        numbers[:, 9] = np.minimum(numbers[:, 9], numbers[:, 6:8].min(axis=1))
        numbers[:, 10] = np.minimum(numbers[:, 10], numbers[:, 6:9].min(axis=1))
        numbers = numbers[np.argsort(np.log(softening).sum(axis=1))[: None if step < STEPS // 3 else 3]]
    return numbers[0]
