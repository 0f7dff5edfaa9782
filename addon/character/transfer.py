"""From the takes in a scene to keys on a character: read, solve, and lay an NLA track."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import partial

import bpy
import numpy as np

from ...engine.arrays import Array, length
from ...engine.body.anatomy import Anatomy
from ...engine.body.anchoring import Anchors
from ...engine.body.faults import BodyFault
from ...engine.body.transfer import Posing, transfer
from ...engine.errors import HandfulError
from ...engine.runtime.threads import single_threaded_blas
from ...engine.scene.world import World
from .. import names
from ..bake.patch import Patch
from ..bake.temp_scene import leave_edit_mode
from ..bake.transaction import Transaction
from ..curves import bone_in, strip_curves
from ..scene.playback import as_keyed
from ..scene.units import frame_rate
from ..takes import history, store
from ..takes.record import Take
from ..worker.deferral import in_worker
from . import layer
from .floating import hands_in_shot, show_hands
from .keys import Puppet
from .lineup import (
    Chain,
    Lineup,
    arms_of,
    chains_of,
    changed_chain,
    chosen_chain,
    line_up,
    past_edits,
    strips_of,
    transferred_hands,
)
from .looping import with_loops
from .mappings import read_anatomy
from .patching import StripPatch, near_pins, pinned_bones
from .sampling import Rehearsal, rehearsal
from .shot import Setting, read_setting, read_shot
from .stance import relax
from .trial import tried_spells

ASTRAY = 0.003  # metres by which a bone may miss its goal
CHECKED_FRAMES = 5

Limbs = tuple[World, range]  # a character's hands and arms, with the frames at which they are given


@dataclass
class Outcome:
    """What keying some characters came to."""

    context: bpy.types.Context
    frames: list[int] = field(default_factory=list)  # the first and the last that were keyed
    notes: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    located: dict[str, tuple[str, BodyFault]] = field(default_factory=dict)  # by a fault's words: whose, and where
    replaced: dict[bpy.types.Object, list[bpy.types.NlaStrip]] = field(default_factory=dict)  # muted so far
    rigs: list[bpy.types.Object] = field(default_factory=list)  # the floating hands that characters now stand in for

    def replace_strips(
        self, transaction: Transaction, armature: bpy.types.Object, strips: list[bpy.types.NlaStrip]
    ) -> None:
        for strip in strips:
            transaction.set(strip, "mute", True)
        self.replaced.setdefault(armature, []).extend(strips)
        if any(map(layer.is_edited, strips)):
            self.notes.append("The earlier transfer, which you have edited, is kept as a muted strip.")

    def finish(self) -> None:
        """Do what no transaction can reverse: delete the strips that were replaced, and hide the floating hands."""
        for armature, strips in self.replaced.items():
            layer.retire(armature, strips)
            layer.restore_pose(armature)
        show_hands(self.context, self.rigs, False)
        self.context.view_layer.update()


def key_characters(
    context: bpy.types.Context,
    transaction: Transaction,
    shot: list[Take],
    changed: list[Take],
    sparse: bool = True,
    patch: Patch | None = None,
) -> Outcome:
    """Key the characters of the takes that have `changed`, by coming into the `shot` or by leaving it.

    The takes' hands and props must be keyed already. Call the outcome's `finish` once the transaction has succeeded.
    A character that cannot take keys is left alone, with a note that says why. With a `patch`, the first of those
    takes revises the second, and only what that touches is keyed again.
    """
    outcome, chains = Outcome(context), chains_of(shot)
    solved: dict[bpy.types.Object, Limbs] = {}
    for armature in dict.fromkeys(actor.character for take in changed for actor in take.actors):
        if armature is None or armature.name not in context.scene.objects:
            continue
        try:
            _check_character(armature)
        except HandfulError as error:
            if patch:
                raise
            outcome.notes.append(f"{error} Then press Transfer.")
            continue
        if chosen := changed_chain(armature, chains, changed):
            anatomy = read_anatomy(context.scene, armature)
            fresh, spared = (chosen, []) if patch else past_edits(armature, anatomy, chosen, shot, changed)
            lineup = line_up(context, armature, anatomy, fresh, [fresh if c is chosen else c for c in chains], spared)
            with as_keyed(context, shot, []):
                revising = (patch, changed[1], changed[0]) if patch else None
                if limbs := _key_character(transaction, outcome, armature, anatomy, lineup, solved, sparse, revising):
                    solved[armature] = limbs
        else:
            outcome.replace_strips(transaction, armature, strips_of(armature, changed))
    return outcome


def transfer_takes(context: bpy.types.Context, armature: bpy.types.Object, sparse: bool = True) -> Outcome:
    """Key a character with the chosen takes, and hide their hands. If this raises, the scene is unchanged."""
    shot, outcome = history.in_shot(store.load(context.scene)), Outcome(context)
    chains = chains_of(shot)
    chosen = chosen_chain(context, armature, chains)
    _check_character(armature)
    with Transaction() as transaction, as_keyed(context, shot, []):
        leave_edit_mode(context, transaction)
        anatomy = read_anatomy(context.scene, armature)
        lineup = line_up(context, armature, anatomy, chosen, chains)
        _key_character(transaction, outcome, armature, anatomy, lineup, {}, sparse)
    outcome.finish()
    return outcome


@single_threaded_blas()
def _key_character(
    transaction: Transaction,
    outcome: Outcome,
    armature: bpy.types.Object,
    anatomy: Anatomy,
    lineup: Lineup,
    solved: dict[bpy.types.Object, Limbs],
    sparse: bool,
    revising: tuple[Patch, Take, Take] | None = None,
) -> Limbs | None:
    """Key one character, clear of the limbs of those that are `solved`. Return its own, if any were solved.

    `revising` has a patch, with the old take and the new.
    """
    context, scene, fps = outcome.context, outcome.context.scene, frame_rate(outcome.context.scene)
    setting = read_setting(context, armature, anatomy, lineup, solved)
    patch = revising and StripPatch.of(armature, anatomy, lineup, *revising, setting.frames, fps)
    if patch and not patch.frames:
        return None
    setting = replace(setting, frames=patch.frames) if patch else setting
    moving = [armature, *setting.rigs.values(), *setting.partners, *(node.object for node in setting.moving)]
    with rehearsal(scene, moving) as room, ExitStack() as muting:
        pins, none = pinned_bones(armature, anatomy, setting.takes, setting.frames), np.zeros(len(setting.frames), bool)
        anchors = patch.anchors(room, armature, anatomy, pins) if patch else Anchors(none, pins=pins)
        if patch:
            muting.enter_context(layer.muted(lineup.replaced))
        else:
            outcome.replace_strips(transaction, armature, lineup.replaced)
        if not (lineup.kept or patch):
            outcome.replaced[armature] += relax(transaction, scene, room, armature, anatomy, setting)
        shot, own, switches = read_shot(room, armature, anatomy, setting, fps)
        back_fixed, kept = _body_in_use(anatomy, lineup, setting.frames)
        others = sum((_during(*limbs, setting.frames) for limbs in solved.values()), shot.others)
        spared = {side for strip in lineup.kept for side in arms_of(anatomy, strip)}
        blocking = shot.blocking.from_its_start() if lineup.kept else shot.blocking  # those hold what came before
        shot = replace(shot, others=others, back_fixed=back_fixed, spared=spared, blocking=blocking)
        solve = partial(in_worker, f"Posing {armature.name}", transfer, anchors=anchors or None)
        posing = with_loops(lambda own: solve(shot=own), shot, setting.takes)
        kept, pinned = kept | patch.bones if patch else kept, near_pins(anchors, fps)
        puppets = {
            chain: Puppet.of(armature, anatomy, posing, own, switches, chain.sides, kept, pinned)
            for chain in lineup.chains[::-1]
        }
        if patch:
            patch.key(transaction, scene, room, puppets[lineup.chains[0]], lineup.chains[0], sparse)
            muting.close()
        else:
            _lay(transaction, scene, room, puppets, setting.frames, sparse)
        found = [fault for fault in posing.faults if not patch or patch.covers(fault.frames)]
        astray = (fault for chain, puppet in puppets.items() for fault in _astray(room, puppet, posing, chain, setting))
        faults = [fault.words for fault in found] or ([] if patch else list(astray))
    if not patch:
        progress = np.max([posing.progress[side] for side in lineup.chains[0].sides & posing.progress.keys()], axis=0)
        first, last = setting.frames[0] + np.flatnonzero(progress + posing.active)[[0, -1]]
        outcome.frames = [max(first - 1, setting.frames[0]), last]
    outcome.faults += faults
    outcome.located |= {fault.words.rstrip("."): (armature.name, fault) for fault in found}
    outcome.notes += _notes(armature, setting)
    if faults and back_fixed.any():
        outcome.notes.append(
            "The body cannot act while a transfer plays that you have edited, or whose hands are gone."
        )
    outcome.rigs += setting.rigs.values()
    return posing.limbs, setting.frames


def _lay(
    transaction: Transaction,
    scene: bpy.types.Scene,
    room: Rehearsal,
    puppets: dict[Chain, Puppet],
    frames: range,
    sparse: bool,
) -> None:
    spells = tried_spells(transaction, scene, room, list(puppets.values()), frames, sparse)
    for (chain, puppet), keys in zip(puppets.items(), spells):
        name = names.action(puppet.armature.name, chain.takes[0].prompt, chain.takes[0].seed)
        layer.lay(transaction, puppet.armature, name, keys, chain.hand_ids(transaction), chain.sides)


def _during(limbs: World, known: range, wanted: range) -> World:
    """Return a world that is `known` at some frames, at others. Outside those it keeps still."""
    return limbs.at(np.clip(np.array(wanted) - known[0], 0, len(known) - 1))


def _body_in_use(anatomy: Anatomy, lineup: Lineup, frames: range) -> tuple[Array, set[str]]:
    """Return the (T,) frames in which a lean would take a kept strip's hand off its prop, and the bones of the trunk
    that such strips move.
    """
    numbers, fixed, moved = np.array(frames), np.zeros(len(frames), bool), set()
    for strip, (first, last) in lineup.kept.items():
        during = (first <= numbers) & (numbers <= last)
        fixed |= during
        if during.any():
            moved |= {bone_in(curve.data_path) for curve in strip_curves(strip)}
    return fixed, moved & {anatomy.mapping["spine"], *anatomy.chains.back}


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


def _astray(room: Rehearsal, puppet: Puppet, posing: Posing, chain: Chain, setting: Setting) -> Iterator[str]:
    for side in sorted(chain.sides & posing.progress.keys()):
        arm, held = puppet.anatomy.limbs[side].bones, np.flatnonzero(posing.progress[side] == 1)
        held, bones = held[:: len(held) // CHECKED_FRAMES + 1], [arm.hand, *(c[-1] for c in arm.fingers.values())]
        played = room.sample(puppet.armature, bones, setting.frames[0] + held).world if len(held) else {}
        misses = {bone: length((played[bone] - puppet.goals[bone][held])[:, :3, 3]).max() for bone in played if bone}
        if bone := next((bone for bone, miss in misses.items() if miss > ASTRAY * posing.scale), None):
            yield (
                f'"{bone}" misses its place by {1e3 * misses[bone]:.0f} mm, so turn off any constraint or driver '
                "that moves it, or map its controls under Character > Bones."
            )


def _notes(armature: bpy.types.Object, setting: Setting) -> Iterator[str]:
    if not all(setting.flesh.values()):
        yield f'"{armature.name}" shows no skin on its fingers, so they were given a usual thickness.'
    if any(take.other_face for take in setting.takes):
        yield f'The prop goes to another face, so choose "{armature.name}" as the performer and press Another Take.'
