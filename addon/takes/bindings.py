"""Bringing takes' records up to date with what the user has done to their objects."""

from __future__ import annotations

import bpy

from .. import names
from ..curves import action_of, bone_in, bone_path, curves_in, slot_of, strips_with
from ..scene.bones import bone_names, given_names
from . import history
from .edits import has_edits
from .record import Binding, Take


def catch_up(takes: list[Take]) -> None:
    """Call this before any object is given another Action."""
    for binding in (binding for take in takes for binding in take.bindings):
        if binding.object and names.role(binding.object) == "rig":
            _follow_renamed_bones(binding.object, binding)
    known = {binding.action for take in takes for binding in take.bindings}
    playing = {binding.object: binding for take in history.in_shot(takes) for binding in take.bindings}
    for obj, binding in playing.items():
        if obj is None or binding.layered:
            continue
        binding.edited = binding.edited or has_edits(binding)
        if (action := action_of(obj)) and action not in known and not strips_with(obj, binding.action):
            binding.action, binding.slot, binding.users_own = action, slot_of(obj), True
            binding.frames, binding.offset = [], 0.0


def _follow_renamed_bones(rig: bpy.types.Object, binding: Binding) -> None:
    """Blender mends the Actions that a rig plays, and not those that a take keeps for later."""
    now = list(bone_names(rig).values())
    renamed = {old: new for old, new in zip(binding.bones or given_names(rig), now) if old != new}
    if not renamed:
        return

    def mended(path: str) -> str:
        old = bone_in(path)
        return path.replace(bone_path(old), bone_path(renamed[old]), 1) if old in renamed else path

    binding.bones, binding.values = now, {mended(path): values for path, values in binding.values.items()}
    played = {action_of(obj) for obj in bpy.data.objects}
    for action, slot in ((binding.action, binding.slot), (binding.before, binding.before_slot)):
        for curve in curves_in(action, slot) if action not in played else ():
            if bone_in(curve.data_path) not in rig.data.bones:
                curve.data_path = mended(curve.data_path)
