"""The other hand, which holds a laptop or a box down while its lid or drawer is opened."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
from scipy.spatial import ConvexHull

from ...arrays import UP, Array, transform, unit
from ...grasp.surroundings import TiledDistance
from ...hand.joints import Posture
from ...hand.paths import distance_along, placed
from ...hand.skeleton import Side
from ...plan.workspace import CELL
from ...scene.handholds import Handhold
from ...scene.mesh import joined
from ...scene.surface import Surface
from ..builder import FIRST_MOMENT, Approach, MotionBuilder, withdrawal
from ..durations import TIMING
from .fingertips import FingertipSearch
from .holding import site_of
from .travel import Travel

TRIED_HANDS = 2
POINTS = 2000  # on the base
SIDE_WIDTH = 0.02  # metres of the base's outermost stretch, which the hand lies against
SWEPT = np.linspace(0, 1, 12)  # the progress at which the part is kept clear of
LETS_GO_AFTER = 0.1  # seconds after the working hand


@dataclass(frozen=True, eq=False)
class Steadying:
    way: Approach  # in the prop's space, at the pose that the step finds it in
    pose: Array

    @staticmethod
    def planned(builder: MotionBuilder, travel: Travel, side: Side) -> Steadying | None:
        """Return a hand's way to the side of the base, or None if it finds no place there."""
        workspace, step, pose = builder.workspace, travel.step, builder.pose
        if workspace.handled in workspace.scene.supports:
            return None
        to_own = np.linalg.inv(pose) @ workspace.from_user @ np.diag([step.scale] * 3 + [1])
        vertices, faces = joined(step.mechanism.base)
        base, performer = Surface(transform(to_own, vertices), faces), workspace.performer
        facing = step.mechanism.facing
        beside = np.cross(facing, UP) * np.sign(np.cross(facing, UP) @ performer.outward(side))
        outward, points = unit(to_own[:3, :3] @ beside), base.sample(POINTS)[0]
        hold = Handhold("face", points[points @ outward > (points @ outward).max() - SIDE_WIDTH], outward)
        handy = transform(np.linalg.inv(pose), performer.landmark(f"{side}_shoulder")[None])[0]
        site = site_of(base, hold, UP @ pose[:3, :3], handy)
        swept, arm = transform(np.linalg.inv(pose) @ travel.poses(SWEPT), workspace.prop.outline), workspace.arm(side)
        planes = ConvexHull(swept.reshape(-1, 3), qhull_options="QJ").equations

        def to_sweep(points: Array) -> tuple[Array, Array]:
            gaps = points @ planes[:, :3].T + planes[:, 3]
            return gaps.max(axis=-1), planes[gaps.argmax(axis=-1), :3]

        def effort(postures: Posture) -> Array:
            held = postures.moved(pose)
            return arm.discomfort(held.rotation, held.position)

        objective = replace(site.objective, effort=effort)
        with builder.focused(site.shape, (*site.rest, TiledDistance(to_sweep, objective.anchor, CELL / 2))):
            surroundings = builder.surroundings(side)
            hands = FingertipSearch(site, builder.bodies[side], objective, surroundings, builder.rng).pushes()
            way = builder.approach(side, islice(hands, TRIED_HANDS), surroundings)
        return Steadying(way, pose) if way else None

    @property
    def posture(self) -> Posture:
        """In the world."""
        return self.way.path(np.ones(1)).moved(self.pose)

    def arrive(self, builder: MotionBuilder, at: float) -> float:
        """Have the hand get there by about a time, and return when it does."""
        side, seconds = self.way.side, builder.reach_seconds(self.way)
        start = max(at - seconds, builder.free_at.get(side, 0.0), FIRST_MOMENT)
        builder.free_move(side, start, seconds, placed(self.way.path, self.pose))
        return start + seconds

    def leave(self, builder: MotionBuilder, at: float) -> None:
        path = placed(withdrawal(self.way.path), self.pose)
        seconds = builder.lasting(TIMING.release_seconds(distance_along(path), False))
        builder.free_move(self.way.side, at + LETS_GO_AFTER, seconds, path)
        builder.time = max(builder.time, at + LETS_GO_AFTER + seconds)
