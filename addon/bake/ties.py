"""A prop's carrier as the child of whichever wrist holds it, so that editing the wrist takes the prop along."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import bpy
import numpy as np

from ...engine.arrays import Array, rigid
from ...engine.clip import HandTrack
from .. import names
from ..scene.bones import pose_bones
from ..takes.record import Hold, Take
from .thinning import Channels
from .transaction import Transaction


@dataclass(frozen=True, eq=False)
class Tie:
    rig: bpy.types.Object
    wrist: Array  # (T, 4, 4) the bone's world matrices
    holds: Array  # (T,) whether the prop goes with this hand


def ties_of(take: Take, holds: list[Hold], tracks: dict[bpy.types.Object, HandTrack], unit: float) -> list[Tie]:
    """Return the ties for the `holds` of one object. `tracks` are by rig.

    Of two hands on a prop, the one that has had it longer carries it. A piece leaves its prop's hand once it is taken.
    """
    rigs = {hold: actor.hands[hold.side] for actor in take.actors for hold in actor.holds}
    numbers, holder = {rig: number for number, rig in enumerate(tracks)}, np.full(take.end - take.start + 1, -1)
    parting = min((hold.first for hold in holds if hold.piece), default=take.end + 1)
    for hold in sorted(holds, key=lambda hold: -hold.first):
        end = hold.last + 1 if hold.piece else min(hold.last + 1, parting)
        holder[hold.first - take.start : end - take.start] = numbers[rigs[hold]]
    ties = []
    for rig, track in tracks.items():
        if (held := holder == numbers[rig]).any():
            rest = np.array(pose_bones(rig)["wrist"].bone.matrix_local.to_3x3())
            turns = track.transforms()[:, 0, :3, :3] @ rest * rig.matrix_world.median_scale
            ties.append(Tie(rig, rigid(turns, track.wrist_position / unit), held))
    return ties


def tie_channels(
    transaction: Transaction, carrier: bpy.types.Object, ties: Sequence[Tie], count: int
) -> tuple[Channels, Array, list[int]]:
    """Return the influence of each of the carrier's ties, old ones too; its (T, 4, 4) parent; and when that changes."""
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
