"""What happens at a waypoint: strokes, pauses, presses and the other hand's help."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from ...arrays import Array, rigid, transform, unit
from ...errors import DeadEnd
from ...grasp.affordances import cap_objective, side_objective
from ...grasp.grips import GRIPS
from ...grasp.objective import GraspObjective
from ...grasp.specs import PRECISION
from ...grasp.surroundings import distance_to_spheres
from ...hand.joints import Posture
from ...hand.skeleton import FINGERS, Side, other_side
from ...maths.easing import ease
from ...plan.primitives import Assist, Gesture, Pause, Press, Stroke, Touch
from ..builder import MotionBuilder
from ..finger_paths import press_path, rub_path, twist_path
from ..grasp_task import GraspTask
from ..places import oriented
from ..strokes import LARGEST_STROKE, profile
from ..waypoints import WaypointPoses, performer_vector
from .two_hands import join

OFF_THE_NECK, ASIDE = 0.07, (0.13, 0.0, -0.05)  # metres that a cap is drawn along the neck, and then by the performer
FREE_BELOW_EVERY = 3  # attempts, of which two take a cap so that it can be put down afterwards
STROKE_SIZES, FIRST_STROKE = (
    (0.88, LARGEST_STROKE),
    0.8,
)  # factors on a stroke's size: their range, and the first of several
SLOWEST_STROKES, FASTEST_STROKES = 0.96, 1.04  # the range of a random factor on the pace of a run of strokes
TOUCH_OVERLAP = 0.25  # seconds by which the next move may begin before a touch ends
TOUCH_ARRIVES, TOUCH_LEAVES = 0.42, 0.5  # shares of a touch between which the props are together
PRESS_LAG = 0.5  # share of a press by which the second hand follows the first
LONGEST_PRESS_INTERVAL = 1.5  # presses' lengths from one of a hand's presses to its next, when both hands press
TWIST_TURNING = 0.55  # the share of each twist in which the cap turns
OFF_THE_NECK_BY, ASIDE_FROM = 0.55, 0.35  # shares of a cap's removal at which its rise ends and its move aside starts
REMOVAL_SECONDS = 1.0  # that the removal takes
RUB_PALM_COST = 0.6  # of rubbing with the palm, as in GraspObjective.grips
OFF_LENS_COST = 1.0  # of touching anything but the lens, on a prop that has one
SHORTEST_RUB, LONGEST_RUB = 0.95, 1.1  # the range of a random factor on a rub's length
STROKE_PACE, TWIST_PACE, RUB_PACE = 0.5, 0.4, 0.3  # powers of the pace, since a rhythm varies less than a reach
# A cupped hand, in the performer's (outwards, forwards, up): where its fingers and palm face, and where it backs off.
CUP_FINGERS, CUP_PALM, CUP_AWAY = (-0.35, 0.9, 0.2), (-0.55, -0.1, 0.8), (0.6, -0.1, -0.8)
CUP_CLEARANCE = 0.008  # metres between it and the strokes
CUP_STROKE_SHARES = (0.5, 1.1)  # of a stroke's size, at which that is tested
CUP_DISTANCES = np.arange(0.04, 0.25, 0.012)  # metres from the prop's tip to the hand's hollow, tried in turn
CUP_HOLLOW = 0.045  # metres from the middle knuckle, on the palm's side, to that hollow
CUP_OPENING = 0.55  # of the sphere grip's range from narrow to wide
CUP_SECONDS = 0.8  # that the hand takes to get there


def _stroke(task: GraspTask, waypoint: WaypointPoses, stroke: Stroke) -> None:
    """Add a run of strokes of the prop, each a little different in size."""
    builder = task.builder
    sizes = np.ones(stroke.count) if stroke.is_exact else builder.rng.uniform(*STROKE_SIZES, stroke.count)
    pace = builder.pace
    if stroke.count > 1:
        sizes[0], pace = FIRST_STROKE, pace**STROKE_PACE * builder.rng.uniform(SLOWEST_STROKES, FASTEST_STROKES)
        sizes *= 1 if stroke.is_exact else builder.style.stroke_sizes(stroke.count, builder.rng)

    def move(time: Array, poses: Array) -> Array:
        return waypoint.stroke(stroke, *profile(stroke.profile, time, sizes))[0] @ poses

    early = 0.0 if waypoint.waypoint.rests or waypoint.waypoint.at_target else stroke.overlap
    builder.move_prop(move, stroke.count * stroke.seconds / pace, early, early)


def _touch(builder: MotionBuilder, touch: Touch) -> None:
    """Add moves of the prop out to the other performer's, briefly against it, and back."""
    meeting = builder.workspace.meeting
    assert meeting

    def move(time: Array, poses: Array) -> Array:
        phase = np.where(time < 1, time * touch.count % 1, 1)
        return (
            rigid(
                np.eye(3),
                (ease(phase, 0, TOUCH_ARRIVES) - ease(phase, TOUCH_LEAVES, 1))[:, None]
                * meeting.closing
                * meeting.towards,
            )
            @ poses
        )

    builder.move_prop(move, touch.count * touch.seconds, overlap=TOUCH_OVERLAP)


def _press(task: GraspTask, press: Press) -> None:
    """Add presses of one digit, by the leading hand or by both in turn."""
    builder, digit = task.builder, FINGERS.index(task.spec.presses or "index")
    seconds, start = press.seconds / builder.pace, builder.time
    for number, side in enumerate(list(builder.grasps) if press.both else [builder.lead]):
        grasp, surroundings = builder.grasps[side], builder.surroundings(side)
        path = press_path(builder.workspace.prop, builder.bodies[side], surroundings, grasp, digit)
        time = start + PRESS_LAG * seconds * number
        for _ in range(press.count):
            builder.slide(side, path, time, seconds)
            time += seconds * (builder.rng.uniform(1.0, LONGEST_PRESS_INTERVAL) if press.both else 1.0)


def _helper(task: GraspTask) -> Side:
    """Return the hand that does not lead, after taking it off the prop. Raise `DeadEnd` if it is occupied."""
    helper = other_side(task.builder.lead)
    if helper in task.builder.occupied:
        raise DeadEnd(f"the {helper} hand is needed, but is holding something else")
    if helper in task.builder.grasps:
        task.builder.release(helper, briefly=True)
    return helper


def _joins(task: GraspTask, helper: Side, objective: GraspObjective) -> None:
    """Put the helping hand on the prop, or raise `DeadEnd`."""
    if not join(task.builder, helper, task.informed(objective, helper, task.builder.pose, [])):
        raise DeadEnd("there is no room on the prop for the other hand")


def _twist(task: GraspTask, twist: Assist) -> None:
    """Add the other hand's twists of a cap. It takes a loose cap off, and otherwise lets go."""
    builder, helper, count = task.builder, _helper(task), twist.count
    prop, parts = builder.workspace.prop, builder.workspace.parts
    is_kept = parts.loose_joint is not None and builder.followed and builder.setbacks % FREE_BELOW_EVERY < 2
    objective = cap_objective(prop, parts, is_kept)
    _joins(task, helper, objective)
    grasp, seconds, start = builder.grasps[helper], twist.seconds / builder.pace**TWIST_PACE, builder.time
    path, angle = twist_path(
        prop, builder.bodies[helper], builder.surroundings(helper), grasp, parts.up, objective.anchor
    )
    for number in range(count):
        builder.slide(helper, path, start + number * seconds, seconds)
    if (cap := parts.loose_joint) is None:
        builder.release(helper)
        return

    # The cap turns with each twist, and comes away in the fingers.
    def unscrew(time: Array, poses: Array) -> Array:
        turns = np.floor(time * count) + ease(time * count % 1, 0, TWIST_TURNING)
        rotation = Rotation.from_rotvec(turns[:, None] * angle * parts.up).as_matrix()
        return poses @ rigid(rotation, objective.anchor - rotation @ objective.anchor)

    builder.move_link("joint", cap.link, start, count * seconds, unscrew)
    shifts = np.array(
        [OFF_THE_NECK * builder.pose[:3, :3] @ parts.up, performer_vector(builder.workspace, helper, ASIDE)]
    )
    builder.part_with(
        helper,
        cap.link,
        lambda time: rigid(np.eye(3), np.c_[ease(time, 0, OFF_THE_NECK_BY), ease(time, ASIDE_FROM, 1)] @ shifts),
        builder.lasting(REMOVAL_SECONDS),
    )


def rub_objective(task: GraspTask, helper: Side) -> GraspObjective:
    """Return the objective for a hand that rubs: on its own side of the prop, and on a lens if there is one."""
    builder = task.builder
    prop, parts = builder.workspace.prop, builder.workspace.parts
    outward = builder.workspace.performer.outward(helper) @ builder.pose[:3, :3]
    objective = side_objective(
        prop, parts, replace(task.spec, grips=PRECISION | {"palm": RUB_PALM_COST}, towards=None), outward
    )
    if (lens := parts.regions.get("lens")) is None:
        return objective
    points = prop.points[lens]
    half = points[points @ outward >= np.median(points @ outward)]
    return replace(objective, aversion=OFF_LENS_COST * ~lens, anchor=half.mean(axis=0), aims=())


def _rub(task: GraspTask, rub: Assist) -> None:
    """Add the other hand's reach, its rubs and its release."""
    builder, helper = task.builder, _helper(task)
    prop, objective = builder.workspace.prop, rub_objective(task, helper)
    _joins(task, helper, objective)
    path = rub_path(prop, builder.bodies[helper], builder.surroundings(helper), builder.grasps[helper])
    for _ in range(rub.count):
        builder.slide(
            helper,
            path,
            builder.time,
            rub.seconds * builder.rng.uniform(SHORTEST_RUB, LONGEST_RUB) / builder.pace**RUB_PACE,
        )
    builder.release(helper)


def _cup(task: GraspTask, waypoint: WaypointPoses) -> None:
    """Bring the other hand, cupped as if it held a fruit, as near to the tip as the strokes allow."""
    builder, helper = task.builder, _helper(task)
    workspace, body = builder.workspace, builder.bodies[helper]
    fingers, palm = (performer_vector(workspace, helper, way) for way in (CUP_FINGERS, CUP_PALM))
    rotation, angles = oriented(helper, fingers, palm), GRIPS["sphere"].pose(np.array([CUP_OPENING]))
    tip = transform(builder.pose, workspace.parts.tip[None])
    middle = rotation @ (body.model.joints[4] + [0, -CUP_HOLLOW, 0])
    swept = np.linalg.inv(np.concatenate([waypoint.extremes(share)[0] for share in CUP_STROKE_SHARES]))
    to_hand = distance_to_spheres(*builder.load().riders)
    for distance in CUP_DISTANCES:
        posture = Posture(
            rotation[None],
            tip - middle + distance * unit(performer_vector(workspace, helper, CUP_AWAY)),
            angles,
        )
        centres, radii = builder.spheres(helper, posture)
        local = transform(swept, centres).reshape(-1, 3)
        gaps = np.minimum(workspace.prop.field(local)[0], to_hand(local)[0]) - np.tile(radii, len(swept))
        if gaps.min() > CUP_CLEARANCE:
            break
    builder.move_hand(helper, posture, builder.lasting(CUP_SECONDS))


def perform(task: GraspTask, waypoint: WaypointPoses, gesture: Gesture) -> None:
    """Add a gesture to the task's builder. `waypoint` holds the one pose that the prop is in."""
    match gesture:
        case Stroke():
            _stroke(task, waypoint, gesture)
        case Pause():
            task.builder.wait(gesture.seconds)
        case Touch():
            _touch(task.builder, gesture)
        case Press():
            _press(task, gesture)
        case Assist("twist"):
            _twist(task, gesture)
        case Assist("rub"):
            _rub(task, gesture)
        case Assist("cup"):
            _cup(task, waypoint)
