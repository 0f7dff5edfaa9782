"""From the poses that are wanted to keys. On a rig with constraints, the keys are tried once and corrected."""

from __future__ import annotations

from collections.abc import Collection

import bpy

from ...engine.body.driving import Sample
from ..bake.keyer import Values, read_values
from ..bake.transaction import Transaction
from . import layer
from .keys import Puppet
from .sampling import Rehearsal


def tried_spells(
    transaction: Transaction,
    scene: bpy.types.Scene,
    room: Rehearsal,
    puppets: list[Puppet],
    frames: range,
    sparse: bool,
) -> list[list[layer.Spell]]:
    """Make room for the keys of some puppets of one character, and return those of each."""
    tried, previous = tried_sample(transaction, scene, room, puppets, frames)
    return [puppet.spells(tried, frames[0], before, sparse) for puppet, before in zip(puppets, previous)]


def tried_sample(
    transaction: Transaction,
    scene: bpy.types.Scene,
    room: Rehearsal,
    puppets: list[Puppet],
    frames: range,
    keyed: Collection[str] = (),
) -> tuple[Sample, list[list[Values]]]:
    """Make room for some puppets' paths that are not `keyed` yet. Return the rig as a first try of their keys poses it,
    and for each puppet the values from which each span goes on.
    """
    some, previous = puppets[0], []
    armature = some.armature
    for puppet in puppets:
        starts = (frames[span.start] for span in puppet.spans)
        previous.append([read_values(room.posed(armature), puppet.paths) for _ in room.play(starts)])
    layer.make_room(transaction, scene, armature, {path for puppet in puppets for path in puppet.paths} - {*keyed})
    tried = some.own
    if any(puppet.is_rigged for puppet in puppets):
        with Transaction() as trial:
            for puppet, before in zip(puppets, previous):
                layer.lay(trial, armature, "Trial", puppet.spells(puppet.own, frames[0], before, False), blend=0)
            tried = room.sample(armature, some.anatomy.watched, frames)
            trial.reverse()
    return tried, previous
