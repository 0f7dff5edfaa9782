"""A wrist's rotation, from the ways that the hand points."""

from __future__ import annotations

from ..arrays import Array, frame
from .skeleton import Side


def oriented(side: Side, fingers: Array, palm: Array) -> Array:
    """Return the (..., 3, 3) rotations of wrists that point the fingers and face the palm along (..., 3) directions."""
    return frame(fingers if side == "left" else -fingers, -palm)
