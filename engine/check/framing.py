"""Whether a first-person performer's work stays in its camera's picture."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ..arrays import transform
from ..motion.framing import is_at_the_face
from ..motion.motion import Motion
from ..plan.actions import ACTIONS
from ..scene.scene import Scene

LEAST_SEEN = 0.25  # the share of a prop's outline that must be in the picture
BRIEFLY = 0.5  # seconds for which it may be out of it, as in a wind-up
OUTLINE_STRIDE = 6


def out_of_view(scene: Scene, motion: Motion) -> Iterator[str]:
    """Yield a phrase for each prop that is out of the picture while it is held, other than for the face."""
    for holding in motion.holdings:
        who, prop, times = holding.hand.performer, holding.prop, motion.times
        performer, scale = scene.performers[who], scene.scale_of(who)
        if performer.view is None or prop.joint or len(times) < 2:
            continue
        points = transform(motion.poses[prop], prop.origin + scale * prop.shape(scale).outline[::OUTLINE_STRIDE])
        if performer.motion:
            points = transform(np.linalg.inv(performer.motion.at(times)[1]), points)
        unseen = performer.view.moved(performer.placement).sees(points).mean(axis=1) < LEAST_SEEN
        steps = [timed for timed in motion.steps if timed.prop is prop]
        for timed, following in zip(steps, [*steps[1:], None]):
            if any(map(is_at_the_face, ACTIONS[timed.step.action].waypoints)):
                unseen &= (times < timed.start) | (times > (following.end if following else np.inf))
        moves = np.ptp(motion.poses[prop], axis=0).any()  # a wall that is touched is seen in part only
        if moves and (unseen & holding.during(times)).sum() * (times[1] - times[0]) > BRIEFLY:
            yield f"'{prop.name}' leaves the camera's frame"
