"""A take's bindings, once their Actions have been patched."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from .. import names
from ..curves import holder_in, strips_with
from ..takes.edits import fingerprint, strip_fingerprint
from ..takes.record import Binding
from ..takes.timing import wrist_frames
from .patch import Patch
from .strips import fit_strip
from .transaction import Transaction


def play_again(transaction: Transaction, binding: Binding) -> Any:
    """Have a binding's object play its Action, and return what holds that one's curves."""
    strips = strips_with(binding.object, binding.action)
    for strip in strips:
        transaction.set(strip, "mute", False)
    if not strips:
        transaction.play(binding.object, binding.action, binding.slot)
    return holder_in(binding.action, binding.slot)


def refreshed(transaction: Transaction, binding: Binding, patch: Patch, unkeyed: dict[str, list[float]]) -> Binding:
    """Return a binding for an Action that has been patched. One that the user had edited still counts as edited."""
    obj, strips = binding.object, strips_with(binding.object, binding.action)
    assert obj
    for strip in strips:
        fit_strip(transaction, strip, round(strip.frame_start), round(strip.frame_end) + patch.last - patch.old_last)
    found = replace(binding, values=unkeyed | binding.values)
    if not binding.edited:
        found.fingerprint = strip_fingerprint(strips[0]) if binding.layered else fingerprint(obj)
    if names.role(obj) == "rig":
        found.frames = wrist_frames(found).tolist()
    return found
