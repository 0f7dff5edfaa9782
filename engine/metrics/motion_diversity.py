"""LatentHOI's metrics for sets of clips: SD and OD."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np
from scipy.spatial.distance import pdist

from ..arrays import Array
from ..clip import Clip
from ..hand.skeleton import SIDES
from ..hand.skinning import bone_ends
from ..scene.mesh import Subject
from .motion_frames import sample


def motion_vector(clip: Clip, subject: Subject) -> Array:
    """Return the paths of the right hand's 21 joints, then the left's, as one vector. A lone hand stands for both.

    The L2 distance between two vectors is the root mean square distance between matching joints, in metres.
    """
    paths = {}
    for hand in sample(clip, subject).hands:
        ends = bone_ends(hand.model, hand.transforms())
        paths[hand.model.side] = np.concatenate([ends[:, :, 0], ends[:, 3::3, 1]], axis=1)
    joints = np.stack([paths.get(side, next(iter(paths.values()))) for side in SIDES]).reshape(-1, 3)
    return joints.ravel() / np.sqrt(len(joints))


def overall_diversity(vectors: Sequence[Array]) -> float | None:
    """Return OD, the mean distance in metres over all pairs of clips, or None for fewer than two."""
    return float(pdist(np.array(vectors)).mean()) if len(vectors) > 1 else None


def sample_diversity(groups: Iterable[Sequence[Array]]) -> float | None:
    """Return SD, the mean OD of the groups that have two or more takes of one prop and prompt, or None."""
    spreads = [spread for spread in map(overall_diversity, groups) if spread is not None]
    return float(np.mean(spreads)) if spreads else None
