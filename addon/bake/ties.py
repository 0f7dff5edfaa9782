"""A prop's carrier as the child of whichever wrist holds it, so that editing the wrist takes the prop along."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import bpy
import numpy as np

from ...engine.arrays import Array, rigid
from ...engine.clip import Clip
from .. import names
from ..scene.bones import pose_bones
from ..takes.record import Take
from .thinning import Channels
from .transaction import Transaction


@dataclass(frozen=True, eq=False)
class Tie:
    rig: bpy.types.Object
    wrist: Array  # (T, 4, 4) the bone's world matrices
    holds: Array  # (T,) whether the prop goes with this hand


def ties_of(take: Take, clip: Clip, obj: bpy.types.Object, unit: float) -> list[Tie]:
    """Of two hands on the prop, the one that has had it longer carries it. A piece goes with the hand that takes it."""
    holder = np.full(clip.frame_count, "", object)
    for hold in sorted(take.holds, key=lambda hold: (hold.piece is not None, -hold.first)):
        if hold.piece in (None, obj):
            holder[hold.first - take.start : hold.last - take.start + 1] = hold.side
    ties = []
    for track in clip.hands:
        side = track.model.side
        if (rig := take.hands[side]) and (holder == side).any():
            rest = np.array(pose_bones(rig)["wrist"].bone.matrix_local.to_3x3())
            turns = track.transforms()[:, 0, :3, :3] @ rest * rig.matrix_world.median_scale
            ties.append(Tie(rig, rigid(turns, track.wrist_position / unit), holder == side))
    return ties


def tie_channels(
    transaction: Transaction, carrier: bpy.types.Object, ties: Sequence[Tie], count: int
) -> tuple[Channels, Array, list[int]]:
    """The influence of each of the carrier's ties, old ones too; its (T, 4, 4) parent; and when that changes."""
    parents, held = np.tile(np.eye(4), (count, 1, 1)), {}
    for tie in ties:
        parents[tie.holds] = tie.wrist[tie.holds]
        held[_constraint(transaction, carrier, tie.rig).name] = tie.holds
    influences = {
        constraint.path_from_id("influence"): held.get(constraint.name, np.zeros(count))[:, None].astype(float)
        for constraint in carrier.constraints
        if is_tie(constraint)
    }
    changes = np.any([np.diff(values[:, 0]) != 0 for values in influences.values()], axis=0)
    return influences, parents, (np.flatnonzero(changes) + 1).tolist()


def is_tie(constraint: bpy.types.Constraint) -> bool:
    return constraint.type == "CHILD_OF" and bool(constraint.target) and names.role(constraint.target) == "rig"


def _constraint(transaction: Transaction, carrier: bpy.types.Object, rig: bpy.types.Object) -> bpy.types.Constraint:
    if found := next((tie for tie in carrier.constraints if is_tie(tie) and tie.target == rig), None):
        return found
    constraint = carrier.constraints.new("CHILD_OF")
    transaction.on_failure(lambda: carrier.constraints.remove(constraint))
    constraint.name, constraint.target, constraint.subtarget = rig.name, rig, pose_bones(rig)["wrist"].name
    constraint.set_inverse_pending, constraint.influence = False, 0
    return constraint
