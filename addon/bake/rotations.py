"""Rotations as the channels of any of Blender's rotation modes, with no flip from one frame to the next."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from mathutils import Euler, Quaternion
from scipy.spatial.transform import Rotation

from ...engine.arrays import Array, unflipped


def rotation_path(mode: str) -> str:
    return {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}.get(mode, "rotation_euler")


def rotation_channels(matrices: Array, mode: str, previous: Sequence[float]) -> Array:
    """Return (T, 3) or (T, 4) values for (T, 3, 3) rotations, which go on smoothly from the `previous` values."""
    wxyz = Rotation.from_matrix(matrices).as_quat()[:, [3, 0, 1, 2]]
    if mode == "QUATERNION":
        return unflipped(np.r_[[previous], wxyz])[1:]
    if mode == "AXIS_ANGLE":
        return _axis_angles(wxyz, previous)
    eulers = [Euler(previous, mode)]
    for quaternion in wxyz.tolist():
        eulers.append(Quaternion(quaternion).to_euler(mode, eulers[-1]))
    return np.array([euler[:] for euler in eulers[1:]])


def _axis_angles(wxyz: Array, previous: Sequence[float]) -> Array:
    rows = [np.array(previous, float)]
    for quaternion in wxyz:
        sine = np.linalg.norm(quaternion[1:]) * (1 if quaternion[1:] @ rows[-1][1:] >= 0 else -1)
        axis = quaternion[1:] / sine if abs(sine) > 1e-6 else rows[-1][1:]  # no turn has no axis of its own
        rows.append(np.r_[2 * np.arctan2(sine, quaternion[0]), axis])
    channels = np.array(rows)
    channels[:, 0] = np.unwrap(channels[:, 0])
    return channels[1:]
