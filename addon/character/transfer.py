"""From the takes in a scene to keys on a character: read, solve, and lay an NLA track."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import bpy
import numpy as np

from ...engine.arrays import Array, length
from ...engine.body.anatomy import Anatomy
from ...engine.body.driving import Sample
from ...engine.body.transfer import transfer
from ...engine.errors import HandfulError
from .. import names
from ..bake.keyer import read_values
from ..bake.temp_scene import leave_edit_mode
from ..bake.transaction import Transaction
from ..curves import bone_in, strip_curves
from ..scene.playback import as_keyed
from . import layer
from .floating import hands_in_shot, show_hands
from .keys import Puppet
from .lineup import Chain, Lineup, chains_in_shot, chosen_chain, line_up, strip_frames, transferred_hands
from .mappings import read_anatomy
from .sampling import Rehearsal, rehearsal
from .shot import Setting, read_setting, read_shot

ASTRAY = 0.003  # metres by which a bone may miss its goal
CHECKED_FRAMES = 5


@dataclass(frozen=True)
class Outcome:
    first: int
    last: int
    notes: list[str]
    faults: list[str]


def transfer_takes(context: bpy.types.Context, armature: bpy.types.Object, sparse: bool = True) -> Outcome:
    """Key a character with the chosen takes, and hide their hands. If this raises, the scene is unchanged."""
    scene, chains = context.scene, chains_in_shot(context.scene)
    chosen = chosen_chain(context, chains)
    _check_character(armature)
    with Transaction() as transaction, as_keyed(context, [take for chain in chains for take in chain.takes], []):
        leave_edit_mode(context, transaction)
        anatomy = read_anatomy(scene, armature)
        lineup = line_up(context, armature, anatomy, chosen, chains)
        setting = read_setting(context, armature, anatomy, lineup.takes)
        with rehearsal(scene, [armature, *setting.rigs.values(), *setting.pieces]) as room:
            for strip in lineup.replaced:
                transaction.set(strip, "mute", True)
            shot, own, switches = read_shot(room, scene, armature, anatomy, setting)
            back_fixed, keys_spine = _back_in_use(armature, anatomy, lineup, setting.frames)
            posing = transfer(replace(shot, back_fixed=back_fixed))
            puppets = {
                chain: Puppet(armature, anatomy, posing, own, switches, chain.sides, keys_spine)
                for chain in lineup.chains[::-1]
            }
            _key(transaction, scene, room, puppets, setting, sparse)
            faults = posing.faults or [fault for each in puppets.values() for fault in _astray(room, each, setting)]
    edited = layer.retire(armature, lineup.replaced)
    show_hands(context, setting.rigs.values(), False)
    context.view_layer.update()
    first, last = setting.frames[0] + np.flatnonzero(puppets[chosen].progress)[[0, -1]]
    notes = list(_notes(armature, setting, edited))
    if faults and back_fixed.any():
        notes.append("The back cannot lean while a transfer plays that you have edited, or whose hands are gone.")
    return Outcome(max(first - 1, setting.frames[0]), last, notes, faults)


def _back_in_use(armature: bpy.types.Object, anatomy: Anatomy, lineup: Lineup, frames: range) -> tuple[Array, bool]:
    """The (T,) frames in which a lean would take a kept strip's hand off its prop, and whether such a strip leans."""
    numbers, spine = np.array(frames), anatomy.mapping["spine"]
    fixed, leans = np.zeros(len(frames), bool), False
    for strip in lineup.kept:
        first, last = strip_frames(strip)
        during = (first <= numbers) & (numbers <= last)
        fixed |= during
        if spine and during.any():
            leans |= any(bone_in(curve.data_path) == spine for curve in strip_curves(strip))
    return fixed, leans


def remove_transfer(context: bpy.types.Context, armature: bpy.types.Object) -> int:
    """Returns how many strips were only muted, because the user has edited them."""
    layer.check_stack(armature)
    if not (strips := layer.transferred(armature)):
        raise HandfulError(f'"{armature.name}" has no transfer to remove.')
    edited = layer.retire(armature, strips)
    layer.restore_pose(armature)
    hands = hands_in_shot(context)
    show_hands(context, set(hands) - set(transferred_hands(context.scene, hands)), True)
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
    transaction: Transaction,
    scene: bpy.types.Scene,
    room: Rehearsal,
    puppets: dict[Chain, Puppet],
    setting: Setting,
    sparse: bool,
) -> None:
    """The keys are tried on the rig once and then corrected, since its constraints can only be guessed at."""
    some, first = next(iter(puppets.values())), setting.frames[0]
    armature, previous = some.armature, {}
    for puppet in puppets.values():
        starts = (first + span.start for span in puppet.spans)
        previous[puppet] = [read_values(room.posed(armature), puppet.paths) for _ in room.play(starts)]
    layer.make_room(transaction, scene, armature, {path for puppet in puppets.values() for path in puppet.paths})
    with Transaction() as trial:
        for puppet in puppets.values():
            layer.lay(trial, armature, "Trial", puppet.spells(puppet.own, first, previous[puppet], False), blend=0)
        tried: Sample = room.sample(armature, some.anatomy.watched, setting.frames)
        trial.reverse()
    for chain, puppet in puppets.items():
        name = names.action(armature.name, chain.takes[0].prompt, chain.takes[0].seed)
        layer.lay(
            transaction,
            armature,
            name,
            puppet.spells(tried, first, previous[puppet], sparse),
            chain.hand_ids(transaction),
        )


def _astray(room: Rehearsal, puppet: Puppet, setting: Setting) -> Iterator[str]:
    for side in puppet.sides:
        arm, held = puppet.anatomy.limbs[side].bones, np.flatnonzero(puppet.posing.progress[side] == 1)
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
