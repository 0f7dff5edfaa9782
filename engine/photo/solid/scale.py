"""Bringing a reconstruction to real size. Scaling about the camera's centre changes nothing in the picture."""

from __future__ import annotations

from dataclasses import replace

from trimesh.bounds import oriented_bounds

from ...arrays import Array
from ..observation import HAND_LENGTH
from ..reconstruction import Reconstruction, Solid


def at_scale(result: Reconstruction, hand_length: float | None, object_length: float | None) -> Reconstruction:
    """Return the result scaled so that the hand, or the first alternative, has the given length in metres."""
    if object_length is not None:
        factor = object_length / longest_side(result.alternatives[0].vertices)
    elif hand_length is not None:
        factor = hand_length / (HAND_LENGTH * result.hand.scale)
    else:
        return result
    alternatives = tuple(_scaled(solid, factor) for solid in result.alternatives)
    return replace(result, hand=result.hand.scaled(factor), alternatives=alternatives)


def longest_side(vertices: Array) -> float:
    """Return the longest side of the smallest oriented box round (V, 3) vertices."""
    return float(oriented_bounds(vertices)[1].max())


def _scaled(solid: Solid, factor: float) -> Solid:
    return replace(solid, **{name: getattr(solid, name) * factor for name in ("points", "vertices", "wrist_position")})
