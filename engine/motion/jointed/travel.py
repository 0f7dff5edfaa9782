"""A part's way along its joint in one step, and the performer's stride beside it. All is in the workspace."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from ...arrays import UP, Array, rigid
from ...plan.clearance import Course, Stances
from ...plan.fixtures import body_room
from ...plan.joint_actions import JointStep
from ...plan.workspace import Workspace
from ...scene.blocking import RISE
from ...scene.handholds import Handhold
from ...scene.joint import Joint
from ...scene.obstacles import box_around

AROUND = 2.0  # adult metres round a part in which the body may meet anything


@dataclass(frozen=True, eq=False)
class Travel:
    """Progress runs from 0, where the step finds the part, to 1 at its goal."""

    step: JointStep
    workspace: Workspace  # as the step finds it
    joint: Joint  # in the prop's space
    start: Array  # (4, 4) the prop's pose
    span: float  # radians or metres to the goal
    enough: float  # the progress from which the part may be left
    holds: tuple[Handhold, ...]  # in the prop's space
    stride: Array  # (3,) the body's level shift, and its turn

    @staticmethod
    def of(step: JointStep, workspace: Workspace, pose: Array) -> Travel:
        prop, joint = workspace.handled, workspace.handled.joint
        assert joint
        value = step.start
        if prop not in workspace.scene.supports:  # an earlier step may have left it short
            back = joint.motion(np.array([-value])) @ workspace.motion_to_user(pose)
            value += float(joint.value_of(back)[0])
        span, to_own = step.goal - value, workspace.from_user @ np.diag([step.scale] * 3 + [1])
        course = Course.of(step, joint, value, step.goal).moved(
            pose @ workspace.from_user @ joint.motion(np.array([-value]))[0]
        )
        is_a_loose_lid = step.steadied and joint.kind == "hinge"
        return Travel(
            step,
            workspace,
            joint.moved(workspace.from_user),
            pose,
            span / (workspace.scale if joint.kind == "slide" else 1),
            (step.enough - value) / span if span else 1.0,
            tuple(hold.moved(to_own) for hold in step.mechanism.holds),
            _stride(workspace, course) if step.mechanism.is_panel and not is_a_loose_lid else np.zeros(3),
        )

    def poses(self, progress: Array) -> Array:
        """Return the prop's (T, 4, 4) poses."""
        return self.start @ self.joint.motion(self.span * progress)

    def bodies(self, progress: Array) -> Array:
        """Return the (T, 4, 4) motions of the performer's body."""
        middle = self.workspace.performer.position
        turns = Rotation.from_rotvec(self.stride[2] * progress[:, None] * UP).as_matrix()
        return rigid(turns, middle - turns @ middle + progress[:, None] * np.r_[self.stride[:2], 0])

    def workspace_at(self, progress: float) -> Workspace:
        """Return the workspace with the performer where it then stands."""
        workspace, body = self.workspace, self.bodies(np.array([progress]))[0]
        if not self.stride.any():
            return workspace
        return replace(workspace, performer=workspace.performer.moved(body), bodies=workspace.bodies.moved(body))

    def heading(self, point: Array) -> Array:
        """Return the (3,) way that a point of the prop goes, in the prop's space, for each unit of progress."""
        joint = self.joint
        return self.span * (np.cross(joint.axis, point - joint.pivot) if joint.kind == "hinge" else joint.axis)


def _stride(workspace: Workspace, course: Course) -> Array:
    """Return the step with which the performer gives way to a part or follows it, if it is free to take one."""
    performer, size = workspace.performer, workspace.performer.size
    if not workspace.may_step:
        return np.zeros(3)
    to_world = np.diag([size, size, size, 1.0])
    scenery = workspace.scenery.within(*box_around(course.outlines, AROUND * size))
    floor = None if workspace.table_height is None else workspace.table_height
    if legs := performer.legs:
        floor = float((workspace.from_user @ legs.feet)[2, 3])
    room = body_room(scenery, performer.position[2], floor, to_world, bool(legs))
    crouched = performer.blocking.stance_at(np.array([performer.blocking.end]))[0, RISE] < 0
    shoulders = performer.landmark("right_shoulder")[2] / size
    stances = Stances(course.moved(np.linalg.inv(to_world)), room, shoulders, bool(crouched))
    return stances.stride_from(np.r_[performer.position[:2] / size, performer.heading])[0] * [size, size, 1]
