"""Cross-sections of a shape along a line."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from .samples import TINY, fraction


@dataclass(frozen=True, eq=False)
class Slices:
    """S cross-sections of N points, at equal steps along a line."""

    axes: Array  # (3, 3) the direction of slicing, then two across it
    index: Array  # (N,) the slice that each point is in
    step: float  # the depth of one slice
    centres: Array  # (S, 3)
    extents: Array  # (S, 2) along the two cross axes
    breadth: Array  # (S,) across the section's own wide direction, however it is turned
    thickness: Array  # (S,) across its narrow direction

    def __len__(self) -> int:
        return len(self.breadth)

    @property
    def length(self) -> float:
        return self.step * len(self)

    @property
    def girth(self) -> Array:
        """(S,) the diameter of a round section of the same area."""
        return np.asarray(np.sqrt(self.breadth * self.thickness))

    def part(self, start: float, stop: float) -> slice:
        """Return the run of slices between two shares of the length, which has at least one."""
        first = min(round(start * len(self)), len(self) - 1)
        return slice(first, max(round(stop * len(self)), first + 1))

    def within(self, span: slice) -> Array:
        """Return an (N,) mask of the points in a run of slices."""
        return np.asarray((self.index >= span.start) & (self.index < span.stop))


def bins(values: Array, count: int) -> Array:
    """Return which of `count` equal bins, from the least value to the greatest, each value is in."""
    return np.asarray(np.minimum(fraction(values) * count, count - 1).astype(np.intp))


def bin_maxima(values: Array, index: Array, count: int, empty: float = -np.inf) -> Array:
    """Return the (count,) greatest value in each bin, or `empty` for a bin with none."""
    result = np.full(count, empty)
    np.maximum.at(result, index, values)
    return result


def slice_along(points: Array, axes: Array, count: int = 40) -> Slices:
    """Return `count` slices of (N, 3) points along the first of `axes`. An empty one is interpolated."""
    origin = points.mean(axis=0)
    along, first, second = axes @ (points - origin).T
    index = bins(along, count)
    population = np.bincount(index, minlength=count)
    filled = np.flatnonzero(population)

    def bridged(values: Array) -> Array:
        return np.asarray(np.interp(np.arange(count), filled, values[filled]))

    def mean(values: Array) -> Array:
        return bridged(np.bincount(index, values, count) / np.maximum(population, 1))

    high = np.stack([bridged(bin_maxima(across, index, count)) for across in (first, second)], axis=1)
    low = -np.stack([bridged(bin_maxima(-across, index, count)) for across in (first, second)], axis=1)
    first, second = first - mean(first)[index], second - mean(second)[index]
    variance = mean(first**2 + second**2) / 2
    stretch = np.hypot(mean(first**2 - second**2) / 2, mean(first * second))
    breadth, thickness = np.sqrt(8 * np.maximum([variance + stretch, variance - stretch], TINY**2))  # exact if round
    step = max(float(np.ptp(along)), TINY) / count
    local = np.column_stack([along.min() + (np.arange(count) + 0.5) * step, (high + low) / 2])
    return Slices(axes, index, step, origin + local @ axes, high - low, breadth, thickness)


def run_around(mask: Array, seed: int) -> slice:
    """Return the unbroken run of true values that holds index `seed`, which counts as true itself."""
    gaps = np.flatnonzero(~mask)
    return slice(int(gaps[gaps < seed].max(initial=-1)) + 1, int(gaps[gaps > seed].min(initial=len(mask))))
