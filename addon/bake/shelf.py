"""Takes into the shot and out of it."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NoReturn

import bpy

from .. import names
from ..character.floating import show_hands
from ..character.transfer import key_characters
from ..curves import action_of, playing_strips, strips_with
from ..scene.units import to_scene_frame
from ..scene.worn import match_worn_visibility
from ..takes import history, store
from ..takes.bindings import catch_up
from ..takes.record import Binding, Take
from ..takes.rows import show_steps
from .keyer import present_paths, read_values, set_values
from .strips import leave_tweak_mode
from .transaction import Transaction

# Looks at a shot whose last take has just been keyed, and raises, which takes the keys off again.
Trial = Callable[[list[Take]], NoReturn]


def present(scene: bpy.types.Scene, take: Take) -> None:
    """Show a take whose objects already play its Actions."""
    take.shelved = False
    _hide_hands(take, False)
    floating = [rig for actor in take.actors if not actor.character for rig in actor.rigs]
    show_hands(bpy.context, [rig for rig in floating if rig.hide_render], True)  # that a transfer hid
    for rig in take.rigs & take.keyed:
        rig[names.PROMPT], rig[names.SEED], rig[names.SOURCE] = take.prompt, take.seed, take.source
    kinds = {name for name, _ in take.markers}
    take.users_markers = [(marker.name, marker.frame) for marker in scene.timeline_markers if marker.name in kinds]
    exchange_markers(scene, take.cut_markers, take.markers)
    show_steps(scene, take)
    scene.frame_end = max(scene.frame_end, to_scene_frame(scene, take.end))


def set_aside(scene: bpy.types.Scene, take: Take) -> None:
    """Hide the hands that a take brought, and its markers. Its Actions stay in the file."""
    take.shelved = take.kept = True
    _hide_hands(take, True)
    exchange_markers(scene, take.markers, take.cut_markers)


def unkey(transaction: Transaction, bindings: list[Binding]) -> None:
    """Give objects back the animation that they had before a take. A strip that the user has made of it stays."""
    for binding in bindings:
        if not (obj := binding.object):
            continue
        strips = strips_with(obj, binding.action)
        if binding.layered:
            for strip in strips:
                transaction.set(strip, "mute", True)
        elif not strips:
            transaction.on_failure(partial(set_values, obj, read_values(obj, present_paths(obj, binding.values))))
            transaction.play(obj, binding.before, binding.before_slot)
            set_values(obj, binding.values)


def swap(scene: bpy.types.Scene, takes: list[Take], current: Take, other: Take, trial: Trial | None = None) -> None:
    """Put one of a take's alternatives in its place."""
    leaving = [b for b in current.bindings if b.object not in other.keyed and not _is_own_rig(current, b.object)]
    layered = [b for take in (current, *history.alternatives(takes, current)) for b in take.bindings if b.layered]
    with Transaction() as transaction:
        leave_tweak_mode(transaction, current.keyed | other.keyed)
        catch_up(takes)
        unkey(transaction, [*leaving, *layered])
        for binding in current.bindings:  # the other take may not key all that this one did
            if binding.object in other.keyed:
                set_values(binding.object, binding.values)
        for binding in other.bindings:
            _rekey(transaction, takes, binding)
        shot = [*(take for take in history.in_shot(takes) if take is not current), other]
        sparse = other.options.get("keys") != "dense"
        outcome = key_characters(bpy.context, transaction, shot, [other, current], sparse)
        if trial:
            trial(shot)
    other.faults += [fault for fault in (each.rstrip(".") for each in outcome.faults) if fault not in other.faults]
    set_aside(scene, current)
    present(scene, other)
    outcome.finish()
    store.save(scene, [*(take for take in takes if take is not other), other])
    match_worn_visibility(bpy.context, takes)


def _rekey(transaction: Transaction, takes: list[Take], binding: Binding) -> None:
    """Play a take's Action again: as a strip if it is one, and else as the active Action."""
    obj, strips = binding.object, strips_with(binding.object, binding.action)
    for strip in strips if binding.layered else ():
        transaction.set(strip, "mute", False)
    of_a_take = action_of(obj) in {other.action for take in takes for other in take.bindings}
    if not any(strip in strips for strip in playing_strips(obj)):
        transaction.play(obj, binding.action, binding.slot)
    elif of_a_take:
        transaction.play(obj, None, "")


def _is_own_rig(take: Take, obj: bpy.types.Object | None) -> bool:
    return obj is not None and obj in take.created and names.role(obj) == "rig"


def _hide_hands(take: Take, hidden: bool) -> None:
    for rig in take.created:
        if rig and _is_own_rig(take, rig) and (rig.hide_viewport and rig.hide_render) != hidden:
            hide_hand(rig, hidden)


def hide_hand(rig: bpy.types.Object, hidden: bool) -> None:
    """Hide or show a hand. A hand comes back as it was, so a skin that the user had turned off stays off."""
    for obj in names.with_skins(rig):
        if hidden:
            obj[names.VISIBILITY] = [obj.hide_viewport and obj != rig, obj.hide_render]
        obj.hide_viewport, obj.hide_render = (True, True) if hidden else obj.pop(names.VISIBILITY, (False, False))


def exchange_markers(scene: bpy.types.Scene, old: list[tuple[str, int]], new: list[tuple[str, int]]) -> None:
    """Replace one take's markers with another's.

    A marker that the user has moved, renamed or bound to a camera is theirs.
    """
    markers = scene.timeline_markers
    for name, frame in old:
        if marker := next((m for m in markers if (m.name, m.frame, m.camera) == (name, frame, None)), None):
            markers.remove(marker)
    for name, frame in new:
        markers.new(name, frame=frame).select = False
