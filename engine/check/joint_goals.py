"""Working a hinge or a slide: whether a step did its job."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ..arrays import length, transform
from ..plan.joint_actions import JointStep
from ..scene.sweep import first_meeting
from ..scene.world import Collider
from .step_frames import StepFrames

OFF_ITS_JOINT = 0.001  # metres, for a hand of real size
NEAR_ENOUGH = {"hinge": np.radians(1), "slide": 0.002}  # of its value: radians, and such metres
EVERY = 2  # frames, at which the part is tried against what can move


def misses(frames: StepFrames) -> Iterator[str]:
    """Yield a phrase for each goal that the step misses."""
    step, prop, poses = frames.timed.step, frames.timed.prop, frames.motion.poses
    assert isinstance(step, JointStep)
    assert prop.joint
    motions = poses[prop][frames.frames]
    if carrier := frames.scene.supports.get(prop):
        motions = np.linalg.inv(poses[carrier][frames.frames]) @ motions
    values = step.start + prop.joint.value_of(prop.joint.motion(np.array([-step.start])) @ motions)
    corners = np.stack(np.meshgrid(*prop.box.T), axis=-1).reshape(-1, 3)
    astray = length(transform(motions, corners) - transform(prop.joint.motion(values), corners)).max() / frames.scale
    if astray > OFF_ITS_JOINT:
        yield f"{frames.name} leaves its joint by {1e3 * astray:.1f} mm"
    slack = NEAR_ENOUGH[prop.joint.kind] * (frames.scale if prop.joint.kind == "slide" else 1)
    if not min(step.enough, step.goal) - slack <= values[-1] <= max(step.enough, step.goal) + slack:
        yield f"{frames.name} does not move as far as it should"
    yield from _meetings(frames, step)


def _meetings(frames: StepFrames, step: JointStep) -> Iterator[str]:
    """Yield what the part runs into, of the things that can move. Its way past the rest was cleared beforehand."""
    scene, motion, prop, some = frames.scene, frames.motion, frames.timed.prop, frames.frames[::EVERY]
    riders = [upper for upper, lower, *_ in motion.cargo if lower is prop]
    kin = [prop, *prop.pieces, *riders, *filter(None, [scene.supports.get(prop)])]
    own = [mesh.name for mesh in step.mechanism.base]
    for other in scene.movable({each: poses[some] for each, poses in motion.poses.items()}, kin).members:
        assert isinstance(other, Collider)
        motions = other.inverses @ motion.poses[prop][some]
        if len(some) > 1 and (
            meeting := first_meeting(prop.obstacles.surface, motions, other.obstacles, own, frames.scale)
        ):
            yield f"{frames.name} runs into '{meeting[1]}'"
