"""Words for where and how a grasp holds."""

from __future__ import annotations

import numpy as np
from scipy.spatial.distance import cdist

from ..arrays import Array, unit
from ..grasp.objective import PALMWARD
from ..grasp.search import Grasp
from ..scene.parts import Parts
from ..scene.prop_shape import PropShape

# The parts that can name a grasp, in order of preference.
NAMED = ("stem", "handle", "cap", "rim", "spout", "blade", "head")
LEAST_SHARE = 0.35  # of a grasp's contacts, on the part that names it
STEEP = 0.65  # the sine of the slope past which a hand is not beside the prop
BACK_WEIGHT = 0.7  # of the way that the back of the hand faces, against 1 for where the wrist is


def touched(prop: PropShape, grasp: Grasp) -> Array:
    """Return the index of the prop's nearest point for each of a grasp's contacts."""
    return cdist(grasp.contacts.points, prop.points).argmin(axis=1)


def part_held(prop: PropShape, parts: Parts, grasps: list[Grasp]) -> str:
    """Return the name of the part that the hands hold, or "body"."""
    points = np.concatenate([touched(prop, grasp) for grasp in grasps])
    regions = {name: parts.regions[name] for name in NAMED if name in parts.regions}
    if "rim" in regions:  # a digit that is inside has gone over it
        regions["rim"] = regions["rim"] | parts.regions.get("inside", np.False_)
    return next((name for name, region in regions.items() if region[points].mean() >= LEAST_SHARE), "body")


def approach(grasps: list[Grasp]) -> str:
    """Return "from above", "from below" or "from the side", by where the wrists and the backs of the hands are."""
    directions = [
        unit(g.posture.position[0] - g.centre) - BACK_WEIGHT * g.posture.rotation[0] @ PALMWARD for g in grasps
    ]
    slope = unit(directions)[:, 2].mean()
    return "from above" if slope > STEEP else "from below" if slope < -STEEP else "from the side"
