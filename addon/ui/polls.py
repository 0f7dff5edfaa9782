"""Why a button is grey. Each function gives a reason, or "" if there is none."""

from __future__ import annotations

import bpy

from .. import names
from .selection import first_prop
from .wait import WAIT

IN_PANEL = "handful_panel"  # in the context of a button. A script gets the operator's own refusal instead


def unless(operator: type[bpy.types.Operator], *reasons: str) -> bool:
    """Return an operator's `poll`."""
    if reason := next(filter(None, reasons), ""):
        operator.poll_message_set(reason)
    return not reason


def busy() -> str:
    return "Handful is at work; Esc cancels it" if WAIT.task else ""


def editing(context: bpy.types.Context, modes: tuple[str, ...] = ("OBJECT", "POSE")) -> str:
    return "" if context.mode in modes else "Go to Object Mode first"


def no_take(context: bpy.types.Context) -> str:
    return "" if context.scene.get(names.TAKES) else "There is no take yet, so generate one first"


def no_prop(context: bpy.types.Context) -> str:
    return "Select a prop first" if hasattr(context, IN_PANEL) and not first_prop(context) else ""


def no_character(context: bpy.types.Context) -> str:
    return "The scene has no character's armature" if hasattr(context, IN_PANEL) and not _characters(context) else ""


def no_transfer(context: bpy.types.Context) -> str:
    animations = (armature.animation_data for armature in _characters(context))
    layered = not hasattr(context, IN_PANEL) or any(animation and animation.nla_tracks for animation in animations)
    return "" if layered else "There is no transfer to remove"


def no_photo(context: bpy.types.Context) -> str:
    return "Choose a photo first" if hasattr(context, IN_PANEL) and not any(context.scene.handful_photo.photo) else ""


def _characters(context: bpy.types.Context) -> list[bpy.types.Object]:
    return [obj for obj in context.view_layer.objects if obj.type == "ARMATURE" and not names.role(obj)]
