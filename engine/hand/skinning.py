"""Forward kinematics and linear blend skinning, in MANO's convention."""

from __future__ import annotations

import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import Array, rigid
from .model import HandModel
from .skeleton import PARENTS

RIGID_ROWS = 64  # of a skinning basis: four for each bone
_PARENTS = np.array(PARENTS[1:])


def bone_transforms(model: HandModel, pose: Array, wrist_position: Array) -> Array:
    """Return the (..., 16, 4, 4) transforms that carry each bone from the flat hand to the world.

    `pose` is (..., 16, 3) axis-angle, each bone relative to its parent, zero when flat.
    """
    rotations = Rotation.from_rotvec(pose.reshape(-1, 3)).as_matrix().reshape(*pose.shape, 3)
    transforms = rigid(rotations, model.joints - (rotations @ model.joints[..., None])[..., 0])
    transforms[..., 0, :3, 3] += wrist_position - model.joints[0]
    for bone, parent in enumerate(PARENTS[1:], 1):
        transforms[..., bone, :, :] = transforms[..., parent, :, :] @ transforms[..., bone, :, :]
    return transforms


def finger_turns(transforms: Array) -> Array:
    """Return each finger bone's (..., 15, 3, 3) rotation relative to its parent."""
    return np.swapaxes(transforms[..., _PARENTS, :3, :3], -1, -2) @ transforms[..., 1:, :3, :3]


def skinning_basis(points: Array, weights: Array, correctives: Array | None = None) -> Array:
    """Return the (64, N) matrix that `blend` poses, for (N, 3) points on the flat hand and their (N, 16) weights.

    The points' (135, N, 3) pose correctives add 405 rows.
    """
    basis = (weights[:, :, None] * np.c_[points, np.ones(len(points))][:, None]).reshape(-1, RIGID_ROWS).T.copy()
    return basis if correctives is None else np.r_[basis, np.swapaxes(correctives, 1, 2).reshape(-1, len(points))]


def blend(transforms: Array, basis: Array) -> Array:
    """Return the (..., N, 3) points of a skinning basis, posed by (..., 16, 4, 4) bone transforms."""
    rows = np.swapaxes(transforms[..., :3, :], -2, -3).reshape(-1, RIGID_ROWS)
    points = (rows @ basis[:RIGID_ROWS]).reshape(-1, 3, basis.shape[1])
    if len(basis) > RIGID_ROWS:
        points += _corrections(transforms.reshape(-1, 16, 4, 4), basis)
    return np.swapaxes(points.reshape(*transforms.shape[:-3], *points.shape[1:]), -1, -2)


def _corrections(transforms: Array, basis: Array) -> Array:
    """Return the (B, 3, N) offsets of the pose correctives, turned as the points are."""
    count, weights = basis.shape[1], basis[3:RIGID_ROWS:4]
    features = (finger_turns(transforms) - np.eye(3)).reshape(-1, 135)
    offsets = (features @ basis[RIGID_ROWS:].reshape(135, -1)).reshape(-1, 3, count)
    turns = np.moveaxis(transforms[..., :3, :3], 1, 3).reshape(-1, 16) @ weights
    return np.einsum("bijn,bjn->bin", turns.reshape(-1, 3, 3, count), offsets)


def skin(model: HandModel, transforms: Array) -> Array:
    """Return the (..., V, 3) vertices of the posed hand."""
    return blend(transforms, skinning_basis(model.vertices, model.weights, model.correctives))


def bone_ends(model: HandModel, transforms: Array) -> Array:
    """Return the (..., 16, 2, 3) heads and tails of the posed bones."""
    ends = np.stack([model.joints, model.tails], axis=1)
    return ends @ np.swapaxes(transforms[..., :3, :3], -1, -2) + transforms[..., None, :3, 3]
