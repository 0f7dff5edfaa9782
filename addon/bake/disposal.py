"""Deleting the data that no take needs any more."""

from __future__ import annotations

import bpy

from .. import names
from ..changes.checksums import blank_twin, changes
from ..changes.hands import is_customised
from ..changes.removal import delete, is_in_use
from ..curves import strips_with
from ..takes import history, store
from ..takes.record import Take
from .strips import leave_tweak_mode, remove_strips
from .ties import is_tie
from .transaction import Transaction


def save(scene: bpy.types.Scene, takes: list[Take], discarding: Take | None = None) -> list[bpy.types.Object]:
    """Store the takes, less one that is out of the shot. Returns its objects that stay for the user's work on them."""
    takes = [take for take in takes if take is not discarding]
    actions, kept = _release_copied_actions(history.in_shot(takes)), []
    store.save(scene, takes)
    if discarding:
        _remove_strips(discarding)
        needed = {obj for take in takes for obj in (*take.rigs, *take.keyed)}
        spare = [obj for obj in dict.fromkeys(discarding.created) if obj and obj not in needed]
        kept = [obj for obj in spare if _is_worked_on(scene, obj)]
        _delete([obj for obj in spare if obj not in kept])
        actions |= {binding.action for binding in discarding.bindings if binding.action and not binding.users_own}
        for binding in discarding.bindings:
            for action in (binding.before, binding.action):
                if action and not action.users and action not in actions:
                    action.use_fake_user = True
    for action in [action for action in actions if not action.users]:
        bpy.data.actions.remove(action)
    return kept


def _release_copied_actions(shot: list[Take]) -> set[bpy.types.Action]:
    """Return the Actions that continuations copied and no longer need. The last take keeps its, to be redrawn from."""
    copied = {binding.before for take in shot[:-1] for binding in take.bindings}
    copied -= {None, *(binding.before for take in shot[-1:] for binding in take.bindings)}
    released = {b.action for take in shot if not take.kept for b in take.bindings if not b.edited} & copied
    for binding in (binding for take in shot for binding in take.bindings):
        binding.action = None if binding.action in released else binding.action
        binding.before = None if binding.before in released else binding.before
    return released


def _remove_strips(take: Take) -> None:
    for binding in take.bindings:
        if binding.layered and binding.object:
            leave_tweak_mode(Transaction(), [binding.object])
            remove_strips(binding.object, strips_with(binding.object, binding.action))


def _is_worked_on(scene: bpy.types.Scene, obj: bpy.types.Object) -> bool:
    if names.role(obj) == "rig":
        return is_customised(scene, obj)
    changed = changes(obj, blank_twin) - {"placement", "action", "constraints"}
    return bool(changed or not all(map(is_tie, obj.constraints)) or is_in_use(scene, [obj]))


def _delete(created: list[bpy.types.Object]) -> None:
    carriers = [obj for obj in bpy.data.objects if names.role(obj) == "carrier"] if created else []
    for owner in {*carriers, *filter(None, (carrier.get(names.CARRIES) for carrier in carriers))}:
        for constraint in [c for c in owner.constraints if c.type == "CHILD_OF" and c.target in created]:
            owner.constraints.remove(constraint)
    delete([member for obj in created for member in names.with_skins(obj)])
