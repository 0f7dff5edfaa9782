"""Whether a joint that was found is the true one."""

from __future__ import annotations

import numpy as np

from handful.engine.arrays import length
from handful.engine.scene.joint import Joint
from handful.engine.scene.mesh import Mesh

AXIS_DEGREES = 10
PIVOT_SHARE = 0.1  # of the part's size across the hinge
SHUT_SHARE = 0.2  # of the true range: how far from the true shut end the found one may be


def joint_fault(piece: Mesh, true: Joint, found: Joint | None, knows_ends: bool = True) -> str:
    """Return what is wrong with a found joint, or "". It must have the kind, the axis and the way of the true one.

    Without `knows_ends`, the truth gives a range but not which end of it is shut, and only the way is judged.
    """
    if found is None or found.kind != true.kind:
        return f"{found.kind if found else 'no joint'} for {true.kind}"
    if not true.moves:
        return ""
    sense = float(found.axis @ true.axis)
    if abs(sense) < np.cos(np.radians(AXIS_DEGREES)):
        return "axis"
    if true.kind == "hinge":
        across = np.cross(piece.vertices - true.pivot, true.axis)
        size = length(across[:, None][:: len(across) // 300 + 1] - across[:: len(across) // 300 + 1]).max()
        if length(np.cross(found.pivot - true.pivot, true.axis)) > PIVOT_SHARE * size:
            return "pivot"
    shut, opened = np.sign(sense) * np.array([found.shut, found.opened])
    span = true.high - true.low
    if min(true.shut - true.low, true.high - true.shut) > SHUT_SHARE * span:
        return ""  # it turns both ways
    if not knows_ends:
        middle = (shut + opened) / 2
        return "" if np.sign(middle) == np.sign(true.low + true.high) or abs(middle) < SHUT_SHARE * span else "way"
    if np.sign(opened - shut) != np.sign(true.opened - true.shut):
        return "way"
    return "shut end" if abs(shut - true.shut) > SHUT_SHARE * span else ""
