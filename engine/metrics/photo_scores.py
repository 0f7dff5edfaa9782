"""D-SCo's metrics: F-scores and the Chamfer distance between two surfaces, with no alignment or scaling."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from scipy.spatial import cKDTree

from ..arrays import Array
from ..scene.mesh import Mesh
from ..scene.surface import Surface

POINTS = 30_000
OBJECT_RADII, HAND_RADII = (5, 10), (2, 5)  # mm


def surface_points(mesh: Mesh) -> Array:
    return Surface(mesh.vertices, mesh.faces).sample(POINTS)[0]


def compare(found: Array, truth: Array, radii: Sequence[int] = OBJECT_RADII) -> dict[str, float]:
    """Score two (N, 3) clouds in metres: "f5" and the like for each radius in millimetres, and "chamfer_cm2"."""
    stray, missed = _distances(found, truth), _distances(truth, found)
    scores = {f"f{radius}": _f_score(stray < radius / 1e3, missed < radius / 1e3) for radius in radii}
    return scores | {"chamfer_cm2": 1e4 * float(np.mean(stray**2) + np.mean(missed**2))}


def _distances(points: Array, target: Array) -> Array:
    """Return each point's distance to the nearest target. Large, loose leaves are quicker for far points."""
    return cKDTree(target, 64, balanced_tree=False, compact_nodes=False).query(points)[0]


def _f_score(right: Array, recalled: Array) -> float:
    precision, recall = right.mean(), recalled.mean()
    return float(2 * precision * recall / (precision + recall)) if precision + recall else 0.0
