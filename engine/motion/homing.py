"""Bringing a prop back to its pose at the clip's first frame."""

from __future__ import annotations

import numpy as np

from ..errors import HandfulError
from ..language.plan import Step
from .builder import REST_TOLERANCE, MotionBuilder

CARRY_SECONDS, SETTLES = 0.9, 0.25  # of the way back, and of the stillness after it


def bring_back(builder: MotionBuilder) -> None:
    """Carry a prop back in the hands that have it."""
    if not builder.grasps:
        raise HandfulError("No hand is holding the prop, so there is nothing to bring back.")
    first = np.eye(4)
    if not np.allclose(builder.pose, first, atol=REST_TOLERANCE):
        on_the_table = builder.workspace.table_height is not None and np.allclose(builder.workspace.home, first)
        builder.carry(first, CARRY_SECONDS, lands=bool(on_the_table))
    builder.wait(SETTLES)


def must_go_home(builder: MotionBuilder, step: Step) -> bool:
    """Return whether a loop's step has yet to bring its prop home, even if that already rests somewhere."""
    return builder.workspace.scene.loops and step.back and not np.allclose(builder.pose, np.eye(4), atol=REST_TOLERANCE)
