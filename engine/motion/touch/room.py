"""What a touching hand meets: the thing itself and all else, measured exactly whatever their size."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...arrays import UP, Array, transform
from ...grasp.objective import IMPOSSIBLE
from ...grasp.surroundings import distance_to_surface
from ...hand.digit_gaps import DigitGaps, digit_gaps
from ...hand.joints import Posture, linkage_of
from ...hand.probes import HandBody
from ...hand.skeleton import Side, other_side
from ...plan.workspace import Workspace
from ...scene.obstacles import AIRBORNE
from ...scene.world import Spheres, World
from ..builder import MotionBuilder

PRESSED_IN = 0.0004  # metres by which skin flattens on what it touches
LANDING_STEPS = 3
SQUARELY = 0.35  # the least cosine that is assumed between a hand's way in and the surface's normal
ARM_ROOM = 0.006  # metres that a forearm keeps from things
ARM_DEPTH_SCALE = 0.004  # metres of a forearm in something that cost as much as an awkward arm
UNDER_ITS_TOP = 0.03  # metres by which the level plane is taken to be lower, on a table that is touched
BETWEEN_HANDS = 0.008  # metres


@dataclass(frozen=True, eq=False)
class Room:
    """One hand's surroundings at one moment, in the workspace."""

    workspace: Workspace
    body: HandBody
    pose: Array  # (4, 4) of the prop
    world: World  # all else, but for the table

    @staticmethod
    def of(builder: MotionBuilder, side: Side) -> Room:
        workspace, other = builder.workspace, other_side(side)
        room = Room(
            workspace, builder.bodies[side], builder.pose, workspace.obstacles(builder.present) + workspace.bodies
        )
        if other in builder.grasps:
            return room.beside(builder.bodies[other], builder.grasps[other].posture.moved(builder.pose))
        return room

    @property
    def side(self) -> Side:
        return self.body.model.side

    @cached_property
    def _is_the_table(self) -> bool:
        """Whether the level plane runs through the prop, whose own top is then what stops the hand."""
        table = self.workspace.table_height
        return table is not None and transform(self.pose, self.workspace.prop.outline)[:, 2].min() < table - AIRBORNE

    def beside(self, body: HandBody, postures: Posture) -> Room:
        """Return the room with the other hand in it, in all of a batch's postures at once."""
        centres = body.bulk.centres(linkage_of(body.model).transforms(postures)).reshape(1, -1, 3)
        radii = np.tile(body.bulk.radii, len(postures)) + BETWEEN_HANDS
        return replace(self, world=self.world + World((Spheres(("the other hand",), centres, radii),)))

    def to_prop(self, points: Array) -> tuple[Array, Array]:
        """Return the distances of (..., 3) points from the prop's surface, and the directions in which they grow."""
        gaps, away = distance_to_surface(self.workspace.prop.surface)(transform(np.linalg.inv(self.pose), points))
        return gaps, away @ self.pose[:3, :3].T

    def to_others(self, points: Array) -> tuple[Array, Array]:
        """Likewise for all else. Far from it, the distances are lower bounds."""
        (gaps, away), table = self.world.distance(points), self.workspace.table_height
        heights = np.ones(gaps.shape) if table is None else points[..., 2] - table + UNDER_ITS_TOP * self._is_the_table
        return np.minimum(gaps, heights), np.where((heights < gaps)[..., None], UP, away)

    def is_blocked(self, starts: Array, ends: Array) -> Array:
        """Return (N,) whether segments between (N, 3) points meet the prop or another mesh, but for a body."""
        starts, ends = np.broadcast_arrays(starts, ends)
        local = transform(np.linalg.inv(self.pose), np.array([starts, ends]))
        in_user = self.workspace.to_user(local)
        things = World(
            tuple(each for each in self.world.solid_things().members if each not in self.workspace.bodies.members)
        )
        return self.workspace.handled.obstacles.crossings(*in_user)[0] | (things.blocks(starts, ends) >= 0)

    def clearances(self, postures: Posture) -> tuple[Array, Array]:
        """Return the (B,) gaps of a hand's bulk spheres to the prop, and to all else."""
        centres, radii = self.body.bulk.centres(linkage_of(self.body.model).transforms(postures)), self.body.bulk.radii
        return (self.to_prop(centres)[0] - radii).min(axis=1), (self.to_others(centres)[0] - radii).min(axis=1)

    def least_gaps(self, postures: Posture) -> Array:
        """Return the (B,) lesser of the `clearances`."""
        return np.minimum(*self.clearances(postures))

    def gaps(self, postures: Posture) -> DigitGaps:
        """Return each digit's gap to the prop, on the true skin."""
        transforms = linkage_of(self.body.model).transforms(postures)
        return digit_gaps(self.body, transforms, lambda _, points: self.to_prop(points))

    def landed(self, postures: Posture, normals: Array) -> Posture:
        """Return the postures, shifted along (B, 3) directions until their skin just rests on the prop."""
        rows = np.arange(len(postures))
        for _ in range(LANDING_STEPS):
            found = self.gaps(postures)
            nearest = rows, found.gaps.argmin(axis=1)
            slopes = np.maximum(np.abs((found.normals[nearest] * normals).sum(axis=1)), SQUARELY)
            shifts = -((found.gaps[nearest] + PRESSED_IN) / slopes)[:, None] * normals
            postures = replace(postures, position=postures.position + shifts)
        return postures

    def arm_costs(self, postures: Posture) -> Array:
        """Return the (B,) discomfort of the arm, with its elbow where the forearm is clear of things."""
        arm = self.workspace.arm(self.side)
        centres, discomfort = arm.forearms(postures.rotation, postures.position)
        gaps = np.minimum(
            self.to_prop(centres)[0], self.workspace.obstacles(self.workspace.settles).distance(centres)[0]
        )
        blocked = np.maximum(arm.radii + ARM_ROOM - gaps, 0).max(axis=-1) / ARM_DEPTH_SCALE
        swerving = (discomfort + blocked).min(axis=-1) - discomfort.min(axis=-1)
        return arm.discomfort(postures.rotation, postures.position) + np.minimum(swerving, IMPOSSIBLE)
