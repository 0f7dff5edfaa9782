"""Takes into the shot and out of it."""

from __future__ import annotations

from functools import partial

import bpy

from .. import names
from ..character.floating import show_hands
from ..curves import play
from ..scene.units import to_scene_frame
from ..takes import history, store
from ..takes.record import Binding, Take
from .journal import Journal
from .keyer import present_paths, read_values, set_values


def present(scene: bpy.types.Scene, take: Take) -> None:
    """Show a take whose objects already play its Actions."""
    take.shelved = False
    _hide_hands(take, False)
    show_hands(bpy.context, take.rigs, True)  # a transfer of an earlier take hid them
    for rig in take.rigs & take.keyed:
        rig[names.PROMPT], rig[names.SEED], rig[names.SOURCE] = take.prompt, take.seed, take.source
    _exchange_markers(scene, take.cut_markers, take.markers)
    scene.frame_end = max(scene.frame_end, to_scene_frame(scene, take.end))


def set_aside(scene: bpy.types.Scene, take: Take) -> None:
    """Hide the hands that a take brought, and its markers. Its Actions stay in the file."""
    take.shelved = take.kept = True
    _hide_hands(take, True)
    _exchange_markers(scene, take.markers, take.cut_markers)


def unkey(journal: Journal, bindings: list[Binding]) -> None:
    """Give objects back the animation that they had before a take."""
    for binding in bindings:
        if obj := binding.object:
            journal.on_failure(partial(set_values, obj, read_values(obj, present_paths(obj, binding.values))))
            journal.play(obj, binding.before, binding.before_slot)
            set_values(obj, binding.values)


def swap(scene: bpy.types.Scene, takes: list[Take], current: Take, other: Take) -> None:
    """Put one of a take's alternatives in its place."""
    leaving = [binding for binding in current.bindings if binding.object not in other.keyed]
    with Journal() as journal:
        unkey(journal, [binding for binding in leaving if not _is_own_rig(current, binding.object)])
    for binding in current.bindings:  # the other take may not key all that this one did
        if binding.object in other.keyed:
            set_values(binding.object, binding.values)
    for binding in other.bindings:
        play(binding.object, binding.action, binding.slot)
    set_aside(scene, current)
    present(scene, other)
    store.save(scene, [*(take for take in takes if take is not other), other])


def save(scene: bpy.types.Scene, takes: list[Take], discarding: Take | None = None) -> None:
    """Store the takes, less one that is out of the shot, and delete the data that no take needs any more."""
    takes = [take for take in takes if take is not discarding]
    actions = _release_copied_actions(history.in_shot(takes))
    store.save(scene, takes)
    if discarding:
        needed = {obj for take in takes for obj in (*take.rigs, *take.keyed)}
        _delete([obj for obj in discarding.created if obj and obj not in needed])
        actions |= {binding.action for binding in discarding.bindings if binding.action}
        for binding in discarding.bindings:
            if binding.before and not binding.before.users and binding.before not in actions:
                binding.before.use_fake_user = True
    for action in [action for action in actions if not action.users]:
        bpy.data.actions.remove(action)


def _is_own_rig(take: Take, obj: bpy.types.Object | None) -> bool:
    return obj is not None and obj in take.created and names.role(obj) == "rig"


def _hide_hands(take: Take, hidden: bool) -> None:
    for rig in take.created:
        if rig and _is_own_rig(take, rig) and rig.hide_viewport != hidden:
            hide_hand(rig, hidden)


def hide_hand(rig: bpy.types.Object, hidden: bool) -> None:
    for obj in names.with_skins(rig):
        obj.hide_viewport = obj.hide_render = hidden


def _exchange_markers(scene: bpy.types.Scene, old: list[tuple[str, int]], new: list[tuple[str, int]]) -> None:
    """A marker that the user has moved, renamed or bound to a camera is theirs."""
    markers = scene.timeline_markers
    for name, frame in old:
        if marker := next((m for m in markers if (m.name, m.frame, m.camera) == (name, frame, None)), None):
            markers.remove(marker)
    for name, frame in new:
        markers.new(name, frame=frame).select = False


def _release_copied_actions(shot: list[Take]) -> set[bpy.types.Action]:
    """Each continuation copies the Actions before it. Only the last take needs those, to be redrawn from."""
    copied = {binding.before for take in shot[:-1] for binding in take.bindings}
    copied -= {None, *(binding.before for take in shot[-1:] for binding in take.bindings)}
    released = {binding.action for take in shot if not take.kept for binding in take.bindings} & copied
    for binding in (binding for take in shot for binding in take.bindings):
        binding.action = None if binding.action in released else binding.action
        binding.before = None if binding.before in released else binding.before
    return released


def _delete(created: list[bpy.types.Object]) -> None:
    carriers = [obj for obj in bpy.data.objects if names.role(obj) == "carrier"] if created else []
    for owner in {*carriers, *filter(None, (carrier.get(names.CARRIES) for carrier in carriers))}:
        for constraint in [c for c in owner.constraints if c.type == "CHILD_OF" and c.target in created]:
            owner.constraints.remove(constraint)
    objects = [member for obj in created for member in names.with_skins(obj)]
    data = [obj.data for obj in objects if obj.data and obj.data.users == 1]
    if objects:
        bpy.data.batch_remove([*objects, *data])
