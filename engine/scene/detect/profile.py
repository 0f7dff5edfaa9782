"""A vessel's axis of revolution, and its profile about that axis."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...arrays import UP, Array, dot, length, unit
from .axes import axes_about, normal_axes, principal_axes
from .samples import TINY, SurfaceSamples
from .slices import bin_maxima, bins

LEVELS = 32
SECTORS = 24
FACET_SLANT = 0.25  # sine of the angle by which a six-sided wall's normals typically miss its axis
NARROWEST_BEAM = 0.006  # metres of radius: a narrower one could slip between the samples of a lid
SAME_AXIS = np.cos(np.radians(6))  # fits closer than this differ only by a handle's pull on them
STANDING_BONUS = 0.05  # in units of `skew`: settles round teapots and squat cans, which fit many axes
WALL_QUANTILE = 0.7  # over the sectors, of which a handle and a spout together fill under 30%
THINNEST_BODY = 0.05  # of the greatest radius: a level with less holds only a raised handle
FLOOR_COSINE = 0.2  # a steeper face, such as a stem's own wall, hides nothing from above
LEAST_DEPTH = 0.25  # of the height or the mouth's width: more than a can's lid or a bowl's foot is recessed
MOST_BULGE = 0.3  # of the radius: a handle counts for no more asymmetry than this
OUTLIER_SCALE, LEAST_MISS = 1.5, 0.01  # of Cauchy's loss on normals: times the median miss, plus this sine
WALL_NOISE = 0.05  # of the greatest radius: the scale of Cauchy's loss on opposite walls
ASYMMETRY_COST = 0.4  # against `skew`, in choosing an axis
BEAM_RADII = (0.25, 0.45)  # of the mouth's radius: the beams in which one looks down the axis for a floor
FLOOR_QUANTILE = 0.98  # of the heights in a beam, at which the view is blocked; the rest are strays
UPRIGHT_COSINE = 0.9999  # between the vertical and an axis that earns STANDING_BONUS


@dataclass(frozen=True)
class AxisFitSettings:
    """The iteratively reweighted least squares that fit an axis of revolution."""

    centre_steps: int = 5  # of `fit_centre`
    direction_steps: int = 4  # of `fit_direction`
    recentring_steps: int = 6  # of `recentred`
    damping: float = 1e-3  # against up to 1 for each sample, so that a shift that nothing constrains stays finite
    wall_radius: float = 0.3  # of the prop's size, as is typical


AXIS_FIT = AxisFitSettings()


@dataclass(frozen=True, eq=False)
class Profile:
    """The surface in cylindrical coordinates about an axis, binned into LEVELS and SECTORS."""

    surface: SurfaceSamples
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
        """(LEVELS,) the body's radius, without handles and spouts."""
        return np.asarray(np.maximum(np.quantile(self.reach, WALL_QUANTILE, axis=1), TINY))

    @cached_property
    def widest(self) -> float:
        return float(self.wall.max())

    @cached_property
    def step(self) -> float:
        return max(float(self.height.max()), TINY) / LEVELS

    @cached_property
    def body_levels(self) -> Array:
        """The indices of the levels where there is a body."""
        return np.flatnonzero(self.wall >= THINNEST_BODY * self.widest)

    @cached_property
    def top_level(self) -> int:
        return int(self.body_levels[-1])

    @cached_property
    def top(self) -> float:
        return float((self.top_level + 1) * self.step)

    @cached_property
    def mouth_radius(self) -> float:
        """The greatest radius of the top three levels, since a slanting rim only partly fills the last."""
        return float(self.wall[max(self.top_level - 2, 0) : self.top_level + 1].max())

    @cached_property
    def depth(self) -> float:
        """How far one can see down the axis from the top. A straw or a spoon does not block the view."""
        facing = np.abs(self.surface.normals @ self.up) > FLOOR_COSINE
        under = facing & (self.height <= self.top + TINY)
        beams = (max(share * self.mouth_radius, NARROWEST_BEAM) for share in BEAM_RADII)  # the first for thick walls
        cores = (self.height[under & (self.radius < beam)] for beam in beams)
        return max((self.top - float(np.quantile(core, FLOOR_QUANTILE)) for core in cores if len(core)), default=0.0)

    @cached_property
    def is_open(self) -> bool:
        """Whether the top has a cavity, and not only a recess."""
        return self.depth > LEAST_DEPTH * min(self.top, 2 * self.mouth_radius)

    def at(self, height: float) -> Array:
        """Return the (3,) point of the axis at a height."""
        return np.asarray(self.origin + height * self.up)

    def flipped(self) -> Profile:
        """Return the profile upside down."""
        tall = float(self.height.max())
        return Profile(
            self.surface, self.at(tall), -self.up, tall - self.height, self.radial, self.radius, self.azimuth,
            LEVELS - 1 - self.level, self.reach[::-1],
        )  # fmt: skip


def profile_about(surface: SurfaceSamples, centre: Array, up: Array) -> Profile:
    """Return the profile about the axis through `centre` along `up`."""
    offsets = surface.points - centre
    height, first, second = axes_about(up) @ offsets.T
    radius, azimuth = np.hypot(first, second), np.arctan2(second, first)
    level = bins(height, LEVELS)
    sector = ((azimuth + np.pi) * (SECTORS / (2 * np.pi))).astype(np.intp) % SECTORS
    reach = bin_maxima(radius, level * SECTORS + sector, LEVELS * SECTORS, 0.0).reshape(LEVELS, SECTORS)
    radial = offsets - np.outer(height, up)
    return Profile(
        surface, centre + height.min() * up, up, height - height.min(), radial, radius, azimuth, level, reach
    )


def skew(surface: SurfaceSamples, centre: Array, up: Array) -> Array:
    """Return the (N,) sine of the angle by which each normal misses the axis: zero on a surface of revolution."""
    return np.abs(dot(surface.normals, unit(np.cross(up, surface.points - centre))))


def asymmetry(surface: SurfaceSamples, centre: Array, up: Array) -> float:
    """Return how far the outline strays from circles about the axis, from 0 to 1. `skew` misses this on a dome."""
    levels, sectors = 8, 12
    height, first, second = axes_about(up) @ (surface.points - centre).T
    level = bins(height, levels)
    cell = level * sectors + bins(np.arctan2(second, first), sectors)
    reach = bin_maxima(np.hypot(first, second), cell, levels * sectors, 0.0).reshape(levels, sectors)
    usual = np.median(reach, axis=1, keepdims=True) + TINY
    stray = np.minimum(np.abs(reach / usual - 1) / MOST_BULGE, 1)
    return float(stray.mean(axis=1)[level].mean())  # by area, so that levels with only a handle count for little


def fit_centre(surface: SurfaceSamples, up: Array) -> Array:
    """Return the (3,) point of an axis along `up` that most normals aim at. Handles and spouts are outliers."""
    across = axes_about(up)[1:]
    points, normals = surface.points @ across.T, surface.normals @ across.T
    sideways = normals[:, ::-1] * [1, -1]
    centre = np.median(points, axis=0)
    for _ in range(AXIS_FIT.centre_steps):
        offsets = points - centre
        radius = length(offsets) + TINY
        miss = dot(sideways, offsets)
        weights = 1 / (1 + (miss / (2 * FACET_SLANT * np.median(radius))) ** 2) ** 2
        weighted = sideways.T * weights
        centre = centre + np.linalg.solve(weighted @ sideways + np.eye(2), weighted @ miss)  # damped: sheets are flat
    return np.asarray(centre @ across + (surface.centre @ up) * up)


def fit_direction(surface: SurfaceSamples, centre: Array, up: Array) -> Array:
    """Return the direction of the line that most normals meet, from a guess (Pottmann and Randrup's line complex)."""
    normals = surface.normals
    moments = np.cross(surface.points - centre, normals)
    miss = skew(surface, centre, up)
    for _ in range(AXIS_FIT.direction_steps):
        weights = 1 / (1 + (miss / (OUTLIER_SCALE * np.median(miss) + LEAST_MISS)) ** 2)
        weighted = normals.T * weights
        shift = np.linalg.solve(weighted @ normals + AXIS_FIT.damping * np.eye(3), weighted @ moments)
        residual = moments - normals @ shift
        up = np.linalg.eigh((residual.T * weights) @ residual)[1][:, 0]
        # The divisor is about the wall's radius, so this is a sine again.
        miss = np.abs(residual @ up) / (AXIS_FIT.wall_radius * surface.size)
    return up


def recentred(surface: SurfaceSamples, centre: Array, up: Array) -> Profile:
    """Return the profile about the axis that leaves opposite walls equally far away, which suits faceted ones too."""
    profile = profile_about(surface, centre, up)
    near, far = profile.reach[:, : SECTORS // 2], profile.reach[:, SECTORS // 2 :]
    paired = (near > 0) & (far > 0)
    if not paired.any():
        return profile
    angles = (np.nonzero(paired)[1] + 0.5) * 2 * np.pi / SECTORS - np.pi
    directions = np.column_stack([np.cos(angles), np.sin(angles)])
    excess, shift = (near - far)[paired] / 2, np.zeros(2)
    for _ in range(AXIS_FIT.recentring_steps):
        weighted = directions.T / (1 + ((excess - directions @ shift) / (WALL_NOISE * profile.widest)) ** 2)
        shift = np.linalg.solve(weighted @ directions + AXIS_FIT.damping * np.eye(2), weighted @ excess)
    return profile_about(surface, centre + shift @ axes_about(up)[1:], up)


def find_axis(surface: SurfaceSamples, tallness: float = 0.0) -> Profile:
    """Return the profile about the best axis of revolution, either way up. `tallness` favours a long axis."""
    subsample = surface.subsample
    spread = principal_axes(subsample.points)
    guesses = [UP, *normal_axes(subsample.normals), *spread]
    distinct = [
        guess
        for count, guess in enumerate(guesses)
        if all(abs(guess @ earlier) < SAME_AXIS for earlier in guesses[:count])
    ]

    def judged(up: Array) -> tuple[float, Array, Array]:
        centre = fit_centre(subsample, up)
        miss = np.minimum(skew(subsample, centre, up), 2 * FACET_SLANT)
        cost = (
            miss.mean()
            + ASYMMETRY_COST * asymmetry(subsample, centre, up)
            - tallness * np.ptp(subsample.points @ up) / surface.size
        )
        return float(cost - STANDING_BONUS * (abs(up[2]) > UPRIGHT_COSINE)), centre, up

    fits = [judged(guess) for guess in distinct]
    _, centre, up = min(fits, key=lambda fit: fit[0])
    fits.append(judged(fit_direction(subsample, centre, up)))
    _, centre, up = min(fits, key=lambda fit: fit[0])
    return recentred(surface, centre, up)
