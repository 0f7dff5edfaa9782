"""One training example of the shape model, packed small."""

from __future__ import annotations

import numpy as np

from ...arrays import Array
from ...photo.shape.inputs import ShapeInputs, depth_channels
from ...photo.shape.window import SIZE, depth_maps

POINTS = 384
BYTE = 127


def _bytes(values: Array) -> Array:
    return np.rint(values * BYTE).astype(np.int8)[None]


def example_row(
    shape_inputs: ShapeInputs, dense: Array, cloud: Array, true_hand: Array, rng: np.random.Generator
) -> dict[str, Array]:
    """Return one example. `dense` covers the whole object and `cloud` samples it evenly, both in the window's space."""
    hull = depth_channels(*depth_maps(dense, SIZE // 2))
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
