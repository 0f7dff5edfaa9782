"""A path that the prop has already, and what it asks of a grasp."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ...arrays import Array, Distance, distinct, length, rigid, transform
from ...grasp.objective import GraspObjective
from ...grasp.surroundings import Surroundings
from ...hand.joints import Posture
from ...hand.skeleton import Side
from ...maths.tracks import between_frames
from ...plan.workspace import Workspace
from ..grasp_task import GraspTask
from ..waypoints import WaypointPoses

LEEWAY = 0.3  # metres that the prop goes before the performer walks along
HAND_ROOM = 0.1  # metres from the prop within which an obstacle may be in the way of a hand on it
JUDGED, KEPT_CLEAR = 8, 48  # poses of the path at which the arm is tried, and at which the table is


def _spread(poses: Array, points: Array, count: int) -> Array:
    """The numbers of the first pose, the last, and others that differ most from those before."""
    places = transform(poses, points).reshape(len(poses), -1)
    chosen = [0, len(poses) - 1]
    nearest = np.minimum(length(places - places[0]), length(places - places[-1]))
    while len(chosen) < count and nearest.max() > 0.005:
        chosen.append(int(nearest.argmax()))
        nearest = np.minimum(nearest, length(places - places[chosen[-1]]))
    return np.array(chosen)


def _above(poses: Array, heights: Array) -> Distance:
    """From the nearest of the tables that are under the prop in (K, 4, 4) poses, in the prop's space."""

    def measure(points: Array) -> tuple[Array, Array]:
        gaps = points @ poses[:, 2, :3].T + (poses[:, 2, 3] - heights)
        return gaps.min(axis=-1), poses[gaps.argmin(axis=-1), 2, :3]

    return measure


@dataclass(frozen=True, eq=False)
class Trajectory:
    """The path in working space, and how the shot stands at each of its frames."""

    workspace: Workspace
    poses: Array  # (T, 4, 4)
    fps: float
    _workspaces: dict[int, Workspace] = field(default_factory=dict)

    @cached_property
    def at_seconds(self) -> Callable[[Array], Array]:
        return between_frames(self.poses, self.workspace.prop.centroid, self.fps)

    @cached_property
    def lowest(self) -> Array:
        return transform(self.poses, self.workspace.prop.hull)[..., 2].min(axis=1)

    @cached_property
    def walked(self) -> Array:
        """(T, 3) how far the performer has gone along with the prop."""
        centres = transform(np.r_[[self.workspace.home], self.poses], self.workspace.prop.centroid[None])[:, 0]
        gone = centres[1:] - centres[0]
        return gone * np.maximum(1 - LEEWAY / np.maximum(length(gone), 1e-9), 0)[:, None]

    def support(self, frame: int) -> float | None:
        """Where hands take or leave a prop that stays level, something is under it."""
        level = np.ptp(self.lowest[max(frame - 1, 0) : frame + 2]) < 0.001
        table = self.workspace.table_height
        return float(self.lowest[frame]) if level and table is not None else table

    def workspace_at(self, frame: int) -> Workspace:
        """A performer who has walked along steps aside, if it can, from whatever is in its way there."""
        if frame not in self._workspaces:
            workspace, table = self.workspace, self.support(frame)
            if self.walked[frame].any() or abs((table or 0) - (workspace.table_height or 0)) >= 1e-4:
                moved = replace(workspace.performer, position=workspace.performer.position + self.walked[frame])
                workspace = replace(workspace, performer=moved, table_height=table)
                if self.walked[frame].any() and workspace.scenery:
                    workspace = replace(workspace, performer=workspace.site(self.poses[frame]).standpoint() or moved)
            self._workspaces[frame] = workspace
        return self._workspaces[frame]

    def tightest(self, frames: Array) -> Array:
        """The few of some frames, all at different places, at which the prop is nearest to an obstacle."""
        points = transform(self.poses[frames], self.workspace.prop.outline[::8])
        gaps, middles = self.workspace.obstacles(frames / self.fps).closest(points)[0].min(axis=1), points.mean(axis=1)
        chosen: list[int] = []
        while len(chosen) < JUDGED and gaps.min() < HAND_ROOM:
            chosen.append(gaps.argmin())
            gaps[length(middles - middles[chosen[-1]]) < HAND_ROOM / 2] = np.inf
        return frames[np.array(chosen, int)]


@dataclass(frozen=True, eq=False)
class PathGraspTask(GraspTask):
    """One whose grasp has to serve some frames of a trajectory, and not an action's waypoints."""

    trajectory: Trajectory
    frames: Array

    def informed(
        self, objective: GraspObjective, side: Side, at: Array | None, ahead: list[WaypointPoses]
    ) -> GraspObjective:
        trajectory, workspace = self.trajectory, self.trajectory.workspace
        frames = self.frames[_spread(trajectory.poses[self.frames], workspace.prop.outline[::4], KEPT_CLEAR)]
        poses, arm = trajectory.poses[frames], replace(workspace.arm(side), table_height=None)
        seen_from_here = rigid(np.eye(3), -trajectory.walked[frames[:JUDGED]]) @ poses[:JUDGED]

        def effort(postures: Posture) -> Array:
            held = postures[:, None].moved(seen_from_here)
            discomfort = arm.discomfort(held.rotation, held.position).clip(max=8)
            return 0.4 * discomfort[:, 0] + discomfort.mean(axis=1)

        keep_out = [objective.keep_out] if objective.keep_out else []
        if workspace.table_height is not None:
            heights = np.full(len(frames), workspace.table_height)
            if at is not None:  # the first and last frame, where the prop may rest on something higher
                heights[:2] = [trajectory.support(frame) for frame in frames[:2]]
            keep_out.append(_above(poses, heights))
        if workspace.is_cluttered:
            judged = np.setdiff1d(np.r_[frames[1:JUDGED], trajectory.tightest(self.frames)], frames[0])
            keep_out += [
                replace(workspace.around(trajectory.poses[frame], frame / trajectory.fps), table_height=None)
                for frame in judged
            ]
        downs = distinct(-poses[:, 2, :3], 0.2)[:JUDGED]
        return replace(
            objective,
            effort=effort,
            keep_out=Surroundings(np.eye(4), attached=tuple(keep_out)),
            downs=downs if len(objective.downs) else objective.downs,
        )
