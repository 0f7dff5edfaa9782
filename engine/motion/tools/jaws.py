"""Working scissors or pliers that are in the hand."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import numpy as np
from scipy.spatial.transform import Rotation

from ...arrays import UP, Array, rigid, transform, unit
from ...errors import DeadEnd, HandfulError
from ...hand.joints import Posture
from ...hand.paths import HandPath, offset, still
from ...hand.probes import PAD_NAMES
from ...language.plan import Step
from ...maths.easing import bump, ease
from ..builder import MotionBuilder
from ..finger_paths import on_surface
from ..path_check import is_sound
from .links import Link, Values, follow, moving_link

WORKING_PADS = np.isin(PAD_NAMES, ("thumb3", "index3", "middle3", "ring3", "palm"))  # that stay on their places
GAPE = 0.038  # metres by which the grips part at the hand, in a full stroke
LEAST_GAPE = 0.3  # the share of that which makes a stroke
AS_ASKED = 0.9  # the share of an amount in the prompt that the hand must manage
OPENS_BY, SHUTS_FROM, SHUTS_BY = 0.5, 0.52, 0.92  # shares of a stroke's time
ADVANCE, FURTHEST_ADVANCE = 0.015, 0.06  # metres that scissors go on with each cut, and in all
NOD = np.radians(5)  # by which the tips dip as the jaws close
SETTING_SECONDS, SHOWN_SECONDS = 0.6, 0.35  # to open or shut them once, and for which they are then held
MIMED_OPENINGS, MIMED_NODES, MIMED_FRAMES = (0.5, 0.25), 7, 18  # shares of a grip's range; nodes and frames of a stroke


def _opening(time: Array) -> Array:
    return ease(time, 0, OPENS_BY) - ease(time, SHUTS_FROM, SHUTS_BY)


def _full_stroke(builder: MotionBuilder, link: Link) -> float:
    """Return the share of the joint's range that one hand opens it by."""
    joint = link.joint
    lever = float(np.linalg.norm(np.cross(builder.grasps[builder.lead].centre - joint.pivot, joint.axis)))
    return float(min(GAPE / lever / abs(joint.opened - joint.shut), 1.0))


def _followed(builder: MotionBuilder, link: Link, goal: float, enough: float) -> tuple[HandPath, Values]:
    """Return the hand's and the joint's way to a goal. Raise `DeadEnd` if that ends before a share of it."""
    grasp, start = builder.grasps[builder.lead], link.value(builder)
    path, values = follow(builder, builder.lead, link, grasp.posture, goal, (grasp.pads > 0) & WORKING_PADS)
    if abs(values(np.ones(1))[0] - start) < enough * abs(goal - start):
        raise DeadEnd("the fingers cannot work the joint that far")
    return path, values


def _move_to(builder: MotionBuilder, link: Link, goal: float, enough: float) -> None:
    side, start, seconds = builder.lead, builder.time, builder.lasting(SETTING_SECONDS)
    path, values = _followed(builder, link, goal, enough)
    link.move(builder, start, seconds, lambda time: values(ease(time)))
    grasp = replace(builder.grasps[side], posture=path(np.ones(1)))
    builder.slide(side, lambda time: path(ease(time)), start, seconds, grasp)


def set_to(builder: MotionBuilder, step: Step) -> None:
    """Open or shut the jaws, and leave them so."""
    if (link := moving_link(builder, name=step.piece)) is None:
        raise HandfulError(f"'{builder.workspace.handled.name}' is one rigid piece, so it cannot be opened or closed.")
    goal = link.goal(step, link.value(builder), _full_stroke(builder, link))
    _move_to(builder, link, goal, AS_ASKED if step.action == "flip_shut" or step.degrees or step.share else LEAST_GAPE)
    builder.wait(step.seconds or SHOWN_SECONDS)


def _mimed(builder: MotionBuilder) -> HandPath:
    """Return a stroke in which the fingers open as far as a rigid tool lets them, and close again."""
    side, prop = builder.lead, builder.shape
    grasp, body, surroundings = builder.grasps[side], builder.bodies[side], builder.surroundings(side)
    pads = np.tile(grasp.pads, (MIMED_NODES, 1)) * (1 - bump(np.linspace(0, 1, MIMED_NODES))[:, None] / 2)

    def opened(share: float, time: Array) -> Posture:
        change = np.r_[np.zeros(6), share * (grasp.grip.wide - grasp.grip.narrow)]
        return offset(grasp.posture[np.zeros(len(time), int)], _opening(time)[:, None] * change)

    paths = (on_surface(prop, body, surroundings, partial(opened, share), pads) for share in MIMED_OPENINGS)
    return next(
        (path for path in paths if is_sound(prop, body, surroundings, path, MIMED_FRAMES)), still(grasp.posture)
    )


def snip(builder: MotionBuilder, count: int, seconds: float, advances: bool) -> None:
    """Open and close the jaws so many times, and leave them shut. Scissors that cut go on a little with each."""
    side, link, parts = builder.lead, moving_link(builder), builder.workspace.parts
    if link:
        joint = link.joint
        if abs(link.value(builder) - joint.shut) > NOD / 2:
            _move_to(builder, link, joint.shut, AS_ASKED)
        path, values = _followed(
            builder, link, joint.shut + _full_stroke(builder, link) * (joint.opened - joint.shut), LEAST_GAPE
        )
    stroke = (lambda time: path(_opening(time))) if link else _mimed(builder)
    start = max(builder.time, builder.free_at.get(side, 0.0))
    for time in start + seconds * np.arange(count):
        builder.slide(side, stroke, time, seconds)
        if link:
            link.move(builder, time, seconds, lambda time: values(_opening(time)))
    way, pivot = builder.pose[:3, :3] @ parts.forward, transform(builder.pose, builder.grasps[side].centre[None])[0]
    step = advances * min(ADVANCE, FURTHEST_ADVANCE / count) * unit(way * [1, 1, 0])

    def move(time: Array, poses: Array) -> Array:
        done, phase = np.divmod(time * count, 1)
        turns = Rotation.from_rotvec(NOD * _opening(phase)[:, None] * unit(np.cross(way, UP))).as_matrix()
        return rigid(turns, pivot - turns @ pivot + (done + ease(phase, 0, OPENS_BY))[:, None] * step) @ poses

    builder.skip_to(start, builder.pose)
    builder.move_prop(move, count * seconds)
