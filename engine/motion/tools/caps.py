"""Putting a cap back on its bottle, and screwing it tight. The cap is the prop, and the bottle its target."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from ...arrays import Array, rigid, transform
from ...errors import DeadEnd
from ...grasp.affordances import cap_objective
from ...hand.joints import Posture
from ...hand.skeleton import SIDES, Side
from ...maths.easing import ease
from ...plan.workspace import Workspace
from ...request import HandChoice
from ...scene.cap_seat import seat_of
from ..builder import MotionBuilder
from ..finger_paths import TWIST_ENDS, twist_path
from ..grasp_task import GraspTask

OVER_THE_NECK, THREAD = 0.035, 0.002  # metres above its seat from which a cap is lowered, and that it sinks as it turns
ROLLS = np.radians(np.arange(0, 360, 15))  # about the neck, at which it may be put on
TURNED_COST = 0.3  # of each radian that it must be turned on its way there
CARRY_SECONDS, LOWERING_SECONDS = 0.9, 0.5
TWIST_AHEAD = np.radians(-35)  # about how far one twist takes the wrist


def _seat(workspace: Workspace, target: str) -> tuple[Array, Array, Array]:
    """Return the cap's (4, 4) pose on its vessel, and the (3,) pivot and (3,) axis of its turn in its own space."""
    first, now = workspace.scene.targets[target], workspace.targets[target].vertices
    seat, before = (
        seat_of(workspace.handled, first, workspace.scale),
        transform(workspace.from_user, first.mesh.vertices),
    )
    turn = Rotation.align_vectors(now - now.mean(axis=0), before - before.mean(axis=0))[0].as_matrix()
    seated = workspace.motion_from_user(seat.motion)
    pivot = transform(np.linalg.inv(seated) @ workspace.from_user, seat.centre[None])[0]
    return rigid(turn, now.mean(axis=0) - turn @ before.mean(axis=0)) @ seated, pivot, seat.up @ seated[:3, :3]


def _screwed(angles: Array, rises: Array | float, pivot: Array, axis: Array) -> Array:
    """Return the (K, 4, 4) motions of (K,) radians about an axis through a pivot, and of so many metres along it."""
    turns = Rotation.from_rotvec(angles[:, None] * axis).as_matrix()
    return rigid(turns, pivot - turns @ pivot + np.multiply.outer(rises, axis))


def _effort(builder: MotionBuilder, side: Side, hands: Posture, poses: Array, twist: Array) -> Array:
    """Return the (B, K) discomfort of hands on the cap in (K, 4, 4) poses, before and after a (4, 4) twist."""
    held = hands[:, None, None].moved(np.stack([poses, poses @ twist], axis=1))
    return np.asarray(builder.workspace.arm(side).discomfort(held.rotation, held.position).mean(axis=2))


def _pick_up(builder: MotionBuilder, hand: HandChoice, poses: Array, twist: Array, axis: Array) -> None:
    """Take the cap where it lies, with no finger beyond its open end."""
    workspace = builder.workspace
    objective = cap_objective(workspace.prop, replace(workspace.parts, up=axis, regions={}), free_below=True)
    for side in (each for each in builder.free_sides() if hand not in SIDES or each == hand):

        def effort(hands: Posture, side: Side = side) -> Array:
            held = hands.moved(builder.pose)
            now = workspace.arm(side).discomfort(held.rotation, held.position)
            return np.asarray(now + _effort(builder, side, hands, poses[::3], twist).min(axis=1)) / 2

        surroundings = builder.surroundings(side)
        downs = -np.array([builder.pose, poses[0]])[:, 2, :3]
        grasps = builder.search(side, replace(objective, effort=effort, downs=downs), surroundings)
        if approach := builder.approach(side, grasps, surroundings):
            builder.take(approach)
            return
    raise DeadEnd("no hand can take the cap so that it goes back on")


def screw_on(task: GraspTask, hand: HandChoice, count: int, seconds: float) -> None:
    """Add the first of a task's steps: the cap goes onto the neck, is twisted so many times, and is let go."""
    builder, target = task.builder, str(task.steps[0].target)
    seat, pivot, axis = _seat(builder.workspace, target)
    poses, twist = seat @ _screwed(ROLLS, THREAD, pivot, axis), _screwed(np.array([TWIST_AHEAD]), 0.0, pivot, axis)[0]
    if not builder.grasps:
        _pick_up(builder, hand, poses, twist, axis)
    side, prop = builder.lead, builder.workspace.prop
    grasp, turned = builder.grasps[side], Rotation.from_matrix(poses[:, :3, :3] @ builder.pose[:3, :3].T).magnitude()
    costs = _effort(builder, side, grasp.posture, poses, twist)[0] + TURNED_COST * turned
    costs += builder.workspace.arm_blockage(side, grasp.posture.moved(poses), builder.present + CARRY_SECONDS)
    pose = poses[np.argmin(costs + builder.rng.normal(0, builder.setbacks / 2, len(costs)))]
    builder.carry(pose @ rigid(np.eye(3), OVER_THE_NECK * axis), CARRY_SECONDS)
    builder.glide(pose, LOWERING_SECONDS)
    path, angle = twist_path(prop, builder.bodies[side], builder.surroundings(side), grasp, -axis, pivot)

    def screwing(time: Array) -> Array:
        done, phase = np.divmod(time * count, 1)
        share = (done + ease(phase, 0, TWIST_ENDS)) / count
        return _screwed(-angle * count * share, -THREAD * share, pivot, axis)

    def twisting(time: Array) -> Posture:
        turn = screwing(time) @ rigid(np.eye(3), -(screwing(time)[:, :3, 3] @ axis)[:, None] * axis)
        return path(np.where(time < 1, time * count % 1, 1)).moved(np.linalg.inv(turn))

    start = builder.move_prop(lambda time, before: before @ screwing(time), count * seconds)
    last = screwing(np.ones(1))[0]
    contacts = replace(grasp.contacts, points=transform(np.linalg.inv(last), grasp.contacts.points))
    builder.slide(
        side, twisting, start, count * seconds, replace(grasp, posture=twisting(np.ones(1)), contacts=contacts)
    )
    builder.set_down()
    builder.release(side)
