"""Least squares over a whole trajectory: each moment has residuals of its own, and smoothness ties it to the next."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from scipy.linalg import solveh_banded

from ..arrays import Array

Residuals = Callable[[Array], Array]  # from (B, T, N) values to (B, T, M) residuals

NUDGE = 1e-5  # of a value, for the finite differences
STEP_SHARES = np.array([1.0, 0.5, 0.2, 0.05])  # of a Gauss-Newton step, of which the best is taken
SETTLED = 0.003  # the share of the cost by which a step must lower it for another to be tried


def solve_trajectory(residuals_near: Callable[[Array], Residuals], start: Array, rigidity: Array, steps: int) -> Array:
    """Return the (T, N) values with the least squared residuals and squared second differences, by Gauss-Newton.

    `residuals_near` gives the residuals as they are near some (T, N) values, so that it can look up distances once
    for each step. The second differences are weighted by the (N,) `rigidity`.
    """
    values, (count, width) = start, start.shape
    ties = _second_differences(count)
    rows, columns = np.tril_indices(width)
    for _ in range(steps):
        residuals = residuals_near(values)
        nudged = residuals(values + NUDGE * np.eye(width + 1, width, -1)[:, None])
        jacobian = ((nudged[1:] - nudged[0]) / NUDGE).transpose(1, 0, 2)
        bends = np.diff(values, 2, axis=0)
        gradient = (jacobian @ nudged[0][..., None])[..., 0]
        gradient[: len(bends) + 2] += rigidity**2 * np.diff(np.pad(bends, ((2, 2), (0, 0))), 2, axis=0)[:count]
        bands = np.zeros((2 * width + 1, count, width))
        bands[rows - columns, :, columns] = (jacobian @ jacobian.swapaxes(1, 2))[:, rows, columns].T
        bands[::width] += ties[..., None] * rigidity**2
        step = -solveh_banded(bands.reshape(len(bands), -1), gradient.ravel(), lower=True).reshape(count, width)

        tried = values + STEP_SHARES[:, None, None] * step
        costs = (residuals(tried) ** 2).sum(axis=(1, 2)) + ((rigidity * np.diff(tried, 2, axis=1)) ** 2).sum(
            axis=(1, 2)
        )
        cost = (nudged[0] ** 2).sum() + ((rigidity * bends) ** 2).sum()
        values = tried[costs.argmin()] if costs.min() < cost else values
        if costs.min() > (1 - SETTLED) * cost:
            break
    return values


def _second_differences(count: int) -> Array:
    """Return the (3, count) lower bands of the matrix whose quadratic form sums the squared second differences."""
    bands, stencil, inner = np.zeros((3, count)), (1, -2, 1), max(count - 2, 0)
    for first in range(3):
        for second in range(first, 3):
            bands[second - first, first : first + inner] += stencil[first] * stencil[second]
    return bands
