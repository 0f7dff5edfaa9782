"""Rigid motion between the frames at which it is known."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.spatial.transform import Rotation

from ..arrays import Array, rigid, transform, unflipped

Track = Callable[[Array], Array]  # from (T,) seconds to (T, 4, 4) rigid transforms


def between_frames(motion: Array, centre: Array, fps: float) -> Track:
    """Interpolate (T, 4, 4) poses of a thing that turns about `centre`, without overshoot, so that rest stays rest."""
    turns = unflipped(Rotation.from_matrix(motion[:, :3, :3]).as_quat())
    times = np.arange(len(motion)) / fps
    curve = PchipInterpolator(times, np.c_[transform(motion, centre[None])[:, 0], turns])

    def poses(seconds: Array) -> Array:
        values = curve(np.clip(seconds, 0, times[-1]))
        rotations = Rotation.from_quat(values[:, 3:]).as_matrix()
        return rigid(rotations, values[:, :3] - rotations @ centre)

    return poses
