"""How a planned activity treats the performer's arms."""

from __future__ import annotations

import numpy as np

from .builder import MotionBuilder

LOOK_EVERY = 0.1  # seconds


def worst_posture(builder: MotionBuilder) -> tuple[float, float]:
    """Return the most radians that a wrist bends during the steps, and the most adult metres that an elbow rises
    above its shoulder.
    """
    timeline, bends, elbows = builder.timeline, [0.0], [-np.inf]
    for span in timeline.spans:
        times = np.arange(span.start, max(min(span.end, builder.time), span.start + LOOK_EVERY), LOOK_EVERY)
        held = timeline.postures(span.side, times, timeline.poses(times))
        bend, elbow = builder.workspace.arm(span.side).easiest(held.rotation, held.position)
        bends.append(bend.max())
        elbows.append(elbow.max())
    return max(bends), max(elbows)
