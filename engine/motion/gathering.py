"""Gathering: a handle that lies on the table is taken in the fingertips, and rolls into the palm as it rises."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice

import numpy as np

from ..arrays import transform
from ..grasp.search import search_near
from ..grasp.specs import FIST, favours_palm
from ..grasp.surroundings import OPEN_AIR
from ..hand.joints import linkage_of
from ..hand.paths import HandPath, backwards
from ..plan.actions import ACTIONS
from .builder import MotionBuilder
from .grasp_task import GraspTask
from .regrip import slide_into
from .waypoint_choice import MOST_STRAIN

SHORTEST = 0.14  # metres; a shorter prop stays in the fingertips, as a pen does
WIDEST = 0.055  # metres between thumb and fingers, above which they do not close into a fist
WORTH_GATHERING = 0.9  # the cost of a hollow palm from which a hand gathers
MOST_SETBACKS = (
    2  # failed attempts, after which it no longer does; a character, whose slide may be the fault, after one
)
GOALS = 2  # grasps that the slide may choose between
SECONDS = 0.55  # that the fingers take to close
STARTS = np.linspace(0.05, 0.75, 15)  # seconds after contact, at which they may begin
TABLE_ROOM = 0.004  # metres that they leave under them, once they have begun
_SHARES = np.linspace(0.25, 1, 7)  # of the slide, at which that is tested


@contextmanager
def gathering(task: GraspTask) -> Iterator[None]:
    """Close the hand into a fist, if the step that is built meanwhile pinches up a handle and keeps it.

    The slide is laid over the step's lift, and takes no time of its own. A grasp that the user gave is kept.
    """
    builder = task.builder
    takes_hold = builder.resting and not (builder.grasps or builder.given)
    yield
    if not (takes_hold and _would_gather(task)):
        return
    side, prop = builder.lead, builder.workspace.prop
    old, body = builder.grasps[side], builder.bodies[side]
    objective = task.informed(replace(task.best_objective, grips=FIST, anchor=old.centre), side, builder.pose, [])
    goals = list(islice(search_near(prop, body, objective, OPEN_AIR, builder.rng, old), GOALS))
    slid = slide_into(prop, body, old, goals, np.r_[objective.downs, -builder.rest[2:3, :3]])
    if slid and (start := _earliest_start(builder, slid[1])) is not None:
        grasp, path = slid
        builder.ways_back[grasp] = old, backwards(path)
        builder.slide(side, path, start, SECONDS, grasp)


def _would_gather(task: GraspTask) -> bool:
    """Return whether one hand has lifted a long prop in a pinch, where a person would go on to use the palm."""
    builder, workspace = task.builder, task.builder.workspace
    is_lifted = len(builder.grasps) == 1 and not builder.resting and workspace.table_height is not None
    is_kept = all(ACTIONS[step.action].ending == "keep" for step in task.steps)
    is_casual = favours_palm(task.spec.grips) and not (task.spec.purposeful or task.part or task.asked)
    is_long = workspace.lies_flat and workspace.prop.extents.max() > SHORTEST
    gives_up = builder.setbacks > (0 if workspace.is_seen else MOST_SETBACKS)
    if gives_up or not (is_lifted and is_kept and is_casual and is_long):
        return False
    grasp = builder.grasps[builder.lead]
    return not grasp.grip.uses_palm and grasp.width < WIDEST and task.best_objective.hollow_palm > WORTH_GATHERING


def _earliest_start(builder: MotionBuilder, path: HandPath) -> float | None:
    """Return the first time at which a slide suits the arm and keeps clear of what the prop lay on, or None."""
    body, timeline, postures = builder.bodies[builder.lead], builder.timeline, path(_SHARES)
    arm = builder.workspace.arm(builder.lead)
    support = transform(builder.rest, builder.workspace.prop.outline)[:, 2].min()
    spheres = body.bulk.centres(linkage_of(body.model).transforms(postures))
    for start in timeline.spans[-1].start + STARTS:
        poses = timeline.poses(start + SECONDS * _SHARES)
        lowest, held = (transform(poses, spheres)[..., 2] - body.bulk.radii).min(), postures.moved(poses)
        if lowest > support + TABLE_ROOM and arm.strain(held.rotation, held.position).max() < MOST_STRAIN:
            return float(start)
    return None
