"""Acts in which a hand works on the prop: its sampled presses, twists and rubs, kept on the surface."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...arrays import Array
from ...grasp.contact_problem import FIXED_WRIST, solve_contacts
from ...grasp.search import polish_problem
from ...hand.joints import FINGER_OF, linkage_of
from ...hand.paths import HandPath, difference, offset, placed
from ...hand.skeleton import Side
from ...maths.easing import ease
from ...plan.actions import ACTIONS
from ..finger_paths import on_surface
from ..path_check import is_sound
from ..transport import ROOM
from .carry import Carry, carries, perform
from .context import SegmentContext
from .segment import CHECK_FPS
from .tracks import hand_path, pinned, spline

PRESSING = 0.07  # radians that a digit must bend for that to be more than noise
SLIDING = 0.006  # metres that a wrist must move over the prop
BESIDE = 0.05  # metres that a free hand must move for that to be kept
PRESS_STEPS = 3  # of the contact solver, to find how far a digit has room to go
PRESS_GATE = (0.05, 0.3)  # shares of the deepest press: surely noise, and surely meant
FADE_OUT = 0.03  # the share of the segment in which a last press ends
PAD_LIFT = (0.001, 0.003)  # metres that sampled pads rise: surely still on the prop, and surely off it


def _presses(context: SegmentContext, side: Side, bends: Array) -> HandPath:
    """Return a path on which the digit that moves most goes out and back, as far as it has room to.

    `bends` are the sample's (T, 21) changes of angle.
    """
    builder = context.builder
    prop, body, grasp = builder.workspace.prop, builder.bodies[side], builder.grasps[side]
    digit = max(range(5), key=lambda digit: np.abs(bends[:, digit == FINGER_OF]).max())
    own = bends * (digit == FINGER_OF)
    peak = own[np.abs(own).sum(axis=1).argmax()]
    amounts = own @ peak / (peak @ peak)
    lifted = replace(grasp.posture, angles=grasp.posture.angles + peak)
    problem = polish_problem(prop, body, builder.surroundings(side), lifted, np.zeros((1, len(grasp.pads))))
    pressed = solve_contacts(replace(problem, stiffness=FIXED_WRIST), lifted, PRESS_STEPS).posture
    peak = (pressed.angles - grasp.posture.angles)[0]
    curve = spline(amounts * ease(amounts, *PRESS_GATE) * ease(np.linspace(1, 0, len(amounts)), 0, FADE_OUT))
    change = np.r_[np.zeros(6), peak * (digit == FINGER_OF)]
    return lambda time: offset(grasp.posture[np.zeros(len(time), int)], np.maximum(curve(time), 0)[:, None] * change)


def _slides(context: SegmentContext, side: Side, sampled: HandPath, frames: int) -> HandPath:
    """Return the sampled path with its pads on the prop, in the frames in which the sample has them near it."""
    builder = context.builder
    prop, body, grasp = builder.workspace.prop, builder.bodies[side], builder.grasps[side]
    path = pinned(sampled, grasp.posture, grasp.posture)
    spheres = body.bulk.centres(linkage_of(body.model).transforms(path(np.linspace(0, 1, frames))))
    gaps = (prop.field(spheres)[0] - body.bulk.radii)[:, body.bulk.patches[:, 0]]
    near = 1 - ease(np.average(gaps - gaps[0], axis=1, weights=grasp.pads), *PAD_LIFT)
    return on_surface(prop, body, builder.surroundings(side), path, near[:, None] * grasp.pads)


def _hand_path(context: SegmentContext, carry: Carry, side: Side) -> HandPath | None:
    """Return one hand's cleaned path in the prop's space, or None if it keeps still."""
    postures = carry.samples.hand(carry.row, side)
    change = difference(postures, postures[:1])
    shift, sampled = np.abs(change[:, :3]).max(), hand_path(postures, carry.seconds)
    if side not in context.state.holding:
        return pinned(sampled, context.state.hands[side], None) if shift > BESIDE else None
    if shift > SLIDING and side != context.state.lead and not context.task.spec.presses:
        return _slides(context, side, sampled, len(postures) * 2 // 3)
    return (
        _presses(context, side, change[:, 6:])
        if context.task.spec.presses and np.abs(change[:, 6:]).max() > PRESSING
        else None
    )


def _is_clear(context: SegmentContext, carry: Carry, side: Side, path: HandPath) -> bool:
    """Return whether a hand's path keeps out of the prop and the surroundings."""
    builder = context.builder
    if side in context.state.holding:
        frames = int(CHECK_FPS * carry.seconds)
        return is_sound(builder.workspace.prop, builder.bodies[side], builder.surroundings(side), path, frames)
    beside = builder.spheres(side, path(np.ones(1)).moved(builder.pose))
    return replace(carry.path.load, bystanders=beside).intrusion(carry.path.at(carry.times[32::2])).max() < ROOM


def work(context: SegmentContext) -> bool:
    """Add the best act whose finger motion can be cleaned up to the builder, and return whether there was one."""
    builder, needs_two = context.builder, ACTIONS[context.state.action].needs_a_free_hand
    for carry in carries(context):
        paths = {side: path for side in context.state.sides if (path := _hand_path(context, carry, side))}
        if (context.state.sides[1] in paths or not needs_two) and all(
            _is_clear(context, carry, *hand) for hand in paths.items()
        ):
            break
    else:
        return False
    pose, (start, clock) = builder.pose, perform(context, carry)
    for side, path in paths.items():
        context.cleanup.of_hand(carry.samples.hand(carry.row, side), path(carry.times))
        if side in context.state.holding:
            builder.slide(side, clock.played(path), start, clock.seconds)
        else:
            builder.free_move(side, start, clock.seconds, placed(clock.played(path), pose))
    return True
