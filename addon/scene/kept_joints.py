"""Joints as a file keeps them, for Set Joint and for takes: in the part's own space, so that they move with it."""

from __future__ import annotations

import json
from dataclasses import replace
from typing import Any

import numpy as np

from ...engine.arrays import Array, length, transform
from ...engine.scene.joint import Joint
from .. import names
from ..takes import history
from ..takes.record import Take
from .nodes import Node

SET_BY_HAND = "Set Joint"
ON_ITS_JOINT = 0.002  # metres: a part that is further from a take's joint has been moved, and is measured again
VALUES = ("low", "high", "shut", "opened")


def encode(joint: Joint, world: Array, local: Array, unit: float) -> dict[str, Any]:
    """Return plain values for a joint in the world's metres, whose node has these (4, 4) matrices in scene units."""
    own = joint.moved(np.linalg.inv(in_metres(world, unit)))
    values = {name: float(getattr(own, name)) for name in VALUES}
    words = {"kind": joint.kind, "role": joint.role, "stated_by": joint.stated_by}
    return words | values | {"pivot": own.pivot.tolist(), "axis": own.axis.tolist(), "local": local.tolist()}


def set_joint_of(node: Node, unit: float) -> Joint | None:
    """Return what Set Joint gave to a node."""
    try:
        return _decode(json.loads(node.holder[names.JOINT]), node, unit)[0]
    except (KeyError, TypeError, ValueError):  # it has none, or the user has edited the text
        return None


def remembered_joint(takes: list[Take], node: Node, unit: float) -> Joint | None:
    """Return the joint that a node had in its latest take, provided that it is still on it."""
    records = (each for take in history.in_shot(takes)[::-1] for each in take.joints)
    kept = next((each for each in records if (each.object, each.bone) == (node.object, node.bone)), None)
    if kept is None or kept.joint["stated_by"] == SET_BY_HAND:
        return None
    joint, astray = _decode(kept.joint, node, unit)
    return joint if astray < ON_ITS_JOINT else None


def in_metres(matrix: Array, unit: float) -> Array:
    """Return a (4, 4) transform into the scene's units as one into metres."""
    return np.diag([unit, unit, unit, 1]) @ matrix


def _decode(kept: dict[str, Any], node: Node, unit: float) -> tuple[Joint, float]:
    """Return a joint in the world at the node's present value, and the metres by which the node has left it."""
    own = Joint(kept["kind"], np.array(kept["pivot"], float), np.array(kept["axis"], float), role=kept["role"])
    values: dict[str, Any] = {name: float(kept[name]) for name in VALUES}
    own = replace(own, stated_by=kept["stated_by"], **values)
    world = in_metres(node.world, unit)
    joint = own.moved(world)
    if not joint.moves:
        return joint, 0.0
    motion = world @ np.linalg.pinv(in_metres(node.space, unit) @ np.array(kept["local"], float))
    value = float(joint.value_of(motion[None])[0])
    if joint.kind == "hinge":  # of the turns that look the same, the one that is nearest to the range
        value += 2 * np.pi * round(((joint.low + joint.high) / 2 - value) / (2 * np.pi))
    probes = joint.pivot + np.eye(3) / 10
    astray = length(transform(motion, probes) - transform(joint.motion(np.array([value]))[0], probes)).max()
    return joint.at(value), float(astray)
