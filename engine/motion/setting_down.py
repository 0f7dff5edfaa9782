"""Putting the prop back where it stood, or on another object."""

from __future__ import annotations

from dataclasses import replace
from itertools import islice

import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import UP, Array, rigid, transform
from ..errors import DeadEnd, HandfulError
from ..grasp.wishing import wishes
from .errand import Errand
from .one_hand import CASUAL
from .performance import Performance
from .places import landing_shift, target_surface
from .regrip import slide_into
from .settling import near, settle

YAWS = np.radians([0, -15, 15, -35, 35, -60, 60, -90, 90, -135, 135, 180])


def _choices(performance: Performance, target: str | None) -> Array:
    """(K, 4, 4) resting poses: as it stood, and turned further and further from that."""
    workspace, rest = performance.workspace, performance.rest
    if target:
        shift = landing_shift(workspace, target_surface(workspace, target), rest)
        if shift is None:
            raise HandfulError(f"'{target}' has no level place within reach where the prop would stand.")
        rest = rigid(np.eye(3), shift) @ rest
    centre = transform(rest, workspace.prop.centroid[None])[0]
    turns = Rotation.from_rotvec(YAWS[:, None] * UP).as_matrix()
    return rigid(turns, centre - turns @ centre) @ rest


def _costs(performance: Performance, poses: Array) -> tuple[Array, Array]:
    """The arms' discomfort in each pose, and how far the hands would be in the table or the target."""
    spheres, radii = performance.load().riders
    costs = 0.5 * YAWS**2
    for side, grasp in performance.grasps.items():
        held = grasp.posture.moved(poses)
        costs = costs + 0.5 * performance.workspace.arm(side).discomfort(held.rotation, held.position)
    return costs, np.array([(radii - performance.workspace.around(pose)(spheres)[0]).max() for pose in poses])


def set_down(errand: Errand, target: str | None) -> None:
    performance = errand.performance
    workspace, poses = performance.workspace, _choices(performance, target)
    costs, sunk = _costs(performance, poses)
    if sunk.min() > 0.0017:  # fingers that are under the prop have to get out from under it first
        side = performance.lead
        if helpers := [hand for hand in performance.grasps if hand != side]:
            performance.release(*helpers)
        old, pose = performance.grasps[side], poses[costs.argmin()]
        wish = replace(wishes(workspace.prop, workspace.parts, CASUAL)[-1][1], anchor=old.centre, slack=0.05, aims=())
        wish = errand.informed(near(wish, old, performance.bodies[side].model.handedness, 0.6), side, pose, [])
        goals = list(islice(performance.search(side, wish, workspace.around(pose)), 3))
        slid = slide_into(
            workspace.prop,
            performance.bodies[side],
            old,
            goals,
            -np.array([pose, performance.pose])[:, 2, :3],
            workspace.around(pose),
        )
        if slid is None:
            raise DeadEnd("the hand cannot get out from under the prop to put it down")
        settle(performance, side, *slid)
        costs, sunk = _costs(performance, poses)
    performance.carry(poses[(costs + 10 * (sunk > 0.0017)).argmin()], 1.0, lands=True)
