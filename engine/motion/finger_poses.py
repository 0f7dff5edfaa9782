"""Fingers that come off a held prop for one step, and go back afterwards."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..arrays import Array
from ..errors import DeadEnd
from ..grasp.digits import HeldOff, is_held_off, nearness, with_digits_off
from ..grasp.search import Grasp, contacts_of
from ..grasp.stability import MOST_FORCE, NO_CONTACTS, grip_force
from ..grasp.surroundings import OPEN_AIR
from ..hand.joints import Posture
from ..hand.paths import HandPath, difference, offset
from ..hand.skeleton import Side, other_side
from ..maths.easing import ease
from .builder import MotionBuilder
from .path_check import is_sound
from .timeline import Segment

SECONDS, FRAMES = 0.35, 10  # that a finger takes to come off, or to go back
SHAPED_FROM = 0.3  # the share of a way in, from which its fingers are as the grasp has them


def _path(start: Posture, end: Posture) -> HandPath:
    change = difference(end, start)
    return lambda time: offset(start[np.zeros(len(time), int)], ease(time)[:, None] * change)


def _regripped(builder: MotionBuilder, side: Side, posture: Posture) -> Grasp | None:
    """Return a hand's grasp with its digits in another posture, or None if they cannot get there or bear the prop."""
    grasp, body, other = builder.grasps[side], builder.bodies[side], builder.grasps.get(other_side(side))
    contacts = contacts_of(builder.shape, body, posture)
    force = grip_force(builder.shape, contacts + (other.contacts if other else NO_CONTACTS), -builder.pose[2:3, :3])
    surroundings = builder.beside(OPEN_AIR, other_side(side), other.posture) if other else OPEN_AIR
    surroundings = builder.surroundings(side) if builder.resting else surroundings
    is_clear = is_sound(builder.shape, body, surroundings, _path(grasp.posture, posture), FRAMES)
    return replace(grasp, posture=posture, contacts=contacts) if is_clear and force[0] < MOST_FORCE else None


def posed(builder: MotionBuilder, side: Side, fingers: HeldOff) -> Grasp | None:
    """Return a hand's grasp with some digits off the prop, or None if it does not allow that."""
    grasp, body = builder.grasps[side], builder.bodies[side]
    near = nearness(builder.shape, body, grasp.posture)
    if not (missing := tuple(each for each in fingers if not is_held_off(near, grasp.posture.angles[0], *each))):
        return grasp
    posture = with_digits_off(builder.shape, body, builder.surroundings(side), grasp.posture, missing)
    found = None if posture is None else _regripped(builder, side, posture)
    return found and replace(found, relaxed=grasp.relaxed or grasp.posture)


def _change(builder: MotionBuilder, side: Side, grasp: Grasp, start: float) -> None:
    """Move a hand's digits into another grasp from about a time on, alongside whatever the prop is doing."""
    old, last = builder.grasps[side], builder.timeline.hand_segments[side][-1]
    start = max(start, last.start + last.seconds * (last.kind == "touching"))
    builder.add(side, Segment("touching", start, SECONDS, _path(old.posture, grasp.posture)))
    builder.grasps[side] = grasp
    if start + SECONDS > builder.time + SECONDS / 2:
        builder.wait(start + SECONDS / 2 - builder.time)
    if way_in := builder.ways_in.get(side):
        change = difference(grasp.posture, old.posture)

        def path(time: Array) -> Posture:
            return offset(way_in(time), ease(time, SHAPED_FROM, 1 - SHAPED_FROM)[:, None] * change)

        builder.ways_in[side] = path
    if old in builder.ways_back:
        back, slide = builder.ways_back[old]
        undone = difference(grasp.posture, old.posture)
        builder.ways_back[grasp] = back, lambda time: offset(slide(time), (1 - ease(time, 0, 0.5))[:, None] * undone)


def hold_off(builder: MotionBuilder, fingers: HeldOff) -> None:
    """Take some digits of each holding hand off the prop, as the next move begins. Raise `DeadEnd` if one cannot be."""
    for side in list(builder.grasps) if fingers else ():
        if (grasp := posed(builder, side, fingers)) is None:
            words = " and ".join(f"the {digit} {pose}" for digit, pose in fingers)
            raise DeadEnd(f"the hand cannot hold '{builder.workspace.handled.name}' with {words}")
        if grasp is not builder.grasps[side]:
            _change(builder, side, grasp, builder.time)


def put_back(builder: MotionBuilder) -> None:
    """Put digits that were held off back on the prop as the last move ends, where they have a way to."""
    for side, grasp in list(builder.grasps.items()):
        if grasp.relaxed and (relaxed := _regripped(builder, side, grasp.relaxed)):
            _change(builder, side, replace(relaxed, relaxed=None), builder.time - SECONDS)
            builder.wait(max(builder.free_at[side] - builder.time, 0))
