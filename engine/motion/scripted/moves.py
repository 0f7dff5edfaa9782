"""Moving a prop over the table by a distance, and turning it by an angle."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from itertools import product

import numpy as np
from scipy.spatial import ConvexHull, QhullError
from scipy.spatial.transform import Rotation

from ...arrays import UP, Array, length, rigid, transform
from ...errors import DeadEnd, HandfulError
from ...hand.skeleton import Side
from ...language.plan import Step, Way
from ...plan.directions import LONGEST_GO, ONE_GO, degrees_of, travel_of, turn_signs
from ...plan.handling import LOWERED
from ...plan.spots import at_place_of
from ...request import HandChoice
from ..builder import MotionBuilder
from ..grasp_task import GraspTask
from ..transport import Glide
from ..waypoint_choice import go_to
from ..waypoints import performer_vector
from .hand_choice import hands_for, take
from .one_hand import shifting
from .put_down import is_taken, moved_place, set_at

SECONDS, SECONDS_PER_RADIAN = 0.5, 0.35  # that a turn in the hand takes
PAUSE = 0.4  # seconds for which the prop is then kept
MOST_STRAIN = 0.93  # the share of its range that an arm may use during it
EASY_STRAIN = 0.88  # and as it puts the prop down for a new hold
RAISING_SECONDS = 1.1  # of the carry back up
GIVES = np.array(list(product((0, 0.08, -0.08), (0, 0.08, -0.08), (0, -0.06))))  # metres (outwards, forwards, up)
GIVE_COST = 0.8  # in that share, for each metre by which the prop travels as it turns
SHARES = np.linspace(0, 1, 9)  # of a turn, at which it is judged
FOOT_HEIGHT, FOOT_MARGIN = 0.002, 0.008  # metres: of what a prop stands on, and from its weight's line to their edge


def is_standing(builder: MotionBuilder) -> bool:
    return builder.resting and builder.workspace.table_height is not None


def _turned(builder: MotionBuilder, pose: Array, turns: Array) -> Array:
    """Return a pose turned about the prop's middle by (..., 3) rotation vectors."""
    middle, rotations = (
        transform(pose, builder.workspace.prop.centroid[None])[0],
        Rotation.from_rotvec(turns).as_matrix(),
    )
    return rigid(rotations, middle - rotations @ middle) @ pose


def _leave(builder: MotionBuilder, is_last: bool, seconds: float | None) -> None:
    """Let go of a prop that has been set down, unless another step goes on with it."""
    builder.set_down()
    builder.wait(seconds or 0.0)
    if is_last:
        builder.release(*builder.grasps)


def move_over(task: GraspTask, hand: HandChoice, is_last: bool) -> None:
    """Carry a standing prop just over the table, and set it down as far away as the task's first step says."""
    builder, step, workspace = task.builder, task.steps[0], task.builder.workspace
    if step.direction == "down":
        raise HandfulError(f"'{workspace.handled.name}' already stands on something, so it cannot go down.")
    place = moved_place(builder, builder.pose, travel_of(step, workspace.performer) / workspace.scale)
    take(task, hand)
    set_at(task, place, may_turn=True)
    _leave(builder, is_last, step.seconds)


def _in_the_hand(builder: MotionBuilder, angles: list[float]) -> float | None:
    """Turn a held prop by the easiest of some angles about the vertical, and return it; or None if the arm cannot."""
    centroid, load = builder.workspace.prop.centroid, builder.load()
    shifts = rigid(np.eye(3), performer_vector(builder.workspace, builder.lead, GIVES))
    ways = [
        Glide(builder.pose, shift @ _turned(builder, builder.pose, angle * UP), centroid, angle * UP)
        for angle, shift in product(angles, shifts)
    ]
    paths = np.array([way(SHARES, np.tile(builder.pose, (len(SHARES), 1, 1))) for way in ways])
    strains = builder.arm_strain(paths[:, 1:]).max(axis=1)
    for number in np.argsort(strains + GIVE_COST * np.tile(length(GIVES), len(angles))):
        depths = load.intrusion(paths[number], in_a_row=True) if strains[number] < MOST_STRAIN else None
        if depths is not None and depths.max() <= depths[0]:
            angle = angles[number // len(GIVES)]
            seconds = builder.lasting(SECONDS + SECONDS_PER_RADIAN * abs(angle))
            builder.beat("arrive", builder.lead, builder.move_prop(ways[number], seconds) + seconds)
            return angle
    return None


def _turned_down(task: GraspTask, angles: list[float]) -> tuple[float, float]:
    """Put a held prop down, turned by as much of one of some angles as the arm allows. Return it, and its rest."""
    builder = task.builder
    start = Rotation.from_matrix(builder.pose[:3, :3] @ builder.rest[:3, :3].T).as_rotvec()[2]
    turns = np.outer(SHARES[::-1], np.clip(angles, -np.radians(ONE_GO), np.radians(ONE_GO))).ravel()
    places = _turned(builder, builder.rest, (start + turns)[:, None] * UP)
    best = int((builder.arm_strain(places) < EASY_STRAIN).argmax())
    set_at(task, places[best], may_turn=False)
    builder.set_down()
    builder.release(*builder.grasps, briefly=True)
    angle = angles[best % len(angles)]
    return angle, float(angle - turns[best])


def _but_for_one_go(task: GraspTask, hand: HandChoice, side: Side, angle: float) -> None:
    """Turn a standing prop by all of an angle but what one grasp can do, and take it for that."""
    builder, goes = task.builder, max(int(np.ceil(abs(angle) / np.radians(ONE_GO) - 1e-9)), 1)
    goes = 1 if abs(angle) < np.radians(LONGEST_GO) and not builder.setbacks else goes
    for _ in range(goes - 1):
        if builder.grasps:
            builder.release(*builder.grasps, briefly=True)
        if not ((way := shifting(builder, side, _turned(builder, builder.pose, angle / goes * UP))) and way.act()):
            raise DeadEnd(f"the hand finds no hold by which to turn '{builder.workspace.handled.name}'")
    way_round: Way = "anticlockwise" if angle > 0 else "clockwise"
    last = replace(task.steps[0], degrees=abs(np.degrees(angle)) / goes, direction=way_round)
    builder.chosen_for = None
    take(replace(task, steps=(last, *task.steps[1:])), side if hand == "auto" and builder.timeline.spans else hand)


def rotate(task: GraspTask, hand: HandChoice, is_last: bool) -> None:
    """Turn the prop about the vertical. One that is held goes down for a new hold, if a wrist cannot turn so far."""
    builder, step = task.builder, task.steps[0]
    angles = [sign * np.radians(degrees_of(step)) for sign in turn_signs(step)]
    side = next(iter(builder.grasps), None) or hands_for(task, hand)[0][0]
    if is_standing(builder):
        angle = angles[((side == "left") + builder.setbacks) % len(angles)]
        place = _turned(builder, builder.pose, angle * UP)
        _but_for_one_go(task, hand, side, angle)
        set_at(task, place, may_turn=False)
        _leave(builder, is_last, step.seconds)
        return
    builder.wait(0.0)  # it is measured from where the last move ends, so the two do not overlap
    if not builder.grasps or task.asked or step.hand:
        take(task, hand)
    rest = builder.rest
    if (turned := _in_the_hand(builder, angles)) is None:
        if builder.workspace.table_height is None:
            raise DeadEnd("a wrist cannot turn that far, and there is nowhere to take a new hold")
        turned, left = _turned_down(task, angles)
        wanted = _turned(builder, builder.pose, left * UP)
        _but_for_one_go(task, hand, side, left)
        turn = Rotation.from_matrix(wanted[:3, :3] @ builder.pose[:3, :3].T).as_rotvec()
        go_to(builder, replace(LOWERED, turns=(tuple(turn),), seconds=RAISING_SECONDS))
    builder.rest = _turned(builder, rest, turned * UP)
    builder.wait(step.seconds or PAUSE)


def rest_moved(builder: MotionBuilder, step: Step) -> None:
    """Have a held prop that was moved on the level come down as far from where it stood, if it can stand there."""
    workspace = builder.workspace
    if workspace.table_height is None:
        return
    with suppress(HandfulError):
        place = moved_place(builder, builder.rest, travel_of(step, workspace.performer) * [1, 1, 0] / workspace.scale)
        if not is_taken(builder, place[None])[0]:
            builder.rest = place


def rest_inverted(builder: MotionBuilder) -> None:
    """Have a prop that was turned upside down stay so when it is put down, if it can stand that way."""
    workspace, up = builder.workspace, builder.pose[:3, :3] @ builder.rest[2, :3]
    level = Rotation.align_vectors(-UP, up)[0].as_rotvec()
    pose = at_place_of(workspace, _turned(builder, builder.pose, level), builder.rest)
    points, middle = transform(pose, workspace.prop.hull), transform(pose, workspace.prop.centroid[None])[0]
    pose[2, 3] += transform(builder.rest, workspace.prop.hull)[:, 2].min() - points[:, 2].min()
    try:
        edges = ConvexHull(points[points[:, 2] < points[:, 2].min() + FOOT_HEIGHT, :2]).equations
    except QhullError:  # it would stand on a point or an edge
        return
    if (edges @ np.r_[middle[:2], 1]).max() < -FOOT_MARGIN:
        builder.rest = pose
