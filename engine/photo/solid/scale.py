"""Real size. Scaling about the camera's centre changes nothing in the picture."""

from __future__ import annotations

from dataclasses import replace

from trimesh.bounds import oriented_bounds

from ...arrays import Array
from ..reconstruction import Reconstruction, Solid

HAND_LENGTH = 0.189  # of the bundled hand, from wrist to fingertip


def at_scale(result: Reconstruction, hand_length: float | None, object_length: float | None) -> Reconstruction:
    """All alternatives share one hand, so it is the first that gets the object's length."""
    if object_length is not None:
        factor = object_length / longest_side(result.alternatives[0].vertices)
    elif hand_length is not None:
        factor = hand_length / (HAND_LENGTH * result.hand.scale)
    else:
        return result
    alternatives = tuple(_scaled(solid, factor) for solid in result.alternatives)
    return replace(result, hand=result.hand.scaled(factor), alternatives=alternatives)


def longest_side(vertices: Array) -> float:
    """Of the smallest box around them."""
    return float(oriented_bounds(vertices)[1].max())


def _scaled(solid: Solid, factor: float) -> Solid:
    return replace(solid, **{name: getattr(solid, name) * factor for name in ("points", "vertices", "wrist_position")})
