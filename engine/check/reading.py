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


def changes(values: Array, tolerance: float, telling: Array | None = None) -> tuple[Array, Array]:
    """Return the frames of (T, ...) values that differ from the last such frame, and which of them stands for each
    frame. With `telling` flags that broadcast to the values, only what is flagged in either frame is compared.
    """
    fresh, source = [0], []
    for frame, value in enumerate(values):
        counted = True if telling is None else telling[frame] | telling[fresh[-1]]
        if np.abs((value - values[fresh[-1]]) * counted).max() > tolerance:
            fresh.append(frame)
        source.append(len(fresh) - 1)
    return np.array(fresh), np.array(source)
