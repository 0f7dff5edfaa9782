"""Penetration depth of a moving hand, in metres."""

from __future__ import annotations

from collections.abc import Callable

from ..arrays import Array
from ..hand.probes import HandBody
from ..scene.prop_shape import PropShape

CLEARANCE = 0.005  # metres that a hand keeps from whatever it passes on its way
DEEPEST_IN_MOTION = 0.0025  # metres that flesh gives without looking as if it passes through
NEAR = 0.003  # metres; a hand whose bulk spheres are further off cannot be touching
CHUNK = 128  # frames whose skin is in memory at once
EXACT_FROM = 0.001  # metres of depth from which a probe is measured against the true surface


def depth_in(
    body: HandBody, transforms: Array, rough: Callable[[Array], Array], exact: Callable[[Array], Array]
) -> float:
    """Return the greatest depth of any probe over (T, 16, 4, 4) bone transforms, or 0 if none comes near.

    Both functions give the distances of (..., 3) points. The costly `exact` one is used only in frames that `rough`
    finds near.
    """
    near = transforms[(rough(body.bulk.centres(transforms)) - body.bulk.radii).min(axis=1) < NEAR]
    chunks = (body.skin.centres(near[start : start + CHUNK]) for start in range(0, len(near), CHUNK))
    return max((float((body.skin.radii - exact(centres)).max()) for centres in chunks), default=0.0)


def depth_in_prop(prop: PropShape, body: HandBody, transforms: Array) -> float:
    """Return the greatest depth in the prop, over (T, 16, 4, 4) bone transforms in its space."""
    return depth_in(
        body, transforms, lambda at: prop.field(at)[0], lambda at: prop.exact(at, body.skin.radii - EXACT_FROM)[0]
    )


def depth_below(height: Callable[[Array], Array], body: HandBody, transforms: Array) -> float:
    """Return the greatest depth under a surface, given the `height` of points above it."""
    return depth_in(body, transforms, height, height)
