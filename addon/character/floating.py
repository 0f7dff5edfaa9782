"""Hiding the floating hands once a character has taken their place. Importing this loads nothing heavy."""

from __future__ import annotations

from collections.abc import Iterable

import bpy

from .. import names


def show_hands(context: bpy.types.Context, rigs: Iterable[bpy.types.Object], shown: bool) -> None:
    """By the Outliner's eye, since Blender does not pose a rig that is disabled, and later takes go on from these."""
    for rig in rigs:
        for obj in names.with_skins(rig):
            obj.hide_render = not shown
            if obj.name in context.view_layer.objects:
                obj.hide_set(not shown, view_layer=context.view_layer)


def hands_in_shot(context: bpy.types.Context) -> list[bpy.types.Object]:
    rigs = (obj for obj in context.view_layer.objects if names.role(obj) == "rig")
    return [rig for rig in rigs if not (rig.hide_viewport or names.GRASP in rig)]
