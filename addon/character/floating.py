"""Hiding the floating hands once a character has taken their place. Importing this loads nothing heavy."""

from __future__ import annotations

from collections.abc import Iterable

import bpy

from .. import names

# On a skin that the user had turned off for renders: whether its eye was off too. Saved files depend on the name.
USER_HID = "handful_user_hid"


def show_hands(context: bpy.types.Context, rigs: Iterable[bpy.types.Object], shown: bool) -> None:
    """Show or hide hands by the Outliner's eye, since Blender does not pose a rig that is disabled, and later takes go
    on from these.
    """
    for rig in rigs:
        was_shown = not rig.hide_render
        for obj in names.with_skins(rig):
            in_layer = obj.name in context.view_layer.objects
            if not shown and was_shown and obj != rig and obj.hide_render:
                obj[USER_HID] = in_layer and obj.hide_get(view_layer=context.view_layer)
            restored = obj.pop(USER_HID, None) if shown else None
            obj.hide_render = not shown or restored is not None
            if in_layer:
                obj.hide_set(not shown or bool(restored), view_layer=context.view_layer)


def hands_in_shot(context: bpy.types.Context) -> list[bpy.types.Object]:
    rigs = (obj for obj in context.view_layer.objects if names.role(obj) == "rig")
    return [rig for rig in rigs if not (rig.hide_viewport or names.GRASP in rig)]
