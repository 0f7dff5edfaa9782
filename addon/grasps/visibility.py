"""Showing one grasp of a set, and hiding the rest."""

from __future__ import annotations

import bpy

from ...engine.errors import HandfulError
from .. import names
from ..curves import action_of
from ..scene.worn import match_worn_visibility
from ..takes import store
from . import contact, record


def show(context: bpy.types.Context, collection: bpy.types.Collection, number: int) -> None:
    """Show one grasp and hide the others, except hands that have been animated. The selection moves with it."""
    stored, layer = record.load(collection), context.view_layer
    if number not in record.remaining(collection):
        raise HandfulError(f'There is no grasp {number} in "{collection.name}".')
    layer.update()
    rigs, shown = record.rigs(collection), record.rigs(collection, number)
    if shown[0].name not in layer.objects:
        raise HandfulError(f'"{collection.name}" is excluded from the view layer, so tick it in the Outliner.')
    selected, active = any(rig.select_get() for rig in rigs), layer.objects.active in rigs
    for rig in rigs:
        hide(context, rig, rig[names.GRASP] != number and not action_of(rig))
        rig.select_set(selected and rig in shown)
    if active and context.mode == "OBJECT":
        layer.objects.active = shown[0]
    match_worn_visibility(context, store.load(context.scene))
    stored.shown = number
    record.save(collection, stored)
    layer.update()
    contact.refresh(context, collection)


def step(context: bpy.types.Context, collection: bpy.types.Collection, steps: int) -> None:
    """Show the grasp that is `steps` further on, wrapping round and skipping deleted ones."""
    shown, numbers = record.load(collection).shown, record.remaining(collection)
    before = sum(number < shown for number in numbers) - (shown not in numbers and steps > 0)
    show(context, collection, numbers[(before + steps) % len(numbers)])


def hide(context: bpy.types.Context, rig: bpy.types.Object, hidden: bool) -> None:
    """Hide or show a rig and its skin, in the viewport and in renders."""
    for obj in (rig, *record.skins([rig])):
        obj.hide_render = hidden
        if obj.name in context.view_layer.objects:
            obj.hide_set(hidden)
