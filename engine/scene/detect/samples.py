"""The surface samples that every detector reads, with the user's choices, and small measures of point sets."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...arrays import Array, length

SUBSAMPLE_SIZE = 2000  # enough points to rank orientations, at a tenth of the cost of them all
USER_VOTE = 100.0  # the user's vote; geometric votes are of the order of one
MIDWAY = 0.22  # of the length, either side of the middle: a hold there suits either end
TINY = 1e-6  # metres: keeps ratios finite on flat or empty stretches


@dataclass(frozen=True, eq=False)
class SurfaceSamples:
    points: Array  # (N, 3) spread evenly by area
    normals: Array  # (N, 3) unit, of either sign
    pieces: Array  # (N,) int
    working_end: Array | None = None  # (3,)
    hold_here: Array | None = None  # (N,) bool, not empty

    @cached_property
    def centre(self) -> Array:
        return np.asarray(self.points.mean(axis=0))

    @cached_property
    def size(self) -> float:
        """The diameter of the sphere about `centre` that holds the prop."""
        return max(2 * float(length(self.points - self.centre).max()), TINY)

    @cached_property
    def subsample(self) -> SurfaceSamples:
        """A random subset of the samples, for searches."""
        chosen = np.random.default_rng(0).permutation(len(self.points))[:SUBSAMPLE_SIZE]
        return SurfaceSamples(self.points[chosen], self.normals[chosen], self.pieces[chosen])

    def working_vote(self, origin: Array, direction: Array) -> float:
        """Return USER_VOTE if the user's working end is along `direction` from `origin`, its negative if not, or 0."""
        if self.working_end is None:
            return 0.0
        return USER_VOTE * float(np.sign((self.working_end - origin) @ direction))

    def end_vote(self, direction: Array) -> float:
        """Return the user's vote, or 0, for `direction` leading from the held end to the working end."""
        along = self.points @ direction
        middle = (along.min() + along.max()) / 2
        if self.working_end is None and self.hold_here is not None:
            offset = (middle - along[self.hold_here].mean()) / (np.ptp(along) + TINY)
            return USER_VOTE * float(np.sign(offset)) if abs(offset) > MIDWAY else 0.0
        return self.working_vote(middle * direction, direction)


def log_ratio(first: float | Array, second: float | Array) -> float:
    """Return the log of the ratio of two sizes, as a vote for the first being larger."""
    return float(np.log((first + TINY) / (second + TINY)))


def signed(direction: Array, vote: float) -> Array:
    """Return `direction`, reversed if the vote is negative."""
    return direction if vote >= 0 else -direction


def outermost(points: Array, direction: Array, depth: float | np.floating) -> Array:
    """Return an (N,) mask of the points within `depth` of the furthest along `direction`."""
    along = points @ direction
    return np.asarray(along >= along.max() - depth)


def end_point(points: Array, direction: Array, depth: float) -> Array:
    """Return the (3,) middle of the last `depth` along `direction`, moved out to the very end."""
    middle = points[outermost(points, direction, depth)].mean(axis=0)
    return np.asarray(middle + direction * ((points @ direction).max() - middle @ direction))


def lowest(values: Array, share: float) -> Array:
    """Return an (N,) mask of the smallest `share` of the values. It is never empty."""
    return np.asarray(values <= np.quantile(values, share))


def fraction(values: Array) -> Array:
    """Return the values rescaled to run from 0 to 1."""
    return np.asarray((values - values.min()) / max(float(np.ptp(values)), TINY))
