"""How far a moving hand sinks into things."""

from __future__ import annotations

from collections.abc import Callable

from ..arrays import Array
from ..hand.probes import Body
from ..scene.prop_shape import PropShape

CLEARANCE = 0.005  # metres that a hand keeps from whatever it passes on its way
DEEPEST_IN_MOTION = 0.0025  # flesh gives this much without looking as if it passes through
NEAR = 0.003  # a hand whose bulk spheres are further off than this cannot be touching
CHUNK = 128  # frames whose skin is in memory at once


def depth_in(body: Body, transforms: Array, rough: Callable[[Array], Array], exact: Callable[[Array], Array]) -> float:
    """The deepest probe over (T, 16, 4, 4) bone transforms. The `exact` distance is spent only on near frames."""
    near = transforms[(rough(body.bulk.centres(transforms)) - body.bulk.radii).min(axis=1) < NEAR]
    chunks = (body.skin.centres(near[start : start + CHUNK]) for start in range(0, len(near), CHUNK))
    return max((float((body.skin.radii - exact(centres)).max()) for centres in chunks), default=0.0)


def depth_in_prop(prop: PropShape, body: Body, transforms: Array) -> float:
    return depth_in(
        body, transforms, lambda at: prop.field(at)[0], lambda at: prop.exact(at, body.skin.radii - 0.001)[0]
    )


def depth_below(height: Callable[[Array], Array], body: Body, transforms: Array) -> float:
    return depth_in(body, transforms, height, height)
