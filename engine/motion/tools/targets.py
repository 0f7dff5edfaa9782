"""The direction in which a step aims its prop: at a target, or the way that the prompt says."""

from __future__ import annotations

import numpy as np

from ...arrays import Array, unit
from ...errors import HandfulError
from ...language.plan import Step
from ...plan.workspace import Workspace
from ...scene.obstacles import box_around
from ..waypoints import performer_vector

WAYS = {  # as (to the right, forwards, up)
    "up": (0.0, 1.0, 0.8),
    "down": (0.0, 1.0, -0.35),
    "left": (-0.8, 1.0, 0.0),
    "right": (0.8, 1.0, 0.0),
    "away": (0.0, 1.0, 0.0),
}
FURTHEST_ASIDE = np.radians(80)  # from straight ahead, that the arms and the waist turn


def target_middle(workspace: Workspace, name: str) -> Array:
    return np.asarray(box_around(workspace.targets[name].vertices).mean(axis=0))


def way_of(workspace: Workspace, step: Step, origin: Array) -> Array:
    """Return the (3,) direction from a point in which a step aims. Raise `HandfulError` if no arm could."""
    if not step.target:
        if step.direction and step.direction not in WAYS:
            raise HandfulError(
                f"Nothing can be aimed {step.direction}, so say up, down, left or right, or name a target."
            )
        return unit(performer_vector(workspace, "right", WAYS[step.direction or "away"]))
    way = unit(target_middle(workspace, step.target) - origin)
    if unit(way[:2]) @ workspace.performer.forward[:2] < np.cos(FURTHEST_ASIDE):
        raise HandfulError(f"'{step.target}' is behind the performer, so turn them towards it.")
    return way
