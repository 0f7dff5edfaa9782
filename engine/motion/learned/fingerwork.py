"""Acts in which a hand works on the prop: its sampled presses, twists and rubs, kept on the surface."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...arrays import Array
from ...grasp.contact_problem import FIXED_WRIST, solve_contacts
from ...grasp.search import polishing
from ...hand.joints import FINGER_OF, linkage_of
from ...hand.skeleton import Side
from ..actions import ACTIONS
from ..carrying import ROOM
from ..easing import ease
from ..paths import difference, offset, placed
from ..sliding import on_surface
from ..soundness import is_sound
from ..timeline import HandPath
from .carrying import Carry, carries, perform
from .cue import Cue
from .tracks import hand_path, pinned, spline

PRESSING = 0.07  # radians that a digit must bend for that to be more than noise
SLIDING = 0.006  # metres that a wrist must move over the prop
BESIDE = 0.05  # and that a free hand must move


def _presses(cue: Cue, side: Side, bends: Array) -> HandPath:
    """Each busy digit goes out and back along one line of its joints, as far as it has room to."""
    performance = cue.performance
    prop, body, grasp = performance.workspace.prop, performance.bodies[side], performance.grasps[side]
    digit = max(range(5), key=lambda digit: np.abs(bends[:, digit == FINGER_OF]).max())
    own = bends * (digit == FINGER_OF)
    peak = own[np.abs(own).sum(axis=1).argmax()]
    amounts = own @ peak / (peak @ peak)
    lifted = replace(grasp.posture, angles=grasp.posture.angles + peak)
    problem = polishing(prop, body, performance.surroundings(side), lifted, np.zeros((1, len(grasp.pads))))
    peak = (solve_contacts(replace(problem, stiffness=FIXED_WRIST), lifted, 3).posture.angles - grasp.posture.angles)[0]
    curve = spline(amounts * ease(amounts, 0.05, 0.3) * ease(np.linspace(1, 0, len(amounts)), 0, 0.03))
    change = np.r_[np.zeros(6), peak * (digit == FINGER_OF)]
    return lambda time: offset(grasp.posture[np.zeros(len(time), int)], np.maximum(curve(time), 0)[:, None] * change)


def _slides(cue: Cue, side: Side, drawn: HandPath, frames: int) -> HandPath:
    """Pads stay on the prop in the frames in which the sample has them near it."""
    performance = cue.performance
    prop, body, grasp = performance.workspace.prop, performance.bodies[side], performance.grasps[side]
    path = pinned(drawn, grasp.posture, grasp.posture)
    spheres = body.bulk.centres(linkage_of(body.model).transforms(path(np.linspace(0, 1, frames))))
    gaps = (prop.field(spheres)[0] - body.bulk.radii)[:, body.bulk.patches[:, 0]]
    near = 1 - ease(np.average(gaps - gaps[0], axis=1, weights=grasp.pads), 0.001, 0.003)
    return on_surface(prop, body, performance.surroundings(side), path, near[:, None] * grasp.pads)


def _hand(cue: Cue, carry: Carry, side: Side) -> HandPath | None:
    """A hand's part in the prop's space. None if it only keeps still."""
    postures = carry.samples.hand(carry.row, side)
    change = difference(postures, postures[:1])
    shift, drawn = np.abs(change[:, :3]).max(), hand_path(postures, carry.seconds)
    if side not in cue.situation.holding:
        return pinned(drawn, cue.situation.hands[side], None) if shift > BESIDE else None
    if shift > SLIDING and side != cue.situation.lead and not cue.errand.hold.presses:
        return _slides(cue, side, drawn, len(postures) * 2 // 3)
    return (
        _presses(cue, side, change[:, 6:])
        if cue.errand.hold.presses and np.abs(change[:, 6:]).max() > PRESSING
        else None
    )


def _sound(cue: Cue, carry: Carry, side: Side, path: HandPath) -> bool:
    performance = cue.performance
    if side in cue.situation.holding:
        frames = int(30 * carry.seconds)
        return is_sound(
            performance.workspace.prop, performance.bodies[side], performance.surroundings(side), path, frames
        )
    beside = performance.spheres(side, path(np.ones(1)).moved(performance.pose))
    return replace(carry.path.load, bystanders=beside).intrusion(carry.path.at(carry.times[32::2])).max() < ROOM


def work(cue: Cue) -> bool:
    performance, needs_two = cue.performance, ACTIONS[cue.situation.action].needs_a_free_hand
    for carry in carries(cue):
        paths = {side: path for side in cue.situation.sides if (path := _hand(cue, carry, side))}
        if (cue.situation.sides[1] in paths or not needs_two) and all(
            _sound(cue, carry, *hand) for hand in paths.items()
        ):
            break
    else:
        return False
    pose, start = performance.pose, perform(cue, carry)
    for side, path in paths.items():
        cue.cleanup.of_hand(carry.samples.hand(carry.row, side), path(carry.times))
        if side in cue.situation.holding:
            performance.slide(side, path, start, carry.seconds)
        else:
            performance.free_move(side, start, carry.seconds, placed(path, pose))
    return True
