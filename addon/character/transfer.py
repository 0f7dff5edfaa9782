"""From the takes in a scene to keys on a character: read, solve, and lay an NLA track."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import bpy
import numpy as np

from ...engine.arrays import length
from ...engine.character.driving import Sample
from ...engine.character.transfer import transfer
from ...engine.errors import HandfulError
from .. import names
from ..bake.journal import Journal
from ..bake.keyer import read_values
from ..bake.workshop import leave_edit_mode
from . import layer
from .floating import hands_in_shot, show_hands
from .keys import Puppet
from .mappings import read_anatomy
from .sampling import Rehearsal, rehearsal
from .shot import Setting, chosen_takes, read_setting, read_shot

ASTRAY = 0.003  # metres by which a bone may miss its goal
CHECKED_FRAMES = 5


@dataclass(frozen=True)
class Outcome:
    first: int
    last: int
    notes: list[str]
    faults: list[str]


class _TakeBack(Exception):
    """Makes a journal reverse its changes."""


def transfer_takes(context: bpy.types.Context, armature: bpy.types.Object, sparse: bool = True) -> Outcome:
    """Key a character with the chosen takes, and hide their hands. If this raises, the scene is unchanged."""
    scene, takes = context.scene, chosen_takes(context)
    _check_character(armature)
    earlier = layer.transferred(armature)
    with Journal() as journal:
        leave_edit_mode(context, journal)
        anatomy = read_anatomy(scene, armature)
        setting = read_setting(context, armature, anatomy, takes)
        with rehearsal(scene, [armature, *setting.rigs.values(), *setting.pieces]) as room:
            for strip in earlier:
                journal.set(strip, "mute", True)
            shot, own, switches = read_shot(room, scene, armature, anatomy, setting)
            puppet = Puppet(armature, anatomy, transfer(shot), own, switches)
            _key(journal, scene, room, puppet, setting, sparse)
            faults = puppet.posing.faults or list(_astray(room, puppet, setting))
    edited = layer.retire(armature, earlier)
    show_hands(context, setting.rigs.values(), False)
    context.view_layer.update()
    first, last = setting.frames[0] + np.flatnonzero(puppet.progress)[[0, -1]]
    return Outcome(max(first - 1, setting.frames[0]), last, list(_notes(armature, setting, edited)), faults)


def remove_transfer(context: bpy.types.Context, armature: bpy.types.Object) -> int:
    """Returns how many strips were only muted, because the user has edited them."""
    layer.check_stack(armature)
    if not (strips := layer.transferred(armature)):
        raise HandfulError(f'"{armature.name}" has no transfer to remove.')
    edited = layer.retire(armature, strips)
    layer.restore_pose(armature)
    show_hands(context, hands_in_shot(context), True)
    return edited


def _check_character(armature: bpy.types.Object) -> None:
    if armature.library or (armature.override_library and armature.override_library.is_system_override):
        raise HandfulError(
            f'"{armature.name}" is linked from another file, so make an editable library override of it.'
        )
    if armature.data.pose_position == "REST":
        raise HandfulError(f'"{armature.name}" is in its Rest Position, so switch it to Pose Position.')
    layer.check_stack(armature)


def _key(
    journal: Journal, scene: bpy.types.Scene, room: Rehearsal, puppet: Puppet, setting: Setting, sparse: bool
) -> None:
    """The keys are tried on the rig once and then corrected, since its constraints can only be guessed at."""
    armature, first, take = puppet.armature, setting.frames[0], setting.takes[0]
    starts = (first + span.start for span in puppet.spans)
    previous = [read_values(room.posed(armature), puppet.paths) for _ in room.play(starts)]
    layer.make_room(journal, scene, armature, puppet.paths)
    with suppress(_TakeBack), Journal() as trial:
        layer.lay(trial, armature, "Trial", puppet.spells(puppet.own, first, previous, sparse=False), blend=0)
        tried: Sample = room.sample(armature, puppet.anatomy.watched, setting.frames)
        raise _TakeBack
    spells = puppet.spells(tried, first, previous, sparse)
    layer.lay(journal, armature, names.action(armature.name, take.prompt, take.seed), spells)


def _astray(room: Rehearsal, puppet: Puppet, setting: Setting) -> Iterator[str]:
    for side, progress in puppet.posing.progress.items():
        arm, held = puppet.anatomy.limbs[side].bones, np.flatnonzero(progress == 1)
        held, bones = held[:: len(held) // CHECKED_FRAMES + 1], [arm.hand, *(c[-1] for c in arm.fingers.values())]
        played = room.sample(puppet.armature, bones, setting.frames[0] + held).world if len(held) else {}
        misses = {bone: length((played[bone] - puppet.goals[bone][held])[:, :3, 3]).max() for bone in played if bone}
        if bone := next((bone for bone, miss in misses.items() if miss > ASTRAY * puppet.posing.scale), None):
            yield (
                f'"{bone}" misses its place by {1e3 * misses[bone]:.0f} mm, so turn off any constraint or driver '
                "that moves it, or map its controls under Character > Bones."
            )


def _notes(armature: bpy.types.Object, setting: Setting, edited: int) -> Iterator[str]:
    if not all(setting.flesh.values()):
        yield f'"{armature.name}" shows no skin on its fingers, so they were given a usual thickness.'
    if any(take.other_face for take in setting.takes):
        yield f'The prop goes to another face, so choose "{armature.name}" as the performer and press Another Take.'
    if edited:
        yield "The earlier transfer, which you have edited, is kept as a muted strip."
