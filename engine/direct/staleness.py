"""What the scene, as it now is, has spoiled of a clip."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from ..arrays import Array
from ..clip import Clip
from ..plan.actions import ACTIONS
from ..scene.scene import Scene
from .relocate import is_far
from .review import Reviewer, new_faults
from .revision import Revision

STILL = 1e-6


def is_still(scene: Scene, since: float) -> bool:
    """Return whether nothing that the user has keyed goes anywhere after a time, so that frames can move in time."""
    for motion in (prop.motion for prop in scene.props if prop.motion is not None):
        if np.ptp(motion[int(min(since * scene.fps, len(motion) - 1)) :], axis=0).max() > STILL:
            return False
    people = ((each.motion, scene.scale_of(who)) for who, each in scene.performers.items())
    return not any(own and own.walks(since, own.times[-1], scale) for own, scale in people)


def spoiled_steps(bent: Revision, earlier: Clip, reviewer: Reviewer, moves: Mapping[str, Array]) -> set[int]:
    """Return the steps that must be drawn again, in a clip that has been bent to some (4, 4) moves."""
    clip, scene = bent.clip, reviewer.before.scene
    centres = {name: target.mesh.vertices.mean(axis=0) for name, target in scene.targets.items()}
    centres |= {prop.name: prop.box.mean(axis=0) for prop in scene.props}
    far = {name for name, move in moves.items() if name in centres and is_far(clip, np.linalg.inv(move), centres[name])}
    stale = {min(own) for name in far if (own := [phase.step for phase in clip.phases if phase.part == name])}
    for phase in (phase for phase in clip.phases if phase.target in moves):
        stale |= {phase.step} if phase.target in far or ACTIONS[phase.action].family == "flight" else set()
    if not new_faults(reviewer.during(clip, 0, np.inf), earlier.check).faults:
        return stale
    for number in {phase.step for phase in clip.phases} - stale:
        last = max(phase.end for phase in clip.phases if phase.step == number)
        stale |= (
            {number}
            if new_faults(reviewer.during(clip, clip.steps[number].start, last), earlier.check).faults
            else set()
        )
    return stale
