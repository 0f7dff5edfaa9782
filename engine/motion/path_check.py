"""A quick check of one hand's move, so that a bad one is dropped before a whole clip is built on it."""

from __future__ import annotations

import numpy as np

from ..grasp.depth import DEEPEST_IN_MOTION, depth_below, depth_in_prop
from ..grasp.surroundings import Surroundings
from ..hand.crossing import FINGER_GAP, finger_gap
from ..hand.joints import linkage_of
from ..hand.paths import HandPath
from ..hand.probes import HandBody
from ..hand.skinning import bone_ends
from ..maths.jitter import jitter
from ..scene.prop_shape import PropShape

MOST_JITTER = 0.0014  # metres that the end of a bone may stray from a smooth path
DEEPEST_IN_TABLE = 0.0017  # metres that the skin may sink into it


def is_sound(prop: PropShape, body: HandBody, surroundings: Surroundings, path: HandPath, frames: int) -> bool:
    """Return whether a move of about so many frames is smooth and clear.

    Solved nodes can each be clear while the way between them is not.
    """
    transforms = linkage_of(body.model).transforms(path(np.linspace(0, 1, 2 * frames + 1)))
    spheres, bones = body.bulk.centres(transforms), bone_ends(body.model, transforms[::2])
    return (
        jitter(bones[:, :, 1]) < MOST_JITTER
        and finger_gap(bones) > FINGER_GAP
        and (surroundings(spheres)[0] - body.bulk.radii).min() > -DEEPEST_IN_MOTION
        and (prop.field(spheres)[0] - body.bulk.radii).min() > -2 * DEEPEST_IN_MOTION - prop.field.cell / 2
        and depth_below(surroundings.height, body, transforms[::2]) < DEEPEST_IN_TABLE
        and depth_in_prop(prop, body, transforms[1::2]) < DEEPEST_IN_MOTION
    )
