"""Rest-pose alignment of any hand to the bundled one, so that grips and learned angles mean the same on both."""

from __future__ import annotations

import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import Array, frame
from .model import THUMB_PAD, HandModel, bundled_hand
from .skeleton import PARENTS
from .skinning import bone_transforms


def alignment_of(model: HandModel) -> Array:
    """Return the (16, 3) `HandModel.alignment` of a hand that rests with straight fingers and its palm to -Y.

    A finger turns as a whole: its joints zigzag a little, and to straighten them would put kinks in the skin.
    """
    ours, bundled = _frames(model), _frames(bundled_hand(model.side))
    return np.r_[np.zeros((1, 3)), Rotation.from_matrix(bundled @ np.swapaxes(ours, 1, 2)).as_rotvec()]


def _frames(model: HandModel) -> Array:
    """Return (15, 3, 3) rotations whose columns run along each finger bone and towards its pad."""
    fingers = np.repeat(model.tips[:4] - model.joints[1:13:3], 3, axis=0)
    pads = np.r_[[[0.0, -1.0, 0.0]] * 12, [THUMB_PAD * [model.handedness, 1, 1]] * 3]
    return frame(np.r_[fingers, (model.tails - model.joints)[13:]], pads)


def aligned_transforms(model: HandModel) -> Array:
    """Return the (16, 4, 4) bone transforms with every hinge at zero."""
    turns = Rotation.from_rotvec(model.alignment)
    fingers = (turns[list(PARENTS[1:])].inv() * turns[1:]).as_rotvec()
    return bone_transforms(model, np.r_[np.zeros((1, 3)), fingers], model.joints[0])
