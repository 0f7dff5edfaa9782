"""A joint from what the user's file states, with the rest filled in."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...arrays import UP, Array
from ..joint import Joint, Statement
from .mount import Guess, Mount, distance_to_axis, ranged
from .naming import MOVING
from .shape import is_parallel

HINTED_COST = 2.9  # in the units of `Guess`: the worst that bears out a hint
SAME_HINGE = 0.15  # of a piece's size: between a guessed hinge and the stated one
BOTH_WAYS = 0.2  # of the range: a shut value that is further than this from either limit lies between them
ROUND_ABOUT = 0.2  # of a piece's size: with its middle this near to the hinge, it is a knob


def completed(mount: Mount, statement: Statement, guesses: Sequence[Guess]) -> Joint | None:
    """Return the stated joint. Its role, its shut end and all that is unstated come from the best guess that agrees.

    Returns None for a hint that nothing bears out.
    """
    if statement.kind not in ("hinge", "slide"):
        return Joint(statement.kind, stated_by=statement.by)
    agreeing = [guess for guess in guesses if _agrees(mount, statement, guess.joint)]
    if statement.is_hint and mount.meaning not in MOVING and all(guess.cost > HINTED_COST for guess in agreeing):
        return None
    joint = min(agreeing, key=lambda guess: guess.cost).joint if agreeing else _swept(mount, statement)
    if statement.axis is not None:
        sense = float(np.sign(joint.axis @ statement.axis))
        low, high = sorted((sense * joint.low, sense * joint.high))
        joint = replace(
            joint, axis=statement.axis, low=low, high=high, shut=sense * joint.shut, opened=sense * joint.opened
        )
    if statement.pivot is not None:
        joint = replace(joint, pivot=statement.pivot + joint.axis * ((joint.pivot - statement.pivot) @ joint.axis))
    if statement.limits:
        joint = _limited(joint, statement, bool(agreeing))
    if statement.span:
        joint = ranged(joint, joint.shut, joint.shut + np.copysign(statement.span, joint.opened - joint.shut))
    return replace(joint, stated_by=statement.by)


def _agrees(mount: Mount, statement: Statement, joint: Joint) -> bool:
    if joint.kind != statement.kind or (statement.axis is not None and not is_parallel(joint.axis, statement.axis)):
        return False
    if statement.limits and statement.axis is not None and joint.role in ("door", "lid", "drawer"):
        low, high = np.sort(np.array(statement.limits) * (joint.axis @ statement.axis))
        if not (high > joint.shut + BOTH_WAYS * (high - low) if joint.opened > joint.shut else low < joint.shut):
            return False  # it would open the way that the limits forbid
    if joint.kind == "slide" or statement.pivot is None:
        return True
    return bool(distance_to_axis(statement.pivot, joint.pivot, joint.axis) < SAME_HINGE * mount.shape.size)


def _limited(joint: Joint, statement: Statement, is_known: bool) -> Joint:
    """Return a joint with stated limits. Unless its shape `is_known` to show the shut end, that is its rest pose."""
    assert statement.limits
    low, high = statement.limits
    trusts_shape = is_known and joint.role in ("door", "lid", "drawer", "window", "jaw")
    shut = joint.shut if trusts_shape or statement.rest is None else statement.rest
    if min(shut - low, high - shut) > BOTH_WAYS * (high - low):
        ends = (high, low) if joint.opened > joint.shut else (low, high)
        return ranged(joint, shut, *ends)
    return ranged(joint, low, high) if shut - low < high - shut else ranged(joint, high, low)


def _swept(mount: Mount, statement: Statement) -> Joint:
    """Return a joint for a piece of no known shape, which opens the way in which it has more room."""
    shape = mount.shape
    axes = [statement.axis] if statement.axis is not None else sorted(shape.box.axes, key=lambda way: -abs(way @ UP))
    joints = [_free_joint(mount, statement, axis) for axis in axes]
    return max(joints, key=lambda joint: round((joint.high - joint.low) / _furthest(mount, joint), 1))


def _free_joint(mount: Mount, statement: Statement, axis: Array) -> Joint:
    shape = mount.shape
    foot = mount.contact.mean(axis=0) if mount.origin is None else mount.origin
    joint = Joint(statement.kind, foot if statement.kind == "hinge" else shape.box.middle, axis)
    is_knob = statement.kind == "hinge" and distance_to_axis(shape.box.middle, foot, axis) < ROUND_ABOUT * shape.size
    if is_knob:
        return ranged(replace(joint, role="knob"), 0, np.pi, -np.pi)
    points = shape.box.middle + (shape.points - shape.box.middle) * (1 - BOTH_WAYS)
    ends = [mount.travel(joint, 0, side * _furthest(mount, joint), points) for side in (1, -1)]
    away = (joint.motion(np.array([ends[0]]))[0] @ np.r_[shape.box.middle, 1])[:3] - shape.box.middle
    if np.isclose(ends[0], -ends[1]) and away @ (shape.box.middle - mount.host.box.middle) < 0:
        ends.reverse()
    opened = max(ends, key=abs)
    return ranged(joint, 0, opened if abs(opened) > BOTH_WAYS * _furthest(mount, joint) else _furthest(mount, joint))


def _furthest(mount: Mount, joint: Joint) -> float:
    return np.pi / 2 if joint.kind == "hinge" else max((1 - BOTH_WAYS) * mount.shape.box.width(joint.axis), 1e-4)
