"""MANO's parameters as DexYCB has them, read with the licence holder's own model files."""

from __future__ import annotations

import numpy as np

from ...arrays import Array
from ...hand.mano_file import ManoFile


def decode(model: ManoFile, parameters: Array, shape_values: Array) -> tuple[Array, Array]:
    """Return (T, 16, 3) poses and (T, 3) wrists from (T, 51) rows: a turn, components' weights and a translation.

    The left hand's shape directions keep their wrong sign, as they did when the data set was fitted.
    """
    fingers = model.mean_pose + parameters[:, 3:48] @ model.components
    wrist = parameters[:, 48:] + model.regressor[0] @ model.vertices(shape_values)
    return np.c_[parameters[:, :3], fingers].reshape(-1, 16, 3), wrist
