"""How large the hands must be for a prop."""

from __future__ import annotations

import numpy as np

from ..arrays import Array
from .traits import traits_of

SMALLEST, LARGEST = 0.014, 0.65  # metres: the longest side of what real hands pick up, one or both
POLE = np.array([2.0, 0.35, 0.12])  # metres, the most of each side: a broom or a sword is longer, but slender
WIELDED = np.array([2.2, 0.6, 0.3])  # likewise, where its kind is known: a basket hilt or a besom is stout
FIXTURE = np.array([4.0, 2.5, 0.25])  # likewise: a rail or a door is only ever grabbed
HANDY_THICKNESS, HANDY_LENGTH = 0.065, 0.26  # metres that a prop of any other size measures against its hands


def snug_sides(vertices: Array) -> Array:
    """Return the (3,) sides of a tight box round (V, 3) vertices, longest first."""
    sample = vertices[:: len(vertices) // 20_000 + 1]
    axes = np.linalg.eigh(np.cov(sample.T))[1]
    boxes = (np.ptp(vertices, axis=0), np.ptp(sample @ axes, axis=0))
    return np.sort(min(boxes, key=np.sum))[::-1]


def fitting_scale(vertices: Array, kind: str | None, stays_put: bool) -> float:
    """Return the factor by which to scale the hands for a prop, which is 1 if real hands could handle it."""
    sides = snug_sides(vertices)
    traits = traits_of(kind)
    real = sides[0] <= LARGEST or (traits.may_be_long and (sides <= (WIELDED if traits.style else POLE)).all())
    if sides[0] >= SMALLEST and (real or (stays_put and (sides <= FIXTURE).all())):
        return 1.0
    if traits.usual_length:
        return float(f"{sides[0] / traits.usual_length:.2g}")
    return float(f"{max(sides[2] / HANDY_THICKNESS, sides[0] / HANDY_LENGTH):.2g}")
