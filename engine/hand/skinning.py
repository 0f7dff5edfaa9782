"""Forward kinematics and linear blend skinning, in MANO's convention."""

from __future__ import annotations

import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import Array, rigid
from .model import HandModel
from .skeleton import PARENTS


def bone_transforms(model: HandModel, pose: Array, wrist_position: Array) -> Array:
    """(..., 16, 4, 4) transforms that carry each bone from the flat hand to the world.

    `pose` is (..., 16, 3) axis-angle, each bone relative to its parent, zero when flat.
    """
    rotations = Rotation.from_rotvec(pose.reshape(-1, 3)).as_matrix().reshape(*pose.shape, 3)
    transforms = rigid(rotations, model.joints - (rotations @ model.joints[..., None])[..., 0])
    transforms[..., 0, :3, 3] += wrist_position - model.joints[0]
    for bone, parent in enumerate(PARENTS[1:], 1):
        transforms[..., bone, :, :] = transforms[..., parent, :, :] @ transforms[..., bone, :, :]
    return transforms


def skinning_basis(points: Array, weights: Array) -> Array:
    """(64, N): what `blend` needs of (N, 3) points on the flat hand and their (N, 16) weights."""
    return (weights[:, :, None] * np.c_[points, np.ones(len(points))][:, None]).reshape(-1, 64).T.copy()


def blend(transforms: Array, basis: Array) -> Array:
    """(..., N, 3) skinned points, as one matrix product."""
    rows = np.swapaxes(transforms[..., :3, :], -2, -3).reshape(-1, 64)
    return np.swapaxes((rows @ basis).reshape(*transforms.shape[:-3], 3, -1), -1, -2)


def skin(model: HandModel, transforms: Array) -> Array:
    """(..., V, 3) vertices of the posed hand."""
    return blend(transforms, skinning_basis(model.vertices, model.weights))


def bone_ends(model: HandModel, transforms: Array) -> Array:
    """(..., 16, 2, 3) heads and tails of the posed bones."""
    ends = np.stack([model.joints, model.tails], axis=1)
    return ends @ np.swapaxes(transforms[..., :3, :3], -1, -2) + transforms[..., None, :3, 3]
