"""The selection, as the panels show it and the operators leave it."""

from __future__ import annotations

from itertools import chain

import bpy

from .. import names


def first_prop(context: bpy.types.Context) -> bpy.types.Object | None:
    """Return the first of `scene.prop.selected_objects`, found without loading numpy or listing the rest."""
    objects = context.view_layer.objects
    active = objects.active
    first = [active] if active and (active.select_get() or active.mode == "EDIT") else []
    return next((obj for obj in chain(first, objects.selected) if names.may_be_prop(obj)), None)


def select_only(context: bpy.types.Context, objects: list[bpy.types.Object]) -> None:
    """Select some objects and no others. The first becomes active, unless the user is posing another."""
    layer = context.view_layer
    layer.update()
    for obj in [*layer.objects.selected, *objects]:
        obj.select_set(obj in objects)
    if context.mode == "OBJECT":
        layer.objects.active = objects[0]
