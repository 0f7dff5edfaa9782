"""A flip lid: one hand holds the lighter or the bottle, and the fingertips of the other swing the lid."""

from __future__ import annotations

from dataclasses import replace
from itertools import islice

import numpy as np

from ...arrays import Array, length, transform
from ...errors import DeadEnd, HandfulError
from ...grasp.objective import GraspObjective
from ...grasp.search import Grasp
from ...grasp.surroundings import CachedDistance, distance_to_spheres
from ...hand.joints import Posture
from ...hand.paths import HandPath
from ...hand.probes import PAD_NAMES
from ...hand.skeleton import Side, other_side
from ...maths.easing import ease
from ...plan.tool_actions import FLIPPING
from ...request import HandChoice
from ..builder import MotionBuilder
from ..grasp_task import GraspTask
from ..scripted.hand_choice import take
from ..scripted.two_hands import meet
from ..waypoint_choice import MOST_STRAIN, go_to
from .links import SAME_VALUE, Link, Values, follow, moving_link

PINCHES = {"pinch": 0.0, "tripod": 0.3, "fingertips": 0.8}
OFF_THE_LID, SLACK = 4.0, 0.02  # the cost of touching the rest, and the metres from the lid's lip that cost 1
LIP_SHARE = 0.6  # of a lid's reach from its hinge, beyond which it is taken
FINGERTIPS = np.array([name in ("thumb3", "index3") for name in PAD_NAMES])
SWEPT_POSES, SWEPT_POINTS, LID_ROOM = 8, 50, 0.007  # of a lid, round which the holding hand leaves so many metres
TRIED_GRASPS = 4
SECONDS, SNAP_SECONDS, SHOWN_SECONDS = 0.7, 0.35, 0.3  # of the swing, of what the lid then does alone, and of the end
BY_HAND = 0.6  # the share of the way that the fingers must take a lid, after which its spring does the rest


def _objective(builder: MotionBuilder, side: Side, link: Link, start: float, goal: float) -> GraspObjective:
    """Return the objective of pinching a lid by its sides, in a way that the wrist can follow."""
    shape, joint, arm = builder.shape, link.joint, builder.workspace.arm(side)
    own = np.isin(shape.piece_of, link.numbers)
    reach = length(np.cross(shape.points[own] - joint.pivot, joint.axis))
    poses = builder.pose @ joint.motion(np.array([0, goal - start]) / 2)

    def effort(postures: Posture) -> Array:
        held = postures[:, None].moved(poses)
        return np.asarray(arm.discomfort(held.rotation, held.position).mean(axis=1))

    lip = shape.points[own][reach > LIP_SHARE * reach.max()].mean(axis=0)
    across = joint.axis if joint.kind == "hinge" else None
    return GraspObjective(PINCHES, OFF_THE_LID * ~own, lip, SLACK, across=across, effort=effort, downs=np.zeros((0, 3)))


def _swing(builder: MotionBuilder, side: Side, link: Link, grasp: Grasp, goal: float) -> tuple[HandPath, Values, float]:
    """Return the hand's and the lid's way towards a goal, and the share of it that the arm and the fingers manage."""
    path, values = follow(builder, side, link, grasp.posture, goal, FINGERTIPS)
    shares = np.linspace(0, 1, 11)
    held, start = path(shares).moved(builder.pose), values(shares[:1])[0]
    easy = np.minimum.accumulate(builder.workspace.arm(side).strain(held.rotation, held.position) < MOST_STRAIN)
    end = float(shares[easy].max(initial=0))
    done = float((values(np.array([end]))[0] - start) / (goal - start))
    return (lambda time: path(end * ease(time))), (lambda time: values(end * ease(time))), done


def flip_lid(task: GraspTask, hand: HandChoice) -> None:
    """Add the first of a task's steps, which opens or shuts a lid. A hand that it names is the one on the lid."""
    builder, step = task.builder, task.steps[0]
    link = moving_link(builder, name=step.piece)
    if link is None:
        raise HandfulError(f"'{builder.workspace.handled.name}' has no lid that moves, so give it one with Set Joint.")
    start = link.value(builder)
    if abs((goal := link.goal(step, start)) - start) < SAME_VALUE:
        raise HandfulError(f"'{step.piece}' is {'open' if step.action == 'flip_open' else 'shut'} already.")
    lid = link.prop.points[np.isin(link.prop.piece_of, link.numbers)]
    swept = transform(
        link.joint.motion(np.linspace(link.joint.shut, link.joint.opened, SWEPT_POSES)),
        lid[:: len(lid) // SWEPT_POINTS + 1],
    )
    room = distance_to_spheres(swept.reshape(-1, 3), np.full(swept.size // 3, LID_ROOM))
    named = next((other_side(side) for side in builder.bodies if side == step.hand), hand)
    take(replace(task, room=CachedDistance(room, lid.mean(axis=0), LID_ROOM / 2)), named)
    go_to(builder, replace(FLIPPING.waypoints[0], axis=None, along=((0.0, 0.0, 1.0),), gestures=()))
    side = other_side(builder.lead)
    if side in builder.grasps:
        builder.release(side, briefly=True)
    with builder.focused(link.shape(start), ()):
        surroundings = builder.surroundings(side)
        for grasp in islice(
            builder.search(side, _objective(builder, side, link, start, goal), surroundings), TRIED_GRASPS
        ):
            path, values, done = _swing(builder, side, link, grasp, goal)
            is_exact = step.share is not None or bool(step.degrees)
            if done > (1 - SAME_VALUE if is_exact else BY_HAND) and (
                approach := builder.approach(side, [grasp], surroundings)
            ):
                break
        else:
            raise DeadEnd("the other hand has no room to swing the lid")
    meet(builder, approach)
    time, seconds, left_at = builder.time, builder.lasting(SECONDS), float(values(np.ones(1))[0])
    link.move(builder, time, seconds, values)
    builder.slide(side, path, time, seconds, replace(grasp, posture=path(np.ones(1))))
    with builder.focused(link.shape(left_at), ()):
        builder.release(side)
    if abs(goal - left_at) > SAME_VALUE:
        link.move(
            builder,
            builder.timeline.spans[-1].end + SNAP_SECONDS,
            SNAP_SECONDS,
            lambda time: left_at + (goal - left_at) * ease(time),
        )
    builder.wait(step.seconds or SHOWN_SECONDS * (len(task.steps) == 1))
