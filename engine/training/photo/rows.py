"""One training example of the shape model, packed small."""

from __future__ import annotations

import numpy as np

from ...arrays import Array
from ...photo.shape.inputs import DEEPEST, ShapeInputs
from ...photo.shape.window import SIZE, depth_maps

POINTS = 384
BYTE = 127


def _bytes(values: Array) -> Array:
    return np.rint(values * BYTE).astype(np.int8)[None]


def example_row(
    shape_inputs: ShapeInputs, dense: Array, cloud: Array, true_hand: Array, rng: np.random.Generator
) -> dict[str, Array]:
    """`dense` covers the whole object and `cloud` samples it evenly, both in the window's space."""
    near, far = depth_maps(dense, SIZE // 2)
    there = np.isfinite(near)
    hull = [there, *(np.where(there, side.clip(-DEEPEST, DEEPEST) / DEEPEST, 0) for side in (near, far))]
    return {
        "maps": _bytes(shape_inputs.maps),
        "hand": shape_inputs.hand.astype(np.float16)[None],
        "joints": shape_inputs.joints.astype(np.float16)[None],
        "facts": shape_inputs.facts[None],
        "hull": _bytes(np.array(hull)),  # the whole silhouette, and the depth of its near and far side
        "points": cloud[rng.permutation(len(cloud))[:POINTS]].astype(np.float16)[None],
        "true_hand": true_hand.astype(np.float16)[None],
        "centroid": cloud.mean(axis=0).astype(np.float32)[None],
    }
