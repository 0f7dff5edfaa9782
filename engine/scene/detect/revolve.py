"""The axis that a vessel is turned about, and its outline around that axis."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...arrays import UP, Array, dot, length, unit
from .axes import axes_about, normal_axes, principal_axes
from .slices import bins, greatest
from .surface import TINY, Surface

LEVELS = 32
SECTORS = 24
FACET_SLANT = 0.25  # sine of the angle by which a six-sided wall's normals typically miss its axis
NARROWEST_BEAM = 0.006  # metres of radius: a narrower one could slip between the samples of a lid
SAME_AXIS = np.cos(np.radians(6))  # fits closer than this differ only by a handle's pull on them
STANDING_BONUS = 0.05  # in units of `skew`: settles round teapots and squat cans, which fit many axes


@dataclass(frozen=True, eq=False)
class Turned:
    """The surface in cylindrical coordinates."""

    surface: Surface
    origin: Array  # (3,) on the axis, level with the lowest point
    up: Array  # (3,)
    height: Array  # (N,)
    radial: Array  # (N, 3) from the axis out to each point
    radius: Array  # (N,)
    azimuth: Array  # (N,)
    level: Array  # (N,) which of LEVELS
    reach: Array  # (LEVELS, SECTORS) the greatest radius in each cell, or zero

    @cached_property
    def wall(self) -> Array:
        """(LEVELS,) the body's radius. A handle and a spout together fill under 30% of the sectors."""
        return np.asarray(np.maximum(np.quantile(self.reach, 0.7, axis=1), TINY))

    @cached_property
    def widest(self) -> float:
        return float(self.wall.max())

    @cached_property
    def step(self) -> float:
        return max(float(self.height.max()), TINY) / LEVELS

    @cached_property
    def body_levels(self) -> Array:
        """The levels where there is a body, and not just a raised handle."""
        return np.flatnonzero(self.wall >= 0.05 * self.widest)

    @cached_property
    def top_level(self) -> int:
        return int(self.body_levels[-1])

    @cached_property
    def top(self) -> float:
        return float((self.top_level + 1) * self.step)

    @cached_property
    def mouth_radius(self) -> float:
        """Over three levels, since a slanting rim only partly fills the last."""
        return float(self.wall[max(self.top_level - 2, 0) : self.top_level + 1].max())

    @cached_property
    def depth(self) -> float:
        """How far one can see down the axis from the top. A straw or a spoon does not block the view."""
        facing = np.abs(self.surface.normals @ self.up) > 0.2  # a stem's own wall hides nothing
        under = facing & (self.height <= self.top + TINY)
        beams = (max(share * self.mouth_radius, NARROWEST_BEAM) for share in (0.25, 0.45))  # the first for thick walls
        cores = (self.height[under & (self.radius < beam)] for beam in beams)
        return max((self.top - float(np.quantile(core, 0.98)) for core in cores if len(core)), default=0.0)

    @cached_property
    def is_open(self) -> bool:
        """Deeper than the recess in a can's lid or the foot of a bowl."""
        return self.depth > 0.25 * min(self.top, 2 * self.mouth_radius)

    def at(self, height: float) -> Array:
        return np.asarray(self.origin + height * self.up)

    def flipped(self) -> Turned:
        tall = float(self.height.max())
        return Turned(
            self.surface, self.at(tall), -self.up, tall - self.height, self.radial, self.radius, self.azimuth,
            LEVELS - 1 - self.level, self.reach[::-1],
        )  # fmt: skip


def turn_about(surface: Surface, centre: Array, up: Array) -> Turned:
    offsets = surface.points - centre
    height, first, second = axes_about(up) @ offsets.T
    radius, azimuth = np.hypot(first, second), np.arctan2(second, first)
    level = bins(height, LEVELS)
    sector = ((azimuth + np.pi) * (SECTORS / (2 * np.pi))).astype(np.intp) % SECTORS
    reach = greatest(radius, level * SECTORS + sector, LEVELS * SECTORS, 0.0).reshape(LEVELS, SECTORS)
    radial = offsets - np.outer(height, up)
    return Turned(surface, centre + height.min() * up, up, height - height.min(), radial, radius, azimuth, level, reach)


def skew(surface: Surface, centre: Array, up: Array) -> Array:
    """(N,) the sine of the angle by which each normal misses the axis: zero on a surface of revolution."""
    return np.abs(dot(surface.normals, unit(np.cross(up, surface.points - centre))))


def lopsidedness(surface: Surface, centre: Array, up: Array) -> float:
    """How far the outline strays from a circle about the axis, from 0 to 1. Normals miss this on part of a sphere."""
    levels, sectors = 8, 12
    height, first, second = axes_about(up) @ (surface.points - centre).T
    level = bins(height, levels)
    cell = level * sectors + bins(np.arctan2(second, first), sectors)
    reach = greatest(np.hypot(first, second), cell, levels * sectors, 0.0).reshape(levels, sectors)
    usual = np.median(reach, axis=1, keepdims=True) + TINY
    stray = np.minimum(np.abs(reach / usual - 1) / 0.3, 1)  # a handle counts no more than a 30% bulge
    return float(stray.mean(axis=1)[level].mean())  # by area, so that levels with only a handle count for little


def fit_centre(surface: Surface, up: Array) -> Array:
    """The point on an axis along `up` that most normals aim at. Handles and spouts are outvoted."""
    across = axes_about(up)[1:]
    points, normals = surface.points @ across.T, surface.normals @ across.T
    sideways = normals[:, ::-1] * [1, -1]
    centre = np.median(points, axis=0)
    for _ in range(5):
        offsets = points - centre
        radius = length(offsets) + TINY
        miss = dot(sideways, offsets)
        weights = 1 / (1 + (miss / (2 * FACET_SLANT * np.median(radius))) ** 2) ** 2
        weighted = sideways.T * weights
        centre = centre + np.linalg.solve(weighted @ sideways + np.eye(2), weighted @ miss)  # damped: sheets are flat
    return np.asarray(centre @ across + (surface.centre @ up) * up)


def fit_direction(surface: Surface, centre: Array, up: Array) -> Array:
    """The direction of the line that most normals meet, from a first guess (Pottmann and Randrup's line complex)."""
    normals = surface.normals
    moments = np.cross(surface.points - centre, normals)
    miss = skew(surface, centre, up)
    for _ in range(4):
        weights = 1 / (1 + (miss / (1.5 * np.median(miss) + 0.01)) ** 2)
        weighted = normals.T * weights
        shift = np.linalg.solve(weighted @ normals + 1e-3 * np.eye(3), weighted @ moments)
        residual = moments - normals @ shift
        up = np.linalg.eigh((residual.T * weights) @ residual)[1][:, 0]
        miss = np.abs(residual @ up) / (0.3 * surface.size)  # about the wall's radius, so this is a sine again
    return up


def recentred(surface: Surface, centre: Array, up: Array) -> Turned:
    """The outline about the axis that leaves opposite walls equally far away, which also suits faceted ones."""
    turned = turn_about(surface, centre, up)
    near, far = turned.reach[:, : SECTORS // 2], turned.reach[:, SECTORS // 2 :]
    paired = (near > 0) & (far > 0)
    if not paired.any():
        return turned
    angles = (np.nonzero(paired)[1] + 0.5) * 2 * np.pi / SECTORS - np.pi
    directions = np.column_stack([np.cos(angles), np.sin(angles)])
    excess, shift = (near - far)[paired] / 2, np.zeros(2)
    for _ in range(6):
        weighted = directions.T / (1 + ((excess - directions @ shift) / (0.05 * turned.widest)) ** 2)
        shift = np.linalg.solve(weighted @ directions + 1e-3 * np.eye(2), weighted @ excess)
    return turn_about(surface, centre + shift @ axes_about(up)[1:], up)


def find_axis(surface: Surface, tallness: float = 0.0) -> Turned:
    """The best axis of revolution, of either sign. `tallness` is how much a long axis is favoured."""
    sketch = surface.sketch
    spread = principal_axes(sketch.points)
    guesses = [UP, *normal_axes(sketch.normals), *spread]
    distinct = [
        guess
        for count, guess in enumerate(guesses)
        if all(abs(guess @ earlier) < SAME_AXIS for earlier in guesses[:count])
    ]

    def judged(up: Array) -> tuple[float, Array, Array]:
        centre = fit_centre(sketch, up)
        miss = np.minimum(skew(sketch, centre, up), 2 * FACET_SLANT)
        cost = (
            miss.mean() + 0.4 * lopsidedness(sketch, centre, up) - tallness * np.ptp(sketch.points @ up) / surface.size
        )
        return float(cost - STANDING_BONUS * (abs(up[2]) > 0.9999)), centre, up

    fits = [judged(guess) for guess in distinct]
    _, centre, up = min(fits, key=lambda fit: fit[0])
    fits.append(judged(fit_direction(sketch, centre, up)))
    _, centre, up = min(fits, key=lambda fit: fit[0])
    return recentred(surface, centre, up)
