"""Where an elbow goes: easy on the wrist, and clear of the table, the props and the body."""

from __future__ import annotations

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ..arrays import Array, length, unit
from ..hand.skeleton import Side
from .arm import ELBOW_RADIUS, awkwardness, elbows
from .scenery import Scenery
from .trunk import Reach
from .turns import applied, swing

SWIVELS = np.radians(np.arange(-66, 126, 6))[:, None]
STEADINESS = 1.2  # the cost of swivelling at a radian a second, against that of an awkward wrist
WEIGHT, WRENCH = 1.0, 20.0  # the costs of holding an upper arm level, and of doing so behind the shoulder
SMOOTHING = 0.1  # seconds
RIBS = np.array(
    [1.0, 0.8]
)  # the body's half width and half depth, as shares of the shoulder's distance from its middle


def bulges(
    side: Side, reach: Reach, rotation: Array, forearm: Array, trunk: Array, scenery: Scenery, fps: float
) -> tuple[Array, Array]:
    """(T, 3) ways that the elbow points, and the (T,) share of its range that the wrist then uses.

    `forearm` is its (T,) length, and `trunk` the (T, 4, 4) axes of the body, from between the shoulders.
    """
    frames, way = np.arange(len(forearm)), reach.wrist - reach.shoulder
    span = np.clip(length(way), 0.2 * reach.length, 0.99 * reach.length)
    cosine = ((span**2 + forearm**2 - (reach.length - forearm) ** 2) / (2 * span * forearm)).clip(-1, 1)
    # An elbow hangs down from an arm held out ahead. Carried along from there, that flips only behind the back.
    ahead = trunk[:, :3, :3] @ [0.5 if side == "left" else -0.5, -1, 0]
    hang = applied(swing(ahead, way), -trunk[:, :3, 2])
    bulge, directions, shares = elbows(side, hang, unit(way), cosine[:, None, None], rotation, SWIVELS)
    strain = np.max(shares, axis=0)
    costs = awkwardness(shares, SWIVELS) + 12 * np.maximum(strain - 0.85, 0) ** 2

    wrists = (reach.shoulder + span[:, None] * unit(way))[:, None]
    elbow = wrists - forearm[:, None, None] * directions
    _, behind, raised = ((elbow - reach.shoulder[:, None]) @ trunk[:, :3, :3]).T / (reach.length - forearm)
    costs += (WEIGHT * (1 + raised) ** 2 + WRENCH * np.maximum(behind + 0.8 * np.minimum(raised, 0) - 0.2, 0) ** 2).T
    half_width = length(reach.shoulder - trunk[:, :3, 3]).clip(0.1)[:, None, None]
    inside = 1 - length(((elbow - trunk[:, None, :3, 3]) @ trunk[:, :3, :2]) / (RIBS * half_width))
    costs += (np.maximum(inside, 0) / 0.15) ** 2
    for share in (0.2, 0.45, 1.0):
        points = wrists + share * (elbow - wrists)
        gaps = np.minimum(scenery.to_things(frames)(points)[0], scenery.around(frames)(points)[0])
        costs += (np.clip(ELBOW_RADIUS - gaps, 0, 0.04) / 0.02) ** 2

    chosen = _cheapest_path(costs, STEADINESS * fps * (SWIVELS - SWIVELS.T) ** 2 / 8)
    swivels = gaussian_filter1d(chosen.astype(float), SMOOTHING * fps, mode="nearest")
    weights = np.maximum(1 - np.abs(swivels[:, None] - np.arange(len(SWIVELS))), 0)
    return unit((weights[..., None] * bulge).sum(axis=1)), (weights * strain).sum(axis=1)


def _cheapest_path(costs: Array, moves: Array) -> Array:
    """Viterbi's algorithm, for (T, K) costs of states and (K, K) of going between them."""
    totals, earlier = costs[0], np.zeros(costs.shape, int)
    for frame in range(1, len(costs)):
        options = totals + moves
        earlier[frame], totals = options.argmin(axis=1), options.min(axis=1) + costs[frame]
    path = [int(totals.argmin())]
    for row in earlier[:0:-1]:
        path.append(row[path[-1]])
    return np.array(path[::-1])
