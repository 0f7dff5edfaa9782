"""Whether each step did what it was for."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ..motion.motion import Motion
from ..plan.actions import ACTIONS
from ..scene.scene import Scene
from . import direction_goals, flight_goals, joint_goals, tool_goals, touch_goals
from .framing import out_of_view
from .step_frames import StepFrames

FALLS_OUT = np.cos(np.radians(50))
END_SLACK = 1 / 15  # seconds by which a step may end after the last frame and still be checked
FAMILIES = {
    "handling": StepFrames.misses,
    "joint": joint_goals.misses,
    "touch": touch_goals.misses,
    "flight": flight_goals.misses,
    "tool": tool_goals.misses,
}


def missed_goals(scene: Scene, motion: Motion) -> Iterator[str]:
    """Yield a phrase for each goal that is missed, of the steps that lie within the motion's frames."""
    first, last = motion.times[[0, -1]]
    for timed in motion.steps:
        if first <= timed.start and timed.end <= last + END_SLACK:
            frames = StepFrames(scene, motion, timed)
            yield from FAMILIES[ACTIONS[timed.step.action].family](frames)
            yield from direction_goals.misses(frames)
    yield from out_of_view(scene, motion)
    for prop, support, since, until in motion.cargo:
        poses = motion.poses[support][(motion.times >= since) & (motion.times <= until)]
        if len(poses) and not prop.joint and (poses[:, 2, :3] @ poses[0, 2, :3]).min() < FALLS_OUT:
            yield f"'{prop.name}' would fall off '{support.name}'"
