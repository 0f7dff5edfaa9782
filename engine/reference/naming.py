"""Words for where and how a grasp holds."""

from __future__ import annotations

import numpy as np
from scipy.spatial.distance import cdist

from ..arrays import Array, unit
from ..grasp.objective import PALMWARD
from ..grasp.search import Grasp
from ..scene.parts import Parts
from ..scene.prop_shape import PropShape

NAMED = ("stem", "handle", "cap", "rim", "spout", "blade", "head")  # before "body", in this order
MUCH = 0.35  # of its contact
STEEP = 0.65  # the sine of the slope past which a hand is not beside the prop


def touched(prop: PropShape, grasp: Grasp) -> Array:
    """The number of the prop's nearest point, for each of a grasp's contacts."""
    return cdist(grasp.contacts.points, prop.points).argmin(axis=1)


def part_held(prop: PropShape, parts: Parts, grasps: list[Grasp]) -> str:
    points = np.concatenate([touched(prop, grasp) for grasp in grasps])
    regions = {name: parts.regions[name] for name in NAMED if name in parts.regions}
    if "rim" in regions:  # a digit that is inside has gone over it
        regions["rim"] = regions["rim"] | parts.regions.get("inside", np.False_)
    return next((name for name, region in regions.items() if region[points].mean() >= MUCH), "body")


def approach(grasps: list[Grasp]) -> str:
    """Where the wrist and the back of the hand are."""
    ways = [unit(g.posture.position[0] - g.centre) - 0.7 * g.posture.rotation[0] @ PALMWARD for g in grasps]
    slope = unit(ways)[:, 2].mean()
    return "from above" if slope > STEEP else "from below" if slope < -STEEP else "from the side"
