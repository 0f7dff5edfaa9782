"""The samples that every detector reads, and what the user said about them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...arrays import Array, length

SKETCH_SIZE = 2000  # enough points to rank orientations, at a tenth of the cost of them all
OVERRULE = 100.0  # the user's vote; geometric votes are of the order of one
MIDWAY = 0.22  # of the length, either side of the middle: a hold there suits either end
TINY = 1e-6  # metres: keeps ratios finite on flat or empty stretches


@dataclass(frozen=True, eq=False)
class Surface:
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
        """Diameter of the sphere about `centre` that holds the prop."""
        return max(2 * float(length(self.points - self.centre).max()), TINY)

    @cached_property
    def sketch(self) -> Surface:
        """A thinned copy, for searches."""
        chosen = np.random.default_rng(0).permutation(len(self.points))[:SKETCH_SIZE]
        return Surface(self.points[chosen], self.normals[chosen], self.pieces[chosen])

    def working_vote(self, origin: Array, direction: Array) -> float:
        """Overwhelmingly positive if the user's working end lies along `direction`, negative if against it."""
        if self.working_end is None:
            return 0.0
        return OVERRULE * float(np.sign((self.working_end - origin) @ direction))

    def end_vote(self, direction: Array) -> float:
        """The user's say on whether `direction` leads from the held end to the working end."""
        along = self.points @ direction
        middle = (along.min() + along.max()) / 2
        if self.working_end is None and self.hold_here is not None:
            offset = (middle - along[self.hold_here].mean()) / (np.ptp(along) + TINY)
            return OVERRULE * float(np.sign(offset)) if abs(offset) > MIDWAY else 0.0
        return self.working_vote(middle * direction, direction)


def log_ratio(first: float | Array, second: float | Array) -> float:
    """A vote for the larger of two sizes: positive for the first, negative for the second."""
    return float(np.log((first + TINY) / (second + TINY)))


def signed(direction: Array, vote: float) -> Array:
    """`direction`, turned round if the vote is against it."""
    return direction if vote >= 0 else -direction


def outermost(points: Array, direction: Array, depth: float | np.floating) -> Array:
    """(N,) bool: the points within `depth` of the furthest along `direction`."""
    along = points @ direction
    return np.asarray(along >= along.max() - depth)


def end_point(points: Array, direction: Array, depth: float) -> Array:
    """The middle of the last `depth` along `direction`, moved out to the very end."""
    middle = points[outermost(points, direction, depth)].mean(axis=0)
    return np.asarray(middle + direction * ((points @ direction).max() - middle @ direction))


def lowest(values: Array, share: float) -> Array:
    """(N,) bool: the given share of the values, smallest first. Never empty."""
    return np.asarray(values <= np.quantile(values, share))


def fraction(values: Array) -> Array:
    """The values rescaled to run from 0 to 1."""
    return np.asarray((values - values.min()) / max(float(np.ptp(values)), TINY))
