"""A path that the user has given a prop, and the grasp objective that follows from it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ...arrays import Array, Distance, distinct, length, rigid, transform, unit
from ...grasp.objective import GraspObjective
from ...grasp.surroundings import Surroundings
from ...hand.joints import Posture
from ...hand.skeleton import Side
from ...maths.tracks import between_frames
from ...plan.workspace import Workspace
from ..grasp_task import GRAVITY_SPACING, GraspTask
from ..waypoints import WaypointPoses
from .keyed_flights import KeyedPath
from .throws import lane

LEEWAY = 0.3  # metres that the prop goes before the performer walks along
HAND_ROOM = 0.1  # metres from the prop within which an obstacle may be in the way of a hand on it
ARM_POSES, TABLE_POSES = 8, 48  # poses of the path at which a grasp is tested for the arm, and against the table
SAME_POSE = 0.005  # metres within which another pose is not worth testing
STAYS_LEVEL = 0.001  # metres that a supported prop may rise or fall in three frames
SAME_HEIGHT = 1e-4  # metres within which a support is the workspace's own table
MOST_DISCOMFORT = 8  # that one pose counts for, so that a pose out of reach does not decide alone
ON_ITS_WAY = 0.12  # seconds of a flight that give its direction
FIRST_POSE_WEIGHT = 0.4  # on the discomfort where the hand takes hold, against 1 on the path's mean


def _spread(poses: Array, points: Array, count: int) -> Array:
    """Return up to `count` indices of (T, 4, 4) poses: the first, the last, and then by farthest-point sampling."""
    places = transform(poses, points).reshape(len(poses), -1)
    chosen = [0, len(poses) - 1]
    nearest = np.minimum(length(places - places[0]), length(places - places[-1]))
    while len(chosen) < count and nearest.max() > SAME_POSE:
        chosen.append(int(nearest.argmax()))
        nearest = np.minimum(nearest, length(places - places[chosen[-1]]))
    return np.array(chosen)


def _above(poses: Array, heights: Array) -> Distance:
    """Return the distance, in the prop's space, to the nearest of the tables at (K,) heights under (K, 4, 4) poses."""

    def measure(points: Array) -> tuple[Array, Array]:
        gaps = points @ poses[:, 2, :3].T + (poses[:, 2, 3] - heights)
        return gaps.min(axis=-1), poses[gaps.argmin(axis=-1), 2, :3]

    return measure


@dataclass(frozen=True, eq=False)
class Trajectory:
    """A prop's given path in its workspace, and where the performer and the support are at each frame."""

    workspace: Workspace
    poses: Array  # (T, 4, 4)
    fps: float
    _workspaces: dict[int, Workspace] = field(default_factory=dict)

    @cached_property
    def at_seconds(self) -> Callable[[Array], Array]:
        """The function from (T,) seconds to the prop's (T, 4, 4) poses."""
        return between_frames(self.poses, self.workspace.prop.centroid, self.fps)

    @cached_property
    def keyed(self) -> KeyedPath:
        """The path in the user's metres, in which its flights are found."""
        workspace = self.workspace
        gravity = float(length(np.array(workspace.scene.physics.gravity)))
        return KeyedPath(
            workspace.motion_to_user(self.poses), workspace.to_user(workspace.prop.outline), self.fps, gravity
        )

    def way_of_flight(self, frame: int, later: int) -> Array:
        """Return the (3,) direction, in the prop's space, in which it is a little after a frame (1) or before (-1)."""
        other = np.clip(frame + later * round(ON_ITS_WAY * self.fps), 0, len(self.poses) - 1)
        return unit(np.diff(self.keyed.middles[[frame, other]], axis=0)[0]) @ self.poses[frame, :3, :3]

    @cached_property
    def lowest(self) -> Array:
        """(T,) the height of the prop's lowest point."""
        return transform(self.poses, self.workspace.prop.hull)[..., 2].min(axis=1)

    @cached_property
    def walked(self) -> Array:
        """(T, 3) the performer's displacement in metres, as it walks along with the prop."""
        centres = transform(np.r_[[self.workspace.home], self.poses], self.workspace.prop.centroid[None])[:, 0]
        gone = centres[1:] - centres[0]
        return gone * np.maximum(1 - LEEWAY / np.maximum(length(gone), 1e-9), 0)[:, None]

    def support(self, frame: int) -> float | None:
        """Return the height of what is under the prop at a frame: its own base if it stays level, or else the table."""
        level = np.ptp(self.lowest[max(frame - 1, 0) : frame + 2]) < STAYS_LEVEL
        table = self.workspace.table_height
        return float(self.lowest[frame]) if level and table is not None else table

    def workspace_at(self, frame: int) -> Workspace:
        """Return the workspace at a frame. A performer who has walked there steps aside from obstacles, if it can."""
        if frame not in self._workspaces:
            workspace, table = self.workspace, self.support(frame)
            if self.walked[frame].any() or abs((table or 0) - (workspace.table_height or 0)) >= SAME_HEIGHT:
                moved = replace(workspace.performer, position=workspace.performer.position + self.walked[frame])
                workspace = replace(workspace, performer=moved, table_height=table)
                if self.walked[frame].any() and workspace.scenery:
                    workspace = replace(workspace, performer=workspace.site(self.poses[frame]).standpoint() or moved)
            self._workspaces[frame] = workspace
        return self._workspaces[frame]

    def tightest(self, frames: Array) -> Array:
        """Return the few of some frames at which the prop is nearest to an obstacle, each at a different place."""
        points = transform(self.poses[frames], self.workspace.prop.outline[::8])
        gaps, middles = self.workspace.obstacles(frames / self.fps).closest(points)[0].min(axis=1), points.mean(axis=1)
        chosen: list[int] = []
        while len(chosen) < ARM_POSES and gaps.min() < HAND_ROOM:
            chosen.append(gaps.argmin())
            gaps[length(middles - middles[chosen[-1]]) < HAND_ROOM / 2] = np.inf
        return frames[np.array(chosen, int)]


@dataclass(frozen=True, eq=False)
class PathGraspTask(GraspTask):
    """A task whose grasp has to serve some frames of a trajectory, in place of an action's waypoints."""

    trajectory: Trajectory
    frames: Array

    def informed(
        self, objective: GraspObjective, side: Side, at: Array | None, ahead: list[WaypointPoses]
    ) -> GraspObjective:
        """Return the objective with the arm's effort, the obstacles and gravity added for poses along the path."""
        trajectory, workspace = self.trajectory, self.trajectory.workspace
        frames = self.frames[_spread(trajectory.poses[self.frames], workspace.prop.outline[::4], TABLE_POSES)]
        poses, arm = trajectory.poses[frames], replace(workspace.arm(side), table_height=None)
        seen_from_here = rigid(np.eye(3), -trajectory.walked[frames[:ARM_POSES]]) @ poses[:ARM_POSES]

        def effort(postures: Posture) -> Array:
            held = postures[:, None].moved(seen_from_here)
            discomfort = arm.discomfort(held.rotation, held.position).clip(max=MOST_DISCOMFORT)
            return FIRST_POSE_WEIGHT * discomfort[:, 0] + discomfort.mean(axis=1)

        keep_out = [objective.keep_out] if objective.keep_out else []
        if workspace.table_height is not None:
            heights = np.full(len(frames), workspace.table_height)
            if at is not None:  # the first and last frame, where the prop may rest on something higher
                heights[:2] = [trajectory.support(frame) for frame in frames[:2]]
            keep_out.append(_above(poses, heights))
        if workspace.is_cluttered:
            judged = np.setdiff1d(np.r_[frames[1:ARM_POSES], trajectory.tightest(self.frames)], frames[0])
            keep_out += [
                replace(workspace.around(trajectory.poses[frame], frame / trajectory.fps), table_height=None)
                for frame in judged
            ]
        for frame, later in ((self.frames[0], -1), (self.frames[-1], 1)):
            if 0 < frame < len(trajectory.poses) - 1 and trajectory.keyed.flies_at(frame + later):
                keep_out.append(lane(workspace.prop, trajectory.way_of_flight(frame, later)))
        downs = distinct(-poses[:, 2, :3], GRAVITY_SPACING)[:ARM_POSES]
        return replace(
            objective,
            effort=effort,
            keep_out=Surroundings(np.eye(4), attached=tuple(keep_out)),
            downs=downs if len(objective.downs) else objective.downs,
        )
