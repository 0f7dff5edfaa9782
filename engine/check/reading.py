"""What the check's measures share."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..scene.prop import Prop

CROSSED_MM = 10.0  # the depth that stands for passing through a surface


class Reading(NamedTuple):
    name: str  # of a figure
    value: float
    culprit: str = ""  # for the figure's message


def called(prop: Prop, among_several: bool) -> str:
    return f"'{prop.name}'" if among_several else "the prop"


def changes(values: Array, tolerance: float) -> tuple[Array, Array]:
    """Return the frames of (T, ...) values that differ from the last such frame, and which of them stands for each
    frame.
    """
    fresh, source = [0], []
    for frame, value in enumerate(values):
        if np.abs(value - values[fresh[-1]]).max() > tolerance:
            fresh.append(frame)
        source.append(len(fresh) - 1)
    return np.array(fresh), np.array(source)
